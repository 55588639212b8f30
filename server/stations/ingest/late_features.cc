#include "server/stations/ingest/late_features.h"

#include <algorithm>
#include <cmath>
#include <string>

namespace forewarn {
namespace {

bool LacksValue(double number) { return std::isnan(number); }
bool LacksValue(const std::string& category) { return category.empty(); }

template <typename Values>
void PadValues(const std::vector<bool>& late, const typename Values::value_type& missing,
               Values& values) {
  if (values.size() >= std::ssize(late) ||
      std::find(late.begin() + values.size(), late.end(), false) != late.end())
    return;
  while (values.size() < std::ssize(late)) *values.Add() = missing;
}

template <typename Values>
bool FillValues(const std::vector<bool>& late, const Values& from, Values& into) {
  // A damaged sample has no values.
  const int count = std::min<int>({from.size(), into.size(), static_cast<int>(late.size())});
  bool filled = false;
  for (int i = 0; i < count; ++i) {
    if (!late[i] || !LacksValue(into[i]) || LacksValue(from[i])) continue;
    into[i] = from[i];
    filled = true;
  }
  return filled;
}

}  // namespace

LateFeatures::LateFeatures(std::span<const v1::Feature> features) {
  for (const v1::Feature& feature : features) {
    (feature.type() == v1::FEATURE_TYPE_NUMERIC ? numbers_ : categories_).push_back(feature.late());
  }
}

void LateFeatures::Pad(v1::Sample& sample) const {
  PadValues(numbers_, NAN, *sample.mutable_numbers());
  PadValues(categories_, "", *sample.mutable_categories());
}

bool LateFeatures::Fill(const v1::Sample& from, v1::Sample& into) const {
  const bool numbers = FillValues(numbers_, from.numbers(), *into.mutable_numbers());
  return FillValues(categories_, from.categories(), *into.mutable_categories()) || numbers;
}

}  // namespace forewarn
