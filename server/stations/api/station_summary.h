#pragma once

#include "forewarn/v1/station.pb.h"

namespace forewarn {

struct Backend;
class Sql;
struct StationRow;

// A station as lists show it: its counts, settings and verdict, and how current that verdict is.
v1::Station Summarize(Backend& backend, Sql& sql, const StationRow& row);

}  // namespace forewarn
