#pragma once

#include <span>
#include <vector>

#include "forewarn/v1/diagnosis.pb.h"
#include "server/table/table.h"

namespace forewarn {

// Sets kappa (Cohen 1960) within and between operators: in each summary, indexed by operator code,
// and pooled in the review. `parts` has each part's rows. A part counts once however many labels it
// has, and labels without an operator do not count.
void MeasureAgreement(const Table& table, std::span<const std::vector<Row>> parts,
                      std::span<v1::OperatorSummary> operators, v1::LabelReview& review);

}  // namespace forewarn
