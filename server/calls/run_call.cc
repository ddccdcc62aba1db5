// The Run and Watch RPCs.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"
#include "server/calls/experiment_stream.h"
#include "server/calls/handlers.h"
#include "server/convert/results_to_proto.h"
#include "server/jobs/lifecycle.h"
#include "server/results/result_reader.h"

namespace manyrun::server {
namespace {

constexpr std::chrono::seconds kLongestWithoutBorrower(30);

// Runs an experiment without storing it. A slow reader slows the experiment (backpressure).
class UnstoredFeed final : public Feed {
 public:
  UnstoredFeed(ExperimentRegistry& registry, const std::shared_ptr<const PlannedSpec>& planned,
               const v1::RunRequest& request, const Caller& caller)
      : statistics_only_(request.statistics_only()),
        live_(registry.Start({.id = NewExperimentId(),
                              .submitter = caller.name,
                              .planned = planned,
                              .delivery = statistics_only_ && !registry.counts_outcomes()
                                              ? Experiment::kStatisticsOnly
                                              : Experiment::kWithOutcomes,
                              .spreads = WantsSpreads(request, planned->plan->scenarios.size())})) {
  }

  absl::Status FillHeader(v1::Header& header) override {
    HeaderToProto(live_->plan(), header);
    header.set_id(live_->id());
    return absl::OkStatus();
  }

  absl::StatusOr<Update> Await(std::chrono::nanoseconds timeout) override {
    if (live_->spec().has_external()) FailIfDeserted();
    Update update{
        .position = position_, .ended = live_->study().Await(timeout), .live = live_.share()};
    update.blocks = live_->TakeOutcomes();
    if (statistics_only_) update.blocks.clear();
    for (const OutcomeBlock& block : update.blocks) position_ += block.size();
    return update;
  }

  v1::Progress Progress() override { return live_->progress(); }

  absl::Status ReadResult(const FragmentSink& sink) override {
    return live_->ConvertResult(live_->Finish(), [&](v1::Result& fragment, bool last) {
      if (last) *fragment.mutable_provenance()->mutable_spec() = live_->spec();
      return sink(fragment, last);
    });
  }

 private:
  // Nothing but a borrower can run an external model.
  void FailIfDeserted() {
    const auto now = std::chrono::steady_clock::now();
    if (live_->external_borrowers() > 0) last_borrowed_ = now;
    if (now - last_borrowed_ < kLongestWithoutBorrower) return;
    live_->Fail(absl::AbortedError("no client is running this experiment's function"));
  }

  const bool statistics_only_;
  const ExperimentRegistry::Owner live_;
  int64_t position_ = 0;
  std::chrono::steady_clock::time_point last_borrowed_ = std::chrono::steady_clock::now();
};

// Follows a stored experiment. Outcomes are read from the store, never from the running experiment,
// so a client never sees one that a crash of the server could then lose.
class StoredFeed final : public Feed {
 public:
  StoredFeed(const Lifecycle& lifecycle, const ExperimentStore& store, ResultReader& results,
             ExperimentStatus current, const v1::WatchRequest& request, CallContext& call)
      : lifecycle_(lifecycle),
        store_(store),
        results_(results),
        call_(call),
        request_(request),
        next_(request.statistics_only() ? std::numeric_limits<int64_t>::max() : request.cursor()) {
    SetStatus(std::move(current));
  }

  ~StoredFeed() override { SetStatus({}); }

  absl::Status FillHeader(v1::Header& header) override {
    MANYRUN_RETURN_IF_ERROR(store_.ReadHeader(status_.entry.number, header));
    with_spreads_ = WantsSpreads(request_, header.scenarios_size());
    return absl::OkStatus();
  }

  absl::StatusOr<Update> Await(std::chrono::nanoseconds timeout) override {
    if (!status_.is_over() && status_.job != nullptr) {
      status_.run = status_.job->Await(next_, timeout);
      status_.entry.outcomes = status_.run.outcomes;
    }
    // Read the store again before ending: the experiment may have been extended while a slow reader
    // caught up.
    if (next_ >= status_.entry.outcomes &&
        (status_.job == nullptr || status_.run.stage == Job::Stage::kOver)) {
      MANYRUN_LET(current, lifecycle_.GetStatus(status_.entry.id, request_.revision()));
      SetStatus(std::move(current));
    }
    const bool ended = status_.is_over() && next_ >= status_.entry.outcomes;
    Update update{.position = next_,
                  .ended = ended,
                  // Moved out, so that a slow reader does not keep a finished experiment in memory.
                  .live = std::move(status_.run.live),
                  .watchers = status_.job != nullptr ? status_.job->watchers().load() : 1};
    if (next_ < status_.entry.outcomes) {
      MANYRUN_LET(blocks, store_.ReadOutcomes(status_.entry, update.position));
      update.blocks = std::move(blocks);
      next_ = update.position;
      for (const OutcomeBlock& block : update.blocks) next_ += block.size();
    }
    return update;
  }

  v1::Progress Progress() override { return lifecycle_.Refresh(status_).Info().progress(); }

  absl::Status ReadResult(const FragmentSink& sink) override {
    return results_.Read(status_, with_spreads_, call_, sink);
  }

 private:
  void SetStatus(ExperimentStatus current) {
    if (status_.job != nullptr) --status_.job->watchers();
    status_ = std::move(current);
    if (status_.job != nullptr) ++status_.job->watchers();
  }

  const Lifecycle& lifecycle_;
  const ExperimentStore& store_;
  ResultReader& results_;
  CallContext& call_;
  const v1::WatchRequest& request_;
  bool with_spreads_ = true;
  int64_t next_;  // The position of the first outcome that has not been read.
  ExperimentStatus status_;
};

absl::Status StreamStored(const Lifecycle& lifecycle, const ExperimentStore& store,
                          ResultReader& results, const v1::WatchRequest& request, bool in_fragments,
                          ReplyStream<v1::RunResponse>& replies) {
  MANYRUN_LET(current, lifecycle.GetStatus(request.id(), request.revision()));
  // An unfinished experiment may be recomputing outcomes that were lost in a power cut, so a cursor
  // past its end is valid.
  const int64_t last =
      current.is_over() ? current.entry.outcomes : std::numeric_limits<int64_t>::max();
  if (std::cmp_greater(request.cursor(), last)) {
    return absl::OutOfRangeError(absl::StrCat("cursor: ", request.cursor(), " is past the ",
                                              current.entry.outcomes, " outcomes that there are"));
  }
  StoredFeed feed(lifecycle, store, results, std::move(current), request, replies);
  return StreamExperiment(feed, request.cursor(), in_fragments, replies);
}

}  // namespace

absl::Status HandleUnstoredRun(const Planner& planner, ExperimentRegistry& registry,
                               v1::RunRequest request, ReplyStream<v1::RunResponse>& replies) {
  if (request.spec().has_external() && request.spec().external().metrics().empty())
    return absl::InvalidArgumentError("external.metrics: there must be at least one");
  MANYRUN_LET(planned, planner.PrepareOrReject(std::move(*request.mutable_spec()), replies));
  UnstoredFeed feed(registry, planned, request, replies.caller());
  return StreamExperiment(feed, 0, request.in_fragments(), replies);
}

absl::Status HandleStoredRun(const Planner& planner, Lifecycle& lifecycle,
                             const ExperimentStore& store, ResultReader& results,
                             v1::RunRequest request, ReplyStream<v1::RunResponse>& replies) {
  MANYRUN_LET(planned, planner.PrepareOrReject(std::move(*request.mutable_spec()), replies));
  MANYRUN_LET(id, lifecycle.Submit(replies.caller(), std::move(planned)));
  v1::WatchRequest watch;
  watch.set_id(id);
  watch.set_statistics_only(request.statistics_only());
  if (request.has_spread_limit()) watch.set_spread_limit(request.spread_limit());
  absl::Status status =
      StreamStored(lifecycle, store, results, watch, request.in_fragments(), replies);
  // Losing the client, or its token, cancels the experiment, unless the result was sent: the client
  // may then already have extended it.
  const absl::Status reason = replies.reason();
  if (!status.ok() && (absl::IsCancelled(reason) || absl::IsUnauthenticated(reason)))
    lifecycle.Cancel(replies.caller(), id).status().IgnoreError();
  return status;
}

absl::Status HandleWatch(const Lifecycle& lifecycle, const ExperimentStore& store,
                         ResultReader& results, const v1::WatchRequest& request,
                         ReplyStream<v1::RunResponse>& replies) {
  return StreamStored(lifecycle, store, results, request, /*in_fragments=*/false, replies);
}

}  // namespace manyrun::server
