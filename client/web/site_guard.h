// Keeps other web sites out. One could send requests from a visitor's browser, which then have its
// Origin, or point its own name at this server (DNS rebinding), and they then have its Host.

#ifndef MANYRUN_CLIENT_WEB_SITE_GUARD_H_
#define MANYRUN_CLIENT_WEB_SITE_GUARD_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/web/http/http_message.h"

namespace manyrun::client {

struct SiteGuard {
  // PERMISSION_DENIED unless both headers name this site.
  absl::Status Check(const HttpRequest& request) const;

  // Besides these, a Host may be loopback, or the numeric address that the client dialled.
  std::vector<std::string> public_hosts;  // NAME or NAME:PORT, in lower case.
  // A shared page has none, since a container or a proxy may publish it on any port.
  std::optional<int> only_port;
  bool has_tls = false;
};

// Checks what --web-host was given.
absl::Status CheckPublicHost(const std::string& host);

// The content security policy, and the other headers that limit what a browser lets a page do.
HttpHeaders SecurityHeaders();

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_WEB_SITE_GUARD_H_
