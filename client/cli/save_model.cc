#include "client/cli/save_model.h"

#include <fmt/core.h>

#include "client/cli/output.h"
#include "client/cli/progress.h"
#include "client/views/classifier_text.h"

namespace forewarn::cli {

absl::StatusOr<v1::Promise> SaveModel(const Client& client, const v1::ExportModelRequest& request,
                                      OutputFile& file) {
  v1::Promise promise;
  {
    const Progress progress("Training the classifier");
    FOREWARN_ASSIGN_OR_RETURN(
        promise, client.ExportModel(
                     request, [&file](const std::string& chunk) { return file.Write(chunk); }));
    FOREWARN_RETURN_IF_ERROR(file.Finish());
  }
  if (request.learner().empty() && promise.learner() != promise.recommended_learner()) {
    Tell(fmt::format("{} cannot be saved, so this is the best learner that can.",
                     promise.recommended_learner()));
  }
  Tell(views::DescribePromise(promise));
  return promise;
}

}  // namespace forewarn::cli
