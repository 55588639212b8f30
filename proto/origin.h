#pragma once

#include "forewarn/v1/sample.pb.h"

namespace forewarn {

// Whether someone or something chose the sample, so that it does not stand for the line.
inline bool IsPicked(v1::Origin origin) {
  return origin == v1::ORIGIN_PICKED || origin == v1::ORIGIN_FAIR_DEFECT;
}

}  // namespace forewarn
