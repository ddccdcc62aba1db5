// A whole server except for its transport.
//
// This is the composition root: the one class that knows all the parts, builds them in order, and
// hands each handler those that it needs. No part refers back to it. server/transport/ calls it on
// behalf of gRPC, and the tests under ThreadSanitizer call it from plain threads.

#ifndef MANYRUN_SERVER_SERVICE_SERVICE_H_
#define MANYRUN_SERVER_SERVICE_SERVICE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "engine/experiment/executor.h"
#include "manyrun/v1/access.pb.h"
#include "manyrun/v1/cluster.pb.h"
#include "manyrun/v1/service.pb.h"
#include "proto/document_converter.h"
#include "server/base/log.h"
#include "server/base/reply_stream.h"
#include "server/base/server_options.h"
#include "server/cluster/borrow_call.h"
#include "server/cluster/work_call.h"
#include "server/experiments/experiment_registry.h"
#include "server/experiments/planner.h"
#include "server/experiments/plugin.h"
#include "server/host/memory_guard.h"
#include "server/host/worker_pool.h"
#include "server/jobs/lifecycle.h"
#include "server/results/outcome_summarizer.h"
#include "server/results/result_reader.h"
#include "server/service/call_registry.h"
#include "server/service/storage.h"
#include "server/store/token_store.h"

namespace manyrun::server {

// The figures that monitoring reports.
struct ServiceStats {
  int64_t replications = 0;
  uint64_t events = 0;
  int64_t running_experiments = 0;
  int64_t queued_experiments = 0;
  int64_t threads = 0;
  int64_t busy_threads = 0;
  int64_t streams = 0;
  int64_t memory_bytes = 0;
};

// Thread-safe. Every call must have returned before it is destroyed.
class Service {
 public:
  // `options.limits` must hold the actual limits, with defaults filled in. `storage` is null for a
  // server that stores nothing. It, `tokens` and `log` must outlive the service. `documents` may be
  // null.
  Service(const ServerOptions& options, std::vector<PluginModel> native_models,
          std::unique_ptr<Executor> threads, Storage* storage, TokenStore& tokens, Log& log,
          std::shared_ptr<DocumentConverter> documents = nullptr);
  ~Service() { Shutdown(); }

  // Resumes the stored experiments that had not ended. Call it once, before any RPC.
  absl::Status Recover();
  void StartWorkers() { workers_.Start(); }
  // Abandons the calls in progress and refuses new ones. From then on, the end of the process does
  // not count as a crash.
  void Shutdown();

  // Runs `handle` as a call by the holder of `token`, unless that is refused or too many calls are
  // in progress, and returns the call's final status. Running out of memory or threads fails this
  // call alone.
  absl::Status RunCall(CallRegistry::CallKind kind, CallContext& call,
                       const std::optional<std::string>& token, CallRegistry::Peer peer,
                       const std::function<absl::Status()>& handle);
  // Fails if there is no memory for a new spec. Ask before reading one from the network.
  absl::Status AdmitSpec() const;
  absl::Status CheckRequestSize(size_t bytes) const;

  // One for each RPC, to be called inside RunCall once permissions.h has allowed it. See
  // server/calls/handlers.h.
  absl::Status Handle(v1::RunRequest request, ReplyStream<v1::RunResponse>& replies);
  absl::Status Handle(v1::ValidateRequest request, ReplyStream<v1::ValidateResponse>& replies);
  absl::Status Handle(v1::TraceRequest request, ReplyStream<v1::TraceResponse>& replies);
  absl::Status Handle(v1::LogRequest request, ReplyStream<v1::LogResponse>& replies);
  absl::Status Handle(v1::ProfileRequest request, ReplyStream<v1::ProfileResponse>& replies);
  absl::Status Handle(const v1::FitRequest& request, ReplyStream<v1::FitResponse>& replies);
  absl::Status Handle(v1::SubmitRequest request, UnaryReply<v1::ExperimentInfo>& reply);
  absl::Status Handle(const v1::WatchRequest& request, ReplyStream<v1::RunResponse>& replies);
  absl::Status Handle(const v1::GetRequest& request, ReplyStream<v1::GetResponse>& replies);
  absl::Status Handle(const v1::ListRequest& request, UnaryReply<v1::ListResponse>& reply);
  absl::Status Handle(const v1::CancelRequest& request, UnaryReply<v1::ExperimentInfo>& reply);
  absl::Status Handle(const v1::DeleteRequest& request, UnaryReply<v1::DeleteResponse>& reply);
  absl::Status Handle(const v1::ExtendRequest& request, UnaryReply<v1::ExperimentInfo>& reply);
  absl::Status Handle(const v1::BackupRequest& request, ReplyStream<v1::BackupResponse>& replies);
  absl::Status Handle(const v1::WorkRequest& request, ReplyStream<v1::WorkResponse>& replies);
  absl::Status Handle(const BorrowRequestReader& read, ReplyStream<v1::BorrowResponse>& replies);
  absl::Status Handle(const v1::ReadSpecRequest& request,
                      ReplyStream<v1::ReadSpecResponse>& replies);
  absl::Status Handle(const v1::ReportRequest& request, ReplyStream<v1::ReportResponse>& replies);
  static absl::Status Handle(const v1::WhoAmIRequest& request, UnaryReply<v1::TokenInfo>& reply);
  absl::Status Handle(const v1::AddTokenRequest& request, UnaryReply<v1::AddTokenResponse>& reply);
  absl::Status Handle(const v1::ListTokensRequest& request,
                      UnaryReply<v1::ListTokensResponse>& reply);
  absl::Status Handle(const v1::RevokeTokenRequest& request, UnaryReply<v1::TokenInfo>& reply);

  ServiceStats Stats() const;

 private:
  // The parts that only a server with a data folder has.
  struct StoredExperiments {
    StoredExperiments(const Job::Dependencies& dependencies, HeartbeatFile& heartbeat,
                      Executor& executor);

    const ExperimentStore& store;
    const OutcomeSummarizer summarizer;
    ResultReader results;
    Lifecycle lifecycle;
  };

  // Fails if the request asks by its id for a stored experiment that the caller does not control.
  absl::Status CheckMayBorrow(const Caller& caller, const v1::BorrowRequest& request) const;

  // Each member may use those before it.
  const ServerLimits limits_;
  Storage* const storage_;
  TokenStore& tokens_;
  Log& log_;
  const std::shared_ptr<DocumentConverter> documents_;
  std::atomic<int64_t> unstored_runs_ = 0;  // Counted only if there is a store.
  WorkCounters counters_;
  MemoryGuard memory_;
  CallRegistry calls_;
  WorkerPool workers_;
  const Planner planner_;
  ExperimentRegistry experiments_;
  WorkHandler work_handler_;
  std::optional<StoredExperiments> stored_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_SERVICE_SERVICE_H_
