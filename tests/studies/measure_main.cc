// Takes the measurements that need the data sets, and rewrites the files that hold them.
#include <fmt/format.h>
#include <fmt/os.h>

#include <atomic>
#include <ctime>
#include <fstream>
#include <string>
#include <thread>

#include "common/file.h"
#include "common/status_macros.h"
#include "server/calibration/record.h"
#include "server/calibration/record_check.h"
#include "server/calibration/true_curves.h"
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
absl::StatusOr<v1::DataSetRecord> Record(const std::string& name,
                                         const std::function<absl::StatusOr<DataSet>()>& read,
                                         const std::filesystem::path& cache) {
  const std::filesystem::path path = cache / (name + ".pb");
  std::ifstream cached(path, std::ios::binary);
  v1::DataSetRecord record;
  if (record.ParseFromIstream(&cached) && CheckRecord(record).ok()) return record;

  FOREWARN_ASSIGN_OR_RETURN(const DataSet data_set, read());
  FOREWARN_ASSIGN_OR_RETURN(record, MeasureDataSet(data_set, Effort()));
  FOREWARN_RETURN_IF_ERROR(WriteWholeFile(path, record.SerializeAsString(), kAnyone));
  fmt::print(stderr, "{}\n", name);
  return record;
}

// Each core takes a data set of its own.
absl::Status MeasureRecords(const std::filesystem::path& folder,
                            const std::filesystem::path& cache) {
  std::filesystem::create_directories(cache);
  const std::vector<ListedSet> listed = ListedSets();
  const std::vector<DataSet> generated = GeneratedSets();
  std::vector<absl::StatusOr<v1::DataSetRecord>> results(listed.size() + generated.size());
  std::atomic<size_t> next = 0;
  RunOnThreads(AllCores().threads, [&] {
    for (size_t i = next++; i < results.size(); i = next++) {
      if (i < listed.size()) {
        results[i] = Record(
            listed[i].name, [&] { return ReadListedSet(folder, listed[i]); }, cache);
        continue;
      }
      const DataSet& anchor = generated[i - listed.size()];
      results[i] = Record(
          anchor.name, [&] { return anchor; }, cache);
      if (results[i].ok()) results[i]->set_anchor(true);
    }
  });

  std::vector<v1::DataSetRecord> records;
  for (absl::StatusOr<v1::DataSetRecord>& result : results) {
    FOREWARN_ASSIGN_OR_RETURN(records.emplace_back(), std::move(result));
  }
  FOREWARN_ASSIGN_OR_RETURN(const v1::Calibration calibration, FitCalibration(records, AllCores()));
  return SaveForShipping(records, calibration, kRoot / "server/calibration/shipped");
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
    if (size < kFirstPaperSize) continue;
    const std::vector<Split> splits = FoldSplits(group_of, 0, kFinalFolds, size);
    const std::clock_t start = std::clock();
    RunTrials(table, std::span(splits).first(1), pair, {}, {}).IgnoreError();
    out.print("{},{},{:.4f}\n", data_set.name, size,
              1.0 * kFinalFolds * (std::clock() - start) / CLOCKS_PER_SEC);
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
  const Visit measure = [&](const DataSet& data_set) {
    fmt::print(stderr, "{}\n", data_set.name);
    if (IsSmallEnoughForOptIn(data_set)) {
      Table table(data_set.features);
      table.Append(CampaignOrder(data_set, 0));
      characteristics.print("{},{:.4f}\n", data_set.name, fmt::join(Characterize(table), ","));
      WriteCurveTimes(data_set, table, times);
    }
    return WriteHoldOutBiases(data_set, hold_out);
  };
  for (const DataSet& data_set : GeneratedSets()) {
    if (data_set.family == kSimulated) FOREWARN_RETURN_IF_ERROR(measure(data_set));
  }
  return ForEachUnsealedSet(folder, measure);
}

absl::Status Run(const std::vector<std::string>& words) {
  if (words.size() == 3 && words[0] == "records") return MeasureRecords(words[1], words[2]);
  if (words.size() == 2 && words[0] == "papers") return MeasurePapers(words[1]);
  return absl::InvalidArgumentError(
      "usage: study_measure records FOLDER CACHE_FOLDER, or papers FOLDER");
}

}  // namespace
}  // namespace forewarn

int main(int argc, char** argv) {
  const absl::Status status = forewarn::Run({argv + 1, argv + argc});
  if (!status.ok()) fmt::print(stderr, "{}\n", status.ToString());
  return status.ok() ? 0 : 1;
}
