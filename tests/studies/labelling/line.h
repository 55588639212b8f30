// A corpus set played as a line: some rows wait for labels, and the others measure the truth.

#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/settings.pb.h"
#include "server/calibration/calibrate.h"
#include "server/learners/learner.h"
#include "server/table/table.h"

namespace forewarn {

// A row of the data set with the way in which it came to be labelled.
struct Label {
  Row row = 0;
  v1::Origin origin = v1::ORIGIN_UNSPECIFIED;
};
using Labels = std::vector<Label>;

struct TrueErrors {
  double error = 0;
  double escape = 0;
  double overkill = 0;
};

class Line {
 public:
  explicit Line(DataSet whole);

  const DataSet& data() const { return data_; }
  // The commonest label, which stands for good parts.
  const std::string& good_label() const { return table_.labels().categories().text(good_class_); }
  uint32_t good_class() const { return good_class_; }
  uint32_t class_count() const { return table_.class_count(); }
  bool IsGood(Row row) const { return table_.labels().codes()[row] == good_class_; }
  double defect_share() const { return defect_share_; }

  // The rows that may be labelled, in an order of the seed's own.
  Labels Pool(uint64_t seed) const;

  // The ascending rows that wait once the first hundred of that order are labelled.
  std::vector<Row> Waiting(uint64_t seed) const;

  // Moves the next hundred suggestions from the waiting rows to the labels.
  void LabelSuggestions(const v1::Checkpoint& checkpoint, std::vector<Row>& waiting, Labels& labels,
                        bool hunts) const;

  std::vector<v1::Sample> SamplesOf(std::span<const Label> labels) const;
  v1::Measurement Measure(std::span<const Label> labels) const;

  // A learner's answers and scores for ascending rows, after training on the labels.
  Predictions Predict(const v1::LearnerForecast& learner, std::span<const Label> labels,
                      std::span<const Row> rows) const;

  // How the recommended classifier fares on the rows that are never labelled.
  TrueErrors Test(const v1::Checkpoint& checkpoint, std::span<const Label> labels) const;

 private:
  DataSet data_;
  Table table_;
  std::vector<Row> test_rows_;
  uint32_t good_class_ = 0;
  double defect_share_ = 0;
};

// Visits the sets that were used to choose the method, or else the first large one of each other
// family.
void ForEachLine(const std::filesystem::path& corpus, bool tuning,
                 const std::function<void(const Line&)>& visit);

v1::Checkpoint CheckpointFor(const v1::Measurement& measurement, v1::Settings settings,
                             int planned_samples);

}  // namespace forewarn
