#include "storage/tokens.h"

#include "storage/sql.h"

namespace forewarn {

bool InsertToken(Sql& sql, const TokenRow& row) {
  return sql.Run("INSERT OR IGNORE INTO tokens VALUES (?, ?, ?, ?, ?)", row.token.name(),
                 v1::Role_Name(row.token.role()), row.token.station(),
                 TimeText(row.token.create_time()), row.sha256) > 0;
}

bool DeleteToken(Sql& sql, const std::string& name) {
  return sql.Run("DELETE FROM tokens WHERE name = ?", name) > 0;
}

std::vector<TokenRow> ReadTokens(Sql& sql) {
  const Sql::Rows rows =
      sql.Query("SELECT name, role, station, create_time, sha256 FROM tokens ORDER BY name");
  std::vector<TokenRow> tokens;
  while (rows->executeStep()) {
    TokenRow& row = tokens.emplace_back();
    v1::Role role{};
    if (!v1::Role_Parse(rows->getColumn(1).getString(), &role)) ThrowDamaged("a token's role");
    row.token.set_name(rows->getColumn(0).getString());
    row.token.set_role(role);
    row.token.set_station(rows->getColumn(2).getString());
    ReadTime(rows->getColumn(3), *row.token.mutable_create_time());
    row.sha256 = rows->getColumn(4).getString();
  }
  return tokens;
}

}  // namespace forewarn
