#include "client/web/site_guard.h"

#include <fmt/core.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "client/text/display_text.h"

namespace manyrun::client {
namespace {

std::string WithoutPort(const std::string& host) {
  const size_t end = host.find_last_not_of("0123456789");
  return end != std::string::npos && host[end] == ':' ? host.substr(0, end) : host;
}

}  // namespace

absl::Status SiteGuard::Check(const HttpRequest& request) const {
  const std::string host = absl::AsciiStrToLower(request.Header("Host"));
  const std::string name = WithoutPort(host);
  const bool is_named =
      name == "localhost" || name == "127.0.0.1" || name == "[::1]" || name == request.local_host ||
      std::ranges::any_of(public_hosts,
                          [&](const auto& each) { return WithoutPort(each) == name; });
  const std::string port = name == host ? "80" : host.substr(name.size() + 1);
  if (name.empty() || !is_named || (only_port && port != std::to_string(*only_port))) {
    return absl::PermissionDeniedError(
        fmt::format("this server does not answer to '{}'; {}", Printable(host),
                    only_port ? "use the address that 'manyrun ui' printed"
                              : "if that is its name, give it to 'manyrun serve' with --web-host"));
  }

  const std::string origin = absl::AsciiStrToLower(request.Header("Origin"));
  // A proxy in front of a shared page may add TLS, and may change the Host.
  const auto is_origin = [&](const std::string& site) {
    return (!only_port && origin == "https://" + site) || (!has_tls && origin == "http://" + site);
  };
  if (origin.empty() || is_origin(host) || std::ranges::any_of(public_hosts, is_origin)) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError(
      fmt::format("this server takes no requests from the site '{}'", Printable(origin)));
}

absl::Status CheckPublicHost(const std::string& host) {
  const std::string name = WithoutPort(host);
  const bool is_v6 = name.starts_with('[') && name.ends_with(']');
  const auto is_allowed = [&](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains(is_v6 ? "[:.]" : ".-_", c);
  };
  if (!name.empty() && std::ranges::all_of(name, is_allowed)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("--web-host: expected a name such as sim.example.com, not '{}'", host));
}

HttpHeaders SecurityHeaders() {
  return {{"Content-Security-Policy",
           "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
           "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
          {"X-Content-Type-Options", "nosniff"},
          {"X-Frame-Options", "DENY"},
          // With no-referrer, some browsers would send the page's own requests with Origin: null.
          {"Referrer-Policy", "same-origin"},
          {"Cross-Origin-Opener-Policy", "same-origin"},
          {"Cross-Origin-Resource-Policy", "same-origin"},
          {"Cache-Control", "no-store"}};
}

}  // namespace manyrun::client
