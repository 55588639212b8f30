#include "tests/weka/corpus.h"

#include <algorithm>

#include "server/table/random.h"

namespace forewarn {

absl::StatusOr<DataFile> ReadShuffledSet(const std::filesystem::path& corpus,
                                         const std::string& name, size_t row_count) {
  absl::StatusOr<DataFile> data = ReadDataFile(corpus / (name + ".csv.gz"));
  if (!data.ok()) return data;
  Random(1).Shuffle(data->samples);
  data->samples.resize(std::min(row_count, data->samples.size()));
  return data;
}

Table MakeTable(const DataFile& data) {
  Table table(data.features);
  table.Append(data.samples);
  return table;
}

}  // namespace forewarn
