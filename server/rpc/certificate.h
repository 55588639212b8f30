#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace forewarn {

// Both in PEM.
struct Identity {
  std::string certificate;
  std::string key;
};

// Fails unless the key belongs to the certificate.
absl::StatusOr<Identity> ReadIdentity(const std::filesystem::path& certificate_file,
                                      const std::filesystem::path& key_file);

// Writes a new key, and a self-signed certificate for localhost, this machine and the given host
// names and IP addresses.
absl::Status CreateIdentity(const std::filesystem::path& certificate_file,
                            const std::filesystem::path& key_file, std::vector<std::string> names);

}  // namespace forewarn
