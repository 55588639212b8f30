#include <fmt/core.h>
#include <sys/resource.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <nlohmann/json.hpp>
#include <sstream>

#include "absl/strings/str_replace.h"
#include "common/file.h"
#include "server/flags.h"
#include "storage/sql.h"
#include "tests/service/fixture.h"

namespace forewarn {
namespace {

struct Finished {
  int status;
  std::string output;
};

Finished Shell(const std::string& command) {
  FILE* pipe = popen((command + " 2>&1").c_str(), "r");
  std::string output;
  for (int byte = 0; (byte = std::fgetc(pipe)) != EOF;) output += static_cast<char>(byte);
  return {pclose(pipe), output};
}

std::string Between(const std::string& text, const std::string& before, const std::string& after) {
  const size_t begin = text.find(before) + before.size();
  return text.substr(begin, text.find(after, begin) - begin);
}

int CheckHealth(const std::string& variable) {
  return Shell(fmt::format("{} '{}' --check-health", variable, FOREWARN_SERVER_PATH)).status;
}

std::string Scrape(const ServerProcess& server) {
  return Shell(fmt::format("no_proxy='*' '{}' -c 'from urllib.request import urlopen as u; "
                           "print(u(\"http://{}/metrics\").read().decode())'",
                           FOREWARN_PYTHON, Between(server.log(), "metrics on ", "\n")))
      .output;
}

using OperationsTest = ServiceTest;

TEST_F(OperationsTest, HealthCheckWorksWithAndWithoutTls) {
  const std::string listen = "FOREWARN_LISTEN=" + server.address();
  EXPECT_EQ(CheckHealth(listen), 0);
  server.set_flags({"--self-signed"});
  Restart();
  EXPECT_EQ(CheckHealth(listen), 0);
  EXPECT_EQ(CheckHealth("FOREWARN_SELF_SIGNED=1 " + listen), 0);
  // No certificate of the server's names this address.
  server.set_flags({"--self-signed", "--listen", "127.0.0.2:0"});
  Restart();
  EXPECT_EQ(CheckHealth("FOREWARN_LISTEN=" + server.address()), 0);
  server.Stop();
  EXPECT_NE(CheckHealth("FOREWARN_LISTEN=" + server.address()), 0);
}

TEST(FlagsTest, EachIsAlsoAVariable) {
  ServerFlags flags;
  const std::shared_ptr<CLI::App> command_line = ServerCommandLine(flags);
  CLI::App& app = *command_line;
  for (const CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr() || option == app.get_version_ptr()) continue;
    EXPECT_TRUE(option->get_envname().starts_with("FOREWARN_")) << option->get_name();
  }
  EXPECT_EQ(app.get_option("--tls-names")->get_envname(), "FOREWARN_TLS_NAMES");
}

TEST_F(OperationsTest, HealthIsAlsoServedWithoutTlsButNothingElseIs) {
  server.set_flags({"--self-signed", "--health-listen", "127.0.0.1:0"});
  Restart();
  Connection probe;
  probe.address = Between(server.log(), "health checks on ", "\n");
  EXPECT_EQ(CheckHealth("FOREWARN_HEALTH_LISTEN=" + probe.address), 0);
  EXPECT_TRUE(Fails(Api(probe).Call(&Stub::ListStations, ""), Code::kUnimplemented));
}

TEST_F(OperationsTest, MetricsAreOffUnlessAskedFor) {
  EXPECT_FALSE(Mentions(server.log(), "metrics"));
  server.set_flags({"--metrics-listen", "127.0.0.1:0"});
  Restart();
  Must(api.Create("a \"b\""));
  Must(api.Add("a \"b\"", ToySamples(7)));
  const std::string metrics = Scrape(server);
  for (const char* line : {R"(forewarn_station_verdict{station="line",verdict="TOO_EARLY"} 1)",
                           R"(forewarn_station_checkpoint_state{station="line",state="CURRENT"} 1)",
                           R"(forewarn_station_samples{station="a \"b\""} 7)",
                           R"(forewarn_samples_total{outcome="accepted"} 7)"}) {
    EXPECT_TRUE(Mentions(metrics, line));
  }
}

TEST_F(OperationsTest, FailedReadIsAMetricAndKeepsTheStationsSeries) {
  server.set_flags({"--metrics-listen", "127.0.0.1:0"});
  Restart();
  EXPECT_TRUE(Mentions(Scrape(server), "\nforewarn_database_readable 1"));
  Sql outsider(server.database(), SQLite::OPEN_READWRITE);
  outsider.Run("ALTER TABLE verdicts RENAME TO hidden");
  const std::string metrics = Scrape(server);
  EXPECT_TRUE(Mentions(metrics, "\nforewarn_database_readable 0"));
  EXPECT_TRUE(
      Mentions(metrics, R"(forewarn_station_verdict{station="line",verdict="TOO_EARLY"} 1)"));
  EXPECT_TRUE(Mentions(server.log(), "metrics cannot be read"));
  outsider.Run("ALTER TABLE hidden RENAME TO verdicts");
  EXPECT_TRUE(Mentions(Scrape(server), "\nforewarn_database_readable 1"));
}

TEST_F(OperationsTest, JsonLogKeepsNamesAsText) {
  server.set_flags({"--log-json"});
  Restart();
  Must(api.Create("a\"}{"));
  Must(api.Add("a\"}{", ToySamples(100)));
  api.Wait("a\"}{");
  server.Stop();
  std::istringstream log(server.log());
  std::string messages;
  for (std::string line; std::getline(log, line);) {
    messages += nlohmann::json::parse(line).at("message").get<std::string>();
  }
  EXPECT_TRUE(Mentions(messages, R"(station "a\"}{" at 100 samples)"));
}

TEST_F(OperationsTest, MistypedFlagsAreNamed) {
  server.Stop();
  server.set_flags({"--listen", "50051"});
  EXPECT_FALSE(server.Start());
  EXPECT_TRUE(Mentions(server.log(), "not HOST:PORT"));
  server.set_flags({"--db", server.directory() / "absent" / "x.db"});
  EXPECT_FALSE(server.Start());
  EXPECT_TRUE(Mentions(server.log(), "No such file or directory"));
}

std::string PythonCommand(const ServerProcess& server, const std::string& script) {
  return fmt::format(
      "cd '{0}' && protoc -I proto --python_out='{1}' --grpc_out='{1}' "
      "--plugin=protoc-gen-grpc=\"$(command -v grpc_python_plugin)\" proto/forewarn/v1/*.proto && "
      "cd '{1}' && no_proxy=127.0.0.1 PYTHONPATH=. '{2}' '{3}' {4}",
      FOREWARN_SOURCE_DIR, server.directory().string(), FOREWARN_PYTHON, script, server.address());
}

using ExamplesTest = ServiceTest;

TEST_F(ExamplesTest, Cpp) {
  const Finished run = Shell(fmt::format("'{}' {} '{}'", FOREWARN_EXAMPLE_PATH, server.address(),
                                         (server.directory() / "spool").string()));
  EXPECT_EQ(run.status, 0) << run.output;
  EXPECT_EQ(api.Wait("example-cpp").verdict_sample_count(), 300);
}

TEST_F(ExamplesTest, Python) {
  const Finished run = Shell(PythonCommand(server, FOREWARN_SOURCE_DIR "/examples/station.py"));
  ASSERT_EQ(run.status, 0) << run.output;
  const v1::Station station = api.Get("example-python");
  EXPECT_EQ(station.verdict_sample_count(), 300);
  EXPECT_TRUE(Mentions(run.output, station.message()));
}

TEST_F(ExamplesTest, PythonSendsAgainWhatHasNoAck) {
  // The disk takes the station and some of its samples, and then refuses.
  const rlimit limit{FileBytes(server.database().string() + "-wal") + 200'000, RLIM_INFINITY};
  ASSERT_EQ(prlimit(server.pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
  std::future<Finished> example = std::async(
      std::launch::async, Shell, PythonCommand(server, FOREWARN_SOURCE_DIR "/examples/station.py"));
  ASSERT_TRUE(Eventually([&] { return Mentions(server.log(), "samples are being refused"); }));
  Restart(SIGKILL);
  const Finished run = example.get();
  ASSERT_EQ(run.status, 0) << run.output;
  EXPECT_TRUE(Mentions(run.output, "have no ack yet"));
  EXPECT_EQ(api.Get("example-python").sample_count(), 300);
}

TEST_F(ExamplesTest, Grpcurl) {
  if (Shell("command -v grpcurl").status != 0) GTEST_SKIP() << "grpcurl is not installed";
  const Finished run =
      Shell(fmt::format("'{}/examples/grpcurl.sh' {}", FOREWARN_SOURCE_DIR, server.address()));
  ASSERT_EQ(run.status, 0) << run.output;
  EXPECT_TRUE(Mentions(run.output, "ForewarnService.StreamSamples"));
  EXPECT_EQ(api.Get("example-grpcurl").sample_count(), 2);
}

// The examples, with what the manual says to change for TLS and tokens.
class ManualTest : public TokenTest {
 protected:
  static std::string Source(const std::string& path) {
    return Must(ReadWholeFile(FOREWARN_SOURCE_DIR "/" + path));
  }

  // Writes the example with a part replaced, and gives its path.
  std::string Edited(const std::string& example, const std::string& part,
                     const std::string& replacement) {
    std::string text = Source("examples/" + example);
    EXPECT_GT(absl::StrReplaceAll({{part, replacement}}, &text), 0);
    Must(WriteWholeFile(server.directory() / example, text));
    return server.directory() / example;
  }

  const std::string manual = Source("docs/integrating.md");
};

TEST_F(ManualTest, PythonWithTls) {
  const std::string token = NewToken("name: 't' role: ROLE_STATION station: 'example-python'");
  const std::string opening = fmt::format("address, token = sys.argv[1], '{}'\n{}", token,
                                          Between(manual, "```python\n", "```"));
  const Finished run = Shell(PythonCommand(
      server, Edited("station.py", "channel = grpc.insecure_channel", opening + "# ")));
  ASSERT_EQ(run.status, 0) << run.output;
  EXPECT_EQ(api.Get("example-python").verdict_sample_count(), 300);
}

TEST_F(ManualTest, GrpcurlWithTls) {
  if (Shell("command -v grpcurl").status != 0) GTEST_SKIP() << "grpcurl is not installed";
  const Finished run = Shell(
      fmt::format("cd '{}' && TOKEN={} sh '{}' {}", server.directory().string(),
                  NewToken("name: 't' role: ROLE_STATION station: 'example-grpcurl'"),
                  Edited("grpcurl.sh", "-plaintext", Between(manual, "`-plaintext` by `", "`")),
                  server.address()));
  ASSERT_EQ(run.status, 0) << run.output;
  EXPECT_EQ(api.Get("example-grpcurl").sample_count(), 2);
}

}  // namespace
}  // namespace forewarn
