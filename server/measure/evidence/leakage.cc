#include "server/measure/evidence/leakage.h"

#include <algorithm>
#include <cmath>

#include "server/table/groups.h"
#include "server/table/lookup.h"

namespace forewarn {
namespace {

// A leak leaves at most this share of the guess's errors. It need not be exact, since results are
// sometimes revised.
constexpr double kLeakErrorShare = 0.15;

// A numeric column with more values is a measurement. Whole numbers may be days of the month.
constexpr uint32_t kMostWholeCodes = 31;
constexpr uint32_t kMostOtherCodes = 10;

// Without a good label, any that this share of the parts have may be it.
constexpr double kLeastGoodShare = 0.25;

// A flag is raised on at least this many defective parts for each good one.
constexpr double kFlagOdds = 10;

// If more features than this each predict the label, the task is simply easy.
constexpr size_t kMostGiveaways = 3;

bool IsMeasurement(const Column& column) {
  if (!column.numeric() || column.cardinality() <= kMostOtherCodes) return false;
  return column.cardinality() > kMostWholeCodes ||
         std::ranges::any_of(column.numbers(), [](double x) { return x != std::floor(x); });
}

// Of a measurement, only whether it was taken can leak.
std::vector<uint32_t> LeakKeys(const Column& column, std::span<const Row> rows) {
  std::vector<uint32_t> keys = KeysOf(column, rows);
  if (IsMeasurement(column)) {
    for (uint32_t& key : keys) key = key == column.cardinality();
  }
  return keys;
}

// One label, taken as good, against all others.
class Inspection {
 public:
  Inspection(std::span<const uint32_t> labels, uint32_t good_class)
      : good_class_(good_class), flagged_(labels.size()) {
    for (const uint32_t label : labels) defective_.push_back(label != good_class);
    defective_share_ = 1.0 * std::ranges::count(defective_, 1) / defective_.size();
  }

  uint32_t good_class() const { return good_class_; }

  bool IsGivenAwayBy(std::span<const uint32_t> keys) const {
    return LookupErrorShare(keys, defective_) <= kLeakErrorShare;
  }

  // A column is a flag if nearly all parts with an unusual value are defective.
  void AddIfFlag(const std::string& name, std::span<const uint32_t> keys) {
    // With the roles swapped, this gives the key that most good parts have.
    const uint32_t usual = MajorityLabels(defective_, keys).front();
    double raised = 0;
    double defects = 0;
    for (size_t i = 0; i < keys.size(); ++i) {
      raised += keys[i] != usual;
      defects += keys[i] != usual && defective_[i] != 0;
    }
    chance_catches_ += raised * std::pow(defective_share_, raised);
    if (defects == 0 || defects < kFlagOdds * (raised - defects)) return;
    flags_.push_back(name);
    for (size_t i = 0; i < keys.size(); ++i) flagged_[i] |= keys[i] != usual;
  }

  // The flags, if together they give the result away.
  std::span<const std::string> LeakingFlags() const {
    const double share =
        LookupErrorShare(flagged_, defective_) + chance_catches_ / CountGuessErrors(defective_);
    if (flags_.size() < 2 || share > kLeakErrorShare) return {};
    return flags_;
  }

 private:
  uint32_t good_class_;
  // These two have 0 or 1 for each part.
  std::vector<uint32_t> defective_;
  std::vector<uint32_t> flagged_;
  double defective_share_ = 0;
  std::vector<std::string> flags_;
  // How many defects would be flagged by rare values that fall only on defects by chance.
  double chance_catches_ = 0;
};

std::vector<Inspection> PossibleInspections(std::span<const uint32_t> labels, uint32_t class_count,
                                            uint32_t good_class) {
  std::vector<Inspection> inspections;
  for (uint32_t label = 0; label < class_count; ++label) {
    const double size = std::ranges::count(labels, label);
    const bool possible =
        good_class == kMissing ? size >= kLeastGoodShare * labels.size() : label == good_class;
    if (possible && size > 0 && size < labels.size()) inspections.emplace_back(labels, label);
  }
  return inspections;
}

// The length of a rule that reads the label off the column: its branches plus its exceptions.
// Neighbouring numbers with one label share a branch.
uint32_t RuleLength(const Column& column, std::span<const uint32_t> labels,
                    std::span<const Row> rows) {
  const std::vector<uint32_t> keys = KeysOf(column, rows);
  const std::vector<uint32_t> majorities = MajorityLabels(keys, labels);
  uint32_t length = 0;
  for (size_t i = 0; i < keys.size(); ++i) length += majorities[keys[i]] != labels[i];
  uint32_t previous = kMissing;
  for (const uint32_t majority : majorities) {
    if (majority == kMissing) continue;
    length += !column.numeric() || majority != previous;
    previous = majority;
  }
  return length;
}

}  // namespace

std::vector<v1::Leak> FindLeaks(const Table& table, std::span<const Row> group_of,
                                uint32_t good_class) {
  const std::vector<Row> rows = ListGroups(group_of);
  const std::vector<uint32_t> labels = KeysOf(table.labels(), rows);
  std::vector<Inspection> inspections =
      PossibleInspections(labels, table.class_count(), good_class);
  std::vector<v1::Leak> leaks;
  const auto add = [&](std::span<const std::string> features, const Inspection* inspection) {
    v1::Leak& leak = leaks.emplace_back();
    leak.mutable_features()->Assign(features.begin(), features.end());
    if (inspection == nullptr) return;
    leak.set_label(table.labels().categories().text(inspection->good_class()));
  };
  for (const Column& column : table.features()) {
    if (IsMeasurement(column) && !column.has_missing()) continue;
    const std::vector<uint32_t> keys = LeakKeys(column, rows);
    const auto given_away = [&](const Inspection& each) { return each.IsGivenAwayBy(keys); };
    if (LookupErrorShare(keys, labels) <= kLeakErrorShare) {
      add({&column.name(), 1}, nullptr);
    } else if (const auto found = std::ranges::find_if(inspections, given_away);
               found != inspections.end()) {
      add({&column.name(), 1}, &*found);
    } else {
      for (Inspection& inspection : inspections) inspection.AddIfFlag(column.name(), keys);
    }
  }
  for (const Inspection& inspection : inspections) {
    if (const auto flags = inspection.LeakingFlags(); !flags.empty()) add(flags, &inspection);
  }
  return leaks;
}

std::string FindGiveaway(const Table& table, std::span<const Row> group_of) {
  const std::vector<Row> rows = ListGroups(group_of);
  if (rows.empty()) return "";
  const std::vector<uint32_t> labels = KeysOf(table.labels(), rows);
  const uint32_t guess_length = CountGuessErrors(labels);
  const uint32_t longest = std::min(2 * table.class_count() + guess_length / 20, guess_length / 4);

  std::vector<std::pair<uint32_t, std::string>> giveaways;
  for (const Column& column : table.features()) {
    const uint32_t length = RuleLength(column, labels, rows);
    if (length <= longest) giveaways.emplace_back(length, column.name());
  }
  if (giveaways.empty() ||
      giveaways.size() > std::min(kMostGiveaways, table.features().size() / 2)) {
    return "";
  }
  return std::ranges::min(giveaways).second;
}

}  // namespace forewarn
