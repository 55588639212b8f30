// Scores the shipped calibration on complete data sets that it was not fitted on.
#include <fmt/format.h>

#include <filesystem>
#include <span>

#include "client/files/data_file.h"
#include "server/forecast/accuracy.h"
#include "server/forecast/calibrate.h"
#include "server/forecast/forecaster.h"

namespace forewarn {
namespace {

absl::Status Score(std::span<char*> paths) {
  std::vector<v1::DataSetRecord> records;
  for (const std::filesystem::path path : paths) {
    auto file = ReadDataFile(path);
    if (!file.ok()) return file.status();
    auto record =
        MeasureDataSet({path.stem(), "", std::move(file->features), std::move(file->samples)}, {});
    if (!record.ok()) return record.status();
    records.push_back(*std::move(record));
  }
  const Forecaster forecaster = *Forecaster::Create(ShippedCalibration());
  const std::vector<Outcome> outcomes = ListOutcomes(records);
  std::vector<LeftOutForecast> forecasts;
  for (const Outcome& outcome : outcomes) {
    if (!IsPublished(outcome)) continue;
    forecasts.push_back(
        {&outcome, *forecaster.Forecast(History(outcome), outcome.planned_samples)});
  }
  for (const v1::AccuracyFigure& figure : ScoreForecasts(forecasts)) {
    fmt::print("{},{},{:.4f}\n", figure.measure(), figure.sample_count(), figure.value());
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace forewarn

int main(int argc, char** argv) {
  if (argc < 2) {
    fmt::print(stderr, "usage: study_score FILE...\n");
    return 2;
  }
  const absl::Status status = forewarn::Score({argv + 1, argv + argc});
  if (!status.ok()) fmt::print(stderr, "{}\n", status.ToString());
  return status.ok() ? 0 : 1;
}
