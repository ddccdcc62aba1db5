// The Submit, Get, List, Cancel, Delete and Backup RPCs.

#include <algorithm>
#include <chrono>
#include <limits>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"
#include "server/base/digest.h"
#include "server/calls/experiment_stream.h"
#include "server/calls/handlers.h"
#include "server/convert/records.h"
#include "server/convert/results_to_proto.h"
#include "server/jobs/lifecycle.h"
#include "server/results/result_reader.h"

namespace manyrun::server {
namespace {

constexpr size_t kMaxRequestIdBytes = 200;
constexpr size_t kMaxSearchBytes = 1000;
constexpr uint32_t kDefaultPageSize = 100;
constexpr uint32_t kMaxPageSize = 1000;
// With this many digits, a typing mistake is very unlikely to match another experiment.
constexpr size_t kMinDigitsToDelete = 8;
constexpr int kMaxIdsToDelete = 10'000;

}  // namespace

absl::Status NoStoreError() {
  return absl::FailedPreconditionError("this server has no data folder, so it stores nothing");
}

absl::Status ReplyWithInfo(const Lifecycle& lifecycle, const std::string& id,
                           UnaryReply<v1::ExperimentInfo>& reply) {
  MANYRUN_LET(current, lifecycle.GetStatus(id));
  reply.message = current.Info();
  return absl::OkStatus();
}

absl::Status HandleSubmit(const Planner& planner, Lifecycle& lifecycle, v1::SubmitRequest request,
                          UnaryReply<v1::ExperimentInfo>& reply) {
  const std::string& request_id = request.request_id();
  if (request_id.size() > kMaxRequestIdBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("request_id: it must be at most ", kMaxRequestIdBytes, " bytes long"));
  }
  if (request.spec().has_external()) {
    return absl::InvalidArgumentError(
        "a function cannot be submitted, as it runs only while its client does; use run");
  }
  const std::string digest = request_id.empty() ? "" : Digest(CanonicalBytes(request.spec()));
  MANYRUN_LET(earlier, lifecycle.FindRequest(reply.caller(), request_id, digest));
  if (earlier) return ReplyWithInfo(lifecycle, earlier->id, reply);
  MANYRUN_LET(planned, planner.Prepare(Planner::AsNew(std::move(*request.mutable_spec())), reply));
  MANYRUN_LET(id, lifecycle.Submit(reply.caller(), std::move(planned), request_id, digest));
  return ReplyWithInfo(lifecycle, id, reply);
}

absl::Status HandleGet(const Lifecycle& lifecycle, const ExperimentStore& store,
                       ResultReader& results, const v1::GetRequest& request,
                       ReplyStream<v1::GetResponse>& replies) {
  MANYRUN_LET(current, lifecycle.GetStatus(request.id(), request.revision()));
  v1::GetResponse reply;
  *reply.mutable_info() = current.Info();
  replies.Send(reply);
  v1::Header header;
  if (request.has_spread_limit()) {
    MANYRUN_RETURN_IF_ERROR(store.ReadHeader(current.entry.number, header));
  }
  return results.Read(current, WantsSpreads(request, header.scenarios_size()), replies,
                      SinkInto(replies, &v1::GetResponse::mutable_result));
}

absl::Status HandleList(const Lifecycle& lifecycle, const v1::ListRequest& request,
                        UnaryReply<v1::ListResponse>& reply) {
  int64_t below = std::numeric_limits<int64_t>::max();
  if (!request.page_token().empty() && !absl::SimpleAtoi(request.page_token(), &below)) {
    return absl::InvalidArgumentError("page_token: it is not one that List gave");
  }
  if (request.search().size() > kMaxSearchBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("search: it must be at most ", kMaxSearchBytes, " bytes long"));
  }
  const uint32_t size =
      request.page_size() == 0 ? kDefaultPageSize : std::min(request.page_size(), kMaxPageSize);
  MANYRUN_LET(statuses, lifecycle.List(below, size + 1, request.search()));
  if (statuses.size() > size) {
    statuses.pop_back();
    reply.message.set_next_page_token(absl::StrCat(statuses.back().entry.number));
  }
  for (const ExperimentStatus& current : statuses)
    *reply.message.add_experiments() = current.Info();
  return absl::OkStatus();
}

absl::Status HandleCancel(Lifecycle& lifecycle, const v1::CancelRequest& request,
                          UnaryReply<v1::ExperimentInfo>& reply) {
  MANYRUN_LET(job, lifecycle.Cancel(reply.caller(), request.id()));
  if (job == nullptr) return ReplyWithInfo(lifecycle, request.id(), reply);
  MANYRUN_RETURN_IF_ERROR(job->AwaitEnd(reply));
  // If the job halted before it could store its end, cancelling again ends the experiment.
  if (!job->Await().halt.ok())
    MANYRUN_RETURN_IF_ERROR(lifecycle.Cancel(reply.caller(), job->id()).status());
  return ReplyWithInfo(lifecycle, job->id(), reply);
}

absl::Status HandleDelete(Lifecycle& lifecycle, const v1::DeleteRequest& request,
                          UnaryReply<v1::DeleteResponse>& reply) {
  if (request.ids_size() > kMaxIdsToDelete) {
    return absl::InvalidArgumentError(
        absl::StrCat("ids: give at most ", kMaxIdsToDelete, " at once"));
  }
  std::vector<std::string> prefixes(request.ids().begin(), request.ids().end());
  if (!request.id().empty() || prefixes.empty()) prefixes.insert(prefixes.begin(), request.id());
  for (const std::string& prefix : prefixes) {
    if (prefix.empty() || prefix.size() >= kMinDigitsToDelete) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("id: '", prefix, "' is too short to delete by; give at least its first ",
                     kMinDigitsToDelete, " digits"));
  }
  MANYRUN_LET(ids, lifecycle.Delete(reply.caller(), prefixes));
  reply.message.set_id(ids.front());
  for (const std::string& id : ids) reply.message.add_ids(id);
  return absl::OkStatus();
}

absl::Status HandleBackup(const ExperimentStore& store, ReplyStream<v1::BackupResponse>& replies) {
  v1::BackupResponse reply;
  return store.Copy([&](const std::string& bytes) {
    reply.set_data(bytes);
    replies.Send(reply);
    return replies.reason();
  });
}

}  // namespace manyrun::server
