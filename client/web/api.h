// The calls under /api/. docs/web-api.md describes them.

#ifndef MANYRUN_CLIENT_WEB_API_H_
#define MANYRUN_CLIENT_WEB_API_H_

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/client.h"
#include "client/uploads/quota.h"
#include "client/web/http/http_message.h"
#include "client/web/sign_in.h"
#include "client/web/work_folder.h"

namespace manyrun::client {

// What `manyrun ui` has, and a shared page lacks.
struct Desk {
  std::unique_ptr<WorkFolder> folder;
  std::string open_file;
  v1::TokenInfo user;
  SignIn sign_in;
};

// Thread-safe.
class WebApi {
 public:
  // `desk` is null for a shared page.
  WebApi(Client client, Desk* desk);

  // `route` is the path after "/api/".
  HttpResponse Handle(const std::string& route, HttpRequest& request);

 private:
  struct Call {
    HttpRequest& request;
    Client client;  // It carries the user's token.
    v1::TokenInfo user;
    std::string rest;  // Of the path, after the route's name.
  };
  using Answer = absl::StatusOr<HttpResponse>;

  absl::StatusOr<Call> Authenticate(HttpRequest& request) const;
  Answer Dispatch(const std::string& route, HttpRequest& request);

  Answer OpenSession(HttpRequest& request);
  Answer About(Call& call);
  Answer Example(Call& call);
  Answer ListFiles(Call& call);
  Answer GetFile(Call& call);
  Answer PutFile(Call& call);
  Answer ReadSpec(Call& call);
  Answer Rpc(Call& call);
  Answer Experiment(Call& call);
  Answer Replay(Call& call);

  const Client client_;
  Desk* const desk_;
  Quota calls_;
  Quota streams_;
  Quota large_bodies_;
  Quota spec_readings_;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_WEB_API_H_
