#include "tests/support/lines.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/random.h"

namespace forewarn {

DataSet RepeatShots(const DataSet& parts, Shots shots, int count, uint64_t seed) {
  constexpr double kJitter = 0.05;
  Random random(DeriveSeed(seed, 1));
  DataSet data = parts;
  data.samples.clear();
  for (const v1::Sample& part : parts.samples) {
    for (int shot = 0; shot < count; ++shot) {
      v1::Sample& sample = data.samples.emplace_back(part);
      sample.set_id(fmt::format("{}/{}", part.id(), shot));
      if (shots == Shots::kWithPartIds) sample.set_part(part.id());
      if (shots == Shots::kExactCopies) continue;
      for (double& number : *sample.mutable_numbers()) number += kJitter * (random.Unit() - 0.5);
    }
  }
  if (shots != Shots::kConsecutive) random.Shuffle(data.samples);
  return data;
}

DataSet Oversample(DataSet data, const std::string& label, Oversampling how, int count,
                   uint64_t seed) {
  Random random(DeriveSeed(seed, 3));
  std::vector<v1::Sample> originals = data.samples;
  std::erase_if(originals, [&](const v1::Sample& sample) { return sample.label() != label; });
  for (int made = 0; made < count; ++made) {
    v1::Sample sample = originals[random.Below(originals.size())];
    sample.set_id(fmt::format("{}/{}", sample.id(), made));
    auto& numbers = *sample.mutable_numbers();
    if (how == Oversampling::kJittered) {
      for (double& number : numbers) number += 0.2 * (random.Unit() - 0.5);
    } else if (how == Oversampling::kInterpolated) {
      std::ranges::stable_sort(originals, {}, [&](const v1::Sample& other) {
        double squares = 0;
        for (int i = 0; i < numbers.size(); ++i)
          squares += std::pow(other.numbers(i) - numbers[i], 2);
        return squares;
      });
      const v1::Sample& other = originals[1 + random.Below(5)];
      const double along = random.Unit();
      for (int i = 0; i < numbers.size(); ++i)
        numbers[i] += along * (other.numbers(i) - numbers[i]);
    }
    data.samples.push_back(std::move(sample));
  }
  random.Shuffle(data.samples);
  return data;
}

std::set<std::string> FlipLabels(DataSet& data, double probability, uint64_t seed, size_t first,
                                 const std::string& operator_name) {
  Dictionary labels;
  for (const v1::Sample& sample : data.samples) labels.Add(sample.label());
  Random random(DeriveSeed(seed, 2));
  std::set<std::string> flipped;
  for (v1::Sample& sample : std::span(data.samples).subspan(first)) {
    if (!operator_name.empty() && sample.operator_() != operator_name) continue;
    if (random.Unit() >= probability) continue;
    const uint32_t other = labels.Find(sample.label()) + 1 + random.Below(labels.size() - 1);
    sample.set_label(labels.text(other % labels.size()));
    flipped.insert(sample.id());
  }
  return flipped;
}

void AssignOperators(DataSet& data, int count) {
  for (size_t i = 0; i < data.samples.size(); ++i) {
    data.samples[i].set_operator_(fmt::format("op{}", i / 10 % count));
  }
}

void SortByLabel(DataSet& data) { std::ranges::stable_sort(data.samples, {}, &v1::Sample::label); }

Table TableOf(const DataSet& data) {
  Table table(data.features);
  table.Append(data.samples);
  return table;
}

}  // namespace forewarn
