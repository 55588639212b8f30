#pragma once

#include <filesystem>
#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "common/mutex.h"
#include "common/tls.h"
#include "server/rpc/certificate.h"

namespace grpc {
class ServerCredentials;
}

namespace forewarn {

// The server's certificate and key, read again whenever they are needed, so that a renewal takes
// effect by itself. While the files cannot be used, the last usable pair stands. Thread-safe.
class TlsFiles {
 public:
  static absl::StatusOr<std::unique_ptr<TlsFiles>> Open(std::filesystem::path certificate_file,
                                                        std::filesystem::path key_file);

  // They present the newest pair to each new connection. This object must outlive their server.
  std::shared_ptr<grpc::ServerCredentials> Credentials();

  Identity Current();
  Validity CurrentValidity() { return Validity::Of(Current().certificate).value_or(Validity{}); }

  const std::filesystem::path& certificate_file() const { return certificate_file_; }

 private:
  TlsFiles(std::filesystem::path certificate_file, std::filesystem::path key_file)
      : certificate_file_(std::move(certificate_file)), key_file_(std::move(key_file)) {}

  absl::Status ReloadLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::filesystem::path certificate_file_;
  const std::filesystem::path key_file_;

  Mutex mutex_;
  Identity identity_ ABSL_GUARDED_BY(mutex_);
  // How the last reload ended, so that a fault is logged once.
  absl::Status last_reload_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace forewarn
