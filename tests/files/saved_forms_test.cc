#include <zlib.h>

#include <fstream>

#include "absl/strings/str_replace.h"
#include "client/files/infer/labels.h"
#include "tests/files/reading.h"
#include "tests/support/temporary_directory.h"

namespace forewarn {
namespace {

const std::string kHeader = "width,depth,mode,label\n";
const std::string kRows =
    "1.5,1200,fast,ok\n"
    "2.25,,slow,bad\n"
    "-0.5,30,fast,ok\n"
    "4.75,8,slow,ok\n"
    "3.5,17,fast,bad\n"
    "0.125,9,slow,ok\n";
const std::string kClean = kHeader + kRows;

std::string Replaced(std::initializer_list<std::pair<absl::string_view, absl::string_view>> pairs) {
  return absl::StrReplaceAll(kClean, pairs);
}

std::string Indexed(const std::string& header) {
  std::string text = header;
  int index = 0;
  for (size_t start = 0; start < kRows.size();) {
    const size_t end = kRows.find('\n', start) + 1;
    text += fmt::format("{},{}", index++, kRows.substr(start, end - start));
    start = end;
  }
  return text;
}

TEST(SavedForms, TheCleanFileGivesItsValues) {
  const DataFile file = Read(kClean);
  EXPECT_EQ(FeatureList(file), "width depth mode:nominal");
  EXPECT_EQ(Contents(file),
            (std::vector<std::string>{"1.5 1200|fast|ok", "2.25 nan|slow|bad", "-0.5 30|fast|ok",
                                      "4.75 8|slow|ok", "3.5 17|fast|bad", "0.125 9|slow|ok"}));
  EXPECT_EQ(file.lines, (std::vector{2, 3, 4, 5, 6, 7}));
  EXPECT_EQ(file.label_column, "label");
}

TEST(SavedForms, EachGivesTheCleanFilesSamplesAndIds) {
  const std::pair<std::string, std::string> forms[] = {
      {"semicolons", Replaced({{",", ";"}})},
      {"tabs", Replaced({{",", "\t"}})},
      {"bars", Replaced({{",", "|"}})},
      {"decimal commas", Replaced({{",", ";"}, {".", ","}})},
      {"decimal commas, no header", absl::StrReplaceAll(kRows, {{",", ";"}, {".", ","}})},
      {"grouped thousands", Replaced({{"1200", "\"1,200\""}})},
      {"German thousands", Replaced({{",", ";"}, {".", ","}, {"1200", "1.200"}})},
      {"spaced thousands", Replaced({{"1200", "1\u202f200"}})},
      {"one space", Replaced({{",", " "}})},
      {"aligned with spaces", Replaced({{",,", "  NaN "}, {",", "   "}, {"\n", " \n  "}})},
      {"NumPy", "# Line 4\n# " + Replaced({{",,", " nan "}, {",", " "}, {"1.5", "1.50e+00"}})},
      {"limits", kHeader + "Unit,mm,,\nLSL,0,,\nUpper limit,2000,,\n" + kRows},
      {"limits in German", kHeader + "Sollwert,100,,\nOTG,2000,,\n" + kRows},
      {"statistics", kClean + "Mittelwert,252.8,,\nStd dev,529.6,,\n"},
      {"names merged down", "size,,mode,label\n" + kClean},
      {"#WERT!", Replaced({{",,", ",#WERT!,"}})},
      {"Err:502", Replaced({{",,", ",Err:502,"}})},
      {"Orange", kHeader + "c,continuous,fast slow,d\n,,,class\n" + kRows},
      {"#DIV/0!", Replaced({{",,", ",#DIV/0!,"}})},
      {"below a limit", Replaced({{"0.125", "<0.125"}, {"1200", "\u2265 1200"}})},
      {"credit under a later column", kClean + ",Made by the lab,,\n"},
      {"mixed prefixes", Replaced({{"1200,", "1200 nA,"},
                                   {",30,", ",0.03 uA,"},
                                   {",8,", ",8nA,"},
                                   {",17,", ",17000 pA,"},
                                   {",9,", ",9 nA,"}})},
      {"byte-order mark", "\ufeff" + kClean},
      {"byte-order mark, no header", "\ufeff" + kRows},
      {"CRLF", Replaced({{"\n", "\r\n"}})},
      {"CR", Replaced({{"\n", "\r"}})},
      {"no last line end", kClean.substr(0, kClean.size() - 1)},
      {"all quoted", '"' + Replaced({{",", "\",\""}, {"\n", "\"\n\""}}) + '"'},
      {"lines in quotes", '"' + Replaced({{",", "\t"}, {"\n", "\"\n\""}}) + '"'},
      {"spaces", Replaced({{",", " , "}, {"\n", "\u00a0\n"}})},
      {"title", "Line 4, March\n\n" + kClean},
      {"padded title", "Line 4,,,\nRows:,6,,\n,,,\n" + kClean},
      {"separator hint", "sep=;\n" + Replaced({{",", ";"}})},
      {"group names", "size,size,run,result\n" + kClean},
      {"units", kHeader + "mm,mm,,\n" + kRows},
      {"totals", kClean + "Total,1264,,\n"},
      {"code fence", "```csv\n" + kClean + "```\n"},
      {"repeated header", Replaced({{"-0.5", kHeader + "-0.5"}})},
      {"empty rows", Replaced({{"bad\n", "bad\n\n,,,\n  \n"}})},
      {"empty last column", Replaced({{"\n", ",\n"}})},
      {"no header", kRows},
      {"pandas index", Indexed("," + kHeader)},
      {"pandas index, saved twice", Indexed("Unnamed: 0," + kHeader)},
      {"R row names", Indexed(kHeader)},
      {"row numbers", Indexed("row," + kHeader)},
      {"NA", Replaced({{",,", ",NA,"}})},
      {"#N/A", Replaced({{",,", ",#N/A,"}})},
      {"NaN", Replaced({{",,", ",NaN,"}})},
      {"question mark", Replaced({{",,", ",?,"}})},
      {"label case", Replaced({{"30,fast,ok", "30,fast, OK "}})},
      {"signs and exponents", Replaced({{"1.5", "+15e-1"}, {"-0.5", "\u22120.5"}})},
      {"minus last", Replaced({{"-0.5", "0.5-"}})},
      {"remark below", kClean + "Exported on 3 March,,,\n"},
      {"units in cells", Replaced({{",fast", " mm,fast"}, {"8,", "8 mm,"}, {"9,", "9mm,"}})},
  };
  const DataFile clean = Read(kClean);
  for (const auto& [name, text] : forms) {
    SCOPED_TRACE(name);
    const DataFile file = Read(text);
    EXPECT_EQ(Contents(file), Contents(clean));
    EXPECT_EQ(Ids(file), Ids(clean));
    EXPECT_TRUE(file.rejected.empty());
  }
}

TEST(SavedForms, IdsDependOnTheNameTheRowAndItsRepeats) {
  const std::vector<std::string> ids = Ids(Read(kClean + "1.5,1200,fast,ok\n"));
  ASSERT_EQ(ids.size(), 7);
  // Stations keep these, so a file must get the same ones from every version.
  EXPECT_EQ(ids[0], "681f1d59518e3380");
  EXPECT_EQ(ids[6], ids[0] + "-2");
  EXPECT_NE(ReadAsFile(kClean, {}, "other.csv")->samples[0].id(), ids[0]);
}

TEST(SavedForms, LabelsTakeOneSpelling) {
  EXPECT_EQ(Contents(Read("x,label\n4,ÉCRASÉ\n2,écrasé\n7,écrasé\n3,1.0\n9,1\n")),
            (std::vector<std::string>{"4||écrasé", "2||écrasé", "7||écrasé", "3||1", "9||1"}));
  for (const char* typed : {"O\u2019Ne\u0301  part", "o'n\u00e9 part.", "\uff2f'n\u00e9 part"}) {
    EXPECT_EQ(LabelKey(typed), "o'n\u00e9 part");
  }
  ReadOptions options;
  options.station_labels = {"OK"};
  EXPECT_EQ(Read(kClean, options).samples.at(0).label(), "OK");
}

TEST(SavedForms, WhatIsBrokenIsRefusedWithItsPlaceAndTheRemedy) {
  ExpectRefusal("", {"empty"});
  ExpectRefusal(kHeader, {"no samples"});
  ExpectRefusal("a:b:c\n1:2:ok\n", {"--delimiter"});
  ExpectRefusal(Replaced({{"4.75", "broken"}}), {"line 5", "\"width\"", "--missing broken"});
  ExpectRefusal(Replaced({{"1.5", "no echo!"}}), {"line 2", "--missing 'no echo!'", "--nominal"});
  ExpectRefusal(Replaced({{"4.75", "4,75"}}), {"line 5", "5 cells", "--skip-ragged"});
  ExpectRefusal(Replaced({{"4.75,", ""}, {"\n", "\r"}}), {"line 5", "3 cells"});
  ExpectRefusal(Replaced({{"4.75", "\"4,75\""}}), {"line 5", "decimal mark"});
  ExpectRefusal(Replaced({{"4.75", "\"4.75"}}), {"line 5", "never closed"});
  ExpectRefusal(Replaced({{"17,fast", "17,f\xe4st"}}), {"line 6", "--encoding"});
  ExpectRefusal(std::string("PK\3\4\0", 5), {"workbook"});
  ExpectRefusal("x;label\n1,250;ok\n7;bad\n", {"line 2", "\"x\"", "--decimal"});
  ExpectRefusal("400,410,420,kind\n1,5,3,ok\n7,2,6,ok\n4,4,1,ok\n", {"line 1", "--header"});
}

TEST(SavedForms, OtherFormatsAreNamed) {
  ExpectRefusal("{\"x\": 1, \"label\": \"ok\"}\n", {"JSON"});
  ExpectRefusal("[\n  {\"x\": 1}\n]\n", {"JSON"});
  ExpectRefusal("PAR1\x15\x04", {"Parquet"});
  ExpectRefusal("\x93NUMPY\x01", {"numpy.savetxt"});
  ExpectRefusal("version https://git-lfs.github.com/spec/v1\nsize 3\n", {"Git LFS"});
  ExpectRefusal("-1 \"19/07/2008 11:55\"\n1 \"19/07/2008 12:32\"\n", {"another file"});
  EXPECT_EQ(Read("[Results]\n" + kClean).samples.size(), 6);
}

TEST(SavedForms, NumPysHeaderAndLabelsAreReadAsMeant) {
  const DataFile file = Read("# x,label\n2.5e+00,1.000000000000000000e+00\n7e+00,0.000e+00\n");
  EXPECT_EQ(FeatureList(file), "x");
  EXPECT_EQ(Contents(file), (std::vector<std::string>{"2.5||1", "7||0"}));
  EXPECT_EQ(FeatureList(Read("# of holes,label\n2,ok\n7,bad\n")), "# of holes");
}

TEST(SavedForms, OrangeDeclaresTypesAndRoles) {
  const DataFile file =
      Read("kind\tx\tcavity\tshift\nd\tc\td\td\nclass\t\t\tmeta\na\t1\t3\tc\nb\t5\t4\td\n");
  EXPECT_EQ(FeatureList(file), "x cavity:nominal");
  EXPECT_EQ(Contents(file), (std::vector<std::string>{"1|3|a", "5|4|b"}));
}

TEST(SavedForms, ASampleThatStartsLikeALimitIsKept) {
  const auto side = [](int i) { return i % 2 == 0 ? "upper" : "lower"; };
  EXPECT_EQ(Read(WithColumn("side", side, 30)).samples.size(), 30);
  const auto level = [](int i) { return i % 29 == 0 ? "low" : ""; };
  EXPECT_EQ(Read(WithColumn("level", level, 30)).samples.size(), 30);
}

TEST(SavedForms, OptionsSettleIt) {
  ReadOptions options;
  options.missing = {"broken"};
  EXPECT_EQ(Contents(Read(Replaced({{"4.75", "broken"}}), options)).at(3), "nan 8|slow|ok");
  options.skip_ragged = true;
  EXPECT_EQ(Read(Replaced({{"4.75", "4,75"}}), options).rejected.at(0).line, 5);
  options.decimal_mark = ',';
  EXPECT_EQ(Contents(Read("x;label\n1,250;ok\n7;bad\n", options)).at(0), "1.25||ok");
  options.decimal_mark = '.';
  EXPECT_EQ(Contents(Read("x;label\n1,250;ok\n7;bad\n", options)).at(0), "1250||ok");
  options.header = true;
  options.delimiter = ' ';
  EXPECT_EQ(FeatureList(Read("400 410 kind\n1 5 ok\n7 2 ok\n", options)), "400 410");
}

TEST(SavedForms, RowsThatCannotBeSamplesAreListedAndTheRestKept) {
  ReadOptions options;
  options.id = "id";
  const DataFile file =
      Read("id,x,label\na,1,ok\nb,inf,ok\nc,2,\n,3,ok\nd,1e999,bad\ne,5,bad\n", options);
  EXPECT_EQ(Ids(file), (std::vector<std::string>{"a", "e"}));
  std::vector<std::string> rejected;
  rejected.reserve(file.rejected.size());
  for (const RejectedRow& row : file.rejected) {
    rejected.push_back(fmt::format("{} {}: {}", row.line, row.id, row.reason));
  }
  EXPECT_EQ(rejected, (std::vector<std::string>{"3 b: \"x\" is infinite", "5 : it has no ID",
                                                "6 d: \"x\" is infinite"}));
  ExpectRefusal("id,x,label\na,1,ok\na,2,ok\n", {"line 3", "line 2", "--part"}, options);
}

TEST(SavedForms, RowsWithoutALabelWaitUntilALaterRowGivesIt) {
  ReadOptions options;
  options.id = "id";
  const DataFile file = Read("id,x,label\na,1,\nb,2,ok\nc,7,\na,1,bad\nc,7,\n", options);
  EXPECT_EQ(Ids(file), (std::vector<std::string>{"b", "a"}));
  ASSERT_EQ(file.waiting_lines, std::vector{4});
  EXPECT_EQ(file.waiting[0].id(), "c");
  EXPECT_EQ(file.waiting[0].numbers(0), 7);
  EXPECT_TRUE(file.rejected.empty());
}

TEST(SavedForms, AWordBelowAColumnOfWordsIsAFooterUnlessItIsOneOfThem) {
  const std::string text = WithColumn(
      "metal", [](int i) { return i % 2 ? "steel" : "brass"; }, 6);
  EXPECT_EQ(Read(text + "Confidential\n").samples.size(), 6);
  ExpectRefusal(text + "steel\n", {"line 8", "1 cell,"});
}

TEST(SavedForms, EverySkippedRowIsCounted) {
  std::string pages;
  for (int page = 0; page < 12; ++page) pages += kClean;
  EXPECT_TRUE(Read(pages).notes.at(0).ends_with("line 57 (\"width\"), and 3 more."));
}

TEST(SavedForms, AFirstRowWithARareWordIsASample) {
  std::string text = "1.5,7,dent\n";
  for (int i = 0; i < 2000; ++i)
    text += fmt::format("{}.5,{},{}\n", i % 7, i % 5, i == 1001 ? "dent" : "ok");
  EXPECT_EQ(Read(text).samples.size(), 2001);
}

TEST(SavedForms, WhatIsTooLargeIsRefused) {
  const TemporaryDirectory directory;
  const std::string path = directory / "large";
  const auto refusal = [&path] { return std::string(ReadDataFile(path).status().message()); };
  std::ofstream(path) << kClean;
  std::filesystem::resize_file(path, (size_t{2} << 30) + 1);
  EXPECT_NE(refusal().find("more than 2 GiB"), std::string::npos);
  // Nothing but gzip's first bytes, and its last four, which state the size.
  std::ofstream(path) << "\x1f\x8b";
  std::filesystem::resize_file(path, 20 << 20);
  std::ofstream(path, std::ios::app) << "\x01\x01\x01\x90";
  EXPECT_NE(refusal().find("more than 2 GiB"), std::string::npos);

  std::string sparse = "@relation r\n";
  for (int i = 0; i < 4000; ++i) sparse += fmt::format("@attribute a{} numeric\n", i);
  sparse += "@data\n";
  for (int i = 0; i < 62'501; ++i) sparse += "{}\n";
  ExpectRefusal(sparse, {"250 million cells"});

  ReadOptions options;
  options.max_rows = 2000;
  const auto cell = [](int) { return "1"; };
  EXPECT_EQ(Read(WithColumn("x", cell, 2000), options).samples.size(), 2000);
  ExpectRefusal(WithColumn("x", cell, 4000), {"more than 2,000 rows"}, options);
  ExpectRefusal(sparse, {"more than 2,000 rows"}, options);
}

TEST(SavedForms, FilesMayBeGzippedOrInAnotherEncoding) {
  const TemporaryDirectory directory;
  const std::string packed = directory / "parts.csv.gz";
  gzFile file = gzopen(packed.c_str(), "wb");
  gzputs(file, kClean.c_str());
  gzclose(file);
  EXPECT_EQ(Ids(ReadDataFile(packed).value()), Ids(Read(kClean)));
  file = gzopen(packed.c_str(), "ab");
  gzputs(file, kRows.c_str());
  gzclose(file);
  EXPECT_EQ(ReadDataFile(packed).value().samples.size(), 12);
  std::ofstream(packed, std::ios::app) << kRows;
  EXPECT_NE(ReadDataFile(packed).status().message().find("not gzip"), std::string::npos);
  std::filesystem::resize_file(packed, std::filesystem::file_size(packed) - kRows.size() - 12);
  EXPECT_NE(ReadDataFile(packed).status().message().find("cut short"), std::string::npos);

  const std::string latin = directory / "latin.csv";
  std::ofstream(latin) << "x,label\n1,besch\xe4"
                       << "digt\n";
  ReadOptions options;
  options.encoding = "windows-1252";
  EXPECT_EQ(ReadDataFile(latin, options).value().samples.at(0).label(), "beschädigt");
  // This encoding holds each letter back until it has seen the next.
  options.encoding = "windows-1258";
  EXPECT_EQ(Read("x,label\n1,ok", options).samples.at(0).label(), "ok");
  options.encoding = "nonsense";
  EXPECT_FALSE(ReadDataFile(latin, options).ok());
  EXPECT_FALSE(ReadDataFile(directory.path()).ok());
}

}  // namespace
}  // namespace forewarn
