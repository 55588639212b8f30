#include "tests/support/server_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <thread>
#include <utility>

#include "common/file.h"

namespace forewarn {
namespace {

std::string ReadFile(const std::filesystem::path& path) { return ReadWholeFile(path).value_or(""); }

pid_t Spawn(std::vector<std::string> words, const std::filesystem::path& log) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  const int output = open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  // Unlike fork, this runs none of gRPC's fork handlers.
  const pid_t pid = _Fork();
  if (pid == 0) {
    // A test that crashes must not leave its server behind.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execv(arguments[0], arguments.data());
    _exit(127);
  }
  close(output);
  if (pid < 0) throw std::runtime_error("cannot start " + words[0]);
  return pid;
}

}  // namespace

ServerProcess::ServerProcess(std::vector<std::string> flags) : flags_(std::move(flags)) {
  if (!Start()) throw std::runtime_error("the server did not start: " + log());
}

ServerProcess::~ServerProcess() { Stop(SIGKILL); }

int ServerProcess::Stop(int signal) {
  if (pid_ == 0) return 0;
  kill(pid_, signal);
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool ServerProcess::Start() {
  std::vector<std::string> words = {FOREWARN_SERVER_PATH, "--listen", address_, "--db", database()};
  words.insert(words.end(), flags_.begin(), flags_.end());
  pid_ = Spawn(std::move(words), directory_ / "log");
  const std::string marker = "listening on ";
  while (waitpid(pid_, nullptr, WNOHANG) == 0) {
    const std::string text = log();
    if (const size_t found = text.find(marker); found != std::string::npos) {
      const size_t begin = found + marker.size();
      address_ = text.substr(begin, text.find(' ', begin) - begin);
      return true;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  pid_ = 0;
  return false;
}

Connection ServerProcess::connection() const {
  Connection connection;
  connection.address = address_;
  if (std::filesystem::exists(directory_ / "server.crt")) {
    connection.certificate_file = directory_ / "server.crt";
    connection.token = ReadFile(directory_ / "admin.token");
  }
  return connection;
}

std::string ServerProcess::log() const { return ReadFile(directory_ / "log"); }

}  // namespace forewarn
