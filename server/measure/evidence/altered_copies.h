#pragma once

#include <optional>
#include <span>

#include "forewarn/v1/diagnosis.pb.h"
#include "server/table/table.h"

namespace forewarn {

// Looks for a label whose samples were multiplied, by adding noise to copies or by interpolating
// between them (SMOTE; Chawla et al. 2002). Such rows are neither equal nor adjacent, so they are
// in no group. It examines a few rows of each label, in time linear in the table's rows.
std::optional<v1::AlteredCopies> FindAlteredCopies(const Table& table,
                                                   std::span<const Row> group_of);

}  // namespace forewarn
