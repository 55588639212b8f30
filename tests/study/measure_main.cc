// Takes the measurements that need the data sets, and rewrites the files that hold them.
#include <fmt/format.h>
#include <fmt/os.h>

#include <ctime>
#include <string>
#include <thread>

#include "server/estimation/votes.h"
#include "server/forecast/curve.h"
#include "server/forecast/record.h"
#include "server/table/groups.h"
#include "tests/study/characteristics.h"
#include "tests/study/corpus.h"

namespace forewarn {
namespace {

const std::filesystem::path kRoot = FOREWARN_SOURCE_DIRECTORY;

absl::Status MeasureRecords(const std::filesystem::path& folder) {
  Effort effort;
  effort.threads = std::thread::hardware_concurrency();
  std::vector<v1::DataSetRecord> records;
  absl::Status status = ForEachDataSet(folder, [&](const DataSet& data_set, bool anchor) {
    fmt::print(stderr, "{}\n", data_set.name);
    auto record = MeasureDataSet(data_set, effort);
    if (!record.ok()) return record.status();
    record->set_anchor(anchor);
    records.push_back(*std::move(record));
    return absl::OkStatus();
  });
  if (!status.ok()) return status;
  const auto calibration = FitCalibration(records, effort);
  if (!calibration.ok()) return calibration.status();
  return SaveForShipping(records, *calibration, kRoot / "server/forecast/shipped");
}

// Half of the samples are the pool, and each of the others gets ten votes, as in cross-validation.
absl::Status WriteHoldOutBiases(const DataSet& data_set, fmt::ostream& out) {
  const std::vector<v1::Sample> samples = CampaignOrder(data_set, 0);
  Table table(data_set.features);
  for (size_t size = kBlockSize; size <= std::min<size_t>(samples.size(), 1000);
       size += kBlockSize) {
    table.Append(std::span(samples).subspan(size - kBlockSize, kBlockSize));
    const std::vector<Row> leaders = FindGroupLeaders(table);
    const int parts = std::ranges::count_if(
        leaders, [&](const Row& leader) { return &leader == &leaders[leader]; });
    const auto splits = HoldOutSplits(leaders, 0, {parts / 4, kDefaultRepeats});
    if (!splits.ok()) return splits.status();
    const std::vector<Trials> trials = *RunTrials(table, *splits, StandardLearners(), {}, {});
    out.print("{},{}", data_set.name, size);
    for (const Trials& own : trials)
      out.print(",{:.4f}", Votes(table, *splits, own).Decompose().bias);
    out.print("\n");
  }
  return absl::OkStatus();
}

// The CPU time of one curve point, from one of its runs. The last is that of cross-validation.
void WriteCurveTimes(const DataSet& data_set, const Table& table, fmt::ostream& out) {
  const LearnerKind pair[] = {*FindLearner("decision_tree"), *FindLearner("rbf_svm")};
  const std::vector<Row> leaders = FindGroupLeaders(table);
  for (const int size : TrueCurveSizes(table.row_count())) {
    const std::vector<Split> splits = FoldSplits(leaders, 0, kCurveRuns, size);
    const std::clock_t start = std::clock();
    RunTrials(table, std::span(splits).first(1), pair, {}, {}).IgnoreError();
    out.print("{},{},{:.4f}\n", data_set.name, size,
              1.0 * kCurveRuns * (std::clock() - start) / CLOCKS_PER_SEC);
  }
}

absl::Status MeasurePapers(const std::filesystem::path& folder) {
  const auto open = [](const char* name) {
    return fmt::output_file((kRoot / "tests/study/measurements" / name).string());
  };
  fmt::ostream hold_out = open("hold_out_bias.csv");
  fmt::ostream characteristics = open("characteristics.csv");
  fmt::ostream times = open("curve_times.csv");
  hold_out.print("data_set,sample_count");
  for (const LearnerKind& learner : StandardLearners()) hold_out.print(",{}", learner.name);
  hold_out.print("\n");
  characteristics.print(
      "data_set,samples,nominal,missing,outliers,class_entropy,information,correlation\n");
  times.print("data_set,training_size,seconds\n");
  return ForEachDataSet(folder, [&](const DataSet& data_set, bool anchor) {
    if (anchor && data_set.family != kSimulated) return absl::OkStatus();
    fmt::print(stderr, "{}\n", data_set.name);
    if (GetsRbfCurve(data_set)) {
      Table table(data_set.features);
      table.Append(CampaignOrder(data_set, 0));
      characteristics.print("{},{:.4f}\n", data_set.name, fmt::join(Characterize(table), ","));
      WriteCurveTimes(data_set, table, times);
    }
    return WriteHoldOutBiases(data_set, hold_out);
  });
}

}  // namespace
}  // namespace forewarn

int main(int argc, char** argv) {
  const std::string what = argc == 3 ? argv[1] : "";
  if (what != "records" && what != "papers") {
    fmt::print(stderr, "usage: study_measure records|papers CORPUS_FOLDER\n");
    return 2;
  }
  const absl::Status status =
      what == "records" ? forewarn::MeasureRecords(argv[2]) : forewarn::MeasurePapers(argv[2]);
  if (!status.ok()) fmt::print(stderr, "{}\n", status.ToString());
  return status.ok() ? 0 : 1;
}
