#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <numeric>

#include "proto/limits.h"
#include "tests/studies/labelling/coverage.h"
#include "tests/studies/labelling/line.h"
#include "tests/studies/labelling/studies.h"

namespace forewarn {
namespace {

constexpr double kMostDefects = 0.35;
constexpr size_t kAddedDefects = 200;
constexpr size_t kLabelsBefore = 500;
constexpr size_t kLabelsInAll = 1'400;

// The defects among the rows, the most obvious first, as a person would find them.
Labels ObviousDefects(const Line& line, std::span<const Label> rows) {
  std::vector<Row> defects;
  for (const Label& label : rows) {
    if (!line.IsGood(label.row)) defects.push_back(label.row);
  }
  std::ranges::sort(defects);
  const Labels others = line.Pool(0);
  Labels known;
  for (const Label& label : std::span(others).first(kLabelsInAll)) {
    if (!std::ranges::binary_search(defects, label.row)) known.push_back(label);
  }
  v1::LearnerForecast judge;
  judge.set_learner("boosting");
  const Predictions predictions = line.Predict(judge, known, defects);
  std::vector<size_t> order(defects.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) {
    return predictions.scores[i * line.class_count() + line.good_class()];
  });
  Labels obvious;
  for (const size_t i : order) obvious.push_back({defects[i], v1::ORIGIN_PICKED});
  return obvious;
}

Labels DrawnDefects(const Line& line, std::span<const Label> rows) {
  Labels drawn;
  for (const Label& label : rows) {
    if (!line.IsGood(label.row)) drawn.push_back({label.row, v1::ORIGIN_FAIR_DEFECT});
  }
  return drawn;
}

// Gives how many times as many defects the suggestions held as the line makes.
double RunHunt(const Line& line, int seed, Coverage& coverage) {
  constexpr size_t kLabels = 700;
  Labels labels = line.Pool(seed);
  labels.resize(kCheckpointStep);
  std::vector<Row> waiting = line.Waiting(seed);
  while (labels.size() < kLabels) {
    line.LabelSuggestions(CheckpointFor(line.Measure(labels), {}, kLabelsInAll), waiting, labels,
                          /*hunts=*/true);
  }
  coverage.AddCurrent(line, line.Measure(labels), labels);
  Tally defects;
  for (const Label& label : std::span(labels).subspan(kCheckpointStep))
    defects.Add(!line.IsGood(label.row), 1);
  return defects.rate() / line.defect_share();
}

}  // namespace

void StudyAddedDefects(const std::filesystem::path& corpus, bool tuning) {
  Coverage by_hand;
  Coverage drawn;
  Coverage hunted;
  std::vector<double> yields;
  ForEachLine(corpus, tuning, [&](const Line& line) {
    if (line.defect_share() > kMostDefects) return;
    yields.push_back((RunHunt(line, 0, hunted) + RunHunt(line, 1, hunted)) / 2);
    for (int seed = 0; seed < 4; ++seed) {
      const Labels pool = line.Pool(seed);
      const auto spare = std::span(pool).subspan(kLabelsInAll);
      for (Coverage* coverage : {&by_hand, &drawn}) {
        Labels added = (coverage == &by_hand ? ObviousDefects : DrawnDefects)(line, spare);
        added.resize(std::min(added.size(), kAddedDefects));
        Labels labels = pool;
        std::ranges::copy(added, std::inserter(labels, labels.begin() + kLabelsBefore));
        for (const size_t size : {kLabelsBefore + kAddedDefects, kLabelsInAll}) {
          const auto first = std::span(labels).first(size);
          coverage->AddCurrent(line, line.Measure(first), first);
        }
      }
    }
  });
  fmt::print("{} sets. With the most obvious defects picked by hand:\n", yields.size());
  by_hand.Print();
  fmt::print("\nWith defects drawn fairly:\n");
  drawn.Print();
  std::ranges::sort(yields);
  fmt::print(
      "\nSuggestions under an escape limit held {:.1f} times as many defects as the line, at the "
      "median, and at least {:.1f} times:\n",
      yields.at(yields.size() / 2), yields.front());
  hunted.Print();
}

}  // namespace forewarn
