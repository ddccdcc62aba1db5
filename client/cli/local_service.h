// What the command line asks of the service in its own process. main.cc supplies it.

#ifndef MANYRUN_CLIENT_CLI_LOCAL_SERVICE_H_
#define MANYRUN_CLIENT_CLI_LOCAL_SERVICE_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace manyrun::client {

// As in server/server.h, which has the defaults and checks every value.
struct ServiceOptions {
  using Limit = std::optional<int64_t>;

  std::string listen;  // Empty for a service that only this process can call.
  int threads = 0;
  std::vector<std::string> plugins;
  bool no_local_work = false;
  std::string data;
  std::string token;
  bool no_auth = false;
  std::string tls_cert;
  std::string tls_key;
  bool plaintext = false;
  std::string metrics_listen;
  bool logs = false;

  Limit max_request_mb;
  Limit max_scenarios;
  Limit max_stored_outcomes;
  Limit max_running;
  Limit max_queued;
  Limit max_streams;
  Limit max_memory_mb;
};

// A service that runs in this process for as long as it has an owner.
struct LocalService {
  std::shared_ptr<void> owner;
  std::shared_ptr<grpc::Channel> channel;  // If it does not listen.
  std::string address;
  std::string metrics_address;
};

using StartService = std::function<absl::StatusOr<LocalService>(const ServiceOptions&)>;

// As in server/backup.h: these work on a data folder that no server is using.
struct FolderTools {
  struct Restored {
    int64_t experiments = 0;
    std::string replaced;
  };

  std::function<absl::Status(const std::string& folder,
                             const std::function<absl::Status(const std::string&)>& sink)>
      back_up;
  std::function<absl::StatusOr<Restored>(const std::string& backup, const std::string& folder)>
      restore;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_LOCAL_SERVICE_H_
