// One nearest neighbour (Aha, Kibler and Albert 1991), by Euclidean distance with each numeric
// feature scaled by its training range. All rows tied for nearest vote.

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/learners/class_scores.h"
#include "server/learners/makers.h"
#include "server/learners/neighbors/neighbor_index.h"

namespace forewarn {
namespace {

constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

// One feature as a dimension of the space.
struct Axis {
  double Scaled(Row row) const {
    const uint32_t code = column->codes()[row];
    return code == kMissing ? kUnknown : scale(column->numbers()[code]);
  }

  // A missing nominal value must equal nothing, so training and test rows code it differently.
  float Coordinate(Row row, float missing_nominal) const {
    if (column->numeric()) return static_cast<float>(Scaled(row));
    const uint32_t code = column->codes()[row];
    return code == kMissing ? missing_nominal : static_cast<float>(code);
  }

  double Difference(Row first, Row second) const {
    if (!column->numeric()) {
      return column->codes()[first] != column->codes()[second] ||
             column->codes()[first] == kMissing;
    }
    const double difference = Scaled(first) - Scaled(second);
    if (!std::isnan(difference)) return difference;
    const double known = std::fmax(Scaled(first), Scaled(second));
    return std::isnan(known) ? 1 : std::max(known, 1 - known);
  }

  const Column* column;
  UnitScale scale;
};

class NearestNeighbor : public Learner {
 public:
  void Predict(const Fold& fold, const FitOptions& options, Predictions& predictions) override {
    fold_ = &fold;
    const NeighborIndex::Axes layout = ChooseAxes();
    MergeCopies();
    coordinates_.resize(axes_.size() * point_rows_.size());
    auto coordinate = coordinates_.begin();
    for (const Axis& axis : axes_) {
      for (const Row row : point_rows_) *coordinate++ = axis.Coordinate(row, -1);
    }
    index_.Build(layout, coordinates_, point_rows_.size());

    const std::span<const Row> test = fold.test();
    coordinates_.resize(axes_.size() * test.size());
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
      for (size_t i = 0; i < test.size(); ++i) {
        coordinates_[i * axes_.size() + axis] = axes_[axis].Coordinate(test[i], -2);
      }
    }
    const auto query = [this](size_t i) { return coordinates_.data() + i * axes_.size(); };
    order_.clear();
    for (uint32_t i = 0; i < test.size(); ++i) order_.emplace_back(index_.LeafOf(query(i)), i);
    std::ranges::sort(order_, {}, &std::pair<uint32_t, uint32_t>::first);

    scores_.Reset(fold);
    for (const auto& [leaf, i] : order_) {
      if (options.stop.stop_requested()) return;
      Vote(test[i], index_.Search(query(i)), scores_.of(i));
    }
    scores_.Publish(options, 0, predictions);
  }

 private:
  NeighborIndex::Axes ChooseAxes() {
    axes_.clear();
    const auto add = [&](bool numeric, bool incomplete) {
      const size_t before = axes_.size();
      for (uint32_t feature = 0; feature < fold_->feature_count(); ++feature) {
        const Column& column = fold_->features()[feature];
        if (column.numeric() != numeric || (numeric && column.has_missing() != incomplete))
          continue;
        axes_.push_back({&column, numeric ? fold_->Scale(feature) : UnitScale()});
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

  // Settles in double precision which of the matches are nearest.
  void Vote(Row row, std::span<const NeighborIndex::Match> matches, std::span<double> scores) {
    distances_.assign(matches.size(), 0);
    for (size_t i = 0; matches.size() > 1 && i < matches.size(); ++i) {
      distances_[i] = SquaredDistance(row, point_rows_[matches[i].point]);
    }
    const double tied = std::ranges::min(distances_) * (1 + kNoise);
    for (size_t i = 0; i < matches.size(); ++i) {
      if (distances_[i] > tied) continue;
      const uint32_t* votes = &point_votes_[matches[i].point * scores.size()];
      for (size_t label = 0; label < scores.size(); ++label) scores[label] += votes[label];
    }
  }

  const Fold* fold_ = nullptr;
  NeighborIndex index_;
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
