#include "server/calibration/calibrate.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "client/cli/client.h"
#include "client/cli/commands.h"
#include "client/cli/input.h"
#include "client/cli/output.h"
#include "client/cli/progress.h"
#include "common/invalid.h"
#include "proto/rules.h"

namespace forewarn::cli {
namespace {

// A row for each measure, and a column for each checkpoint size or else one for all.
std::string AccuracyTable(const v1::Calibration& calibration, bool overall) {
  std::set<int> sizes;
  std::vector<std::string> measures;
  std::map<std::pair<std::string, int>, double> values;
  for (const v1::AccuracyFigure& figure : calibration.accuracy()) {
    if ((figure.sample_count() == 0) != overall) continue;
    sizes.insert(figure.sample_count());
    if (std::ranges::find(measures, figure.measure()) == measures.end()) {
      measures.push_back(figure.measure());
    }
    values[{figure.measure(), figure.sample_count()}] = figure.value();
  }
  views::Listing listing = {{"Measure"}, "l" + std::string(sizes.size(), 'r'), {}};
  for (const int size : sizes) {
    listing.headings.push_back(size == 0 ? "Overall" : "At " + Count(size));
  }
  for (const std::string& measure : measures) {
    std::vector<views::Cell>& row = listing.rows.emplace_back(1, measure);
    for (const int size : sizes) {
      const auto value = values.find({measure, size});
      row.emplace_back(value == values.end() ? "" : views::FixedPercent(value->second));
    }
  }
  return StandardOutput().Table(listing, 2);
}

std::string AccuracyText(const v1::Calibration& calibration) {
  return fmt::format("Fitted on {}. Accuracy on families left out of the fit:\n\n{}\n{}",
                     Counted(calibration.data_sets_size(), "data set"),
                     AccuracyTable(calibration, /*overall=*/false),
                     AccuracyTable(calibration, /*overall=*/true));
}

// Each file's family, by the data set's name.
absl::StatusOr<std::map<std::string, std::string>> FindFamilies(const Arguments& arguments) {
  std::map<std::string, std::string> families;
  for (const std::string& path : arguments.operands) {
    const std::string name = NameAfterFile(path);
    if (!families.emplace(name, name).second) {
      return Invalid("two files are named {}; rename one", Quoted(name));
    }
  }
  // New measurements of a shipped data set stay in its family.
  for (const v1::DataSetRecord& record : ShippedRecords()) {
    if (families.contains(record.name())) families[record.name()] = record.family();
  }
  for (const std::string& pair : arguments.families) {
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

// Reads every file before measuring any, so that a broken one costs no minutes.
absl::StatusOr<std::vector<v1::DataSetRecord>> MeasureFiles(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const auto families, FindFamilies(arguments));
  std::vector<DataSet> data_sets;
  for (const std::string& path : arguments.operands) {
    FOREWARN_ASSIGN_OR_RETURN(Input input, LoadInput(path, arguments));
    const std::string name = NameAfterFile(path);
    data_sets.push_back(
        {name, families.at(name), std::move(input.features), std::move(input.samples)});
  }
  std::vector<v1::DataSetRecord> records;
  Progress progress("Measuring data sets", std::ssize(data_sets));
  for (const DataSet& data_set : data_sets) {
    FOREWARN_ASSIGN_OR_RETURN(auto record, MeasureDataSet(data_set, {ThreadCount(arguments), {}}));
    records.push_back(std::move(record));
    progress.Update(std::ssize(records));
  }
  return records;
}

absl::StatusOr<v1::CreateCalibrationResponse> Fit(const Client& client, const Arguments& arguments,
                                                  std::vector<v1::DataSetRecord> records) {
  std::vector<v1::CreateCalibrationRequest> requests(records.size() + 1);
  requests[0].set_without_shipped(arguments.without_shipped);
  requests[0].mutable_stations()->Add(arguments.stations.begin(), arguments.stations.end());
  for (size_t i = 0; i < records.size(); ++i) {
    *requests[i + 1].add_records() = std::move(records[i]);
  }
  const Progress progress("Fitting the calibration");
  return client.Call(requests);
}

// With --dry-run or --save.
absl::Status CalibrateWithoutServer(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(auto records, MeasureFiles(arguments));
  for (v1::DataSetRecord& shipped : ShippedRecords()) {
    const bool replaced = std::ranges::count(records, shipped.name(), &v1::DataSetRecord::name) > 0;
    if (!replaced && !arguments.without_shipped) records.push_back(std::move(shipped));
  }
  v1::StoredCalibration result;
  {
    const Progress progress("Fitting the calibration");
    FOREWARN_ASSIGN_OR_RETURN(*result.mutable_calibration(),
                              FitCalibration(records, {ThreadCount(arguments), {}}));
  }
  PrintResult(arguments, result, AccuracyText(result.calibration()));
  if (arguments.output.empty()) return absl::OkStatus();
  return SaveForShipping(records, result.calibration(), arguments.output);
}

}  // namespace

absl::Status Calibrate(const Arguments& arguments) {
  if (arguments.dry_run || !arguments.output.empty()) return CalibrateWithoutServer(arguments);
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  // Finds a missing server or station before the long work.
  FOREWARN_RETURN_IF_ERROR(client.Call(v1::ListCalibrationsRequest()).status());
  for (const std::string& station : arguments.stations) {
    FOREWARN_RETURN_IF_ERROR(client.GetStation(station).status());
  }
  FOREWARN_ASSIGN_OR_RETURN(auto records, MeasureFiles(arguments));
  FOREWARN_ASSIGN_OR_RETURN(const auto response, Fit(client, arguments, std::move(records)));
  const v1::Calibration& calibration = response.calibration().calibration();
  PrintResult(arguments, response.calibration(), AccuracyText(calibration));
  Tell(
      fmt::format("Stored as calibration {0}, which is not in use. `forewarn calibration "
                  "show` gives the active one's figures, and `forewarn calibration "
                  "activate {0}` switches.",
                  calibration.version()));
  return absl::OkStatus();
}

absl::Status ListCalibrations(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  FOREWARN_ASSIGN_OR_RETURN(const auto list, client.List(v1::ListCalibrationsRequest()));
  views::Listing listing = {{"Version", "Active", "Data sets", "Stored", "Protocol"}, "rlrll", {}};
  for (const v1::StoredCalibration& stored : list.calibrations()) {
    const v1::Calibration& calibration = stored.calibration();
    listing.rows.push_back({std::to_string(calibration.version()),
                            {stored.active() ? "active" : "", views::Tone::kGood},
                            Count(calibration.data_sets_size()),
                            views::Moment(stored.create_time().seconds()),
                            calibration.protocol()});
  }
  PrintResult(arguments, list, StandardOutput().Table(listing));
  return absl::OkStatus();
}

absl::Status ShowCalibration(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  v1::GetCalibrationRequest request;
  request.set_version(arguments.version);
  FOREWARN_ASSIGN_OR_RETURN(const auto response, client.Call(request));
  const v1::StoredCalibration& stored = response.calibration();
  PrintResult(
      arguments, stored,
      fmt::format("Calibration {}, {}. {}", stored.calibration().version(),
                  stored.active() ? "active" : "not in use", AccuracyText(stored.calibration())));
  return absl::OkStatus();
}

absl::Status ActivateCalibration(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  v1::ActivateCalibrationRequest request;
  request.set_version(arguments.version);
  FOREWARN_ASSIGN_OR_RETURN(const auto response, client.Call(request));
  PrintResult(arguments, response,
              fmt::format("Calibration {} is active; every forecast is being made again.\n",
                          arguments.version));
  return absl::OkStatus();
}

}  // namespace forewarn::cli
