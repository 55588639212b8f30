#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <unordered_map>
#include <vector>

namespace forewarn {

// The code of an absent value. It sorts after every other code.
inline constexpr uint32_t kMissing = std::numeric_limits<uint32_t>::max();

// Gives each text a code, in order of first appearance.
class Dictionary {
 public:
  // The text's code, new if need be. The empty text is kMissing.
  uint32_t Add(const std::string& text) {
    if (text.empty()) return kMissing;
    const auto [entry, added] = codes_.try_emplace(text, size());
    if (added) texts_.push_back(text);
    return entry->second;
  }

  // The text's code, or kMissing if it was never added.
  uint32_t Find(const std::string& text) const {
    const auto entry = codes_.find(text);
    return entry == codes_.end() ? kMissing : entry->second;
  }

  const std::string& text(uint32_t code) const { return texts_[code]; }
  uint32_t size() const { return texts_.size(); }

 private:
  std::unordered_map<std::string, uint32_t> codes_;
  std::vector<std::string> texts_;
};

}  // namespace forewarn
