#include "client/simulator/simulator.h"

#include <algorithm>

#include "client/simulator/features.h"
#include "client/simulator/flaws.h"
#include "client/simulator/image.h"
#include "common/invalid.h"
#include "common/random.h"
#include "common/status_macros.h"
#include "proto/limits.h"

namespace forewarn {
namespace {

absl::Status Validate(const SimulationOptions& options) {
  if (options.sample_count < 1 || options.sample_count > kMaxSamples) {
    return Invalid("simulate from 1 to {} samples", kMaxSamples);
  }
  if (options.rule_set < 1 || options.rule_set > kRuleSetCount) {
    return Invalid("the rule sets are 1 to {}", kRuleSetCount);
  }
  if (options.feature_count != kImageFeatureCount && options.feature_count != kAllFeatureCount) {
    return Invalid("choose {} or {} features", kImageFeatureCount, kAllFeatureCount);
  }
  if (!(options.operator_noise >= 0 && options.operator_noise <= 1)) {
    return Invalid("operator noise is a share from 0 to 1");
  }
  return absl::OkStatus();
}

// The positions of the names that are not withheld.
absl::StatusOr<std::vector<size_t>> KeptFeatures(const std::vector<std::string>& names,
                                                 const std::vector<std::string>& withheld) {
  const auto covers = [](const std::string& word, const std::string& name) {
    return name == word || name.substr(0, name.find('_')) == word;
  };
  for (const std::string& word : withheld) {
    if (std::ranges::none_of(names, [&](const std::string& name) { return covers(word, name); })) {
      return Invalid(
          "cannot withhold \"{}\": name a feature, or size, contrast, shape, position or count",
          word);
    }
  }
  std::vector<size_t> kept;
  for (size_t i = 0; i < names.size(); ++i) {
    if (std::ranges::none_of(withheld, [&](const auto& word) { return covers(word, names[i]); })) {
      kept.push_back(i);
    }
  }
  if (kept.empty()) return Invalid("every feature is withheld; keep at least one");
  return kept;
}

}  // namespace

absl::StatusOr<Simulation> Simulate(const SimulationOptions& options) {
  FOREWARN_RETURN_IF_ERROR(Validate(options));
  std::vector<std::string> names = FeatureNames();
  names.resize(options.feature_count);
  FOREWARN_ASSIGN_OR_RETURN(const std::vector<size_t> kept, KeptFeatures(names, options.withheld));

  Simulation simulation;
  for (const size_t position : kept) {
    v1::Feature& feature = simulation.features.emplace_back();
    feature.set_name(names[position]);
    feature.set_type(v1::FEATURE_TYPE_NUMERIC);
  }
  simulation.samples.resize(options.sample_count);
  for (int part = 0; part < options.sample_count; ++part) {
    Random random(DeriveSeed(DeriveSeed(options.seed, options.rule_set), part));
    const std::vector<Flaw> flaws = DrawFlaws(random);
    const std::vector<double> values = MeasureFeatures(Render(flaws, random));
    const bool careless = random.Unit() < options.operator_noise;
    const bool bad = careless ? random.Below(2) == 1 : IsBad(flaws, options.rule_set);

    v1::Sample& sample = simulation.samples[part];
    sample.set_id(fmt::format("sim-{}-{}-{}", options.rule_set, options.seed, part + 1));
    sample.set_label(bad ? "bad" : "good");
    sample.mutable_numbers()->Reserve(kept.size());
    for (const size_t position : kept) sample.add_numbers(values[position]);
  }
  return simulation;
}

}  // namespace forewarn
