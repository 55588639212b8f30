#include "server/verdict/findings.h"

#include <fmt/format.h>

#include <algorithm>

#include "absl/strings/str_join.h"
#include "common/number_format.h"
#include "server/verdict/operating_point.h"

namespace forewarn {
namespace {

std::string RateText(const v1::MistakeRate& rate, bool limited, double limit) {
  return fmt::format(
      "{} (at most {}, {})", Percent(rate.rate()), Percent(rate.upper()),
      limited ? "limit " + Percent(limit) : "must stay under " + Percent(kImpliedLimit));
}

}  // namespace

std::string DescribeRates(const v1::OperatingPoint& point, const v1::Settings& settings) {
  if (!point.has_threshold()) return "";
  return fmt::format(
      "Escapes {}, overkill {}.",
      RateText(point.escape(), settings.has_max_escape(), settings.max_escape()),
      RateText(point.overkill(), settings.has_max_overkill(), settings.max_overkill()));
}

std::string DescribeProof(const v1::OperatingPoint& point, const v1::Settings& settings) {
  if (point.defective_parts_needed() > 0) {
    return fmt::format("Collect more defects: proving {} escapes takes {} more with no miss.",
                       Percent(settings.max_escape()), point.defective_parts_needed());
  }
  if (point.good_parts_needed() > 0) {
    return fmt::format("Label more good parts: proving {} overkill takes {} more with no reject.",
                       Percent(settings.max_overkill()), point.good_parts_needed());
  }
  return "";
}

std::string DescribeDrift(const v1::Drift& drift) {
  const std::string lot = drift.lot().empty() ? "" : ", mostly in lot " + drift.lot();
  const std::string cause =
      drift.moved_features().empty()
          ? "no feature moved, so check the labelling standard"
          : fmt::format("{} moved, so check the line", absl::StrJoin(drift.moved_features(), ", "));
  return fmt::format(
      "Error is {} on the latest {} samples against {} before{}; {}. If the change is meant to "
      "stay, restart with `forewarn baseline` from sample {}.",
      Percent(drift.latest_error()), drift.latest_sample_count(), Percent(drift.earlier_error()),
      lot, cause, drift.first_sample_id());
}

std::string DescribeOperators(const v1::LabelReview& review) {
  if (review.operators().empty() || !review.operators(0).stands_out()) return "";
  const v1::OperatorSummary& person = review.operators(0);
  return fmt::format(
      "Operator {} disagrees with the consensus on {} of parts, the others on {}; review those "
      "labels with `forewarn suspects`.",
      person.name(), Percent(person.disagreement()), Percent(person.expected_disagreement()));
}

std::string DescribeGiveaway(const std::string& feature) {
  if (feature.empty()) return "";
  return fmt::format(
      "Column {} alone gives the label away; --ignore it if it is only known after inspection.",
      feature);
}

std::string DescribeEmptyTarget(const v1::Measurement& measurement, const v1::Settings& settings) {
  const std::string& commonest =
      std::ranges::max_element(measurement.classes(), {}, &v1::ClassCount::sample_count)->label();
  const bool guess_passes = settings.good_label().empty() || settings.good_label() == commonest;
  return fmt::format(
      "{} everything as {} would meet this target; set {}--max-escape and "
      "--max-overkill.",
      guess_passes ? "Passing" : "Rejecting", commonest,
      settings.good_label().empty() ? "--good-label, " : "");
}

}  // namespace forewarn
