#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "common/random.h"
#include "server/learners/fold.h"
#include "server/learners/row_sorter.h"
#include "server/learners/rules/gain_bounds.h"

namespace forewarn {

// A Condition as the rows of any table can meet it.
struct ValueTest {
  enum class Kind { kAtMost, kAbove, kCategory };

  bool Holds(std::span<const Column> features, Row row) const {
    const Column& column = features[feature];
    if (kind == Kind::kCategory) return column.codes()[row] == value;
    return kind == Kind::kAtMost ? column.number(row) <= value : column.number(row) > value;
  }

  uint32_t feature;
  Kind kind;
  // A number, or a category's code.
  double value;
};

// Holds for a range of one column's codes, and never for a missing value.
struct Condition {
  bool Holds(Row row) const { return codes[row] - first_code < end_code - first_code; }

  Codes codes;
  uint32_t first_code;
  uint32_t end_code;
  ValueTest test = {};
};

struct Rule {
  // Moves the rows that meet every condition to the front, and returns how many they are.
  size_t MoveCoveredFirst(std::span<WeightedRow> rows) const;

  std::vector<Condition> conditions;
  // The share of exceptions among the pruning rows that the rule covers.
  double accuracy = 0;
};

// Learns one rule by incremental reduced-error pruning (Fürnkranz and Widmer 1994). The rule picks
// out exceptions, which are rows of any class but the default.
class RuleGrower {
 public:
  // The fold must outlive its use.
  void SetFold(const Fold& fold);

  // Grows on two thirds of the rows and prunes on the rest. The rule may come out empty.
  Rule Learn(std::span<const WeightedRow> rows, uint8_t default_class, Random& random);

  // Adds the condition with the most gain for as long as one gains. The rows must have the
  // exceptions last, and are reordered.
  Rule Grow(std::span<WeightedRow> rows, uint8_t default_class);

 private:
  struct Best {
    double gain = kEpsilon;
    std::optional<Condition> condition;
  };

  // Some of the covered rows that have a value, sorted by it.
  struct Slice {
    std::span<const Entry> sorted;
    // How many rows have a value, and how many of those sort before the slice. Both are by node
    // class.
    std::array<uint32_t, 2> known = {};
    std::array<uint32_t, 2> before = {};
  };

  void SplitRows(std::span<const WeightedRow> rows, Random& random);
  Best ChooseCondition();
  Slice SortPromisingRows(uint32_t feature, const Histograms::Feature& histogram, uint32_t min_side,
                          double to_beat);
  void ScanNumeric(uint32_t feature, const Histograms::Feature& histogram, uint32_t min_side,
                   Best& best);
  void ScanNominal(uint32_t feature, Best& best);
  void Prune(Rule& rule);
  uint32_t CountExceptions(std::span<const WeightedRow> rows) const;

  bool IsException(Row row) const { return fold_->label(row) != default_class_; }

  double Gain(uint32_t exceptions, uint32_t covered) const {
    return exceptions *
           (fold_->entropy().Log2(exceptions) - fold_->entropy().Log2(covered) - log2_accuracy_);
  }

  const Fold* fold_ = nullptr;
  uint8_t default_class_ = 0;
  std::vector<WeightedRow> shuffled_;
  // Bitmaps of the growing default rows and exceptions; all zero between rules.
  std::array<std::vector<uint64_t>, 2> grows_;
  std::vector<WeightedRow> growing_;
  std::vector<WeightedRow> pruning_;
  // The growing rows that the rule covers so far. Node class 1 is the exceptions.
  NodeRows covered_;
  Histograms histograms_;
  std::vector<float> upper_bounds_;
  RowSorter sorter_;
  uint32_t exceptions_ = 0;
  double log2_accuracy_ = 0;
  // For each nominal value, the number of its default rows and then of its exceptions.
  std::vector<uint32_t> counts_;
};

}  // namespace forewarn
