#include <fmt/core.h>

#include <ctime>
#include <utility>

#include "server/measure/evidence/evidence.h"
#include "server/table/groups.h"
#include "tests/studies/diagnosis/studies.h"
#include "tests/support/known_floors.h"
#include "tests/support/lines.h"

namespace forewarn {
namespace {

// CPU milliseconds since the last call.
double Lap() {
  static std::clock_t last = 0;
  const std::clock_t now = std::clock();
  return 1000.0 * (now - std::exchange(last, now)) / CLOCKS_PER_SEC;
}

void PrintCost(const std::string& name, DataSet data) {
  AssignOperators(data, 4);
  const Table table = TableOf(data);
  v1::Settings settings;
  settings.set_good_label(data.samples.front().label());
  Lap();
  const std::vector<Row> group_of = FindGroups(table);
  const double grouping = Lap();
  const std::vector<Split> splits = BlockSplits(group_of, 0);
  const auto trials =
      RunTrials(table, splits, ClassicLearners(), {0, ScoredClasses(table, settings)}, {}).value();
  const double validation = Lap();
  const v1::Evidence evidence =
      GatherEvidence({table, group_of, splits, ClassicLearners(), trials}, settings, {}).value();
  const double gathering = Lap();
  fmt::print("| {} | {} | {} | {:.0f} | {:.1f} | {:.0f} | {:.2f} | {} |\n", name, table.row_count(),
             data.features.size(), validation, grouping, gathering,
             (grouping + gathering) / validation, evidence.ByteSizeLong() / 1000);
}

}  // namespace

void StudyCost(const Corpus& corpus) {
  fmt::print(
      "| Data set | Rows | Features | Cross-validation, ms | Groups, ms | Evidence, ms | Ratio "
      "| Evidence, kB |\n|---|---|---|---|---|---|---|---|\n");
  ForEachRealSet(corpus, [](const DataSet& data) {
    if (data.name != "steel_plates_faults" && data.name != "dry_bean") return;
    PrintCost(data.name, Slice(Shuffled(data, 0), 0, data.name == "dry_bean" ? 13000 : 1000));
  });
  PrintCost("generated, wide", Clusters({0.9, 0.1}, 2000, 6, {.sample_count = 500}));
  PrintCost("generated, long", Clusters({0.9, 0.1}, 4, 5, {.sample_count = 200000}));
}

}  // namespace forewarn
