#include "tests/files/reading.h"

namespace forewarn {
namespace {

const std::string kDeclarations =
    "% A comment\r\n"
    "@RELATION 'some parts'\r\n"
    "@attribute 'flaw width' REAL\r\n"
    "@attribute cavity {1, 2,'?'} % another\r\n"
    "@attribute taken date \"yyyy-MM-dd\"\r\n"
    "@attribute class{ok,'it\\'s bad'}\r\n"
    "@data\r\n";

TEST(Arff, DenseRowsKeepTheDeclaredTypes) {
  const DataFile file =
      Read(kDeclarations + "1.5, 2, 2024-01-02, ok\r\n?,'?',?,'it\\'s bad'\r\n3,?,?,ok");
  EXPECT_EQ(FeatureList(file), "flaw width cavity:nominal");
  EXPECT_EQ(Contents(file), (std::vector<std::string>{"1.5|2|ok", "nan|?|it's bad", "3||ok"}));
  EXPECT_EQ(file.lines, (std::vector{8, 9, 10}));
}

TEST(Arff, SparseRowsOmitZerosAndFirstValues) {
  EXPECT_EQ(Contents(Read(kDeclarations + "{0 2.5, 3 \"it's bad\"}\n{}\n{0 ?,1 2}\n")),
            (std::vector<std::string>{"2.5|1|it's bad", "0|1|ok", "nan|2|ok"}));
}

TEST(Arff, FaultsNameTheirLine) {
  ExpectRefusal(kDeclarations + "1,2,ok\n", {"line 8", "3 values for 4"});
  ExpectRefusal(kDeclarations + "1,9,?,ok\n", {"line 8", "\"9\"", "\"cavity\""});
  ExpectRefusal(kDeclarations + "wide,1,?,ok\n", {"line 8", "\"wide\"", "not a number"});
  ExpectRefusal(kDeclarations + "{3 ok, 0 1}\n", {"line 8", "out of order"});
  ExpectRefusal(kDeclarations + "{4 1}\n", {"line 8", "no attribute"});
  ExpectRefusal(kDeclarations + "1,1,?,ok,{5}\n", {"line 8", "weight"});
  ExpectRefusal(kDeclarations + "1,1,?,'ok\n", {"line 8", "never closed"});
  ExpectRefusal("@relation r\n@attribute bag relational\n", {"line 2", "relational"});
  ExpectRefusal("Line 4\n" + kDeclarations, {"line 1", "a comment begins with %"});
  ExpectRefusal("@attribute x real\n", {"@data"});
  ExpectRefusal("@relation r\n@attribute x real\n", {"@data"});
}

TEST(Arff, DeclaredClassesStayApart) {
  const std::string start = "@relation r\n@attribute a real\n@attribute glyph {s,S}\n@data\n";
  EXPECT_EQ(Contents(Read(start + "1,s\n5,S\n2,s\n")),
            (std::vector<std::string>{"1||s", "5||S", "2||s"}));
  ReadOptions options;
  options.station_labels = {"s"};
  EXPECT_EQ(Read(start + "5,S\n", options).samples.at(0).label(), "S");
}

TEST(Arff, DatesFollowTheirPattern) {
  const auto file = [](const std::string& pattern, const std::string& date) {
    return "@relation r\n@attribute t date \"" + pattern +
           "\"\n@attribute a real\n@attribute label {x}\n@data\n\"" + date + "\",1,x\n";
  };
  const std::pair<std::string, std::string> spellings[] = {
      {"dd/MM/yyyy HH:mm", "01/03/2024 21:00"},
      {"yyyy-dd-MM'T'HH:mm:ss.SSSXXX", "2024-01-03T22:00:00.000+01:00"},
      {"yyyyMMddHHmm", "202403012100"},
      {"EEE, d MMM yy h:mm a", "Fri, 1 Mar 24 9:00 PM"}};
  for (const auto& [pattern, date] : spellings) {
    EXPECT_EQ(Read(file(pattern, date)).samples.at(0).time().seconds(), 1'709'326'800) << pattern;
  }
  ExpectRefusal(file("MM/dd/yyyy", "31/01/2024"), {"line 6", "pattern", "--ignore t"});
}

TEST(ArffMissingTest, TakesAFurtherWordForMissing) {
  ReadOptions options;
  options.missing = {"NA"};
  const DataFile file = Read(
      "@relation r\n@attribute a numeric\n@attribute label {x,y}\n@data\n1.5,x\nNA,y\n", options);
  EXPECT_EQ(Contents(file), (std::vector<std::string>{"1.5||x", "nan||y"}));
}

}  // namespace
}  // namespace forewarn
