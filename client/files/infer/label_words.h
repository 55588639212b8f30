#pragma once

#include <string_view>

// What the usual labels mean. Letter case and punctuation make no difference.
namespace forewarn::files {

// Such as "ok" or "reject", which only an inspection's result is called.
bool IsVerdictWord(std::string_view label);

// Such as "ok", "no defect" or 0.
bool MayMeanGood(std::string_view label);

// Such as "TBD".
bool MeansUnlabelled(std::string_view label);

// Such as "unknown", which may also be a class.
bool MayMeanUnlabelled(std::string_view label);

}  // namespace forewarn::files
