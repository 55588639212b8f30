#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/estimation/splits.h"
#include "server/estimation/trials.h"
#include "server/table/table.h"

// Debian's WEKA as a black box. A job is a folder that holds
//   data.arff      the table, with nominal values and classes named by their codes;
//   splits.txt     for each split, a line of training rows and a line of test rows;
//   LEARNER.txt    once run: the CPU seconds, then a line of predicted classes for each split.
namespace forewarn {

// Writes a job in a folder under `parent` that is named after its content, so that a job written
// again finds its earlier results.
std::filesystem::path WriteWekaJob(const std::filesystem::path& parent, const Table& table,
                                   std::span<const Split> splits);

// Runs the ten standard learners on those jobs that have no results yet, in order and in one JVM.
absl::Status RunWekaJobs(std::span<const std::filesystem::path> jobs);

struct WekaResult {
  Trials trials;
  double cpu_seconds = 0;
};

// The job must have been run.
WekaResult ReadWekaResult(const std::filesystem::path& job, std::string_view learner);

}  // namespace forewarn
