// Submit, Get, List, Cancel, Delete and Backup.

#include <algorithm>
#include <chrono>
#include <limits>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"
#include "server/calls.h"
#include "server/digest.h"
#include "server/follow.h"
#include "server/lifecycle.h"
#include "server/records.h"
#include "server/results_to_proto.h"
#include "server/stored_result.h"

namespace manyrun::server {
namespace {

constexpr size_t kMaxRequestIdBytes = 200;
constexpr uint32_t kDefaultPageSize = 100;
constexpr uint32_t kMaxPageSize = 1000;
// So many that a slip of the hand is most unlikely to name another experiment.
constexpr size_t kFewestDigitsToDelete = 8;
constexpr int kMaxIdsToDelete = 10'000;

}  // namespace

absl::Status CheckHasStore(const Host& host) {
  if (host.lifecycle != nullptr) return absl::OkStatus();
  return absl::FailedPreconditionError("this server has no data folder, so it stores nothing");
}

absl::Status ReplyWithInfo(const Host& host, const std::string& id,
                           Reply<v1::ExperimentInfo>& reply) {
  MANYRUN_LET(sighting, host.lifecycle->Look(id));
  reply.message = sighting.Info();
  return absl::OkStatus();
}

absl::Status Handle(Host& host, v1::SubmitRequest request, Reply<v1::ExperimentInfo>& reply) {
  MANYRUN_RETURN_IF_ERROR(CheckHasStore(host));
  const std::string& request_id = request.request_id();
  if (request_id.size() > kMaxRequestIdBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("request_id: it must be at most ", kMaxRequestIdBytes, " bytes long"));
  }
  const std::string digest = request_id.empty() ? "" : Digest(CanonicalBytes(request.spec()));
  MANYRUN_LET(earlier, host.lifecycle->FindRequest(request_id, digest));
  if (earlier) return ReplyWithInfo(host, earlier->id, reply);
  MANYRUN_LET(planned, host.planner.Prepare(std::move(*request.mutable_spec()), reply));
  MANYRUN_LET(id, host.lifecycle->Submit(std::move(planned), request_id, digest));
  return ReplyWithInfo(host, id, reply);
}

absl::Status Handle(Host& host, const v1::GetRequest& request,
                    ReplyStream<v1::GetResponse>& replies) {
  MANYRUN_RETURN_IF_ERROR(CheckHasStore(host));
  MANYRUN_LET(sighting, host.lifecycle->Look(request.id(), request.revision()));
  v1::GetResponse reply;
  *reply.mutable_info() = sighting.Info();
  replies.Send(reply);
  const Store& store = host.lifecycle->store();
  v1::Header header;
  if (request.has_spread_limit()) {
    MANYRUN_RETURN_IF_ERROR(store.ReadHeader(sighting.entry.number, header));
  }
  return DescribeStored(host, sighting, WantsSpreads(request, header.scenarios_size()), replies,
                        SinkInto(replies, &v1::GetResponse::mutable_result));
}

absl::Status Handle(Host& host, const v1::ListRequest& request, Reply<v1::ListResponse>& reply) {
  MANYRUN_RETURN_IF_ERROR(CheckHasStore(host));
  int64_t below = std::numeric_limits<int64_t>::max();
  if (!request.page_token().empty() && !absl::SimpleAtoi(request.page_token(), &below)) {
    return absl::InvalidArgumentError("page_token: it is not one that List gave");
  }
  const uint32_t size =
      request.page_size() == 0 ? kDefaultPageSize : std::min(request.page_size(), kMaxPageSize);
  MANYRUN_LET(sightings, host.lifecycle->List(below, size + 1));
  if (sightings.size() > size) {
    sightings.pop_back();
    reply.message.set_next_page_token(absl::StrCat(sightings.back().entry.number));
  }
  for (const Sighting& sighting : sightings) *reply.message.add_experiments() = sighting.Info();
  return absl::OkStatus();
}

absl::Status Handle(Host& host, const v1::CancelRequest& request,
                    Reply<v1::ExperimentInfo>& reply) {
  MANYRUN_RETURN_IF_ERROR(CheckHasStore(host));
  MANYRUN_LET(job, host.lifecycle->Cancel(request.id()));
  if (job == nullptr) return ReplyWithInfo(host, request.id(), reply);
  MANYRUN_RETURN_IF_ERROR(job->AwaitEnd(reply));
  // If it halted on the way, this ends it.
  if (!job->Await().halt.ok()) MANYRUN_RETURN_IF_ERROR(host.lifecycle->Cancel(job->id()).status());
  return ReplyWithInfo(host, job->id(), reply);
}

absl::Status Handle(Host& host, const v1::DeleteRequest& request,
                    Reply<v1::DeleteResponse>& reply) {
  MANYRUN_RETURN_IF_ERROR(CheckHasStore(host));
  if (request.ids_size() > kMaxIdsToDelete) {
    return absl::InvalidArgumentError(
        absl::StrCat("ids: give at most ", kMaxIdsToDelete, " at once"));
  }
  std::vector<std::string> prefixes(request.ids().begin(), request.ids().end());
  if (!request.id().empty() || prefixes.empty()) prefixes.insert(prefixes.begin(), request.id());
  for (const std::string& prefix : prefixes) {
    if (prefix.empty() || prefix.size() >= kFewestDigitsToDelete) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("id: '", prefix, "' is too short to delete by; give at least its first ",
                     kFewestDigitsToDelete, " digits"));
  }
  MANYRUN_LET(ids, host.lifecycle->Delete(prefixes));
  reply.message.set_id(ids.front());
  for (const std::string& id : ids) reply.message.add_ids(id);
  return absl::OkStatus();
}

absl::Status Handle(Host& host, const v1::BackupRequest& /*request*/,
                    ReplyStream<v1::BackupResponse>& replies) {
  MANYRUN_RETURN_IF_ERROR(CheckHasStore(host));
  v1::BackupResponse reply;
  return host.lifecycle->store().Copy([&](const std::string& bytes) {
    reply.set_data(bytes);
    replies.Send(reply);
    return replies.reason();
  });
}

}  // namespace manyrun::server
