#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output.h"
#include "client/cli/shared_options.h"
#include "client/views/sections.h"
#include "common/status_macros.h"

namespace forewarn::cli {
namespace {

struct CompareOptions {
  void Declare(OptionList& list) {
    AddStation(list, station);
    list.AddTexts("LEARNER", learners, "The two learners").Required().Exactly(2);
  }

  std::string station;
  std::vector<std::string> learners;
};

absl::Status Compare(const Context& context, const CompareOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  auto request = About<v1::CompareLearnersRequest>(options.station);
  request.set_first_learner(options.learners[0]);
  request.set_second_learner(options.learners[1]);
  FOREWARN_ASSIGN_OR_RETURN(const auto response, client.Call(request));
  const v1::Comparison& comparison = response.comparison();
  const views::Terminal& terminal = StandardOutput();
  const std::vector<const v1::LearnerForecast*> learners(comparison.learners().pointer_begin(),
                                                         comparison.learners().pointer_end());
  PrintResult(context, comparison,
              terminal.Paragraph(comparison.message()) + '\n' +
                  terminal.Table(views::ListLearners(learners)));
  return absl::OkStatus();
}

}  // namespace

Command CompareCommand() {
  return {.name = "compare",
          .summary = "Say which of two learners ends up better",
          .details = "`forewarn show` lists the learners' names.",
          .example = "compare line1 decision_tree svm",
          .define = Runs(Compare)};
}

}  // namespace forewarn::cli
