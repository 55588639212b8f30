// Takes the measurements that need the data sets, and rewrites the files that hold them.
#include <fmt/format.h>
#include <fmt/os.h>

#include <ctime>
#include <fstream>
#include <string>
#include <thread>

#include "common/status_macros.h"
#include "server/calibration/packing.h"
#include "server/calibration/record.h"
#include "server/calibration/record_check.h"
#include "server/estimation/votes.h"
#include "server/measure/curve.h"
#include "server/table/groups.h"
#include "tests/studies/characteristics.h"
#include "tests/studies/corpus.h"

namespace forewarn {
namespace {

const std::filesystem::path kRoot = FOREWARN_SOURCE_DIRECTORY;
const std::filesystem::path kMeasurements = kRoot / "tests/studies/measurements";

Effort AllCores() { return {static_cast<int>(std::thread::hardware_concurrency()), {}}; }

// A record already in the cache folder is taken as it is, so that a long run can be resumed.
Visit Recorder(const std::filesystem::path& cache, std::vector<v1::DataSetRecord>& records) {
  std::filesystem::create_directories(cache);
  return [cache, &records](const DataSet& data_set, bool anchor) {
    fmt::print(stderr, "{}\n", data_set.name);
    const std::filesystem::path path = cache / (data_set.name + ".pb");
    std::ifstream cached(path, std::ios::binary);
    v1::DataSetRecord& record = records.emplace_back();
    if (!record.ParseFromIstream(&cached) || !CheckRecord(record).ok()) {
      FOREWARN_ASSIGN_OR_RETURN(record, MeasureDataSet(data_set, AllCores()));
      std::ofstream(path, std::ios::binary) << record.SerializeAsString();
    }
    record.set_family(data_set.family);
    record.set_anchor(anchor);
    return absl::OkStatus();
  };
}

absl::Status MeasureRecords(const std::filesystem::path& folder,
                            const std::filesystem::path& cache) {
  std::vector<v1::DataSetRecord> records;
  FOREWARN_RETURN_IF_ERROR(ForEachDataSet(folder, Recorder(cache, records)));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Calibration calibration, FitCalibration(records, AllCores()));
  return SaveForShipping(records, calibration, kRoot / "server/calibration/shipped");
}

absl::Status MeasureOutside(const std::filesystem::path& folder,
                            const std::filesystem::path& cache) {
  std::vector<v1::DataSetRecord> records;
  FOREWARN_RETURN_IF_ERROR(ForEachListedSet(folder, Recorder(cache, records)));
  v1::DataSetRecords file;
  file.mutable_records()->Assign(records.begin(), records.end());
  fmt::output_file((kMeasurements / "outside.pb.gz").string()).print("{}", Pack(file));
  return absl::OkStatus();
}

// Half of the samples are the pool, and each of the others gets ten votes, as in cross-validation.
absl::Status WriteHoldOutBiases(const DataSet& data_set, fmt::ostream& out) {
  const std::vector<v1::Sample> samples = CampaignOrder(data_set, 0);
  Table table(data_set.features);
  for (size_t size = kCheckpointStep; size <= std::min<size_t>(samples.size(), 1000);
       size += kCheckpointStep) {
    table.Append(std::span(samples).subspan(size - kCheckpointStep, kCheckpointStep));
    const std::vector<Row> group_of = FindGroups(table);
    const int parts = std::ranges::count_if(
        group_of, [&](const Row& group) { return &group == &group_of[group]; });
    const auto splits = HoldOutSplits(group_of, 0, {parts / 4, kDefaultRepeats});
    if (!splits.ok()) return splits.status();
    const std::vector<Trials> trials = *RunTrials(table, *splits, ClassicLearners(), {}, {});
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
  const std::vector<Row> group_of = FindGroups(table);
  for (const int size : TrueCurveSizes(table.row_count())) {
    const std::vector<Split> splits = FoldSplits(group_of, 0, kCurveRuns, size);
    const std::clock_t start = std::clock();
    RunTrials(table, std::span(splits).first(1), pair, {}, {}).IgnoreError();
    out.print("{},{},{:.4f}\n", data_set.name, size,
              1.0 * kCurveRuns * (std::clock() - start) / CLOCKS_PER_SEC);
  }
}

absl::Status MeasurePapers(const std::filesystem::path& folder) {
  const auto open = [](const char* name) {
    return fmt::output_file((kMeasurements / name).string());
  };
  fmt::ostream hold_out = open("hold_out_bias.csv");
  fmt::ostream characteristics = open("characteristics.csv");
  fmt::ostream times = open("curve_times.csv");
  hold_out.print("data_set,sample_count");
  for (const LearnerKind& learner : ClassicLearners()) hold_out.print(",{}", learner.name);
  hold_out.print("\n");
  characteristics.print(
      "data_set,samples,nominal,missing,outliers,class_entropy,information,correlation\n");
  times.print("data_set,training_size,seconds\n");
  return ForEachDataSet(folder, [&](const DataSet& data_set, bool anchor) {
    if (anchor && data_set.family != kSimulated) return absl::OkStatus();
    fmt::print(stderr, "{}\n", data_set.name);
    if (IsSmallEnoughForOptIn(data_set)) {
      Table table(data_set.features);
      table.Append(CampaignOrder(data_set, 0));
      characteristics.print("{},{:.4f}\n", data_set.name, fmt::join(Characterize(table), ","));
      WriteCurveTimes(data_set, table, times);
    }
    return WriteHoldOutBiases(data_set, hold_out);
  });
}

absl::Status Run(const std::vector<std::string>& words) {
  if (words.size() == 3 && words[0] == "records") return MeasureRecords(words[1], words[2]);
  if (words.size() == 3 && words[0] == "outside") return MeasureOutside(words[1], words[2]);
  if (words.size() == 2 && words[0] == "papers") return MeasurePapers(words[1]);
  return absl::InvalidArgumentError(
      "usage: study_measure records|outside FOLDER CACHE_FOLDER, or papers FOLDER");
}

}  // namespace
}  // namespace forewarn

int main(int argc, char** argv) {
  const absl::Status status = forewarn::Run({argv + 1, argv + argc});
  if (!status.ok()) fmt::print(stderr, "{}\n", status.ToString());
  return status.ok() ? 0 : 1;
}
