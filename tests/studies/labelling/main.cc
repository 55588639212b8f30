// Measures what choosing the parts to label gains, and whether the verdicts still hold.
#include <fmt/core.h>

#include <map>
#include <string>

#include "tests/studies/labelling/studies.h"

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const std::filesystem::path&, bool)> studies = {
      {"next", forewarn::StudySuggestions},
      {"defects", forewarn::StudyAddedDefects},
      {"budgets", forewarn::StudyBudgets}};
  const bool tuning = argc == 4 && argv[3] == std::string("tuning");
  if (argc != 3 + tuning || !studies.contains(argv[1])) {
    fmt::print(stderr, "usage: labelling_study next|defects|budgets CORPUS_FOLDER [tuning]\n");
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  studies.at(argv[1])(argv[2], tuning);
  return 0;
}
