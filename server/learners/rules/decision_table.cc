// Decision table majority (Kohavi 1995). Rows that agree on a subset of the discretised features
// form a cell, and best-first search finds the subset with the best leave-one-out accuracy.

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/learners/class_scores.h"
#include "server/learners/discretiser.h"
#include "server/learners/makers.h"
#include "server/learners/rules/leave_one_out_counts.h"

namespace forewarn {
namespace {

constexpr size_t kOpenListSize = 5;
constexpr int kMaxStaleExpansions = 5;

// The range of slots that holds a feature's bins. LeaveOneOutCounts defines slots.
struct SlottedFeature {
  bool divides() const { return end_slot > first_slot; }

  // The feature's index in a row's list of slots.
  uint32_t place;
  uint32_t first_slot;
  uint32_t end_slot;
};

struct Subset {
  std::vector<uint32_t> features;
  // How many training rows leave-one-out predicts correctly.
  uint32_t merit = 0;
};

// A row gets its cell's class counts, or all the training rows' if its cell is new.
class CellCounts : public Model {
 public:
  CellCounts(const Fold& fold, std::vector<Discretisation> features)
      : features_(std::move(features)),
        cells_(features_.size()),
        class_sizes_(fold.class_sizes().begin(), fold.class_sizes().end()) {
    const std::vector<uint32_t> cells =
        CellsOf({fold.features(), fold.train()}, [this](size_t step, uint64_t key) {
          return cells_[step].try_emplace(key, cells_[step].size()).first->second;
        });
    counts_.resize((size_t{std::ranges::max(cells)} + 1) * class_sizes_.size());
    for (size_t i = 0; i < cells.size(); ++i) {
      ++counts_[cells[i] * class_sizes_.size() + fold.label(fold.train()[i])];
    }
  }

  Predictions Predict(TestRows test, const FitOptions& options) const override {
    const std::vector<uint32_t> cells = CellsOf(test, [this](size_t step, uint64_t key) {
      const auto cell = cells_[step].find(key);
      return cell == cells_[step].end() ? kMissing : cell->second;
    });
    const size_t class_count = class_sizes_.size();
    ClassScores scores(cells.size(), class_count);
    for (size_t i = 0; i < cells.size(); ++i) {
      std::copy_n(cells[i] == kMissing ? class_sizes_.data() : &counts_[cells[i] * class_count],
                  class_count, scores.of(i).begin());
    }
    return scores.Publish(options, 0);
  }

  size_t MemoryBytes() const override {
    size_t bytes = BytesOf(counts_);
    for (const auto& cells : cells_) bytes += cells.capacity() * sizeof(*cells.begin());
    return bytes;
  }

 private:
  // Each feature in turn divides the cells further. `find` is given the feature's place, and a key
  // made of a row's cell so far and its bin.
  template <typename Find>
  std::vector<uint32_t> CellsOf(TestRows rows, Find find) const {
    std::vector<uint32_t> cells(rows.rows.size());
    std::vector<uint32_t> bins;
    for (size_t step = 0; step < features_.size(); ++step) {
      features_[step].Apply(rows.features, rows.rows, bins);
      for (size_t i = 0; i < cells.size(); ++i)
        cells[i] = find(step, uint64_t{cells[i]} << 32 | bins[i]);
    }
    return cells;
  }

  std::vector<Discretisation> features_;
  std::vector<absl::flat_hash_map<uint64_t, uint32_t>> cells_;
  std::vector<uint32_t> class_sizes_;
  // Cell after cell, the training rows of each class.
  std::vector<uint32_t> counts_;
};

class DecisionTable : public Learner {
 public:
  std::unique_ptr<Model> Train(const Fold& fold, const FitOptions& options) override {
    fold_ = &fold;
    FindCorrectWhenAlone();
    AssignSlots(options.stop);
    std::vector<Discretisation> features;
    for (const uint32_t feature : Search(options.stop).features) {
      features.push_back(discretiser_.Fit(fold, feature));
    }
    return std::make_unique<CellCounts>(fold, std::move(features));
  }

 private:
  void FindCorrectWhenAlone() {
    std::vector<uint32_t> sizes(fold_->class_sizes().begin(), fold_->class_sizes().end());
    correct_when_alone_.fill(false);
    for (uint32_t label = 0; label < sizes.size(); ++label) {
      if (sizes[label] == 0) continue;
      --sizes[label];
      correct_when_alone_[label] = Majority(sizes) == label;
      ++sizes[label];
    }
  }

  // A feature whose training rows all share a bin divides no cell, and gets no slots.
  void AssignSlots(const std::stop_token& stop) {
    const size_t stride = fold_->feature_count();
    slots_.resize(fold_->train().size() * stride);
    slotted_.resize(stride);
    slotted_count_ = 0;
    slot_count_ = 0;
    for (uint32_t feature = 0; feature < stride && !stop.stop_requested(); ++feature) {
      discretiser_.Fit(*fold_, feature).Apply(fold_->features(), fold_->train(), bins_);
      const auto [lowest, highest] = std::ranges::minmax(bins_);
      slotted_[feature] = {slotted_count_, slot_count_, slot_count_};
      if (lowest == highest) continue;
      for (size_t i = 0; i < bins_.size(); ++i) {
        slots_[i * stride + slotted_count_] = slot_count_ + bins_[i];
      }
      ++slotted_count_;
      slotted_[feature].end_slot = slot_count_ += highest + 1;
    }
  }

  std::span<const uint32_t> SlotsOf(uint32_t index) const {
    return {slots_.data() + size_t{index} * fold_->feature_count(), slotted_count_};
  }

  // Orders the training rows by their cell under the subset, and within a cell by class.
  void SortIntoCells(const Subset& subset) {
    order_.assign(fold_->class_order().begin(), fold_->class_order().end());
    cell_keys_.clear();
    for (const uint32_t feature : subset.features) {
      const SlottedFeature& slotted = slotted_[feature];
      if (!slotted.divides()) continue;
      cell_keys_.push_back(slotted.place);
      const auto bin_of = [&](uint32_t index) {
        return SlotsOf(index)[slotted.place] - slotted.first_slot;
      };
      next_.assign(slotted.end_slot - slotted.first_slot, 0);
      unsorted_ = order_;
      for (const uint32_t index : unsorted_) ++next_[bin_of(index)];
      std::exclusive_scan(next_.begin(), next_.end(), next_.begin(), 0U);
      for (const uint32_t index : unsorted_) order_[next_[bin_of(index)]++] = index;
    }
  }

  // Fills leave_one_out_ with the merit of adding each feature to the subset. A row that is alone
  // in its cell stays alone whatever is added, so such rows are left out, and the number of them
  // that are predicted correctly is returned.
  uint32_t ScoreAdditions(const Subset& subset) {
    SortIntoCells(subset);
    leave_one_out_.Reset(slot_count_);
    const auto label_of = [this](size_t place) {
      return fold_->label(fold_->train()[order_[place]]);
    };
    uint32_t correct_alone = 0;
    bool starts_cell = true;
    for (size_t place = 0; place < order_.size(); ++place) {
      const std::span<const uint32_t> slots = SlotsOf(order_[place]);
      bool ends_cell = place + 1 == order_.size();
      for (const uint32_t key : cell_keys_) {
        ends_cell |= slots[key] != SlotsOf(order_[std::min(place + 1, order_.size() - 1)])[key];
      }
      const uint8_t label = label_of(place);
      if (std::exchange(starts_cell, ends_cell) && ends_cell) {
        correct_alone += correct_when_alone_[label];
        continue;
      }
      leave_one_out_.AddRow(slots);
      if (ends_cell || label != label_of(place + 1))
        leave_one_out_.EndClass(label, correct_when_alone_[label]);
      if (ends_cell) leave_one_out_.EndCell();
    }
    return correct_alone;
  }

  Subset Search(const std::stop_token& stop) {
    Subset best;
    for (uint32_t label = 0; label < fold_->class_count(); ++label) {
      best.merit += correct_when_alone_[label] * fold_->class_sizes()[label];
    }
    std::vector<Subset> open = {best};
    for (int stale = 0; stale < kMaxStaleExpansions && !open.empty() && !stop.stop_requested();) {
      const Subset parent = std::move(open.front());
      open.erase(open.begin());
      const uint32_t correct_alone = ScoreAdditions(parent);
      ++stale;
      for (uint32_t feature = 0; feature < fold_->feature_count(); ++feature) {
        if (std::ranges::count(parent.features, feature) > 0) continue;
        const SlottedFeature& slotted = slotted_[feature];
        const auto correct = leave_one_out_.correct().begin();
        const uint32_t merit = slotted.divides()
                                   ? correct_alone + std::accumulate(correct + slotted.first_slot,
                                                                     correct + slotted.end_slot, 0)
                                   : parent.merit;
        if (open.size() == kOpenListSize && merit <= open.back().merit) continue;
        Subset child = {parent.features, merit};
        child.features.push_back(feature);
        if (merit > best.merit) {
          best = child;
          stale = 0;
        }
        if (open.size() == kOpenListSize) open.pop_back();
        const auto place = std::ranges::upper_bound(open, merit, std::greater(), &Subset::merit);
        open.insert(place, std::move(child));
      }
    }
    return best;
  }

  const Fold* fold_ = nullptr;
  Discretiser discretiser_{Discretiser::CutCost::kDistinctValues};
  // By class: whether the majority of all rows but one of this class is this class too.
  std::array<bool, kMaxClasses> correct_when_alone_;
  std::vector<SlottedFeature> slotted_;
  uint32_t slotted_count_ = 0;
  uint32_t slot_count_ = 0;
  // Each training row's slots, row after row.
  std::vector<uint32_t> slots_;
  LeaveOneOutCounts leave_one_out_;
  std::vector<uint32_t> order_;
  std::vector<uint32_t> unsorted_;
  // The indexes, in a row's list of slots, of the subset's features.
  std::vector<uint32_t> cell_keys_;
  std::vector<uint32_t> bins_;
  std::vector<uint32_t> next_;
};

}  // namespace

std::unique_ptr<Learner> MakeDecisionTable() { return std::make_unique<DecisionTable>(); }

}  // namespace forewarn
