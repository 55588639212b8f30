#include "server/calibration/record_check.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/invalid.h"
#include "server/learners/learner.h"
#include "server/measure/learner_choice.h"
#include "server/measure/measure.h"

namespace forewarn {
namespace {

bool IsRate(double value) { return value >= 0 && value <= 1; }

template <typename Signals>
bool AreSane(const Signals& signals) {
  return std::all_of(signals.begin(), signals.end(),
                     [](const auto& signal) { return std::abs(signal.second) < 1e6; });
}

template <typename Points>
bool IsCurve(const Points& points) {
  int size = 0;
  return std::all_of(points.begin(), points.end(), [&](const v1::CurvePoint& point) {
    return std::exchange(size, point.training_size()) < point.training_size() &&
           IsRate(point.error());
  });
}

// `learners` are those that the record has true curves for.
bool IsSane(const v1::Measurement& measurement, std::span<const LearnerKind> learners) {
  if (!HasOptInLearner(measurement)) learners = ClassicLearners();
  return measurement.part_count() > 0 && measurement.part_count() <= measurement.sample_count() &&
         !measurement.classes().empty() && AreSane(measurement.signals()) &&
         std::ranges::equal(measurement.learners(), learners,
                            [](const v1::LearnerMeasurement& learner, const LearnerKind& kind) {
                              return learner.learner() == kind.name && IsRate(learner.error()) &&
                                     IsRate(learner.bias()) && IsRate(learner.variance()) &&
                                     AreSane(learner.signals()) && IsCurve(learner.curve());
                            });
}

}  // namespace

absl::Status CheckRecord(const v1::DataSetRecord& record) {
  const auto refuse = [&](const std::string& fault) {
    return Invalid("the record of '{}' {}; measure it again", record.name(), fault);
  };
  if (record.protocol() != kProtocol) {
    return refuse(absl::StrCat("has the protocol '", record.protocol(), "', not ", kProtocol));
  }
  if (record.name().empty() || record.family().empty()) return refuse("lacks a name or a family");
  const auto learners = LearnersFor(
      record.curves_size() > std::ssize(ClassicLearners()) ? WithAllLearners() : v1::Settings());
  if (!std::ranges::equal(record.curves(), learners, [&](const auto& curve, const auto& kind) {
        return curve.learner() == kind.name && curve.data_set() == record.name() &&
               !curve.points().empty() && IsCurve(curve.points());
      })) {
    return refuse("lacks a valid curve for each learner");
  }
  if (record.campaigns().empty()) return refuse("has no campaign");
  for (const v1::Campaign& campaign : record.campaigns()) {
    int size = 0;
    for (const v1::Measurement& measurement : campaign.measurements()) {
      if (!IsSane(measurement, learners) || measurement.sample_count() <= size ||
          measurement.sample_count() > record.sample_count()) {
        return refuse("has an invalid measurement");
      }
      size = measurement.sample_count();
    }
    if (size == 0) return refuse("has an empty campaign");
  }
  return absl::OkStatus();
}

}  // namespace forewarn
