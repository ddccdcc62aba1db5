// Serves the web page, and answers its calls as a client of the service.

#ifndef MANYRUN_CLIENT_WEB_GATEWAY_H_
#define MANYRUN_CLIENT_WEB_GATEWAY_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/client.h"

namespace manyrun::client {

// A page for whoever has a token of the service. It reads nothing from this machine's disk.
struct SharedPageOptions {
  std::string host;  // Numeric. The caller has checked that it may be used without TLS.
  int port = 0;
  std::string tls_cert;
  std::string tls_key;
  std::vector<std::string> public_hosts;
};

// A page on loopback for this user alone, which calls the service with the client's own token.
struct PersonalPageOptions {
  std::string path;  // The folder to work in, or a file of it to open.
  int port = 0;
};

// Thread-safe. Destroying it cancels the calls in progress.
class Gateway {
 public:
  static absl::StatusOr<std::unique_ptr<Gateway>> Start(const SharedPageOptions& options,
                                                        const Client& client);
  // Fails if the service cannot be reached, or refuses the client's token.
  static absl::StatusOr<std::unique_ptr<Gateway>> Start(const PersonalPageOptions& options,
                                                        const Client& client);
  virtual ~Gateway() = default;

  // The page's URL. That of a personal page has a new code each time, which signs in one browser.
  virtual std::string NewLink() = 0;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_WEB_GATEWAY_H_
