#pragma once

#include <string>
#include <vector>

#include "forewarn/v1/station.pb.h"

namespace forewarn::views {

struct Fact {
  std::string name;
  std::string value;
  // For a reader who does not know the name.
  std::string meaning;
};

// The figures that a decision needs, the weightiest first. The station must have its verdict's
// checkpoint, if there is one.
std::vector<Fact> KeyFacts(const v1::Station& station);

}  // namespace forewarn::views
