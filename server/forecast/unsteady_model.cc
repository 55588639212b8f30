#include "server/forecast/unsteady_model.h"

#include <algorithm>

#include "common/status_macros.h"
#include "server/forecast/forward_errors.h"
#include "server/measure/forward_tests.h"

namespace forewarn {

absl::StatusOr<UnsteadyModel> UnsteadyModel::Load(const v1::Calibration& calibration) {
  UnsteadyModel model;
  FOREWARN_ASSIGN_OR_RETURN(model.shift_, Formula::Find(calibration, kUnsteadyShift));
  FOREWARN_ASSIGN_OR_RETURN(model.below_, Formula::Find(calibration, kUnsteadyBelow));
  FOREWARN_ASSIGN_OR_RETURN(model.above_, Formula::Find(calibration, kUnsteadyAbove));
  return model;
}

void UnsteadyModel::Apply(const v1::Measurement& measurement, ErrorBands& bands) const {
  const auto widen = [&](int learner, Band& band) {
    const Inputs& inputs = bands.inputs[learner];
    band.center = inputs.forecast();
    // The line may stay as it is now, so the lower bound stays at or below the latest quarter's
    // error.
    const std::vector<Tally> quarters = PeriodErrors(measurement, learner, kBlocksPerQuarter);
    const double latest = quarters.empty() ? band.center : Stabilize(quarters.back().rate());
    band.below = std::max({band.below, bands.widening * below_(inputs), band.center - latest});
    band.above = std::max(band.above, bands.widening * above_(inputs));
  };
  for (int l = 0; l < measurement.learners_size(); ++l) {
    bands.inputs[l].set_forecast(bands.inputs[l].forecast() + shift_(bands.inputs[l]));
    widen(l, bands.learners[l]);
  }
  widen(bands.BestLearner(), bands.best);
}

}  // namespace forewarn
