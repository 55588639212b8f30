#include "server/calibration/record.h"

#include <algorithm>
#include <cmath>

#include "common/invalid.h"
#include "common/random.h"
#include "common/status_macros.h"
#include "proto/origin.h"
#include "server/calibration/outcomes.h"
#include "server/calibration/true_curves.h"
#include "server/measure/learner_choice.h"
#include "server/measure/measure.h"
#include "server/measure/signals.h"
#include "server/table/groups.h"

namespace forewarn {
namespace {

constexpr int kLeastSamples = 500;
constexpr int kCampaigns = 3;

// The later checkpoints cost the most and vary the least, so only the first campaign has them.
constexpr int kCheckpoints[] = {100, 200,  300,  400,  500,  600,  700, 800,
                                900, 1000, 1400, 2000, 2800, 5000, 8000};
constexpr size_t kEarlyCheckpoints = 10;

// Stretches are spread evenly over a data set, at least this many rows apart.
constexpr size_t kStretchSpacing = 3000;
constexpr size_t kMostStretches = 6;
constexpr int kLongestStretch = 5000;

// A further, short campaign has rbf_svm on, so that the others stay as most stations are.
constexpr int kRbfCheckpoints[] = {100, 300, 500, 1000};

// rbf_svm's time grows with the square of the samples.
constexpr size_t kMostRbfSamples = 4200;
constexpr size_t kMostRbfFeatures = 100;

// Far finer than any measurement's noise. Records of such numbers pack into a third of the space.
double Rounded(double value) { return std::ldexp(std::round(std::ldexp(value, 12)), -12); }

template <typename Points>
void RoundErrors(Points& points) {
  for (v1::CurvePoint& point : points) point.set_error(Rounded(point.error()));
}

// Keeps what a forecast and its verdict read. A record holds nothing of the samples, not even their
// labels or IDs.
void Trim(v1::Measurement& measurement) {
  for (v1::ClassCount& count : *measurement.mutable_classes()) count.clear_label();
  measurement.mutable_signals()->erase(kFeatureCorrelation);
  for (auto& signal : *measurement.mutable_signals()) signal.second = Rounded(signal.second);
  for (v1::LearnerMeasurement& learner : *measurement.mutable_learners()) {
    learner.set_error(Rounded(learner.error()));
    learner.set_bias(Rounded(learner.bias()));
    learner.set_variance(Rounded(learner.variance()));
    for (auto& signal : *learner.mutable_signals()) signal.second = Rounded(signal.second);
    RoundErrors(*learner.mutable_curve());
  }
  if (!measurement.unsteady()) measurement.clear_forward_tests();
  for (v1::ForwardTest& test : *measurement.mutable_forward_tests()) {
    for (v1::BlockErrors& learner : *test.mutable_learners()) {
      for (float& error : *learner.mutable_errors()) error = Rounded(error);
    }
  }

  const v1::Evidence whole = std::exchange(*measurement.mutable_evidence(), {});
  v1::Evidence& kept = *measurement.mutable_evidence();
  kept.set_label_blocks(whole.label_blocks());
  // Only the largest lead counts.
  double lead = 0;
  for (const v1::LearnerEvidence& learner : whole.learners()) {
    lead = std::max(lead, learner.lead_over_guess());
  }
  kept.add_learners()->set_lead_over_guess(Rounded(lead));
  v1::Drift& drift = *kept.mutable_drift() = whole.drift();
  drift.clear_first_sample_id();
  drift.clear_lot();
  drift.clear_moved_features();
}

// Measures those of the checkpoints that the samples reach.
absl::Status MeasureCampaign(std::span<const v1::Feature> features,
                             std::span<const v1::Sample> samples, std::span<const int> checkpoints,
                             const v1::Settings& settings, const Effort& effort,
                             Measurements& measurements) {
  Table table(features);
  for (const int size : checkpoints) {
    if (size > std::ssize(samples)) break;
    table.Append(samples.first(size).subspan(table.row_count()));
    v1::Measurement& measurement = *measurements.Add();
    FOREWARN_ASSIGN_OR_RETURN(measurement, Measure(table, settings, effort));
    Trim(measurement);
  }
  return absl::OkStatus();
}

absl::Status AddTrueCurves(const DataSet& data_set, const Effort& effort,
                           v1::DataSetRecord& record) {
  Table table(data_set.features);
  table.Append(CampaignOrder(data_set, 0));
  const v1::Settings settings =
      IsSmallEnoughForOptIn(data_set) ? WithAllLearners() : v1::Settings();
  FOREWARN_ASSIGN_OR_RETURN(*record.mutable_curves(),
                            MeasureTrueCurves(table, LearnersFor(settings), effort));
  for (v1::ReferenceCurve& curve : *record.mutable_curves()) {
    curve.set_data_set(data_set.name);
    RoundErrors(*curve.mutable_points());
  }
  return absl::OkStatus();
}

absl::Status AddCampaigns(const DataSet& data_set, const Effort& effort,
                          v1::DataSetRecord& record) {
  const auto add = [&](std::span<const int> checkpoints, const v1::Settings& settings) {
    const std::vector<v1::Sample> samples = CampaignOrder(data_set, record.campaigns_size());
    return MeasureCampaign(data_set.features, samples, checkpoints, settings, effort,
                           *record.add_campaigns()->mutable_measurements());
  };
  FOREWARN_RETURN_IF_ERROR(add(kCheckpoints, {}));
  while (record.campaigns_size() < kCampaigns) {
    FOREWARN_RETURN_IF_ERROR(add(std::span(kCheckpoints).first(kEarlyCheckpoints), {}));
  }
  if (!IsSmallEnoughForOptIn(data_set)) return absl::OkStatus();
  return add(kRbfCheckpoints, WithAllLearners());
}

absl::Status MeasureStretch(std::span<const v1::Feature> features,
                            std::span<const v1::Sample> samples, const Effort& effort,
                            v1::Stretch& stretch) {
  FOREWARN_RETURN_IF_ERROR(MeasureCampaign(features, samples.first(samples.size() - kNextSamples),
                                           kCheckpoints, {}, effort,
                                           *stretch.mutable_measurements()));
  Table table(features);
  table.Append(samples);
  FOREWARN_ASSIGN_OR_RETURN(
      *stretch.mutable_curves(),
      MeasureNextErrors(table, std::span(kCheckpoints).first(stretch.measurements_size()),
                        LearnersFor({}), effort));
  for (v1::ReferenceCurve& curve : *stretch.mutable_curves()) RoundErrors(*curve.mutable_points());
  return absl::OkStatus();
}

absl::Status AddStretches(const DataSet& data_set, const Effort& effort,
                          v1::DataSetRecord& record) {
  const size_t size = data_set.samples.size();
  if (!data_set.in_time_order || size < kNextSamples + kLeastSamples) return absl::OkStatus();
  const size_t count = std::clamp<size_t>(size / kStretchSpacing, 1, kMostStretches);
  for (size_t i = 0; i < count; ++i) {
    const auto rest = std::span(data_set.samples).subspan(i * size / count);
    FOREWARN_RETURN_IF_ERROR(
        MeasureStretch(data_set.features,
                       rest.first(std::min<size_t>(rest.size(), kLongestStretch + kNextSamples)),
                       effort, *record.add_stretches()));
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<v1::Sample> CampaignOrder(const DataSet& data_set, int campaign) {
  std::vector<v1::Sample> samples = data_set.samples;
  Random(DeriveSeed(samples.size(), campaign)).Shuffle(samples);
  return samples;
}

bool IsSmallEnoughForOptIn(const DataSet& data_set) {
  return data_set.samples.size() <= kMostRbfSamples && data_set.features.size() <= kMostRbfFeatures;
}

absl::StatusOr<v1::DataSetRecord> MeasureDataSet(const DataSet& data_set, const Effort& effort) {
  const auto is_picked = [](const v1::Sample& sample) { return IsPicked(sample.origin()); };
  if (std::ranges::any_of(data_set.samples, is_picked)) {
    // The calibration is of samples as the line made them.
    DataSet fair = data_set;
    std::erase_if(fair.samples, is_picked);
    return MeasureDataSet(fair, effort);
  }
  if (data_set.samples.size() < kLeastSamples) {
    return Invalid("{} has {} samples; calibrating needs at least {}", data_set.name,
                   data_set.samples.size(), kLeastSamples);
  }
  v1::DataSetRecord record;
  record.set_name(data_set.name);
  record.set_family(data_set.family.empty() ? data_set.name : data_set.family);
  record.set_protocol(kProtocol);
  record.set_sample_count(data_set.samples.size());
  FOREWARN_RETURN_IF_ERROR(AddTrueCurves(data_set, effort, record));
  FOREWARN_RETURN_IF_ERROR(AddCampaigns(data_set, effort, record));
  FOREWARN_RETURN_IF_ERROR(AddStretches(data_set, effort, record));
  return record;
}

}  // namespace forewarn
