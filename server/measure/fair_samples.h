#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "server/estimation/trials.h"
#include "server/table/table.h"

namespace forewarn {

// The samples that nobody chose. Only they stand for the line, so every test and every count is
// made on them, while the picked samples go with them into training. The whole table must outlive
// this.
class FairSamples {
 public:
  // Which of the picked samples a fit trains on.
  enum class Picks {
    // The same share as of the fair ones, so that a fit on half of those has half of all.
    kInProportion,
    // Those that came before the first fair sample that it does not train on.
    kEarlier,
  };

  // A sample that was drawn from all defects, and so tests the escapes.
  struct FairDefect {
    // Its group's number among such samples.
    uint32_t part;
    // The samples of one group weigh 1 together.
    double weight;
  };

  // `good_class` is kMissing if there is none.
  FairSamples(const Table& all, uint32_t good_class, uint64_t seed);

  // It has all the classes, and at least one row: if every sample was picked, the first stands in,
  // since one row cannot be tested.
  const Table& table() const { return selected_ ? *selected_ : all_; }
  // FindGroups' result for that table.
  std::span<const Row> group_of() const { return group_of_; }

  const Table& all() const { return all_; }
  std::span<const Row> all_group_of() const { return all_group_of_; }
  uint32_t all_count() const { return all_.row_count(); }
  uint32_t picked_count() const { return picked_count_; }
  uint32_t fair_defect_parts() const { return fair_defect_parts_; }

  // How many samples, picked ones too, come before a fair one.
  uint32_t CountBefore(Row row) const { return rows_[row]; }

  // Finds how far each learner's scores are best shifted back to the classes' shares on the line.
  // Picks that were chosen by their label call for that, and those chosen by their features do not,
  // so the splits' test rows decide. Later trials use the result. Fails only by being cancelled.
  absl::Status FitPriorCorrections(std::span<const Split> splits,
                                   std::span<const LearnerKind> learners, uint64_t seed,
                                   const Effort& effort);
  float PriorCorrectionOf(std::string_view learner) const;

  // RunTrials on splits of the fair samples. With picks in proportion, a fit's predictions for the
  // split's test rows are followed by those for its FairDefectsOf.
  absl::StatusOr<std::vector<Trials>> RunTrials(std::span<const Split> splits,
                                                std::span<const LearnerKind> learners,
                                                const TrialOptions& options, const Effort& effort,
                                                Picks picks = Picks::kInProportion) const;

  std::vector<FairDefect> FairDefectsOf(const Split& split) const;

 private:
  struct Picked {
    // In the whole table.
    Row row;
    // The fair sample whose side of a split it takes: one of its own group, or else a random one.
    Row companion;
    bool same_group;
    std::optional<FairDefect> defect = {};
  };

  // The split in rows of the whole table. Its test rows are in the order that RunTrials gives.
  Split Widen(const Split& split, Picks picks) const;

  const Table& all_;
  const std::vector<Row> all_group_of_;
  std::optional<Table> selected_;
  // Each fair sample's row in the whole table.
  std::vector<Row> rows_;
  std::vector<Row> group_of_;
  std::vector<Picked> picked_;
  std::map<std::string_view, float> prior_corrections_;
  uint32_t picked_count_ = 0;
  uint32_t fair_defect_parts_ = 0;
};

}  // namespace forewarn
