#include "storage/sample_row.h"

#include <google/protobuf/util/time_util.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

#include "proto/rules.h"
#include "storage/samples.h"

namespace forewarn {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are stored as in memory");

std::string_view BytesOf(const SQLite::Column& column) {
  const auto* bytes = static_cast<const char*>(column.getBlob());
  return bytes == nullptr ? "" : std::string_view(bytes, column.getBytes());
}

bool DecodeCategories(std::string_view text, v1::Sample& sample) {
  if (text == "[]") return true;
  nlohmann::json values = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!values.is_array()) return false;
  for (nlohmann::json& value : values) {
    if (!value.is_string()) return false;
    sample.add_categories(std::move(value.get_ref<std::string&>()));
  }
  return true;
}

}  // namespace

SampleRow SampleRow::Of(const SQLite::Statement& statement) {
  // An ID that turned into a BLOB has the same bytes, but no longer matches its index.
  const bool id_is_text = statement.getColumn(2).isText();
  return {.station_id = statement.getColumn(0).getInt64(),
          .position = statement.getColumn(1).getInt64(),
          .id = id_is_text ? BytesOf(statement.getColumn(2)) : "",
          .retracted = statement.getColumn(3).getInt64(),
          .label = BytesOf(statement.getColumn(4)),
          .part = BytesOf(statement.getColumn(5)),
          .operator_name = BytesOf(statement.getColumn(6)),
          .lot = BytesOf(statement.getColumn(7)),
          .time = BytesOf(statement.getColumn(8)),
          .numbers = BytesOf(statement.getColumn(9)),
          .categories = BytesOf(statement.getColumn(10)),
          .origin = statement.getColumn(11).getInt64(),
          .checksum = statement.getColumn(12).getInt64()};
}

int64_t SampleRow::ComputeChecksum() const {
  const std::array integers = {station_id, position, retracted, origin};
  XXH64_hash_t hash = XXH3_64bits(integers.data(), sizeof(integers));
  for (const std::string_view bytes :
       {id, label, part, operator_name, lot, time, numbers, categories}) {
    hash = XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash);
  }
  return std::bit_cast<int64_t>(hash);
}

std::optional<v1::StoredSample> SampleRow::Decode() const {
  v1::StoredSample stored;
  stored.set_position(static_cast<int>(position));
  stored.set_retracted(retracted != 0);
  v1::Sample& sample = *stored.mutable_sample();
  sample.set_id(std::string(id));
  sample.set_label(std::string(label));
  sample.set_part(std::string(part));
  sample.set_operator_(std::string(operator_name));
  sample.set_lot(std::string(lot));
  sample.set_origin(static_cast<v1::Origin>(origin));
  if (numbers.size() % sizeof(double) != 0 || !DecodeCategories(categories, sample) ||
      (!time.empty() &&
       !google::protobuf::util::TimeUtil::FromString(std::string(time), sample.mutable_time()))) {
    return std::nullopt;
  }
  if (!numbers.empty()) {
    sample.mutable_numbers()->Resize(static_cast<int>(numbers.size() / sizeof(double)), 0);
    std::memcpy(sample.mutable_numbers()->mutable_data(), numbers.data(), numbers.size());
  }
  return stored;
}

std::string_view StoredNumbers(const v1::Sample& sample) {
  return {reinterpret_cast<const char*>(sample.numbers().data()),
          sample.numbers_size() * sizeof(double)};
}

std::string StoredCategories(const v1::Sample& sample) {
  return sample.categories().empty() ? "[]" : nlohmann::json(sample.categories()).dump();
}

void WriteSampleRow(Sql& sql, bool replace, int station_id, int position, bool retracted,
                    const v1::Sample& sample) {
  const std::string time = sample.has_time() ? TimeText(sample.time()) : "";
  const std::string categories = StoredCategories(sample);
  const SampleRow row{.station_id = station_id,
                      .position = position,
                      .id = sample.id(),
                      .retracted = retracted ? 1 : 0,
                      .label = sample.label(),
                      .part = sample.part(),
                      .operator_name = sample.operator_(),
                      .lot = sample.lot(),
                      .time = time,
                      .numbers = StoredNumbers(sample),
                      .categories = categories,
                      .origin = StoredOrigin(sample)};
#define FOREWARN_INTO_SAMPLES \
  " INTO samples (" FOREWARN_SAMPLE_COLUMNS("") ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
  sql.Run(replace ? "REPLACE" FOREWARN_INTO_SAMPLES : "INSERT" FOREWARN_INTO_SAMPLES, station_id,
          position, sample.id(), row.retracted, sample.label(), sample.part(), sample.operator_(),
          sample.lot(), time.empty() ? nullptr : time.c_str(),
          Blob{{row.numbers.data(), row.numbers.size()}}, categories, row.origin,
          row.ComputeChecksum());
}

v1::StoredSample DamagedSample(int position, const std::string& id, bool retracted) {
  v1::StoredSample stored;
  stored.set_position(position);
  stored.mutable_sample()->set_id(CheckText("", id).ok() ? id : Quoted(id));
  stored.set_retracted(retracted);
  stored.set_damaged(true);
  return stored;
}

std::optional<v1::StoredSample> DecodeIfSound(const SampleRow& row) {
  std::optional<v1::StoredSample> stored = row.IsSound() ? row.Decode() : std::nullopt;
  // Retracting a damaged sample leaves a row with nothing but its ID.
  if (stored) stored->set_damaged(row.label.empty());
  return stored;
}

}  // namespace forewarn
