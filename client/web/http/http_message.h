// HTTP requests and responses, as handlers see them.

#ifndef MANYRUN_CLIENT_WEB_HTTP_HTTP_MESSAGE_H_
#define MANYRUN_CLIENT_WEB_HTTP_HTTP_MESSAGE_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace manyrun::client {

struct FormPart {
  std::string name;
  std::string file_name;
  std::string bytes;
};

// A request whose body has not been read yet. It lasts until the response has been sent.
class HttpRequest {
 public:
  virtual ~HttpRequest() = default;

  // Both are empty if absent. Repeats of a header are joined with commas.
  virtual std::string Header(const std::string& name) const = 0;
  virtual std::string Parameter(const std::string& name) const = 0;

  // Call at most one of these, once, after checking `body_size`.
  virtual absl::StatusOr<std::string> ReadBody() = 0;
  virtual absl::StatusOr<std::vector<FormPart>> ReadForm() = 0;

  // Keeps `lease` until the response has been sent. Until then the connection is not closed to make
  // room for another.
  virtual void Hold(std::shared_ptr<void> lease) = 0;

  std::string method;
  std::string path;        // Decoded. It and the parameters are UTF-8.
  std::string local_host;  // The numeric address that the client dialled, as a URL has it.
  uint64_t body_size = 0;
  std::stop_token stop;  // Is requested when the client leaves, or the server stops.
};

using HttpHeaders = std::vector<std::pair<std::string, std::string>>;

// Sends a piece of a body at once. It fails if the client has left, or has stopped reading.
using SendPiece = std::function<absl::Status(std::string_view)>;

struct HttpResponse {
  static HttpResponse Json(std::string json) { return {.body = std::move(json)}; }
  // With no `http_status`, it has the usual one for the error's code.
  static HttpResponse Error(const absl::Status& error, int http_status = 0);

  int status = 200;
  std::string content_type = "application/json";
  HttpHeaders headers;
  std::string body;
  // If set, it makes the body. An error before its first piece becomes the response. A later one
  // breaks the connection, so that the client cannot take half a body for the whole.
  std::function<absl::Status(const SendPiece&)> stream;
};

// {"error": {"code": ..., "message": ...}} on one line, with the error's diagnostics if it has any.
std::string ErrorJson(const absl::Status& error);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_WEB_HTTP_HTTP_MESSAGE_H_
