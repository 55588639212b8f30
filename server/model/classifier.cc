#include "server/model/classifier.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"
#include "proto/rules.h"
#include "server/estimation/likeliest_other.h"
#include "server/estimation/priors.h"
#include "server/learners/fold.h"

namespace forewarn {
namespace {

std::vector<Row> FirstRows(size_t count) {
  std::vector<Row> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace

absl::StatusOr<Classifier> Classifier::Train(std::span<const v1::Feature> features,
                                             const Table& table, v1::Promise promise,
                                             const std::stop_token& stop) {
  if (table.class_count() < 2) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the ", table.row_count(), " samples of the checkpoint have only one label, ",
        Quoted(table.labels().categories().text(0)), "; a classifier needs at least two"));
  }
  const std::vector<Row> rows = FirstRows(table.row_count());
  Fold fold(table);
  fold.Reset(rows, {});
  std::unique_ptr<const Model> model =
      FindLearner(promise.learner())
          ->make()
          ->Train(fold, {.seed = promise.settings().seed(), .stop = stop});
  if (stop.stop_requested()) return absl::CancelledError("the training was stopped");
  return Classifier(features, table, std::move(promise), std::move(model));
}

Classifier::Classifier(std::span<const v1::Feature> features, const Table& table,
                       v1::Promise promise, std::unique_ptr<const Model> model)
    : promise_(std::move(promise)),
      coder_(features, table),
      seen_rows_(table),
      class_weights_(
          PriorWeights(table, FirstRows(table.row_count()), promise_.prior_correction())),
      model_(std::move(model)) {
  for (uint32_t label = 0; label < table.class_count(); ++label) {
    labels_.push_back(table.labels().categories().text(label));
    if (labels_.back() == promise_.settings().good_label()) good_class_ = label;
  }
}

std::optional<float> Classifier::threshold() const {
  if (!good_class_ || !promise_.has_threshold()) return std::nullopt;
  // It was chosen among floats.
  return static_cast<float>(promise_.threshold());
}

Predictions Classifier::Predict(std::span<const v1::Sample> samples, const Effort& effort) const {
  // A batch's columns stay in the cache while the model passes over them.
  constexpr size_t kBatchRows = 1024;
  const size_t batch_count = (samples.size() + kBatchRows - 1) / kBatchRows;
  Predictions all;
  all.classes.resize(samples.size());
  all.scores.resize(samples.size() * labels_.size());
  std::atomic<size_t> next_batch = 0;
  RunOnThreads(std::max<size_t>(std::min<size_t>(batch_count, effort.threads), 1), [&] {
    for (size_t batch = next_batch++; batch < batch_count && !effort.stop.stop_requested();
         batch = next_batch++) {
      const size_t first = batch * kBatchRows;
      const std::vector<Row> rows = FirstRows(std::min(kBatchRows, samples.size() - first));
      const std::vector<Column> columns = coder_.Code(samples.subspan(first, rows.size()));
      const Predictions part =
          model_->Predict({columns, rows}, {.scores = true, .stop = effort.stop});
      std::ranges::copy(part.classes, &all.classes[first]);
      std::ranges::copy(part.scores, &all.scores[first * labels_.size()]);
    }
  });
  if (effort.stop.stop_requested()) return all;
  ApplyPriorWeights(class_weights_, all);
  ApplyThreshold(all);
  return all;
}

void Classifier::ApplyThreshold(Predictions& predictions) const {
  const std::optional<float> least_to_pass = threshold();
  if (!least_to_pass || !good_class_) return;
  const uint8_t good = *good_class_;
  for (size_t i = 0; i < predictions.classes.size(); ++i) {
    const auto scores = std::span(predictions.scores).subspan(i * labels_.size(), labels_.size());
    predictions.classes[i] = scores[good] >= *least_to_pass ? good : LikeliestOther(scores, good);
  }
}

size_t Classifier::MemoryBytes() const {
  // For a feature or a category: its text, its entry in a dictionary, and what models note of it.
  constexpr size_t kBytesPerText = 160;
  size_t texts = coder_.features().size() + labels_.size();
  for (const SampleCoder::Source& source : coder_.sources()) texts += 1 + source.categories.size();
  return texts * kBytesPerText + seen_rows_.MemoryBytes() + model_->MemoryBytes();
}

}  // namespace forewarn
