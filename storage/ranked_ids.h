// The IDs of the waiting parts that were ranked for a station. Whether such a part was suggested or
// passed over, a classifier had a say, so it cannot test that classifier.

#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace forewarn {

class Sql;

// What is stored of an ID.
int64_t HashId(std::string_view id);

void InsertRankedIds(Sql& sql, int station_id, std::span<const int64_t> hashes);
bool HasRankedIds(Sql& sql, int station_id);
bool WasRanked(Sql& sql, int station_id, std::string_view id);

// Deletes some of them, and says whether there were any.
bool PurgeRankedIds(Sql& sql, int station_id, int most);

}  // namespace forewarn
