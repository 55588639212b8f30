#include "client/views/diagnosis_sections.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <tuple>
#include <utility>

#include "proto/enums.h"
#include "proto/rules.h"

namespace forewarn::views {
namespace {

std::string Kappa(const v1::Agreement& agreement) {
  return agreement.part_count() == 0 ? "-" : fmt::format("{:.2f}", agreement.kappa());
}

std::string OutOf(int count, int total) {
  return fmt::format("{} of {}", Count(count), Count(total));
}

std::vector<Cell> MistakeRow(const std::string& name, const v1::MistakeRate& rate, double limit) {
  return {name, OutOf(std::lround(rate.count()), rate.part_count()),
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

// The answers that a label's parts get in place of it, the commonest first.
std::string WrongAnswers(const v1::Diagnosis& diagnosis, int label) {
  constexpr size_t kMostListed = 3;
  const auto& answers = diagnosis.recalls(label).answers();
  std::vector<int> order(answers.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order,
                [&](int other) { return other == label || std::lround(answers[other]) == 0; });
  std::ranges::stable_sort(order, std::greater<>(), [&](int other) { return answers[other]; });
  std::vector<std::string> texts;
  for (size_t i = 0; i < std::min(order.size(), kMostListed); ++i) {
    texts.push_back(fmt::format("{} ({})", diagnosis.recalls(order[i]).label(),
                                Count(std::lround(answers[order[i]]))));
  }
  if (order.size() > kMostListed)
    texts.push_back(fmt::format("{} more", order.size() - kMostListed));
  return fmt::to_string(fmt::join(texts, ", "));
}

void AddColumn(Listing& listing, const std::string& heading, char alignment,
               const std::function<std::string(int row)>& text) {
  listing.headings.push_back(heading);
  listing.alignment += alignment;
  for (size_t i = 0; i < listing.rows.size(); ++i) listing.rows[i].emplace_back(text(i));
}

// Keeps at most `limit` rows of a list that has `total` in all, and says so.
void CutList(Section& section, size_t limit, size_t total) {
  auto& rows = section.listing.rows;
  if (rows.size() > limit) rows.erase(rows.begin() + limit, rows.end());
  if (rows.size() >= total) return;
  section.sentences.push_back(
      fmt::format("These are the first {} of {}.", Count(rows.size()), Count(total)));
}

}  // namespace

Section MistakesSection(const v1::Settings& settings, const v1::Diagnosis& diagnosis) {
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

Section ConfusionSection(const v1::Diagnosis& diagnosis) {
  // More would not fit across a sheet of paper.
  constexpr int kMostColumns = 4;
  const auto& recalls = diagnosis.recalls();
  Section section = {"Confusion table", {}, {{"Label", "Parts", "Recall"}, "lrr", {}}};
  if (recalls.empty()) return section;
  section.sentences.push_back(
      fmt::format("What the learner called each label's parts in testing{}. Recall is the share "
                  "that it got right.",
                  diagnosis.operating_point().has_threshold() ? ", with no threshold" : ""));
  if (const v1::Confusion& confusion = diagnosis.confusion();
      diagnosis.has_confusion() && recalls.size() > 2) {
    section.sentences.push_back(
        fmt::format("{} of the errors are between {} and {}.", Percent(confusion.error_share()),
                    Quoted(confusion.label()), Quoted(confusion.other_label())));
  }
  Listing& listing = section.listing;
  for (const v1::ClassRecall& recall : recalls) {
    listing.rows.push_back({recall.label(), Count(recall.part_count()),
                            recall.part_count() == 0 ? "-" : FixedPercent(recall.recall())});
  }
  if (recalls.size() <= kMostColumns) {
    for (int answer = 0; answer < recalls[0].answers_size(); ++answer) {
      AddColumn(listing, "Called " + recalls[answer].label(), 'r',
                [&](int row) { return Count(std::lround(recalls[row].answers(answer))); });
    }
    return section;
  }
  AddColumn(listing, "Wrongly called", 'l', [&](int row) { return WrongAnswers(diagnosis, row); });
  std::vector<int> order(recalls.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int row) { return recalls[row].recall(); });
  const auto rows = std::exchange(listing.rows, {});
  for (const int row : order) listing.rows.push_back(rows[row]);
  return section;
}

Section FeaturesSection(const v1::FeatureRanking& ranking) {
  Section section = {"Features", {}, {{"Feature", "Error rises by"}, "lr", {}}};
  std::vector<std::string> rest;
  for (const v1::FeatureReliance& reliance : ranking.features()) {
    if (reliance.relied_on()) {
      section.listing.rows.push_back(
          {reliance.feature(), FixedPercent(std::max(0.0, reliance.error_rise()))});
    } else {
      rest.push_back(reliance.feature());
    }
  }
  if (ranking.unlisted_count() > 0) rest.push_back(Counted(ranking.unlisted_count(), "other"));
  if (!section.listing.rows.empty()) {
    section.sentences.push_back(
        fmt::format("{} relies on the features in the table. Each figure is the share of parts "
                    "that it also gets "
                    "wrong once that feature's values are shuffled.",
                    ranking.learner()));
  }
  if (rest.empty()) return section;
  section.sentences.push_back(
      ranking.rest().relied_on()
          ? fmt::format("These matter only together, by {} of parts: {}.",
                        Percent(std::max(0.0, ranking.rest().error_rise())), fmt::join(rest, ", "))
          : fmt::format("These add nothing that {} samples can show: {}.",
                        Count(ranking.sample_count()), fmt::join(rest, ", ")));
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

Section OperatorsSection(const v1::LabelReview& review, size_t limit) {
  const auto& people = review.operators();
  Section section = {"Operators", {}, {{"Operator", "Parts", "Disagrees", "Others"}, "lrrr", {}}};
  if (people.empty()) return section;
  section.sentences.emplace_back(
      "How often each disagrees with the learners, and how often the others do on equally hard "
      "parts.");
  for (const v1::OperatorSummary& person : people) {
    section.listing.rows.push_back({{person.name() + (person.stands_out() ? " (stands out)" : ""),
                                     person.stands_out() ? Tone::kDoubtful : Tone::kPlain},
                                    Count(person.part_count()),
                                    FixedPercent(person.disagreement()),
                                    FixedPercent(person.expected_disagreement())});
  }
  if (!review.passing_label().empty()) {
    section.sentences.push_back(fmt::format(
        "Escapes are parts labelled {} that the learners reject, and overkill is the reverse.",
        Quoted(review.passing_label())));
    AddColumn(section.listing, "Escapes", 'r', [&](int row) {
      return OutOf(people[row].escape_count(), people[row].defective_part_count());
    });
    AddColumn(section.listing, "Overkill", 'r', [&](int row) {
      return OutOf(people[row].overkill_count(),
                   people[row].part_count() - people[row].defective_part_count());
    });
  }
  for (const auto& [scope, heading, pooled, own] :
       {std::tuple("between", "Kappa to others", &review.between_operators(),
                   &v1::OperatorSummary::between),
        std::tuple("within", "Own kappa", &review.within_operators(),
                   &v1::OperatorSummary::within)}) {
    // Without parts that were labelled twice, there is no kappa.
    if (pooled->part_count() == 0) continue;
    section.sentences.push_back(
        fmt::format("Agreement {} operators: kappa {} on {}, where 1 is full and 0 is chance.",
                    scope, Kappa(*pooled), Counted(pooled->part_count(), "part")));
    AddColumn(section.listing, heading, 'r',
              [&, own = own](int row) { return Kappa((people[row].*own)()); });
  }
  CutList(section, limit, std::max(people.size(), review.operator_count()));
  return section;
}

Section DisputesSection(const v1::LabelReview& review, size_t limit) {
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
  CutList(section, limit, review.disputed_part_count());
  return section;
}

Listing ListSuspects(const v1::LabelReview& review, size_t limit, const LineOfSample& line_of) {
  const auto& suspects = review.suspects();
  Listing listing = {{"Sample", "Label", "Learners say", "Disagree"}, "lllr", {}};
  for (int i = 0; i < suspects.size() && listing.rows.size() < limit; ++i) {
    listing.rows.push_back({suspects[i].sample_id(), suspects[i].label(),
                            suspects[i].suggested_label(), Percent(suspects[i].wrong_share())});
  }
  for (const auto& [heading, field] :
       {std::pair("Operator", &v1::Suspect::operator_), std::pair("Part", &v1::Suspect::part)}) {
    if (std::ranges::all_of(suspects, &std::string::empty, field)) continue;
    AddColumn(listing, heading, 'l',
              [&, field = field](int row) { return (suspects[row].*field)(); });
  }
  // A file without IDs has its samples named by their lines already.
  if (!line_of ||
      (!suspects.empty() &&
       suspects[0].sample_id() == fmt::format("line {}", line_of(suspects[0].sample_id())))) {
    return listing;
  }
  AddColumn(listing, "Line", 'r', [&](int row) {
    const int line = line_of(suspects[row].sample_id());
    return line == 0 ? "" : std::to_string(line);
  });
  return listing;
}

Section SuspectsSection(const v1::LabelReview& review, size_t limit, const LineOfSample& line_of) {
  Section section = {"Suspect labels", {}, ListSuspects(review, limit, line_of)};
  if (section.empty()) return section;
  section.sentences.push_back(fmt::format(
      "Nearly every learner always disagrees with {}, worst first. A suspect may just be a hard "
      "part, so look at it before changing its label.",
      Counted(review.suspect_count(), "label")));
  CutList(section, limit, review.suspect_count());
  return section;
}

std::vector<Section> DiagnosisSections(const v1::Station& station, const v1::Diagnosis& diagnosis,
                                       size_t row_limit, const LineOfSample& line_of) {
  const v1::LabelReview& review = diagnosis.review();
  Section confusion = ConfusionSection(diagnosis);
  CutList(confusion, row_limit, diagnosis.recalls_size());
  return {MistakesSection(station.settings(), diagnosis),
          confusion,
          FeaturesSection(station.feature_ranking()),
          DriftSection(diagnosis.drift()),
          OperatorsSection(review, row_limit),
          DisputesSection(review, row_limit),
          SuspectsSection(review, row_limit, line_of)};
}

}  // namespace forewarn::views
