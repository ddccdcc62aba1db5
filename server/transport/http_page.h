// A minimal HTTP server with a single page.

#ifndef MANYRUN_SERVER_TRANSPORT_HTTP_PAGE_H_
#define MANYRUN_SERVER_TRANSPORT_HTTP_PAGE_H_

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/transport/address.h"

namespace manyrun::server {

struct HttpPage {
  std::string path;
  std::string content_type;
  std::function<std::string()> text;  // Called on the HTTP thread for each request.
};

// Serves one page over HTTP until the result is destroyed. Sets the port of `address` to the one
// that was bound.
absl::StatusOr<std::shared_ptr<void>> ServeHttpPage(Address& address, HttpPage page);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_TRANSPORT_HTTP_PAGE_H_
