#include "client/views/names.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <utility>

#include "absl/strings/ascii.h"

namespace forewarn::views {
namespace {

// Each number is written after its length, so that comparing bytes compares its value.
std::string SortKey(std::string_view name) {
  const std::string folded = Folded(name);
  std::string key;
  for (auto next = folded.begin(); next != folded.end();) {
    const auto end = std::find_if_not(next, folded.end(), absl::ascii_isdigit);
    if (end == next) {
      key += *next++;
      continue;
    }
    next = std::find_if(next, end, [](char digit) { return digit != '0'; });
    key.append({'0', static_cast<char>(end - next)}).append(next, end);
    next = end;
  }
  return key;
}

}  // namespace

std::string Folded(std::string_view text) {
  utf8proc_uint8_t* bytes = nullptr;
  const auto length =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(UTF8PROC_COMPAT | UTF8PROC_DECOMPOSE |
                                                  UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK));
  const std::unique_ptr<void, decltype(&std::free)> owner(bytes, std::free);
  return length < 0 ? "" : std::string(reinterpret_cast<const char*>(bytes), length);
}

std::vector<const v1::Station*> InNameOrder(const v1::ListStationsResponse& list) {
  std::vector<std::pair<std::string, const v1::Station*>> keyed;
  for (const v1::Station& station : list.stations()) {
    keyed.emplace_back(SortKey(station.name()), &station);
  }
  std::ranges::stable_sort(keyed, {}, &std::pair<std::string, const v1::Station*>::first);
  std::vector<const v1::Station*> stations;
  stations.reserve(keyed.size());
  for (const auto& [key, station] : keyed) stations.push_back(station);
  return stations;
}

}  // namespace forewarn::views
