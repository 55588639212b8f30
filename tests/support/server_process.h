#pragma once

#include <sys/types.h>

#include <csignal>
#include <filesystem>
#include <string>
#include <vector>

#include "client/station/channel.h"
#include "tests/support/temporary_directory.h"

namespace forewarn {

// A real forewarn-server on a free loopback port, with a database of its own.
class ServerProcess {
 public:
  // Returns when it serves; throws if it does not.
  explicit ServerProcess(std::vector<std::string> flags = {});
  ~ServerProcess();

  // Sends the signal and waits. Gives the exit code, or 128 plus the signal that ended it.
  int Stop(int signal = SIGTERM);

  // Starts it again on the same database and port. False if it exits instead; log() says why.
  bool Start();

  // Replaces the flags of later starts. They override --listen and --db.
  void set_flags(std::vector<std::string> flags) { flags_ = std::move(flags); }

  const std::string& address() const { return address_; }
  pid_t pid() const { return pid_; }
  const std::filesystem::path& directory() const { return directory_.path(); }
  std::filesystem::path database() const { return directory_ / "forewarn.db"; }

  // With the certificate and the admin's token if it was started with --self-signed.
  Connection connection() const;

  // What it has printed since it was last started.
  std::string log() const;

 private:
  TemporaryDirectory directory_;
  std::vector<std::string> flags_;
  std::string address_ = "127.0.0.1:0";
  pid_t pid_ = 0;
};

}  // namespace forewarn
