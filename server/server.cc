#include "server/server.h"

#include <grpc/grpc.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/service_type.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "grpc/health/v1/health.pb.h"
#include "proto/status_macros.h"
#include "server/access.h"
#include "server/host.h"
#include "server/lifecycle.h"
#include "server/limits.h"
#include "server/metrics.h"
#include "server/plugin.h"
#include "server/resources.h"
#include "server/service.h"
#include "server/storage.h"

namespace manyrun::server {
namespace {

// How long calls get to end by themselves at a stop, and so to say why.
constexpr auto kTimeToHangUp = std::chrono::milliseconds(500);

constexpr std::pair<const char*, int> kListeningArguments[] = {
    // Otherwise a second server could bind the same port, and take some of the calls.
    {GRPC_ARG_ALLOW_REUSEPORT, 0},
    // A dead peer is noticed within a minute, and an idle one may ping as it likes.
    {GRPC_ARG_KEEPALIVE_TIME_MS, 30'000},
    {GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000},
    {"grpc.http2.ping_timeout_ms", 20'000},  // Newer releases of gRPC go by this one.
    {GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1},
    {GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0},
    {GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 1'000},
};

absl::StatusOr<std::vector<PluginModel>> LoadPlugins(const std::vector<std::string>& paths) {
  std::vector<PluginModel> models;
  for (const std::string& path : paths) {
    MANYRUN_LET(loaded, LoadPlugin(path));
    for (PluginModel& model : loaded) {
      if (std::ranges::count(models, model.name, &PluginModel::name) > 0) {
        return absl::InvalidArgumentError(
            absl::StrCat(path, ": a model called '", model.name, "' is already loaded"));
      }
      models.push_back(std::move(model));
    }
  }
  return models;
}

absl::StatusOr<ServerOptions> WithDefaults(ServerOptions options) {
  if (options.threads < 0 || options.threads > kMaxThreads) {
    return absl::InvalidArgumentError(absl::StrCat("the number of threads must be from 1 to ",
                                                   kMaxThreads, ", not ", options.threads));
  }
  MANYRUN_RETURN_IF_ERROR(CheckLimits(options.limits));
  if (options.threads == 0) options.threads = AvailableCores();
  if (options.limits.max_memory_mb == 0) {
    options.limits.max_memory_mb = AvailableMemory() / kMegabyte * 3 / 4;
  }
  return options;
}

class GrpcServer final : public Server {
 public:
  GrpcServer(const ServerOptions& options, std::vector<PluginModel> native_models,
             std::unique_ptr<Storage> storage)
      : storage_(std::move(storage)),
        host_(options, std::move(native_models), NewThreadPool(options.threads)),
        services_(NewServices(host_)) {}

  ~GrpcServer() override {
    if (storage_ != nullptr) storage_->vitals->Stop();
    advertisement_ = File();
    host_.switchboard.Close();
    if (server_ == nullptr) return;
    host_.log.Info("stopping");
    server_->Shutdown(std::chrono::system_clock::now() + kTimeToHangUp);
  }

  absl::Status Start(const ServerOptions& options, std::optional<Address> address) {
    grpc::ServerBuilder builder;
    // A request that is only somewhat too large is read, so that its refusal can name the limit.
    builder.SetMaxReceiveMessageSize(2 * options.limits.max_request_mb * kMegabyte);
    for (const auto& service : services_) builder.RegisterService(service.get());
    if (address) MANYRUN_RETURN_IF_ERROR(AddPort(options, *address, builder));
    if (storage_ != nullptr) {
      host_.witness = &storage_->witness;
      host_.lifecycle = &lifecycle_.emplace(host_, *storage_->store, *storage_->vitals);
      MANYRUN_RETURN_IF_ERROR(lifecycle_->Recover(storage_->witness));
    }
    if (!options.metrics_listen.empty())
      MANYRUN_RETURN_IF_ERROR(StartMetrics(options.metrics_listen));
    server_ = builder.BuildAndStart();
    if (server_ == nullptr) return absl::InvalidArgumentError("cannot listen on " + options.listen);
    // A lack of threads then keeps a server from starting, and cannot end it later.
    StartThreads(*host_.pool);
    return address ? Announce(*address) : absl::OkStatus();
  }

  const std::string& address() const override { return address_; }
  const std::string& metrics_address() const override { return metrics_address_; }

  std::shared_ptr<grpc::Channel> InProcessChannel() override {
    return server_->InProcessChannel(grpc::ChannelArguments());
  }

 private:
  // Building the server will set the port of `address`.
  absl::Status AddPort(const ServerOptions& options, Address& address,
                       grpc::ServerBuilder& builder) {
    std::optional<std::string> token;
    if (!options.no_auth) {
      MANYRUN_LET(chosen, options.token.empty() ? storage_->folder.Token() : options.token);
      token = chosen;
    }
    MANYRUN_LET(credentials, NewCredentials(options, token));
    MANYRUN_RETURN_IF_ERROR(address.CheckBindable());
    for (const auto& [name, value] : kListeningArguments) builder.AddChannelArgument(name, value);
    builder.AddListeningPort(address.ToString(), credentials, &address.port);
    return absl::OkStatus();
  }

  absl::Status StartMetrics(const std::string& listen) {
    MANYRUN_LET(address, Address::Parse(listen));
    MANYRUN_LET(metrics, ServeMetrics(host_, address));
    metrics_ = std::move(metrics);
    metrics_address_ = address.ToString();
    return absl::OkStatus();
  }

  absl::Status Announce(const Address& address) {
    for (const char* name : {"manyrun.v1.ExperimentService", "manyrun.v1.ClusterService"}) {
      server_->GetHealthCheckService()->SetServingStatus(name, true);
    }
    address_ = address.ToString();
    if (storage_ != nullptr) {
      // Without it clients need to be given the token, but the server is still of use.
      const absl::Status status = storage_->store->UsingReserve([&]() -> absl::Status {
        MANYRUN_LET(file, storage_->folder.Advertise(address.Dialable().ToString()));
        advertisement_ = std::move(file);
        return absl::OkStatus();
      });
      if (!status.ok()) host_.log.Error("address not recorded", {{"error", status.ToString()}});
    }
    host_.log.Info("started", {{"address", address_},
                               {"threads", host_.executor.threads()},
                               {"max_memory_mb", host_.limits.max_memory_mb}});
    return absl::OkStatus();
  }

  // Each needs those before it.
  const std::unique_ptr<Storage> storage_;
  Host host_;
  std::optional<Lifecycle> lifecycle_;
  std::shared_ptr<void> metrics_;
  const std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
  File advertisement_;
  std::string address_;
  std::string metrics_address_;
};

absl::StatusOr<std::unique_ptr<Server>> StartServer(const ServerOptions& given) {
  MANYRUN_LET(options, WithDefaults(given));
  std::optional<Address> address;
  if (!options.listen.empty()) {
    MANYRUN_LET(parsed, Address::Parse(options.listen));
    MANYRUN_RETURN_IF_ERROR(CheckAccess(options, parsed));
    address = parsed;
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    // gRPC's health service has no descriptors for reflection to show, unless these are linked in.
    google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();
  }
  MANYRUN_LET(native_models, LoadPlugins(options.plugins));
  MANYRUN_LET(storage, OpenStorage(options.data));

  // Never undone: shutting gRPC itself down can wait ten seconds for one of its pollers.
  grpc_init();
  auto server = std::make_unique<GrpcServer>(options, std::move(native_models), std::move(storage));
  MANYRUN_RETURN_IF_ERROR(server->Start(options, address));
  return server;
}

}  // namespace
}  // namespace manyrun::server

absl::StatusOr<std::unique_ptr<manyrun::Server>> manyrun::Server::Start(
    const ServerOptions& options) {
  return server::StartServer(options);
}
