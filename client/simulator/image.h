#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "client/simulator/flaws.h"
#include "common/random.h"

namespace forewarn {

// A contrast image: each pixel's distance in grey levels from a flawless part, row after row.
using Image = std::array<uint8_t, kImageSide * kImageSide>;

// The camera's view of the flaws: soft edges and sensor noise.
Image Render(std::span<const Flaw> flaws, Random& random);

struct Pixel {
  int x = 0;
  int y = 0;
  int contrast = 0;
  // Whether a pixel above, below or beside it is background.
  bool on_edge = false;
};

// Touching pixels that stand out from the noise. Flaws that overlap make one object.
using Object = std::vector<Pixel>;

// The objects come in the order of their first pixels.
std::vector<Object> FindObjects(const Image& image);

}  // namespace forewarn
