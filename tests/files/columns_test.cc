#include "absl/time/time.h"
#include "tests/files/reading.h"

namespace forewarn {
namespace {

using Column = std::pair<std::string, std::function<std::string(int)>>;

TEST(Columns, MetadataIsNotLearnedFrom) {
  const Column columns[] = {
      {"a", [](int i) { return fmt::format("{}", i + 1); }},
      {"shuffled", [](int i) { return fmt::format("{}", 7000 + i * 37 % 200); }},
      {"gappy", [](int i) { return fmt::format("{}", 500 + 3 * i + Draw(i, 3)); }},
      {"BoardID", [](int i) { return fmt::format("{}", Draw(i, 1 << 30)); }},
      {"code", [](int i) { return fmt::format("SN-{:06}", Draw(i, 1 << 19)); }},
      {"b", [](int i) { return fmt::format("2024-03-01 10:{:02}:{:02}", i / 60, i % 60); }},
      {"c", [](int i) { return fmt::format("{:02}.03.2024", 1 + i / 50); }},
      {"d", [](int i) { return fmt::format("3/{}/24 9:15 AM", 1 + i / 50); }},
      {"e", [](int i) { return fmt::format("{}", 1'700'000'000 + 900 * i + Draw(i, 900)); }},
      {"day", [](int i) { return fmt::format("{}", 45'000 + i / 50); }},
      {"f", [](int i) { return fmt::format("46083.{:03}{}", 4 * i, Draw(i, 100)); }},
      {"source", [](int i) { return fmt::format("plate_{}.tif", i / 50); }},
      {"Annotator", [](int i) { return fmt::format("{}", i % 3); }},
      {"Inspector", [](int i) { return i % 2 == 0 ? "ann" : "bo"; }},
      {"Batch No.", [](int i) { return fmt::format("{}", 17 + i / 50); }},
      {"Comment", [](int i) { return i % 3 == 0 ? "looks bad" : ""; }},
      {"time [s]", [](int i) { return fmt::format("{}.{}", i, Draw(i, 100)); }},
  };
  for (const auto& [name, cell] : columns) {
    const DataFile file = Read(WithColumn(name, cell));
    EXPECT_EQ(FeatureList(file), "width") << name;
    EXPECT_EQ(file.set_aside.size(), 1) << name;
  }
}

TEST(Columns, MeasurementsStayNumericFeatures) {
  const Column columns[] = {
      {"area", [](int i) { return fmt::format("{}", Draw(i, 1 << 24)); }},
      {"sorted", [](int i) { return fmt::format("{}", 900 * i + Draw(i, 900)); }},
      {"area_px", [](int i) { return fmt::format("{}", 41'000 + 60 * i + Draw(i, 60)); }},
      {"tiny", [](int i) { return fmt::format("{}e-9", Draw(i, 1 << 24)); }},
      {"huge", [](int i) { return fmt::format("{}e30", Draw(i, 1 << 24)); }},
      {"billions", [](int i) { return fmt::format("{}", 1'500'000'000 + Draw(i, 1 << 24)); }},
      {"cycle_time", [](int i) { return fmt::format("{}", Draw(i, 90)); }},
      {"edge_index", [](int i) { return fmt::format("0.{}", Draw(i, 1 << 24)); }},
      {"machine_id", [](int i) { return fmt::format("{}", Draw(i, 4)); }},
      {"lead_time", [](int i) { return fmt::format("{}", Draw(i, 90)); }},
      {"hour", [](int i) { return fmt::format("{}", Draw(i, 24)); }},
      {"constant", [](int) { return "3"; }},
      {"absent", [](int) { return "NA"; }},
  };
  for (const auto& [name, cell] : columns) {
    EXPECT_EQ(FeatureList(Read(WithColumn(name, cell))), name + " width");
  }
}

TEST(Columns, ABatchIsTheLotOnlyIfNoColumnIsNamedSo) {
  const DataFile file = Read("batch,lot,x,label\nb1,l1,1,ok\nb2,l2,3,bad\n");
  EXPECT_EQ(file.samples.at(0).lot(), "l1");
}

TEST(Columns, AFewGradesWithAWordAreNominalWithANote) {
  const DataFile file =
      Read(WithColumn("doors", [](int i) { return i % 4 == 0 ? "more" : std::to_string(i % 4); }));
  EXPECT_EQ(FeatureList(file), "doors:nominal width");
  EXPECT_EQ(file.notes.size(), 1);
  ExpectRefusal(WithColumn("flag", [](int i) { return i == 9 ? "x" : std::to_string(i % 2); }),
                {"line 11", "--nominal flag"});
}

TEST(Columns, NominalValuesJoinAccentsButKeepTheirCase) {
  const DataFile file = Read("mode,label\n\u00e9,ok\ne\u0301,ok\n\u00c9,ok\n");
  EXPECT_EQ(Contents(file), (std::vector<std::string>{"|\u00e9|ok", "|\u00e9|ok", "|\u00c9|ok"}));
  EXPECT_NE(file.notes.at(0).find("line 4"), std::string::npos);
}

TEST(Columns, OptionsNameColumnsByNameOrNumber) {
  ReadOptions options;
  options.label = {"VERDICT"};
  options.id = "1";
  options.part = "piece";
  options.operator_name = "who";
  options.lot = "charge";
  options.ignore = {"junk,9-10", "a,b"};
  options.nominal = {"cavity"};
  const std::string text =
      "key,verdict,piece,who,charge,junk,cavity,x,p,q,\"a,b\"\n"
      "k1,ok,p1,ann,L1,0,3,1.5,0,0,0\n";
  const DataFile file = Read(text, options);
  EXPECT_EQ(FeatureList(file), "cavity:nominal x");
  const v1::Sample& sample = file.samples.at(0);
  EXPECT_EQ(sample.id() + sample.part() + sample.operator_() + sample.lot(), "k1p1annL1");
  options.lot = "who";
  ExpectRefusal(text, {"--operator", "--lot"}, options);
  options.lot = "nowhere";
  ExpectRefusal(text, {"--lot \"nowhere\"", "\"charge\""}, options);
}

TEST(Columns, UsualNamesFillTheirFields) {
  const DataFile file =
      Read("Part ID,Operator,Lot,taken,x,label\nP1,ann,L7,2024-03-01T10:00:00+01:00,1.5,ok\n");
  EXPECT_EQ(FeatureList(file), "x");
  const v1::Sample& sample = file.samples.at(0);
  EXPECT_EQ(sample.part() + sample.operator_() + sample.lot(), "P1annL7");
  EXPECT_EQ(sample.time().seconds(), 1'709'283'600);
}

TEST(Columns, AStationFixesOrderAndTypes) {
  ReadOptions options;
  options.station_features = Read("mode,x,label\na,1,ok\nb,5,ok\n").features;
  const DataFile file = Read("result,X,mode\nok,2,7\n", options);
  EXPECT_EQ(FeatureList(file), "mode:nominal x");
  EXPECT_EQ(Contents(file).at(0), "2|7|ok");
  EXPECT_EQ(Contents(Read("a,2,ok\n", options)).at(0), "2|a|ok");
  ExpectRefusal("mode,label\na,ok\n", {"\"x\"", "no such column"}, options);
}

TEST(Columns, TheLabelIsTheLastUnlessTheFileShowsOtherwise) {
  EXPECT_EQ(Read("x,y,kind\n1,5,a\n7,2,b\n").label_column, "kind");
  EXPECT_EQ(Read("label,x,z\na,1,5\nb,7,2\n").label_column, "label");
  EXPECT_EQ(Read("x,result,site\n1,a,s\n7,b,s\n3,a,s\n2,b,s\n").label_column, "result");
  EXPECT_EQ(Read("x,early,late,defect\n4,1,0,0\n9,0,1,0\n").label_column, "defect");
  EXPECT_EQ(Contents(Read("x,dent,rust,fine\n4,1,0,0\n9,0,0,1\n2,0,1,0\n")),
            (std::vector<std::string>{"4||dent", "9||fine", "2||rust"}));

  std::string measured = "kind,x,z\n";
  std::string flagged = "x,broken,worn,bent\n";
  for (int i = 0; i < 300; ++i) {
    measured += fmt::format("{},{},{}.5\n", i % 2 == 0 ? "a" : "b", Draw(i, 9), Draw(i, 9999));
    flagged += fmt::format("{},{:d},{:d},{:d}\n", Draw(i, 9), i < 9, i < 7, i == 8);
  }
  ExpectRefusal(measured, {"\"z\"", "--label"});
  ExpectRefusal(flagged, {"\"bent\"", "--label"});
  ReadOptions options;
  options.label = {"broken"};
  EXPECT_EQ(FeatureList(Read(flagged, options)), "x");
}

TEST(Columns, AHeaderlessFileAsksOnlyIfItEndsInSeveralOutcomes) {
  const auto file = [](const char* gap, const char* ending) {
    return WithRows("", [=](int i) {
      const std::string value = i % 9 == 4 ? gap : std::to_string(Draw(i, 99));
      return fmt::format("{0},{0},{0},", value) +
             fmt::format(fmt::runtime(ending), 1 + i % 2, 1 + i / 3 % 2);
    });
  };
  ExpectRefusal(file("?", "{},{}"), {"no header", "4, 5", "--label 4"});
  EXPECT_EQ(Read(file("7", "{},{}")).label_column, "column5");
  EXPECT_EQ(Read(file("?", "{},grade{}")).label_column, "column5");
  EXPECT_EQ(Read(file("?", "{}")).label_column, "column4");
}

TEST(Columns, WhatIsFilledInForDefectsIsNeitherTheLabelNorAFeature) {
  const auto file = [](const char* for_good) {
    return WithRows("x,Ergebnis,Art\n", [=](int i) {
      return fmt::format("{},{},{}", Draw(i, 99), i % 3 == 0 ? "nio" : "io",
                         i % 3 != 0   ? for_good
                         : i % 2 == 0 ? "Delle"
                                      : "Riss");
    });
  };
  ExpectRefusal(file(""), {"\"Art\"", "133 of 200", "--label Ergebnis"});
  ReadOptions options;
  options.label = {"Ergebnis"};
  EXPECT_EQ(FeatureList(Read(file(""), options)), "x");
  EXPECT_EQ(FeatureList(Read(file("keine"), options)), "x");
  const auto unrelated = [](int i) { return fmt::format("{},{},c{}", Draw(i, 99), i % 3, i % 2); };
  EXPECT_EQ(FeatureList(Read(WithRows("x,Ergebnis,camera\n", unrelated), options)),
            "x camera:nominal");
}

TEST(Columns, AHalfLabelledFileGivesItsLabelledRows) {
  const DataFile file = Read(WithRows("x,camera,result\n", [](int i) {
    return fmt::format("{},c{},{}", Draw(i, 99), i % 2, i >= 80 ? "" : i % 3 == 0 ? "bad" : "ok");
  }));
  EXPECT_EQ(file.label_column, "result");
  EXPECT_EQ(file.waiting.size(), 120);
}

TEST(Columns, AListOfNumbersIsFeatures) {
  for (const char* form :
       {"\"[{}.5, -2, nan]\"", "[{}.5 -2 nan]", "\"array([{}.5, -2., nan], dtype=float32)\"",
        "{}.5 -2 NaN", "\"({}.5;-2;NA)\""}) {
    const DataFile file =
        Read(WithColumn("v", [form](int i) { return fmt::format(fmt::runtime(form), i); }));
    EXPECT_EQ(FeatureList(file), "v[0] v[1] v[2] width") << form;
    EXPECT_EQ(Contents(file).at(3), "3.5 -2 nan 8.5||bad") << form;
  }
  ExpectRefusal(
      WithColumn("v", [](int i) { return fmt::format("[{} 2{}]", i, i == 7 ? " 3" : ""); }),
      {"line 9", "lists of 2", "--ignore v"});
  EXPECT_EQ(
      FeatureList(Read(WithColumn("band", [](int i) { return i % 2 == 0 ? "(0 5]" : "(5 9]"; }))),
      "band:nominal width");
}

TEST(Columns, UnitsThatCannotBeConvertedAreRefusedByName) {
  ExpectRefusal(
      WithColumn("bore", [](int i) { return fmt::format("{}.5 {}", i, i % 2 == 0 ? "mm" : "in"); }),
      {"line 3", "\"bore\"", "mixes units"});
  EXPECT_EQ(FeatureList(Read(WithColumn(
                "slot", [](int i) { return fmt::format("{}{}", i % 7, "ABC"[i % 3]); }))),
            "slot:nominal width");
}

TEST(Columns, DurationsAreSecondsAndTimesOfDayAreNot) {
  const auto file = [](const char* form) {
    return Read(
        WithColumn("cycle", [form](int i) { return fmt::format(fmt::runtime(form), i * 7 % 60); }));
  };
  const DataFile durations = file("0:02:{:02}.5");
  EXPECT_EQ(Contents(durations).at(1), "127.5 7.5||ok");
  EXPECT_EQ(FeatureList(file("14:02:{:02}")), "width");
  ReadOptions options;
  options.station_features = durations.features;
  options.station_mapping = durations.mapping;
  EXPECT_EQ(Contents(Read("cycle,width,label\n01:00:05,2,ok\n", options)).at(0), "3605 2||ok");
}

TEST(Columns, UnixTimesShowTheOrderUnderAnyName) {
  EXPECT_TRUE(Read(WithColumn("logged", [](int i) {
                return std::to_string(1'700'000'000 + 60 * i);
              })).in_time_order);
  EXPECT_FALSE(Read(WithColumn("logged", [](int i) { return std::to_string(i); })).in_time_order);
}

TEST(Columns, LimitsAmongFewGradesStayGrades) {
  const DataFile file =
      Read(WithColumn("pores", [](int i) { return i % 4 == 0 ? ">3" : std::to_string(i % 4); }));
  EXPECT_EQ(FeatureList(file), "pores:nominal width");
}

TEST(Columns, DatePartsAndALabellingToolsColumnsAreNotLearnedFrom) {
  const auto row = [](int i) {
    return fmt::format("2024,{},{},{},{}", 1 + i / 99, Draw(i, 9), Draw(i, 50), OkOrBad(i));
  };
  EXPECT_EQ(FeatureList(Read(WithRows("Year,Month,Day,x,label\n", row))), "x");
  EXPECT_EQ(FeatureList(Read(WithRows("a,annotator,lead_time,x,choice\n", row))), "a x");
}

TEST(Columns, AnIdThatSeveralAnnotatorsShareIsThePart) {
  const auto file = [](int ids) {
    return Read(WithRows("annotator,id,x,choice\n", [=](int i) {
      return fmt::format("{},{},{},{}", i / 50, 100 + i % ids, Draw(i % ids, 99), OkOrBad(i));
    }));
  };
  EXPECT_EQ(file(50).samples.at(51).part(), "101");
  EXPECT_EQ(file(50).samples.at(51).operator_(), "1");
  EXPECT_EQ(file(200).samples.at(51).part(), "");
}

TEST(Columns, APartNumberThatUnrelatedRowsShareIsNoPart) {
  const auto file = [](int label_step) {
    return Read(WithRows("part_id,x,label\n", [=](int i) {
      return fmt::format("{},{},{}", i / 4, Draw(i, 99), OkOrBad(i / label_step));
    }));
  };
  EXPECT_EQ(file(4).samples.at(9).part(), "2");
  EXPECT_EQ(file(1).samples.at(9).part(), "");
  EXPECT_EQ(FeatureList(file(1)), "x");
}

TEST(Columns, TimesInTheUsualSpellingsShowTheOrder) {
  for (const char* format : {"%Y-%m-%d %H:%M", "%d.%m.%Y %H:%M:%S", "%m/%d/%Y %I:%M %p", "%d/%m/%y",
                             "%e-%b-%Y", "\"%B %d, %Y\"", "%a %b %e %H:%M:%S %Y", "%Y/%m/%d",
                             "%Y%m%d_%H%M%S", "%Y\u5e74%m\u6708%d\u65e5", "%s"}) {
    const auto in_order = [format](int stride) {
      return Read(WithColumn("date",
                             [=](int i) {
                               const absl::Time time = absl::FromUnixSeconds(1'703'000'000) +
                                                       absl::Hours(7 * (i * stride % 200));
                               return absl::FormatTime(format, time, absl::UTCTimeZone());
                             }))
          .in_time_order;
    };
    EXPECT_TRUE(in_order(1)) << format;
    EXPECT_FALSE(in_order(3)) << format;
  }
}

// Forty rows of the caller's under a header, with row 10 replaced.
std::string WithOddRow(const std::string& header, const std::function<std::string(int)>& row,
                       const std::string& odd) {
  std::string text = header + "\n";
  for (int i = 0; i < 40; ++i) text += (i == 10 ? odd : row(i)) + "\n";
  return text;
}

TEST(OddRowTest, RefusesRowsThatStrayQuotesOrCommasWouldChange) {
  const auto row = [](int i) {
    return fmt::format("{}.5,{},{},", i % 7, i % 5, i % 2 ? "good" : "bad");
  };
  ExpectRefusal(WithOddRow("a,b,label,notes", row, "1,2,bad,\"deep\n3,4,good,\n5,6,bad,about 2\""),
                {"line 12", "quotation mark"});
  ExpectRefusal(WithOddRow("a,b,label,notes", row, "1,5,2.25,bad,"), {"line 12", "5 cells"});
  EXPECT_EQ(Read(WithOddRow("a,b,label,notes", row, "1,2,bad,\"deep,\nand long\"")).samples.size(),
            40);
}

TEST(OddRowTest, AsksAboutAOneHotLabelWithAnUnlabelledRow) {
  const auto row = [](int i) {
    return fmt::format("{}.5,{:d},{:d},{:d}", i % 7, i % 3 == 0, i % 3 == 1, i % 3 == 2);
  };
  ExpectRefusal(WithOddRow("a,dent,scratch,stain", row, "1.5,0,0,0"), {"line 12", "--label 2-4"});
}

TEST(OddRowTest, RefusesABareNumberAmongPercentages) {
  const auto row = [](int i) { return fmt::format("{}%,{}", i % 7 * 9, i % 2 ? "good" : "bad"); };
  ExpectRefusal(WithOddRow("share,label", row, "0.25,bad"), {"line 12", "mixes units", "0.25"});
}

TEST(OddRowTest, AColumnNamedLabelIsTheLabel) {
  const auto row = [](int i) {
    return fmt::format("{}.5,1.2.1{},{}", i % 7, i % 2, i % 3 ? "x" : "y");
  };
  EXPECT_EQ(Read(WithOddRow("a,label,class", row, row(10))).label_column, "label");
}

}  // namespace
}  // namespace forewarn
