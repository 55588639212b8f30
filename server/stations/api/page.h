#pragma once

#include <google/protobuf/repeated_field.h>

#include <algorithm>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "common/invalid.h"

namespace forewarn {

inline constexpr int kPageItems = 1000;
// A page ends with the item that takes it past this size.
inline constexpr size_t kPageBytes = 1 << 20;

// Fills one page of a list. A page token is the key of the last item before the page.
template <typename Item>
class Page {
 public:
  Page(int capacity, google::protobuf::RepeatedPtrField<Item>& items, std::string& next_token)
      : capacity_(capacity), items_(items), next_token_(next_token) {}

  // False if the page is full; the item then opens the next.
  bool Add(const absl::AlphaNum& key, Item& item) {
    if (items_.size() >= capacity_ || bytes_ >= kPageBytes) {
      next_token_ = last_key_;
      return false;
    }
    last_key_ = std::string{key.Piece()};
    bytes_ += item.ByteSizeLong();
    items_.Add(std::move(item));
    return true;
  }

  int capacity() const { return capacity_; }

 private:
  const int capacity_;
  google::protobuf::RepeatedPtrField<Item>& items_;
  std::string& next_token_;
  std::string last_key_;
  size_t bytes_ = 0;
};

// The page that a request asks for.
template <typename Request, typename Response, typename Item>
absl::StatusOr<Page<Item>> OpenPage(const Request& request, Response& response,
                                    google::protobuf::RepeatedPtrField<Item>* items,
                                    int max_items = kPageItems) {
  if (request.page_size() < 0) return Invalid("page_size cannot be negative");
  const int capacity =
      request.page_size() > 0 ? std::min(request.page_size(), max_items) : max_items;
  return Page<Item>(capacity, *items, *response.mutable_next_page_token());
}

// Parses the page token of a list whose keys are numbers from 1. An empty token gives 0.
inline absl::StatusOr<int> NumberAfter(const std::string& page_token) {
  constexpr int kLargest = 1 << 30;
  int number = 0;
  if (page_token.empty() ||
      (absl::SimpleAtoi(page_token, &number) && number >= 0 && number < kLargest)) {
    return number;
  }
  return Invalid("page_token must be an earlier page's next_page_token");
}

}  // namespace forewarn
