#include "server/measure/fair_samples.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "common/random.h"
#include "common/status_macros.h"
#include "proto/origin.h"
#include "server/estimation/priors.h"
#include "server/table/groups.h"

namespace forewarn {
namespace {

bool Holds(std::span<const Row> ascending, Row row) {
  return std::ranges::binary_search(ascending, row);
}

// The predictions for `wanted`, out of those for the ascending `tested`.
Predictions SelectPredictions(const Predictions& all, std::span<const Row> tested,
                              std::span<const Row> wanted) {
  const size_t width = all.scores.size() / std::max<size_t>(tested.size(), 1);
  Predictions selected;
  for (const Row row : wanted) {
    const size_t place = std::ranges::lower_bound(tested, row) - tested.begin();
    selected.classes.push_back(all.classes[place]);
    if (!all.alternatives.empty()) selected.alternatives.push_back(all.alternatives[place]);
    const auto scores = std::span(all.scores).subspan(place * width, width);
    selected.scores.insert(selected.scores.end(), scores.begin(), scores.end());
  }
  return selected;
}

// How many fewer errors the second trials make, less a standard error, so that chance rarely wins.
double ClearGain(const Table& table, std::span<const Split> splits, const Trials& first,
                 const Trials& second) {
  double gain = 0;
  double changes = 0;
  for (size_t fit = 0; fit < splits.size(); ++fit) {
    for (size_t i = 0; i < splits[fit].test.size(); ++i) {
      const uint32_t label = table.labels().codes()[splits[fit].test[i]];
      const int change = (first[fit].classes[i] != label) - (second[fit].classes[i] != label);
      gain += change;
      changes += change != 0;
    }
  }
  return gain - std::sqrt(changes);
}

}  // namespace

FairSamples::FairSamples(const Table& all, uint32_t good_class, uint64_t seed)
    : all_(all), all_group_of_(FindGroups(all)) {
  picked_count_ = std::ranges::count_if(all.origins(), IsPicked);
  const bool any_fair = picked_count_ < all.row_count();
  std::vector<Row> picked_rows;
  // Each group's first fair sample.
  std::vector<Row> fair_member(all.row_count(), kMissing);
  for (Row row = 0; row < all.row_count(); ++row) {
    if (any_fair ? all.is_picked(row) : row > 0) {
      picked_rows.push_back(row);
      continue;
    }
    Row& member = fair_member[all_group_of_[row]];
    member = std::min<Row>(member, rows_.size());
    group_of_.push_back(member);
    rows_.push_back(row);
  }
  if (picked_rows.empty()) return;
  selected_ = all.Select(rows_);

  const std::vector<Row> groups = ListGroups(group_of_);
  std::map<Row, std::vector<size_t>> defects_by_group;
  for (const Row row : picked_rows) {
    const Row group = all_group_of_[row];
    const bool same_group = fair_member[group] != kMissing;
    if (all.origins()[row] == v1::ORIGIN_FAIR_DEFECT && !same_group && good_class != kMissing &&
        all.labels().codes()[row] != good_class) {
      defects_by_group[group].push_back(picked_.size());
    }
    picked_.push_back(
        {row, same_group ? fair_member[group] : groups[DeriveSeed(seed, group) % groups.size()],
         same_group});
  }
  for (const auto& [group, members] : defects_by_group) {
    for (const size_t i : members) picked_[i].defect = {fair_defect_parts_, 1.0 / members.size()};
    ++fair_defect_parts_;
  }
}

Split FairSamples::Widen(const Split& split, Picks picks) const {
  Split wide;
  for (const Row row : split.train) wide.train.push_back(rows_[row]);
  for (const Row row : split.test) wide.test.push_back(rows_[row]);
  for (const Picked& picked : picked_) {
    const bool tested = Holds(split.test, picked.companion);
    if (picks == Picks::kEarlier) {
      if (picked.row < rows_[split.train.size()] && !(picked.same_group && tested)) {
        wide.train.push_back(picked.row);
      }
      continue;
    }
    if (Holds(split.train, picked.companion)) wide.train.push_back(picked.row);
    if (picked.defect && tested) wide.test.push_back(picked.row);
  }
  std::ranges::sort(wide.train);
  return wide;
}

absl::Status FairSamples::FitPriorCorrections(std::span<const Split> splits,
                                              std::span<const LearnerKind> learners, uint64_t seed,
                                              const Effort& effort) {
  if (picked_.empty()) return absl::OkStatus();
  TrialOptions options = {seed, std::vector<uint8_t>(all_.class_count())};
  std::iota(options.scored_classes.begin(), options.scored_classes.end(), 0);
  // One learner at a time, since the scores of all classes take much memory.
  for (const LearnerKind& learner : learners) {
    FOREWARN_ASSIGN_OR_RETURN(const std::vector<Trials> plain,
                              RunTrials(splits, {&learner, 1}, options, effort));
    double best_gain = 0;
    for (const float correction : {0.5F, 1.0F}) {
      Trials shifted = plain.front();
      for (size_t fit = 0; fit < splits.size(); ++fit) {
        const Split wide = Widen(splits[fit], Picks::kInProportion);
        ApplyPriorWeights(PriorWeights(all_, wide.train, correction), shifted[fit]);
      }
      const double gain = ClearGain(table(), splits, plain.front(), shifted);
      if (gain <= best_gain) continue;
      best_gain = gain;
      prior_corrections_[learner.name] = correction;
    }
  }
  return absl::OkStatus();
}

float FairSamples::PriorCorrectionOf(std::string_view learner) const {
  const auto entry = prior_corrections_.find(learner);
  return entry == prior_corrections_.end() ? 0 : entry->second;
}

absl::StatusOr<std::vector<Trials>> FairSamples::RunTrials(std::span<const Split> splits,
                                                           std::span<const LearnerKind> learners,
                                                           const TrialOptions& options,
                                                           const Effort& effort,
                                                           Picks picks) const {
  if (picked_.empty()) return forewarn::RunTrials(all_, splits, learners, options, effort);
  std::vector<Split> wide;
  std::vector<std::vector<Row>> wanted;
  for (const Split& split : splits) {
    Split& widened = wide.emplace_back(Widen(split, picks));
    wanted.push_back(widened.test);
    // A fit that is tested on its own training rows must be tested on all of them.
    if (split.test == split.train) widened.test = widened.train;
    std::ranges::sort(widened.test);
  }
  TrialOptions corrected = options;
  for (const LearnerKind& learner : learners) {
    corrected.prior_corrections.push_back(PriorCorrectionOf(learner.name));
  }
  FOREWARN_ASSIGN_OR_RETURN(std::vector<Trials> all,
                            forewarn::RunTrials(all_, wide, learners, corrected, effort));
  for (Trials& trials : all) {
    for (size_t fit = 0; fit < trials.size(); ++fit) {
      trials[fit] = SelectPredictions(trials[fit], wide[fit].test, wanted[fit]);
    }
  }
  return all;
}

std::vector<FairSamples::FairDefect> FairSamples::FairDefectsOf(const Split& split) const {
  std::vector<FairDefect> defects;
  for (const Picked& picked : picked_) {
    if (picked.defect && Holds(split.test, picked.companion)) defects.push_back(*picked.defect);
  }
  return defects;
}

}  // namespace forewarn
