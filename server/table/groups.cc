#include "server/table/groups.h"

#include <algorithm>

namespace forewarn {

std::vector<Row> FindGroupLeaders(const Table& table) {
  std::vector<Row> first_of_part(table.parts().cardinality(), kMissing);
  std::vector<Row> leaders(table.row_count());
  for (Row row = 0; row < table.row_count(); ++row) {
    const uint32_t part = table.parts().codes()[row];
    leaders[row] =
        part == kMissing ? row : first_of_part[part] = std::min(first_of_part[part], row);
  }
  return leaders;
}

}  // namespace forewarn
