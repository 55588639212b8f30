#pragma once

#include <string>
#include <vector>

#include "forewarn/v1/admin.pb.h"

namespace forewarn {

class Sql;

struct TokenRow {
  v1::Token token;
  // Of the secret, in hexadecimal.
  std::string sha256;
};

// False if the name is taken.
bool InsertToken(Sql& sql, const TokenRow& row);

// False if there is no such token.
bool DeleteToken(Sql& sql, const std::string& name);

// By name.
std::vector<TokenRow> ReadTokens(Sql& sql);

}  // namespace forewarn
