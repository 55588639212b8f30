#pragma once

#include <cstdint>
#include <vector>

#include "server/calibration/calibrate.h"

// Generated data sets whose lowest possible error is known.
namespace forewarn {

struct Generated {
  int sample_count = 1000;
  // Columns of uniform noise besides the informative ones.
  int idle_features = 0;
  // The share of samples whose label is drawn afresh, uniformly among the classes.
  double label_noise = 0;
  uint64_t seed = 0;
};

// Two classes on a square board with this many cells a side.
DataSet Checkerboard(int cells, const Generated& options);

// One unit Gaussian per class in `dimensions` features, with centres `gap` apart along a diagonal.
// `shares` gives each class's probability. A gap of 0 makes the labels random.
DataSet Clusters(const std::vector<double>& shares, int dimensions, double gap,
                 const Generated& options);

// Features with `levels` values each. The label is the parity of the sum of the first `deciding`.
DataSet Parity(int feature_count, int levels, int deciding, const Generated& options);

// Features with `levels` values each, labelled with one of three classes by a random tree.
DataSet RandomRules(int feature_count, int levels, int depth, const Generated& options);

// Each of `count` kinds of part has one of four classes and a random place in `dimensions`
// features. Its samples scatter around that by `spread`; with 0, they repeat it, as a lot's
// settings do.
DataSet Kinds(int count, int dimensions, double spread, const Generated& options);

// Two classes, `gap` apart, in production order. All of a lot's parts have one label, and the lot
// also shifts four other features, by which a learner can recognise it but no later lot.
DataSet LotsOfOneLabel(int lot_size, double gap, const Generated& options);

// Two classes, `gap` apart, in production order. Every `spell` samples the share of the second
// class is drawn afresh, from 2% to 40%.
DataSet MovingDefectRate(int spell, double gap, const Generated& options);

// Two classes, `gap` apart, in production order. A second feature wanders, as a room's temperature
// does, and `influence` times as much is added to the first.
DataSet Wandering(double influence, double gap, const Generated& options);

// The extremes that real data sets seldom show: flat curves at every height, and steep ones that
// start out looking like noise.
std::vector<DataSet> Anchors();

}  // namespace forewarn
