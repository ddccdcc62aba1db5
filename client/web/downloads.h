// What can be fetched of a stored experiment.

#ifndef MANYRUN_CLIENT_WEB_DOWNLOADS_H_
#define MANYRUN_CLIENT_WEB_DOWNLOADS_H_

#include <string>

#include "absl/status/statusor.h"
#include "client/client.h"
#include "client/web/http/http_message.h"

namespace manyrun::client {

// `what` is report.html, result.json, runs.csv, log.csv or replication. While the experiment is
// running, each is of the replications so far.
absl::StatusOr<HttpResponse> Download(const Client& client, const std::string& id,
                                      const std::string& what, const HttpRequest& request);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_WEB_DOWNLOADS_H_
