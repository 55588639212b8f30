#include "tests/weka/command.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <iterator>

#include "absl/time/clock.h"
#include "fmt/format.h"
#include "tests/support/temporary_directory.h"

namespace forewarn {

absl::StatusOr<Usage> RunCommand(std::vector<std::string> command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  const TemporaryDirectory directory;
  const std::string log = directory / "log";
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);

  const absl::Time start = absl::Now();
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  int status = 0;
  rusage usage{};
  if (error != 0 || wait4(child, &status, 0, &usage) != child || status != 0) {
    std::ifstream file(log);
    return absl::InternalError(fmt::format("{} failed:\n{}", fmt::join(command, " "),
                                           std::string(std::istreambuf_iterator<char>(file), {})));
  }
  return Usage{absl::ToDoubleSeconds(absl::Now() - start),
               absl::ToDoubleSeconds(absl::DurationFromTimeval(usage.ru_utime) +
                                     absl::DurationFromTimeval(usage.ru_stime))};
}

}  // namespace forewarn
