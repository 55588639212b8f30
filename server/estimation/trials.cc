#include "server/estimation/trials.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "common/random.h"
#include "server/estimation/likeliest_other.h"
#include "server/estimation/priors.h"
#include "server/learners/fold.h"

namespace forewarn {
namespace {

// Some of the learners on one split.
struct Task {
  size_t split;
  size_t first_learner;
  size_t end_learner;
};

// Learners on one split share a Fold, so a split is best left to one thread. The last few are
// handed out a learner at a time, so that the threads finish together.
std::vector<Task> PlanTasks(size_t split_count, size_t learner_count, size_t threads) {
  std::vector<Task> tasks;
  for (size_t split = 0; split < split_count; ++split) {
    const size_t step = split + threads < split_count ? learner_count : 1;
    for (size_t first = 0; first < learner_count; first += step) {
      tasks.push_back({split, first, first + step});
    }
  }
  return tasks;
}

uint64_t FitSeed(uint64_t seed, std::string_view learner, size_t split) {
  return DeriveSeed(DeriveSeedFromText(seed, learner), split);
}

std::vector<float> SelectScores(const Predictions& all, size_t class_count,
                                std::span<const uint8_t> classes) {
  std::vector<float> scores;
  scores.reserve(all.classes.size() * classes.size());
  for (size_t first = 0; first < all.scores.size(); first += class_count) {
    for (const uint8_t label : classes) scores.push_back(all.scores[first + label]);
  }
  return scores;
}

std::vector<uint8_t> FindAlternatives(const Predictions& all, size_t class_count,
                                      std::span<const uint8_t> scored_classes) {
  std::vector<uint8_t> alternatives;
  if (scored_classes.size() != 1) return alternatives;
  for (size_t first = 0; first < all.scores.size(); first += class_count) {
    alternatives.push_back(
        LikeliestOther(std::span(all.scores).subspan(first, class_count), scored_classes.front()));
  }
  return alternatives;
}

}  // namespace

absl::StatusOr<std::vector<Trials>> RunTrials(const Table& table, std::span<const Split> splits,
                                              std::span<const LearnerKind> learners,
                                              const TrialOptions& options, const Effort& effort) {
  std::vector<Trials> results(learners.size(), Trials(splits.size()));
  const size_t threads = std::max(effort.threads, 1);
  const std::vector<Task> tasks = PlanTasks(splits.size(), learners.size(), threads);
  std::atomic<size_t> next_task = 0;
  const auto work = [&] {
    Fold fold(table);
    const Split* current = nullptr;
    std::vector<std::unique_ptr<Learner>> instances(learners.size());
    Predictions predictions;
    for (size_t index = next_task++; index < tasks.size(); index = next_task++) {
      const Task& task = tasks[index];
      const Split& split = splits[task.split];
      if (std::exchange(current, &split) != &split) fold.Reset(split.train, split.test);
      for (size_t i = task.first_learner; i < task.end_learner; ++i) {
        if (instances[i] == nullptr) instances[i] = learners[i].make();
        const std::vector<float> weights =
            PriorWeights(table, split.train,
                         options.prior_corrections.empty() ? 0 : options.prior_corrections[i]);
        instances[i]->Predict(fold,
                              {FitSeed(options.seed, learners[i].name, task.split),
                               !options.scored_classes.empty() || !weights.empty(), effort.stop},
                              predictions);
        if (effort.stop.stop_requested()) return;
        ApplyPriorWeights(weights, predictions);
        results[i][task.split] = {
            predictions.classes,
            SelectScores(predictions, table.class_count(), options.scored_classes),
            FindAlternatives(predictions, table.class_count(), options.scored_classes)};
      }
    }
  };
  RunOnThreads(std::min(threads, tasks.size()), work);
  if (effort.stop.stop_requested()) return absl::CancelledError("the computation was stopped");
  return results;
}

}  // namespace forewarn
