#include "client/views/terminal.h"

#include <gtest/gtest.h>

#include "client/views/curve_chart.h"
#include "client/views/html/page.h"

namespace forewarn::views {
namespace {

TEST(TerminalTest, TextCannotSteerATerminalOrAPage) {
  EXPECT_EQ(Printable("a\x1b[2J\xff\xe2\x80\xa8ü"), R"(a\x1b[2J\xff\u2028ü)");
  EXPECT_EQ(EscapeHtml("<b a='\"'>&\n"), R"(&lt;b a=&#39;&quot;&#39;&gt;&amp;\x0a)");
}

TEST(TerminalTest, ParagraphsBreakBetweenWordsByTheirWidth) {
  Terminal terminal;
  terminal.columns = 12;
  EXPECT_EQ(terminal.Paragraph("one two 不良品 four", 2), "  one two\n  不良品\n  four\n");
}

TEST(TerminalTest, TablesAlignFiguresAndCutTheLastColumn) {
  Listing filled = {{"Name", "N", "Why"}, "lrl", {}};
  filled.rows.push_back(
      {std::string("a"), std::string("100"), std::string("a rather long reason")});
  Terminal terminal;
  EXPECT_EQ(terminal.Table(filled), "NAME    N  WHY\na     100  a rather long reason\n");
  terminal.columns = 24;
  EXPECT_EQ(terminal.Table(filled), "NAME    N  WHY\na     100  a rather lon…\n");
}

TEST(RateAxisTest, CoversAnyRateInRoundSteps) {
  for (const double highest : {0.0, 0.0004, 0.037, 0.31, 1.0}) {
    const RateAxis axis = RateAxis::Covering(highest, 6);
    EXPECT_GE(axis.top(), highest);
    EXPECT_LE(axis.top(), std::max(0.002, 2 * highest));
    EXPECT_LE(axis.steps, 6);
  }
}

}  // namespace
}  // namespace forewarn::views
