#include <fmt/format.h>

#include <set>

#include "server/calibration/record.h"
#include "server/measure/evidence/altered_copies.h"
#include "server/measure/evidence/leakage.h"
#include "server/table/groups.h"
#include "tests/studies/corpus.h"
#include "tests/studies/diagnosis/studies.h"

namespace forewarn {

void StudyAlarms(const Corpus& corpus) {
  fmt::print("| Data set | Sealed | Samples | Alarm |\n|---|---|--:|---|\n");
  for (const ListedSet& listed : ListedSets()) {
    const DataSet data = ReadListedSet(corpus, listed).value();
    const std::vector<v1::Sample> samples = CampaignOrder(data, 0);
    Table table(data.features);
    for (const size_t size : {300, 1000, 5000}) {
      if (table.row_count() == samples.size()) break;
      table.Append(
          std::span(samples).first(std::min(size, samples.size())).subspan(table.row_count()));
      const std::vector<Row> group_of = FindGroups(table);
      const auto report = [&](const std::string& alarm) {
        fmt::print("| {} | {} | {} | {} |\n", data.name, listed.sealed ? "yes" : "no",
                   table.row_count(), alarm);
      };
      std::set<std::string> leaking;
      for (const v1::Leak& leak : FindLeaks(table, group_of, kMissing)) {
        leaking.insert(leak.features().begin(), leak.features().end());
      }
      if (!leaking.empty()) report(fmt::format("leak: {}", fmt::join(leaking, ", ")));
      if (const auto copies = FindAlteredCopies(table, group_of)) {
        report(fmt::format("{} copies: {} samples of {} are {} parts",
                           copies->interpolated() ? "interpolated" : "jittered",
                           copies->part_count(), copies->label(), copies->distinct_part_count()));
      }
    }
  }
}

}  // namespace forewarn
