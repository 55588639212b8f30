#include "server/calibration/calibrate.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/cli/accuracy_text.h"
#include "client/cli/client.h"
#include "client/cli/input.h"
#include "client/cli/offline/commands.h"
#include "client/cli/output.h"
#include "client/cli/progress.h"
#include "client/cli/shared_options.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/rules.h"

namespace forewarn::cli {
namespace {

struct CalibrateOptions {
  void Declare(OptionList& list) {
    list.AddPaths("FILE", files, "Complete data sets");
    list.AddTexts("--station", stations, "A finished station; may be repeated")
        .ValueName("STATION");
    list.AddTexts("--family", families,
                  "Files of one family are left out together; may be repeated")
        .ValueName("NAME=FAMILY");
    list.AddFlag("--without-shipped", without_shipped, "Use only your own data");
    list.AddFlag("--dry-run", dry_run, "Only print the accuracy, with no server")
        .Excludes({"--station"});
    list.AddPath("--save", save_directory,
                 "With no server: write it as a build embeds it from server/calibration/shipped")
        .ValueName("DIRECTORY")
        .Excludes({"--station"});
    AddThreads(list, threads);
    AddReadingOptions(list, reading);
  }

  std::vector<std::string> files;
  std::vector<std::string> stations;
  std::vector<std::string> families;
  bool without_shipped = false;
  bool dry_run = false;
  std::string save_directory;
  std::optional<int> threads;
  ReadOptions reading;
};

// Each file's family, by the data set's name.
absl::StatusOr<std::map<std::string, std::string>> FindFamilies(const CalibrateOptions& options) {
  std::map<std::string, std::string> families;
  for (const std::string& path : options.files) {
    const std::string name = NameAfterFile(path);
    if (!families.emplace(name, name).second) {
      return Invalid("two files are named {}; rename one", Quoted(name));
    }
  }
  // New measurements of a shipped data set stay in its family.
  for (const v1::DataSetRecord& record : ShippedRecords()) {
    if (families.contains(record.name())) families[record.name()] = record.family();
  }
  for (const std::string& pair : options.families) {
    const size_t equals = pair.find('=');
    const auto entry = families.find(pair.substr(0, equals));
    if (equals == std::string::npos || entry == families.end()) {
      return Invalid("--family {} must be NAME=FAMILY, with a file's name less its extension",
                     Quoted(pair));
    }
    entry->second = pair.substr(equals + 1);
  }
  return families;
}

// Reads every file before measuring any, so that a broken one is found before the long work.
absl::StatusOr<std::vector<v1::DataSetRecord>> MeasureFiles(const CalibrateOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const auto families, FindFamilies(options));
  std::vector<DataSet> data_sets;
  for (const std::string& path : options.files) {
    FOREWARN_ASSIGN_OR_RETURN(Input input, LoadInput({.path = path, .reading = options.reading}));
    const std::string name = NameAfterFile(path);
    data_sets.push_back({name, families.at(name), std::move(input.features),
                         std::move(input.samples),
                         /*in_time_order=*/true});
  }
  std::vector<v1::DataSetRecord> records;
  Progress progress("Measuring data sets", std::ssize(data_sets));
  for (const DataSet& data_set : data_sets) {
    FOREWARN_ASSIGN_OR_RETURN(auto record,
                              MeasureDataSet(data_set, {ThreadCount(options.threads), {}}));
    records.push_back(std::move(record));
    progress.Update(std::ssize(records));
  }
  return records;
}

absl::StatusOr<v1::CreateCalibrationResponse> FitOnServer(const Client& client,
                                                          const CalibrateOptions& options,
                                                          std::vector<v1::DataSetRecord> records) {
  std::vector<v1::CreateCalibrationRequest> requests(records.size() + 1);
  requests[0].set_without_shipped(options.without_shipped);
  requests[0].mutable_stations()->Add(options.stations.begin(), options.stations.end());
  for (size_t i = 0; i < records.size(); ++i) {
    *requests[i + 1].add_records() = std::move(records[i]);
  }
  const Progress progress("Fitting the calibration");
  return client.Call(requests);
}

// With --dry-run or --save.
absl::Status CalibrateWithoutServer(const Context& context, const CalibrateOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(auto measured, MeasureFiles(options));
  std::vector<v1::DataSetRecord> records;
  if (!options.without_shipped) records = ShippedRecords();
  for (v1::DataSetRecord& record : measured) AddOrReplace(records, std::move(record));
  v1::StoredCalibration result;
  {
    const Progress progress("Fitting the calibration");
    FOREWARN_ASSIGN_OR_RETURN(*result.mutable_calibration(),
                              FitCalibration(records, {ThreadCount(options.threads), {}}));
  }
  PrintResult(context, result, AccuracyText(result.calibration()));
  if (options.save_directory.empty()) return absl::OkStatus();
  return SaveForShipping(records, result.calibration(), options.save_directory);
}

absl::Status Calibrate(const Context& context, const CalibrateOptions& options) {
  if (options.dry_run || !options.save_directory.empty())
    return CalibrateWithoutServer(context, options);
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  // Finds a missing server or station before the long work.
  FOREWARN_RETURN_IF_ERROR(client.Call(v1::ListCalibrationsRequest()).status());
  for (const std::string& station : options.stations) {
    FOREWARN_RETURN_IF_ERROR(client.GetStation(station).status());
  }
  FOREWARN_ASSIGN_OR_RETURN(auto records, MeasureFiles(options));
  FOREWARN_ASSIGN_OR_RETURN(const auto response, FitOnServer(client, options, std::move(records)));
  const v1::Calibration& calibration = response.calibration().calibration();
  PrintResult(context, response.calibration(), AccuracyText(calibration));
  Tell(
      fmt::format("Stored as calibration {0}, which is not in use. `forewarn calibration "
                  "show` gives the active one's figures, and `forewarn calibration "
                  "activate {0}` switches.",
                  calibration.version()));
  return absl::OkStatus();
}

}  // namespace

Command CalibrateCommand() {
  return {
      .name = "calibrate",
      .summary = "Fit and store a calibration from complete data sets",
      .details =
          "The files and stations are added to the shipped data sets. It prints the accuracy on "
          "data sets left out of the fit; nothing changes until the calibration is activated.",
      .example = "calibrate housings.csv welds.csv --station line1",
      .define = Runs(Calibrate)};
}

}  // namespace forewarn::cli
