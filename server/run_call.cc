// Run and Watch.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"
#include "server/calls.h"
#include "server/follow.h"
#include "server/lifecycle.h"
#include "server/results_to_proto.h"
#include "server/stored_result.h"

namespace manyrun::server {
namespace {

// An experiment that is not stored, and so runs no faster than it is read.
class DirectFeed final : public Feed {
 public:
  DirectFeed(Host& host, const std::shared_ptr<const PlannedSpec>& planned,
             const v1::RunRequest& request)
      : statistics_only_(request.statistics_only()),
        live_(host,
              {.id = NewExperimentId(),
               .planned = planned,
               .delivery = statistics_only_ && !host.counts_outcomes ? Experiment::kStatisticsOnly
                                                                     : Experiment::kWithOutcomes,
               .spreads = WantsSpreads(request, planned->plan->scenarios.size())}) {}

  absl::Status FillHeader(v1::Header& header) override {
    HeaderToProto(live_->plan(), header);
    header.set_id(live_->id());
    return absl::OkStatus();
  }

  absl::StatusOr<News> Await(std::chrono::nanoseconds timeout) override {
    News news{
        .position = position_, .ended = live_->experiment().Await(timeout), .live = live_.share()};
    news.blocks = live_->TakeOutcomes();
    if (statistics_only_) news.blocks.clear();
    for (const OutcomeBlock& block : news.blocks) position_ += block.size();
    return news;
  }

  v1::Progress Progress() override { return live_->progress(); }

  absl::Status Describe(const FragmentSink& sink) override {
    return live_->Describe(live_->Finish(), [&](v1::Result& fragment, bool last) {
      if (last) *fragment.mutable_provenance()->mutable_spec() = live_->spec();
      return sink(fragment, last);
    });
  }

 private:
  const bool statistics_only_;
  const LiveExperiment::Owner live_;
  int64_t position_ = 0;
};

// Outcomes come from the store alone, so none is ever streamed and then lost.
class StoredFeed final : public Feed {
 public:
  StoredFeed(Host& host, Sighting sighting, const v1::WatchRequest& request, Call& call)
      : host_(host),
        lifecycle_(*host.lifecycle),
        call_(call),
        request_(request),
        next_(request.statistics_only() ? std::numeric_limits<int64_t>::max() : request.cursor()) {
    See(std::move(sighting));
  }

  ~StoredFeed() override { See({}); }

  absl::Status FillHeader(v1::Header& header) override {
    MANYRUN_RETURN_IF_ERROR(lifecycle_.store().ReadHeader(sighting_.entry.number, header));
    with_spreads_ = WantsSpreads(request_, header.scenarios_size());
    return absl::OkStatus();
  }

  absl::StatusOr<News> Await(std::chrono::nanoseconds timeout) override {
    if (!sighting_.is_over() && sighting_.job != nullptr) {
      sighting_.view = sighting_.job->Await(next_, timeout);
      sighting_.entry.outcomes = sighting_.view.outcomes;
    }
    // Look again before the end too: a slow reader may have missed an extension.
    if (next_ >= sighting_.entry.outcomes &&
        (sighting_.job == nullptr || sighting_.view.phase == Job::Phase::kOver)) {
      MANYRUN_LET(sighting, lifecycle_.Look(sighting_.entry.id, request_.revision()));
      See(std::move(sighting));
    }
    const bool ended = sighting_.view.result != nullptr
                           ? next_ >= sighting_.view.outcomes
                           : sighting_.is_over() && next_ >= sighting_.entry.outcomes;
    News news{.position = next_,
              .ended = ended,
              .live = sighting_.view.live,
              .watchers = sighting_.job != nullptr ? sighting_.job->watchers().load() : 1};
    // A slow reader must not keep an experiment in memory, unless it is reading that.
    if (!ended) {
      sighting_.view.live = nullptr;
      sighting_.view.result = nullptr;
    }
    if (next_ < sighting_.entry.outcomes) {
      MANYRUN_LET(blocks, lifecycle_.store().ReadOutcomes(sighting_.entry, news.position));
      news.blocks = std::move(blocks);
      next_ = news.position;
      for (const OutcomeBlock& block : news.blocks) next_ += block.size();
    }
    return news;
  }

  v1::Progress Progress() override { return lifecycle_.Refresh(sighting_).Info().progress(); }

  absl::Status Describe(const FragmentSink& sink) override {
    const Store& store = lifecycle_.store();
    return sighting_.view.result != nullptr
               ? DescribeWhileStoring(store, sighting_, with_spreads_, call_, sink)
               : DescribeStored(host_, sighting_, with_spreads_, call_, sink);
  }

 private:
  void See(Sighting sighting) {
    if (sighting_.job != nullptr) --sighting_.job->watchers();
    sighting_ = std::move(sighting);
    if (sighting_.job != nullptr) ++sighting_.job->watchers();
  }

  Host& host_;
  const Lifecycle& lifecycle_;
  Call& call_;
  const v1::WatchRequest& request_;
  bool with_spreads_ = true;
  int64_t next_;  // The position of the first outcome that has not been read.
  Sighting sighting_;
};

absl::Status FollowStored(Host& host, const v1::WatchRequest& request, bool in_fragments,
                          ReplyStream<v1::RunResponse>& replies) {
  MANYRUN_RETURN_IF_ERROR(CheckHasStore(host));
  MANYRUN_LET(sighting, host.lifecycle->Look(request.id(), request.revision()));
  // One that has not ended may be making up outcomes that a power cut took.
  const int64_t last =
      sighting.is_over() ? sighting.entry.outcomes : std::numeric_limits<int64_t>::max();
  if (std::cmp_greater(request.cursor(), last)) {
    return absl::OutOfRangeError(absl::StrCat("cursor: ", request.cursor(), " is past the ",
                                              sighting.entry.outcomes, " outcomes that there are"));
  }
  StoredFeed feed(host, std::move(sighting), request, replies);
  return Follow(feed, request.cursor(), in_fragments, replies);
}

}  // namespace

absl::Status Handle(Host& host, v1::RunRequest request, ReplyStream<v1::RunResponse>& replies) {
  MANYRUN_LET(planned, host.planner.PrepareOrReject(std::move(*request.mutable_spec()), replies));
  if (host.lifecycle == nullptr) {
    DirectFeed feed(host, planned, request);
    return Follow(feed, 0, request.in_fragments(), replies);
  }
  MANYRUN_LET(id, host.lifecycle->Submit(std::move(planned)));
  v1::WatchRequest watch;
  watch.set_id(id);
  watch.set_statistics_only(request.statistics_only());
  if (request.has_spread_limit()) watch.set_spread_limit(request.spread_limit());
  absl::Status status = FollowStored(host, watch, request.in_fragments(), replies);
  // One who leaves with the result in hand may already have extended the experiment.
  if (!status.ok() && absl::IsCancelled(replies.reason()))
    host.lifecycle->Cancel(id).status().IgnoreError();
  return status;
}

absl::Status Handle(Host& host, const v1::WatchRequest& request,
                    ReplyStream<v1::RunResponse>& replies) {
  return FollowStored(host, request, /*in_fragments=*/false, replies);
}

}  // namespace manyrun::server
