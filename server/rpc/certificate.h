#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace forewarn {

// Both in PEM.
struct Identity {
  bool operator==(const Identity&) const = default;

  std::string certificate;
  std::string key;
};

// Fails unless the key belongs to the certificate and OpenSSL will serve with both. The files only
// name them in the message.
absl::Status CheckIdentity(const Identity& identity, const std::filesystem::path& certificate_file,
                           const std::filesystem::path& key_file);

// Fails unless it is a host name or an IP address, and so can be put in a certificate.
absl::Status CheckTlsName(const std::string& name);

// Writes a new key, and a self-signed certificate for localhost, this machine and the given host
// names and IP addresses.
absl::Status CreateIdentity(const std::filesystem::path& certificate_file,
                            const std::filesystem::path& key_file, std::vector<std::string> names);

}  // namespace forewarn
