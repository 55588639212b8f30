// Whoever retracts or relabels the samples that the learners get wrong lowers the measured error,
// whether or not those labels were wrong. This measures by how much.

#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "forewarn/v1/measurement.pb.h"
#include "forewarn/v1/sample.pb.h"
#include "forewarn/v1/settings.pb.h"
#include "server/estimation/effort.h"
#include "server/table/table.h"

namespace forewarn {

struct CorrectedSample {
  // With the label and the origin that it had at first.
  v1::Sample sample;
  // Empty if it no longer tests.
  std::string present_label;
  // Whether it arrived after the table's first fresh row.
  bool fresh = false;
};

// The corrections among a table's samples, or a random choice of them.
struct Corrections {
  std::vector<CorrectedSample> samples;
  // How many of the table's rows each of those stands for.
  double weight = 1;
  // The rows from this one on arrived after nearly all corrections were made.
  Row first_fresh_row = 0;
  // For the message: all the corrections.
  int count = 0;
};

// Sets or clears the measurement's CorrectionEffect. That takes two fits of its best learner, and
// none without corrections. Fails only by being cancelled.
absl::Status AddCorrectionEffect(const Table& table, const Corrections& corrections,
                                 const v1::Settings& settings, const Effort& effort,
                                 v1::Measurement& measurement);

}  // namespace forewarn
