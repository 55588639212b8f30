// Compares the fast ways of reading and counting codes with the table's own columns.

#include "server/learners/simd/histograms.h"

#include <string>
#include <vector>

#include "common/random.h"
#include "gtest/gtest.h"
#include "server/learners/code_tiles.h"
#include "tests/support/random_table.h"

namespace forewarn {
namespace {

void ExpectCounts(const Column& column, const NodeRows& node, const Histograms& histograms,
                  const Histograms::Feature& histogram) {
  for (size_t edge = 0; edge < histogram.block_count * histograms.lanes(); ++edge) {
    for (size_t node_class = 0; node_class < node.class_count(); ++node_class) {
      Weight below = 0;
      for (const WeightedRow& row : node.rows(node_class)) {
        if (static_cast<int32_t>(column.codes()[row.row]) < histogram.edges[edge])
          below += row.weight;
      }
      ASSERT_EQ(histograms.Below(histogram, edge, node_class), below) << "edge " << edge;
    }
  }
}

// A class of these rows weighs far more than 16 bits hold.
TEST(HistogramsTest, CountsManyHeavyRows) {
  ForEachInstructionSet([] {
    for (int seed = 0; seed < 6; ++seed) {
      SCOPED_TRACE(seed);
      const Halves halves(RandomSamples(seed, 2000));
      const Fold& fold = halves.fold;
      std::vector<WeightedRow> rows;
      WeighByDraws(fold, std::vector<uint32_t>(fold.train().size(), 255), rows);
      NodeRows node;
      node.Set(rows, [&](Row row) { return fold.label(row); });
      Histograms histograms;
      histograms.SetFold(fold);
      const auto counted = histograms.Count(node, fold.all_features());
      for (const uint32_t feature : fold.all_features()) {
        ExpectCounts(fold.features()[feature], node, histograms, counted[feature]);
      }
    }
  });
}

TEST(CodeTilesTest, CopiesOnlyLargeWideTablesAndKeepsTheirCodes) {
  EXPECT_EQ(CodeTiles::Bytes(1000, 500), 0);
  EXPECT_EQ(CodeTiles::Bytes(1'000'000, 17), 0);

  // The last tile is not full.
  std::vector<Column> columns(70, Column("", /*numeric=*/false));
  Random random(0);
  for (Column& column : columns) {
    for (int row = 0; row < 40'000; ++row) column.AppendCategory(std::string(random.Below(5), 'x'));
  }
  const CodeTiles tiles(columns);
  for (uint32_t feature = 0; feature < columns.size(); ++feature) {
    ASSERT_GT(tiles[feature].stride, 1);
    const std::span<const uint32_t> codes = columns[feature].codes();
    Row row = 0;
    while (row < codes.size() && tiles[feature][row] == codes[row]) ++row;
    EXPECT_EQ(row, codes.size()) << "feature " << feature;
  }
}

}  // namespace
}  // namespace forewarn
