#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/output_file.h"
#include "client/cli/progress.h"
#include "client/files/export_writer.h"
#include "common/status_macros.h"
#include "forewarn/v1/ingest.pb.h"

namespace forewarn::cli {
namespace {

absl::StatusOr<Simulation> Run(const Arguments& arguments) {
  // In a pipe, the command that reads the samples has the terminal.
  std::optional<Progress> progress;
  if (!arguments.output.empty()) progress.emplace("Simulating");
  SimulationOptions options = arguments.simulation;
  options.seed = arguments.settings.seed();
  return Simulate(options);
}

}  // namespace

absl::Status WriteSimulation(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const auto file, OutputFile::Open(arguments.output));
  FOREWARN_ASSIGN_OR_RETURN(const Simulation simulation, Run(arguments));
  if (arguments.json && arguments.output.empty()) {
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
  file->Announce(arguments, Counted(std::ssize(simulation.samples), "sample"));
  return absl::OkStatus();
}

}  // namespace forewarn::cli
