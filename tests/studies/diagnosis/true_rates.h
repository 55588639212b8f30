#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "forewarn/v1/diagnosis.pb.h"
#include "server/estimation/trials.h"

namespace forewarn {

struct Rates {
  double escape = 0;
  double overkill = 0;
};

// Every learner's escapes and overkill on the test rows of some splits.
class TrueRates {
 public:
  TrueRates(const Table& table, std::span<const Split> splits, const std::string& good_label);

  // The rates of the point's learner at its threshold, or else of that learner's own answers.
  Rates At(const v1::OperatingPoint& point) const;

  // The lowest overkill of any learner that lets no more than this share escape.
  double LeastOverkill(double escape) const;

 private:
  struct Answer {
    bool good;
    bool passed;
    float score;
  };

  // By learner.
  std::vector<std::vector<Answer>> answers_;
};

}  // namespace forewarn
