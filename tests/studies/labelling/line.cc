#include "tests/studies/labelling/line.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <numeric>
#include <set>

#include "common/random.h"
#include "common/statistics.h"
#include "proto/limits.h"
#include "server/estimation/priors.h"
#include "server/estimation/trials.h"
#include "server/measure/measure.h"
#include "server/model/suggester.h"
#include "server/verdict/checkpoint.h"
#include "tests/studies/corpus.h"

namespace forewarn {
namespace {

constexpr size_t kMostRows = 20'000;
constexpr size_t kLeastRows = 10'000;
// Wider sets would take most of the study's time.
constexpr size_t kMostFeatures = 64;

bool IsForTuning(const std::string& set) {
  static const std::set<std::string> sets = {"adult",
                                             "avila",
                                             "banana",
                                             "dry_bean",
                                             "electrical_grid_stability",
                                             "eye_movements",
                                             "give_me_credit",
                                             "house_16h",
                                             "jm1",
                                             "magic",
                                             "mammography",
                                             "nursery",
                                             "online_shoppers",
                                             "pendigits",
                                             "phoneme",
                                             "ringnorm",
                                             "sleep",
                                             "waveform21"};
  return sets.contains(set);
}

const v1::LearnerForecast& ForecastOf(const v1::Checkpoint& checkpoint,
                                      const std::string& learner) {
  return *std::ranges::find(checkpoint.learners(), learner, &v1::LearnerForecast::learner);
}

}  // namespace

Line::Line(DataSet whole) : data_(std::move(whole)), table_(data_.features) {
  Random(1).Shuffle(data_.samples);
  data_.samples.resize(std::min(data_.samples.size(), kMostRows));
  table_.Append(data_.samples);
  test_rows_.resize(table_.row_count() / 4);
  std::iota(test_rows_.begin(), test_rows_.end(), table_.row_count() - test_rows_.size());
  std::vector<double> sizes(class_count());
  for (const uint32_t label : table_.labels().codes()) ++sizes[label];
  good_class_ = std::ranges::max_element(sizes) - sizes.begin();
  defect_share_ = 1 - sizes[good_class_] / table_.row_count();
}

Labels Line::Pool(uint64_t seed) const {
  Labels pool(test_rows_.front());
  for (Row row = 0; row < pool.size(); ++row) pool[row].row = row;
  Random(seed).Shuffle(pool);
  return pool;
}

std::vector<v1::Sample> Line::SamplesOf(std::span<const Label> labels) const {
  std::vector<v1::Sample> samples;
  for (const Label& label : labels) {
    samples.emplace_back(data_.samples[label.row]).set_origin(label.origin);
  }
  return samples;
}

v1::Measurement Line::Measure(std::span<const Label> labels) const {
  Table table(data_.features);
  table.Append(SamplesOf(labels));
  v1::Settings settings;
  settings.set_good_label(good_label());
  return forewarn::Measure(table, settings, Effort()).value();
}

Predictions Line::Predict(const v1::LearnerForecast& learner, std::span<const Label> labels,
                          std::span<const Row> rows) const {
  Split split = {{}, {rows.begin(), rows.end()}};
  for (const Label& label : labels) split.train.push_back(label.row);
  std::ranges::sort(split.train);
  TrialOptions options = {0, std::vector<uint8_t>(class_count())};
  std::iota(options.scored_classes.begin(), options.scored_classes.end(), 0);
  Predictions predictions =
      RunTrials(table_, {&split, 1}, {FindLearner(learner.learner()), 1}, options, {})
          .value()[0][0];
  if (learner.prior_correction() == 0) return predictions;

  // The line's own table does not know which rows were picked. This one starts with a row of each
  // class, which is not trained on, so that both number the classes alike.
  std::vector<v1::Sample> samples(class_count());
  for (uint32_t label = 0; label < class_count(); ++label) {
    samples[label].set_label(table_.labels().categories().text(label));
  }
  std::ranges::copy(SamplesOf(labels), std::back_inserter(samples));
  Table labelled(std::span<const v1::Feature>{});
  labelled.Append(samples);
  std::iota(split.train.begin(), split.train.end(), class_count());
  ApplyPriorWeights(PriorWeights(labelled, split.train, learner.prior_correction()), predictions);
  return predictions;
}

TrueErrors Line::Test(const v1::Checkpoint& checkpoint, std::span<const Label> labels) const {
  const v1::Recommendation& recommendation = checkpoint.recommendation();
  const Predictions predictions =
      Predict(ForecastOf(checkpoint, recommendation.learner()), labels, test_rows_);
  Tally errors;
  Tally escapes;
  Tally overkills;
  for (size_t i = 0; i < test_rows_.size(); ++i) {
    const Row row = test_rows_[i];
    const bool passes =
        recommendation.has_threshold()
            ? predictions.scores[i * class_count() + good_class_] >= recommendation.threshold()
            : predictions.classes[i] == good_class_;
    errors.Add(predictions.classes[i] != table_.labels().codes()[row], 1);
    IsGood(row) ? overkills.Add(!passes, 1) : escapes.Add(passes, 1);
  }
  return {errors.rate(), escapes.rate(), overkills.rate()};
}

void Line::LabelSuggestions(const v1::Checkpoint& checkpoint, std::vector<Row>& waiting,
                            Labels& labels, bool hunts) const {
  const Predictions predictions = Predict(
      ForecastOf(checkpoint, *std::ranges::find_first_of(checkpoint.ranking(), kPickingLearners)),
      labels, waiting);
  Suggester suggester({kCheckpointStep, static_cast<int>(labels.size()),
                       hunts ? std::optional(good_class_) : std::nullopt,
                       PicksWouldMislead(checkpoint)});
  std::map<std::string, Row> row_of;
  for (size_t i = 0; i < waiting.size(); ++i) {
    const v1::Sample& part = data().samples[waiting[i]];
    row_of[part.id()] = waiting[i];
    if (IsKeptForTesting(part)) {
      suggester.OfferForDrawing(part);
    } else {
      suggester.OfferForPicking(
          part, std::span(predictions.scores).subspan(i * class_count(), class_count()));
    }
  }
  for (const auto& choice :
       suggester.Choose(SampleCoder(data_.features, table_), SamplesOf(labels))) {
    const Row row = row_of.at(choice.part.id());
    labels.push_back({row, choice.picked ? v1::ORIGIN_PICKED : v1::ORIGIN_UNSPECIFIED});
    std::erase(waiting, row);
  }
}

std::vector<Row> Line::Waiting(uint64_t seed) const {
  // Each campaign has a pool of its own, or they would all make the same draws.
  const Labels pool = Pool(seed);
  std::vector<Row> waiting;
  for (size_t i = kCheckpointStep; i < pool.size() * 3 / 4; ++i) waiting.push_back(pool[i].row);
  std::ranges::sort(waiting);
  return waiting;
}

void ForEachLine(const std::filesystem::path& corpus, bool tuning,
                 const std::function<void(const Line&)>& visit) {
  std::set<std::string> used_families;
  for (const ListedSet& listed : ListedSets()) {
    if (IsForTuning(listed.name)) used_families.insert(listed.family);
  }
  for (const ListedSet& listed : ListedSets()) {
    // Shuffling a recording would put neighbours in time on both sides.
    if (tuning ? !IsForTuning(listed.name)
               : listed.in_time_order || used_families.contains(listed.family)) {
      continue;
    }
    DataSet data = ReadListedSet(corpus, listed).value();
    if (!tuning && (data.samples.size() < kLeastRows || data.features.size() > kMostFeatures)) {
      continue;
    }
    used_families.insert(listed.family);
    visit(Line(std::move(data)));
  }
}

v1::Checkpoint CheckpointFor(const v1::Measurement& measurement, v1::Settings settings,
                             int planned_samples) {
  settings.set_planned_samples(planned_samples);
  return MakeCheckpoint(measurement, settings, ShippedCalibration()).value();
}

}  // namespace forewarn
