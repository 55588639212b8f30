#include "server/measure/evidence/label_review.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "server/measure/evidence/agreement.h"
#include "server/measure/evidence/operators.h"
#include "server/table/lookup.h"

namespace forewarn {
namespace {

// Leaves room for a learner or two that are too weak for the task.
constexpr double kSuspectWrongShare = 0.75;

constexpr size_t kMostOperators = 64;
constexpr int kMostDisputedParts = 100;
constexpr int kMostOpinions = 8;

std::string TextAt(const Column& column, Row row) {
  const uint32_t code = column.codes()[row];
  return code == kMissing ? "" : column.categories().text(code);
}

void ListSuspects(const Table& table, const Consensus& consensus, v1::LabelReview& review) {
  // Among equally wrong rows, one that the learners agree on is more likely mislabelled than hard.
  std::vector<std::tuple<double, double, Row>> suspects;
  for (Row row = 0; row < table.row_count(); ++row) {
    const double right_share = consensus.Share(row, table.labels().codes()[row]);
    const uint32_t favourite = consensus.Favourite(row);
    if (1 - right_share < kSuspectWrongShare || favourite == table.labels().codes()[row]) continue;
    suspects.emplace_back(right_share, -consensus.Share(row, favourite), row);
  }
  review.set_suspect_count(suspects.size());
  std::ranges::sort(suspects);
  for (const auto& [right_share, agreement, row] : suspects) {
    v1::Suspect& suspect = *review.add_suspects();
    suspect.set_sample_id(table.ids()[row]);
    suspect.set_label(TextAt(table.labels(), row));
    suspect.set_suggested_label(table.labels().categories().text(consensus.Favourite(row)));
    suspect.set_wrong_share(1 - right_share);
    suspect.set_operator_(TextAt(table.operators(), row));
    suspect.set_part(TextAt(table.parts(), row));
  }
}

void ListDisputes(const Table& table, std::span<const std::vector<Row>> parts,
                  v1::LabelReview& review) {
  const auto labels = table.labels().codes();
  for (auto rows = parts.rbegin(); rows != parts.rend(); ++rows) {
    const auto differs = [&](Row row) { return labels[row] != labels[rows->front()]; };
    if (std::ranges::none_of(*rows, differs)) continue;
    review.set_disputed_part_count(review.disputed_part_count() + 1);
    if (review.disputed_parts_size() == kMostDisputedParts) continue;
    v1::DisputedPart& part = *review.add_disputed_parts();
    part.set_part(TextAt(table.parts(), rows->front()));
    std::set<std::pair<uint32_t, uint32_t>> heard;
    for (const Row row : *rows) {
      if (part.opinions_size() == kMostOpinions) break;
      if (!heard.emplace(labels[row], table.operators().codes()[row]).second) continue;
      v1::DisputedPart::Opinion& opinion = *part.add_opinions();
      opinion.set_sample_id(table.ids()[row]);
      opinion.set_label(TextAt(table.labels(), row));
      opinion.set_operator_(TextAt(table.operators(), row));
    }
  }
}

}  // namespace

v1::LabelReview ReviewLabels(const Table& table, std::span<const Row> group_of,
                             const Consensus& consensus, uint32_t good_class) {
  v1::LabelReview review;
  ListSuspects(table, consensus, review);

  std::vector<std::vector<Row>> parts(table.parts().cardinality());
  for (Row row = 0; row < table.row_count(); ++row) {
    if (const uint32_t part = table.parts().codes()[row]; part != kMissing) {
      parts[part].push_back(row);
    }
  }
  ListDisputes(table, parts, review);

  if (good_class == kMissing) good_class = CommonestLabel(table.labels().codes());
  std::vector<v1::OperatorSummary> operators =
      CompareOperators(table, group_of, consensus, good_class);
  if (!operators.empty()) review.set_passing_label(table.labels().categories().text(good_class));
  MeasureAgreement(table, parts, operators, review);
  std::ranges::stable_sort(operators, std::greater(), [](const v1::OperatorSummary& summary) {
    return std::pair(summary.stands_out(), summary.disagreement());
  });
  review.set_operator_count(operators.size());
  operators.resize(std::min(operators.size(), kMostOperators));
  review.mutable_operators()->Assign(operators.begin(), operators.end());
  return review;
}

}  // namespace forewarn
