// Prints how closely each learner's bias and error match WEKA's on real data sets.

#include <cmath>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

#include "fmt/format.h"
#include "tests/weka/agreement.h"
#include "tests/weka/corpus.h"
#include "tests/weka/weka.h"

namespace forewarn {
namespace {

namespace fs = std::filesystem;

constexpr int kRows = 1000;

std::vector<std::string> DefaultSets() {
  return {"abalone",
          "adult",
          "allhypo",
          "bank_marketing",
          "car",
          "cmc",
          "dry_bean",
          "kr_vs_kp",
          "mushroom",
          "cardiotocography",
          "phoneme",
          "pendigits",
          "page_blocks",
          "solar_flare",
          "qsar_biodegradation",
          "steel_plates_faults"};
}

void PrintDetails(const std::string& set, std::string_view learner, const Agreement& agreement) {
  fmt::print(stderr, "{:20} {:17} differing {:5} error {:.4f} vs {:.4f} bias {:.4f} vs {:.4f}\n",
             set, learner, agreement.differing, agreement.ours.error, agreement.theirs.error,
             agreement.ours.bias, agreement.theirs.bias);
}

void PrintSummary(std::string_view learner, std::span<const Agreement> agreements) {
  double bias_gap = 0;
  double error_gap = 0;
  double signed_error_gap = 0;
  double same = 0;
  for (const Agreement& agreement : agreements) {
    bias_gap += std::abs(agreement.ours.bias - agreement.theirs.bias);
    error_gap += std::abs(agreement.ours.error - agreement.theirs.error);
    signed_error_gap += agreement.ours.error - agreement.theirs.error;
    same += 1 - agreement.differing_share();
  }
  const double to_points = 100.0 / agreements.size();
  fmt::print("| `{}` | {:.2f} | {:.2f} | {:+.2f} | {:.2f}% |\n", learner, bias_gap * to_points,
             error_gap * to_points, signed_error_gap * to_points, same * to_points);
}

absl::Status Run(const fs::path& corpus, const fs::path& cache,
                 const std::vector<std::string>& sets) {
  const std::vector<Split> splits = HalfSplits(kRows, kDefaultRepeats);
  std::vector<Table> tables;
  std::vector<fs::path> jobs;
  for (const std::string& set : sets) {
    const absl::StatusOr<DataFile> data = ReadShuffledSet(corpus, set, kRows);
    if (!data.ok()) return data.status();
    if (data->samples.size() < kRows) return absl::InvalidArgumentError(set + " is too small");
    tables.push_back(MakeTable(*data));
    jobs.push_back(WriteWekaJob(cache, tables.back(), splits));
  }
  if (absl::Status status = RunWekaJobs(jobs); !status.ok()) return status;

  fmt::print("| Learner | Bias gap | Error gap | Error, ours minus WEKA's | Same prediction |\n");
  fmt::print("|---|--:|--:|--:|--:|\n");
  for (const LearnerKind& learner : ClassicLearners()) {
    std::vector<Agreement> agreements;
    for (size_t set = 0; set < sets.size(); ++set) {
      const Trials ours = RunTrials(tables[set], splits, {&learner, 1}, {}, {}).value()[0];
      const Trials theirs = ReadWekaResult(jobs[set], learner.name).trials;
      agreements.push_back(Compare(tables[set], splits, ours, theirs));
      PrintDetails(sets[set], learner.name, agreements.back());
    }
    PrintSummary(learner.name, agreements);
  }
  fmt::print("\nMeans over {} sets, gaps in points: {}.\n", sets.size(), fmt::join(sets, ", "));
  return absl::OkStatus();
}

}  // namespace
}  // namespace forewarn

int main(int argc, char** argv) {
  if (argc < 3) {
    fmt::print(stderr,
               "usage: weka_agreement CORPUS_FOLDER CACHE_FOLDER [SET...]\n"
               "WEKA's predictions are kept in the cache. Figures for each set go to stderr.\n");
    return 2;
  }
  const absl::Status status = forewarn::Run(
      argv[1], argv[2],
      argc > 3 ? std::vector<std::string>(argv + 3, argv + argc) : forewarn::DefaultSets());
  if (!status.ok()) fmt::print(stderr, "{}\n", status.ToString());
  return status.ok() ? 0 : 1;
}
