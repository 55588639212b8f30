#include "server/calibration/calibrate.h"

#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/calibration/accuracy.h"
#include "server/calibration/record_check.h"
#include "server/calibration/validation.h"

namespace forewarn {
namespace {

// With fewer, the misses on left-out families say too little about a 95% bound.
constexpr size_t kLeastFamilies = 10;

absl::Status CheckRecords(std::span<const v1::DataSetRecord> records) {
  std::set<std::string> names;
  std::set<std::string> families;
  for (const v1::DataSetRecord& record : records) {
    if (absl::Status status = CheckRecord(record); !status.ok()) return status;
    if (!names.insert(record.name()).second) {
      return absl::InvalidArgumentError(
          absl::StrCat("two data sets are named '", record.name(), "'; rename one"));
    }
    if (!record.anchor() && record.sample_count() >= kHorizons[0]) families.insert(record.family());
  }
  if (families.size() >= kLeastFamilies) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "a calibration needs ", kLeastFamilies, " families of data sets with ", kHorizons[0],
      " samples or more and has ", families.size(), "; add more, or keep the shipped ones"));
}

}  // namespace

void AddOrReplace(std::vector<v1::DataSetRecord>& records, v1::DataSetRecord record) {
  std::erase_if(records, [&](const auto& other) { return other.name() == record.name(); });
  records.push_back(std::move(record));
}

absl::StatusOr<v1::Calibration> FitCalibration(std::span<const v1::DataSetRecord> records,
                                               const Effort& effort) {
  if (absl::Status status = CheckRecords(records); !status.ok()) return status;
  const std::vector<Outcome> outcomes = ListOutcomes(records);
  const auto left_out = ForecastLeftOut(outcomes, IsPublished, effort);
  if (!left_out.ok()) return left_out.status();
  std::vector<const Outcome*> all;
  all.reserve(outcomes.size());
  for (const Outcome& outcome : outcomes) all.push_back(&outcome);
  v1::Calibration calibration = FitOutcomes(all);
  for (const v1::AccuracyFigure& figure : ScoreForecasts(*left_out)) {
    *calibration.add_accuracy() = figure;
  }
  return calibration;
}

}  // namespace forewarn
