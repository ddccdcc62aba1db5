#ifndef MANYRUN_CLIENT_WEB_HTTP_HTTP_CONNECTION_H_
#define MANYRUN_CLIENT_WEB_HTTP_HTTP_CONNECTION_H_

#include <functional>

#include "client/web/http/byte_stream.h"
#include "client/web/http/http_message.h"
#include "client/web/http/listener.h"

namespace manyrun::client {

struct HttpSite {
  std::function<HttpResponse(HttpRequest&)> handle;  // Many threads call it at once.
  HttpHeaders headers;                               // For every response.
  TlsContext tls;                                    // Null for none.
};

// Answers a connection's requests, until it ends.
void ServeHttp(const HttpSite& site, Peer& peer);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_WEB_HTTP_HTTP_CONNECTION_H_
