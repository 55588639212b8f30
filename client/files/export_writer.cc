#include "client/files/export_writer.h"

#include <csv.h>
#include <fmt/format.h>
#include <google/protobuf/util/time_util.h>

#include <charconv>
#include <cmath>

#include "client/files/parse/export_format.h"
#include "client/files/parse/text.h"

namespace forewarn {

std::string CsvText(std::string_view text) {
  if (text.empty()) return "";
  const bool formula = std::string_view("=+-@'").find(text[0]) != std::string_view::npos;
  std::string guarded(text);
  // Apostrophes also keep surrounding spaces from being trimmed.
  if (formula || Trim(text).size() != text.size()) {
    guarded.insert(0, 1, '\'');
    if (text.ends_with('\'') || Trim(guarded).size() != guarded.size()) guarded += '\'';
  }
  // Semicolons and tabs separate cells in some spreadsheets' settings.
  if (guarded.find_first_of(",;|\t\"\r\n") == std::string::npos) return guarded;
  std::string quoted(2 * guarded.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), guarded.data(), guarded.size()));
  return quoted;
}

void AppendExportHeader(std::span<const v1::Feature> features, std::string& csv, bool with_origin) {
  csv += fmt::format("{},{},{},{},{},", kExportedId, kExportedPart, kExportedOperator, kExportedLot,
                     kExportedTime);
  if (with_origin) csv.append(kExportedOrigin) += ',';
  for (const v1::Feature& feature : features) {
    std::string heading = feature.name();
    if (feature.type() == v1::FEATURE_TYPE_NOMINAL) {
      heading += kExportedNominal;
    } else if (heading.find(':') != std::string::npos) {
      heading += kExportedNumeric;
    }
    csv.append(CsvText(heading)) += ',';
  }
  csv += "label\n";
}

void AppendExportRow(std::span<const v1::Feature> features, const v1::Sample& sample,
                     std::string& csv, bool with_origin) {
  for (const std::string* text :
       {&sample.id(), &sample.part(), &sample.operator_(), &sample.lot()}) {
    csv.append(CsvText(*text)) += ',';
  }
  if (sample.has_time()) csv += google::protobuf::util::TimeUtil::ToString(sample.time());
  if (with_origin) (csv += ',') += kExportedOrigins.at(sample.origin());
  AppendValuesAndLabel(features, sample, csv += ',');
}

void AppendValuesAndLabel(std::span<const v1::Feature> features, const v1::Sample& sample,
                          std::string& csv) {
  int numbers = 0;
  int categories = 0;
  for (const v1::Feature& feature : features) {
    if (feature.type() == v1::FEATURE_TYPE_NOMINAL) {
      csv += CsvText(sample.categories(categories++));
    } else if (const double number = sample.numbers(numbers++); !std::isnan(number)) {
      char digits[32];
      csv.append(digits, std::to_chars(digits, std::end(digits), number).ptr);
    }
    csv += ',';
  }
  csv.append(CsvText(sample.label())) += '\n';
}

}  // namespace forewarn
