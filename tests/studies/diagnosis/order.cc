#include <fmt/core.h>

#include "tests/studies/diagnosis/studies.h"
#include "tests/support/campaign.h"
#include "tests/support/lines.h"

namespace forewarn {
namespace {

bool WarnsOfOrder(const v1::Checkpoint& checkpoint) {
  return checkpoint.diagnosis().drift().significant() ||
         checkpoint.diagnosis().doubt() == v1::DOUBT_LABEL_BLOCKS;
}

}  // namespace

void StudyDriftAlarms(const Corpus& corpus) {
  Tally short_campaigns;
  Tally long_campaigns;
  const auto warns = [](const DataSet& data, uint64_t seed, size_t sample_count) {
    const v1::Campaign campaign =
        MeasureCampaign(Slice(Shuffled(data, seed), 0, sample_count), "", Looks::kEveryBlock);
    return std::ranges::any_of(JudgeCampaign(campaign, v1::Settings()), WarnsOfOrder);
  };
  ForEachRealSet(corpus, [&](const DataSet& data) {
    short_campaigns.Add(warns(data, 1, 1000), 1);
    if (data.features.size() <= 5 && data.samples.size() >= 5000) {
      long_campaigns.Add(warns(data, 2, 5000), 1);
    }
  });
  fmt::print("| Shuffled campaigns | Ever warned |\n|---|---|\n");
  fmt::print("| every set, to 1,000 samples | {} |\n", Share(short_campaigns));
  fmt::print("| sets of up to 5 features, to 5,000 samples | {} |\n", Share(long_campaigns));
}

}  // namespace forewarn
