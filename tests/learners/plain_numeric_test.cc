// Compares the vectorised distance, normal mass and margin solver with the obvious computations.

#include <libsvm/svm.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

#include "common/random.h"
#include "gtest/gtest.h"
#include "server/learners/kernels/margin_solver.h"
#include "server/learners/simd/vector_math.h"
#include "tests/support/random_table.h"

namespace forewarn {
namespace {

std::vector<double> PlainSquaredDistances(const Halves& halves, Row query) {
  const std::vector<Row>& train = halves.split.train;
  std::vector<double> distances(train.size());
  for (const uint32_t feature : halves.fold.all_features()) {
    const Column& column = halves.table.features()[feature];
    double lowest = INFINITY;
    double highest = -lowest;
    for (size_t i = 0; column.numeric() && i < train.size(); ++i) {
      lowest = std::fmin(lowest, halves.Number(feature, train[i]));
      highest = std::fmax(highest, halves.Number(feature, train[i]));
    }
    const auto scaled = [&](Row row) {
      return highest > lowest ? (halves.Number(feature, row) - lowest) / (highest - lowest) : 0;
    };
    for (size_t i = 0; i < train.size(); ++i) {
      const bool query_known = column.codes()[query] != kMissing;
      const bool row_known = column.codes()[train[i]] != kMissing;
      double difference = 1;
      if (query_known && row_known) {
        difference = column.numeric() ? scaled(query) - scaled(train[i])
                                      : column.codes()[query] != column.codes()[train[i]];
      } else if (column.numeric() && (query_known || row_known)) {
        const double known = scaled(query_known ? query : train[i]);
        difference = std::max(known, 1 - known);
      }
      distances[i] += difference * difference;
    }
  }
  return distances;
}

void ExpectNearestNeighbors(const Samples& samples) {
  Halves halves(samples);
  halves.split.test.resize(60);
  halves.fold.Reset(halves.split.train, halves.split.test);
  std::vector<std::vector<double>> votes;
  for (const Row row : halves.split.test) {
    const std::vector<double> distances = PlainSquaredDistances(halves, row);
    const double nearest = std::ranges::min(distances) * (1 + kNoise);
    votes.emplace_back(halves.table.class_count());
    for (size_t i = 0; i < distances.size(); ++i) {
      votes.back()[halves.fold.label(halves.split.train[i])] += distances[i] <= nearest;
    }
  }
  ExpectScores(halves.Predict("nearest_neighbor"), votes);
}

// The small tables are scanned. The large ones get a tree, unless most features lack values.
TEST(PlainNumericTest, NearestNeighbor) {
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    ExpectNearestNeighbors(RandomSamples(seed, 300));
    ExpectNearestNeighbors(WithMissingValues(RandomSamples(seed, 300), 0.6));
    ExpectNearestNeighbors(RandomSamples(seed, 4000));
  }
}

// Within either cluster, the distances are far below the rounding error of a matrix product.
TEST(PlainNumericTest, NearestNeighborInTightClusters) {
  Samples samples = {std::vector<v1::Feature>(70), std::vector<v1::Sample>(300)};
  for (v1::Feature& feature : samples.features) feature.set_type(v1::FEATURE_TYPE_NUMERIC);
  Random random(0);
  for (v1::Sample& sample : samples.samples) {
    sample.set_label(std::to_string(random.Below(9)));
    const double cluster = random.Below(2);
    for (int i = 0; i < 70; ++i) sample.add_numbers(cluster + 1e-4 * random.Unit());
  }
  ExpectNearestNeighbors(samples);
}

TEST(PlainNumericTest, NormalMasses) {
  ForEachInstructionSet([] {
    const auto tail = [](long double z) {
      return std::erfc(z / std::numbers::sqrt2_v<long double>) / 2;
    };
    for (const double deviation : {1.0 / 6, 0.9, 2.5, 5.0, 14.0, 30.0, 3e4}) {
      std::vector<double> values(120 + kVectorPadding);
      for (int i = 0; i < 120; ++i) values[i] = std::round((i - 60) * 0.4 * deviation);
      std::vector<double> log_masses(values.size());
      LogNormalMasses(values.data(), 120, 0.3, deviation, log_masses.data());
      for (int i = 0; i < 120; ++i) {
        const long double distance = std::abs(values[i] - 0.3L);
        const auto mass = static_cast<double>(tail((distance - 0.5) / deviation) -
                                              tail((distance + 0.5) / deviation));
        EXPECT_NEAR(log_masses[i], std::log(std::max(mass, 1e-75)), 1e-8) << values[i];
      }
    }
  });
}

// LIBSVM solves the same problem with a kernel matrix and a far tighter tolerance.
std::vector<double> PlainOutputs(const VectorCoding& coding, std::vector<double> signs,
                                 size_t count) {
  std::vector<std::vector<svm_node>> nodes(count);
  std::vector<svm_node*> vectors;
  for (size_t i = 0; i < count; ++i) {
    const int dense_size = static_cast<int>(coding.dense_size());
    for (int axis = 0; axis < dense_size; ++axis) nodes[i].push_back({axis, coding.dense(i)[axis]});
    for (const int indicator : coding.set(i)) nodes[i].push_back({dense_size + indicator, 1});
    nodes[i].push_back({-1, 0});
    vectors.push_back(nodes[i].data());
  }
  const svm_problem problem = {static_cast<int>(signs.size()), signs.data(), vectors.data()};
  svm_parameter parameter = {};
  parameter.svm_type = C_SVC;
  parameter.kernel_type = LINEAR;
  parameter.cache_size = 10;
  parameter.eps = 1e-6;
  parameter.C = 1;
  svm_set_print_string_function([](const char*) {});
  svm_model* model = svm_train(&problem, &parameter);
  std::vector<double> outputs(count);
  for (size_t i = 0; i < count; ++i) {
    svm_predict_values(model, vectors[i], &outputs[i]);
    outputs[i] *= model->label[0];
  }
  svm_free_and_destroy_model(&model);
  return outputs;
}

TEST(PlainNumericTest, MarginSolver) {
  for (int seed = 0; seed < 24; ++seed) {
    // The larger tables have too many training rows for a greedy start.
    const int count = seed % 3 == 0 ? 2 * GreedySmo::kMaxExamples + 2 : 300;
    const Halves halves(RandomSamples(seed, count));
    VectorCoding coding;
    std::vector<Row> rows = halves.split.train;
    rows.insert(rows.end(), halves.split.test.begin(), halves.split.test.end());
    coding.Encode(VectorAxes(halves.fold), {halves.fold.features(), rows});
    std::vector<uint32_t> negatives;
    std::vector<uint32_t> positives;
    std::vector<double> signs;
    for (const Row row : halves.split.train) {
      (halves.fold.label(row) == 0 ? negatives : positives).push_back(signs.size());
      signs.push_back(halves.fold.label(row) == 0 ? -1 : 1);
    }
    MarginSolver solver;
    const Hyperplane& plane = solver.Train(coding, negatives, positives, {});
    const std::vector<double> expected = PlainOutputs(coding, signs, halves.table.row_count());
    for (size_t i = 0; i < expected.size(); ++i) {
      ASSERT_NEAR(plane.Output(coding, i), expected[i], 0.02) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace forewarn
