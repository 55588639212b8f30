#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "server/estimation/splits.h"
#include "server/estimation/trials.h"
#include "server/learners/learner.h"
#include "server/table/table.h"
#include "tests/weka/command.h"

// The parts of learner_benchmark. Each prints Markdown tables, and throws if it cannot.
namespace forewarn {

inline constexpr int kBenchmarkRows = 1000;

struct Benchmark {
  std::filesystem::path corpus;
  // Holds the WEKA jobs, and ours.tsv for peers.py.
  std::filesystem::path work;
  std::vector<std::string> sets;
};

void CompareWithWeka(const Benchmark& benchmark);
void CompareLiveCampaigns(const Benchmark& benchmark);
void CompareThreads(const Benchmark& benchmark);
void CompareClassCounts(const Benchmark& benchmark);
void CompareCheckpoints(const Benchmark& benchmark);
void CompareAppending(const Benchmark& benchmark);
void CompareRowCounts(const Benchmark& benchmark);
void CompareMissingShares(const Benchmark& benchmark);
void TimeEmbeddings(const Benchmark& benchmark);

// A table with the splits that `forewarn decompose` gives it.
struct Workload {
  explicit Workload(Table rows, int repeats = kDefaultRepeats);
  // kBenchmarkRows shuffled rows of a set.
  Workload(const Benchmark& benchmark, const std::string& set);

  std::vector<Trials> Run(std::span<const LearnerKind> learners, int threads = 1) const;

  Table table;
  std::vector<Split> splits;
};

// Of this process, all threads together.
Usage Time(const std::function<void()>& work);

// The median of three runs.
Usage Typical(const std::function<Usage()>& run);
inline Usage TypicalTime(const std::function<void()>& work) {
  return Typical([&] { return Time(work); });
}

// A whole run of the CLI, start-up and reading included.
Usage TimeCli(std::vector<std::string> arguments);

double GeometricMean(std::span<const double> values);

}  // namespace forewarn
