#include "server/calibration/record_check.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/invalid.h"
#include "server/calibration/outcomes.h"
#include "server/calibration/true_curves.h"
#include "server/learners/learner.h"
#include "server/measure/forward_tests.h"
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

bool IsSane(const v1::ForwardTest& test, int learner_count) {
  const int blocks = test.part_counts_size();
  const auto is_sane = [&](const v1::BlockErrors& own) {
    return own.errors_size() == blocks && std::ranges::all_of(own.errors(), IsRate);
  };
  return blocks >= kBlocksPerQuarter && test.learners_size() == learner_count &&
         std::ranges::all_of(test.learners(), is_sane) &&
         std::ranges::all_of(test.part_counts(),
                             [](float parts) { return parts >= 0 && parts < 1e9; });
}

// `learners` are those that the record has true curves for.
bool IsSane(const v1::Measurement& measurement, std::span<const LearnerKind> learners) {
  const std::vector<LearnerKind> standard = LearnersFor({});
  if (!HasOptInLearner(measurement)) learners = standard;
  return measurement.part_count() > 0 && measurement.part_count() <= measurement.sample_count() &&
         !measurement.classes().empty() && AreSane(measurement.signals()) &&
         IsRate(measurement.evidence().drift().latest_error()) &&
         std::ranges::all_of(measurement.forward_tests(),
                             [&](const v1::ForwardTest& test) {
                               return IsSane(test, measurement.learners_size());
                             }) &&
         std::ranges::equal(measurement.learners(), learners,
                            [](const v1::LearnerMeasurement& learner, const LearnerKind& kind) {
                              return learner.learner() == kind.name && IsRate(learner.error()) &&
                                     IsRate(learner.bias()) && IsRate(learner.variance()) &&
                                     AreSane(learner.signals()) && IsCurve(learner.curve()) &&
                                     (learner.curve().empty() || learner.curve_size() >= 3);
                            });
}

bool HasCurveForEach(const Curves& curves, std::span<const LearnerKind> learners) {
  return std::ranges::equal(curves, learners, [](const auto& curve, const LearnerKind& kind) {
    return curve.learner() == kind.name && !curve.points().empty() && IsCurve(curve.points());
  });
}

bool IsSane(const Measurements& campaign, int most_samples, std::span<const LearnerKind> learners) {
  int size = 0;
  for (const v1::Measurement& measurement : campaign) {
    if (!IsSane(measurement, learners) || measurement.sample_count() <= size) return false;
    size = measurement.sample_count();
  }
  return size > 0 && size <= most_samples;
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
  const std::vector<LearnerKind> learners = LearnersFor(
      record.curves_size() == std::ssize(AllLearners()) ? WithAllLearners() : v1::Settings());
  if (!HasCurveForEach(record.curves(), learners) ||
      std::ranges::count(record.curves(), record.name(), &v1::ReferenceCurve::data_set) !=
          record.curves_size()) {
    return refuse("lacks a valid curve for each learner");
  }
  if (record.campaigns().empty()) return refuse("has no campaign");
  for (const v1::Campaign& campaign : record.campaigns()) {
    if (!IsSane(campaign.measurements(), record.sample_count(), learners)) {
      return refuse("has an empty campaign or an invalid measurement");
    }
  }
  const std::vector<LearnerKind> standard = LearnersFor({});
  for (const v1::Stretch& stretch : record.stretches()) {
    if (!HasCurveForEach(stretch.curves(), standard) ||
        !IsSane(stretch.measurements(), record.sample_count(), standard)) {
      return refuse("has an invalid stretch");
    }
  }
  return absl::OkStatus();
}

}  // namespace forewarn
