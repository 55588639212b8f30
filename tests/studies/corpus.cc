#include "tests/studies/corpus.h"

#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/files/data_file.h"
#include "client/simulator/simulator.h"
#include "common/status_macros.h"
#include "tests/support/known_floors.h"

namespace forewarn {
namespace {

std::vector<DataSet> SimulatedSets() {
  std::vector<DataSet> data_sets;
  for (const int rule_set : {1, 2, 3, 4}) {
    for (const int feature_count : {17, 74}) {
      SimulationOptions options;
      options.sample_count = 13000;
      options.rule_set = rule_set;
      options.feature_count = feature_count;
      options.seed = 2007;
      Simulation simulation = *Simulate(options);
      data_sets.push_back({absl::StrCat(kSimulated, "_", rule_set, "_", feature_count), kSimulated,
                           std::move(simulation.features), std::move(simulation.samples)});
    }
  }
  return data_sets;
}

}  // namespace

std::vector<ListedSet> ListedSets() {
  std::ifstream list(FOREWARN_DATA_SET_LIST);
  std::vector<ListedSet> sets;
  std::string line;
  std::getline(list, line);
  while (std::getline(list, line)) {
    const std::vector<std::string> cells = absl::StrSplit(line, '\t');
    sets.push_back({cells.at(0), cells.at(1), cells.at(2) == "time", cells.at(3) == "yes"});
  }
  return sets;
}

absl::StatusOr<DataSet> ReadListedSet(const std::filesystem::path& folder,
                                      const ListedSet& listed) {
  FOREWARN_ASSIGN_OR_RETURN(DataFile file, ReadDataFile(folder / (listed.name + ".csv.gz")));
  return DataSet{listed.name, listed.family, std::move(file.features), std::move(file.samples),
                 listed.in_time_order};
}

std::vector<DataSet> GeneratedSets() {
  std::vector<DataSet> sets = Anchors();
  std::ranges::move(SimulatedSets(), std::back_inserter(sets));
  return sets;
}

absl::Status ForEachUnsealedSet(const std::filesystem::path& folder, const Visit& visit) {
  for (const ListedSet& listed : ListedSets()) {
    if (listed.sealed) continue;
    FOREWARN_ASSIGN_OR_RETURN(const DataSet data_set, ReadListedSet(folder, listed));
    FOREWARN_RETURN_IF_ERROR(visit(data_set));
  }
  return absl::OkStatus();
}

}  // namespace forewarn
