#pragma once

#include <algorithm>

// The API's stated limits. Past one, a call or a sample is refused with a message that names it.

namespace forewarn {

inline constexpr int kMaxStations = 10'000;
inline constexpr int kMaxFeatures = 4'096;
inline constexpr int kMaxLabels = 128;

// What one station can hold. A value is one feature of one sample.
inline constexpr int kMaxSamples = 1'000'000;
inline constexpr int kMaxValues = 400'000'000;
// Distinct values of all its nominal features together.
inline constexpr int kMaxNominalValues = 100'000;

// The names of stations and tokens.
inline constexpr int kMaxNameBytes = 128;
// Feature names, sample IDs, labels, nominal values, parts, operators, lots and reasons.
inline constexpr int kMaxTextBytes = 512;

// A station's column mapping, serialised.
inline constexpr int kMaxMappingBytes = 512 << 10;

// gRPC's default, so that stock clients need no setting.
inline constexpr int kMaxMessageBytes = 4 << 20;
// A checkpoint's longest lists are cut to fit in this.
inline constexpr int kMaxCheckpointBytes = 1 << 20;
inline constexpr int kMaxSettingsBytes = 256 << 10;
// A station with all its parts fits in a message. The last term is for its verdict and its counts.
static_assert((kMaxFeatures + kMaxLabels) * (kMaxTextBytes + 12) + kMaxCheckpointBytes +
                  kMaxSettingsBytes + kMaxMappingBytes + (128 << 10) <=
              kMaxMessageBytes);
// Samples in a batch, and corrections in a call.
inline constexpr int kMaxBatchSamples = 5'000;

// What one validation can take.
inline constexpr int kMaxValidationRows = 200'000;
inline constexpr int kMaxValidationValues = 10'000'000;
inline constexpr int kMaxValidationBytes = 128 << 20;

// The waiting parts that one call ranks, and the suggestions that it gives.
inline constexpr int kMaxWaitingParts = 1'000'000;
inline constexpr int kMaxSuggestions = 1'000;
inline constexpr int kDefaultSuggestions = 100;
// A wide station gets fewer: the suggestions may have this many values.
inline constexpr int kMaxSuggestedValues = kDefaultSuggestions * kMaxFeatures;

inline constexpr int kMaxStreams = 4'096;
inline constexpr int kMaxStreamsPerToken = 1'024;
inline constexpr int kMaxStreamsPerStation = 32;
// Calls under way, those that bring samples aside. Without tokens, the limit is a station's.
inline constexpr int kMaxCallsPerToken = 256;
// The same for a whole server. It is below gRPC's limit on threads, whose refusal explains nothing.
inline constexpr int kMaxCalls = 4'000;

// A station gets a checkpoint each time that it has this many more samples, and at the end of its
// plan.
inline constexpr int kCheckpointStep = 100;

// The most samples that a station with this many features can hold.
constexpr int StationCapacity(int feature_count) {
  return std::min(kMaxSamples, kMaxValues / feature_count);
}

}  // namespace forewarn
