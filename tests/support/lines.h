#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "server/calibration/calibrate.h"
#include "server/table/table.h"

// What a real line does to clean, shuffled samples.
namespace forewarn {

enum class Shots {
  // Near-copies that name their part, in any order.
  kWithPartIds,
  // Exact copies without part IDs, in any order.
  kExactCopies,
  // Near-copies without part IDs, one after the other.
  kConsecutive,
};

// Takes `count` shots of each sample. A shot's ID is its part's, a slash and a number.
DataSet RepeatShots(const DataSet& parts, Shots shots, int count, uint64_t seed);

enum class Oversampling {
  kExact,
  // Each number gets up to a tenth added or taken away.
  kJittered,
  // Each new sample lies between an original and one of its five nearest, as in SMOTE.
  kInterpolated,
};

// Adds `count` samples that are made from those with this label, and shuffles all.
DataSet Oversample(DataSet data, const std::string& label, Oversampling how, int count,
                   uint64_t seed);

// Gives each sample from `first` on another label with this probability, and returns their IDs.
// With a name, only that operator's samples are affected.
std::set<std::string> FlipLabels(DataSet& data, double probability, uint64_t seed, size_t first = 0,
                                 const std::string& operator_name = "");

// Operators "op0", "op1" and so on take turns at shifts of ten samples.
void AssignOperators(DataSet& data, int count);

void SortByLabel(DataSet& data);

Table TableOf(const DataSet& data);

}  // namespace forewarn
