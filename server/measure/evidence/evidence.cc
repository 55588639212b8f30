#include "server/measure/evidence/evidence.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/random.h"
#include "common/statistics.h"
#include "server/estimation/votes.h"
#include "server/measure/evidence/consensus.h"
#include "server/measure/evidence/drift.h"
#include "server/measure/evidence/label_review.h"
#include "server/measure/evidence/leakage.h"
#include "server/measure/evidence/thresholds.h"
#include "server/table/label_order.h"

namespace forewarn {
namespace {

// Keeps the drift fits' seeds apart from those of the cross-validation.
constexpr uint64_t kDriftSeedPosition = 0xd21f7;

// One learner's answers in parts, by label and then by answer.
using ConfusionMatrix = std::vector<std::vector<double>>;

// Returns each row's share of wrong votes.
std::vector<float> CountAnswers(const Table& table, std::span<const double> weights,
                                const Votes& votes, ConfusionMatrix& matrix) {
  matrix.assign(table.class_count(), std::vector<double>(table.class_count()));
  std::vector<float> errors(table.row_count());
  for (Row row = 0; row < table.row_count(); ++row) {
    const auto counts = votes.of(row);
    const uint32_t label = table.labels().codes()[row];
    const double total = std::accumulate(counts.begin(), counts.end(), 0);
    const double vote_weight = weights[row] / total;
    for (size_t answer = 0; answer < counts.size(); ++answer) {
      matrix[label][answer] += vote_weight * counts[answer];
    }
    errors[row] = 1 - counts[label] / total;
  }
  return errors;
}

// McNemar's statistic, over groups.
double LeadOverGuess(const CrossValidation& validation, std::span<const double> weights,
                     std::span<const float> errors, uint32_t guess) {
  std::vector<double> leads(errors.size());
  for (Row row = 0; row < errors.size(); ++row) {
    const bool guess_errs = validation.table.labels().codes()[row] != guess;
    leads[validation.group_of[row]] += weights[row] * (guess_errs - errors[row]);
  }
  const double squares = std::inner_product(leads.begin(), leads.end(), leads.begin(), 0.0);
  return squares > 0 ? std::accumulate(leads.begin(), leads.end(), 0.0) / std::sqrt(squares) : 0;
}

void NameWorstConfusion(const ConfusionMatrix& matrix, const Dictionary& labels,
                        v1::LearnerEvidence& evidence) {
  double errors = 0;
  double worst = 0;
  for (uint32_t first = 0; first < matrix.size(); ++first) {
    for (uint32_t second = 0; second < first; ++second) {
      const double mixed = matrix[first][second] + matrix[second][first];
      errors += mixed;
      if (mixed <= worst) continue;
      worst = mixed;
      const bool first_is_mistaken = matrix[first][second] >= matrix[second][first];
      evidence.mutable_confusion()->set_label(labels.text(first_is_mistaken ? first : second));
      evidence.mutable_confusion()->set_other_label(
          labels.text(first_is_mistaken ? second : first));
    }
  }
  if (errors > 0) evidence.mutable_confusion()->set_error_share(worst / errors);
}

double EscapeRate(const ConfusionMatrix& matrix, std::span<const double> class_parts,
                  uint32_t good_class) {
  Tally escapes;
  for (uint32_t label = 0; label < matrix.size(); ++label) {
    if (label != good_class)
      escapes = escapes + Tally{matrix[label][good_class], class_parts[label]};
  }
  return escapes.rate();
}

}  // namespace

std::vector<uint8_t> ScoredClasses(const Table& table, const v1::Settings& settings) {
  const uint32_t good_class = table.labels().categories().Find(settings.good_label());
  if (good_class == kMissing) return {};
  return {static_cast<uint8_t>(good_class)};
}

absl::StatusOr<v1::Evidence> GatherEvidence(const CrossValidation& validation,
                                            const v1::Settings& settings, const Effort& effort) {
  v1::Evidence evidence;
  if (validation.splits.empty()) return evidence;
  const Table& table = validation.table;
  const std::vector<double> weights = PartWeights(validation);
  const std::vector<double> class_parts = WeighClasses(table, weights);
  const uint32_t guess = std::ranges::max_element(class_parts) - class_parts.begin();

  Consensus consensus(table);
  ConfusionMatrix matrix;
  std::vector<std::vector<float>> row_errors;
  for (size_t index = 0; index < validation.learners.size(); ++index) {
    if (effort.stop.stop_requested()) return absl::CancelledError("the diagnosis was cancelled");
    const Votes votes(table, validation.splits, validation.trials[index]);
    consensus.Add(votes);
    row_errors.push_back(CountAnswers(table, weights, votes, matrix));
    v1::LearnerEvidence& learner = *evidence.add_learners();
    learner.set_learner(std::string(validation.learners[index].name));
    learner.set_lead_over_guess(LeadOverGuess(validation, weights, row_errors.back(), guess));
    for (uint32_t label = 0; label < matrix.size(); ++label) {
      learner.add_recalls(matrix[label][label] / class_parts[label]);
    }
    NameWorstConfusion(matrix, table.labels().categories(), learner);
    for (const uint8_t good_class : ScoredClasses(table, settings)) {
      learner.set_escape_rate(EscapeRate(matrix, class_parts, good_class));
      CountAtThresholds(validation, weights, validation.trials[index], good_class, learner);
    }
  }

  const auto drifts = TestLatestRows(validation, weights, row_errors,
                                     DeriveSeed(settings.seed(), kDriftSeedPosition), effort);
  if (!drifts.ok()) return drifts.status();
  for (int index = 0; index < evidence.learners_size(); ++index) {
    *evidence.mutable_learners(index)->mutable_drift() = (*drifts)[index];
  }
  *evidence.mutable_review() = ReviewLabels(table, validation.group_of, consensus);
  evidence.set_label_blocks(ArrivesInLabelBlocks(table, validation.group_of));
  evidence.set_giveaway_feature(FindLeakingFeature(table, validation.group_of));
  return evidence;
}

}  // namespace forewarn
