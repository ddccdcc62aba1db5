#include "client/rpc/connection.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <grpc/grpc.h>
#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "client/input/source.h"
#include "client/rpc/live_server.h"
#include "client/text/scalar_parsing.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

constexpr int kConnectMilliseconds = 5000;
// A server that has frozen or vanished is given up after the sum of these.
constexpr int kPingIntervalMilliseconds = 5'000;
constexpr int kPingTimeoutMilliseconds = 15'000;
constexpr std::chrono::milliseconds kStopCheckInterval(50);
constexpr uint64_t kLastPort = 65535;

std::string HostOf(const std::string& address) { return address.substr(0, address.rfind(':')); }
std::string PortOf(const std::string& address) { return address.substr(address.rfind(':') + 1); }

bool IsHostAndPort(const std::string& address) {
  const std::string host = HostOf(address);
  const bool is_bracketed = host.starts_with('[') && host.ends_with(']');
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '_';
  };
  return !host.empty() && host != address &&
         (is_bracketed || std::ranges::all_of(host, is_plain)) &&
         ParseCount(PortOf(address), kLastPort).value_or(0) != 0;
}

// Only a numeric address counts, since a name could resolve to another machine.
bool IsLoopback(const std::string& host) {
  in_addr number{};
  return host == "[::1]" || (inet_pton(AF_INET, host.c_str(), &number) == 1 &&
                             ntohl(number.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
}

// Replaces "localhost" with 127.0.0.1. A resolver might give [::1], where another user could be
// listening on the same port.
std::string WithoutLocalhost(const std::string& address) {
  return absl::EqualsIgnoreCase(HostOf(address), "localhost") ? "127.0.0.1:" + PortOf(address)
                                                              : address;
}

absl::StatusOr<std::string> ReadRootCertificates(const std::string& path) {
  if (path.empty()) return "";
  MANYRUN_LET(file, Source::Read(path));
  if (absl::StrContains(file.text, "-----BEGIN CERTIFICATE-----")) return file.text;
  return absl::InvalidArgumentError(fmt::format("'{}' holds no certificate in PEM format", path));
}

absl::Status AttachToken(const std::string& token, grpc::ClientContext& context) {
  // gRPC aborts on metadata that is not printable ASCII.
  if (!std::ranges::all_of(token, absl::ascii_isprint)) {
    return absl::InvalidArgumentError("a token has only printable ASCII characters");
  }
  if (!token.empty()) context.AddMetadata("authorization", "Bearer " + token);
  return absl::OkStatus();
}

bool AwaitConnection(grpc::Channel& channel, const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const grpc_connectivity_state state = channel.GetState(/*try_to_connect=*/true);
    if (state != GRPC_CHANNEL_IDLE && state != GRPC_CHANNEL_CONNECTING) {
      return state == GRPC_CHANNEL_READY;
    }
    channel.WaitForStateChange(state, std::chrono::system_clock::now() + kStopCheckInterval);
  }
  return false;
}

// Whether the server or a proxy dropped the connection. gRPC has several codes for that.
bool IsDisconnect(const grpc::Status& status) {
  return status.error_code() == grpc::UNAVAILABLE || status.error_code() == grpc::CANCELLED ||
         (status.error_code() == grpc::UNKNOWN &&
          absl::StartsWith(status.error_message(), "Stream removed")) ||
         (status.error_code() == grpc::INTERNAL &&
          absl::StartsWith(status.error_message(), "Received RST_STREAM"));
}

absl::Status ToAbslStatus(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

// gRPC puts the cause last, after the layers that it came through.
std::string CauseOf(const grpc::Status& status) {
  const std::string message = status.error_message();
  const size_t colon = message.rfind(": ");
  return colon == std::string::npos ? message : message.substr(colon + 2);
}

std::string HandshakeHint(const std::string& message, bool has_tls) {
  const auto says = [text = absl::AsciiStrToLower(message)](const char* words) {
    return absl::StrContains(text, words);
  };
  if (says("peer name")) return "; --tls-name gives the certificate's name";
  if (says("handshake failed")) {
    return "; a private authority needs --tls-ca, and a server with no TLS --plaintext";
  }
  return has_tls || says("refused") ? "" : "; if it has TLS, give --tls or --tls-ca";
}

}  // namespace

absl::StatusOr<std::shared_ptr<Connection>> Connection::Make(ConnectOptions options) {
  if (!options.address.empty() && !IsHostAndPort(options.address)) {
    return absl::InvalidArgumentError(fmt::format(
        "a server's address is HOST:PORT, such as 127.0.0.1:50051, not '{}'", options.address));
  }
  MANYRUN_LET(root_certificates, ReadRootCertificates(options.tls_ca));
  // There is no matching grpc_shutdown: shutting down with the last channel can block for ten
  // seconds.
  grpc_init();
  return std::shared_ptr<Connection>(
      new Connection(std::move(options), std::move(root_certificates)));
}

Connection::Connection(std::shared_ptr<grpc::Channel> in_process)
    : in_process_(std::move(in_process)) {}

Connection::Connection(ConnectOptions options, std::string root_certificates,
                       std::shared_ptr<grpc::Channel> in_process)
    : options_(std::move(options)),
      root_certificates_(std::move(root_certificates)),
      in_process_(std::move(in_process)) {}

std::shared_ptr<Connection> Connection::WithToken(std::string token) const {
  ConnectOptions options = options_;
  options.token = std::move(token);
  std::shared_ptr<Connection> copy(
      new Connection(std::move(options), root_certificates_, in_process_));
  copy->may_use_folder_token_ = false;
  return copy;
}

Connection::CallResult Connection::Call(const Rpc& rpc, const std::stop_token& stop) {
  grpc::ClientContext context;
  const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
  if (in_process_ != nullptr) {
    if (absl::Status status = AttachToken(options_.token, context); !status.ok()) return {status};
    return {ToAbslStatus(rpc(in_process_, context)), true};
  }

  const absl::StatusOr<Route> route = FindRoute();
  if (!route.ok()) return {route.status()};
  if (absl::Status status = AttachToken(route->token, context); !status.ok()) return {status};
  const std::shared_ptr<grpc::Channel> channel = ChannelFor(*route);
  const bool is_connected = AwaitConnection(*channel, stop);
  if (is_connected) has_reached_ = true;
  // Without a connection the call fails at once, but making it is the only way to learn the cause.
  const grpc::Status status = rpc(channel, context);
  if (!status.ok() && stop.stop_requested()) return {absl::CancelledError(), is_connected};
  if (IsDisconnect(status)) Drop(channel);
  return {DescribeError(status, *route, is_connected), is_connected};
}

absl::StatusOr<Connection::Route> Connection::FindRoute() {
  Route route{.name = options_.address, .token = options_.token};
  if (route.name.empty() || route.token.empty()) {
    const std::optional<LiveServer> live = FindLiveServer(options_.data);
    if (live && (route.name.empty() || WithoutLocalhost(route.name) == live->address)) {
      follows_folder_ = true;
      if (route.name.empty()) route.name = live->address;
      if (route.token.empty() && may_use_folder_token_) route.token = live->token;
    } else if (follows_folder_) {
      return absl::UnavailableError(fmt::format("the server of '{}' has stopped", options_.data));
    } else if (route.name.empty()) {
      return absl::UnavailableError(fmt::format(
          "no server is running on '{}'; start one with 'manyrun serve', or name one with --server",
          options_.data));
    }
  }
  route.target = WithoutLocalhost(route.name);
  route.has_tls = options_.security == ConnectOptions::Security::kAuto
                      ? !IsLoopback(HostOf(route.target)) || !root_certificates_.empty() ||
                            !options_.tls_name.empty()
                      : options_.security == ConnectOptions::Security::kTls;
  return route;
}

std::shared_ptr<grpc::Channel> Connection::ChannelFor(const Route& route) {
  const std::lock_guard lock(mutex_);
  if (channel_ != nullptr && target_ == route.target) return channel_;
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // Despite its name, this is how long an attempt to connect may take.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, kConnectMilliseconds);
  arguments.SetInt(GRPC_ARG_DNS_ARES_QUERY_TIMEOUT_MS, kConnectMilliseconds);
  // Otherwise a new channel would inherit the old one's failure, and wait out gRPC's own backoff.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kPingIntervalMilliseconds);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingTimeoutMilliseconds);
  // Newer releases of gRPC use this timeout instead, and it defaults to a minute.
  arguments.SetInt("grpc.http2.ping_timeout_ms", kPingTimeoutMilliseconds);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // gRPC sends this unchanged as the TLS server name, in which RFC 6066 allows no port.
  const std::string name = options_.tls_name.empty() ? HostOf(route.name) : options_.tls_name;
  if (route.has_tls && name != HostOf(route.target)) arguments.SetSslTargetNameOverride(name);
  target_ = route.target;
  channel_ = grpc::CreateCustomChannel(
      "dns:///" + route.target,
      route.has_tls ? grpc::SslCredentials({.pem_root_certs = root_certificates_})
                    : grpc::InsecureChannelCredentials(),
      arguments);
  return channel_;
}

void Connection::Drop(const std::shared_ptr<grpc::Channel>& channel) {
  const std::lock_guard lock(mutex_);
  if (channel_ == channel) channel_ = nullptr;
}

absl::Status Connection::DescribeError(const grpc::Status& status, const Route& route,
                                       bool was_connected) {
  const std::string server = "the server at " + route.name;
  if (IsDisconnect(status)) {
    const std::string cause = CauseOf(status);
    return absl::UnavailableError(
        was_connected ? fmt::format("lost {}: {}", server, cause)
                      : fmt::format("cannot reach {}: {}{}", server, cause,
                                    HandshakeHint(status.error_message(), route.has_tls)));
  }
  switch (status.error_code()) {
    case grpc::UNAUTHENTICATED:
      return absl::UnauthenticatedError(
          server + (route.token.empty()
                        ? " needs a token; set MANYRUN_TOKEN, or name its folder with --data"
                        : " refused the token, which is wrong or has been revoked; set "
                          "MANYRUN_TOKEN to one that it has"));
    case grpc::UNIMPLEMENTED:
      return absl::UnimplementedError(server + " does not offer this manyrun call");
    case grpc::DEADLINE_EXCEEDED:
      return absl::DeadlineExceededError(server + " did not answer in time");
    default:
      return ToAbslStatus(status);
  }
}

}  // namespace manyrun::client
