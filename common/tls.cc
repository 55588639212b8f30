#include "common/tls.h"

#include <grpc/grpc_security_constants.h>
#include <grpcpp/client_context.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "common/invalid.h"

namespace forewarn {
namespace {

// gRPC's own resolver ignores /etc/nsswitch.conf, and so the .local and Windows names of a plant.
// Only this variable changes that, and only before main is it safe to set.
[[maybe_unused]] const int use_system_resolver =
    setenv("GRPC_DNS_RESOLVER", "native", /*replace=*/0);

absl::Time TimeOf(const ASN1_TIME* time) {
  std::tm fields{};
  ASN1_TIME_to_tm(time, &fields);
  return absl::FromTM(fields, absl::UTCTimeZone());
}

std::string UtcText(absl::Time time) {
  return absl::FormatTime("%Y-%m-%d %H:%M UTC", time, absl::UTCTimeZone());
}

}  // namespace

absl::StatusOr<Validity> Validity::Of(const std::string& pem) {
  const std::unique_ptr<BIO, void (*)(BIO*)> reader(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_vfree);
  Validity validity;
  while (X509* certificate = PEM_read_bio_X509(reader.get(), nullptr, nullptr, nullptr)) {
    validity.begin = std::max(validity.begin, TimeOf(X509_get0_notBefore(certificate)));
    validity.end = std::min(validity.end, TimeOf(X509_get0_notAfter(certificate)));
    X509_free(certificate);
  }
  // The end of the text counts as an error, which gRPC would take for one of its own.
  ERR_clear_error();
  if (validity.end == absl::InfiniteFuture()) return Invalid("it is not a PEM certificate");
  return validity;
}

absl::Status Validity::Check() const {
  const absl::Time now = absl::Now();
  if (now > end) return absl::UnavailableError("expired on " + UtcText(end));
  if (now < begin) return absl::UnavailableError("is not valid before " + UtcText(begin));
  return absl::OkStatus();
}

std::shared_ptr<grpc::Channel> DirectChannel(
    const std::string& address, const std::shared_ptr<grpc::ChannelCredentials>& credentials,
    grpc::ChannelArguments arguments) {
  // A proxy variable meant for the web would divert even localhost.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address, credentials, arguments);
}

std::shared_ptr<grpc::ChannelCredentials> AnyCertificate() {
  grpc::experimental::TlsChannelCredentialsOptions options;
  options.set_verify_server_certs(false);
  options.set_check_call_host(false);
  options.set_certificate_verifier(std::make_shared<grpc::experimental::NoOpCertificateVerifier>());
  return grpc::experimental::TlsCredentials(options);
}

absl::Status CheckServersValidity(const grpc::ClientContext& finished_call) {
  const std::shared_ptr<const grpc::AuthContext> peer = finished_call.auth_context();
  if (peer == nullptr) return absl::OkStatus();
  std::string pem;
  for (const grpc::string_ref& chain :
       peer->FindPropertyValues(GRPC_X509_PEM_CERT_CHAIN_PROPERTY_NAME)) {
    pem.append(chain.data(), chain.size());
  }
  const absl::Status valid = Validity::Of(pem).value_or(Validity{}).Check();
  if (valid.ok()) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrCat("the server's certificate ", valid.message(),
                   ". Have it renewed, or correct this machine's clock if that is wrong"));
}

}  // namespace forewarn
