#include "server/model/sample_coder.h"

#include <algorithm>
#include <string>

namespace forewarn {

SampleCoder::SampleCoder(std::span<const v1::Feature> features, const Table& table)
    : features_(features.begin(), features.end()) {
  int numbers = 0;
  int categories = 0;
  for (const v1::Feature& feature : features) {
    if (sources_.size() == table.features().size()) break;
    const bool numeric = feature.type() == v1::FEATURE_TYPE_NUMERIC;
    const int place = numeric ? numbers++ : categories++;
    const Column& column = table.features()[sources_.size()];
    if (column.name() == feature.name()) sources_.push_back({numeric, place, column.categories()});
  }
}

std::vector<Column> SampleCoder::Code(std::span<const v1::Sample> samples) const {
  std::vector<Column> columns;
  columns.reserve(sources_.size());
  std::vector<double> numbers(samples.size());
  for (const Source& source : sources_) {
    Column& column = columns.emplace_back("", source.numeric);
    if (source.numeric) {
      for (size_t i = 0; i < samples.size(); ++i) numbers[i] = samples[i].numbers(source.place);
      column.AppendNumbers(numbers);
      continue;
    }
    for (const v1::Sample& sample : samples) {
      const std::string& text = sample.categories(source.place);
      column.AppendCode(text.empty()
                            ? kMissing
                            : std::min(source.categories.Find(text), source.categories.size()));
    }
  }
  return columns;
}

}  // namespace forewarn
