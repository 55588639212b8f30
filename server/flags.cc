#include "server/flags.h"

#include <CLI/CLI.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "common/address.h"

namespace forewarn {
namespace {

void DeclareServerFlags(CLI::App& app, ServerFlags& flags) {
  app.name("forewarn-server");
  app.description("Takes labelled samples over gRPC and forecasts whether labelling will pay off");
  ServerOptions& server = flags.server;
  server.listen = kDefaultAddress;
  server.database = "forewarn.db";
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.add_option("--listen", server.listen, "Where to serve; any address but loopback needs TLS")
      ->type_name("HOST:PORT")
      ->default_str(kDefaultAddress)
      ->check([](const std::string& address) { return address.empty() ? "it is empty" : ""; });
  app.add_option("--db", server.database, "The SQLite file, created if need be")
      ->type_name("FILE")
      ->default_str(server.database);
  app.add_option("--threads", server.threads, "Cores for checkpoints (default: all)")
      ->check(CLI::Range(1, 1024));
  app.add_option("--cache-mib", flags.cache_mib, "Memory for classifiers and idle stations' tables")
      ->capture_default_str()
      ->check(CLI::Range(0, 1 << 20));
  app.add_option("--overdue-seconds", flags.overdue_seconds, "When a pending checkpoint is overdue")
      ->capture_default_str()
      ->check(CLI::Range(0, 1 << 24));
  app.add_option("--tls-cert", server.tls_certificate, "A PEM certificate; turns on TLS and tokens")
      ->type_name("FILE");
  app.add_option("--tls-key", server.tls_key, "Its PEM key")->type_name("FILE");
  app.add_flag("--self-signed", server.self_signed,
               "Turn on TLS and tokens with server.crt, created beside the database");
  app.add_option("--tls-names", server.tls_names, "More host names and addresses for server.crt")
      ->type_name("A,B")
      ->delimiter(',')
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  app.add_flag("--new-admin-token", server.new_admin_token,
               "Replace a lost admin.token, beside the database");
  app.add_option("--health-listen", server.health_listen,
                 "Also answer health checks here, without TLS")
      ->type_name("HOST:PORT");
  app.add_option("--metrics-listen", server.metrics_listen, "Serve Prometheus metrics here")
      ->type_name("HOST:PORT");
  app.add_option("--log-level", flags.log_level, "The least serious lines to log")
      ->capture_default_str()
      ->check(CLI::IsMember({"debug", "info", "warning", "error"}));
  app.add_flag("--log-json", flags.log_json, "Log JSON lines");
  app.add_flag("--check-health", flags.check_health,
               "Serve nothing; exit 0 if the server at --health-listen, or else --listen, is well");
  for (CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr()) continue;
    option->envname(
        "FOREWARN_" +
        absl::StrReplaceAll(absl::AsciiStrToUpper(option->get_single_name()), {{"-", "_"}}));
  }
  app.set_version_flag("--version", "forewarn-server " FOREWARN_VERSION);
  app.footer(
      "Example:\n  forewarn-server --listen 0.0.0.0:50051 --db /var/lib/forewarn/forewarn.db "
      "--self-signed");
}

}  // namespace

std::shared_ptr<CLI::App> ServerCommandLine(ServerFlags& flags) {
  auto app = std::make_shared<CLI::App>();
  DeclareServerFlags(*app, flags);
  return app;
}

std::optional<int> ParseServerFlags(int argc, const char* const* argv, ServerFlags& flags) {
  const std::shared_ptr<CLI::App> app = ServerCommandLine(flags);
  CLI11_PARSE(*app, argc, argv);
  flags.server.cache_bytes = flags.cache_mib << 20;
  flags.server.overdue_after = std::chrono::seconds(flags.overdue_seconds);
  return std::nullopt;
}

}  // namespace forewarn
