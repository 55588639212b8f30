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

TEST(ArffMissingTest, TakesAFurtherWordForMissing) {
  ReadOptions options;
  options.missing = {"NA"};
  const DataFile file = Read(
      "@relation r\n@attribute a numeric\n@attribute label {x,y}\n@data\n1.5,x\nNA,y\n", options);
  EXPECT_EQ(Contents(file), (std::vector<std::string>{"1.5||x", "nan||y"}));
}

}  // namespace
}  // namespace forewarn
