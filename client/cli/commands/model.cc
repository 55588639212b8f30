#include <string>

#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output.h"
#include "client/cli/results.pb.h"
#include "client/cli/save_model.h"
#include "client/cli/shared_options.h"

namespace forewarn::cli {
namespace {

struct ModelOptions {
  void Declare(OptionList& list) {
    AddStation(list, station);
    list.AddPath("-o,--output", output, "The ONNX file; - is standard output")
        .ValueName("FILE")
        .Required();
    AddLearner(list, learner);
  }

  std::string station;
  std::string output;
  std::string learner;
};

absl::Status WriteModel(const Context& context, const ModelOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  FOREWARN_ASSIGN_OR_RETURN(const auto file, OutputFile::Open(options.output));
  FOREWARN_RETURN_IF_ERROR(client.WaitForVerdict(options.station).status());
  auto request = About<v1::ExportModelRequest>(options.station);
  request.set_learner(options.learner);
  SavedModel saved;
  FOREWARN_ASSIGN_OR_RETURN(*saved.mutable_promise(), SaveModel(client, request, *file));
  if (!context.json) file->Announce(context, "the classifier");
  if (!context.json || options.output == "-") return absl::OkStatus();
  saved.set_path(views::Printable(options.output));
  saved.set_learner(saved.promise().learner());
  PrintJson(saved);
  return absl::OkStatus();
}

}  // namespace

Command ModelCommand() {
  return {.name = "model",
          .summary = "Save the station's classifier as an ONNX file",
          .details =
              "The file gives the labels that predict gives. If the recommended learner cannot be "
              "saved, "
              "it holds the best of boosting, kernel_machine, random_forest, bagging and "
              "decision_tree, with that one's own threshold and bounds.",
          .example = "model line1 -o line1.onnx",
          .define = Runs(WriteModel)};
}

}  // namespace forewarn::cli
