#include "client/simulator/image.h"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <cstring>

namespace forewarn {
namespace {

// Sensor noise is uniform from 0 to 15, so it never reaches the threshold on its own.
constexpr uint64_t kNoiseBits = 0x0f0f0f0f0f0f0f0f;
constexpr int kThreshold = 32;

void Paint(const Flaw& flaw, Image& image) {
  const double cos = std::cos(flaw.angle);
  const double sin = std::sin(flaw.angle);
  const double reach_x = std::hypot(flaw.length * cos, flaw.width * sin) / 2 + 1;
  const double reach_y = std::hypot(flaw.length * sin, flaw.width * cos) / 2 + 1;
  const auto clip = [](double position) { return std::clamp<int>(position, 0, kImageSide - 1); };
  for (int y = clip(flaw.y - reach_y); y <= clip(flaw.y + reach_y); ++y) {
    for (int x = clip(flaw.x - reach_x); x <= clip(flaw.x + reach_x); ++x) {
      const double along = ((x - flaw.x) * cos + (y - flaw.y) * sin) * 2 / flaw.length;
      const double across = ((y - flaw.y) * cos - (x - flaw.x) * sin) * 2 / flaw.width;
      // The outline blurs over about one pixel.
      const double depth = (1 - std::sqrt(along * along + across * across)) * flaw.width / 2;
      uint8_t& pixel = image[y * kImageSide + x];
      pixel = std::min<int>(255, pixel + flaw.contrast * std::clamp(depth + 0.5, 0.0, 1.0));
    }
  }
}

bool StandsOut(const Image& image, int x, int y) {
  return x >= 0 && x < kImageSide && y >= 0 && y < kImageSide &&
         image[y * kImageSide + x] >= kThreshold;
}

using PixelSet = std::bitset<kImageSide * kImageSide>;

Object Flood(const Image& image, int first_x, int first_y, PixelSet& taken) {
  Object object;
  const auto take = [&](int x, int y) {
    if (!StandsOut(image, x, y) || taken[y * kImageSide + x]) return;
    taken[y * kImageSide + x] = true;
    const bool inside = StandsOut(image, x - 1, y) && StandsOut(image, x + 1, y) &&
                        StandsOut(image, x, y - 1) && StandsOut(image, x, y + 1);
    object.push_back({x, y, image[y * kImageSide + x], !inside});
  };
  take(first_x, first_y);
  for (size_t next = 0; next < object.size();) {
    const Pixel pixel = object[next++];
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) take(pixel.x + dx, pixel.y + dy);
    }
  }
  return object;
}

}  // namespace

Image Render(std::span<const Flaw> flaws, Random& random) {
  Image image;
  for (size_t i = 0; i < image.size(); i += sizeof(uint64_t)) {
    const uint64_t noise = random.Next() & kNoiseBits;
    std::memcpy(&image[i], &noise, sizeof noise);
  }
  for (const Flaw& flaw : flaws) Paint(flaw, image);
  return image;
}

std::vector<Object> FindObjects(const Image& image) {
  constexpr int kStride = 16;
  std::vector<Object> objects;
  PixelSet taken;
  for (int start = 0; start < std::ssize(image); start += kStride) {
    // Nearly all of an image is background, which this skips with vector instructions.
    uint8_t brightest = 0;
    for (int i = 0; i < kStride; ++i) brightest = std::max(brightest, image[start + i]);
    if (brightest < kThreshold) continue;
    for (int i = start; i < start + kStride; ++i) {
      if (image[i] < kThreshold || taken[i]) continue;
      objects.push_back(Flood(image, i % kImageSide, i / kImageSide, taken));
    }
  }
  return objects;
}

}  // namespace forewarn
