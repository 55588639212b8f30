// Decision table majority (Kohavi 1995). Rows that agree on a subset of the discretised features
// form a cell, and best-first search finds the subset with the best leave-one-out accuracy.

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/learners/discretiser.h"
#include "server/learners/makers.h"
#include "server/learners/score_sheet.h"

namespace forewarn {
namespace {

constexpr size_t kOpenListSize = 5;
constexpr int kMostStaleExpansions = 5;

// A feature's training rows, by bin and then by class.
struct BinnedRows {
  // Fold::index << 8 | class.
  std::vector<uint32_t> members;
  // Where each bin that holds rows ends.
  std::vector<uint32_t> ends;
};

struct Subset {
  std::vector<uint32_t> features;
  // Training rows that leave-one-out gets right.
  uint32_t merit = 0;
};

// A cell's two largest class counts. Each is count << 8 | ~class, so that the larger number wins
// and ties go to the earlier class.
struct CellTally {
  uint32_t current = 0;
  uint32_t first = 0;
  uint32_t second = 0;
};

class DecisionTable : public Learner {
 public:
  void Predict(const Fold& fold, const FitOptions& options, Predictions& predictions) override {
    fold_ = &fold;
    PrepareClasses();
    binned_.resize(fold.feature_count());
    for (uint32_t feature = 0; feature < fold.feature_count(); ++feature) {
      if (options.stop.stop_requested()) return;
      discretiser_.Fit(fold, feature);
      discretiser_.Apply(fold.train(), bins_);
      GroupByBin(discretiser_.bin_count() + 1, binned_[feature]);
    }
    ScoreTestRows(Search(options.stop));
    sheet_.Publish(options, 0, predictions);
  }

 private:
  void PrepareClasses() {
    by_class_.resize(fold_->train().size());
    std::vector<uint32_t> sizes(fold_->class_sizes().begin(), fold_->class_sizes().end());
    next_.resize(sizes.size());
    std::exclusive_scan(sizes.begin(), sizes.end(), next_.begin(), 0U);
    for (uint32_t i = 0; i < by_class_.size(); ++i) {
      const uint8_t label = fold_->label(fold_->train()[i]);
      by_class_[next_[label]++] = i << 8 | label;
    }
    right_when_alone_.fill(0);
    for (uint32_t label = 0; label < sizes.size(); ++label) {
      if (sizes[label] == 0) continue;
      --sizes[label];
      right_when_alone_[label] = Majority(sizes) == label;
      ++sizes[label];
    }
  }

  void GroupByBin(uint32_t bin_count, BinnedRows& binned) {
    next_.assign(bin_count, 0);
    for (const uint32_t bin : bins_) ++next_[bin];
    binned.ends.clear();
    uint32_t end = 0;
    for (uint32_t& next : next_) {
      if (next > 0) binned.ends.push_back(end + next);
      end += std::exchange(next, end);
    }
    binned.members.resize(by_class_.size());
    for (const uint32_t member : by_class_) binned.members[next_[bins_[member >> 8]]++] = member;
  }

  // Sets cells_ to each training row's cell under the subset.
  void FormCells(const Subset& subset) {
    cells_.assign(fold_->train().size(), 0);
    for (const uint32_t feature : subset.features) {
      // For each old cell, the latest new cell made from it.
      next_.assign(cells_.size(), 0);
      uint32_t cell_count = 0;
      uint32_t start = 0;
      for (const uint32_t end : binned_[feature].ends) {
        const uint32_t earlier_cells = cell_count;
        for (; start < end; ++start) {
          uint32_t& cell = cells_[binned_[feature].members[start] >> 8];
          const bool is_new = next_[cell] <= earlier_cells;
          cell_count += is_new;
          next_[cell] = is_new ? cell_count : next_[cell];
          cell = next_[cell] - 1;
        }
      }
    }
  }

  // How many of these rows, which share a bin and are ordered by class, leave-one-out gets right.
  // Only rows of their cell's largest class can be.
  uint32_t CountRight(std::span<const uint32_t> members) {
    for (const uint32_t member : members) {
      CellTally& tally = tallies_[cells_[member >> 8]];
      const uint32_t tag = ~member & 0xff;
      const uint32_t same_class = -static_cast<uint32_t>((tally.current & 0xff) == tag);
      const uint32_t current = ((tally.current & same_class) | tag) + 256;
      const uint32_t has_rival = -static_cast<uint32_t>((tally.first & 0xff) != tag);
      tally = {current, std::max(tally.first, current),
               std::max(tally.second, std::min(tally.first, current) & has_rival)};
    }
    uint32_t right = 0;
    for (const uint32_t member : members) {
      const CellTally tally = std::exchange(tallies_[cells_[member >> 8]], {});
      const uint32_t count = tally.first >> 8;
      const uint32_t leads = (count > 1) & (tally.first > tally.second + 256);
      const uint32_t alone = (count == 1) & (tally.second == 0);
      right += leads * count + (alone & right_when_alone_[member & 0xff]);
    }
    return right;
  }

  uint32_t MeritOfAdding(const BinnedRows& binned) {
    uint32_t merit = 0;
    uint32_t start = 0;
    for (const uint32_t end : binned.ends) {
      merit += CountRight(std::span(binned.members).subspan(start, end - start));
      start = end;
    }
    return merit;
  }

  Subset Search(const std::stop_token& stop) {
    tallies_.assign(fold_->train().size(), {});
    Subset best;
    FormCells(best);
    best.merit = CountRight(by_class_);
    std::vector<Subset> open = {best};
    for (int stale = 0; stale < kMostStaleExpansions && !open.empty() && !stop.stop_requested();) {
      const Subset parent = std::move(open.front());
      open.erase(open.begin());
      FormCells(parent);
      ++stale;
      for (uint32_t feature = 0; feature < fold_->feature_count(); ++feature) {
        if (std::ranges::count(parent.features, feature) > 0) continue;
        const bool divides = binned_[feature].ends.size() > 1;
        const uint32_t merit = divides ? MeritOfAdding(binned_[feature]) : parent.merit;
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

  // A test row gets its cell's class counts, or all the training rows' if its cell is new.
  void ScoreTestRows(const Subset& subset) {
    const size_t train_size = fold_->train().size();
    all_rows_.assign(fold_->train().begin(), fold_->train().end());
    all_rows_.insert(all_rows_.end(), fold_->test().begin(), fold_->test().end());
    // Numbered by first appearance, so the training rows' cells come first.
    cells_.assign(all_rows_.size(), 0);
    absl::flat_hash_map<uint64_t, uint32_t> numbers;
    for (const uint32_t feature : subset.features) {
      discretiser_.Fit(*fold_, feature);
      discretiser_.Apply(all_rows_, bins_);
      numbers.clear();
      for (size_t i = 0; i < cells_.size(); ++i) {
        cells_[i] =
            numbers.try_emplace(uint64_t{cells_[i]} << 32 | bins_[i], numbers.size()).first->second;
      }
    }
    const size_t class_count = fold_->class_count();
    const size_t cell_count = std::ranges::max(std::span(cells_).first(train_size)) + 1;
    std::vector<uint32_t> counts(cell_count * class_count);
    for (size_t i = 0; i < train_size; ++i) {
      ++counts[cells_[i] * class_count + fold_->label(all_rows_[i])];
    }
    sheet_.Reset(*fold_);
    for (size_t i = 0; i < fold_->test().size(); ++i) {
      const uint32_t cell = cells_[train_size + i];
      std::copy_n(cell < cell_count ? &counts[cell * class_count] : fold_->class_sizes().data(),
                  class_count, sheet_.of(i).begin());
    }
  }

  const Fold* fold_ = nullptr;
  Discretiser discretiser_{Discretiser::CutCost::kDistinctValues};
  ScoreSheet sheet_;
  std::vector<BinnedRows> binned_;
  std::vector<uint32_t> by_class_;
  // By class: 1 if the majority of all other rows is this class too.
  std::array<uint32_t, kMaxClasses> right_when_alone_;
  std::vector<uint32_t> cells_;
  // By cell; all zero between calls of CountRight.
  std::vector<CellTally> tallies_;
  std::vector<uint32_t> bins_;
  std::vector<uint32_t> next_;
  std::vector<Row> all_rows_;
};

}  // namespace

std::unique_ptr<Learner> MakeDecisionTable() { return std::make_unique<DecisionTable>(); }

}  // namespace forewarn
