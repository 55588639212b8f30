#include "client/files/infer/unlabelled_rows.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "client/files/infer/label_words.h"
#include "client/files/infer/labels.h"
#include "client/files/parse/text.h"
#include "common/invalid.h"
#include "common/number_format.h"
#include "common/shell_word.h"
#include "common/status_macros.h"
#include "proto/rules.h"

namespace forewarn::files {
namespace {

template <typename Texts>
bool HasLabel(const Texts& texts, std::string_view label) {
  const std::string key = LabelKey(label);
  return std::ranges::any_of(texts,
                             [&key](const std::string& text) { return LabelKey(text) == key; });
}

bool ShowsGoodLabel(const std::set<std::string>& classes, const ReadOptions& options) {
  return options.good_label.empty() ? std::ranges::any_of(classes, MayMeanGood)
                                    : HasLabel(classes, options.good_label);
}

// Whether the label may mean "not labelled yet", given the others.
bool IsDoubtful(const std::string& label, std::set<std::string> classes,
                const ReadOptions& options) {
  classes.erase(label);
  const auto is_negative = [](const std::string& text) {
    return text.size() > 1 && text[0] == '-' && absl::ascii_isdigit(text[1]);
  };
  if (is_negative(label)) {
    // Beside 1 alone, or beside other negative numbers, it is a class.
    classes.erase("1");
    classes.erase("+1");
    return !classes.empty() && std::ranges::none_of(classes, is_negative);
  }
  // Without a good label beside them, these are that label.
  if (IsAnyOf(LabelKey(label), {"none", "-", "--", "."})) return ShowsGoodLabel(classes, options);
  return MayMeanUnlabelled(label);
}

// People label from the top, so the rows that still wait are at the end, all alike, and the labels
// above them are mixed. A sorted file ends in such a run too, but its labels are not mixed.
struct LastRun {
  explicit LastRun(std::span<const std::string> labels) : start(labels.size()) {
    while (start > 0 && labels[start - 1] == labels.back()) --start;
    std::set<std::string_view> earlier;
    for (size_t row = 0; row < start; ++row) {
      if (row > 0 && labels[row] == labels[row - 1]) continue;
      returns += !earlier.insert(labels[row]).second;
    }
    is_long_and_new = start >= kManyRows && labels.size() - start >= kManyRows &&
                      earlier.size() > 1 && !earlier.contains(labels.back());
  }

  bool looks_unlabelled() const { return is_long_and_new && returns >= kManyRows / 2; }
  bool looks_sorted() const { return is_long_and_new && returns == 0; }

  static constexpr size_t kManyRows = 20;
  size_t start;
  // How often a label comes back above the run.
  size_t returns = 0;
  bool is_long_and_new = false;
};

// Blanks at the end are waiting, unless sorting put them there. Many other blanks may instead be
// the good parts, on a sheet that names only defects.
absl::Status CheckBlanks(const ScannedTable& table, std::span<const size_t> columns,
                         const ReadOptions& options, const std::vector<std::string>& labels) {
  const LastRun run(labels);
  const bool sorted = options.station_labels.empty() && run.looks_sorted();
  const size_t end = labels.back().empty() && !sorted ? run.start : labels.size();
  std::vector<size_t> blanks;
  for (size_t row = 0; row < end; ++row) {
    const std::string_view cell = table.raw().at(row, columns[0]);
    const auto is_in = [cell](const std::vector<std::string>& texts) {
      return std::ranges::find(texts, cell) != texts.end();
    };
    if (labels[row].empty() && !is_in(options.missing) && !is_in(options.unlabelled))
      blanks.push_back(row);
  }
  if (blanks.size() < 3 || blanks.size() * 5 < end) return absl::OkStatus();
  const std::string_view cell = columns.size() > 1 ? "" : table.raw().at(blanks[0], columns[0]);
  return Invalid(
      "{} is {} in {} of {} rows, from line {} on, and no label says that a part is "
      "good. If those are the good parts, pass --blank-label {}. If they are not labelled yet, "
      "pass --unlabelled {}",
      columns.size() > 1 ? "the label" : "column " + Quoted(table.name(columns[0])),
      cell.empty() ? "blank" : Quoted(cell), Count(blanks.size() + labels.size() - end),
      Count(labels.size()), table.raw().rows[blanks[0]].line,
      options.good_label.empty() ? "good" : ShellWord(options.good_label), kBlank);
}

}  // namespace

bool IsKnownClass(std::string_view text, const ReadOptions& options) {
  const auto has = [text](const std::vector<std::string>& texts) {
    return std::ranges::find(texts, text) != texts.end();
  };
  return text == options.good_label || has(options.classes) || has(options.station_labels);
}

absl::Status SettleUnlabelledRows(const ScannedTable& table, std::span<const size_t> columns,
                                  const ReadOptions& options, const std::set<std::string>& distinct,
                                  std::vector<std::string>& labels,
                                  std::vector<std::string>& notes) {
  const auto is_known = [&](const std::string& label) {
    return IsKnownClass(label, options) || HasLabel(options.classes, label);
  };
  std::set<std::string> classes(options.station_labels.begin(), options.station_labels.end());
  std::set<std::string> waiting;
  for (const std::string& label : distinct) {
    const bool waits = (label != kBlank && HasLabel(options.unlabelled, label)) ||
                       (MeansUnlabelled(label) && !is_known(label));
    (waits ? waiting : classes).insert(label);
    if (waits)
      notes.push_back(fmt::format("{} is taken to mean: not labelled yet.", Quoted(label)));
  }
  // This needs no list of words. A running station must get a new kind of defect without a
  // question.
  const bool ends_unlabelled = options.station_labels.empty() &&
                               LastRun(labels).looks_unlabelled() && !IsVerdictWord(labels.back());
  for (const std::string& label : classes) {
    const bool doubtful =
        (ends_unlabelled && label == labels.back()) || IsDoubtful(label, classes, options);
    if (is_known(label) || !doubtful) continue;
    return Invalid(
        "{0}: {1} may mean \"not labelled yet\". If so, pass --unlabelled={2}. If it is a class, "
        "pass --class={2}",
        table.Locate(std::ranges::find(labels, label) - labels.begin(), columns[0]), Quoted(label),
        ShellWord(label));
  }
  if (!options.blank_label.empty()) {
    const auto spelled = std::ranges::find(classes, LabelKey(options.blank_label), LabelKey);
    for (size_t row = 0; row < labels.size(); ++row) {
      if (!labels[row].empty() ||
          std::ranges::count(options.unlabelled, table.raw().at(row, columns[0])) > 0)
        continue;
      labels[row] = spelled == classes.end() ? options.blank_label : *spelled;
    }
  } else if (!ShowsGoodLabel(classes, options) && !HasLabel(options.unlabelled, kBlank)) {
    FOREWARN_RETURN_IF_ERROR(CheckBlanks(table, columns, options, labels));
  }
  for (std::string& label : labels) {
    if (waiting.contains(label)) label.clear();
  }
  return absl::OkStatus();
}

}  // namespace forewarn::files
