#include "server/measure/corrections.h"

#include <algorithm>
#include <numeric>

#include "absl/status/statusor.h"
#include "common/statistics.h"
#include "common/status_macros.h"
#include "proto/origin.h"
#include "server/estimation/trials.h"
#include "server/table/groups.h"

namespace forewarn {
namespace {

// In standard errors. Corrections that are made for other reasons hit errors only by chance.
constexpr double kClearSiding = 3;

// The mistakes of one set of labels, in each sense that a goal can have.
struct MistakeTallies {
  // A negative weight takes a part out again.
  void Add(uint32_t label, uint32_t answer, uint32_t good_class, double weight) {
    error.Add(answer != label, weight);
    if (good_class == kMissing) return;
    (label == good_class ? overkill : escape)
        .Add((label == good_class) != (answer == good_class), weight);
  }

  Tally error;
  Tally escape;
  Tally overkill;
};

// Fresh samples, by their first labels, are a fair test however the others were tidied.
double UnprovenGain(Tally present, Tally at_first, Tally fresh) {
  double gain = at_first.rate() - present.rate();
  if (fresh.total >= 1 && present.total >= 1) {
    gain = std::min(gain, UpperBound(std::clamp(fresh.count, 0.0, fresh.total), fresh.total) -
                              UpperBound(present.count, present.total));
  }
  return std::max(gain, 0.0);
}

// The corrected samples follow the table's own. Their labels there are stand-ins, since the table
// may no longer have their classes.
Table WithCorrected(Table table, const Corrections& corrections) {
  std::vector<v1::Sample> samples;
  for (const CorrectedSample& corrected : corrections.samples) {
    v1::Sample& sample = samples.emplace_back(corrected.sample);
    if (!corrected.present_label.empty()) sample.set_label(corrected.present_label);
    if (table.labels().categories().Find(sample.label()) == kMissing) {
      sample.set_label(table.labels().categories().text(0));
    }
  }
  table.Append(samples);
  return table;
}

// Each row's out-of-fold answer, from fits on only the first `own_rows`.
absl::StatusOr<std::vector<uint32_t>> AnswerAll(const Table& table, std::span<const Row> group_of,
                                                Row own_rows, const v1::LearnerMeasurement& learner,
                                                uint64_t seed, const Effort& effort) {
  std::vector<Split> splits = BlockSplits(group_of, seed, 1);
  for (Split& split : splits) std::erase_if(split.train, [&](Row row) { return row >= own_rows; });
  std::erase_if(splits, [](const Split& split) { return split.train.empty(); });
  FOREWARN_ASSIGN_OR_RETURN(const std::vector<Trials> trials,
                            RunTrials(table, splits, {FindLearner(learner.learner()), 1},
                                      {seed, {}, {learner.prior_correction()}}, effort));
  std::vector<uint32_t> answers(table.row_count());
  for (size_t fit = 0; fit < splits.size(); ++fit) {
    for (size_t i = 0; i < splits[fit].test.size(); ++i) {
      answers[splits[fit].test[i]] = trials.front()[fit].classes[i];
    }
  }
  return answers;
}

}  // namespace

absl::Status AddCorrectionEffect(const Table& table, const Corrections& corrections,
                                 const v1::Settings& settings, const Effort& effort,
                                 v1::Measurement& measurement) {
  measurement.mutable_evidence()->clear_corrections();
  if (corrections.samples.empty()) return absl::OkStatus();
  const Row own_rows = table.row_count();
  const Table all = WithCorrected(table, corrections);
  const std::vector<Row> group_of = FindGroups(all);
  const auto best =
      std::ranges::min_element(measurement.learners(), {}, &v1::LearnerMeasurement::error);
  FOREWARN_ASSIGN_OR_RETURN(const std::vector<uint32_t> answers,
                            AnswerAll(all, group_of, own_rows, *best, settings.seed(), effort));

  const Dictionary& classes = table.labels().categories();
  const uint32_t good_class = classes.Find(settings.good_label());
  const std::vector<double> weights = RowWeights(table, std::span(group_of).first(own_rows));
  MistakeTallies present;
  MistakeTallies fresh;
  int fresh_rows = 0;
  for (Row row = 0; row < own_rows; ++row) {
    if (table.is_picked(row)) continue;
    const uint32_t label = table.labels().codes()[row];
    present.Add(label, answers[row], good_class, weights[row]);
    // A copy of an earlier row is no fresh part.
    if (group_of[row] < corrections.first_fresh_row) continue;
    fresh.Add(label, answers[row], good_class, weights[row]);
    ++fresh_rows;
  }

  MistakeTallies at_first = present;
  Tally corrected_errors;
  const double weight = corrections.weight * std::reduce(weights.begin(), weights.end()) / own_rows;
  for (size_t i = 0; i < corrections.samples.size(); ++i) {
    const CorrectedSample& corrected = corrections.samples[i];
    const uint32_t answer = answers[own_rows + i];
    const uint32_t first_label = classes.Find(corrected.sample.label());
    // Giving a whole class another name tidies nothing away.
    const bool renamed = first_label == kMissing && !corrected.present_label.empty();
    if (renamed || IsPicked(corrected.sample.origin())) continue;
    const auto undo = [&](MistakeTallies& tallies) {
      tallies.Add(first_label, answer, good_class, weight);
      if (corrected.present_label.empty()) return;
      tallies.Add(classes.Find(corrected.present_label), answer, good_class, -weight);
    };
    undo(at_first);
    if (corrected.fresh) undo(fresh);
    corrected_errors.Add(answer != first_label, 1);
  }
  if (Excess(corrected_errors, present.error) < kClearSiding) return absl::OkStatus();

  v1::CorrectionEffect& effect = *measurement.mutable_evidence()->mutable_corrections();
  effect.set_corrected_count(corrections.count);
  effect.set_fresh_count(fresh_rows);
  effect.set_error_gain(UnprovenGain(present.error, at_first.error, fresh.error));
  effect.set_escape_gain(UnprovenGain(present.escape, at_first.escape, fresh.escape));
  effect.set_overkill_gain(UnprovenGain(present.overkill, at_first.overkill, fresh.overkill));
  return absl::OkStatus();
}

}  // namespace forewarn
