#include <sys/resource.h>

#include <cmath>
#include <string>
#include <vector>

#include "client/simulator/simulator.h"
#include "common/random.h"
#include "fmt/format.h"
#include "server/calibration/calibrate.h"
#include "server/measure/measure.h"
#include "server/verdict/checkpoint.h"
#include "tests/benchmarks/learner_benchmark.h"
#include "tests/support/random_table.h"
#include "tests/weka/corpus.h"
#include "tests/weka/weka.h"

namespace forewarn {
namespace {

Simulation Simulated(int sample_count, int feature_count) {
  SimulationOptions options;
  options.sample_count = sample_count;
  options.rule_set = 4;
  options.feature_count = feature_count;
  return Simulate(options).value();
}

std::string WriteFile(const Benchmark& benchmark, const Workload& workload) {
  return WriteWekaJob(benchmark.work, workload.table, workload.splits) / "data.arff";
}

// Prints each learner's CPU time on both workloads.
void CompareWorkloads(const Workload& small, const Workload& large, int threads) {
  const auto print = [](const std::string& name, double small_seconds, double large_seconds) {
    fmt::print("| {} | {:.3f} | {:.3f} | {:.1f}× |\n", name, small_seconds, large_seconds,
               large_seconds / small_seconds);
  };
  fmt::print("|---|--:|--:|--:|\n");
  double small_total = 0;
  double large_total = 0;
  for (const LearnerKind& learner : ClassicLearners()) {
    const double small_seconds = Time([&] { small.Run({&learner, 1}, threads); }).cpu_seconds;
    const double large_seconds = Time([&] { large.Run({&learner, 1}, threads); }).cpu_seconds;
    print(fmt::format("`{}`", learner.name), small_seconds, large_seconds);
    small_total += small_seconds;
    large_total += large_seconds;
  }
  print("**All**", small_total, large_total);
}

// Three overlapping classes in 40 hidden dimensions, mixed into 512 noisy values.
Table Embeddings(int sample_count) {
  constexpr int kHidden = 40;
  std::vector<v1::Feature> features(512);
  for (v1::Feature& feature : features) feature.set_type(v1::FEATURE_TYPE_NUMERIC);
  const auto spread = [](Random& source) { return source.Unit() - source.Unit(); };
  Random random(0);
  std::vector<v1::Sample> samples(sample_count);
  for (v1::Sample& sample : samples) {
    const uint32_t label = random.Below(3);
    sample.set_label(std::to_string(label));
    Random centre(DeriveSeed(1, label));
    std::vector<double> hidden(kHidden);
    for (double& value : hidden) value = spread(centre) / 2 + spread(random);
    Random weights(2);
    while (sample.numbers_size() < std::ssize(features)) {
      double sum = 0;
      for (const double value : hidden) sum += value * spread(weights);
      sample.add_numbers(std::round(1e4 * (std::tanh(sum) + spread(random))) / 1e4);
    }
  }
  return MakeTable(features, samples);
}

void PrintMissingCost(const std::string& name, const Samples& samples) {
  const int repeats = samples.samples.size() > kBenchmarkRows ? 1 : kDefaultRepeats;
  const auto seconds = [&](double share) {
    const Workload workload(WithMissingValues(samples, share).ToTable(), repeats);
    return TypicalTime([&] { workload.Run(ClassicLearners()); }).cpu_seconds;
  };
  const double complete = seconds(0);
  const double incomplete = seconds(0.6);
  fmt::print("| {} | {} | {:.3f} | {:.3f} | {:.1f}× |\n", name, samples.samples.size(), complete,
             incomplete, incomplete / complete);
}

void ComputeCheckpoints(const DataFile& data, const v1::Calibration& calibration) {
  Table table(data.features);
  while (table.row_count() < kBenchmarkRows) {
    table.Append(std::span(data.samples).subspan(table.row_count(), kCheckpointStep));
    static_cast<void>(MakeCheckpoint(Measure(table, {}, {}).value(), {}, calibration).value());
  }
}

}  // namespace

void CompareThreads(const Benchmark& benchmark) {
  fmt::print(
      "| Set | One thread, s | Two threads, s | Speed-up | Whole command's speed-up |\n"
      "|---|--:|--:|--:|--:|\n");
  std::vector<double> ratios;
  std::vector<double> command_ratios;
  for (const std::string& set : benchmark.sets) {
    const Workload workload(benchmark, set);
    const std::string file = WriteFile(benchmark, workload);
    const auto learners = [&](int threads) {
      return TypicalTime([&] { workload.Run(ClassicLearners(), threads); }).wall_seconds;
    };
    const auto command = [&](const std::string& threads) {
      return Typical([&] {
               return TimeCli({"decompose", file, "--threads", threads});
             })
          .wall_seconds;
    };
    const double one = learners(1);
    const double two = learners(2);
    ratios.push_back(one / two);
    command_ratios.push_back(command("1") / command("2"));
    fmt::print("| {} | {:.3f} | {:.3f} | {:.2f}× | {:.2f}× |\n", set, one, two, ratios.back(),
               command_ratios.back());
  }
  fmt::print("| Geometric mean | | | **{:.2f}×** | **{:.2f}×** |\n", GeometricMean(ratios),
             GeometricMean(command_ratios));
}

void CompareClassCounts(const Benchmark& benchmark) {
  const Workload few(benchmark, "first_order_theorem");
  const Workload many(benchmark, "tennessee_eastman");
  fmt::print(
      "| CPU seconds | first_order_theorem: {} classes, {} features | tennessee_eastman: {} "
      "classes, {} features | Ratio |\n",
      few.table.class_count(), few.table.features().size(), many.table.class_count(),
      many.table.features().size());
  CompareWorkloads(few, many, /*threads=*/1);
}

void CompareCheckpoints(const Benchmark& benchmark) {
  fmt::print(
      "| Set | Decompositions at 100 to 1,000 rows, s | Ten checkpoints, s | Ratio | `analyze` "
      "against ten `decompose` commands |\n|---|--:|--:|--:|--:|\n");
  const v1::Calibration& calibration = ShippedCalibration();
  std::vector<double> ratios;
  std::vector<double> command_ratios;
  for (const std::string& set : benchmark.sets) {
    const DataFile data = ReadShuffledSet(benchmark.corpus, set, kBenchmarkRows).value();
    const std::string file = WriteFile(benchmark, Workload(MakeTable(data)));
    double decompositions = 0;
    double commands = 0;
    for (int rows = kCheckpointStep; rows <= kBenchmarkRows; rows += kCheckpointStep) {
      const auto samples = std::span(data.samples).first(rows);
      decompositions += Time([&] {
                          Workload(MakeTable(data.features, samples)).Run(ClassicLearners());
                        }).cpu_seconds;
      commands += TimeCli({"decompose", file, "--first", std::to_string(rows), "--threads", "1"})
                      .cpu_seconds;
    }
    const double checkpoints = Time([&] { ComputeCheckpoints(data, calibration); }).cpu_seconds;
    ratios.push_back(checkpoints / decompositions);
    command_ratios.push_back(TimeCli({"analyze", file}).cpu_seconds / commands);
    fmt::print("| {} | {:.2f} | {:.2f} | {:.2f}× | {:.2f}× |\n", set, decompositions, checkpoints,
               ratios.back(), command_ratios.back());
  }
  fmt::print("| Geometric mean | | | **{:.2f}×** | **{:.2f}×** |\n", GeometricMean(ratios),
             GeometricMean(command_ratios));
}

void CompareAppending(const Benchmark& /*benchmark*/) {
  fmt::print(
      "| Rows | Features | Building the table, ms | Appending the last 100, ms | Saving | Share "
      "of the checkpoint saved |\n|--:|--:|--:|--:|--:|--:|\n");
  for (const int rows : {1000, 13'000}) {
    for (const int features : {17, 74}) {
      const Simulation data = Simulated(rows, features);
      const std::span samples(data.samples);
      const double anew = TypicalTime([&] { MakeTable(data.features, samples); }).cpu_seconds;
      const double appended = Typical([&] {
                                Table table =
                                    MakeTable(data.features, samples.first(rows - kCheckpointStep));
                                return Time([&] { table.Append(samples.last(kCheckpointStep)); });
                              }).cpu_seconds;
      const Table table = MakeTable(data.features, samples);
      const double measuring =
          Time([&] {
            static_cast<void>(Measure(table, {}, {.threads = 2, .stop = {}}).value());
          }).cpu_seconds;
      fmt::print("| {} | {} | {:.2f} | {:.2f} | {:.1f}× | {:.2f}% |\n", rows, features, 1000 * anew,
                 1000 * appended, anew / appended, 100 * (anew - appended) / (anew + measuring));
    }
  }
}

void CompareMissingShares(const Benchmark& benchmark) {
  constexpr size_t kManyRows = 20'000;
  fmt::print("| Set | Rows | As it is, s | 60% removed, s | Ratio |\n|---|--:|--:|--:|--:|\n");
  for (const size_t rows : {size_t{kBenchmarkRows}, kManyRows}) {
    const Simulation simulated = Simulated(static_cast<int>(rows), 17);
    PrintMissingCost("simulated", {simulated.features, simulated.samples});
    for (const std::string& set : benchmark.sets) {
      const DataFile data = ReadShuffledSet(benchmark.corpus, set, rows).value();
      if (10 * data.samples.size() >= 9 * rows)
        PrintMissingCost(set, {data.features, data.samples});
    }
  }
}

void TimeEmbeddings(const Benchmark& benchmark) {
  const Workload workload(Embeddings(10'000), /*repeats=*/2);
  fmt::print("| Learner | CPU seconds for two repeats |\n|---|--:|\n");
  for (const LearnerKind& learner : ClassicLearners()) {
    fmt::print("| `{}` | {:.2f} |\n", learner.name, Time([&] {
                                                      workload.Run({&learner, 1});
                                                    }).cpu_seconds);
  }
  const Usage command =
      TimeCli({"decompose", WriteFile(benchmark, workload), "--repeats", "2", "--threads", "1"});
  fmt::print("| The whole `decompose` command | {:.2f} |\n", command.cpu_seconds);
}

void CompareRowCounts(const Benchmark& /*benchmark*/) {
  const Simulation data = Simulated(130'000, 17);
  const Workload small(MakeTable(data.features, std::span(data.samples).first(13'000)));
  const Workload large(MakeTable(data.features, data.samples));
  fmt::print("| CPU seconds, two threads | 13,000 rows | 130,000 rows | Ratio |\n");
  CompareWorkloads(small, large, /*threads=*/2);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("\nPeak memory, with the samples and both tables: {} MiB.\n", usage.ru_maxrss / 1024);
}

}  // namespace forewarn
