#pragma once

#include <fmt/core.h>

#include <map>
#include <string>

#include "common/statistics.h"
#include "tests/studies/labelling/line.h"
#include "tests/support/campaign.h"

namespace forewarn {

// How often each kind of bound held.
class Coverage {
 public:
  void Add(const std::string& name, double lower, double upper, double truth) {
    lower_[name].Add(truth >= lower, 1);
    upper_[name].Add(truth <= upper, 1);
  }

  // The error, escapes and overkill after training on the labels at hand.
  void AddCurrent(const Line& line, const v1::Measurement& measurement,
                  std::span<const Label> labels) {
    const v1::Checkpoint plain = CheckpointFor(measurement, {}, measurement.sample_count());
    if (plain.verdict() != v1::VERDICT_TOO_EARLY) {
      const v1::Bounded& error = plain.recommendation().current_error();
      Add("Error now", error.lower(), error.upper(), line.Test(plain, labels).error);
    }
    drift_alarms_.Add(plain.diagnosis().drift().significant(), 1);
    copy_alarms_ += measurement.evidence().has_altered_copies();

    const v1::Checkpoint limited = CheckpointFor(measurement, Limits(line.good_label(), 0.15, 0.15),
                                                 measurement.sample_count());
    if (limited.verdict() == v1::VERDICT_TOO_EARLY) return;
    const v1::OperatingPoint& point = limited.diagnosis().operating_point();
    const TrueErrors truth = line.Test(limited, labels);
    Add("Escapes now", point.escape().lower(), point.escape().upper(), truth.escape);
    Add("Overkill now", point.overkill().lower(), point.overkill().upper(), truth.overkill);
  }

  void Print() const {
    fmt::print(
        "\n| Rate | Checkpoints | Lower bound held | Upper bound held |\n|---|--:|--:|--:|\n");
    for (const auto& [name, lower] : lower_) {
      fmt::print("| {} | {} | {:.1f}% | {:.1f}% |\n", name, lower.total, 100 * lower.rate(),
                 100 * upper_.at(name).rate());
    }
    fmt::print("\nDrift alarms: {} of {} checkpoints. Alarms for copies: {}.\n",
               drift_alarms_.count, drift_alarms_.total, copy_alarms_);
  }

 private:
  std::map<std::string, Tally> lower_;
  std::map<std::string, Tally> upper_;
  Tally drift_alarms_;
  int copy_alarms_ = 0;
};

}  // namespace forewarn
