#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/number_format.h"
#include "forewarn/v1/station.pb.h"
#include "proto/settings.h"

// How figures and verdicts are worded, alike in the terminal and in HTML.
namespace forewarn::views {

// "21% (17-25)".
std::string WithBounds(const v1::Bounded& rate);

// "45 s", "12 min", "5 h", "3 d".
std::string Age(int64_t seconds);

// "2024-01-31 14:05 UTC".
std::string Moment(int64_t unix_seconds);

// Most urgent first.
enum class Tone { kBad, kDoubtful, kNeutral, kGood, kPlain };

// A verdict as a word in a colour.
struct Badge {
  // "STOP", "ON_TRACK" and so on.
  std::string word;
  Tone tone = Tone::kPlain;
};

Badge BadgeOf(v1::Verdict verdict);

// The verdict, unless a failed or overdue checkpoint makes it unreliable.
Badge BadgeOf(const v1::Station& station);

// "being updated, from 500 samples" while the verdict lags its samples or predates a change, and
// otherwise empty.
std::string UpdatingNotice(const v1::Station& station);

// Whether a checkpoint has failed or is overdue.
bool IsStalled(const v1::Station& station);

// Whether its rates mean anything. Those of a TOO_EARLY verdict look certain and are not: without
// defects, nothing is ever wrong.
bool HasFigures(const v1::Station& station);

// The recommended classifier's final error, or `otherwise` if there is no forecast yet.
std::string FinalErrorText(const v1::Station& station, const std::string& otherwise);

// "5%, escapes 1%", or "none".
std::string Targets(const v1::Settings& settings);

// "1,200 of 5,000", or "6,000 (plan 5,000)".
std::string SamplesOfPlan(const v1::Station& station);

// The checkpoint behind the verdict, or null if the station came without it.
const v1::Checkpoint* VerdictCheckpoint(const v1::Station& station);

}  // namespace forewarn::views
