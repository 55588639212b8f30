#include "common/number_format.h"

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

std::string ExactPercent(double rate) { return fmt::format("{:.12g}%", 100 * rate); }

std::string FixedPercent(double rate) { return fmt::format("{:.1f}%", 100 * rate); }

std::string PercentRange(double rate, double lower, double upper) {
  return fmt::format("{} ({}-{})", Percent(rate), PercentNumber(lower), PercentNumber(upper));
}

std::string Count(int64_t count) {
  return fmt::to_string(fmt::group_digits(static_cast<uint64_t>(count)));
}

std::string Counted(int64_t count, std::string_view singular, std::string_view plural) {
  if (count != 1 && !plural.empty()) return fmt::format("{} {}", Count(count), plural);
  return fmt::format("{} {}{}", Count(count), singular, count == 1 ? "" : "s");
}

std::string Roughly(double count) {
  const double unit = std::pow(10, std::floor(std::log10(std::max(count, 10.0))) - 1);
  return fmt::format("{}",
                     fmt::group_digits(static_cast<uint64_t>(std::ceil(count / unit) * unit)));
}

}  // namespace forewarn
