#include "server/model/suggester.h"

#include <algorithm>
#include <set>
#include <string>

#include "common/random.h"
#include "server/model/spread.h"

namespace forewarn {
namespace {

// One in this many parts is kept for testing, and one in this many suggestions is drawn.
constexpr int kDrawEvery = 5;
// The picks are spread over this many times as many of the most doubtful parts.
constexpr size_t kShortlistFactor = 5;
// In a hunt for defects, one in this many picks is a likely defect.
constexpr size_t kHuntEvery = 4;

enum Purpose : uint64_t { kKeeping = 1, kOrdering };

// All shots of a part are on one side.
uint64_t HashOfPart(Purpose purpose, const v1::Sample& part) {
  return DeriveSeedFromText(purpose, part.part().empty() ? part.id() : part.part());
}

template <typename Shortlist>
void Offer(float cost, const v1::Sample& part, size_t most, Shortlist& list) {
  if (list.size() == most && cost > list.rbegin()->first.first) return;
  const std::pair key = {cost, HashOfPart(kOrdering, part)};
  if (list.size() == most && key > list.rbegin()->first) return;
  list.try_emplace(key, part);
  if (list.size() > most) list.erase(std::prev(list.end()));
}

// How far the likeliest class is ahead of the next.
float Margin(std::span<const float> scores) {
  float first = 0;
  float second = 0;
  for (const float score : scores) {
    second = std::max(second, std::min(first, score));
    first = std::max(first, score);
  }
  return first - second;
}

}  // namespace

bool IsKeptForTesting(const v1::Sample& part) {
  return HashOfPart(kKeeping, part) % kDrawEvery == 0;
}

bool PicksWouldMislead(const v1::Checkpoint& checkpoint) {
  return checkpoint.best_learner() == "naive_bayes";
}

void Suggester::OfferForDrawing(const v1::Sample& part) { Offer(0, part, options_.count, drawn_); }

void Suggester::OfferForPicking(const v1::Sample& part, std::span<const float> scores) {
  Offer(Margin(scores), part, kShortlistFactor * options_.count, doubtful_);
  if (options_.good_class) Offer(scores[*options_.good_class], part, options_.count, defective_);
}

std::vector<Suggester::Choice> Suggester::Choose(const SampleCoder& coder,
                                                 std::span<const v1::Sample> labelled) const {
  std::vector<v1::Sample> rows;
  rows.reserve(doubtful_.size() + labelled.size());
  for (const auto& [key, part] : doubtful_) rows.push_back(part);
  rows.insert(rows.end(), labelled.begin(), labelled.end());
  const std::vector<size_t> order = SpreadOut(coder.Code(rows), doubtful_.size(), options_.count);
  std::vector<const v1::Sample*> picks;
  std::set<std::string> taken;
  const auto take = [&](const v1::Sample& part) {
    if (taken.insert(part.id()).second) picks.push_back(&part);
  };
  auto defect = defective_.begin();
  for (size_t i = 0; i < order.size(); ++i) {
    take(rows[order[i]]);
    if (i % (kHuntEvery - 1) == 0 && defect != defective_.end()) take((defect++)->second);
  }

  // When one kind runs out, the other fills the list.
  std::vector<Choice> choices;
  auto draw = drawn_.begin();
  auto pick = picks.begin();
  while (std::ssize(choices) < options_.count && (draw != drawn_.end() || pick != picks.end())) {
    const bool draws =
        options_.draws_first || (options_.labelled_count + choices.size() + 1) % kDrawEvery == 0;
    if (pick == picks.end() || (draws && draw != drawn_.end())) {
      choices.push_back({(draw++)->second, false});
    } else {
      choices.push_back({**pick++, true});
    }
  }
  return choices;
}

}  // namespace forewarn
