// Starts and stops the service. A program needs only this header, and server/backup.h to work on a
// data folder while no server is running.

#ifndef MANYRUN_SERVER_SERVER_H_
#define MANYRUN_SERVER_SERVER_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/base/server_options.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace manyrun {

class DocumentConverter;

// A running manyrun.v1.ExperimentService. Thread-safe.
class Server {
 public:
  // Returns once the server accepts calls. Every error is one that the user can fix, and its
  // message says how: a bad option, a port or data folder in use, a plugin that does not load, a
  // damaged store. Without `documents`, the calls of DocumentService are UNIMPLEMENTED.
  static absl::StatusOr<std::unique_ptr<Server>> Start(
      const ServerOptions& options, std::shared_ptr<DocumentConverter> documents = nullptr);

  // Ends the calls in progress, and waits for the worker threads to stop. Stored experiments resume
  // at the next start, as they do if the process ends at any other moment.
  virtual ~Server() = default;

  // HOST:PORT, with the port that was bound. Empty if embedded.
  virtual const std::string& address() const = 0;

  // HOST:PORT of the Prometheus endpoint, with the port that was bound. Empty if there is none.
  virtual const std::string& metrics_address() const = 0;

  // A channel that needs no socket. If the server asks for tokens on its socket, it does here too.
  // Its calls fail once the server is gone.
  virtual std::shared_ptr<grpc::Channel> InProcessChannel() = 0;
};

struct HostAndPort {
  std::string host;  // Numeric: "127.0.0.1" or "[::1]".
  int port = 0;
};

// Applies the rules for `options.listen` to another HOST:PORT, at which the caller means to pass on
// calls to the server.
absl::StatusOr<HostAndPort> CheckOtherAddress(const ServerOptions& options,
                                              const std::string& listen);

}  // namespace manyrun

#endif  // MANYRUN_SERVER_SERVER_H_
