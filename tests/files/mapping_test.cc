#include "absl/strings/str_replace.h"
#include "tests/files/reading.h"

namespace forewarn {
namespace {

// The options of a later file, for a station that was sent this one.
ReadOptions After(const std::string& text, ReadOptions options = {}) {
  options.adds_features = true;
  const DataFile file = Read(text, options);
  ReadOptions later;
  later.adds_features = true;
  later.station_features = file.features;
  later.station_mapping = file.mapping;
  return later;
}

std::string Widths(const std::string& name, const std::function<std::string(int)>& cell) {
  return WithRows((name.empty() ? "" : name + ",") + "width,label\n", [&](int i) {
    return fmt::format("{}{}.5,{}", cell(i), Draw(i, 9999), OkOrBad(i));
  });
}

std::string PlainWidths() {
  return Widths("", [](int) { return ""; });
}

TEST(Mapping, LaterFilesNeedNoOptions) {
  const std::string text =
      "key;Urteil;wer;x;leak\nk1;;J\xf6rg;1,250;1\nk2;Delle;Ann;defekt;0\nk3;offen;Ann;7;0\n";
  ReadOptions options;
  options.id = "key";
  options.label = {"Urteil"};
  options.operator_name = "wer";
  options.ignore = {"leak"};
  options.missing = {"defekt"};
  options.unlabelled = {"offen"};
  options.blank_label = "gut";
  options.encoding = "windows-1252";
  options.decimal_mark = ',';
  const ReadOptions later = After(text, options);
  // What the file itself shows comes first.
  for (const std::string& form :
       {text, absl::StrReplaceAll(text, {{"\xf6", "\u00f6"}, {"1,250", "1.25"}})}) {
    const DataFile file = Read(form, later);
    EXPECT_EQ(Contents(file), (std::vector<std::string>{"1.25||gut", "nan||Delle"}));
    EXPECT_EQ(file.samples.at(0).id() + file.samples.at(0).operator_(), "k1J\u00f6rg");
    EXPECT_EQ(file.mapping.DebugString(), later.station_mapping.DebugString());
  }
}

TEST(Mapping, AShortFileIsReadLikeTheFirst) {
  const ReadOptions later = After(Widths("code", [](int i) { return fmt::format("c{},", i); }));
  EXPECT_EQ(later.station_mapping.columns(1).role(), v1::COLUMN_ROLE_DOUBTFUL);
  EXPECT_EQ(FeatureList(Read("code,width,label\nc7,1,ok\n", later)), "width");
}

TEST(Mapping, UnitsAndListsStayTheStations) {
  const ReadOptions later = After("v,leak,label\n[1 2],5 uA,ok\n[3 5],7 uA,bad\n");
  EXPECT_EQ(Contents(Read("leak,v,label\n250 nA,[8 9],ok\n", later)).at(0), "8 9 0.25||ok");
  ExpectRefusal("v,leak,label\n[1 2 3],5 uA,ok\n", {"\"v\"", "shorter"}, later);
}

TEST(Mapping, ANewColumnIsAddedAndChangesNoId) {
  ReadOptions later = After(PlainWidths());
  const std::string text =
      Widths("gloss,operator", [](int i) { return fmt::format("{},ann,", Draw(i, 9)); });
  const DataFile file = Read(text, later);
  EXPECT_EQ(FeatureList(file), "width gloss");
  EXPECT_EQ(file.added_feature_count, 1);
  EXPECT_EQ(Ids(file), Ids(Read(PlainWidths())));
  EXPECT_EQ(Ids(Read(PlainWidths(), After(text, later))), Ids(file));

  later.adds_features = false;
  EXPECT_EQ(FeatureList(Read(text, later)), "width");
}

TEST(Mapping, WithoutOneANewColumnNeedsAnOption) {
  ReadOptions later = After(PlainWidths());
  later.station_mapping.Clear();
  const DataFile file = Read("gloss,width,label\n1,2,ok\n", later);
  EXPECT_EQ(FeatureList(file), "width");
  EXPECT_NE(file.notes.at(0).find("--numeric gloss"), std::string::npos);
  later.numeric = {"gloss"};
  EXPECT_EQ(FeatureList(Read("gloss,width,label\n1,2,ok\n", later)), "width gloss");
}

TEST(Mapping, AnEarlierLabelOrANewClassIsNeverAddedAsAFeature) {
  ReadOptions later = After(PlainWidths());
  later.label = {"kind"};
  EXPECT_EQ(FeatureList(Read("kind,width,label\ndent,2,bad\n", later)), "width");
  ExpectRefusal("x,dent,rust,pore\n4,1,0,0\n9,0,1,0\n1,0,0,1\n", {"\"pore\"", "--label"},
                After("x,dent,rust\n4,1,0\n9,0,1\n"));
}

TEST(Mapping, AnEmptyColumnTakesItsTypeFromItsFirstValue) {
  const std::string empty = Widths("tool", [](int) { return ","; });
  const ReadOptions later = After(empty);
  EXPECT_EQ(FeatureList(Read("tool,width,label\n3,2,ok\n", later)), "tool width");
  const DataFile file = Read(Widths("tool", [](int i) { return i < 9 ? "," : "T1,"; }), later);
  EXPECT_EQ(FeatureList(file), "width tool:nominal");
  EXPECT_EQ(file.added_feature_count, 1);
  EXPECT_EQ(Ids(file), Ids(Read(empty)));
}

TEST(Mapping, TheFirstFileCannotComeAgainWithOtherIds) {
  const std::string text = Widths("id", [](int i) { return fmt::format("p{},", i); });
  ReadOptions later = After(text);
  later.id = "id";
  ExpectRefusal(text, {"without --id", "with --id id", "count twice"}, later);
  EXPECT_EQ(Ids(Read("id,width,label\nq1,2,ok\n", later)).at(0), "q1");
}

}  // namespace
}  // namespace forewarn
