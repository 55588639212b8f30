#include "client/files/data_file.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/time/time.h"
#include "client/files/infer/labels.h"
#include "client/files/infer/roles.h"
#include "client/files/parse/export_format.h"
#include "client/files/parse/source.h"
#include "client/files/parse/text.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/rules.h"

namespace forewarn::files {
namespace {

// Only ISO 8601, since 01/02/2024 has two readings. A time with no zone is taken as UTC.
void SetTime(std::string_view text, v1::Sample& sample) {
  constexpr size_t kDateLength = 10;
  if (text.size() < kDateLength || text[4] != '-') return;
  std::string iso(text);
  if (iso.size() > kDateLength) iso[kDateLength] = 'T';
  for (const char* format :
       {"%Y-%m-%dT%H:%M:%E*S", "%Y-%m-%dT%H:%M:%E*S%Ez", "%Y-%m-%dT%H:%M", "%Y-%m-%d"}) {
    absl::Time time;
    if (!absl::ParseTime(format, iso, &time, nullptr)) continue;
    const timespec parts = absl::ToTimespec(time);
    sample.mutable_time()->set_seconds(parts.tv_sec);
    sample.mutable_time()->set_nanos(parts.tv_nsec);
    return;
  }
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

class SampleBuilder {
 public:
  SampleBuilder(const ScannedTable& table, const Roles& roles, const std::string& name,
                DataFile& file)
      : table_(table), roles_(roles), seed_(XXH3_64bits(name.data(), name.size())), file_(file) {
    numeric_count_ =
        std::ranges::count(file.features, v1::FEATURE_TYPE_NUMERIC, &v1::Feature::type);
    file.samples.reserve(table.row_count());
    roles.id ? ids_.reserve(table.row_count()) : occurrences_.reserve(table.row_count());
  }

  absl::Status AddRow(size_t row, std::string label) {
    const int line = table_.raw().rows[row].line;
    v1::Sample sample;
    sample.set_label(std::move(label));
    if (std::string reason = Fill(row, sample); !reason.empty()) {
      file_.rejected.push_back({.line = line, .id = sample.id(), .reason = std::move(reason)});
      return absl::OkStatus();
    }
    const bool waits = sample.label().empty();
    const uint64_t content = HashContent(sample, seed_);
    if (!roles_.id) {
      const int occurrence = ++occurrences_[content];
      sample.set_id(occurrence == 1 ? fmt::format("{:016x}", content)
                                    : fmt::format("{:016x}-{}", content, occurrence));
    } else if (const auto [first, added] = ids_.try_emplace(sample.id(), line, content); !added) {
      // A log may list a part before and after it gets its label. Labelled rows are added first.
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
    (waits ? file_.waiting : file_.samples).push_back(std::move(sample));
    (waits ? file_.waiting_lines : file_.lines).push_back(line);
    return absl::OkStatus();
  }

  int repeats() const { return repeats_; }

 private:
  // Returns why the row cannot be a sample, or nothing.
  std::string Fill(size_t row, v1::Sample& sample) const {
    if (roles_.id) sample.set_id(std::string(table_.Text(row, *roles_.id)));
    if (roles_.id && sample.id().empty()) return "it has no ID";
    if (roles_.part) sample.set_part(std::string(table_.Text(row, *roles_.part)));
    if (roles_.operator_name) {
      sample.set_operator_(std::string(table_.Text(row, *roles_.operator_name)));
    }
    if (roles_.lot) sample.set_lot(std::string(table_.Text(row, *roles_.lot)));
    if (roles_.time) SetTime(table_.Text(row, *roles_.time), sample);
    if (roles_.origin) {
      const auto* word = std::ranges::find(kExportedOrigins, table_.Text(row, *roles_.origin));
      if (word == kExportedOrigins.end()) return "its origin is not 'picked' or 'fair defect'";
      sample.set_origin(static_cast<v1::Origin>(word - kExportedOrigins.begin()));
    }
    sample.mutable_numbers()->Reserve(numeric_count_);
    for (size_t i = 0; i < roles_.features.size(); ++i) {
      const size_t column = roles_.features[i];
      if (file_.features[i].type() == v1::FEATURE_TYPE_NOMINAL) {
        const std::string_view text = table_.Text(row, column);
        sample.add_categories(file_.exported ? std::string(text) : Compose(text));
        continue;
      }
      const double value = table_.contents(column).values[row];
      if (std::isinf(value)) return fmt::format("{} is infinite", Quoted(table_.name(column)));
      sample.add_numbers(value);
    }
    return "";
  }

  const ScannedTable& table_;
  const Roles& roles_;
  uint64_t seed_;
  DataFile& file_;
  int numeric_count_;
  // How many rows so far had each hash of content.
  absl::flat_hash_map<uint64_t, int> occurrences_;
  // For each ID, its first line and the hash of its content.
  absl::flat_hash_map<std::string, std::pair<int, uint64_t>> ids_;
  int repeats_ = 0;
};

absl::StatusOr<RawTable> ReadRawTable(const std::string& path, const ReadOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const std::string bytes, ReadText(path, options.encoding));
  std::string_view text = bytes;
  FOREWARN_RETURN_IF_ERROR(CheckUtf8(text));
  if (text.starts_with("\ufeff")) text.remove_prefix(3);
  const bool arff = IsArff(text);
  FOREWARN_ASSIGN_OR_RETURN(RawTable raw, (arff ? SplitArff : SplitCsv)(text, options));
  if (!arff) FOREWARN_RETURN_IF_ERROR(FindTable(raw, options));
  if (raw.rows.empty()) return Invalid("the file has column names but no samples");
  return raw;
}

absl::StatusOr<DataFile> Read(const std::string& path, const ReadOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const RawTable raw, ReadRawTable(path, options));
  ScannedTable table(raw, options);
  DataFile file;
  file.exported = raw.exported;
  file.notes = raw.notes;
  file.rejected = raw.rejected;
  file.format = raw.format + (table.has_decimal_commas() ? ", decimal commas" : "") +
                (raw.has_header ? "" : ", no header");
  FOREWARN_ASSIGN_OR_RETURN(const Roles roles, AssignRoles(table, options, file));
  FOREWARN_ASSIGN_OR_RETURN(std::vector<std::string> labels,
                            ReadLabels(table, roles.label, options.station_labels, file.notes));

  SampleBuilder builder(table, roles, BaseName(path).string(), file);
  std::vector<size_t> rows(table.row_count());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_partition(rows, [&labels](size_t row) { return !labels[row].empty(); });
  for (const size_t row : rows)
    FOREWARN_RETURN_IF_ERROR(builder.AddRow(row, std::move(labels[row])));
  if (builder.repeats() > 0) {
    file.notes.push_back(fmt::format("Rows that repeat an earlier row and its ID count once: {}.",
                                     builder.repeats()));
  }
  std::ranges::stable_sort(file.rejected, {}, &RejectedRow::line);
  return file;
}

}  // namespace
}  // namespace forewarn::files

namespace forewarn {

absl::StatusOr<DataFile> ReadDataFile(const std::string& path, const ReadOptions& options) {
  absl::StatusOr<DataFile> file = files::Read(path, options);
  if (file.ok()) return file;
  return Invalid("{}: {}", DescribePath(path), std::string{file.status().message()});
}

bool IsDerivedId(std::string_view id) {
  const std::string_view hash = id.substr(0, id.find('-'));
  return hash.size() == 2 * sizeof(uint64_t) && std::ranges::all_of(hash, absl::ascii_isxdigit);
}

}  // namespace forewarn
