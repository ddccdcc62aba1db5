#include "client/web/gateway.h"

#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "client/input/source.h"
#include "client/web/api.h"
#include "client/web/digest.h"
#include "client/web/embedded_files.h"
#include "client/web/http/http_connection.h"
#include "client/web/http/listener.h"
#include "client/web/site_guard.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

constexpr char kLoopback[] = "127.0.0.1";
constexpr std::string_view kApiPrefix = "/api/";

const char* ContentTypeOf(std::string_view name) {
  if (name.ends_with(".html")) return "text/html; charset=utf-8";
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  return name.ends_with(".css") ? "text/css; charset=utf-8" : "text/plain; charset=utf-8";
}

// The page's own files are the same for everyone, and so need no token.
HttpResponse PageFile(const HttpRequest& request) {
  static const auto kTags = [] {
    std::map<std::string, std::string> tags;
    for (const auto& [name, bytes] : WebPageFiles()) tags.emplace(name, EntityTag(bytes));
    return tags;
  }();
  const std::string name = request.path == "/" ? "/index.html" : request.path;
  const auto tag = kTags.find(name);
  if (tag == kTags.end() || (request.method != "GET" && request.method != "HEAD")) {
    return HttpResponse::Error(absl::NotFoundError("there is no such page"));
  }
  const bool is_cached = request.Header("If-None-Match") == tag->second;
  return {.status = is_cached ? 304 : 200,
          .content_type = ContentTypeOf(name),
          .headers = {{"ETag", tag->second}, {"Cache-Control", "no-cache"}},
          .body = is_cached ? "" : std::string(WebPageFiles().at(name))};
}

absl::StatusOr<std::unique_ptr<Desk>> OpenDesk(const std::filesystem::path& path) {
  auto desk = std::make_unique<Desk>();
  std::error_code unknown;
  const bool is_file = std::filesystem::is_regular_file(path, unknown);
  MANYRUN_LET(folder, WorkFolder::Open(!is_file ? path : path.parent_path() / "."));
  desk->folder = std::move(folder);
  if (is_file) {
    desk->open_file = path.filename();
    MANYRUN_RETURN_IF_ERROR(desk->folder->Read(desk->open_file, kMaxRequestBytes).status());
  }
  return desk;
}

class RunningGateway final : public Gateway {
 public:
  RunningGateway(const Client& client, std::unique_ptr<Desk> desk, SiteGuard guard, TlsContext tls,
                 const std::string& host, std::unique_ptr<Listener> listener)
      : url_(fmt::format("{}://{}:{}/", tls ? "https" : "http", host, listener->port())),
        desk_(std::move(desk)),
        guard_(std::move(guard)),
        api_(client, desk_.get()),
        site_{[this](HttpRequest& request) { return Handle(request); }, SecurityHeaders(),
              std::move(tls)},
        listener_(std::move(listener)) {
    listener_->Start([this](Peer& peer) { ServeHttp(site_, peer); });
  }

  std::string NewLink() override {
    // A browser does not send a fragment to the server, or in a Referer.
    return desk_ == nullptr ? url_ : url_ + "#code=" + desk_->sign_in.NewCode();
  }

 private:
  HttpResponse Handle(HttpRequest& request) {
    if (const absl::Status status = guard_.Check(request); !status.ok()) {
      return HttpResponse::Error(status);
    }
    if (!request.path.starts_with(kApiPrefix)) return PageFile(request);
    return api_.Handle(request.path.substr(kApiPrefix.size()), request);
  }

  const std::string url_;
  const std::unique_ptr<Desk> desk_;
  const SiteGuard guard_;
  WebApi api_;
  const HttpSite site_;
  const std::unique_ptr<Listener> listener_;  // Last, since its threads use all the others.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Gateway>> Gateway::Start(const SharedPageOptions& options,
                                                        const Client& client) {
  SiteGuard guard{.has_tls = !options.tls_cert.empty()};
  for (const std::string& host : options.public_hosts) {
    MANYRUN_RETURN_IF_ERROR(CheckPublicHost(host));
    guard.public_hosts.push_back(absl::AsciiStrToLower(host));
  }
  MANYRUN_LET(tls,
              guard.has_tls ? LoadTlsContext(options.tls_cert, options.tls_key) : TlsContext());
  MANYRUN_LET(listener, Listener::Bind(options.host, options.port));
  const bool is_everywhere = options.host == "0.0.0.0" || options.host == "[::]";
  return std::make_unique<RunningGateway>(client, nullptr, std::move(guard), std::move(tls),
                                          is_everywhere ? kLoopback : options.host,
                                          std::move(listener));
}

absl::StatusOr<std::unique_ptr<Gateway>> Gateway::Start(const PersonalPageOptions& options,
                                                        const Client& client) {
  MANYRUN_LET(desk, OpenDesk(options.path));
  MANYRUN_LET(user, client.WhoAmI());
  desk->user = std::move(user);
  MANYRUN_LET(listener, Listener::Bind(kLoopback, options.port));
  SiteGuard guard{.only_port = listener->port()};
  return std::make_unique<RunningGateway>(client, std::move(desk), std::move(guard), nullptr,
                                          kLoopback, std::move(listener));
}

}  // namespace manyrun::client
