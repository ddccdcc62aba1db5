// Runs a gRPC server in front of a Service. This header does not include gRPC's, which are slow to
// compile.

#ifndef MANYRUN_SERVER_TRANSPORT_GRPC_SERVER_H_
#define MANYRUN_SERVER_TRANSPORT_GRPC_SERVER_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/base/server_options.h"
#include "server/transport/address.h"

namespace grpc {
class Channel;
class Server;
class ServerCredentials;
class Service;
}  // namespace grpc

namespace manyrun::server {

class Log;
class Service;
class TokenStore;

// Sets up gRPC for the process. Call it before anything else here. If the server is to listen, this
// also enables gRPC's health and reflection services.
void InitGrpc(bool will_listen);

struct ListeningPort {
  Address address;
  std::shared_ptr<grpc::ServerCredentials> credentials;
};

// Loads the credentials and checks that the address can be bound, so that these mistakes are
// reported before any stored experiment resumes. `tokens` must outlive the server.
absl::StatusOr<ListeningPort> PreparePort(const ServerOptions& options, const Address& address,
                                          TokenStore& tokens);

// Thread-safe.
class GrpcServer {
 public:
  // Starts accepting calls. Without a `port`, only InProcessChannel reaches it. `service` and `log`
  // must outlive the server.
  static absl::StatusOr<std::unique_ptr<GrpcServer>> Start(const ServerOptions& options,
                                                           const std::optional<ListeningPort>& port,
                                                           Service& service, Log& log);
  // Waits for the calls in progress to return. Call Service::Shutdown first, so that they do.
  ~GrpcServer();

  // Has the port that was bound. Nothing if the server does not listen.
  const std::optional<Address>& address() const { return address_; }
  std::shared_ptr<grpc::Channel> InProcessChannel();

 private:
  GrpcServer();

  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
  std::optional<Address> address_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_TRANSPORT_GRPC_SERVER_H_
