// Calls a manyrun service.

#ifndef MANYRUN_CLIENT_CLIENT_H_
#define MANYRUN_CLIENT_CLIENT_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/rpc/connect_options.h"
#include "manyrun/v1/access.pb.h"
#include "manyrun/v1/service.pb.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace manyrun::client {

class Backoff;
class Connection;

// Called on the caller's thread. Returning an error ends the call with that error.
template <typename Reply>
using Callback = std::function<absl::Status(const Reply&)>;

// Never null. It is a pointer because a large result lives in an arena, and moving it out would
// copy it.
using ResultPointer = std::shared_ptr<v1::Result>;

// A result with more scenarios than this comes without its spreads.
using SpreadLimit = std::optional<uint32_t>;

// Any of the callbacks may be null.
struct RunCallbacks {
  Callback<v1::Header> on_header;
  Callback<v1::OutcomeBatch> on_outcomes;  // Without it, the server sends statistics only.
  Callback<v1::Progress> on_progress;
  Callback<v1::Result> on_snapshot;
  Callback<absl::Status> on_outage;  // Watch has lost the server, and is trying to get it back.
  SpreadLimit spread_limit;
  // Run may stream a large result's scenarios to this callback, and then leaves them out of the
  // result that it returns. The first fragment also has every field that precedes the scenarios.
  // Once that has arrived, Run cannot be stopped. Watch never calls this, since it may have to
  // restart a result after a lost connection.
  Callback<ResultPointer> on_fragment;
  bool unstored = false;  // Run stores nothing, even on a server that could.
};

struct StoredExperiment {
  v1::ExperimentInfo info;
  ResultPointer result;  // The statistics so far.
};

// Thread-safe, and cheap to copy. Each call blocks until it ends, or `stop` is requested, and
// hands over whole replies however many parts they came in. service.proto says what each does.
//
// A model with errors gives an INVALID_ARGUMENT that carries Diagnostics
// (client/input/file_diagnostics.h). A server that has never been reached gives UNAVAILABLE within
// a few seconds. Once it has been, Submit, Watch, Get, List, Cancel and Extend, which are safe to
// repeat, wait for it to come back.
class Client {
 public:
  // The connection is made by the first call, and never through a proxy.
  static absl::StatusOr<Client> Connect(ConnectOptions options);
  explicit Client(std::shared_ptr<grpc::Channel> in_process);

  // A copy of this client with another ConnectOptions::patience.
  Client WithPatience(std::chrono::duration<double> patience) const;
  // A client of the same server that sends `token`, even if it is empty, and no other.
  Client WithToken(std::string token) const;

  // A model that fails while running gives a result in state FAILED. Stopping gives the last
  // snapshot, in state CANCELLED, or the status CANCELLED if there has been none.
  absl::StatusOr<ResultPointer> Run(const v1::ExperimentSpec& spec,
                                    const RunCallbacks& callbacks = {},
                                    const std::stop_token& stop = {}) const;

  absl::StatusOr<v1::Validation> Validate(const v1::ExperimentSpec& spec,
                                          const std::stop_token& stop = {}) const;

  // For a request that sets more than the spec.
  absl::StatusOr<v1::Validation> Validate(const v1::ValidateRequest& request,
                                          const std::stop_token& stop = {}) const;

  absl::StatusOr<v1::LogEnd> Log(const v1::LogRequest& request,
                                 const Callback<v1::LogHeader>& on_header,
                                 const Callback<v1::LogBatch>& on_batch,
                                 const std::stop_token& stop = {}) const;

  absl::StatusOr<v1::WorkProfile> Profile(const v1::ProfileRequest& request,
                                          const Callback<v1::WorkProfile>& on_snapshot = {},
                                          const std::stop_token& stop = {}) const;

  absl::StatusOr<v1::FitResult> Fit(const v1::FitRequest& request,
                                    const std::stop_token& stop = {}) const;

  // The events always have their words. With `without_words`, it is this client that adds them.
  absl::StatusOr<v1::TraceEnd> Trace(const v1::TraceRequest& request,
                                     const Callback<v1::TraceBatch>& on_batch,
                                     const std::stop_token& stop = {}) const;

  // Generates a `request_id` if none is given. `stop` does not cancel a request in flight, since
  // the caller would never learn the id of the experiment that it had started.
  absl::StatusOr<v1::ExperimentInfo> Submit(const v1::ExperimentSpec& spec,
                                            const std::string& request_id = "",
                                            const std::stop_token& stop = {}) const;

  // Gives the header once, and each outcome from `cursor` on once and in order, however often the
  // connection is lost. Stopping gives CANCELLED, and does nothing to the experiment.
  absl::StatusOr<ResultPointer> Watch(const std::string& id, const RunCallbacks& callbacks = {},
                                      const std::stop_token& stop = {}, uint64_t cursor = 0,
                                      uint32_t revision = 0) const;

  absl::StatusOr<StoredExperiment> Get(const std::string& id, const std::stop_token& stop = {},
                                       SpreadLimit spread_limit = {}, uint32_t revision = 0) const;
  absl::StatusOr<v1::ListResponse> List(const v1::ListRequest& request = {},
                                        const std::stop_token& stop = {}) const;
  absl::StatusOr<v1::ExperimentInfo> Cancel(const std::string& id,
                                            const std::stop_token& stop = {}) const;
  absl::StatusOr<v1::ExperimentInfo> Extend(const v1::ExtendRequest& request,
                                            const std::stop_token& stop = {}) const;
  // `id` may be a prefix. Returns the full id.
  absl::StatusOr<std::string> Delete(const std::string& id, const std::stop_token& stop = {}) const;
  // Deletes all of them or none, and returns their full ids.
  absl::StatusOr<std::vector<std::string>> DeleteAll(std::span<const std::string> ids,
                                                     const std::stop_token& stop = {}) const;

  // Streams a copy of the store to `on_bytes`. The copy is complete only if this returns OK.
  absl::Status Backup(const Callback<std::string>& on_bytes,
                      const std::stop_token& stop = {}) const;

  // access.proto says what these do.
  absl::StatusOr<v1::TokenInfo> WhoAmI(const std::stop_token& stop = {}) const;
  absl::StatusOr<v1::AddTokenResponse> AddToken(const v1::AddTokenRequest& request,
                                                const std::stop_token& stop = {}) const;
  absl::StatusOr<v1::ListTokensResponse> ListTokens(const std::stop_token& stop = {}) const;
  absl::StatusOr<v1::TokenInfo> RevokeToken(const std::string& name,
                                            const std::stop_token& stop = {}) const;

  // OK if the server says that it is serving. Needs no token.
  absl::Status CheckHealth(const std::stop_token& stop = {}) const;

 private:
  explicit Client(std::shared_ptr<Connection> connection);

  // Repeats `attempt` with backoff while it gives UNAVAILABLE, for up to `patience_`.
  absl::Status Retry(const std::function<absl::Status(Backoff&)>& attempt,
                     const std::stop_token& stop) const;
  // Makes a unary call through Retry.
  template <typename Response, typename Method, typename Request>
  absl::StatusOr<Response> RetryUnary(Method method, const Request& request,
                                      const std::stop_token& stop) const;

  std::shared_ptr<Connection> connection_;
  std::chrono::duration<double> patience_;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLIENT_H_
