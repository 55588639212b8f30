// One nearest neighbour (Aha, Kibler and Albert 1991), by Euclidean distance with each numeric
// feature scaled by its training range. All rows tied for nearest vote.

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "common/mutex.h"
#include "server/learners/class_scores.h"
#include "server/learners/makers.h"
#include "server/learners/neighbors/neighbor_index.h"
#include "server/learners/neighbors/neighbor_scan.h"

namespace forewarn {
namespace {

// Belongs to one thread at a time.
class NeighborSearch {
 public:
  // `features` are the fold's or a copy of them, and must outlive the searches.
  void Build(const Fold& fold, std::span<const Column> features) {
    class_count_ = fold.class_count();
    const NeighborIndex::Axes layout = ChooseAxes(fold, features);
    MergeCopies(fold);
    complete_count_ = layout.complete;
    uses_tree_ = IsTreeUseful(layout);
    if (!uses_tree_) return scan_.Build(axes_, point_rows_);
    coordinates_.resize(axes_.size() * point_rows_.size());
    auto coordinate = coordinates_.begin();
    for (const Axis& axis : axes_) {
      for (const Row row : point_rows_) *coordinate++ = axis.TrainCoordinate(row);
    }
    index_.Build(layout, coordinates_, point_rows_.size());
  }

  Predictions Predict(TestRows test, const FitOptions& options) {
    test_axes_.clear();
    new_gaps_.clear();
    for (const Axis& axis : axes_) test_axes_.push_back(axis.For(test.features));
    for (const Axis& axis : std::span(test_axes_).first(complete_count_)) {
      if (axis.column().has_missing()) new_gaps_.push_back(&axis.column());
    }
    ClassScores scores(test.rows.size(), class_count_);
    if (uses_tree_) {
      SearchTree(test.rows, options.stop, scores);
    } else {
      ScanAll(test.rows, options.stop, scores);
    }
    return scores.Publish(options, 0);
  }

  // A scan takes the most: three terms for an axis, and a batch of distances.
  size_t MemoryBytes() const {
    return BytesOf(point_votes_) +
           point_rows_.size() * sizeof(float) * (3 * axes_.size() + 2 * NeighborScan::kBatchSize);
  }

 private:
  // A k-d tree rules out few points unless they are many for the number of features, and it cannot
  // divide them by a numeric feature with missing values.
  bool IsTreeUseful(const NeighborIndex::Axes& layout) const {
    return layout.size() < 64 && point_rows_.size() > 128 * layout.size() &&
           2 * layout.incomplete < layout.size();
  }

  // Neither search allows for a missing number in a feature that had none in training, so any point
  // may be the nearest to such a row.
  bool HasNewGap(Row row) const {
    return std::ranges::any_of(
        new_gaps_, [row](const Column* column) { return column->codes()[row] == kMissing; });
  }

  std::span<const uint32_t> AllPoints() {
    all_points_.resize(point_rows_.size());
    std::iota(all_points_.begin(), all_points_.end(), 0);
    return all_points_;
  }

  void ScanAll(std::span<const Row> test, const std::stop_token& stop, ClassScores& scores) {
    constexpr size_t kBatchSize = NeighborScan::kBatchSize;
    for (size_t first = 0; first < test.size() && !stop.stop_requested(); first += kBatchSize) {
      const std::span<const Row> batch =
          test.subspan(first, std::min(kBatchSize, test.size() - first));
      scan_.Measure(test_axes_, batch);
      for (size_t i = 0; i < batch.size(); ++i) {
        Vote(batch[i], HasNewGap(batch[i]) ? AllPoints() : scan_.Nearest(i), scores.of(first + i));
      }
    }
  }

  void SearchTree(std::span<const Row> test, const std::stop_token& stop, ClassScores& scores) {
    coordinates_.resize(axes_.size() * test.size());
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
      for (size_t i = 0; i < test.size(); ++i) {
        coordinates_[i * axes_.size() + axis] = test_axes_[axis].TestCoordinate(test[i]);
      }
    }
    const auto query = [this](size_t i) { return coordinates_.data() + i * axes_.size(); };
    order_.clear();
    for (uint32_t i = 0; i < test.size(); ++i) order_.emplace_back(index_.LeafOf(query(i)), i);
    std::ranges::sort(order_, {}, &std::pair<uint32_t, uint32_t>::first);

    for (const auto& [leaf, i] : order_) {
      if (stop.stop_requested()) return;
      Vote(test[i], HasNewGap(test[i]) ? AllPoints() : index_.Search(query(i)), scores.of(i));
    }
  }

  NeighborIndex::Axes ChooseAxes(const Fold& fold, std::span<const Column> features) {
    axes_.clear();
    const auto add = [&](bool numeric, bool incomplete) {
      const size_t before = axes_.size();
      for (uint32_t feature = 0; feature < fold.feature_count(); ++feature) {
        const Column& column = fold.features()[feature];
        if (column.numeric() != numeric || (numeric && column.has_missing() != incomplete))
          continue;
        axes_.push_back(Axis(fold, feature).For(features));
      }
      return axes_.size() - before;
    };
    return {
        .complete = add(true, false), .nominal = add(false, false), .incomplete = add(true, true)};
  }

  // Identical rows become one point with several votes. Otherwise a coarse table, where thousands
  // of rows tie, would take quadratic time.
  void MergeCopies(const Fold& fold) {
    const std::span<const Row> train = fold.train();
    hashes_.assign(train.size(), 0);
    for (const Column& column : fold.features()) {
      for (size_t i = 0; i < train.size(); ++i) {
        hashes_[i] =
            (hashes_[i] ^ (hashes_[i] >> 29) ^ column.codes()[train[i]]) * 0x9e3779b97f4a7c15;
      }
    }
    point_of_hash_.clear();
    point_of_hash_.reserve(train.size());
    point_rows_.clear();
    point_votes_.assign(train.size() * fold.class_count(), 0);
    for (size_t i = 0; i < train.size(); ++i) {
      uint32_t point = point_of_hash_.try_emplace(hashes_[i], point_rows_.size()).first->second;
      if (point == point_rows_.size() || !AreCopies(fold, point_rows_[point], train[i])) {
        point = point_rows_.size();
        point_rows_.push_back(train[i]);
      }
      ++point_votes_[size_t{point} * fold.class_count() + fold.label(train[i])];
    }
  }

  static bool AreCopies(const Fold& fold, Row first, Row second) {
    return std::ranges::all_of(fold.features(), [&](const Column& column) {
      return column.codes()[first] == column.codes()[second];
    });
  }

  double SquaredDistance(Row row, Row point_row) const {
    double sum = 0;
    for (size_t i = 0; i < axes_.size(); ++i) {
      const double difference = test_axes_[i].Difference(row, axes_[i], point_row);
      sum += difference * difference;
    }
    return sum;
  }

  // Settles in double precision which of the matching points are nearest.
  void Vote(Row row, std::span<const uint32_t> matches, std::span<double> scores) {
    distances_.assign(matches.size(), 0);
    for (size_t i = 0; matches.size() > 1 && i < matches.size(); ++i) {
      distances_[i] = SquaredDistance(row, point_rows_[matches[i]]);
    }
    const double tied = std::ranges::min(distances_) * (1 + kNoise);
    for (size_t i = 0; i < matches.size(); ++i) {
      if (distances_[i] > tied) continue;
      const uint32_t* votes = &point_votes_[matches[i] * scores.size()];
      for (size_t label = 0; label < scores.size(); ++label) scores[label] += votes[label];
    }
  }

  size_t class_count_ = 0;
  bool uses_tree_ = false;
  NeighborIndex index_;
  NeighborScan scan_;
  // The first are numeric and have no missing values.
  std::vector<Axis> axes_;
  size_t complete_count_ = 0;
  std::vector<Axis> test_axes_;
  // The test columns that lack values on those first axes.
  std::vector<const Column*> new_gaps_;
  std::vector<uint32_t> all_points_;
  std::vector<uint64_t> hashes_;
  absl::flat_hash_map<uint64_t, uint32_t> point_of_hash_;
  // For each point, one of the rows merged into it, and how many of them are in each class.
  std::vector<Row> point_rows_;
  std::vector<uint32_t> point_votes_;
  std::vector<float> coordinates_;
  // Each test row's leaf in the k-d tree, and its index in the fold.
  std::vector<std::pair<uint32_t, uint32_t>> order_;
  std::vector<double> distances_;
};

class NeighborModel : public Model {
 public:
  explicit NeighborModel(const Fold& fold)
      : features_(fold.features().begin(), fold.features().end()) {
    search_.Build(fold, features_);
    bytes_ = search_.MemoryBytes();
    for (const Column& column : features_) bytes_ += column.MemoryBytes();
  }

  Predictions Predict(TestRows test, const FitOptions& options) const override {
    const MutexLock lock(mutex_);
    return search_.Predict(test, options);
  }

  size_t MemoryBytes() const override { return bytes_; }

 private:
  std::vector<Column> features_;
  size_t bytes_ = 0;
  mutable Mutex mutex_;
  mutable NeighborSearch search_ ABSL_GUARDED_BY(mutex_);
};

class NearestNeighbor : public Learner {
 public:
  std::unique_ptr<Model> Train(const Fold& fold, const FitOptions& /*options*/) override {
    return std::make_unique<NeighborModel>(fold);
  }

  // Needs no copy of the table.
  void Predict(const Fold& fold, const FitOptions& options, Predictions& predictions) override {
    search_.Build(fold, fold.features());
    predictions = search_.Predict(fold.test_rows(), options);
  }

 private:
  NeighborSearch search_;
};

}  // namespace

std::unique_ptr<Learner> MakeNearestNeighbor() { return std::make_unique<NearestNeighbor>(); }

}  // namespace forewarn
