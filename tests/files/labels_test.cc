#include <map>

#include "tests/files/reading.h"

namespace forewarn {
namespace {

// 200 rows whose labels go round the list.
std::string WithLabels(const std::vector<std::string>& labels) {
  return WithRows("x,kind\n", [&](int i) {
    return fmt::format("{}.5,{}", Draw(i, 99), labels[i % labels.size()]);
  });
}

// "bad:50 ok:100 and 50 waiting".
std::string Tally(const DataFile& file) {
  std::map<std::string, int> counts;
  for (const v1::Sample& sample : file.samples) ++counts[sample.label()];
  std::string text;
  for (const auto& [label, count] : counts) text += fmt::format("{}:{} ", label, count);
  return fmt::format("{}and {} waiting", text, file.waiting.size());
}

TEST(Labels, ScatteredBlanksWithNoGoodLabelGetAQuestion) {
  for (const std::string blank : {"", "N/A"}) {
    const std::string text = WithLabels({blank, "dent", blank, "rust"});
    ExpectRefusal(text, {"\"kind\"", "100 of 200", "--blank-label good", "--unlabelled blank"});
    ReadOptions options;
    options.blank_label = "fine";
    EXPECT_EQ(Tally(Read(text, options)), "dent:50 fine:100 rust:50 and 0 waiting");
    options = {};
    options.unlabelled = {"blank"};
    EXPECT_EQ(Tally(Read(text, options)), "dent:50 rust:50 and 100 waiting");
  }
  ExpectRefusal(WithLabels({"", "", "", "1"}), {"--blank-label"});
  ReadOptions options;
  options.good_label = "N/A";
  EXPECT_EQ(Tally(Read(WithLabels({"N/A", "dent", "", "N/A"}), options)),
            "N/A:100 dent:50 and 50 waiting");
}

TEST(Labels, BlanksAtTheEndOrBesideAGoodLabelWait) {
  EXPECT_EQ(Tally(Read(WithLabels({"", "dent", "", "OK"}))), "OK:50 dent:50 and 100 waiting");
  EXPECT_EQ(Tally(Read(WithLabels({"", "1", "", "0"}))), "0:50 1:50 and 100 waiting");
  const auto from_the_top = [](int i) {
    return fmt::format("{}.5,{}", Draw(i, 99), i >= 40 ? "" : i % 2 == 0 ? "dent" : "rust");
  };
  EXPECT_EQ(Tally(Read(WithRows("x,kind\n", from_the_top))), "dent:20 rust:20 and 160 waiting");
  ReadOptions options;
  options.good_label = "A";
  EXPECT_EQ(Read(WithLabels({"", "a", "", "b"}), options).waiting.size(), 100);
}

TEST(Labels, WordsForNotLabelledYetWait) {
  for (const std::string word : {"TBD", "t.b.d.", "Pending", "to do", "not_labeled"}) {
    EXPECT_EQ(Tally(Read(WithLabels({word, "dent", word, "rust"}))),
              "dent:50 rust:50 and 100 waiting");
  }
  ReadOptions options;
  options.classes = {"tbd"};
  EXPECT_EQ(Tally(Read(WithLabels({"TBD", "ok"}), options)), "TBD:100 ok:100 and 0 waiting");
}

TEST(Labels, WordsThatMayMeanItGetAQuestion) {
  for (const std::string word : {"-1", "-99", "unknown", "None", "-", "999", "offen"}) {
    const std::string text = WithLabels({"0", word, "1", word});
    ExpectRefusal(text, {"line 3", "\"kind\"", "--unlabelled=" + word, "--class=" + word});
    ReadOptions options;
    options.unlabelled = {word};
    EXPECT_EQ(Read(text, options).waiting.size(), 100);
    std::swap(options.unlabelled, options.classes);
    EXPECT_EQ(Read(text, options).samples.size(), 200);
  }
  for (const auto& labels : std::vector<std::vector<std::string>>{
           {"-1", "1"}, {"-2", "-1", "0", "1"}, {"None", "dent"}, {"-", "dent"}}) {
    EXPECT_EQ(Read(WithLabels(labels)).samples.size(), 200);
  }
}

TEST(Labels, AnyNewLabelThatFillsTheEndGetsAQuestion) {
  const auto ending_in = [](const char* word) {
    return WithRows("x,kind\n", [=](int i) {
      return fmt::format("{}.5,{}", Draw(i, 99), i >= 120 ? word : i % 2 == 0 ? "dent" : "rust");
    });
  };
  ExpectRefusal(ending_in("nevyplneno"), {"line 122", "--unlabelled=nevyplneno"});
  EXPECT_EQ(Read(ending_in("scrap")).samples.size(), 200);
  ReadOptions options;
  options.unlabelled = {"nevyplneno"};
  EXPECT_EQ(Read(ending_in("nevyplneno"), options).waiting.size(), 80);
  options = {};
  options.station_labels = {"dent", "rust"};
  EXPECT_EQ(Read(ending_in("crack"), options).samples.size(), 200);
}

TEST(Labels, BlanksThatSortingPutAtTheEndGetAQuestion) {
  const auto ending_in = [](const char* word) {
    return WithRows("x,kind\n", [=](int i) {
      return fmt::format("{}.5,{}", Draw(i, 99), i >= 60 ? word : i < 30 ? "dent" : "rust");
    });
  };
  ExpectRefusal(ending_in(""), {"140 of 200", "--blank-label good"});
  EXPECT_EQ(Read(ending_in("stain")).samples.size(), 200);
}

TEST(Labels, CountsOfDefectsGiveGoodAndDefect) {
  const auto file = [](int most) {
    return WithRows("x,dents,pores\n", [=](int i) {
      return fmt::format("{}.5,{},{:d}", Draw(i, 99), i % 4 == 0 ? most : 0, i % 8 < 2);
    });
  };
  const auto sparse = [](int i) {
    return fmt::format("{}.5,{},{}", Draw(i, 99), i % 9 / 8, i % 7 / 6 * 2);
  };
  ExpectRefusal(WithRows("x,dents,pores\n", sparse), {"\"pores\"", "--defect-counts"});
  for (const char* none : {"0", ""}) {
    const auto flags = [none](int i) {
      return fmt::format("{}.5,{},{}", Draw(i, 99), i % 9 == 0 ? "1" : none,
                         i % 7 == 0 ? "1" : none);
    };
    ExpectRefusal(WithRows("x,dents,pores\n", flags), {"\"pores\"", "--defect-counts"});
  }
  ReadOptions options;
  options.label = {"2-3"};
  EXPECT_EQ(Tally(Read(file(3), options)), "defect:75 good:125 and 0 waiting");
  ExpectRefusal(file(1), {"line 2", "--defect-counts"}, options);
  std::swap(options.label, options.defect_counts);
  EXPECT_EQ(Tally(Read(file(1), options)), "defect:75 good:125 and 0 waiting");
}

TEST(Labels, ALikelierColumnIsTakenOrAskedAbout) {
  const auto first = [](int i) {
    return fmt::format("{},{},{}", "ab"[i % 2], Draw(i, 99), Draw(i, 3));
  };
  EXPECT_EQ(Read(WithRows("class,s_01,s_02\n", first)).label_column, "class");
  ExpectRefusal(WithRows("class,x,cavity\n", first), {"\"class\" and \"cavity\"", "--label class"});
  const auto worded = [](int i) {
    return fmt::format("{},{},{}", OkOrBad(i), Draw(i, 99), Draw(i, 3));
  };
  ExpectRefusal(WithRows("Befund,x,Nest\n", worded), {"--label Befund"});

  const auto images = [](const char* ending) {
    return WithRows("Label,x,Class\n", [=](int i) {
      return fmt::format("plate{}{},{},{}", i / 20, ending, Draw(i, 99), "ab"[i % 2]);
    });
  };
  EXPECT_EQ(Read(images(".tif")).label_column, "Class");
  ExpectRefusal(images(""), {"--label Class"});
  const auto graded = [](int i) {
    return fmt::format("{},{},{}", "ab"[i % 2], Draw(i, 99), OkOrBad(i));
  };
  EXPECT_EQ(Read(WithRows("steel_grade,x,finding\n", graded)).label_column, "finding");
}

TEST(Labels, AFileOfMeasurementsHasNone) {
  for (const char* form : {"{},{}.25", "{},{}"}) {
    const auto row = [form](int i) {
      return fmt::format(fmt::runtime(form), Draw(i, 999), Draw(i + 1, 40));
    };
    ExpectRefusal(WithRows("s1,s2\n", row), {"no label", "\"s2\"", "--label"});
  }
}

}  // namespace
}  // namespace forewarn
