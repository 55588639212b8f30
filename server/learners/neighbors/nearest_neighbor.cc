// One nearest neighbour (Aha, Kibler and Albert 1991), by Euclidean distance with each numeric
// feature scaled by its training range. All rows tied for nearest vote.

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/learners/class_scores.h"
#include "server/learners/makers.h"
#include "server/learners/neighbors/neighbor_index.h"
#include "server/learners/neighbors/neighbor_scan.h"

namespace forewarn {
namespace {

class NearestNeighbor : public Learner {
 public:
  void Predict(const Fold& fold, const FitOptions& options, Predictions& predictions) override {
    fold_ = &fold;
    const NeighborIndex::Axes layout = ChooseAxes();
    MergeCopies();
    scores_.Reset(fold);
    if (IsTreeUseful(layout)) {
      SearchTree(layout, options.stop);
    } else {
      ScanAll(options.stop);
    }
    scores_.Publish(options, 0, predictions);
  }

 private:
  // A k-d tree rules out few points unless they are many for the number of features, and it cannot
  // divide them by a numeric feature with missing values.
  bool IsTreeUseful(const NeighborIndex::Axes& layout) const {
    return layout.size() < 64 && point_rows_.size() > 128 * layout.size() &&
           2 * layout.incomplete < layout.size();
  }

  void ScanAll(const std::stop_token& stop) {
    scan_.Build(axes_, point_rows_);
    const std::span<const Row> test = fold_->test();
    constexpr size_t kBatchSize = NeighborScan::kBatchSize;
    for (size_t first = 0; first < test.size() && !stop.stop_requested(); first += kBatchSize) {
      const std::span<const Row> batch =
          test.subspan(first, std::min(kBatchSize, test.size() - first));
      scan_.Measure(batch);
      for (size_t i = 0; i < batch.size(); ++i) {
        Vote(batch[i], scan_.Nearest(i), scores_.of(first + i));
      }
    }
  }

  void SearchTree(const NeighborIndex::Axes& layout, const std::stop_token& stop) {
    coordinates_.resize(axes_.size() * point_rows_.size());
    auto coordinate = coordinates_.begin();
    for (const Axis& axis : axes_) {
      for (const Row row : point_rows_) *coordinate++ = axis.TrainCoordinate(row);
    }
    index_.Build(layout, coordinates_, point_rows_.size());

    const std::span<const Row> test = fold_->test();
    coordinates_.resize(axes_.size() * test.size());
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
      for (size_t i = 0; i < test.size(); ++i) {
        coordinates_[i * axes_.size() + axis] = axes_[axis].TestCoordinate(test[i]);
      }
    }
    const auto query = [this](size_t i) { return coordinates_.data() + i * axes_.size(); };
    order_.clear();
    for (uint32_t i = 0; i < test.size(); ++i) order_.emplace_back(index_.LeafOf(query(i)), i);
    std::ranges::sort(order_, {}, &std::pair<uint32_t, uint32_t>::first);

    for (const auto& [leaf, i] : order_) {
      if (stop.stop_requested()) return;
      Vote(test[i], index_.Search(query(i)), scores_.of(i));
    }
  }

  NeighborIndex::Axes ChooseAxes() {
    axes_.clear();
    const auto add = [&](bool numeric, bool incomplete) {
      const size_t before = axes_.size();
      for (uint32_t feature = 0; feature < fold_->feature_count(); ++feature) {
        const Column& column = fold_->features()[feature];
        if (column.numeric() != numeric || (numeric && column.has_missing() != incomplete))
          continue;
        axes_.emplace_back(*fold_, feature);
      }
      return axes_.size() - before;
    };
    return {
        .complete = add(true, false), .nominal = add(false, false), .incomplete = add(true, true)};
  }

  // Identical rows become one point with several votes. Otherwise a coarse table, where thousands
  // of rows tie, would take quadratic time.
  void MergeCopies() {
    const std::span<const Row> train = fold_->train();
    hashes_.assign(train.size(), 0);
    for (const Column& column : fold_->features()) {
      for (size_t i = 0; i < train.size(); ++i) {
        hashes_[i] =
            (hashes_[i] ^ (hashes_[i] >> 29) ^ column.codes()[train[i]]) * 0x9e3779b97f4a7c15;
      }
    }
    point_of_hash_.clear();
    point_of_hash_.reserve(train.size());
    point_rows_.clear();
    point_votes_.assign(train.size() * fold_->class_count(), 0);
    for (size_t i = 0; i < train.size(); ++i) {
      uint32_t point = point_of_hash_.try_emplace(hashes_[i], point_rows_.size()).first->second;
      if (point == point_rows_.size() || !AreCopies(point_rows_[point], train[i])) {
        point = point_rows_.size();
        point_rows_.push_back(train[i]);
      }
      ++point_votes_[size_t{point} * fold_->class_count() + fold_->label(train[i])];
    }
  }

  bool AreCopies(Row first, Row second) const {
    return std::ranges::all_of(fold_->features(), [&](const Column& column) {
      return column.codes()[first] == column.codes()[second];
    });
  }

  double SquaredDistance(Row first, Row second) const {
    double sum = 0;
    for (const Axis& axis : axes_) {
      const double difference = axis.Difference(first, second);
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

  const Fold* fold_ = nullptr;
  NeighborIndex index_;
  NeighborScan scan_;
  ClassScores scores_;
  std::vector<Axis> axes_;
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

}  // namespace

std::unique_ptr<Learner> MakeNearestNeighbor() { return std::make_unique<NearestNeighbor>(); }

}  // namespace forewarn
