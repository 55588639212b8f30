#include "server/measure/evidence/drift.h"

#include <algorithm>
#include <map>

#include "common/statistics.h"
#include "server/measure/evidence/drift_causes.h"

namespace forewarn {
namespace {

// The k-th checkpoint may raise a false alarm with this chance divided by k, which adds up to 4.7%
// over a campaign of 20,000 samples.
constexpr double kFalseAlarmRisk = 0.008;

// One learner's errors on both sides of every row from `start` on.
class Windows {
 public:
  Windows(Row start, std::span<const double> weights, std::span<const float> validation_errors,
          std::span<const Tally> latest_errors)
      : start_(start), before_(latest_errors.size()), from_(latest_errors.size()) {
    Tally sum;
    for (Row row = 0; row < weights.size(); ++row) {
      if (row >= start) before_[row - start] = sum;
      sum.Add(validation_errors[row], weights[row]);
    }
    sum = {};
    for (size_t i = latest_errors.size(); i-- > 0;) from_[i] = sum = sum + latest_errors[i];
  }

  // Cross-validated errors before the row. Those after it are no yardstick: under a changed
  // labelling standard cross-validation gets them just as wrong.
  Tally before(Row row) const { return before_[row - start_]; }

  // The errors from the row on, after training on the earlier rows alone.
  Tally from(Row row) const { return from_[row - start_]; }

  // Tests the last block, the last two, the last four and so on, to catch sudden and slow change.
  bool HasSignificantGap() const {
    const uint32_t row_count = start_ + from_.size();
    double largest = ExcessFrom(start_);
    int tests = 1;
    for (uint32_t size = kCheckpointStep; size < from_.size(); size *= 2, ++tests) {
      largest = std::max(largest, ExcessFrom(row_count - size));
    }
    const uint32_t checkpoint = std::max(row_count / kCheckpointStep, 1U);
    return largest > CriticalExcess(kFalseAlarmRisk / checkpoint / tests);
  }

  // The row where a change most likely began.
  Row Onset() const {
    Row onset = start_;
    for (Row row = start_; row < start_ + from_.size(); ++row) {
      if (ExcessFrom(row) > ExcessFrom(onset)) onset = row;
    }
    return onset;
  }

 private:
  double ExcessFrom(Row row) const { return Excess(from(row), before(row)); }

  Row start_;
  std::vector<Tally> before_;
  std::vector<Tally> from_;
};

}  // namespace

Split SplitAt(std::span<const Row> group_of, Row start) {
  Split split;
  for (Row row = 0; row < group_of.size(); ++row) {
    if (row < start) split.train.push_back(row);
    if (group_of[row] >= start) split.test.push_back(row);
  }
  return split;
}

absl::StatusOr<std::vector<v1::Drift>> TestLatestRows(
    const CrossValidation& validation, std::span<const double> weights,
    std::span<const std::vector<float>> row_errors, uint64_t seed, const Effort& effort) {
  const Table& table = validation.table;
  const uint32_t row_count = table.row_count();
  const Row start =
      row_count - std::max(row_count / 4, std::min<uint32_t>(kCheckpointStep, row_count / 2));
  const Split split = SplitAt(validation.group_of, start);
  std::vector<v1::Drift> drifts(validation.learners.size());
  if (split.test.empty()) return drifts;
  const auto trials = RunTrials(table, {&split, 1}, validation.learners,
                                {.seed = seed, .scored_classes = {}}, effort);
  if (!trials.ok()) return trials.status();

  std::map<Row, std::vector<std::string>> moved_by_onset;
  for (size_t learner = 0; learner < drifts.size(); ++learner) {
    const std::vector<uint8_t>& answers = (*trials)[learner].front().classes;
    std::vector<Tally> errors(row_count - start);
    for (size_t i = 0; i < split.test.size(); ++i) {
      const Row row = split.test[i];
      errors[row - start].Add(answers[i] != table.labels().codes()[row], weights[row]);
    }
    const Windows windows(start, weights, row_errors[learner], errors);
    v1::Drift& drift = drifts[learner];
    drift.set_significant(windows.HasSignificantGap());
    const Row onset = drift.significant() ? windows.Onset() : start;
    drift.set_latest_sample_count(row_count - onset);
    drift.set_first_sample_id(table.ids()[onset]);
    drift.set_latest_error(windows.from(onset).rate());
    drift.set_earlier_error(windows.before(onset).rate());
    if (!drift.significant()) continue;

    drift.set_lot(
        FindErringLot(table, std::span(errors).subspan(onset - start), drift.earlier_error()));
    const auto [moved, added] = moved_by_onset.try_emplace(onset);
    if (added) moved->second = FindMovedFeatures(table, weights, onset);
    drift.mutable_moved_features()->Assign(moved->second.begin(), moved->second.end());
  }
  return drifts;
}

}  // namespace forewarn
