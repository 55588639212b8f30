#include "server/forecast/inputs.h"

#include <gtest/gtest.h>

#include "server/calibration/calibrate.h"

namespace forewarn {
namespace {

// Stored coefficients mean something only while every input stays as the formula's name has it.
TEST(Inputs, AreThoseThatTheFormulaNames) {
  const std::vector<v1::DataSetRecord> records = ShippedRecords();
  double fingerprint = 0;
  for (const char* name : {"lot_labels_visible", "parity_bits", "lots_few", "random_narrow"}) {
    const v1::DataSetRecord& record = *std::ranges::find(records, name, &v1::DataSetRecord::name);
    const v1::Measurement& measurement = record.stretches().empty()
                                             ? record.campaigns(0).measurements(3)
                                             : record.stretches(0).measurements(3);
    for (Inputs& inputs : Inputs::Of(measurement, 5000)) {
      inputs.set_forecast(inputs.error() / 2);
      for (int i = 0; i < Inputs::kCapacity; ++i) fingerprint += inputs[i];
    }
  }
  EXPECT_STREQ(kFormula, "2");
  EXPECT_NEAR(fingerprint, 607.487, 1e-3)
      << "if an input has changed, and not the records, rename the formula and refit";
}

}  // namespace
}  // namespace forewarn
