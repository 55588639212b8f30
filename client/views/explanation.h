#pragma once

#include <string>

#include "forewarn/v1/station.pb.h"

// A verdict's reasons as one paragraph, without the verdict's own word.
namespace forewarn::views {

std::string Explanation(const v1::IssuedVerdict& verdict);

// Where a failed or overdue checkpoint makes the verdict unreliable, that stands in place of its
// advice.
std::string Explanation(const v1::Station& station);

// The same without the error, the target and UpdatingNotice, for views that show those beside it.
std::string ShortExplanation(const v1::Station& station);

// The same without escapes and overkill too.
std::string AdviceOf(const v1::Station& station);

}  // namespace forewarn::views
