// For libFuzzer, and for a seeded test: whatever the bytes, reading either fails or gives valid
// samples, and those survive an export.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <set>

#include "client/files/export_writer.h"
#include "client/views/terminal.h"
#include "proto/rules.h"
#include "tests/files/as_file.h"

namespace forewarn {
namespace {

void Require(bool condition, const char* claim) {
  if (condition) return;
  std::fprintf(stderr, "untrue: %s\n", claim);
  std::abort();
}

std::string Exported(const DataFile& file) {
  std::string csv;
  AppendExportHeader(file.features, csv);
  for (const v1::Sample& sample : file.samples) AppendExportRow(file.features, sample, csv);
  return csv;
}

void Check(std::string_view text) {
  const std::string printable = views::Printable(text);
  Require(views::Printable(printable) == printable, "printable text stays as it is");
  const absl::StatusOr<DataFile> file = ReadAsFile(text);
  if (!file.ok() || file->samples.empty() || !CheckFeatures(file->features).ok()) return;
  const Columns columns = Columns::Of(file->features);
  std::set<std::string> ids;
  for (const v1::Sample& sample : file->samples) {
    Require(ids.insert(sample.id()).second, "IDs are unique");
    Require(sample.numbers_size() == std::ssize(columns.numeric), "each number is there");
    Require(std::ranges::none_of(sample.numbers(), [](double x) { return std::isinf(x); }),
            "numbers are finite");
    if (!CheckSample(columns, sample).ok()) return;
  }
  const std::string csv = Exported(*file);
  const absl::StatusOr<DataFile> again = ReadAsFile(csv);
  if (!again.ok() || Exported(*again) != csv) std::fputs(csv.c_str(), stderr);
  Require(again.ok() && Exported(*again) == csv, "an export reads back exactly");
}

}  // namespace
}  // namespace forewarn

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  forewarn::Check({reinterpret_cast<const char*>(data), size});
  return 0;
}
