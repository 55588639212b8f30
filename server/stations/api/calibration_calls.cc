#include "server/stations/api/calibration_calls.h"

#include "common/status_macros.h"
#include "proto/rules.h"
#include "server/calibration/calibrate.h"
#include "server/forecast/error_model.h"
#include "server/stations/api/backend.h"
#include "server/stations/api/page.h"
#include "server/table/sample_view.h"
#include "storage/calibrations.h"
#include "storage/samples.h"

namespace forewarn {
namespace {

absl::StatusOr<MemoryBudget::Allowance> AllowanceFor(Backend& backend, const std::string& station) {
  Shape shape;
  FOREWARN_RETURN_IF_ERROR(backend.database->ReadInBackground([&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, station));
    shape = Shape::Of(sql, row, row.sample_count);
    return absl::OkStatus();
  }));
  return backend.memory.Allow(Footprint::OfCalibration(shape), backend.scheduling.threads);
}

absl::StatusOr<DataSet> ReadDataSet(Database& database, const std::string& station) {
  DataSet data_set{
      .name = station, .family = station, .features = {}, .samples = {}, .in_time_order = true};
  FOREWARN_RETURN_IF_ERROR(database.ReadInBackground([&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, station));
    const SampleView view(ReadFeatures(sql, row.id), ReadSettings(sql, row.id));
    data_set.features = view.features();
    ScanSamples(sql, row.id, row.baseline_position, [&](v1::StoredSample& stored) {
      view.Apply(*stored.mutable_sample());
      if (!stored.retracted()) data_set.samples.push_back(std::move(*stored.mutable_sample()));
      return true;
    });
    return absl::OkStatus();
  }));
  return data_set;
}

absl::StatusOr<v1::DataSetRecord> MeasureStation(Backend& backend, const std::string& station,
                                                 const std::stop_token& stop) {
  FOREWARN_ASSIGN_OR_RETURN(const MemoryBudget::Allowance allowance,
                            AllowanceFor(backend, station));
  FOREWARN_ASSIGN_OR_RETURN(const MemoryBudget::Reservation reservation,
                            backend.AwaitMemory(allowance, stop));
  FOREWARN_ASSIGN_OR_RETURN(const DataSet data_set, ReadDataSet(*backend.database, station));
  return MeasureDataSet(data_set, {.threads = allowance.threads, .stop = stop});
}

absl::StatusOr<v1::Calibration> Fit(Backend& backend, std::span<const v1::DataSetRecord> records,
                                    const std::stop_token& stop) {
  uint64_t checkpoints = 0;
  for (const v1::DataSetRecord& record : records) {
    for (const auto& campaign : record.campaigns()) checkpoints += campaign.measurements_size();
    for (const auto& stretch : record.stretches()) checkpoints += stretch.measurements_size();
  }
  FOREWARN_ASSIGN_OR_RETURN(
      const MemoryBudget::Allowance allowance,
      backend.memory.Allow(Footprint::OfFit(checkpoints), backend.scheduling.threads));
  FOREWARN_ASSIGN_OR_RETURN(const MemoryBudget::Reservation reservation,
                            backend.AwaitMemory(allowance, stop));
  return FitCalibration(records, {.threads = allowance.threads, .stop = stop});
}

absl::StatusOr<v1::StoredCalibration> DescribeCalibration(Sql& sql, int version) {
  FOREWARN_ASSIGN_OR_RETURN(v1::StoredCalibration stored, FindCalibrationSummary(sql, version));
  stored.set_needs_refit(!CheckApplicable(stored.calibration()).ok());
  return stored;
}

}  // namespace

absl::StatusOr<v1::Calibration> FitRequested(Backend& backend, v1::CreateCalibrationRequest request,
                                             const std::stop_token& stop) {
  // A mistyped name or too large a station is found before minutes are spent on the others.
  for (const std::string& station : request.stations()) {
    FOREWARN_RETURN_IF_ERROR(AllowanceFor(backend, station).status());
  }
  std::vector<v1::DataSetRecord> records;
  if (!request.without_shipped()) records = ShippedRecords();
  for (v1::DataSetRecord& record : *request.mutable_records()) {
    FOREWARN_RETURN_IF_ERROR(CheckText("a data set's name", record.name()));
    AddOrReplace(records, std::move(record));
  }
  for (const std::string& station : request.stations()) {
    FOREWARN_ASSIGN_OR_RETURN(v1::DataSetRecord record, MeasureStation(backend, station, stop));
    AddOrReplace(records, std::move(record));
  }
  return Fit(backend, records, stop);
}

absl::Status StoreCalibration(Backend& backend, const v1::Calibration& calibration,
                              v1::CreateCalibrationResponse& response) {
  return backend.database->Write([&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(*response.mutable_calibration(),
                              FindCalibrationSummary(sql, InsertCalibration(sql, calibration)));
    return absl::OkStatus();
  });
}

absl::Status GetCalibration(Backend& backend, int version, v1::StoredCalibration& stored) {
  return backend.database->Read([&](Sql& sql) -> absl::Status {
    if (version == 0) version = ActiveCalibrationVersion(sql);
    FOREWARN_ASSIGN_OR_RETURN(stored, DescribeCalibration(sql, version));
    FOREWARN_ASSIGN_OR_RETURN(const auto calibration, backend.calibrations.Get(sql, version));
    *stored.mutable_calibration() = *calibration;
    return absl::OkStatus();
  });
}

absl::Status ListCalibrations(Backend& backend, const v1::ListCalibrationsRequest& request,
                              v1::ListCalibrationsResponse& response) {
  FOREWARN_ASSIGN_OR_RETURN(const int after, NumberAfter(request.page_token()));
  FOREWARN_ASSIGN_OR_RETURN(auto page,
                            OpenPage(request, response, response.mutable_calibrations()));
  return backend.database->Read([&](Sql& sql) {
    for (int version = after + 1;; ++version) {
      absl::StatusOr<v1::StoredCalibration> stored = DescribeCalibration(sql, version);
      if (!stored.ok() || !page.Add(version, *stored)) return absl::OkStatus();
    }
  });
}

absl::Status ActivateCalibration(Backend& backend, int version) {
  FOREWARN_RETURN_IF_ERROR(backend.database->Write([&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const v1::StoredCalibration stored,
                              FindCalibrationSummary(sql, version));
    FOREWARN_RETURN_IF_ERROR(CheckApplicable(stored.calibration()));
    SetActiveCalibration(sql, version);
    return absl::OkStatus();
  }));
  return backend.checkpointer.WakeAll();
}

}  // namespace forewarn
