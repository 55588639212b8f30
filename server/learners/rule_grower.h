#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/learners/fold.h"
#include "server/learners/row_sorter.h"
#include "server/table/random.h"

namespace forewarn {

// Holds for a range of one column's codes, and never for a missing value.
struct Condition {
  bool Holds(Row row) const { return column->codes()[row] - first_code < end_code - first_code; }

  const Column* column;
  uint32_t first_code;
  uint32_t end_code;
};

struct Rule {
  // Moves the rows that meet every condition to the front, and returns how many they are.
  size_t MoveCoveredFirst(std::span<WeightedRow> rows) const;

  std::vector<Condition> conditions;
  // On the rows that were set aside for pruning.
  double accuracy = 0;
};

// Learns one rule by incremental reduced-error pruning (Fürnkranz and Widmer 1994). The rule picks
// out exceptions, which are rows of any class but the default.
class RuleGrower {
 public:
  // Grows on two thirds of the rows and prunes on the rest. The rule may come out empty.
  Rule Learn(const Fold& fold, std::span<const WeightedRow> rows, uint8_t default_class,
             Random& random);

 private:
  struct Best {
    double gain = kEpsilon;
    std::optional<Condition> condition;
  };

  void SplitRows(std::span<const WeightedRow> rows, Random& random);
  void Grow(Rule& rule);
  void ScanNumeric(const Column& column, Best& best);
  void ScanNominal(const Column& column, Best& best);
  void Prune(Rule& rule);
  uint32_t CountExceptions(std::span<const WeightedRow> rows) const;

  double Gain(uint32_t exceptions, uint32_t covered) const {
    return exceptions * (log2_[exceptions] - log2_[covered] - log2_accuracy_);
  }

  const Fold* fold_ = nullptr;
  uint8_t default_class_ = 0;
  std::vector<WeightedRow> shuffled_;
  std::vector<WeightedRow> growing_;
  std::vector<WeightedRow> pruning_;
  // Holds the growing rows that the rule covers so far, with label 1 for exceptions.
  RowSorter sorter_;
  uint32_t exceptions_ = 0;
  double log2_accuracy_ = 0;
  std::vector<double> log2_ = {0};
  // For each nominal value, its default rows and then its exceptions.
  std::vector<uint32_t> counts_;
};

}  // namespace forewarn
