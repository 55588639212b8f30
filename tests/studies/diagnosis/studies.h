#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "common/statistics.h"
#include "server/calibration/calibrate.h"

// The parts of the diagnosis study. Each prints a Markdown table.
namespace forewarn {

using Corpus = std::filesystem::path;

void StudyScenarios(const Corpus&);
void StudySuspects(const Corpus& corpus);
void StudyDriftAlarms(const Corpus& corpus);

// The alarms for leaks and altered copies on all real sets, shuffled. It trains nothing.
void StudyAlarms(const Corpus& corpus);

// Escapes and overkill on the imbalanced sets.
void StudyLimits(const Corpus& corpus);

// The same on other sets whose defects are thinned out. Only these may be used for tuning.
void StudyLimitsForTuning(const Corpus& corpus);

// Visits the corpus's unsealed data sets, in their own row order.
void ForEachRealSet(const Corpus& corpus, const std::function<void(const DataSet&)>& visit);

// At most `count` samples from `first` on.
DataSet Slice(const DataSet& data, size_t first, size_t count);

DataSet Shuffled(DataSet data, uint64_t seed);

// As "3 of 60 (5%)".
std::string Share(Tally tally);

}  // namespace forewarn
