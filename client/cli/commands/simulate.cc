#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output.h"
#include "client/cli/output_file.h"
#include "client/cli/progress.h"
#include "client/cli/setting_options.h"
#include "client/cli/shared_options.h"
#include "client/files/export_writer.h"
#include "client/simulator/simulator.h"
#include "common/number_format.h"
#include "common/status_macros.h"
#include "forewarn/v1/ingest.pb.h"

namespace forewarn::cli {
namespace {

struct SimulateOptions {
  void Declare(OptionList& list) {
    list.AddCount("--samples", Into(simulation.sample_count), "How many (default: 1000)");
    list.AddCount("--rules", Into(simulation.rule_set), "1, the simplest, to 4 (default: 1)");
    list.AddCount("--features", Into(simulation.feature_count), "17 or 74 (default: 17)");
    list.AddRate("--noise", Into(simulation.operator_noise),
                 "The share of labels given by tossing a coin (default: 0)");
    list.AddList("--withhold", simulation.withheld,
                 "Features to leave out, or size, contrast, shape, position, count");
    AddSeed(list, Into(simulation.seed));
    AddOutput(list, output, "Default: standard output");
  }

  SimulationOptions simulation;
  std::string output;
};

absl::StatusOr<Simulation> SimulateWithProgress(const SimulateOptions& options) {
  // In a pipe, the command that reads the samples has the terminal.
  std::optional<Progress> progress;
  if (!options.output.empty()) progress.emplace("Simulating");
  return Simulate(options.simulation);
}

absl::Status WriteSimulation(const Context& context, const SimulateOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const auto file, OutputFile::Open(options.output));
  FOREWARN_ASSIGN_OR_RETURN(const Simulation simulation, SimulateWithProgress(options));
  if (context.json && options.output.empty()) {
    v1::Batch batch;
    for (const v1::Feature& feature : simulation.features) {
      batch.add_numeric_features(feature.name());
    }
    batch.mutable_samples()->Add(simulation.samples.begin(), simulation.samples.end());
    PrintJson(batch);
    return absl::OkStatus();
  }
  std::string line;
  for (const v1::Feature& feature : simulation.features) line += CsvText(feature.name()) + ',';
  FOREWARN_RETURN_IF_ERROR(file->Write(line + "label\n"));
  for (const v1::Sample& sample : simulation.samples) {
    line.clear();
    AppendValuesAndLabel(simulation.features, sample, line);
    FOREWARN_RETURN_IF_ERROR(file->Write(line));
  }
  FOREWARN_RETURN_IF_ERROR(file->Finish());
  file->Announce(context, Counted(std::ssize(simulation.samples), "sample"));
  return absl::OkStatus();
}

}  // namespace

Command SimulateCommand() {
  return {.name = "simulate",
          .summary = "Make up surface-inspection samples, as CSV",
          .details =
              "Features are measured from 128 x 128 images of random flaws, which rules label good "
              "or bad.",
          .example = "simulate --samples 1000 --rules 2 | forewarn analyze - --target-error 10%",
          .define = Runs(WriteSimulation)};
}

}  // namespace forewarn::cli
