#include "tests/weka/corpus.h"

#include <algorithm>

#include "common/random.h"

namespace forewarn {

absl::StatusOr<DataFile> ReadShuffledSet(const std::filesystem::path& corpus,
                                         const std::string& name, size_t row_count) {
  absl::StatusOr<DataFile> data = ReadDataFile(corpus / (name + ".csv.gz"));
  if (!data.ok()) return data;
  Random(1).Shuffle(data->samples);
  data->samples.resize(std::min(row_count, data->samples.size()));
  return data;
}

Table MakeTable(std::span<const v1::Feature> features, std::span<const v1::Sample> samples) {
  Table table(features);
  table.Append(samples);
  return table;
}

}  // namespace forewarn
