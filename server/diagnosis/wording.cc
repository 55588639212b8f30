#include "server/diagnosis/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace forewarn {

std::string PercentNumber(double rate) {
  const double percent = 100 * rate;
  if (percent >= 10) return fmt::format("{:.0f}", percent);
  return fmt::format("{:.2g}", std::round(percent * 1000) / 1000);
}

std::string Roughly(double count) {
  const double unit = std::pow(10, std::floor(std::log10(std::max(count, 10.0))) - 1);
  return fmt::format("{}",
                     fmt::group_digits(static_cast<uint64_t>(std::ceil(count / unit) * unit)));
}

}  // namespace forewarn
