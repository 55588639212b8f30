#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "client/views/sections.h"
#include "proto/enums.h"
#include "proto/rules.h"

namespace forewarn::views {
namespace {

std::string Kappa(const v1::Agreement& agreement) {
  return agreement.part_count() == 0 ? "-" : fmt::format("{:.2f}", agreement.kappa());
}

std::vector<Cell> MistakeRow(const std::string& name, const v1::MistakeRate& rate, double limit) {
  return {name, fmt::format("{} of {}", Count(std::lround(rate.count())), Count(rate.part_count())),
          PercentRange(rate.rate(), rate.lower(), rate.upper()),
          PercentRange(rate.final_predicted(), rate.final_lower(), rate.final_upper()),
          limit > 0 ? ExactPercent(limit) : "-"};
}

std::string_view LimitSentence(v1::LimitStatus status) {
  switch (status) {
    case v1::LIMIT_STATUS_OUT_OF_REACH:
      return " No learner at any threshold will meet the limits.";
    case v1::LIMIT_STATUS_UNDECIDED:
      return " The limits are neither proven nor ruled out.";
    case v1::LIMIT_STATUS_ON_TRACK:
      return " The planned samples will meet the limits.";
    case v1::LIMIT_STATUS_MET:
      return " The limits are met.";
    case v1::LIMIT_STATUS_UNSPECIFIED:
    case FOREWARN_PLACEHOLDERS(v1::LimitStatus):
      break;
  }
  return "";
}

Section Mistakes(const v1::Settings& settings, const v1::Diagnosis& diagnosis) {
  Section section = {
      "Escapes and overkill", {}, {{"Mistake", "Parts", "Now", "Final", "Limit"}, "lrrrr", {}}};
  if (!diagnosis.has_operating_point()) return section;
  const v1::OperatingPoint& point = diagnosis.operating_point();
  section.sentences.push_back(fmt::format(
      "With {}, passing parts that it {}.{}", point.learner(),
      point.has_threshold() ? fmt::format("scores at least {:.6g} for {}", point.threshold(),
                                          Quoted(settings.good_label()))
                            : "labels " + Quoted(settings.good_label()),
      LimitSentence(diagnosis.limit_status())));
  section.listing.rows = {
      MistakeRow("Escapes (defects passed)", point.escape(), settings.max_escape()),
      MistakeRow("Overkill (good rejected)", point.overkill(), settings.max_overkill())};
  return section;
}

Section Recalls(const v1::Diagnosis& diagnosis) {
  Section section = {"Labels", {}, {{"Label", "Parts", "Recall"}, "lrr", {}}};
  if (const v1::Confusion& confusion = diagnosis.confusion();
      diagnosis.has_confusion() && diagnosis.recalls_size() > 2) {
    section.sentences.push_back(
        fmt::format("{} of the errors are between {} and {}.", Percent(confusion.error_share()),
                    Quoted(confusion.label()), Quoted(confusion.other_label())));
  }
  if (!diagnosis.giveaway_feature().empty()) {
    section.sentences.push_back(
        fmt::format("The feature {} alone gives the label away. Check that it is known before "
                    "the part is labelled.",
                    Quoted(diagnosis.giveaway_feature())));
  }
  std::vector<v1::ClassRecall> recalls(diagnosis.recalls().begin(), diagnosis.recalls().end());
  std::ranges::stable_sort(recalls, {}, &v1::ClassRecall::recall);
  for (const v1::ClassRecall& recall : recalls) {
    section.listing.rows.push_back(
        {recall.label(), Count(recall.part_count()), FixedPercent(recall.recall())});
  }
  return section;
}

Section DriftSection(const v1::Drift& drift) {
  Section section = {"Drift", {}, {}};
  if (!drift.significant() && !drift.improved()) return section;
  section.sentences.push_back(
      fmt::format("The error changed {} ago, at the sample {}. It is now {}, and was {} before.",
                  Counted(drift.latest_sample_count(), "sample"), Quoted(drift.first_sample_id()),
                  Percent(drift.latest_error()), Percent(drift.earlier_error())));
  if (!drift.lot().empty()) {
    section.sentences.push_back(fmt::format("The errors gather in lot {}.", Quoted(drift.lot())));
  }
  if (!drift.moved_features().empty()) {
    section.sentences.push_back(
        fmt::format("Features that moved: {}.", fmt::join(drift.moved_features(), ", ")));
  }
  return section;
}

Section Operators(const v1::LabelReview& review) {
  Section section = {
      "Operators",
      {},
      {{"Operator", "Parts", "Disagrees", "Others", "Own kappa", "Kappa to others"}, "lrrrrr", {}}};
  for (const auto& [scope, agreement] :
       {std::pair("between operators", &review.between_operators()),
        std::pair("within operators", &review.within_operators())}) {
    if (agreement->part_count() == 0) continue;
    section.sentences.push_back(fmt::format("Agreement {}: kappa {} on {}.", scope,
                                            Kappa(*agreement),
                                            Counted(agreement->part_count(), "part")));
  }
  for (const v1::OperatorSummary& person : review.operators()) {
    section.listing.rows.push_back({{person.name() + (person.stands_out() ? " (stands out)" : ""),
                                     person.stands_out() ? Tone::kDoubtful : Tone::kPlain},
                                    Count(person.part_count()),
                                    FixedPercent(person.disagreement()),
                                    FixedPercent(person.expected_disagreement()),
                                    Kappa(person.within()),
                                    Kappa(person.between())});
  }
  // Without parts that were labelled twice, there is no kappa.
  if (section.sentences.empty()) {
    constexpr size_t kKept = 4;
    section.listing.headings.resize(kKept);
    section.listing.alignment.resize(kKept);
    for (std::vector<Cell>& row : section.listing.rows) row.erase(row.begin() + kKept, row.end());
  }
  return section;
}

Section Disputes(const v1::LabelReview& review) {
  Section section = {"Disputed parts", {}, {{"Part", "Labels"}, "ll", {}}};
  for (const v1::DisputedPart& part : review.disputed_parts()) {
    std::vector<std::string> opinions;
    for (const v1::DisputedPart::Opinion& opinion : part.opinions()) {
      opinions.push_back(opinion.operator_().empty()
                             ? opinion.label()
                             : fmt::format("{} ({})", opinion.label(), opinion.operator_()));
    }
    section.listing.rows.push_back({part.part(), fmt::to_string(fmt::join(opinions, ", "))});
  }
  if (!section.empty()) {
    section.sentences.push_back(fmt::format("Different labels were given to {}.",
                                            Counted(review.disputed_part_count(), "part")));
  }
  return section;
}

Section Suspects(const v1::LabelReview& review, size_t limit) {
  Section section = {"Suspect labels", {}, ListSuspects(review, limit)};
  if (!section.empty()) {
    section.sentences.push_back(
        fmt::format("Nearly every learner always disagrees with {}{}.",
                    Counted(review.suspect_count(), "label"),
                    review.suspect_count() > std::ssize(section.listing.rows)
                        ? fmt::format("; these are the worst {}", section.listing.rows.size())
                        : ""));
  }
  return section;
}

}  // namespace

Listing ListSuspects(const v1::LabelReview& review, size_t limit) {
  Listing listing = {{"Sample", "Label", "Learners say", "Disagree"}, "lllr", {}};
  for (int i = 0; i < review.suspects_size() && listing.rows.size() < limit; ++i) {
    const v1::Suspect& suspect = review.suspects(i);
    listing.rows.push_back({suspect.sample_id(), suspect.label(), suspect.suggested_label(),
                            Percent(suspect.wrong_share())});
  }
  for (const auto& [heading, field] :
       {std::pair("Operator", &v1::Suspect::operator_), std::pair("Part", &v1::Suspect::part)}) {
    if (std::ranges::all_of(review.suspects(), &std::string::empty, field)) continue;
    listing.headings.emplace_back(heading);
    listing.alignment += 'l';
    for (size_t i = 0; i < listing.rows.size(); ++i) {
      listing.rows[i].emplace_back((review.suspects(i).*field)());
    }
  }
  return listing;
}

std::vector<Section> DiagnosisSections(const v1::Station& station, const v1::Diagnosis& diagnosis,
                                       size_t row_limit) {
  const v1::LabelReview& review = diagnosis.review();
  std::vector<Section> sections = {Mistakes(station.settings(), diagnosis),
                                   DriftSection(diagnosis.drift()),
                                   Operators(review),
                                   Recalls(diagnosis),
                                   Disputes(review),
                                   Suspects(review, row_limit)};
  std::erase_if(sections, [](const Section& section) { return section.empty(); });
  for (Section& section : sections) {
    auto& rows = section.listing.rows;
    if (rows.size() <= row_limit) continue;
    section.sentences.push_back(fmt::format("Only the first {} are listed.", row_limit));
    rows.erase(rows.begin() + row_limit, rows.end());
  }
  return sections;
}

}  // namespace forewarn::views
