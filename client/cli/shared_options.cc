#include "client/cli/shared_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "common/invalid.h"
#include "common/process_limits.h"
#include "common/status_macros.h"

namespace forewarn::cli {
namespace {

absl::StatusOr<char> ParseDelimiter(const std::string& text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text == "space") return ' ';
  if (text.size() == 1 && std::string_view("\"\r\n").find(text[0]) == std::string_view::npos &&
      static_cast<unsigned char>(text[0]) < 0x80) {
    return text[0];
  }
  return Invalid(R"(give one character, "tab" or "space")");
}

void AddColumnOptions(OptionList& list, ReadOptions& reading) {
  list.StartGroup("Columns, by name or by number from 1");
  const auto add_column = [&list](const char* name, std::string& column, const char* help) {
    list.AddText(name, Into(column), help).ValueName("COL");
  };
  list.AddTexts("--label", reading.label,
                "The label, or one-hot columns such as 28-34 (default: the last)")
      .ValueName("COL");
  list.AddTexts("--defect-counts", reading.defect_counts,
                "Instead of a label: a part is good if all these columns are 0")
      .ValueName("A,B")
      .Excludes({"--label"});
  add_column("--id", reading.id, "The sample's ID (default: derived from the row)");
  add_column("--part", reading.part, "The part, when several rows show the same one");
  add_column("--operator", reading.operator_name, "Who gave the label");
  add_column("--lot", reading.lot, "The production lot");
  // The reader splits these lists itself, since a column's name may hold a comma.
  list.AddTexts("--ignore", reading.ignore, "Columns to leave out").ValueName("A,B");
  list.AddTexts("--numeric", reading.numeric, "Columns to learn from as numbers").ValueName("A,B");
  list.AddTexts("--nominal", reading.nominal, "Columns to learn from as categories")
      .ValueName("A,B");
}

void AddLabelOptions(OptionList& list, ReadOptions& reading) {
  list.StartGroup("Labels, where the file leaves doubt");
  list.AddTexts("--unlabelled", reading.unlabelled,
                R"(A label that means "not labelled yet", or the word blank; may be repeated)")
      .ValueName("TEXT");
  list.AddTexts("--class", reading.classes,
                "A label that is a class, though it looks like none; may be repeated")
      .ValueName("TEXT");
  list.AddText("--blank-label", Into(reading.blank_label),
               "The label of rows whose label is empty or N/A")
      .ValueName("LABEL");
}

void AddFormatOptions(OptionList& list, ReadOptions& reading) {
  list.StartGroup("File format, where the file leaves doubt");
  list.AddText("--sheet", Into(reading.sheet), "A workbook's sheet, by name or by number from 1")
      .ValueName("NAME");
  list.AddPath("--encoding", reading.encoding, "Such as windows-1252 (default: UTF-8)")
      .ValueName("NAME");
  const auto parse_delimiter = [&reading](const std::string& text) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(reading.delimiter, ParseDelimiter(text));
    return absl::OkStatus();
  };
  list.Add("--delimiter", parse_delimiter, "What separates the cells: a character, tab or space")
      .ValueName("CHAR");
  const auto set_decimal_mark = [&reading](const std::string& name) {
    reading.decimal_mark = name == "comma" ? ',' : '.';
  };
  list.AddChoice("--decimal", {"point", "comma"}, set_decimal_mark, "The decimal mark");
  list.AddFlag(
      "--header", [&reading] { reading.header = true; }, "The first row names the columns");
  list.AddFlag(
      "--no-header", [&reading] { reading.header = false; }, "The first row is a sample");
  list.AddTexts("--missing", reading.missing, "A text that means no value; may be repeated")
      .ValueName("TEXT");
  list.AddFlag("--skip-ragged", reading.skip_ragged,
               "Reject rows with too few or too many cells, not the file");
}

}  // namespace

void AddConnectionOptions(OptionList& list, ConnectionOptions& connection) {
  list.AddPath("--server", connection.address,
               fmt::format("The server's address (default: {})", kDefaultAddress))
      .ValueName("HOST:PORT")
      .FromEnvironment("FOREWARN_SERVER");
  list.AddPath("--certificate", connection.certificate_file,
               "The server's certificate, or its authority's")
      .FromEnvironment("FOREWARN_CERTIFICATE");
  list.AddPath("--token-file", connection.token_file,
               "A file that holds the token; FOREWARN_TOKEN may hold it instead")
      .FromEnvironment("FOREWARN_TOKEN_FILE");
  list.AddCount("--timeout", Into(connection.timeout_seconds),
                "How long to wait for each answer (default: 10, 300 for changes, and no limit for "
                "backup and calibrate)")
      .ValueName("SECONDS");
}

void AddStation(OptionList& list, std::string& station) {
  list.AddText("STATION", Into(station), "The station's name").Required();
}

void AddFile(OptionList& list, FileOptions& file) {
  list.AddPath("FILE", file.path, "CSV, TSV, .xlsx or ARFF, gzipped or not; - is standard input")
      .Required();
}

void AddLearner(OptionList& list, std::string& learner) {
  list.AddText("--learner", Into(learner), "Use this learner instead of the recommended one")
      .ValueName("NAME");
}

void AddSampleFile(OptionList& list, FileOptions& file) {
  AddFile(list, file);
  list.AddFlag("--shuffle", file.shuffle.emplace(false),
               "Take the rows in the random order that --seed gives");
}

void AddOrigin(OptionList& list, FileOptions& file) {
  list.AddFlag(
      "--picked", [&file] { file.origin = v1::ORIGIN_PICKED; },
      "The rows were chosen by hand, not as the line made them, so they train and never test");
  list.AddFlag(
          "--fair-defects", [&file] { file.origin = v1::ORIGIN_FAIR_DEFECT; },
          "The rows were drawn at random from all defective parts, so they also test escapes")
      .Excludes({"--picked"});
  list.AddCount("--picked-from", Into(file.picked_from),
                "Only the rows from this line on were picked")
      .ValueName("LINE");
  list.AddFlag("--keep-order", file.keep_order,
               "The rows are in the order of production, even if they look sorted")
      .Excludes({"--shuffle"});
  list.AddFlag(
          "--not-picked", [&file] { file.origin = v1::ORIGIN_NOT_PICKED; },
          "The rows are as the line made them, even if `next` has ranked them")
      .Excludes({"--picked", "--fair-defects"});
}

void AddFirst(OptionList& list, FileOptions& file) {
  list.AddCount("--first", Into(file.first), "Use only the first N samples");
}

void AddReadingOptions(OptionList& list, ReadOptions& reading) {
  AddColumnOptions(list, reading);
  AddLabelOptions(list, reading);
  AddFormatOptions(list, reading);
}

void AddOutput(OptionList& list, std::string& path, std::string help) {
  list.AddPath("-o,--output", path, std::move(help));
}

void AddWait(OptionList& list, bool& wait) {
  list.AddFlag("--wait", wait, "Return only when the verdict is up to date");
}

void AddWaitForHistory(OptionList& list, bool& wait) {
  list.AddFlag("--wait", wait, "First wait for the verdict and all earlier checkpoints");
}

void AddThreads(OptionList& list, std::optional<int>& threads) {
  list.AddCount("--threads", Into(threads), "Default: one for each core", 1, 1024);
}

int ThreadCount(std::optional<int> threads) { return threads.value_or(CoreLimit()); }

}  // namespace forewarn::cli
