#pragma once

#include <span>
#include <vector>

#include "forewarn/v1/calibration.pb.h"

namespace forewarn {

// The plans that are calibrated.
inline constexpr int kHorizons[] = {1000, 2000, 5000, 10000, 20000};

using Measurements = google::protobuf::RepeatedPtrField<v1::Measurement>;

// A recorded checkpoint, a plan, and how that plan turned out. It points into the record.
struct Outcome {
  const v1::DataSetRecord* record = nullptr;
  // A shuffled campaign, or a stretch in production order.
  const Measurements* campaign = nullptr;
  bool in_order = false;
  const v1::Measurement* measurement = nullptr;
  // Numbers the record's family, from 0.
  int family = 0;
  int planned_samples = 0;
  // Each measured learner's true final error, and the lowest of them.
  std::vector<double> final_errors;
  double best_error = 0;
  // Its share in a fit, which keeps a family of many data sets from outvoting the others.
  double weight = 0;
};

// Whether the plan is the one that most figures are for: the default one, or 2,000 samples in
// production order, or else as many as there are.
bool HasUsualPlan(const Outcome& outcome);

// Whether the outcome is one that a calibration's accuracy figures cover: a real data set's, with
// the standard learners, for its usual plan or, if it is shuffled, the first or last horizon.
bool IsPublished(const Outcome& outcome);

// For every checkpoint in the records, which must be valid: the plan of stopping there, and each
// horizon and usual plan beyond it that the data set reaches. They come by family.
std::vector<Outcome> ListOutcomes(std::span<const v1::DataSetRecord> records);

}  // namespace forewarn
