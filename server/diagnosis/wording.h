#pragma once

#include <string>

namespace forewarn {

// A rate in percent, to two digits below 10 and whole above: "21", "4.5", "0.25".
std::string PercentNumber(double rate);

inline std::string Percent(double rate) { return PercentNumber(rate) + "%"; }

// An estimated count, to two digits and with thousands separators: "1,300".
std::string Roughly(double count);

}  // namespace forewarn
