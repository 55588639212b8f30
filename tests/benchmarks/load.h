#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "client/simulator/simulator.h"

// The load benchmark. Each part prints its figures.

namespace forewarn {

using Clock = std::chrono::steady_clock;

inline double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// The number of timings with their median, 99th percentile and maximum, in milliseconds.
std::string Spread(std::vector<double> seconds);

// Prints the spread of so many calls.
void Time(const std::string& name, int repeats, const std::function<void()>& call);

Simulation SimulateLine(int sample_count, int feature_count);

void BenchmarkIngest();
void BenchmarkLatency();
void BenchmarkCalls();
void BenchmarkLargeStations();
void BenchmarkLargest();
void BenchmarkLimits();
void BenchmarkMemory();
void BenchmarkPlant();
void BenchmarkPredictions();
void Soak(int minutes);

}  // namespace forewarn
