#include "tests/support/known_floors.h"

#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/random.h"

namespace forewarn {
namespace {

// Box and Muller's transform, since std::normal_distribution differs between libraries.
double Normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.Unit()));
  return radius * std::cos(2 * std::numbers::pi * random.Unit());
}

// `draw` adds a sample's informative features and returns its class.
template <typename Draw>
DataSet Generate(int class_count, const Generated& options, Draw draw) {
  DataSet data_set;
  Random random(options.seed);
  for (int i = 0; i < options.sample_count; ++i) {
    v1::Sample& sample = data_set.samples.emplace_back();
    int label = draw(random, sample);
    for (int f = 0; f < options.idle_features; ++f) sample.add_numbers(random.Unit());
    if (random.Unit() < options.label_noise) label = random.Below(class_count);
    sample.set_id(absl::StrCat(i));
    sample.set_label(absl::StrCat("class", label));
  }
  for (int f = 0; f < data_set.samples.front().numbers_size(); ++f) {
    v1::Feature& feature = data_set.features.emplace_back();
    feature.set_name(absl::StrCat("x", f));
    feature.set_type(v1::FEATURE_TYPE_NUMERIC);
  }
  return data_set;
}

DataSet InTimeOrder(DataSet data_set) {
  data_set.in_time_order = true;
  return data_set;
}

}  // namespace

DataSet Checkerboard(int cells, const Generated& options) {
  return Generate(2, options, [&](Random& random, v1::Sample& sample) {
    int steps = 0;
    for (int axis = 0; axis < 2; ++axis) {
      sample.add_numbers(random.Unit());
      steps += static_cast<int>(sample.numbers(axis) * cells);
    }
    return steps % 2;
  });
}

DataSet Clusters(const std::vector<double>& shares, int dimensions, double gap,
                 const Generated& options) {
  return Generate(shares.size(), options, [&](Random& random, v1::Sample& sample) {
    int label = 0;
    for (double rest = random.Unit(); label + 1 < std::ssize(shares) && rest >= shares[label];) {
      rest -= shares[label++];
    }
    for (int f = 0; f < dimensions; ++f) {
      sample.add_numbers(Normal(random) + label * gap / std::sqrt(dimensions));
    }
    return label;
  });
}

DataSet Parity(int feature_count, int levels, int deciding, const Generated& options) {
  return Generate(2, options, [&](Random& random, v1::Sample& sample) {
    for (int f = 0; f < feature_count; ++f) sample.add_numbers(random.Below(levels));
    const auto first = sample.numbers().begin();
    return static_cast<int>(std::accumulate(first, first + deciding, 0.0)) % 2;
  });
}

DataSet RandomRules(int feature_count, int levels, int depth, const Generated& options) {
  return Generate(3, options, [&](Random& random, v1::Sample& sample) {
    for (int f = 0; f < feature_count; ++f) sample.add_numbers(random.Below(levels));
    uint64_t node = options.seed;
    for (int level = 0; level < depth; ++level) {
      node = DeriveSeed(node, sample.numbers(Random(node).Below(feature_count)));
    }
    return Random(node).Below(3);
  });
}

DataSet Kinds(int count, int dimensions, double spread, const Generated& options) {
  return Generate(4, options, [&](Random& random, v1::Sample& sample) {
    Random kind(DeriveSeed(options.seed, random.Below(count)));
    for (int f = 0; f < dimensions; ++f) sample.add_numbers(kind.Unit() + spread * Normal(random));
    return kind.Below(4);
  });
}

DataSet LotsOfOneLabel(int lot_size, double gap, const Generated& options) {
  int made = 0;
  int label = 0;
  std::array<double, 4> shifts = {};
  return InTimeOrder(Generate(2, options, [&](Random& random, v1::Sample& sample) {
    if (made++ % lot_size == 0) {
      label = random.Below(2);
      for (double& shift : shifts) shift = 4 * Normal(random);
    }
    sample.add_numbers(Normal(random) + label * gap);
    for (const double shift : shifts) sample.add_numbers(Normal(random) + shift);
    return label;
  }));
}

DataSet MovingDefectRate(int spell, double gap, const Generated& options) {
  int made = 0;
  double rate = 0;
  return InTimeOrder(Generate(2, options, [&](Random& random, v1::Sample& sample) {
    if (made++ % spell == 0) rate = std::lerp(0.02, 0.4, random.Unit());
    const int label = random.Unit() < rate;
    sample.add_numbers(Normal(random) + label * gap);
    return label;
  }));
}

DataSet Wandering(double influence, double gap, const Generated& options) {
  double level = 0;
  return InTimeOrder(Generate(2, options, [&](Random& random, v1::Sample& sample) {
    level += 0.05 * Normal(random);
    const int label = random.Below(2);
    sample.add_numbers(Normal(random) + label * gap + influence * level);
    sample.add_numbers(0.3 * Normal(random) + level);
    return label;
  }));
}

std::vector<DataSet> Anchors() {
  std::vector<DataSet> anchors;
  const auto options = [&](int idle_features, double label_noise) {
    return Generated{20000, idle_features, label_noise, DeriveSeed(2007, anchors.size())};
  };
  const auto add = [&](const std::string& family, const std::string& variant, DataSet data_set) {
    data_set.name = absl::StrCat(family, "_", variant);
    data_set.family = family;
    anchors.push_back(std::move(data_set));
  };
  const std::vector<double> even = {0.5, 0.5};
  const std::vector<double> rare = {0.9, 0.1};
  const std::vector<double> four = {0.25, 0.25, 0.25, 0.25};
  add("board", "3", Checkerboard(3, options(0, 0)));
  add("board", "4", Checkerboard(4, options(0, 0)));
  add("board", "6", Checkerboard(6, options(0, 0)));
  add("blurred_board", "noisy", Checkerboard(4, options(0, 0.2)));
  add("blurred_board", "idle", Checkerboard(3, options(2, 0)));
  add("random", "narrow", Clusters(even, 2, 0, options(0, 0)));
  add("random", "wide", Clusters(even, 12, 0, options(0, 0)));
  add("lopsided_random", "rare", Clusters(rare, 5, 0, options(0, 0)));
  add("lopsided_random", "four", Clusters({0.4, 0.3, 0.2, 0.1}, 5, 0, options(0, 0)));
  add("separable", "two", Clusters(even, 2, 12, options(3, 0)));
  add("separable", "four", Clusters(four, 4, 12, options(0, 0)));
  add("mislabelled", "few", Clusters(even, 4, 10, options(2, 0.06)));
  add("mislabelled", "many", Clusters(four, 4, 10, options(2, 0.3)));
  add("overlapping", "even", Clusters(even, 3, 1, options(3, 0)));
  add("overlapping", "rare", Clusters(rare, 6, 3, options(0, 0)));
  add("parity", "bits", Parity(11, 2, 4, options(0, 0)));
  add("parity", "noisy", Parity(6, 3, 3, options(0, 0.3)));
  add("rules", "short", RandomRules(6, 3, 5, options(0, 0)));
  add("rules", "long", RandomRules(6, 4, 4, options(0, 0)));
  add("wide_rules", "clean", RandomRules(14, 2, 7, options(0, 0)));
  add("wide_rules", "noisy", RandomRules(10, 3, 3, options(0, 0.2)));
  add("noisy_rules", "some", RandomRules(6, 3, 4, options(0, 0.2)));
  add("noisy_rules", "mostly", RandomRules(8, 2, 3, options(0, 0.7)));
  add("lots", "few", Kinds(150, 3, 0, options(4, 0)));
  add("lots", "many", Kinds(500, 2, 0, options(2, 0)));
  add("noisy_lots", "some", Kinds(200, 3, 0, options(3, 0.2)));
  add("noisy_lots", "mostly", Kinds(60, 2, 0, options(2, 0.7)));
  add("kinds", "tight", Kinds(150, 8, 0.05, options(0, 0)));
  add("kinds", "loose", Kinds(60, 8, 0.12, options(0, 0)));
  add("blurred_kinds", "noisy", Kinds(80, 6, 0.05, options(0, 0.2)));
  add("blurred_kinds", "touching", Kinds(30, 4, 0.15, options(1, 0)));

  const auto line = [&] { return Generated{9000, 3, 0, DeriveSeed(2007, anchors.size())}; };
  add("lot_labels", "blind", LotsOfOneLabel(8, 0, line()));
  add("lot_labels", "visible", LotsOfOneLabel(20, 1.5, line()));
  add("moving_rate", "monthly", MovingDefectRate(500, 2, line()));
  add("wandering", "harmless", Wandering(0, 2.5, line()));
  add("wandering", "shifting", Wandering(1, 3.5, line()));
  return anchors;
}

}  // namespace forewarn
