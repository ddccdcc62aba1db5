#include "server/transport/grpc_server.h"

#include <grpc/grpc.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/service_type.h>

#include <chrono>
#include <utility>

#include "grpc/health/v1/health.pb.h"
#include "proto/status_macros.h"
#include "server/base/server_limits.h"
#include "server/transport/access.h"
#include "server/transport/grpc_services.h"

namespace manyrun::server {
namespace {

// At shutdown, how long calls have to return their own status before gRPC cancels them.
constexpr auto kShutdownGracePeriod = std::chrono::milliseconds(500);

constexpr std::pair<const char*, int> kListeningArguments[] = {
    // Otherwise a second server could bind the same port, and take some of the calls.
    {GRPC_ARG_ALLOW_REUSEPORT, 0},
    // Keepalive: a dead peer is noticed within a minute, and an idle one may ping once a second.
    {GRPC_ARG_KEEPALIVE_TIME_MS, 30'000},
    {GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000},
    {"grpc.http2.ping_timeout_ms", 20'000},  // Newer releases of gRPC use this timeout instead.
    {GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1},
    {GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0},
    {GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 1'000},
};

}  // namespace

void InitGrpc(bool will_listen) {
  if (will_listen) {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    // Reflection can describe gRPC's health service only if its descriptors are linked in.
    google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();
  }
  // There is no matching grpc_shutdown, which can wait ten seconds for one of gRPC's pollers.
  grpc_init();
}

absl::StatusOr<ListeningPort> PreparePort(const ServerOptions& options, const Address& address,
                                          TokenStore& tokens) {
  MANYRUN_LET(credentials, NewCredentials(options, tokens));
  MANYRUN_RETURN_IF_ERROR(address.CheckBindable());
  return ListeningPort{address, std::move(credentials)};
}

GrpcServer::GrpcServer() = default;

GrpcServer::~GrpcServer() {
  if (server_ != nullptr)
    server_->Shutdown(std::chrono::system_clock::now() + kShutdownGracePeriod);
}

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(
    const ServerOptions& options, const std::optional<ListeningPort>& port, Service& service,
    Log& log) {
  std::unique_ptr<GrpcServer> self(new GrpcServer());
  grpc::ServerBuilder builder;
  // A request of up to twice the limit is read, so that the error can name the limit.
  builder.SetMaxReceiveMessageSize(2 * options.limits.max_request_mb * kMegabyte);
  self->services_ = NewGrpcServices(service, log);
  for (const auto& each : self->services_) builder.RegisterService(each.get());
  if (port) {
    for (const auto& [name, value] : kListeningArguments) builder.AddChannelArgument(name, value);
    Address& address = self->address_.emplace(port->address);
    builder.AddListeningPort(address.ToString(), port->credentials, &address.port);
  }
  self->server_ = builder.BuildAndStart();
  if (self->server_ == nullptr)
    return absl::InvalidArgumentError("cannot listen on " + options.listen);
  if (port) {
    for (const char* name : {"manyrun.v1.ExperimentService", "manyrun.v1.ClusterService",
                             "manyrun.v1.AccessService", "manyrun.v1.DocumentService"}) {
      self->server_->GetHealthCheckService()->SetServingStatus(name, true);
    }
  }
  return self;
}

std::shared_ptr<grpc::Channel> GrpcServer::InProcessChannel() {
  return server_->InProcessChannel(grpc::ChannelArguments());
}

}  // namespace manyrun::server
