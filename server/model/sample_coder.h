#pragma once

#include <span>
#include <vector>

#include "forewarn/v1/sample.pb.h"
#include "server/table/table.h"

namespace forewarn {

// Turns new samples into columns that a model trained on some table can predict.
class SampleCoder {
 public:
  // Where one of the table's columns comes from.
  struct Source {
    bool numeric = false;
    // Among a sample's numbers, or its categories.
    int place = 0;
    Dictionary categories;
  };

  // The samples have `features`. The table may leave some of those out.
  SampleCoder(std::span<const v1::Feature> features, const Table& table);

  // The samples must pass CheckValues. Values beyond `features` are ignored.
  std::vector<Column> Code(std::span<const v1::Sample> samples) const;

  std::span<const v1::Feature> features() const { return features_; }
  std::span<const Source> sources() const { return sources_; }

 private:
  std::vector<v1::Feature> features_;
  std::vector<Source> sources_;
};

}  // namespace forewarn
