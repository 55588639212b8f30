#pragma once

#include <string>

#include "forewarn/v1/station.pb.h"

namespace forewarn::views {

// One station on the board, as a link to /station/ and its name in base64, since a browser would
// rewrite a name such as "..".
std::string TileHtml(const v1::Station& station);

}  // namespace forewarn::views
