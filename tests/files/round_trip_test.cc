#include <cmath>

#include "client/files/export_writer.h"
#include "common/random.h"
#include "tests/files/reading.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace forewarn {
namespace {

TEST(Export, FormulasStayText) {
  EXPECT_EQ(CsvText("=1+1"), "'=1+1");
  EXPECT_EQ(CsvText("@SUM(A1)"), "'@SUM(A1)");
  EXPECT_EQ(CsvText("\t-2"), "\"'\t-2\"");
  EXPECT_EQ(CsvText("a;=b \"c\""), "\"a;=b \"\"c\"\"\"");
  EXPECT_EQ(CsvText("plain"), "plain");
}

TEST(Export, ReadsBackWhatGuessingWouldChange) {
  std::vector<v1::Feature> features;
  for (const char* name :
       {"id", "label", "=x", "a:nominal", "forewarn:origin", "Unnamed: 0", "b "}) {
    for (const auto type : {v1::FEATURE_TYPE_NUMERIC, v1::FEATURE_TYPE_NOMINAL}) {
      v1::Feature& feature = features.emplace_back();
      feature.set_name(name + std::string(type == v1::FEATURE_TYPE_NOMINAL ? "2" : ""));
      feature.set_type(type);
    }
  }
  const std::string texts[] = {"NA",    "na",     "1",    "1.0", "-1",
                               "'",     " a ",    "a\nb", "TBD", std::string("a\0b", 3),
                               "Total", "x;\"y\""};
  std::string csv;
  AppendExportHeader(features, csv);
  std::vector<v1::Sample> samples(40);
  for (int i = 0; i < std::ssize(samples); ++i) {
    v1::Sample& sample = samples[i];
    const std::string& text = texts[i % std::size(texts)];
    sample.set_id(std::to_string(i) + text);
    sample.set_label(text);
    sample.set_part(text);
    if (i % 2 == 0) sample.mutable_time()->set_nanos(i);
    for (const double number : {1.0 * i, 1.234, i / 7.0, -1e-300, 1e30, double{NAN}, -0.0}) {
      sample.add_numbers(number);
      sample.add_categories(text);
    }
    AppendExportRow(features, sample, csv);
    sample.set_numbers(6, 0);
  }
  const DataFile file = Read(csv);
  ASSERT_EQ(file.features.size(), features.size());
  for (size_t i = 0; i < features.size(); ++i) {
    EXPECT_EQ(file.features[i].DebugString(), features[i].DebugString());
  }
  ASSERT_EQ(file.samples.size(), samples.size());
  for (size_t i = 0; i < samples.size(); ++i) {
    EXPECT_EQ(file.samples[i].DebugString(), samples[i].DebugString());
  }
}

TEST(Export, TextsDecideNeitherItsDecimalMarkNorItsDelimiter) {
  const std::string header =
      "forewarn:id,forewarn:part,forewarn:operator,forewarn:lot,forewarn:time,x,label\n";
  for (const std::string label : {"713,9", "a\n@relation b", "a;b\nc;d\ne;f\ng;h\ni;j"}) {
    const DataFile file = Read(fmt::format("{}a,,,,,727.561,\"{}\"\n", header, label));
    ASSERT_EQ(file.samples.size(), 1U);
    EXPECT_EQ(file.samples[0].numbers(0), 727.561);
    EXPECT_EQ(file.samples[0].label(), label);
  }
}

TEST(Export, DamagedFilesAreRefusedOrSurviveIt) {
  const std::string seeds[] = {
      "title\n,a,b,when,label\n0,1.5,x,2024-01-02,ok\n1,\"2,000\",y,2024-01-03,bad\n2,NA,x,,OK\n",
      "a;b;c;d\r\n1,5;3 mm;0;1\r\n2,5;4 mm;1;0\r\n",
      "# a b label\nLSL 1 \n[1,2] <0.5 ok\n[3,4] 2 TBD\n[5,6] 3 bad\n",
      "@relation r\n@attribute a real\n@attribute b {x,'y z'}\n@data\n1,x\n{0 2,1 'y z'}\n"};
  const std::string_view alphabet = ",;\t\n\r\"'{}%?.-e019 x\xc3\xa9";
  Random random(1);
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = seeds[round % std::size(seeds)];
    for (uint32_t edits = 1 + random.Below(3); edits > 0; --edits) {
      text.replace(random.Below(text.size()), random.Below(3), random.Below(2),
                   alphabet[random.Below(alphabet.size())]);
    }
    LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(text.data()), text.size());
    accepted += ReadAsFile(text).ok();
  }
  EXPECT_GT(accepted, 300);
  EXPECT_LT(accepted, 2700);
}

}  // namespace
}  // namespace forewarn
