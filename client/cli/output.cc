#include "client/cli/output.h"

#include <google/protobuf/util/json_util.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace forewarn::cli {

const views::Terminal& StandardOutput() {
  static const views::Terminal terminal = views::Terminal::Of(STDOUT_FILENO);
  return terminal;
}

const views::Terminal& StandardError() {
  static const views::Terminal terminal = views::Terminal::Of(STDERR_FILENO);
  return terminal;
}

void Print(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

void PrintJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = StandardOutput().interactive;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string json;
  // It fails only on a time out of range, which the server never stores.
  if (!google::protobuf::util::MessageToJsonString(message, &json, options).ok()) std::abort();
  Print(json.ends_with('\n') ? json : json + '\n');
}

void PrintResult(const Context& context, const google::protobuf::Message& message,
                 std::string_view text) {
  context.json ? PrintJson(message) : Print(text);
}

void PrintListing(const Context& context, const google::protobuf::Message& message,
                  const views::Listing& listing, std::string_view if_empty) {
  if (listing.rows.empty()) Tell(if_empty);
  PrintResult(context, message, listing.rows.empty() ? "" : StandardOutput().Table(listing));
}

void Tell(std::string_view text, int indent) {
  std::fputs(StandardError().Paragraph(text, indent).c_str(), stderr);
}

void TellFailure(const std::string& message) { Tell("forewarn: " + message); }

void WarnIf(const absl::Status& status) {
  if (!status.ok()) Tell("Warning: " + std::string{status.message()});
}

}  // namespace forewarn::cli
