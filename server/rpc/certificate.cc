#include "server/rpc/certificate.h"

#include <arpa/inet.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <memory>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "common/file.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/rules.h"

namespace forewarn {
namespace {

// The certificate lasts long, because every station holds a copy and renewing would cut them off.
constexpr int kValidDays = 20 * 365;

template <typename Object>
auto Owned(Object* object, void (*release)(Object*)) {
  return std::unique_ptr<Object, void (*)(Object*)>(object, release);
}

auto Reader(const std::string& text) {
  return Owned(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_vfree);
}

std::string Drain(BIO* buffer) {
  std::string text(BIO_ctrl_pending(buffer), '\0');
  BIO_read(buffer, text.data(), static_cast<int>(text.size()));
  return text;
}

bool AddExtension(X509* certificate, int kind, const std::string& value) {
  X509V3_CTX context;
  X509V3_set_ctx(&context, certificate, certificate, nullptr, nullptr, 0);
  const auto extension =
      Owned(X509V3_EXT_nconf_nid(nullptr, &context, kind, value.c_str()), X509_EXTENSION_free);
  return extension != nullptr && X509_add_ext(certificate, extension.get(), -1) == 1;
}

bool IsIpAddress(const std::string& name) {
  // OpenSSL's own parser would pass over a port.
  in6_addr number{};
  return inet_pton(AF_INET, name.c_str(), &number) == 1 ||
         inet_pton(AF_INET6, name.c_str(), &number) == 1;
}

std::string AlternativeNames(std::vector<std::string> names) {
  std::array<char, HOST_NAME_MAX + 1> host{};
  if (gethostname(host.data(), HOST_NAME_MAX) == 0 && host[0] != '\0') {
    names.emplace_back(host.data());
  }
  names.insert(names.end(), {"localhost", "127.0.0.1", "::1"});
  return absl::StrJoin(names, ",", [](std::string* list, const std::string& name) {
    absl::StrAppend(list, IsIpAddress(name) ? "IP:" : "DNS:", name);
  });
}

}  // namespace

absl::Status CheckIdentity(const Identity& identity, const std::filesystem::path& certificate_file,
                           const std::filesystem::path& key_file) {
  // gRPC would take errors that are left on this thread for its own.
  const absl::Cleanup forget_errors = [] { ERR_clear_error(); };
  const auto chain = Reader(identity.certificate);
  // Without this empty passphrase, OpenSSL would ask for one on the terminal.
  std::array<char, 1> passphrase{};
  const auto certificate =
      Owned(PEM_read_bio_X509(chain.get(), nullptr, nullptr, nullptr), X509_free);
  const auto key = Owned(
      PEM_read_bio_PrivateKey(Reader(identity.key).get(), nullptr, nullptr, passphrase.data()),
      EVP_PKEY_free);
  if (certificate == nullptr) {
    return Invalid("{} is not a PEM certificate", certificate_file.string());
  }
  if (key == nullptr || X509_check_private_key(certificate.get(), key.get()) != 1) {
    return Invalid("{} is not the unencrypted PEM key of {}", key_file.string(),
                   certificate_file.string());
  }
  const auto context = Owned(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  bool usable = SSL_CTX_use_certificate(context.get(), certificate.get()) == 1 &&
                SSL_CTX_use_PrivateKey(context.get(), key.get()) == 1;
  while (usable) {
    const auto issuer = Owned(PEM_read_bio_X509(chain.get(), nullptr, nullptr, nullptr), X509_free);
    if (issuer == nullptr) return absl::OkStatus();
    usable = SSL_CTX_add1_chain_cert(context.get(), issuer.get()) == 1;
  }
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  return Invalid("OpenSSL refuses {} with its key: {}", certificate_file.string(),
                 reason == nullptr ? "it gives no reason" : reason);
}

absl::Status CheckTlsName(const std::string& name) {
  const auto in_host_name = [](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '_';
  };
  const absl::string_view host = absl::StripPrefix(name, "*.");
  if (IsIpAddress(name) || (!host.empty() && std::ranges::all_of(host, in_host_name))) {
    return absl::OkStatus();
  }
  return Invalid("--tls-names takes host names and IP addresses, with no port, and not {}",
                 Quoted(name));
}

absl::Status CreateIdentity(const std::filesystem::path& certificate_file,
                            const std::filesystem::path& key_file, std::vector<std::string> names) {
  const auto key = Owned(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const auto owner = Owned(X509_new(), X509_free);
  const auto serial = Owned(BN_new(), BN_free);
  const auto buffer = Owned(BIO_new(BIO_s_mem()), BIO_vfree);
  X509* certificate = owner.get();
  X509_NAME* subject = X509_get_subject_name(certificate);
  // It is valid since yesterday, for stations whose clocks are behind.
  const bool made =
      key != nullptr && X509_set_version(certificate, X509_VERSION_3) == 1 &&
      BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1 &&
      BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate)) != nullptr &&
      X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, nullptr) != nullptr &&
      X509_time_adj_ex(X509_getm_notAfter(certificate), kValidDays, 0, nullptr) != nullptr &&
      X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC,
                                 reinterpret_cast<const unsigned char*>("Forewarn"), -1, -1,
                                 0) == 1 &&
      X509_set_issuer_name(certificate, subject) == 1 &&
      X509_set_pubkey(certificate, key.get()) == 1 &&
      AddExtension(certificate, NID_subject_alt_name, AlternativeNames(std::move(names))) &&
      AddExtension(certificate, NID_basic_constraints, "critical,CA:FALSE") &&
      AddExtension(certificate, NID_ext_key_usage, "serverAuth") &&
      X509_sign(certificate, key.get(), EVP_sha256()) > 0 &&
      PEM_write_bio_PrivateKey(buffer.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) == 1;
  if (!made) return Invalid("cannot create a certificate; check --tls-names");
  // The certificate comes last, since its presence means that both are there.
  FOREWARN_RETURN_IF_ERROR(WriteWholeFile(key_file, Drain(buffer.get())));
  PEM_write_bio_X509(buffer.get(), certificate);
  FOREWARN_RETURN_IF_ERROR(WriteWholeFile(certificate_file, Drain(buffer.get())));
  using std::filesystem::perms;
  std::error_code ignored;
  std::filesystem::permissions(certificate_file, perms::group_read | perms::others_read,
                               std::filesystem::perm_options::add, ignored);
  return absl::OkStatus();
}

}  // namespace forewarn
