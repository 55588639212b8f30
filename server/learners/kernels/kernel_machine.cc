#include "server/learners/kernels/kernel_machine.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "common/random.h"
#include "server/learners/kernels/kernel_solver.h"
#include "server/learners/makers.h"
#include "server/learners/model_scores.h"

namespace forewarn {
namespace {

// Roughly the rows' first principal component, by power iteration on a sample of them.
std::vector<float> WidestDirection(const Fold& fold, const KernelAxes& axes,
                                   std::span<const Row> rows, Random& random) {
  constexpr size_t kSampleRows = 512;
  constexpr int kIterations = 8;
  std::vector<Row> sample(kSampleRows);
  for (Row& row : sample) row = rows[random.Below(rows.size())];
  const std::vector<float> points = ToPoints(axes, fold.features(), sample);
  std::vector<float> direction(axes.count);
  for (float& component : direction) component = random.Unit() - 0.5;
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    const std::vector<float> projections = Project(points, kSampleRows, direction);
    const float mean = std::accumulate(projections.begin(), projections.end(), 0.0) / kSampleRows;
    float largest = 0;
    for (size_t axis = 0; axis < axes.count; ++axis) {
      float sum = 0;
      for (size_t i = 0; i < kSampleRows; ++i) {
        sum += (projections[i] - mean) * points[PanelIndex(axes.count, axis, i)];
      }
      direction[axis] = sum;
      largest = std::max(largest, std::abs(sum));
    }
    if (largest == 0) break;
    for (float& component : direction) component /= largest;
  }
  return direction;
}

// Cuts the space until each region has few enough rows for one machine. The rows next to a cut
// train both sides, so that neither has to extrapolate up to it.
class RegionTrainer {
 public:
  RegionTrainer(const Fold& fold, const KernelAxes& axes, const FitOptions& options,
                size_t most_rows)
      : fold_(fold),
        axes_(axes),
        stop_(options.stop),
        most_rows_(most_rows),
        random_(options.seed) {}

  KernelRegion Train(std::vector<Row> rows) {
    KernelRegion region;
    if (stop_.stop_requested()) return region;
    if (rows.size() <= most_rows_) {
      region.machine = TrainMachine(rows);
      return region;
    }
    region.direction = WidestDirection(fold_, axes_, rows, random_);
    const std::vector<float> projections = Project(axes_, fold_.features(), rows, region.direction);
    std::vector<std::pair<float, Row>> sorted;
    for (size_t i = 0; i < rows.size(); ++i) sorted.emplace_back(projections[i], rows[i]);
    // A cut may fall among equal rows. Each side must then get a fair sample of their labels.
    random_.Shuffle(sorted);
    std::ranges::stable_sort(sorted, {}, &std::pair<float, Row>::first);
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = sorted[i].second;

    // The sides get whole numbers of equally large machines.
    const size_t shared = most_rows_ / 3;
    const size_t machines = (rows.size() - shared - 1) / (most_rows_ - shared) + 1;
    const size_t first_shared = (rows.size() - shared) * (machines / 2) / machines;
    region.threshold = sorted[first_shared + shared / 2].first;
    region.sides.push_back(Train({rows.begin(), rows.begin() + first_shared + shared}));
    region.sides.push_back(Train({rows.begin() + first_shared, rows.end()}));
    return region;
  }

 private:
  SupportVectors TrainMachine(std::span<const Row> rows) {
    const size_t class_count = fold_.class_count();
    const std::vector<uint8_t> labels = LabelsOf(fold_, rows);
    SupportVectors machine;
    machine.priors = ClassShares(labels, class_count);
    const std::vector<float> weights = solver_.Solve(KernelPoints(axes_, fold_.features(), rows),
                                                     labels, machine.priors, random_, stop_);
    // Rows beyond every margin have no weight, and the model does without them.
    std::vector<Row> kept_rows;
    std::vector<std::span<const float>> kept_weights;
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto own = std::span(weights).subspan(i * class_count, class_count);
      if (std::ranges::all_of(own, [](float weight) { return weight == 0; })) continue;
      kept_rows.push_back(rows[i]);
      kept_weights.push_back(own);
    }
    machine.points = KernelPoints(axes_, fold_.features(), kept_rows);
    machine.weights.resize(PaddedToPanels(class_count) * machine.points.padded_count());
    for (size_t i = 0; i < kept_rows.size(); ++i) {
      for (size_t c = 0; c < class_count; ++c) {
        machine.weights[machine.WeightIndex(i, c)] = kept_weights[i][c];
      }
    }
    return machine;
  }

  const Fold& fold_;
  const KernelAxes& axes_;
  const std::stop_token& stop_;
  size_t most_rows_;
  Random random_;
  KernelSolver solver_;
};

class KernelMachine : public Learner {
 public:
  std::unique_ptr<Model> Train(const Fold& fold, const FitOptions& options) override {
    return std::make_unique<KernelModel>(TrainKernelModel(fold, options));
  }
};

}  // namespace

KernelModel TrainKernelModel(const Fold& fold, const FitOptions& options, size_t most_region_rows) {
  KernelModel model;
  model.class_count = fold.class_count();
  model.axes = ChooseAxes(fold);
  model.root = RegionTrainer(fold, model.axes, options, most_region_rows)
                   .Train({fold.train().begin(), fold.train().end()});
  return model;
}

uint64_t KernelMachineBytes(const TableSize& size) {
  const uint64_t region_rows = PaddedToPanels(std::min<uint64_t>(size.rows, kMostRegionRows));
  // Every row may be a support vector, half of them twice, besides the machine in training.
  const uint64_t points = size.rows * 3 / 2 + region_rows;
  constexpr uint64_t kListBytesPerRow = 64;
  return kListBytesPerRow * size.rows +
         region_rows * (sizeof(uint16_t) * region_rows + 2 * sizeof(float) * size.classes) +
         sizeof(float) * points * (MostKernelAxes(size) + PaddedToPanels(size.classes));
}

std::unique_ptr<Learner> MakeKernelMachine() { return std::make_unique<KernelMachine>(); }

}  // namespace forewarn
