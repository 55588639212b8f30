#include "client/simulator/flaws.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numbers>

namespace forewarn {
namespace {

double Area(const Flaw& flaw) { return std::numbers::pi / 4 * flaw.length * flaw.width; }

bool IsSerious(const Flaw& flaw) {
  const bool long_scratch = flaw.length > 36 && flaw.width < 4;
  const bool central = std::hypot(flaw.x - kMiddle, flaw.y - kMiddle) < 32;
  return Area(flaw) > 260 || long_scratch || (central && flaw.contrast > 140);
}

bool IsExcused(const Flaw& flaw) {
  return flaw.contrast < 60 ||
         std::max(std::abs(flaw.x - kMiddle), std::abs(flaw.y - kMiddle)) > 54;
}

bool HasCluster(std::span<const Flaw> flaws) {
  return std::ranges::any_of(flaws, [&](const Flaw& centre) {
    return std::ranges::count_if(flaws, [&](const Flaw& other) {
             return std::hypot(other.x - centre.x, other.y - centre.y) < 24;
           }) >= 3;
  });
}

}  // namespace

std::vector<Flaw> DrawFlaws(Random& random) {
  const auto between = [&](double low, double high) { return low + (high - low) * random.Unit(); };
  std::vector<Flaw> flaws(1 + random.Below(8));
  for (size_t i = 0; i < flaws.size(); ++i) {
    Flaw& flaw = flaws[i];
    const bool gathers = i > 0 && random.Unit() < 0.25;
    const auto place = [&](double Flaw::*axis) {
      const double near = gathers ? flaws[i - 1].*axis : kMiddle;
      const double reach = gathers ? 22 : kMiddle;
      return between(std::max(near - reach, 4.0), std::min(near + reach, kImageSide - 4.0));
    };
    flaw.x = place(&Flaw::x);
    flaw.y = place(&Flaw::y);
    flaw.angle = between(0, std::numbers::pi);
    const double kind = random.Unit();
    if (kind < 0.7) {  // A spot; most are small.
      flaw.length = 3 * std::exp(between(0, 1.7));
      flaw.width = flaw.length * between(0.6, 1);
      flaw.contrast = between(40, 220);
    } else if (kind < 0.88) {  // A scratch.
      flaw.length = between(10, 46);
      flaw.width = between(1.8, 3.2);
      flaw.contrast = between(60, 200);
    } else {  // A stain.
      flaw.length = between(10, 26);
      flaw.width = flaw.length * between(0.5, 1);
      flaw.contrast = between(35, 90);
    }
  }
  return flaws;
}

bool IsBad(std::span<const Flaw> flaws, int rule_set) {
  switch (rule_set) {
    case 1:
      return std::ranges::any_of(flaws, [](const Flaw& flaw) { return Area(flaw) > 140; });
    case 2:
      return std::ranges::any_of(flaws, [](const Flaw& flaw) {
        return Area(flaw) > 260 || (flaw.contrast > 180 && Area(flaw) > 20);
      });
    case 3:
      return std::ranges::any_of(flaws, IsSerious);
    default: {
      std::vector<Flaw> counted;
      std::ranges::remove_copy_if(flaws, std::back_inserter(counted), IsExcused);
      return std::ranges::any_of(counted, IsSerious) || HasCluster(counted);
    }
  }
}

}  // namespace forewarn
