// What each RPC does, apart from gRPC. Each blocks its thread until the call is over, and returns
// soon after the call is abandoned.

#ifndef MANYRUN_SERVER_CALLS_H_
#define MANYRUN_SERVER_CALLS_H_

#include <functional>
#include <string>

#include "absl/status/status.h"
#include "manyrun/v1/cluster.pb.h"
#include "manyrun/v1/service.pb.h"
#include "server/host.h"
#include "server/reply_stream.h"

namespace manyrun::server {

// The reply of a call that has just one.
template <typename Response>
struct Reply : Call {
  Response message;
};

// Those that have a spec take the request over.
absl::Status Handle(Host& host, v1::RunRequest request, ReplyStream<v1::RunResponse>& replies);
absl::Status Handle(Host& host, v1::ValidateRequest request,
                    ReplyStream<v1::ValidateResponse>& replies);
absl::Status Handle(Host& host, v1::TraceRequest request, ReplyStream<v1::TraceResponse>& replies);
absl::Status Handle(Host& host, const v1::WorkRequest& request,
                    ReplyStream<v1::WorkResponse>& replies);

// `read` gives the next request, and returns false after the last.
absl::Status HandleBorrow(Host& host, const std::function<bool(v1::BorrowRequest&)>& read,
                          ReplyStream<v1::BorrowResponse>& replies);

// The rest need a store.
absl::Status CheckHasStore(const Host& host);
absl::Status ReplyWithInfo(const Host& host, const std::string& id,
                           Reply<v1::ExperimentInfo>& reply);

absl::Status Handle(Host& host, v1::SubmitRequest request, Reply<v1::ExperimentInfo>& reply);
absl::Status Handle(Host& host, const v1::WatchRequest& request,
                    ReplyStream<v1::RunResponse>& replies);
absl::Status Handle(Host& host, const v1::GetRequest& request,
                    ReplyStream<v1::GetResponse>& replies);
absl::Status Handle(Host& host, const v1::ListRequest& request, Reply<v1::ListResponse>& reply);
absl::Status Handle(Host& host, const v1::CancelRequest& request, Reply<v1::ExperimentInfo>& reply);
absl::Status Handle(Host& host, const v1::DeleteRequest& request, Reply<v1::DeleteResponse>& reply);
absl::Status Handle(Host& host, const v1::BackupRequest& request,
                    ReplyStream<v1::BackupResponse>& replies);
absl::Status Handle(Host& host, const v1::ExtendRequest& request, Reply<v1::ExperimentInfo>& reply);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CALLS_H_
