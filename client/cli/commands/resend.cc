#include "client/cli/commands/resend.h"

#include <algorithm>
#include <cmath>

#include "client/cli/output.h"
#include "common/invalid.h"
#include "proto/rules.h"

namespace forewarn::cli {
namespace {

// How many of the station's first samples are looked for in the file, and how many must be found.
constexpr int kSought = 20;
constexpr int kEnoughFound = 16;

absl::Status CheckLabels(const v1::Station& station, const Input& input) {
  const auto known = [&station](const std::string& label) {
    return FindLabel(station.labels(), label) != nullptr;
  };
  if (station.labels_size() < 2 || input.labels.size() < 2 ||
      std::ranges::any_of(input.labels, known)) {
    return absl::OkStatus();
  }
  return Invalid(
      "the station has labels such as {}, and the file has none of them. Name the label's column "
      "with --label, even if it is the one that was read",
      Quoted(station.labels(0)));
}

bool HaveSameValues(const v1::Sample& a, const v1::Sample& b) {
  const auto same = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  return std::ranges::equal(a.numbers(), b.numbers(), same) &&
         std::ranges::equal(a.categories(), b.categories());
}

// Null unless exactly one row has the sample's values. Where rows repeat, a match shows nothing.
const v1::Sample* FindByValues(const Input& input, const v1::Sample& stored) {
  const auto matches = [&stored](const v1::Sample& row) { return HaveSameValues(stored, row); };
  const auto match = std::ranges::find_if(input.samples, matches);
  if (match == input.samples.end() || std::any_of(match + 1, input.samples.end(), matches)) {
    return nullptr;
  }
  return &*match;
}

const v1::Sample* FindById(const Input& input, const std::string& id) {
  const auto row = std::ranges::find(input.samples, id, &v1::Sample::id);
  return row == input.samples.end() ? nullptr : &*row;
}

// The option with which the stored sample was read and its row in this file was not, or the
// reverse, in words. Empty if nothing shows a difference.
std::string_view FindDifference(const v1::Sample& stored, const v1::Sample& row) {
  if (IsDerivedId(stored.id()) != IsDerivedId(row.id())) {
    return IsDerivedId(row.id()) ? "with --id" : "without --id";
  }
  if (!stored.part().empty() && row.part().empty()) return "with --part";
  if (!stored.operator_().empty() && row.operator_().empty()) return "with --operator";
  if (!stored.lot().empty() && row.lot().empty()) return "with --lot";
  // A column that the stored sample lacks matters only if it changes a derived ID.
  if (stored.id() == row.id() || !IsDerivedId(row.id())) return {};
  if (stored.part().empty() && !row.part().empty()) return "with the part under --ignore";
  if (stored.operator_().empty() && !row.operator_().empty())
    return "with the operator under --ignore";
  if (stored.lot().empty() && !row.lot().empty()) return "with the lot under --ignore";
  return {};
}

absl::Status CheckIds(const v1::ListSamplesResponse& first, const Input& input) {
  const auto in_file = [&input](const v1::StoredSample& stored) {
    return input.lines.contains(stored.sample().id());
  };
  const bool same_ids = std::ranges::any_of(first.samples(), in_file);
  int found = 0;
  for (const v1::StoredSample& stored : first.samples()) {
    const v1::Sample* row =
        same_ids ? FindById(input, stored.sample().id()) : FindByValues(input, stored.sample());
    if (row == nullptr || ++found < kEnoughFound) continue;
    if (const std::string_view sent = FindDifference(stored.sample(), *row); !sent.empty()) {
      return Invalid(
          "rows of this file, such as line {0}, are at the station already, where they were sent "
          "{1}. Send it {1} again, or they would {2}",
          input.lines.at(row->id()), sent, same_ids ? "lose that column" : "count twice");
    }
    // Another operator's labels for the same parts are new samples.
    if (!same_ids && IsDerivedId(row->id()) && row->operator_() == stored.sample().operator_()) {
      Tell(
          "The station's first samples have the values of rows in this file. Those are added "
          "again, since the file's name or their labels differ.",
          kDetailIndent);
    }
    break;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckReadAsBefore(const Client& client, const v1::Station& station, const Input& input,
                               const ReadOptions& options) {
  if (options.label.empty()) FOREWARN_RETURN_IF_ERROR(CheckLabels(station, input));
  if (station.stored_sample_count() < kEnoughFound) return absl::OkStatus();
  auto request = About<v1::ListSamplesRequest>(station.name());
  request.set_page_size(kSought);
  request.set_include_unused(true);
  // A stored sample that is damaged must not keep out the file that would replace it.
  const absl::StatusOr<v1::ListSamplesResponse> first = client.Call(request);
  return first.ok() ? CheckIds(*first, input) : absl::OkStatus();
}

}  // namespace forewarn::cli
