#pragma once

#include <cstddef>
#include <vector>

#include "client/views/next_steps.h"
#include "client/views/sections.h"
#include "forewarn/v1/station.pb.h"

// What lies behind a verdict. A section is empty if there is nothing to say.
namespace forewarn::views {

Section MistakesSection(const v1::Settings& settings, const v1::Diagnosis& diagnosis);

// The confusion table. With too many labels for that, each has its commonest mistakes.
Section ConfusionSection(const v1::Diagnosis& diagnosis);

// The features that the learner relies on, and those that add nothing.
Section FeaturesSection(const v1::FeatureRanking& ranking);

Section DriftSection(const v1::Drift& drift);

// These list at most `limit` rows. `line_of` may be null, and gives 0 for a line that is unknown.
Section OperatorsSection(const v1::LabelReview& review, size_t limit);
Section DisputesSection(const v1::LabelReview& review, size_t limit);
Section SuspectsSection(const v1::LabelReview& review, size_t limit, const LineOfSample& line_of);
Listing ListSuspects(const v1::LabelReview& review, size_t limit, const LineOfSample& line_of);

// All of those sections, each with at most `row_limit` rows.
std::vector<Section> DiagnosisSections(const v1::Station& station, const v1::Diagnosis& diagnosis,
                                       size_t row_limit, const LineOfSample& line_of);

}  // namespace forewarn::views
