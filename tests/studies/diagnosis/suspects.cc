#include <fmt/core.h>

#include "server/measure/measure.h"
#include "tests/studies/diagnosis/studies.h"
#include "tests/support/lines.h"

namespace forewarn {
namespace {

constexpr int kSampleCount = 2000;
constexpr int kDraws = 2;
constexpr double kWanted = 0.8;

// The best learner's error in the shipped measurements, at the largest training size.
double BestTrueError(const v1::DataSetRecord& record) {
  double best = 1;
  for (const v1::ReferenceCurve& curve : record.curves()) {
    best = std::min(best, curve.points().rbegin()->error());
  }
  return best;
}

Tally FlippedAmongTopSuspects(const DataSet& whole, size_t sample_count, uint64_t seed) {
  DataSet data = Slice(Shuffled(whole, seed), 0, sample_count);
  const std::set<std::string> flipped = FlipLabels(data, 0.05, seed);
  const v1::Measurement measurement = Measure(TableOf(data), v1::Settings(), Effort()).value();
  const auto& suspects = measurement.evidence().review().suspects();
  Tally found = {0, static_cast<double>(flipped.size())};
  for (int i = 0; i < std::min<int>(flipped.size(), suspects.size()); ++i) {
    found.count += flipped.contains(suspects[i].sample_id());
  }
  return found;
}

}  // namespace

void StudySuspects(const Corpus& corpus) {
  std::set<std::string> easy_sets;
  for (const v1::DataSetRecord& record : ShippedRecords()) {
    if (BestTrueError(record) < 0.02) easy_sets.insert(record.name());
  }
  fmt::print("| Data set | At 2,000 samples | Whole set, if that misses |\n|---|---|---|\n");
  Tally all;
  ForEachRealSet(corpus, [&](const DataSet& data) {
    if (!easy_sets.contains(data.name)) return;
    Tally found;
    for (int seed = 0; seed < kDraws; ++seed)
      found = found + FlippedAmongTopSuspects(data, kSampleCount, seed);
    // Some sets only get under 2% error with far more samples.
    const std::string whole =
        found.rate() < kWanted ? Share(FlippedAmongTopSuspects(data, data.samples.size(), 0)) : "";
    fmt::print("| {} | {} | {} |\n", data.name, Share(found), whole);
    all = all + found;
  });
  fmt::print("| all | {} | |\n", Share(all));
}

}  // namespace forewarn
