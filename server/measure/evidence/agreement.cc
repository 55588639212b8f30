#include "server/measure/evidence/agreement.h"

#include <cmath>
#include <map>

namespace forewarn {
namespace {

// How often each class was given.
using LabelCounts = std::map<uint32_t, double>;

double Sum(const LabelCounts& counts) {
  double sum = 0;
  for (const auto& [label, count] : counts) sum += count;
  return sum;
}

double Dot(const LabelCounts& first, const LabelCounts& second) {
  double sum = 0;
  for (const auto& [label, count] : first) {
    if (const auto other = second.find(label); other != second.end()) sum += count * other->second;
  }
  return sum;
}

// Pairs of labels for one part, the two sides of each kept apart.
class Kappa {
 public:
  // Every pair of two different labels among `own`.
  void AddWithin(const LabelCounts& own, double weight) {
    const double size = Sum(own);
    Add(own, own, (Dot(own, own) - size) / (size * (size - 1)), weight);
  }

  // Every pair of one of `own` and one of `others`.
  void AddBetween(const LabelCounts& own, const LabelCounts& others, double weight) {
    Add(own, others, Dot(own, others) / (Sum(own) * Sum(others)), weight);
  }

  v1::Agreement Result() const {
    v1::Agreement agreement;
    if (parts_ == 0) return agreement;
    const double chance = Dot(own_, others_) / (parts_ * parts_);
    const bool one_label_only = chance > 1 - 1e-9;
    agreement.set_part_count(std::lround(parts_));
    agreement.set_kappa(one_label_only ? 1 : (agreed_ / parts_ - chance) / (1 - chance));
    return agreement;
  }

 private:
  void Add(const LabelCounts& own, const LabelCounts& others, double agreement, double weight) {
    parts_ += weight;
    agreed_ += weight * agreement;
    AddShares(own, weight, own_);
    AddShares(others, weight, others_);
  }

  static void AddShares(const LabelCounts& counts, double weight, LabelCounts& shares) {
    const double size = Sum(counts);
    for (const auto& [label, count] : counts) shares[label] += weight * count / size;
  }

  double parts_ = 0;
  double agreed_ = 0;
  LabelCounts own_;
  LabelCounts others_;
};

}  // namespace

void MeasureAgreement(const Table& table, std::span<const std::vector<Row>> parts,
                      std::span<v1::OperatorSummary> operators, v1::LabelReview& review) {
  std::vector<Kappa> within(operators.size());
  std::vector<Kappa> between(operators.size());
  Kappa pooled_within;
  Kappa pooled_between;
  for (const std::vector<Row>& rows : parts) {
    std::map<uint32_t, LabelCounts> by_operator;
    LabelCounts all;
    for (const Row row : rows) {
      const uint32_t person = table.operators().codes()[row];
      if (person == kMissing) continue;
      ++by_operator[person][table.labels().codes()[row]];
      ++all[table.labels().codes()[row]];
    }
    int repeating_operators = 0;
    for (const auto& [person, own] : by_operator) repeating_operators += Sum(own) > 1;
    for (const auto& [person, own] : by_operator) {
      if (Sum(own) > 1) {
        within[person].AddWithin(own, 1);
        pooled_within.AddWithin(own, 1.0 / repeating_operators);
      }
      if (by_operator.size() == 1) continue;
      LabelCounts others = all;
      for (const auto& [label, count] : own) others[label] -= count;
      between[person].AddBetween(own, others, 1);
      pooled_between.AddBetween(own, others, 1.0 / by_operator.size());
    }
  }
  for (size_t person = 0; person < operators.size(); ++person) {
    *operators[person].mutable_within() = within[person].Result();
    *operators[person].mutable_between() = between[person].Result();
  }
  *review.mutable_within_operators() = pooled_within.Result();
  *review.mutable_between_operators() = pooled_between.Result();
}

}  // namespace forewarn
