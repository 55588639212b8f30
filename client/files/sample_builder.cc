#include "client/files/sample_builder.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "client/files/infer/labels.h"
#include "client/files/infer/mapping.h"
#include "client/files/parse/export_format.h"
#include "client/files/parse/text.h"
#include "client/files/parse/times.h"
#include "common/invalid.h"
#include "common/shell_word.h"
#include "common/status_macros.h"
#include "proto/rules.h"

namespace forewarn::files {
namespace {

void SetTime(absl::Time time, v1::Sample& sample) {
  const timespec parts = absl::ToTimespec(time);
  sample.mutable_time()->set_seconds(parts.tv_sec);
  sample.mutable_time()->set_nanos(parts.tv_nsec);
}

absl::Status SetDeclaredTime(const ScannedTable& table, size_t row, size_t column,
                             v1::Sample& sample) {
  const std::string& format = table.raw().headings[column].time_format;
  const std::string_view text = table.Text(row, column);
  if (format.empty() || text.empty()) return absl::OkStatus();
  const std::optional<absl::Time> time = ReadTime(text, format.c_str());
  if (!time) {
    return Invalid(
        "{}: {} does not fit the declared date pattern. Mend either, or pass --ignore {}",
        table.Locate(row, column), Quoted(text), ShellWord(table.name(column)));
  }
  SetTime(*time, sample);
  return absl::OkStatus();
}

// Stations keep the IDs that come from this, so it must never change.
uint64_t HashContent(const v1::Sample& sample, uint64_t seed) {
  uint64_t hash =
      XXH3_64bits_withSeed(sample.numbers().data(), sample.numbers_size() * sizeof(double), seed);
  const auto add = [&hash](const std::string& text) {
    hash = XXH3_64bits_withSeed(text.data(), text.size(), hash);
  };
  std::ranges::for_each(sample.categories(), add);
  add(LabelKey(sample.label()));
  add(sample.part());
  add(sample.operator_());
  add(sample.lot());
  const int64_t time[] = {sample.time().seconds(), sample.time().nanos()};
  return XXH3_64bits_withSeed(time, sizeof(time), hash);
}

}  // namespace

SampleBuilder::SampleBuilder(const ScannedTable& table, const Roles& roles,
                             std::span<const FeatureSource> sources, const std::string& name,
                             DataFile& file)
    : table_(table),
      roles_(roles),
      sources_(sources),
      seed_(XXH3_64bits(name.data(), name.size())),
      file_(file),
      numeric_count_(
          std::ranges::count(file.features, v1::FEATURE_TYPE_NUMERIC, &v1::Feature::type)),
      has_late_values_(std::ranges::any_of(file.features, &v1::Feature::late) ||
                       std::ranges::any_of(file.mapping.columns(), &v1::MappedColumn::late)) {
  file.samples.reserve(table.row_count());
  roles.id ? ids_.reserve(table.row_count()) : occurrences_.reserve(table.row_count());
}

absl::Status SampleBuilder::AddRow(size_t row, std::string label) {
  const int line = table_.raw().rows[row].line;
  const bool waits = label.empty();
  v1::Sample sample;
  sample.set_label(std::move(label));
  if (std::string reason = Fill(row, sample); !reason.empty()) {
    file_.rejected.push_back({.line = line, .id = sample.id(), .reason = std::move(reason)});
    return absl::OkStatus();
  }
  if (roles_.id) {
    const uint64_t content = HashContent(sample, seed_);
    if (const auto [first, added] = ids_.try_emplace(sample.id(), line, content);
        !added && !file_.label_column.empty()) {
      // A log may list a part before and after it gets its label.
      if (waits) return absl::OkStatus();
      if (first->second.second == content) {
        ++repeats_;
        return absl::OkStatus();
      }
      return Invalid(
          "{}: the ID {} is also on line {}, with other values. If the column names the part, "
          "pass it as --part instead of --id",
          table_.Locate(row, *roles_.id), Quoted(sample.id()), first->second.first);
    }
  } else {
    sample.set_id(DeriveId(sample));
  }
  // This comes last, because derived IDs have only ever depended on times in ISO 8601.
  if (!roles_.times.empty())
    FOREWARN_RETURN_IF_ERROR(SetDeclaredTime(table_, row, roles_.times[0], sample));
  (waits ? file_.waiting : file_.samples).push_back(std::move(sample));
  (waits ? file_.waiting_lines : file_.lines).push_back(line);
  return absl::OkStatus();
}

uint64_t SampleBuilder::HashFirstRows() const {
  constexpr size_t kRows = 16;
  std::set<uint64_t> distinct;
  uint64_t hash = 0;
  for (const v1::Sample& sample :
       std::span(file_.samples).first(std::min(kRows, file_.samples.size()))) {
    v1::Sample values = WithoutLateValues(sample);
    values.clear_part();
    values.clear_operator_();
    values.clear_lot();
    values.clear_time();
    distinct.insert(HashContent(values, seed_));
    hash = HashContent(values, seed_ ^ hash);
  }
  return distinct.size() == kRows ? hash : 0;
}

std::string SampleBuilder::Fill(size_t row, v1::Sample& sample) const {
  const auto text_of = [&](size_t column) { return std::string(table_.Text(row, column)); };
  if (roles_.id) sample.set_id(text_of(*roles_.id));
  if (roles_.id && sample.id().empty()) return "it has no ID";
  if (roles_.part) sample.set_part(text_of(*roles_.part));
  if (roles_.operator_name) sample.set_operator_(text_of(*roles_.operator_name));
  if (roles_.lot) sample.set_lot(text_of(*roles_.lot));
  if (!roles_.times.empty()) {
    if (const auto time = ReadIsoTime(table_.Text(row, roles_.times[0]))) SetTime(*time, sample);
  }
  if (roles_.origin) {
    const auto* word = std::ranges::find(kExportedOrigins, table_.Text(row, *roles_.origin));
    if (word == kExportedOrigins.end()) return "its origin is not 'picked' or 'fair defect'";
    sample.set_origin(static_cast<v1::Origin>(word - kExportedOrigins.begin()));
  }
  sample.mutable_numbers()->Reserve(numeric_count_);
  for (size_t i = 0; i < sources_.size(); ++i) {
    const auto& [column, elements] = sources_[i];
    if (file_.features[i].type() == v1::FEATURE_TYPE_NOMINAL) {
      const std::string_view text = column ? table_.Text(row, *column) : "";
      sample.add_categories(file_.exported ? std::string(text) : Compose(text));
      continue;
    }
    const double value = !column            ? NAN
                         : elements.empty() ? table_.contents(*column).values[row]
                                            : elements[row];
    if (std::isinf(value)) return fmt::format("{} is infinite", Quoted(file_.features[i].name()));
    sample.add_numbers(value);
  }
  return "";
}

// A row keeps its ID when columns are added to its file.
std::string SampleBuilder::DeriveId(const v1::Sample& sample) {
  const uint64_t content =
      has_late_values_ ? HashContent(WithoutLateValues(sample), seed_) : HashContent(sample, seed_);
  const int occurrence = ++occurrences_[content];
  return occurrence == 1 ? fmt::format("{:016x}", content)
                         : fmt::format("{:016x}-{}", content, occurrence);
}

v1::Sample SampleBuilder::WithoutLateValues(const v1::Sample& full) const {
  v1::Sample sample = full;
  sample.clear_numbers();
  sample.clear_categories();
  int numbers = 0;
  int categories = 0;
  for (const v1::Feature& feature : file_.features) {
    const bool numeric = feature.type() == v1::FEATURE_TYPE_NUMERIC;
    const int place = numeric ? numbers++ : categories++;
    if (feature.late()) continue;
    numeric ? sample.add_numbers(full.numbers(place))
            : sample.add_categories(full.categories(place));
  }
  if (IsLateRole(file_.mapping, v1::COLUMN_ROLE_PART)) sample.clear_part();
  if (IsLateRole(file_.mapping, v1::COLUMN_ROLE_OPERATOR)) sample.clear_operator_();
  if (IsLateRole(file_.mapping, v1::COLUMN_ROLE_LOT)) sample.clear_lot();
  if (IsLateRole(file_.mapping, v1::COLUMN_ROLE_TIME)) sample.clear_time();
  return sample;
}

}  // namespace forewarn::files
