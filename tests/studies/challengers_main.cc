// Prints the challengers' errors beside those of other libraries, or their errors and costs beside
// those of the classic learners. docs/challengers.md has the results.

#include <algorithm>
#include <cmath>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/status/status.h"
#include "fmt/format.h"
#include "server/learners/fold.h"
#include "server/learners/learner.h"
#include "tests/weka/corpus.h"

namespace forewarn {
namespace {

// The challengers' methods and constants were chosen on these sets, and on no others.
std::set<std::string> DesignSets() {
  return {"ai4i_2020",
          "avila",
          "car",
          "connect_4",
          "dry_bean",
          "eeg_eye_state",
          "electrical_grid_stability",
          "electricity",
          "gas_sensor_drift",
          "hill_valley_noise",
          "kr_vs_kp",
          "magic",
          "mfeat_zernike",
          "musk",
          "pendigits",
          "phoneme",
          "sleep",
          "steel_plates_faults",
          "tennessee_eastman",
          "wall_robot",
          "waveform21",
          "wine_quality_white"};
}

struct StudyOptions {
  std::filesystem::path corpus;
  std::set<std::string> take;
  std::set<std::string> skip;
  bool design = false;
  size_t folds = 10;
  size_t train_rows = 0;
};

// A line of MODERN.tsv: the errors after training on nine tenths of `plan` rows.
struct Reference {
  std::string set;
  size_t plan = 0;
  double forest = 0;
  double boosting = 0;
  double kernel = 0;
  double network = 0;
  double chosen = 0;
};

std::vector<Reference> ReadReferences(const StudyOptions& options) {
  std::ifstream file(options.corpus / "MODERN.tsv");
  std::vector<Reference> references;
  std::string line;
  std::getline(file, line);
  while (std::getline(file, line)) {
    std::istringstream fields(line);
    Reference reference;
    fields >> reference.set;
    const bool taken = options.take.empty() ? DesignSets().contains(reference.set) == options.design
                                            : options.take.contains(reference.set);
    if (!taken || options.skip.contains(reference.set)) continue;
    fields >> reference.plan >> reference.forest >> reference.boosting >> reference.kernel >>
        reference.network >> reference.chosen;
    references.push_back(reference);
  }
  return references;
}

struct Outcome {
  // In percent.
  double error = 0;
  double milliseconds = 0;
};

// Means over folds. Each fold tests the next `test_size` rows and trains on all the others.
Outcome RunFolds(const Table& table, const LearnerKind& kind, size_t test_size, size_t folds) {
  const auto learner = kind.make();
  Fold fold(table);
  Predictions predictions;
  std::vector<Row> rows(table.row_count());
  std::iota(rows.begin(), rows.end(), 0);
  Outcome outcome;
  for (size_t f = 0; f < folds; ++f) {
    const auto test = std::span(rows).first(test_size);
    fold.Reset(std::span(rows).subspan(test_size), test);
    // All learners of a checkpoint share this work.
    for (const uint32_t feature : fold.all_features()) fold.SortedTrain(feature);
    const std::clock_t start = std::clock();
    learner->Predict(fold, {f, true, {}}, predictions);
    outcome.milliseconds += 1e3 * (std::clock() - start) / CLOCKS_PER_SEC / folds;
    for (size_t i = 0; i < test_size; ++i) {
      if (predictions.classes[i] == table.labels().codes()[test[i]]) continue;
      outcome.error += 100.0 / (test_size * folds);
    }
    std::rotate(rows.begin(), rows.begin() + test_size, rows.end());
  }
  return outcome;
}

// A line of the output. Errors are averaged, and times are averaged on a logarithmic scale.
struct Figures {
  std::vector<double> errors;
  std::vector<double> times;
};

constexpr char kReferenceHeader[] =
    "boosting\tgap\tkernel_machine\tgap\tbest_gap\tboosting_ms\tkernel_machine_ms";

Figures CompareWithReference(const Table& table, const Reference& reference, size_t folds) {
  const auto run = [&](const char* name) {
    return RunFolds(table, *FindLearner(name), table.row_count() / 10, folds);
  };
  const Outcome boosting = run("boosting");
  const Outcome kernel = run("kernel_machine");
  const double best = std::min({boosting.error, kernel.error, run("random_forest").error});
  return {{boosting.error, boosting.error - 100 * reference.boosting, kernel.error,
           kernel.error - 100 * reference.kernel, best - 100 * reference.chosen},
          {boosting.milliseconds, kernel.milliseconds}};
}

constexpr char kClassicHeader[] =
    "random_forest\tboosting\tkernel_machine\tclassic_ms\tboosting_ms\tkernel_machine_ms\tratio";

// As many as the training rows, as in a checkpoint, but enough to tell errors apart, and few enough
// for the sets to have them.
size_t TestRowsFor(size_t train_rows) { return std::clamp<size_t>(train_rows, 500, 2000); }

Figures CompareWithClassic(const Table& table, size_t train_rows, size_t folds) {
  const auto run = [&](const LearnerKind& kind) {
    return RunFolds(table, kind, TestRowsFor(train_rows), folds);
  };
  double forest_error = 0;
  double classic_time = 0;
  for (const LearnerKind& kind : ClassicLearners()) {
    const Outcome outcome = run(kind);
    classic_time += outcome.milliseconds;
    if (kind.name == "random_forest") forest_error = outcome.error;
  }
  const Outcome boosting = run(*FindLearner("boosting"));
  const Outcome kernel = run(*FindLearner("kernel_machine"));
  return {{forest_error, boosting.error, kernel.error},
          {classic_time, boosting.milliseconds, kernel.milliseconds,
           (boosting.milliseconds + kernel.milliseconds) / classic_time}};
}

Figures MeanOf(std::span<const Figures> lines) {
  Figures mean = {std::vector<double>(lines[0].errors.size()),
                  std::vector<double>(lines[0].times.size(), 1)};
  const double share = 1.0 / lines.size();
  for (const Figures& line : lines) {
    for (size_t i = 0; i < mean.errors.size(); ++i) mean.errors[i] += share * line.errors[i];
    for (size_t i = 0; i < mean.times.size(); ++i) mean.times[i] *= std::pow(line.times[i], share);
  }
  return mean;
}

void PrintFigures(const std::string& name, const Figures& figures) {
  fmt::print("{}\t{:.2f}\t{:.2f}\n", name, fmt::join(figures.errors, "\t"),
             fmt::join(figures.times, "\t"));
}

absl::Status RunStudy(const StudyOptions& options) {
  const std::vector<Reference> references = ReadReferences(options);
  for (const std::string& set : options.take) {
    if (std::ranges::count(references, set, &Reference::set) > 0) continue;
    return absl::NotFoundError(fmt::format("MODERN.tsv has no set {}", set));
  }
  const size_t train_rows = options.train_rows;
  fmt::print("set\t{}\n", train_rows > 0 ? kClassicHeader : kReferenceHeader);
  std::vector<Figures> lines;
  for (const Reference& reference : references) {
    const size_t rows = train_rows > 0 ? train_rows + TestRowsFor(train_rows) : reference.plan;
    const absl::StatusOr<DataFile> data = ReadShuffledSet(options.corpus, reference.set, rows);
    if (!data.ok()) return data.status();
    if (train_rows > 0 && data->samples.size() < rows) continue;
    const Table table = MakeTable(*data);
    lines.push_back(train_rows > 0 ? CompareWithClassic(table, train_rows, options.folds)
                                   : CompareWithReference(table, reference, options.folds));
    PrintFigures(reference.set, lines.back());
  }
  if (lines.empty()) return absl::NotFoundError("no set of MODERN.tsv is chosen and large enough");
  PrintFigures(fmt::format("mean of {}", lines.size()), MeanOf(lines));
  return absl::OkStatus();
}

}  // namespace
}  // namespace forewarn

int main(int argc, char** argv) {
  forewarn::StudyOptions options;
  CLI::App app("Measures the challengers, by default on the sets that they were not designed on.");
  app.add_option("corpus", options.corpus, "A folder with MODERN.tsv and each set's NAME.csv.gz")
      ->required()
      ->check(CLI::ExistingDirectory);
  app.add_flag("--design", options.design, "Take the sets that they were designed on");
  app.add_option("--take", options.take, "Take only these sets")->delimiter(',');
  app.add_option("--skip", options.skip, "Leave out these sets")
      ->delimiter(',')
      ->excludes("--take");
  app.add_option("--folds", options.folds, "How many of the ten folds to run")
      ->check(CLI::Range(1, 10));
  app.add_option("--train", options.train_rows,
                 "Compare with the classic learners, at this many training rows");
  CLI11_PARSE(app, argc, argv);
  const absl::Status status = forewarn::RunStudy(options);
  if (!status.ok()) fmt::print(stderr, "{}\n", status.ToString());
  return status.ok() ? 0 : 1;
}
