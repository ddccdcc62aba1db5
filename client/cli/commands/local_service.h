// The interface to a server in this process. main.cc implements it, so that no other client code
// depends on server/.

#ifndef MANYRUN_CLIENT_CLI_COMMANDS_LOCAL_SERVICE_H_
#define MANYRUN_CLIENT_CLI_COMMANDS_LOCAL_SERVICE_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/flags/options.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace manyrun::client {

// A service that runs in this process for as long as it has an owner.
struct LocalService {
  std::shared_ptr<void> owner;
  std::shared_ptr<grpc::Channel> channel;  // Set if there is no network address, or a web page.
  std::string address;
  std::string metrics_address;
  // `web_listen`, which has passed the same checks as `listen`. The caller is to listen there.
  std::string web_host;
  int web_port = 0;
};

using StartService = std::function<absl::StatusOr<LocalService>(const ServiceOptions&)>;

// The functions of server/backup.h, which work on a data folder that no server is using.
struct BackupFunctions {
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

#endif  // MANYRUN_CLIENT_CLI_COMMANDS_LOCAL_SERVICE_H_
