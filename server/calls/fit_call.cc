// The Fit RPC.

#include <utility>

#include "proto/status_macros.h"
#include "server/calls/handlers.h"
#include "server/fit/fitting.h"
#include "server/host/thread_slot.h"

namespace manyrun::server {

absl::Status HandleFit(Executor& executor, MemoryGuard& memory, const v1::FitRequest& request,
                       ReplyStream<v1::FitResponse>& replies) {
  const MemoryGuard::Registration registration = memory.Register(replies);
  v1::FitResponse reply;
  {
    ThreadSlot slot(executor);
    const auto may_go_on = [&] {
      slot.YieldIfDue();
      return !replies.abandoned();
    };
    MANYRUN_LET(result, AnswerFit(request, may_go_on));
    *reply.mutable_result() = std::move(result);
  }
  replies.Send(reply);
  return absl::OkStatus();
}

}  // namespace manyrun::server
