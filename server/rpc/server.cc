#include "server/rpc/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/server_builder.h>
#include <sched.h>

#include "absl/strings/str_cat.h"
#include "common/address.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/limits.h"
#include "server/rpc/access.h"
#include "server/rpc/certificate.h"
#include "server/rpc/ingest_calls.h"
#include "server/rpc/metrics.h"
#include "server/stations/api/backend.h"
#include "server/stations/log.h"

namespace forewarn {
namespace {

// How long a shutdown lets acks that are on their way arrive. gRPC waits all of it if a connection
// is idle.
constexpr std::chrono::milliseconds kShutdownGrace(200);

// Bounds the bytes that gRPC buffers for all connections together.
constexpr size_t kTransportBytes = size_t{512} << 20;

int AllowedCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

bool UsesTls(const ServerOptions& options) {
  return options.self_signed || !options.tls_certificate.empty();
}

absl::Status CheckOptions(const ServerOptions& options) {
  for (const std::string& address :
       {options.listen, options.health_listen, options.metrics_listen}) {
    if (!address.empty()) FOREWARN_RETURN_IF_ERROR(HostPort::Parse(address).status());
  }
  if (options.tls_certificate.empty() != options.tls_key.empty()) {
    return Invalid("--tls-cert and --tls-key go together");
  }
  if (options.listen.empty()) return absl::OkStatus();
  if (options.database.empty()) return Invalid("--db needs a file name");
  if (!IsLoopback(options.listen) && !UsesTls(options)) {
    return absl::FailedPreconditionError(absl::StrCat(
        options.listen,
        " can be reached from other machines, so it needs TLS and tokens. Add --self-signed, or "
        "--tls-cert FILE and --tls-key FILE; the first start then writes admin.token beside the "
        "database"));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> Credentials(const ServerOptions& options) {
  if (!UsesTls(options)) return grpc::InsecureServerCredentials();
  std::filesystem::path certificate = options.tls_certificate;
  std::filesystem::path key = options.tls_key;
  if (certificate.empty()) {
    certificate = options.database.parent_path() / "server.crt";
    key = options.database.parent_path() / "server.key";
    if (!std::filesystem::exists(certificate)) {
      FOREWARN_RETURN_IF_ERROR(CreateIdentity(certificate, key, options.tls_names));
      LogInfo(absl::StrCat("created ", certificate.string(), "; give it to every client"));
    }
  }
  FOREWARN_ASSIGN_OR_RETURN(const Identity identity, ReadIdentity(certificate, key));
  grpc::SslServerCredentialsOptions tls;
  tls.pem_key_cert_pairs.push_back({identity.key, identity.certificate});
  return grpc::SslServerCredentials(tls);
}

void Configure(grpc::ServerBuilder& builder) {
  // Otherwise a second server would share the port silently.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Clients may ping as often as they like, and the server's own pings end dead streams.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
  grpc::ResourceQuota quota;
  builder.SetResourceQuota(quota.Resize(kTransportBytes).SetMaxThreads(kMaxStreams));
}

absl::Status CannotListen(const std::string& address) {
  return absl::UnavailableError(absl::StrCat(
      "cannot listen on ", address, "; is another server using it, or is it not this machine's?"));
}

std::string WithPort(const std::string& address, int port) {
  return HostPort{HostPort::Parse(address)->host, port}.ToString();
}

// Has no calls of its own, but a server needs a service before it polls for health checks.
class HealthOnly : public v1::ForewarnService::Service {};

}  // namespace

struct Server::Parts {
  ~Parts() {
    if (probe_server != nullptr) probe_server->Shutdown(std::chrono::system_clock::now());
    if (server != nullptr) {
      if (auto* health = server->GetHealthCheckService()) health->Shutdown();
      server->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
    }
    metrics.reset();
    ingest_calls.reset();
  }

  absl::Status OpenData(const ServerOptions& options);
  absl::Status Listen(const ServerOptions& options);

  std::unique_ptr<Backend> backend;
  std::unique_ptr<Access> access;
  std::unique_ptr<Service> service;
  std::unique_ptr<grpc::ServerCompletionQueue> queue;
  std::unique_ptr<grpc::Server> server;
  std::unique_ptr<IngestCalls> ingest_calls;
  HealthOnly no_service;
  std::unique_ptr<grpc::Server> probe_server;
  std::unique_ptr<Metrics> metrics;
};

absl::Status Server::Parts::OpenData(const ServerOptions& options) {
  const bool listens = !options.listen.empty();
  const Checkpointer::Options work{
      .scheduler = {.threads = options.threads > 0 ? options.threads : AllowedCores(),
                    .lower_priority = listens},
      .cache_bytes = options.cache_bytes,
      .overdue_after = options.overdue_after,
      .log_verdicts = listens,
      .cover_every_sample = options.cover_every_sample};
  FOREWARN_ASSIGN_OR_RETURN(backend, Backend::Open(options.database, work));
  access = std::make_unique<Access>(*backend->database, UsesTls(options));
  FOREWARN_RETURN_IF_ERROR(access->Load());
  if (options.new_admin_token || (UsesTls(options) && !access->HasAdmin())) {
    const std::filesystem::path file = options.database.parent_path() / "admin.token";
    FOREWARN_RETURN_IF_ERROR(access->IssueAdminToken(file));
    LogInfo(absl::StrCat("wrote the admin's token to ", file.string()));
  }
  return absl::OkStatus();
}

absl::Status Server::Parts::Listen(const ServerOptions& options) {
  const bool listens = !options.listen.empty();
  // The health service brings threads that are slow to end, which a command would wait for.
  grpc::EnableDefaultHealthCheckService(listens);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  service = NewService(*backend, *access);
  grpc::ServerBuilder builder;
  Configure(builder);
  builder.RegisterService(service.get());
  int port = 0;
  if (listens) {
    FOREWARN_ASSIGN_OR_RETURN(const auto credentials, Credentials(options));
    builder.AddListeningPort(options.listen, credentials, &port);
  }
  queue = builder.AddCompletionQueue();
  server = builder.BuildAndStart();
  if (server == nullptr) return CannotListen(options.listen);

  ingest_calls = std::make_unique<IngestCalls>(*service, *queue, *backend, *access);
  if (!listens) return absl::OkStatus();
  server->GetHealthCheckService()->SetServingStatus(v1::ForewarnService::service_full_name(), true);

  if (!options.health_listen.empty()) {
    grpc::ServerBuilder probe_builder;
    Configure(probe_builder);
    int probe_port = 0;
    probe_server =
        probe_builder.RegisterService(&no_service)
            .AddListeningPort(options.health_listen, grpc::InsecureServerCredentials(), &probe_port)
            .BuildAndStart();
    if (probe_server == nullptr) return CannotListen(options.health_listen);
    LogInfo(absl::StrCat("health checks on ", WithPort(options.health_listen, probe_port)));
  }
  if (!options.metrics_listen.empty()) {
    FOREWARN_ASSIGN_OR_RETURN(metrics, Metrics::Serve(options.metrics_listen, *backend, [this] {
                                return ingest_calls->open_streams();
                              }));
    LogInfo(absl::StrCat("metrics on ", WithPort(options.metrics_listen, metrics->port())));
  }
  LogInfo(absl::StrCat("listening on ", WithPort(options.listen, port),
                       UsesTls(options) ? " with TLS and tokens" : " for this machine only",
                       "; the data is in ", backend->database->path().string()));
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  FOREWARN_RETURN_IF_ERROR(CheckOptions(options));
  auto parts = std::make_unique<Parts>();
  FOREWARN_RETURN_IF_ERROR(parts->OpenData(options));
  FOREWARN_RETURN_IF_ERROR(parts->Listen(options));
  return std::unique_ptr<Server>(new Server(std::move(parts)));
}

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Server::~Server() = default;

std::shared_ptr<grpc::Channel> Server::InProcessChannel() {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  return parts_->server->InProcessChannel(arguments);
}

}  // namespace forewarn
