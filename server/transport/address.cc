#include "server/transport/address.h"

#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cstdint>
#include <memory>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace manyrun::server {
namespace {

using SocketAddress = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

bool IsInBrackets(const std::string& host) { return host.starts_with('[') && host.ends_with(']'); }

// Null unless `host` is numeric, and in brackets if it is IPv6.
SocketAddress ToSocketAddress(const std::string& host, int port) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                       .ai_family = IsInBrackets(host) ? AF_INET6 : AF_INET,
                       .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int error =
      getaddrinfo(Address{host}.BareHost().c_str(), std::to_string(port).c_str(), &hints, &found);
  return {error == 0 ? found : nullptr, freeaddrinfo};
}

absl::Status CannotListen(const std::string& address, const std::string& cause) {
  return absl::InvalidArgumentError(absl::StrCat("cannot listen on ", address, ": ", cause));
}

}  // namespace

absl::StatusOr<Address> Address::Parse(const std::string& text) {
  const size_t colon = text.rfind(':');
  if (colon == std::string::npos) {
    return CannotListen(text, "write it as HOST:PORT, like 127.0.0.1:50051");
  }
  uint16_t port = 0;
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data() + colon + 1, end, port);
  if (parsed.ec != std::errc() || parsed.ptr != end) {
    return CannotListen(text, "the port must be a number from 0 to 65535");
  }
  const std::string typed = text.substr(0, colon);
  const SocketAddress address = ToSocketAddress(typed == "localhost" ? "127.0.0.1" : typed, port);
  std::array<char, NI_MAXHOST> host{};
  if (address == nullptr || getnameinfo(address->ai_addr, address->ai_addrlen, host.data(),
                                        host.size(), nullptr, 0, NI_NUMERICHOST) != 0) {
    return CannotListen(text,
                        "the host must be localhost or a numeric address, such as 127.0.0.1, "
                        "[::1], or 0.0.0.0 for every interface");
  }
  const bool is_v6 = address->ai_family == AF_INET6;
  return Address{is_v6 ? absl::StrCat("[", host.data(), "]") : host.data(), port};
}

absl::Status Address::CheckBindable() const {
  const SocketAddress address = ToSocketAddress(host, port);
  const int socket_fd = socket(address->ai_family, SOCK_STREAM, 0);
  const int on = 1;
  const bool bound = socket_fd >= 0 &&
                     setsockopt(socket_fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
                     bind(socket_fd, address->ai_addr, address->ai_addrlen) == 0;
  const int error = errno;
  if (socket_fd >= 0) close(socket_fd);
  if (bound) return absl::OkStatus();
  return CannotListen(ToString(),
                      error == EADDRINUSE
                          ? "the port is already in use; choose another, or 0 for any free one"
                          : std::generic_category().message(error));
}

bool Address::is_loopback() const { return host.starts_with("127.") || host == "[::1]"; }

Address Address::Dialable() const {
  return {host == "0.0.0.0" || host == "[::]" ? "127.0.0.1" : host, port};
}

std::string Address::BareHost() const {
  return IsInBrackets(host) ? host.substr(1, host.size() - 2) : host;
}

std::string Address::ToString() const { return absl::StrCat(host, ":", port); }

}  // namespace manyrun::server
