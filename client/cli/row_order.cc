#include "client/cli/row_order.h"

#include <algorithm>
#include <numeric>

#include "client/cli/output.h"
#include "server/diagnosis/label_order.h"
#include "server/table/groups.h"
#include "server/table/random.h"

namespace forewarn::cli {
namespace {

// Rows whose times keep rising are in their true order, however long the runs of one label.
bool InTimeOrder(const std::vector<v1::Sample>& samples) {
  const auto seconds = [](const v1::Sample& sample) { return sample.time().seconds(); };
  return std::ranges::is_sorted(samples, {}, seconds) &&
         seconds(samples.front()) < seconds(samples.back());
}

// Repeated shots stay side by side, since only that shows them to be such.
void Shuffle(uint64_t seed, DataFile& file) {
  Table table(file.features);
  table.Append(file.samples);
  const std::vector<Row> leaders = FindGroupLeaders(table);
  std::vector<Row> order(leaders.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Row row) { return DeriveSeed(seed, leaders[row]); });
  std::vector<v1::Sample> shuffled;
  shuffled.reserve(order.size());
  for (const Row row : order) shuffled.push_back(std::move(file.samples[row]));
  file.samples = std::move(shuffled);
}

bool HasLabelBlocks(const std::vector<v1::Sample>& samples) {
  // Ranking the features would cost more than reading them did.
  Table table(std::span<const v1::Feature>{});
  table.Append(samples);
  std::vector<Row> leaders(samples.size());
  for (Row row = 0; row < samples.size(); ++row) {
    const std::string& part = samples[row].part();
    leaders[row] =
        row > 0 && !part.empty() && part == samples[row - 1].part() ? leaders[row - 1] : row;
  }
  return ArrivesInLabelBlocks(table, leaders);
}

}  // namespace

void OrderRows(const Arguments& arguments, DataFile& file) {
  if (arguments.shuffle == true) {
    Shuffle(arguments.settings.seed(), file);
    return Tell("The rows are taken in shuffled order.", kDetailIndent);
  }
  if (file.exported || InTimeOrder(file.samples)) return;
  if (ShuffleIfSortedByLabel(file.features, file.samples)) {
    Tell("The rows are sorted by label, so they are taken in shuffled order.", kDetailIndent);
  } else if (arguments.shuffle.has_value() && HasLabelBlocks(file.samples)) {
    Tell("The labels come in blocks. Unless the line makes them so, pass --shuffle.",
         kDetailIndent);
  }
}

}  // namespace forewarn::cli
