#include "server/calibration/record.h"

#include <algorithm>
#include <cmath>

#include "common/invalid.h"
#include "common/random.h"
#include "common/status_macros.h"
#include "server/measure/curve.h"
#include "server/measure/learner_choice.h"
#include "server/measure/measure.h"
#include "server/table/groups.h"

namespace forewarn {
namespace {

constexpr int kLeastSamples = 500;
constexpr int kCampaigns = 3;

// The later checkpoints cost the most and vary the least, so only the first campaign has them.
constexpr int kCheckpoints[] = {100, 200,  300,  400,  500,  600,  700, 800,
                                900, 1000, 1400, 2000, 2800, 4000, 8000};
constexpr size_t kEarlyCheckpoints = 10;

// A further, short campaign has rbf_svm on, so that the others stay as most stations are.
constexpr int kRbfCheckpoints[] = {100, 300, 500, 1000};

// rbf_svm's time grows with the square of the samples.
constexpr size_t kMostRbfSamples = 4200;
constexpr size_t kMostRbfFeatures = 100;

// Far finer than any measurement's noise. Records of such numbers pack into a third of the space.
double Rounded(double value) { return std::ldexp(std::round(std::ldexp(value, 16)), -16); }

void Round(v1::Measurement& measurement) {
  for (auto& signal : *measurement.mutable_signals()) signal.second = Rounded(signal.second);
  for (v1::LearnerMeasurement& learner : *measurement.mutable_learners()) {
    learner.set_error(Rounded(learner.error()));
    learner.set_bias(Rounded(learner.bias()));
    learner.set_variance(Rounded(learner.variance()));
    for (auto& signal : *learner.mutable_signals()) signal.second = Rounded(signal.second);
    for (v1::CurvePoint& point : *learner.mutable_curve()) point.set_error(Rounded(point.error()));
  }
}

absl::StatusOr<v1::Campaign> MeasureCampaign(const DataSet& data_set, int number,
                                             std::span<const int> checkpoints,
                                             const v1::Settings& settings, const Effort& effort) {
  const std::vector<v1::Sample> samples = CampaignOrder(data_set, number);
  Table table(data_set.features);
  v1::Campaign campaign;
  for (const int size : checkpoints) {
    if (size > std::ssize(samples)) break;
    table.Append(std::span(samples).first(size).subspan(table.row_count()));
    v1::Measurement& measurement = *campaign.add_measurements();
    FOREWARN_ASSIGN_OR_RETURN(measurement, MeasureForCalibration(table, settings, effort));
    Round(measurement);
    // A record holds nothing of the samples, not even their labels.
    for (v1::ClassCount& count : *measurement.mutable_classes()) count.clear_label();
  }
  return campaign;
}

absl::StatusOr<std::vector<v1::ReferenceCurve>> MeasureTrueCurves(const DataSet& data_set,
                                                                  const Effort& effort) {
  Table table(data_set.features);
  table.Append(CampaignOrder(data_set, 0));
  const std::vector<Row> group_of = FindGroups(table);
  const auto learners =
      LearnersFor(IsSmallEnoughForOptIn(data_set) ? WithAllLearners() : v1::Settings());
  std::vector<v1::ReferenceCurve> curves(learners.size());
  for (size_t l = 0; l < learners.size(); ++l) {
    curves[l].set_data_set(data_set.name);
    curves[l].set_learner(std::string(learners[l].name));
  }
  for (const int size : TrueCurveSizes(table.row_count())) {
    FOREWARN_ASSIGN_OR_RETURN(
        std::vector<v1::CurvePoint> points,
        MeasureCurvePoints(table, group_of, size, learners, DeriveSeed(1, size), effort));
    for (size_t l = 0; l < learners.size(); ++l) {
      points[l].set_error(Rounded(points[l].error()));
      *curves[l].add_points() = points[l];
    }
  }
  return curves;
}

}  // namespace

std::vector<v1::Sample> CampaignOrder(const DataSet& data_set, int campaign) {
  std::vector<v1::Sample> samples = data_set.samples;
  Random(DeriveSeed(samples.size(), campaign)).Shuffle(samples);
  return samples;
}

// Curves are smooth at the large sizes, which take most of the time, so every other one will do.
std::vector<int> TrueCurveSizes(int sample_count) {
  const int last = sample_count - (sample_count + 9) / 10;
  std::vector<int> sizes = CurveSizes(sample_count);
  std::erase_if(sizes, [&](int size) {
    return size * 1.2 > last || (size > 2048 && (size & (size - 1)) != 0);
  });
  sizes.push_back(last);
  return sizes;
}

bool IsSmallEnoughForOptIn(const DataSet& data_set) {
  return data_set.samples.size() <= kMostRbfSamples && data_set.features.size() <= kMostRbfFeatures;
}

absl::StatusOr<v1::DataSetRecord> MeasureDataSet(const DataSet& data_set, const Effort& effort) {
  if (data_set.samples.size() < kLeastSamples) {
    return Invalid("{} has {} samples; calibrating needs at least {}", data_set.name,
                   data_set.samples.size(), kLeastSamples);
  }
  v1::DataSetRecord record;
  record.set_name(data_set.name);
  record.set_family(data_set.family.empty() ? data_set.name : data_set.family);
  record.set_protocol(kProtocol);
  record.set_sample_count(data_set.samples.size());
  FOREWARN_ASSIGN_OR_RETURN(const auto curves, MeasureTrueCurves(data_set, effort));
  record.mutable_curves()->Assign(curves.begin(), curves.end());
  for (int number = 0; number < kCampaigns; ++number) {
    const auto checkpoints =
        std::span(kCheckpoints).first(number == 0 ? std::size(kCheckpoints) : kEarlyCheckpoints);
    FOREWARN_ASSIGN_OR_RETURN(*record.add_campaigns(),
                              MeasureCampaign(data_set, number, checkpoints, {}, effort));
  }
  if (IsSmallEnoughForOptIn(data_set)) {
    const v1::Settings settings = WithAllLearners();
    FOREWARN_ASSIGN_OR_RETURN(
        *record.add_campaigns(),
        MeasureCampaign(data_set, kCampaigns, kRbfCheckpoints, settings, effort));
  }
  return record;
}

}  // namespace forewarn
