#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "client/cli/context.h"
#include "client/views/terminal.h"

namespace google::protobuf {
class Message;
}

// Results go to standard output, and everything else to standard error.
namespace forewarn::cli {

const views::Terminal& StandardOutput();
const views::Terminal& StandardError();

// Users' text in it must have passed through views::Printable.
void Print(std::string_view text);

// The message as JSON with --json, and otherwise the text.
void PrintResult(const Context& context, const google::protobuf::Message& message,
                 std::string_view text);

// The same with a table, or with a remark in place of one that has no rows.
void PrintListing(const Context& context, const google::protobuf::Message& message,
                  const views::Listing& listing, std::string_view if_empty);

// On one line unless standard output is a terminal.
void PrintJson(const google::protobuf::Message& message);

// For a remark that belongs to the one before it.
inline constexpr int kDetailIndent = 2;

// A remark on standard error.
void Tell(std::string_view text, int indent = 0);

// Tells of the failure that ends the program.
void TellFailure(const std::string& message);

// Tells of a failure that does not end the command.
void WarnIf(const absl::Status& status);

}  // namespace forewarn::cli
