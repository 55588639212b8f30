#include "server/rpc/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/server_builder.h>

#include "absl/strings/str_cat.h"
#include "common/address.h"
#include "common/invalid.h"
#include "common/process_limits.h"
#include "common/status_macros.h"
#include "proto/limits.h"
#include "server/rpc/access.h"
#include "server/rpc/certificate.h"
#include "server/rpc/ingest_calls.h"
#include "server/rpc/listener.h"
#include "server/rpc/metrics.h"
#include "server/rpc/monitor.h"
#include "server/rpc/tls_files.h"
#include "server/stations/api/backend.h"
#include "server/stations/log.h"
#include "server/stations/memory/serving_shares.h"

namespace forewarn {
namespace {

// How long a shutdown lets acks that are on their way arrive. gRPC waits all of it if a connection
// is idle.
constexpr std::chrono::milliseconds kShutdownGrace(200);

// The health service that is SERVING for as long as the server runs. A supervisor that restarted
// the server because no new client can connect would cut off those that are connected.
constexpr char kLivenessService[] = "liveness";

bool UsesTls(const ServerOptions& options) {
  return options.self_signed || !options.tls_certificate.empty();
}

absl::Status CheckOptions(const ServerOptions& options) {
  for (const std::string& address :
       {options.listen, options.health_listen, options.metrics_listen}) {
    if (!address.empty()) FOREWARN_RETURN_IF_ERROR(HostPort::Parse(address).status());
  }
  for (const std::string& name : options.tls_names) FOREWARN_RETURN_IF_ERROR(CheckTlsName(name));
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

absl::StatusOr<std::unique_ptr<TlsFiles>> OpenTlsFiles(const ServerOptions& options) {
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
  return TlsFiles::Open(certificate, key);
}

void Configure(grpc::ServerBuilder& builder) {
  // Clients may ping as often as they like, and the server's own pings end dead streams.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
  const uint64_t transport_bytes = ServingShares::Of(MemoryLimit()).transport_bytes;
  // gRPC lets a fast sender run ever further ahead, and then resets it for exceeding a small quota.
  if (transport_bytes < ServingShares::Of(UINT64_MAX).transport_bytes) {
    builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  }
  grpc::ResourceQuota quota;
  builder.SetResourceQuota(quota.Resize(transport_bytes).SetMaxThreads(kMaxStreams));
}

// Gives what passes connections to the server that the builder will make.
Listener::Handler AddPort(grpc::ServerBuilder& builder,
                          std::shared_ptr<grpc::ServerCredentials> credentials) {
  using Acceptor = grpc::experimental::ExternalConnectionAcceptor;
  const std::shared_ptr<Acceptor> acceptor = builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
      std::move(credentials));
  return [acceptor](int listening_socket, int connection) {
    Acceptor::NewConnectionParameters parameters;
    parameters.listener_fd = listening_socket;
    parameters.fd = connection;
    acceptor->HandleNewConnection(&parameters);
  };
}

absl::StatusOr<std::unique_ptr<grpc::Server>> Build(grpc::ServerBuilder& builder) {
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) return absl::InternalError("gRPC did not start");
  return server;
}

std::string WithPort(const std::string& address, int port) {
  return HostPort{HostPort::Parse(address)->host, port}.ToString();
}

// Has no calls of its own, but a server needs a service before it polls for health checks.
class HealthOnly : public v1::ForewarnService::Service {};

}  // namespace

struct Server::Parts {
  ~Parts() {
    metrics.reset();
    monitor.reset();
    probe_listener.reset();
    listener.reset();
    if (probe_server != nullptr) probe_server->Shutdown(std::chrono::system_clock::now());
    if (server != nullptr) {
      if (auto* health = server->GetHealthCheckService()) health->Shutdown();
      server->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
    }
    ingest_calls.reset();
  }

  absl::Status OpenData(const ServerOptions& options);
  absl::Status Listen(const ServerOptions& options);
  absl::Status ServeHealth(const std::string& address);
  absl::Status ServeMetrics(const std::string& address);
  void SetServing(bool serving);

  std::unique_ptr<Backend> backend;
  std::unique_ptr<Access> access;
  // Null without TLS.
  std::unique_ptr<TlsFiles> tls;
  std::shared_ptr<grpc::ServerCredentials> credentials = grpc::InsecureServerCredentials();
  std::unique_ptr<Service> service;
  std::unique_ptr<grpc::ServerCompletionQueue> queue;
  std::unique_ptr<grpc::Server> server;
  std::unique_ptr<IngestCalls> ingest_calls;
  std::unique_ptr<Listener> listener;
  HealthOnly no_service;
  std::unique_ptr<grpc::Server> probe_server;
  std::unique_ptr<Listener> probe_listener;
  std::unique_ptr<Monitor> monitor;
  std::unique_ptr<Metrics> metrics;
};

absl::Status Server::Parts::OpenData(const ServerOptions& options) {
  const bool listens = !options.listen.empty();
  const Checkpointer::Options work{
      .scheduler = {.threads = options.threads > 0 ? options.threads : CoreLimit(),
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
  if (listens && UsesTls(options)) {
    FOREWARN_ASSIGN_OR_RETURN(tls, OpenTlsFiles(options));
    credentials = tls->Credentials();
  }
  const Listener::Handler handler = listens ? AddPort(builder, credentials) : nullptr;
  queue = builder.AddCompletionQueue();
  FOREWARN_ASSIGN_OR_RETURN(server, Build(builder));
  ingest_calls = std::make_unique<IngestCalls>(*service, *queue, *backend, *access);
  if (!listens) return absl::OkStatus();

  FOREWARN_ASSIGN_OR_RETURN(listener,
                            Listener::Open(options.listen, Listener::Clients::kStations, handler));
  if (!options.health_listen.empty()) FOREWARN_RETURN_IF_ERROR(ServeHealth(options.health_listen));
  if (!options.metrics_listen.empty())
    FOREWARN_RETURN_IF_ERROR(ServeMetrics(options.metrics_listen));
  monitor = std::make_unique<Monitor>(*backend->database, *listener, tls.get(),
                                      [this](bool serving) { SetServing(serving); });
  LogInfo(absl::StrCat("listening on ", WithPort(options.listen, listener->port()),
                       UsesTls(options) ? " with TLS and tokens" : " for this machine only",
                       "; the data is in ", backend->database->path().string()));
  return absl::OkStatus();
}

absl::Status Server::Parts::ServeHealth(const std::string& address) {
  grpc::ServerBuilder builder;
  Configure(builder);
  builder.RegisterService(&no_service);
  const Listener::Handler handler = AddPort(builder, grpc::InsecureServerCredentials());
  FOREWARN_ASSIGN_OR_RETURN(probe_server, Build(builder));
  FOREWARN_ASSIGN_OR_RETURN(probe_listener,
                            Listener::Open(address, Listener::Clients::kHealthChecks, handler));
  LogInfo(absl::StrCat("health checks on ", WithPort(address, probe_listener->port())));
  return absl::OkStatus();
}

absl::Status Server::Parts::ServeMetrics(const std::string& address) {
  const auto connections = [this] {
    ConnectionState state;
    state.open_streams = ingest_calls->open_streams();
    state.refused_connections = listener->refusals();
    if (tls != nullptr) state.certificate_expiry = absl::ToUnixSeconds(tls->CurrentValidity().end);
    return state;
  };
  FOREWARN_ASSIGN_OR_RETURN(metrics, Metrics::Serve(address, *backend, connections));
  LogInfo(absl::StrCat("metrics on ", WithPort(address, metrics->port())));
  return absl::OkStatus();
}

void Server::Parts::SetServing(bool serving) {
  for (const grpc::Server* each : {server.get(), probe_server.get()}) {
    if (each == nullptr) continue;
    grpc::HealthCheckServiceInterface& health = *each->GetHealthCheckService();
    health.SetServingStatus("", serving);
    health.SetServingStatus(v1::ForewarnService::service_full_name(), serving);
    health.SetServingStatus(kLivenessService, true);
  }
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
