#include "server/forecast/record.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/forecast/curve.h"
#include "server/forecast/measure.h"
#include "server/table/groups.h"
#include "server/table/random.h"

namespace forewarn {
namespace {

constexpr int kLeastSamples = 500;
constexpr int kCampaigns = 3;

// Every campaign has the early checkpoints. The later ones cost the most and vary the least, so
// only the first campaign has them.
constexpr int kCheckpoints[] = {100, 200,  300,  400,  500,  600,  700, 800,
                                900, 1000, 1400, 2000, 2800, 4000, 8000};
constexpr int kLastEarlyCheckpoint = 1000;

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
                                             const Effort& effort) {
  const std::vector<v1::Sample> samples = CampaignOrder(data_set, number);
  Table table(data_set.features);
  v1::Campaign campaign;
  for (const int size : kCheckpoints) {
    if (size > std::ssize(samples) || (number > 0 && size > kLastEarlyCheckpoint)) break;
    table.Append(std::span(samples).first(size).subspan(table.row_count()));
    auto measurement = MeasureForCalibration(table, effort);
    if (!measurement.ok()) return measurement.status();
    Round(*measurement);
    // A record holds nothing of the samples, not even their labels.
    for (v1::ClassCount& count : *measurement->mutable_classes()) count.clear_label();
    *campaign.add_measurements() = *std::move(measurement);
  }
  return campaign;
}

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

bool IsSane(const v1::Measurement& measurement) {
  return measurement.part_count() > 0 && measurement.part_count() <= measurement.sample_count() &&
         !measurement.classes().empty() && AreSane(measurement.signals()) &&
         std::ranges::equal(measurement.learners(), StandardLearners(),
                            [](const v1::LearnerMeasurement& learner, const LearnerKind& kind) {
                              return learner.learner() == kind.name && IsRate(learner.error()) &&
                                     IsRate(learner.bias()) && IsRate(learner.variance()) &&
                                     AreSane(learner.signals()) && IsCurve(learner.curve());
                            });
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

bool GetsRbfCurve(const DataSet& data_set) {
  return data_set.samples.size() <= kMostRbfSamples && data_set.features.size() <= kMostRbfFeatures;
}

absl::StatusOr<std::vector<v1::ReferenceCurve>> MeasureTrueCurves(const DataSet& data_set,
                                                                  const Effort& effort) {
  Table table(data_set.features);
  table.Append(CampaignOrder(data_set, 0));
  const std::vector<Row> leaders = FindGroupLeaders(table);
  const auto learners = GetsRbfCurve(data_set) ? AllLearners() : StandardLearners();
  std::vector<v1::ReferenceCurve> curves(learners.size());
  for (size_t l = 0; l < learners.size(); ++l) {
    curves[l].set_data_set(data_set.name);
    curves[l].set_learner(std::string(learners[l].name));
  }
  for (const int size : TrueCurveSizes(table.row_count())) {
    auto points = MeasureCurvePoints(table, leaders, size, learners, DeriveSeed(1, size), effort);
    if (!points.ok()) return points.status();
    for (size_t l = 0; l < learners.size(); ++l) {
      (*points)[l].set_error(Rounded((*points)[l].error()));
      *curves[l].add_points() = (*points)[l];
    }
  }
  return curves;
}

absl::StatusOr<v1::DataSetRecord> MeasureDataSet(const DataSet& data_set, const Effort& effort) {
  if (data_set.samples.size() < kLeastSamples) {
    return absl::InvalidArgumentError(absl::StrCat(data_set.name, " has ", data_set.samples.size(),
                                                   " samples; calibrating needs at least ",
                                                   kLeastSamples));
  }
  v1::DataSetRecord record;
  record.set_name(data_set.name);
  record.set_family(data_set.family.empty() ? data_set.name : data_set.family);
  record.set_protocol(kProtocol);
  record.set_sample_count(data_set.samples.size());
  const auto curves = MeasureTrueCurves(data_set, effort);
  if (!curves.ok()) return curves.status();
  record.mutable_curves()->Assign(curves->begin(), curves->end());
  for (int number = 0; number < kCampaigns; ++number) {
    auto campaign = MeasureCampaign(data_set, number, effort);
    if (!campaign.ok()) return campaign.status();
    *record.add_campaigns() = *std::move(campaign);
  }
  return record;
}

absl::Status CheckRecord(const v1::DataSetRecord& record) {
  const auto refuse = [&](const std::string& fault) {
    return absl::InvalidArgumentError(
        absl::StrCat("the record of '", record.name(), "' ", fault, "; measure it again"));
  };
  if (record.protocol() != kProtocol) {
    return refuse(absl::StrCat("has the protocol '", record.protocol(), "', not ", kProtocol));
  }
  if (record.name().empty() || record.family().empty()) return refuse("lacks a name or a family");
  const auto learners =
      record.curves_size() > std::ssize(StandardLearners()) ? AllLearners() : StandardLearners();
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
      if (!IsSane(measurement) || measurement.sample_count() <= size ||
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
