#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/sample.pb.h"
#include "server/model/sample_coder.h"

namespace forewarn {

// Whether a waiting part is one of those that are kept for random draws. Its name alone decides,
// before anything is picked. Draws from what the picks leave over would lack the hard cases, and
// flatter the error.
bool IsKeptForTesting(const v1::Sample& part);

// The learners whose scores are fine enough to rank by. The best of them picks.
inline const std::vector<std::string> kPickingLearners = {"boosting", "kernel_machine",
                                                          "random_forest"};

// Whether the learner that should end up best estimates how each class is spread. Picks from the
// border between classes would mislead it.
bool PicksWouldMislead(const v1::Checkpoint& checkpoint);

// Chooses the parts to label next out of any number that wait, and holds on to only a few of them.
class Suggester {
 public:
  struct Options {
    int count = 0;
    // The samples that the station has, so that short lists take turns at drawing.
    int labelled_count = 0;
    // If set, some picks are the parts least likely to have this class.
    std::optional<uint32_t> good_class;
    // Picks only once there is nothing left to draw.
    bool draws_first = false;
  };

  struct Choice {
    v1::Sample part;
    bool picked = false;
  };

  explicit Suggester(const Options& options) : options_(options) {}

  // For a part that IsKeptForTesting.
  void OfferForDrawing(const v1::Sample& part);
  // For any other, with the classifier's score for each class.
  void OfferForPicking(const v1::Sample& part, std::span<const float> scores);

  // `labelled` are samples that the station has, which the picks should not resemble.
  std::vector<Choice> Choose(const SampleCoder& coder, std::span<const v1::Sample> labelled) const;

 private:
  // Parts by a cost, and by a hash of their IDs among equals.
  using Shortlist = std::map<std::pair<float, uint64_t>, v1::Sample>;

  Options options_;
  Shortlist drawn_;
  Shortlist doubtful_;
  Shortlist defective_;
};

}  // namespace forewarn
