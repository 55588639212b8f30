#include "server/measure/evidence/evidence.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/statistics.h"
#include "common/status_macros.h"
#include "server/estimation/votes.h"
#include "server/measure/evidence/altered_copies.h"
#include "server/measure/evidence/consensus.h"
#include "server/measure/evidence/label_review.h"
#include "server/measure/evidence/leakage.h"
#include "server/measure/evidence/thresholds.h"
#include "server/table/groups.h"
#include "server/table/label_order.h"
#include "server/table/lookup.h"

namespace forewarn {
namespace {

// A learner joins the consensus if it has half of the best one's lead over the guess, or errs at
// most this much more.
constexpr double kToleratedError = 0.1;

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
    if (total == 0) continue;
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

// PartWeights, but 0 for the rows that no split tests.
std::vector<double> TestedWeights(const CrossValidation& validation) {
  const std::vector<double> all = PartWeights(validation);
  std::vector<double> weights(all.size());
  for (const Split& split : validation.splits) {
    for (const Row row : split.test) weights[row] = all[row];
  }
  return weights;
}

absl::Status JudgeLearners(const CrossValidation& validation, const v1::Settings& settings,
                           const std::stop_token& stop, v1::Evidence& evidence) {
  const Table& table = validation.table;
  const std::vector<double> weights = TestedWeights(validation);
  const std::vector<double> class_parts = WeighClasses(table, weights);
  const uint32_t guess = std::ranges::max_element(class_parts) - class_parts.begin();
  evidence.mutable_tested_parts()->Assign(class_parts.begin(), class_parts.end());

  ConfusionMatrix matrix;
  for (size_t index = 0; index < validation.learners.size(); ++index) {
    if (stop.stop_requested()) return absl::CancelledError("the diagnosis was cancelled");
    const std::vector<float> errors = CountAnswers(
        table, weights, Votes(table, validation.splits, validation.trials[index]), matrix);

    v1::LearnerEvidence& learner = *evidence.add_learners();
    learner.set_learner(std::string(validation.learners[index].name));
    learner.set_lead_over_guess(LeadOverGuess(validation, weights, errors, guess));
    for (uint32_t label = 0; label < matrix.size(); ++label) {
      learner.add_recalls(Tally{matrix[label][label], class_parts[label]}.rate());
      for (const double parts : matrix[label]) learner.add_answers(std::lround(100 * parts));
    }
    NameWorstConfusion(matrix, table.labels().categories(), learner);
    for (const uint8_t good_class : ScoredClasses(table, settings)) {
      learner.set_escape_rate(EscapeRate(matrix, class_parts, good_class));
      CountAtThresholds(validation, weights, validation.trials[index], good_class, learner);
    }
  }
  return absl::OkStatus();
}

// Where only a few learners master the task, the votes of the others would drown theirs.
Consensus ConsensusOf(const CrossValidation& validation) {
  const Table& table = validation.table;
  std::vector<double> errors;
  for (const Trials& trials : validation.trials) {
    errors.push_back(Votes(table, validation.splits, trials).Decompose().error);
  }
  const double best = std::ranges::min(errors);
  const double guess = 1.0 * CountGuessErrors(table.labels().codes()) / table.row_count();
  const double most = best + std::max(kToleratedError, (guess - best) / 2);
  Consensus consensus(table);
  for (size_t l = 0; l < errors.size(); ++l) {
    if (errors[l] <= most) consensus.Add(Votes(table, validation.splits, validation.trials[l]));
  }
  return consensus;
}

}  // namespace

std::vector<uint8_t> ScoredClasses(const Table& table, const v1::Settings& settings) {
  const uint32_t good_class = table.labels().categories().Find(settings.good_label());
  if (good_class == kMissing) return {};
  return {static_cast<uint8_t>(good_class)};
}

absl::StatusOr<v1::Evidence> GatherEvidence(const CrossValidation& validation,
                                            const ForwardTests* forward,
                                            const v1::Settings& settings,
                                            const std::stop_token& stop) {
  v1::Evidence evidence;
  if (validation.splits.empty()) return evidence;

  const Table& table = validation.table;
  CrossValidation judged = validation;
  std::vector<Split> in_order;
  if (forward != nullptr) {
    judged.splits = in_order = forward->WithoutOverlap();
    judged.trials = forward->trials;
    // They have no place in the order of the line.
    judged.tests_fair_defects = false;
  }
  FOREWARN_RETURN_IF_ERROR(JudgeLearners(judged, settings, stop, evidence));

  const uint32_t good_class = table.labels().categories().Find(settings.good_label());
  *evidence.mutable_review() =
      ReviewLabels(table, validation.group_of, ConsensusOf(validation), good_class);
  evidence.set_label_blocks(ArrivesInLabelBlocks(table, validation.group_of));
  evidence.set_labelled_by_lot(IsLabelledByLot(table));
  evidence.set_giveaway_feature(FindGiveaway(table, validation.group_of));
  const FairSamples& samples = validation.samples;
  // Fair defects may be all the defects that there are. Copies flatter even if they only train.
  std::vector<v1::Leak> leaks = FindLeaks(table, validation.group_of, good_class);
  if (leaks.empty() && samples.fair_defect_parts() > 0) {
    leaks = FindLeaks(samples.all(), samples.all_group_of(), good_class);
  }
  evidence.mutable_leaks()->Assign(leaks.begin(), leaks.end());
  auto copies = FindAlteredCopies(table, validation.group_of);
  if (!copies && samples.picked_count() > 0)
    copies = FindAlteredCopies(samples.all(), samples.all_group_of());
  if (copies) *evidence.mutable_altered_copies() = *copies;
  return evidence;
}

}  // namespace forewarn
