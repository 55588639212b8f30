#include "server/rpc/tls_files.h"

#include <grpc/grpc.h>
#include <grpc/grpc_security.h>
#include <grpcpp/security/server_credentials.h>

#include <string>

#include "absl/strings/str_cat.h"
#include "common/file.h"
#include "common/status_macros.h"
#include "server/stations/log.h"

namespace forewarn {
namespace {

// Only gRPC's C interface can ask for the certificate at each handshake. Its file watcher would
// serve whatever the files hold, even half of a renewal.
class RenewingCredentials : public grpc::ServerCredentials {
 public:
  explicit RenewingCredentials(TlsFiles& files) : files_(files) {}

  void SetAuthMetadataProcessor(
      const std::shared_ptr<grpc::AuthMetadataProcessor>& /*processor*/) override {}

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    grpc_server_credentials* credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(
            GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE, Fetch, this));
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  // gRPC makes one such call at a time.
  static grpc_ssl_certificate_config_reload_status Fetch(
      void* self, grpc_ssl_server_certificate_config** config) {
    RenewingCredentials& credentials = *static_cast<RenewingCredentials*>(self);
    const Identity current = credentials.files_.Current();
    if (std::exchange(credentials.served_, current) == current) {
      return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    }
    const grpc_ssl_pem_key_cert_pair pair{current.key.c_str(), current.certificate.c_str()};
    // gRPC insists on authorities for clients' certificates, although it asks for none.
    *config = grpc_ssl_server_certificate_config_create(pair.cert_chain, &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  TlsFiles& files_;
  Identity served_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<TlsFiles>> TlsFiles::Open(std::filesystem::path certificate_file,
                                                         std::filesystem::path key_file) {
  std::unique_ptr<TlsFiles> files(new TlsFiles(std::move(certificate_file), std::move(key_file)));
  {
    const MutexLock lock(files->mutex_);
    FOREWARN_RETURN_IF_ERROR(files->ReloadLocked());
  }
  return files;
}

std::shared_ptr<grpc::ServerCredentials> TlsFiles::Credentials() {
  return std::make_shared<RenewingCredentials>(*this);
}

Identity TlsFiles::Current() {
  const MutexLock lock(mutex_);
  const absl::Status reload = ReloadLocked();
  if (std::exchange(last_reload_, reload) != reload && !reload.ok()) {
    LogWarning(absl::StrCat("the earlier certificate stays in use: ", reload.message()));
  }
  return identity_;
}

absl::Status TlsFiles::ReloadLocked() {
  Identity found;
  FOREWARN_ASSIGN_OR_RETURN(found.certificate, ReadWholeFile(certificate_file_));
  FOREWARN_ASSIGN_OR_RETURN(found.key, ReadWholeFile(key_file_));
  const bool first = identity_.certificate.empty();
  if (!first && found == identity_) return absl::OkStatus();
  FOREWARN_RETURN_IF_ERROR(CheckIdentity(found, certificate_file_, key_file_));
  if (!first) LogInfo(absl::StrCat("now using the new ", certificate_file_.string()));
  identity_ = std::move(found);
  return absl::OkStatus();
}

}  // namespace forewarn
