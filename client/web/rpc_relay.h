// Passes calls to the service, as JSON.

#ifndef MANYRUN_CLIENT_WEB_RPC_RELAY_H_
#define MANYRUN_CLIENT_WEB_RPC_RELAY_H_

#include <stop_token>
#include <string>

#include "absl/status/status.h"
#include "client/client.h"
#include "client/web/http/http_message.h"

namespace manyrun::client {

struct RelayedCall {
  Client client;
  std::string method;  // As the service names it.
  std::string request;
  bool wants_report = false;  // Results are sent as the report's data, and outcomes not at all.
  std::stop_token stop;
};

// Sends a line for each reply. If the call fails after the first, the last line has the error.
absl::Status Relay(const RelayedCall& call, const SendPiece& send);

// Whether a call of `method` may last as long as an experiment does.
bool IsLongCall(const std::string& method);

absl::Status ParseJson(const std::string& json, google::protobuf::Message& message);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_WEB_RPC_RELAY_H_
