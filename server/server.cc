#include "server/server.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "engine/experiment/executor.h"
#include "proto/status_macros.h"
#include "server/base/files.h"
#include "server/base/log.h"
#include "server/base/server_limits.h"
#include "server/experiments/plugin.h"
#include "server/host/system_info.h"
#include "server/service/service.h"
#include "server/service/storage.h"
#include "server/store/token_store.h"
#include "server/transport/access.h"
#include "server/transport/address.h"
#include "server/transport/grpc_server.h"
#include "server/transport/prometheus_endpoint.h"

namespace manyrun::server {
namespace {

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

// What the server has opened of its data folder, if it has one.
struct OpenedFolder {
  static absl::StatusOr<OpenedFolder> Open(const ServerOptions& options) {
    OpenedFolder opened;
    if (options.tokens_only) {
      MANYRUN_LET(folder, LockedDataFolder::Open(options.data));
      opened.bare_folder = std::move(folder);
    } else {
      MANYRUN_LET(storage, OpenStorage(options.data));
      opened.storage = std::move(storage);
    }
    const LockedDataFolder* const folder = opened.folder();
    MANYRUN_LET(tokens, TokenStore::Open(folder != nullptr ? folder->named_tokens() : ""));
    opened.tokens = std::move(tokens);
    return opened;
  }

  const LockedDataFolder* folder() const {
    if (bare_folder) return &*bare_folder;
    return storage != nullptr ? &storage->folder : nullptr;
  }

  std::optional<LockedDataFolder> bare_folder;  // In place of `storage`, for `tokens_only`.
  std::unique_ptr<Storage> storage;
  std::unique_ptr<TokenStore> tokens;  // Never null.
};

absl::Status RequireTokens(const ServerOptions& options, const OpenedFolder& opened) {
  MANYRUN_LET(token, options.token.empty() ? opened.folder()->Token() : options.token);
  if (!std::ranges::all_of(token, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError("the token must be printable ASCII, with no spaces");
  }
  return opened.tokens->RequireTokens(token);
}

// Joins a Service to its data folder and its transports.
class RunningServer final : public Server {
 public:
  RunningServer(const ServerOptions& options, std::vector<PluginModel> native_models,
                OpenedFolder opened, std::shared_ptr<DocumentConverter> documents)
      : opened_(std::move(opened)),
        log_(options.log_fd),
        service_(options, std::move(native_models), NewThreadPool(options.threads),
                 opened_.storage.get(), *opened_.tokens, log_, std::move(documents)) {}

  ~RunningServer() override {
    address_file_ = File();
    service_.Shutdown();
    if (grpc_ != nullptr) log_.Info("stopping");
  }

  absl::Status Start(const ServerOptions& options, const std::optional<Address>& address) {
    std::optional<ListeningPort> port;
    if (address) {
      if (!options.no_auth) MANYRUN_RETURN_IF_ERROR(RequireTokens(options, opened_));
      MANYRUN_LET(prepared, PreparePort(options, *address, *opened_.tokens));
      port = std::move(prepared);
    }
    MANYRUN_RETURN_IF_ERROR(service_.Recover());
    if (!options.metrics_listen.empty()) {
      MANYRUN_RETURN_IF_ERROR(StartMetrics(options.metrics_listen));
    }
    MANYRUN_LET(started, GrpcServer::Start(options, port, service_, log_));
    grpc_ = std::move(started);
    // If the system cannot give the threads, it is better to fail now than in the middle of a run.
    service_.StartWorkers();
    if (grpc_->address()) Announce(*grpc_->address(), options);
    return absl::OkStatus();
  }

  const std::string& address() const override { return address_; }
  const std::string& metrics_address() const override { return metrics_address_; }
  std::shared_ptr<grpc::Channel> InProcessChannel() override { return grpc_->InProcessChannel(); }

 private:
  absl::Status StartMetrics(const std::string& listen) {
    MANYRUN_LET(address, Address::Parse(listen));
    MANYRUN_LET(metrics, ServeMetrics(service_, address));
    metrics_ = std::move(metrics);
    metrics_address_ = address.ToString();
    return absl::OkStatus();
  }

  void Announce(const Address& address, const ServerOptions& options) {
    address_ = address.ToString();
    if (Storage* const storage = opened_.storage.get()) {
      // A failure is only logged. Clients must then be given the token, but the server is usable.
      const absl::Status status = storage->store->UsingReserve([&]() -> absl::Status {
        MANYRUN_LET(file, storage->folder.Advertise(address.Dialable().ToString()));
        address_file_ = std::move(file);
        return absl::OkStatus();
      });
      if (!status.ok()) log_.Error("address not recorded", {{"error", status.ToString()}});
    }
    log_.Info("started", {{"address", address_},
                          {"threads", service_.Stats().threads},
                          {"max_memory_mb", options.limits.max_memory_mb}});
  }

  // Each member may use those before it.
  const OpenedFolder opened_;
  Log log_;
  Service service_;
  std::shared_ptr<void> metrics_;
  std::unique_ptr<GrpcServer> grpc_;
  File address_file_;
  std::string address_;
  std::string metrics_address_;
};

absl::StatusOr<std::unique_ptr<Server>> StartServer(const ServerOptions& given,
                                                    std::shared_ptr<DocumentConverter> documents) {
  MANYRUN_LET(options, WithDefaults(given));
  std::optional<Address> address;
  if (!options.listen.empty()) {
    MANYRUN_LET(parsed, Address::Parse(options.listen));
    MANYRUN_RETURN_IF_ERROR(CheckAccess(options, parsed));
    address = parsed;
  }
  MANYRUN_LET(native_models, LoadPlugins(options.plugins));
  MANYRUN_LET(opened, OpenedFolder::Open(options));
  InitGrpc(/*will_listen=*/address.has_value());
  auto server = std::make_unique<RunningServer>(options, std::move(native_models),
                                                std::move(opened), std::move(documents));
  MANYRUN_RETURN_IF_ERROR(server->Start(options, address));
  return server;
}

}  // namespace
}  // namespace manyrun::server

absl::StatusOr<std::unique_ptr<manyrun::Server>> manyrun::Server::Start(
    const ServerOptions& options, std::shared_ptr<DocumentConverter> documents) {
  return server::StartServer(options, std::move(documents));
}

absl::StatusOr<manyrun::HostAndPort> manyrun::CheckOtherAddress(const ServerOptions& options,
                                                                const std::string& listen) {
  MANYRUN_LET(address, server::Address::Parse(listen));
  MANYRUN_RETURN_IF_ERROR(server::CheckAccess(options, address));
  MANYRUN_RETURN_IF_ERROR(address.CheckBindable());
  return HostAndPort{address.host, address.port};
}
