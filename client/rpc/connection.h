// The connection to one server: its channel, its token, and the wording of connection errors.

#ifndef MANYRUN_CLIENT_RPC_CONNECTION_H_
#define MANYRUN_CLIENT_RPC_CONNECTION_H_

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/rpc/connect_options.h"

namespace grpc {
class Channel;
class ClientContext;
class Status;
}  // namespace grpc

namespace manyrun::client {

// Thread-safe.
class Connection {
 public:
  using Rpc =
      std::function<grpc::Status(const std::shared_ptr<grpc::Channel>&, grpc::ClientContext&)>;

  struct CallResult {
    // UNAVAILABLE for every way of not reaching the server, or of losing it.
    absl::Status status;
    bool was_sent = false;  // If true, the server may have acted on the request.
  };

  // Checks the options. The first call connects.
  static absl::StatusOr<std::shared_ptr<Connection>> Make(ConnectOptions options);
  explicit Connection(std::shared_ptr<grpc::Channel> in_process);

  // A connection to the same server that sends `token`, even if it is empty, and no other.
  std::shared_ptr<Connection> WithToken(std::string token) const;

  // Makes one attempt, on a new connection if the last was lost.
  CallResult Call(const Rpc& rpc, const std::stop_token& stop);

  bool has_reached() const { return has_reached_; }
  const ConnectOptions& options() const { return options_; }

 private:
  struct Route {
    std::string name;    // The address, for messages and certificates.
    std::string target;  // What to dial.
    std::string token;
    bool has_tls = false;
  };

  Connection(ConnectOptions options, std::string root_certificates,
             std::shared_ptr<grpc::Channel> in_process = nullptr);

  absl::StatusOr<Route> FindRoute();
  std::shared_ptr<grpc::Channel> ChannelFor(const Route& route);
  void Drop(const std::shared_ptr<grpc::Channel>& channel);
  static absl::Status DescribeError(const grpc::Status& status, const Route& route,
                                    bool was_connected);

  const ConnectOptions options_;
  const std::string root_certificates_;  // The contents of the `tls_ca` file.
  const std::shared_ptr<grpc::Channel> in_process_;
  bool may_use_folder_token_ = true;
  std::atomic<bool> has_reached_ = false;
  std::atomic<bool> follows_folder_ = false;  // The data folder has supplied an address or a token.

  std::mutex mutex_;
  std::shared_ptr<grpc::Channel> channel_;
  std::string target_;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_RPC_CONNECTION_H_
