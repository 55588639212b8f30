#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "client/cli/client.h"
#include "client/cli/context.h"
#include "client/cli/options.h"

// What the commands that change a station have in common.
namespace forewarn::cli {

struct CorrectionOptions {
  void Declare(OptionList& list);

  std::string reason;
  bool wait = false;
};

// Corrects samples and prints how many changed, after `done`, a verb such as "Relabelled".
absl::Status CorrectAndPrint(const Context& context, const Client& client,
                             const CorrectionOptions& options, v1::CorrectSamplesRequest request,
                             std::string_view done);

// Updates a station and prints its new state. With `wait`, that includes the new verdict.
absl::Status UpdateAndPrint(const Context& context, const Client& client,
                            const v1::UpdateStationRequest& request, bool wait);

}  // namespace forewarn::cli
