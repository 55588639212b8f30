#include "storage/ranked_ids.h"

#include "common/random.h"
#include "storage/sql.h"

namespace forewarn {

int64_t HashId(std::string_view id) { return static_cast<int64_t>(DeriveSeedFromText(0, id)); }

void InsertRankedIds(Sql& sql, int station_id, std::span<const int64_t> hashes) {
  for (const int64_t hash : hashes) {
    sql.Run("INSERT OR IGNORE INTO ranked_ids VALUES (?, ?)", station_id, hash);
  }
}

bool HasRankedIds(Sql& sql, int station_id) {
  return sql.Number("SELECT 1 FROM ranked_ids WHERE station_id = ?", station_id) != 0;
}

bool WasRanked(Sql& sql, int station_id, std::string_view id) {
  return sql.Number("SELECT 1 FROM ranked_ids WHERE station_id = ? AND hash = ?", station_id,
                    HashId(id)) != 0;
}

bool PurgeRankedIds(Sql& sql, int station_id, int most) {
  return sql.Run(
             "DELETE FROM ranked_ids WHERE station_id = ?1 AND hash IN "
             "(SELECT hash FROM ranked_ids WHERE station_id = ?1 LIMIT ?2)",
             station_id, most) > 0;
}

}  // namespace forewarn
