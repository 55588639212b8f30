#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace forewarn {

// A rate in percent, to two digits below 10 and whole above: "21", "4.5", "0.25".
std::string PercentNumber(double rate);

inline std::string Percent(double rate) { return PercentNumber(rate) + "%"; }

// A rate that a user set, with all its digits: "12.5%".
std::string ExactPercent(double rate);

// "21.3%", for rates that are compared closely.
std::string FixedPercent(double rate);

// "21% (17-25)".
std::string PercentRange(double rate, double lower, double upper);

// "12,300".
std::string Count(int64_t count);

// "1 sample", "1,200 samples".
std::string Counted(int64_t count, std::string_view singular, std::string_view plural = {});

// An estimated count, to two digits and with thousands separators: "1,300".
std::string Roughly(double count);

}  // namespace forewarn
