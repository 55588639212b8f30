#include "tests/weka/weka.h"

#include <fstream>
#include <functional>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "fmt/format.h"
#include "tests/weka/command.h"

namespace forewarn {
namespace {

namespace fs = std::filesystem;

std::string ArffType(const Column& column) {
  if (column.numeric()) return "numeric";
  std::string values = "{0";
  for (uint32_t code = 1; code < column.cardinality(); ++code) values += fmt::format(",{}", code);
  return values + "}";
}

std::string ArffValue(const Column& column, Row row) {
  const uint32_t code = column.codes()[row];
  if (code == kMissing) return "?";
  return column.numeric() ? fmt::to_string(column.numbers()[code]) : fmt::to_string(code);
}

std::string Arff(const Table& table) {
  std::string text = "@relation job\n";
  for (size_t i = 0; i < table.features().size(); ++i) {
    text += fmt::format("@attribute f{} {}\n", i, ArffType(table.features()[i]));
  }
  text += fmt::format("@attribute label {}\n@data\n", ArffType(table.labels()));
  for (Row row = 0; row < table.row_count(); ++row) {
    for (const Column& column : table.features()) text += ArffValue(column, row) + ",";
    text += ArffValue(table.labels(), row) + "\n";
  }
  return text;
}

fs::path ResultFile(const fs::path& job, std::string_view learner) {
  return job / fmt::format("{}.txt", learner);
}

}  // namespace

fs::path WriteWekaJob(const fs::path& parent, const Table& table, std::span<const Split> splits) {
  const std::string arff = Arff(table);
  std::string rows;
  for (const Split& split : splits) {
    rows += fmt::format("{}\n{}\n", fmt::join(split.train, " "), fmt::join(split.test, " "));
  }
  fs::path job = parent / fmt::format("{:016x}", std::hash<std::string>()(arff + rows));
  fs::create_directories(job);
  std::ofstream(job / "data.arff") << arff;
  std::ofstream(job / "splits.txt") << rows;
  return job;
}

absl::Status RunWekaJobs(std::span<const fs::path> jobs) {
  std::vector<std::string> command = {FOREWARN_JAVA, "-XX:+UseSerialGC", "-cp",
                                      FOREWARN_WEKA_CLASS_PATH, "WekaDriver"};
  const size_t without_jobs = command.size();
  for (const fs::path& job : jobs) {
    // The driver writes this learner's result last.
    if (!fs::exists(ResultFile(job, "ridor"))) command.push_back(job);
  }
  return command.size() == without_jobs ? absl::OkStatus() : RunCommand(command).status();
}

WekaResult ReadWekaResult(const fs::path& job, std::string_view learner) {
  WekaResult result;
  std::ifstream file(ResultFile(job, learner));
  file >> result.cpu_seconds >> std::ws;
  for (std::string line; std::getline(file, line);) {
    std::istringstream classes(line);
    result.trials.emplace_back().classes.assign(std::istream_iterator<int>(classes), {});
  }
  return result;
}

}  // namespace forewarn
