#include "tests/studies/corpus.h"

#include <fstream>
#include <set>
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

std::string Family(const std::string& name, const std::string& listed) {
  // One laboratory made these with one camera rig and much the same features.
  const std::set<std::string> seeds = {"date_fruit",    "dry_bean", "pistachio",
                                       "pumpkin_seeds", "raisin",   "rice_cammeo_osmancik"};
  if (seeds.contains(name)) return "seeds_and_fruit";
  // It must be left out together with the anchors of its kind.
  return name == "parity5_5" ? "parity" : listed;
}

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

absl::Status ForEachListedSet(const std::filesystem::path& folder, const Visit& visit) {
  std::ifstream index(folder / "INDEX.tsv");
  std::string line;
  if (!std::getline(index, line) || !line.starts_with("name\tfamily")) {
    return absl::NotFoundError(
        absl::StrCat(folder.string(), " has no INDEX.tsv that starts with name and family"));
  }
  while (std::getline(index, line)) {
    const std::pair<std::string, std::string> entry = absl::StrSplit(line, '\t');
    const auto& [name, family] = entry;
    auto file = ReadDataFile(folder / (name + ".csv.gz"));
    if (!file.ok()) return file.status();
    const DataSet data_set = {name, Family(name, family), std::move(file->features),
                              std::move(file->samples)};
    FOREWARN_RETURN_IF_ERROR(visit(data_set, false));
  }
  return absl::OkStatus();
}

absl::Status ForEachDataSet(const std::filesystem::path& folder, const Visit& visit) {
  FOREWARN_RETURN_IF_ERROR(ForEachListedSet(folder, visit));
  for (const auto make : {Anchors, SimulatedSets}) {
    for (const DataSet& data_set : make()) {
      FOREWARN_RETURN_IF_ERROR(visit(data_set, true));
    }
  }
  return absl::OkStatus();
}

}  // namespace forewarn
