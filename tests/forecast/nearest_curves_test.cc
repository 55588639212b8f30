#include "server/forecast/nearest_curves.h"

#include <gmock/gmock.h>

namespace forewarn {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

v1::ReferenceCurve Curve(const std::string& data_set, const std::string& learner,
                         const std::vector<std::pair<int, double>>& points) {
  v1::ReferenceCurve curve;
  curve.set_data_set(data_set);
  curve.set_learner(learner);
  for (const auto& [size, error] : points) {
    v1::CurvePoint& point = *curve.add_points();
    point.set_training_size(size);
    point.set_error(error);
  }
  return curve;
}

std::optional<CurveMatch> Match(const std::vector<v1::ReferenceCurve>& known,
                                const std::vector<v1::ReferenceCurve>& references) {
  std::vector<const v1::ReferenceCurve*> pointers;
  pointers.reserve(references.size());
  for (const v1::ReferenceCurve& curve : references) pointers.push_back(&curve);
  return MatchCurves(known, pointers, 1000);
}

TEST(NearestCurves, InterpolateInTheLogarithmOfTheSize) {
  const v1::ReferenceCurve curve = Curve("", "", {{100, 0.4}, {400, 0.2}});
  EXPECT_DOUBLE_EQ(ErrorAt(curve, 50), 0.4);
  EXPECT_DOUBLE_EQ(ErrorAt(curve, 200), 0.3);
  EXPECT_DOUBLE_EQ(ErrorAt(curve, 800), 0.2);
}

TEST(NearestCurves, AverageTheThreeNearestThatReachThePlan) {
  const auto match = Match(
      {Curve("", "a", {{91, 0.30}})},
      {Curve("far", "a", {{91, 0.60}, {900, 0.5}}), Curve("short", "a", {{91, 0.30}, {450, 0.0}}),
       Curve("third", "a", {{91, 0.25}, {900, 0.1}}), Curve("first", "a", {{91, 0.31}, {900, 0.2}}),
       Curve("second", "a", {{91, 0.33}, {900, 0.3}})});
  EXPECT_THAT(match->data_sets, ElementsAre("first", "second", "third"));
  EXPECT_THAT(match->nearest_errors, ElementsAre(DoubleNear(0.2, 1e-12)));
}

TEST(NearestCurves, AdaptByThePapersWeightedScale) {
  const auto match = Match({Curve("", "a", {{100, 0.5}, {200, 0.4}})},
                           {Curve("only", "a", {{100, 0.4}, {200, 0.2}, {900, 0.1}})});
  const double scale = (0.5 * 0.6 + 4 * 0.6 * 0.8) / (0.6 * 0.6 + 4 * 0.8 * 0.8);
  EXPECT_THAT(match->adapted_errors, ElementsAre(DoubleNear(1 - 0.9 * scale, 1e-12)));
}

TEST(NearestCurves, APairIsMatchedOnBothCurves) {
  const auto match =
      Match({Curve("", "a", {{91, 0.3}}), Curve("", "b", {{91, 0.5}})},
            {Curve("like_a", "a", {{91, 0.3}}), Curve("like_a", "b", {{91, 0.1}}),
             Curve("like_both", "a", {{91, 0.4}}), Curve("like_both", "b", {{91, 0.4}}),
             Curve("lacks_b", "a", {{91, 0.3}})});
  EXPECT_THAT(match->data_sets, ElementsAre("like_both", "like_a"));
}

TEST(NearestCurves, NeedAKnownPoint) {
  EXPECT_FALSE(Match({Curve("", "a", {})}, {Curve("only", "a", {{91, 0.3}})}));
}

}  // namespace
}  // namespace forewarn
