#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <functional>
#include <string>
#include <thread>

#include "tests/service/api.h"
#include "tests/support/server_process.h"

namespace forewarn {

using Code = absl::StatusCode;

// A real server with one station of toy features, "line".
class ServiceTest : public testing::Test {
 protected:
  explicit ServiceTest(std::vector<std::string> flags = {}) : server(std::move(flags)) {
    Must(api.Create("line", "target_error: 0.3"));
  }

  // This also lets the sanitizers report on the server.
  void TearDown() override { EXPECT_EQ(server.Stop(), 0) << server.log(); }

  void Restart(int signal = SIGTERM) {
    server.Stop(signal);
    ASSERT_TRUE(server.Start()) << server.log();
    api = Api(server.connection());
  }

  // The checkpoints of a new station that gets these samples at once.
  std::vector<std::string> FreshCheckpoints(const Samples& samples,
                                            const std::string& settings = "target_error: 0.3") {
    const std::string name = "fresh" + std::to_string(++fresh_stations_);
    Must(api.Create(name, settings));
    Must(api.Add(name, samples));
    return api.Checkpoints(name);
  }

  ServerProcess server;
  Api api{server.connection()};

 private:
  int fresh_stations_ = 0;
};

// The same with TLS and tokens. `api` is the admin's.
class TokenTest : public ServiceTest {
 protected:
  TokenTest() : ServiceTest({"--self-signed", "--log-level", "debug"}) {}

  std::string NewToken(const std::string& fields) {
    return Must(api.Call(&Stub::CreateToken, "token {" + fields + "}")).secret();
  }

  Api With(const std::string& token) {
    Connection connection = server.connection();
    connection.token = token;
    return Api(connection);
  }
};

inline testing::AssertionResult Mentions(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no \"" << part << "\" in: " << text;
}

inline testing::AssertionResult Fails(const absl::Status& status, Code code,
                                      const std::string& part = "") {
  if (status.code() != code) return testing::AssertionFailure() << status;
  return Mentions(status.ToString(), part);
}

template <typename Value>
testing::AssertionResult Fails(const absl::StatusOr<Value>& result, Code code,
                               const std::string& part = "") {
  return Fails(result.status(), code, part);
}

// Equal for equal samples, missing values included.
inline std::vector<std::string> Bytes(const Samples& samples) {
  std::vector<std::string> bytes;
  for (const v1::Sample& sample : samples) bytes.push_back(sample.SerializeAsString());
  return bytes;
}

// False if it has not come true after a time that is long even for a loaded machine.
inline bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(3);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

}  // namespace forewarn
