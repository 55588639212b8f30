#include "server/table/sample_view.h"

#include <set>
#include <string>
#include <utility>

#include "proto/settings.h"

namespace forewarn {
namespace {

template <typename Values>
void KeepOnly(const std::vector<int>& places, Values& values) {
  for (int i = 0; i < std::ssize(places); ++i) values.SwapElements(i, places[i]);
  values.erase(values.begin() + places.size(), values.end());
}

}  // namespace

SampleView::SampleView(std::span<const v1::Feature> features, v1::Settings settings)
    : settings_(std::move(settings)) {
  const auto& names = settings_.ignore().features();
  const std::set<std::string> ignored(names.begin(), names.end());
  int numbers = 0;
  int categories = 0;
  for (const v1::Feature& feature : features) {
    const bool numeric = feature.type() == v1::FEATURE_TYPE_NUMERIC;
    const int place = numeric ? numbers++ : categories++;
    if (ignored.contains(feature.name())) continue;
    features_.push_back(feature);
    (numeric ? kept_numbers_ : kept_categories_).push_back(place);
  }
}

void SampleView::Apply(v1::Sample& sample) const {
  if (settings_.has_ignore()) {
    KeepOnly(kept_numbers_, *sample.mutable_numbers());
    KeepOnly(kept_categories_, *sample.mutable_categories());
  }
  if (settings_.has_merge()) sample.set_label(LabelOf(sample.label()));
}

std::string SampleView::LabelOf(const std::string& label) const {
  return MergedLabel(settings_, label);
}

}  // namespace forewarn
