#pragma once

#include <string>

#include "client/views/terminal.h"
#include "forewarn/v1/classifier.pb.h"

namespace forewarn::views {

// Which classifier it is and what it is expected to do, in a few sentences.
std::string DescribePromise(const v1::Promise& promise);

std::string ValidationText(const v1::ValidateResponse& validation, const Terminal& terminal);

}  // namespace forewarn::views
