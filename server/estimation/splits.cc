#include "server/estimation/splits.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "common/random.h"
#include "server/table/groups.h"

namespace forewarn {
namespace {

// Votes are counted in 16 bits.
constexpr int kMostRepeats = 1000;
// Every split is held in memory with its predictions.
constexpr int64_t kMostFits = 100000;

enum class Role : uint8_t { kUnused, kTrain, kTest };

// Each row plays its group's role.
Split Cast(std::span<const Row> group_of, std::span<const Role> roles) {
  Split split;
  for (Row row = 0; row < group_of.size(); ++row) {
    if (roles[group_of[row]] == Role::kTrain) split.train.push_back(row);
    if (roles[group_of[row]] == Role::kTest) split.test.push_back(row);
  }
  return split;
}

Split Cast(std::span<const Row> group_of, std::span<const Row> train_groups,
           std::span<const Row> test_groups) {
  std::vector<Role> roles(group_of.size());
  for (const Row group : train_groups) roles[group] = Role::kTrain;
  for (const Row group : test_groups) roles[group] = Role::kTest;
  return Cast(group_of, roles);
}

// Moves one of `fold_count` nearly equal runs of the items, larger runs first, into a list of its
// own.
std::vector<Row> TakeFold(std::vector<Row>& items, size_t fold, size_t fold_count) {
  const auto start = [&](size_t index) {
    return items.begin() + index * (items.size() / fold_count) +
           std::min(index, items.size() % fold_count);
  };
  std::vector<Row> taken(start(fold), start(fold + 1));
  items.erase(start(fold), start(fold + 1));
  return taken;
}

absl::Status CheckRange(const char* name, int64_t value, int64_t least, int64_t most) {
  if (value >= least && value <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(name, " is ", value, " but must be from ", least, " to ", most));
}

absl::Status CheckSizes(int64_t groups, int64_t least_groups, int repeats) {
  if (groups >= least_groups) return CheckRange("the number of repeats", repeats, 2, kMostRepeats);
  return absl::InvalidArgumentError(absl::StrCat("this needs at least ", least_groups,
                                                 " distinct parts, and there are ", groups));
}

}  // namespace

std::vector<Split> BlockSplits(std::span<const Row> group_of, uint64_t seed, int repeats) {
  const std::vector<Row> groups = ListGroups(group_of);
  std::vector<Split> splits;
  std::vector<Role> roles(group_of.size());
  for (int repeat = 0; groups.size() > 1 && repeat < repeats; ++repeat) {
    std::vector<Row> order = groups;
    for (auto first = order.begin(); first != order.end();) {
      const uint32_t block = *first / kCheckpointStep;
      const auto end = std::lower_bound(first, order.end(), (block + 1) * kCheckpointStep);
      Random(DeriveSeed(DeriveSeed(seed, repeat), block)).Shuffle(std::span(first, end));
      first = end;
    }
    // Dealing in turn across blocks keeps the halves level even when a block has few new groups.
    for (size_t i = 0; i < order.size(); ++i) roles[order[i]] = i % 2 ? Role::kTrain : Role::kTest;
    const Split split = Cast(group_of, roles);
    splits.push_back(split);
    splits.push_back({split.test, split.train});
  }
  return splits;
}

std::vector<Split> FoldSplits(std::span<const Row> group_of, uint64_t seed, int fold_count,
                              std::optional<uint32_t> training_size) {
  std::vector<Row> groups = ListGroups(group_of);
  Random(seed).Shuffle(groups);
  std::vector<uint32_t> group_sizes(group_of.size());
  for (const Row group : group_of) ++group_sizes[group];
  std::vector<Split> splits;
  for (int fold = 0; fold < fold_count; ++fold) {
    std::vector<Row> train = groups;
    const std::vector<Row> test = TakeFold(train, fold, fold_count);
    if (training_size) {
      // Whole groups, as they would have arrived.
      Random(DeriveSeed(seed, fold)).Shuffle(train);
      size_t kept = 0;
      for (uint32_t rows = 0; kept < train.size() && rows < *training_size; ++kept) {
        rows += group_sizes[train[kept]];
      }
      train.resize(kept);
    }
    if (!train.empty() && !test.empty()) splits.push_back(Cast(group_of, train, test));
  }
  return splits;
}

absl::StatusOr<std::vector<Split>> SubSampledSplits(std::span<const Row> group_of, uint64_t seed,
                                                    const SubSampledOptions& options) {
  std::vector<Row> groups = ListGroups(group_of);
  const auto count = static_cast<int64_t>(groups.size());
  if (!options.training_size && !options.overlap) {
    const absl::Status status = CheckSizes(count, 0, options.repeats);
    if (!status.ok()) return status;
    return BlockSplits(group_of, seed, options.repeats);
  }
  const int64_t size = options.training_size.value_or(count / 2);
  absl::Status status = CheckSizes(count, 3, options.repeats);
  status.Update(CheckRange("the training size", size, 1, count - 2));
  if (!status.ok()) return status;
  const double least_overlap = static_cast<double>(size) / static_cast<double>(count - 1);
  const double overlap = options.overlap.value_or(least_overlap);
  if (!(overlap >= least_overlap && overlap < 1)) {
    return absl::InvalidArgumentError(absl::StrCat("the overlap is ", overlap, " but must be from ",
                                                   least_overlap, " to below 1"));
  }
  // The slack keeps a quotient that should be whole from being rounded up.
  const auto segment_size =
      static_cast<int64_t>(std::ceil(static_cast<double>(size) / overlap * (1 - 1e-12))) + 1;
  const int64_t fold_count = (2 * segment_size - size - 1) / (segment_size - size);
  const int64_t segment_count = count / segment_size;
  status = CheckRange("the number of fits that these sizes and repeats take",
                      options.repeats * segment_count * fold_count, 1, kMostFits);
  if (!status.ok()) return status;

  Random random(seed);
  random.Shuffle(groups);
  const auto remainder = groups.begin() + segment_count * segment_size;
  std::vector<Split> splits;
  for (int repeat = 0; repeat < options.repeats; ++repeat) {
    for (auto first = groups.begin(); first != remainder; first += segment_size) {
      random.Shuffle(std::span(first, segment_size));
      for (int64_t fold = 0; fold < fold_count; ++fold) {
        std::vector<Row> train(first, first + segment_size);
        std::vector<Row> test = TakeFold(train, fold, fold_count);
        if (first == groups.begin() && fold == 0) test.insert(test.end(), remainder, groups.end());
        random.Shuffle(train);
        splits.push_back(Cast(group_of, std::span(train).first(size), test));
      }
    }
  }
  return splits;
}

absl::StatusOr<std::vector<Split>> HoldOutSplits(std::span<const Row> group_of, uint64_t seed,
                                                 const HoldOutOptions& options) {
  std::vector<Row> groups = ListGroups(group_of);
  const auto count = static_cast<int64_t>(groups.size());
  const int64_t size = options.training_size.value_or(std::min<int64_t>(50, count / 4));
  absl::Status status = CheckSizes(count, 4, options.repeats);
  status.Update(CheckRange("the training size", size, 1, count / 4));
  if (!status.ok()) return status;

  Random random(seed);
  random.Shuffle(groups);
  const std::span<Row> pool = std::span(groups).first(2 * size);
  std::vector<Split> splits;
  for (int repeat = 0; repeat < options.repeats; ++repeat) {
    random.Shuffle(pool);
    splits.push_back(Cast(group_of, pool.first(size), std::span(groups).subspan(pool.size())));
  }
  return splits;
}

}  // namespace forewarn
