#include "server/forecast/nearest_curves.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace forewarn {
namespace {

constexpr size_t kNearest = 3;

struct Candidate {
  bool falls_short = false;
  double distance = 0;
  // One for each known curve.
  std::vector<const v1::ReferenceCurve*> curves;
};

// The paper's equation 1.
double SquaredDistance(const v1::ReferenceCurve& known, const v1::ReferenceCurve& reference) {
  double sum = 0;
  for (const v1::CurvePoint& point : known.points()) {
    const double gap = point.error() - ErrorAt(reference, point.training_size());
    sum += gap * gap;
  }
  return sum;
}

// The paper's equation 2: the factor on accuracy that fits best, weighting points by their size.
double AccuracyScale(const v1::ReferenceCurve& known, const v1::ReferenceCurve& reference) {
  double products = 0;
  double squares = 0;
  for (const v1::CurvePoint& point : known.points()) {
    const double size = point.training_size();
    const double accuracy = 1 - ErrorAt(reference, size);
    products += (1 - point.error()) * accuracy * size * size;
    squares += accuracy * accuracy * size * size;
  }
  return squares > 0 ? products / squares : 1;
}

std::optional<Candidate> Compare(std::span<const v1::ReferenceCurve> known,
                                 std::span<const v1::ReferenceCurve* const> data_set,
                                 int planned_samples) {
  Candidate candidate;
  for (const v1::ReferenceCurve& curve : known) {
    const auto found = std::ranges::find(data_set, curve.learner(), &v1::ReferenceCurve::learner);
    if (found == data_set.end() || curve.points().empty()) return std::nullopt;
    // A curve that ends within a factor of √2 of the plan is as good as there.
    const int last_size = (*found)->points().rbegin()->training_size();
    candidate.falls_short |= last_size * std::sqrt(2.0) < kFinalShare * planned_samples;
    candidate.distance += SquaredDistance(curve, **found);
    candidate.curves.push_back(*found);
  }
  return candidate;
}

}  // namespace

double ErrorAt(const v1::ReferenceCurve& curve, double training_size) {
  const auto& points = curve.points();
  const auto after = std::partition_point(points.begin(), points.end(), [&](const auto& point) {
    return point.training_size() < training_size;
  });
  if (after == points.end()) return points.rbegin()->error();
  if (after == points.begin() || after->training_size() == training_size) return after->error();
  const v1::CurvePoint& before = *std::prev(after);
  const double start = before.training_size();
  return std::lerp(before.error(), after->error(),
                   std::log(training_size / start) / std::log(after->training_size() / start));
}

std::optional<CurveMatch> MatchCurves(std::span<const v1::ReferenceCurve> known,
                                      std::span<const v1::ReferenceCurve* const> references,
                                      int planned_samples) {
  std::vector<Candidate> candidates;
  for (auto first = references.begin(); first != references.end();) {
    const auto last = std::find_if(first, references.end(), [&](const auto* curve) {
      return curve->data_set() != (*first)->data_set();
    });
    if (auto candidate = Compare(known, {first, last}, planned_samples)) {
      candidates.push_back(*std::move(candidate));
    }
    first = last;
  }
  if (candidates.empty()) return std::nullopt;
  std::ranges::stable_sort(
      candidates, {}, [](const Candidate& c) { return std::tuple(c.falls_short, c.distance); });
  candidates.resize(std::min(candidates.size(), kNearest));

  CurveMatch match;
  match.nearest_errors.resize(known.size());
  match.adapted_errors.resize(known.size());
  for (const Candidate& candidate : candidates) {
    match.data_sets.push_back(candidate.curves.front()->data_set());
    for (size_t l = 0; l < known.size(); ++l) {
      const double error = FinalError(*candidate.curves[l], planned_samples);
      const double accuracy = (1 - error) * AccuracyScale(known[l], *candidate.curves[l]);
      match.nearest_errors[l] += error / candidates.size();
      match.adapted_errors[l] += (1 - std::min(accuracy, 1.0)) / candidates.size();
    }
  }
  return match;
}

v1::ReferenceCurve KnownCurve(const v1::LearnerForecast& learner) {
  v1::ReferenceCurve curve;
  curve.set_learner(learner.learner());
  *curve.mutable_points() = learner.curve();
  return curve;
}

}  // namespace forewarn
