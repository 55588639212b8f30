#include "client/cli/accuracy_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "client/cli/output.h"
#include "client/views/sections.h"
#include "common/number_format.h"

namespace forewarn::cli {
namespace {

// A row for each measure, and a column for each checkpoint size or else one for all.
std::string AccuracyTable(const v1::Calibration& calibration, bool overall) {
  std::set<int> sizes;
  std::vector<std::string> measures;
  std::map<std::pair<std::string, int>, double> values;
  for (const v1::AccuracyFigure& figure : calibration.accuracy()) {
    if ((figure.sample_count() == 0) != overall) continue;
    sizes.insert(figure.sample_count());
    if (std::ranges::find(measures, figure.measure()) == measures.end()) {
      measures.push_back(figure.measure());
    }
    values[{figure.measure(), figure.sample_count()}] = figure.value();
  }
  views::Listing listing = {{"Measure"}, "l" + std::string(sizes.size(), 'r'), {}};
  for (const int size : sizes) {
    listing.headings.push_back(size == 0 ? "Overall" : "At " + Count(size));
  }
  for (const std::string& measure : measures) {
    std::vector<views::Cell>& row = listing.rows.emplace_back(1, measure);
    for (const int size : sizes) {
      const auto value = values.find({measure, size});
      row.emplace_back(value == values.end() ? "" : FixedPercent(value->second));
    }
  }
  return StandardOutput().Table(listing, 2);
}

}  // namespace

std::string AccuracyText(const v1::Calibration& calibration) {
  return fmt::format("Fitted on {}. Accuracy on families left out of the fit:\n\n{}\n{}",
                     Counted(calibration.data_sets_size(), "data set"),
                     AccuracyTable(calibration, /*overall=*/false),
                     AccuracyTable(calibration, /*overall=*/true));
}

}  // namespace forewarn::cli
