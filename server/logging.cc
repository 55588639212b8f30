#include "server/logging.h"

#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

#include "absl/strings/match.h"

namespace forewarn {
namespace {

class JsonMessage : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg& entry, const std::tm& /*time*/,
              spdlog::memory_buf_t& line) override {
    line.append(nlohmann::json(std::string(entry.payload.begin(), entry.payload.end()))
                    .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }

  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<JsonMessage>();
  }
};

}  // namespace

void SetUpLogging(const std::string& level, bool json) {
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
  formatter->add_flag<JsonMessage>('*').set_pattern(
      json ? R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l","message":%*})" : "%Y-%m-%dT%T.%eZ %l %v");
  spdlog::set_default_logger(spdlog::stderr_logger_mt("forewarn"));
  spdlog::set_formatter(std::move(formatter));
  spdlog::set_level(spdlog::level::from_str(level));
  // These report what callers did wrong, which the callers are told and could flood the log with.
  gpr_set_log_function([](gpr_log_func_args* entry) {
    // After a failed assertion gRPC aborts, and this is all that says why.
    const bool fatal = absl::StartsWithIgnoreCase(entry->message, "assertion failed");
    spdlog::log(fatal ? spdlog::level::critical : spdlog::level::debug, "gRPC: {}", entry->message);
  });
  google::protobuf::SetLogHandler([](google::protobuf::LogLevel severity, const char*, int,
                                     const std::string& message) {
    const bool fatal = severity == google::protobuf::LOGLEVEL_FATAL;
    spdlog::log(fatal ? spdlog::level::critical : spdlog::level::debug, "protobuf: {}", message);
  });
}

}  // namespace forewarn
