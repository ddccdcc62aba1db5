#include "server/calls/experiment_stream.h"

#include <algorithm>
#include <ctime>

#include "proto/status_macros.h"
#include "server/calls/snapshot_schedule.h"
#include "server/convert/results_to_proto.h"

namespace manyrun::server {
namespace {

constexpr auto kProgressInterval = std::chrono::milliseconds(100);
constexpr size_t kNumbersPerBatch = 16 * 1024;  // Small enough to stay in the CPU's cache.

// Unlike wall-clock time, this excludes time spent waiting for a slow reader.
std::chrono::nanoseconds ThreadCpuTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

class StreamWriter {
 public:
  StreamWriter(Feed& feed, int64_t cursor, ReplyStream<v1::RunResponse>& replies)
      : feed_(feed), cursor_(cursor), replies_(replies) {}

  absl::Status Stream(bool in_fragments) {
    MANYRUN_RETURN_IF_ERROR(SendHeader());
    while (!replies_.abandoned()) {
      MANYRUN_LET(update, feed_.Await(std::min(progress_due_, snapshot_due_) - Clock::now()));
      SendOutcomes(update);
      if (update.ended) return SendResult(in_fragments);
      // The snapshot goes first, so that a client that leaves on seeing progress has figures to
      // show.
      if (Clock::now() >= snapshot_due_) SendSnapshot(update);
      if (Clock::now() >= progress_due_) SendProgress();
    }
    return replies_.reason();
  }

 private:
  using Clock = std::chrono::steady_clock;

  absl::Status SendHeader() {
    v1::RunResponse reply;
    v1::Header& header = *reply.mutable_header();
    MANYRUN_RETURN_IF_ERROR(feed_.FillHeader(header));
    int64_t metrics = 0;
    for (const v1::ScenarioHeader& scenario : header.scenarios()) {
      metrics += header.metric_lists(scenario.metric_list()).names_size();
    }
    snapshot_due_ = start_ + TimeToFirstSnapshot(metrics);
    replies_.Send(reply);
    return absl::OkStatus();
  }

  void SendOutcomes(const Feed::Update& update) {
    constexpr size_t kFixedColumns = 5;
    v1::OutcomeBatch& batch = *outcomes_.mutable_outcomes();
    const auto flush = [&] {
      batch.set_position(cursor_ - batch.scenario_size());
      replies_.Send(outcomes_);
      batch.Clear();
    };
    int64_t position = update.position;
    for (const OutcomeBlock& block : update.blocks) {
      const int64_t rows = block.size();
      const int64_t rows_per_batch =
          kNumbersPerBatch / (kFixedColumns + block.metrics.size() / rows) + 1;
      while (cursor_ < position + rows) {
        const int64_t row = cursor_ - position;
        const int64_t end = std::min(row + rows_per_batch, rows);
        AppendOutcomes(block, row, end, batch);
        cursor_ += end - row;
        if (kFixedColumns * batch.scenario_size() + batch.values_size() >= kNumbersPerBatch)
          flush();
      }
      position += rows;
    }
    if (batch.scenario_size() > 0) flush();
  }

  void SendProgress() {
    v1::RunResponse reply;
    *reply.mutable_progress() = feed_.Progress();
    replies_.Send(reply);
    progress_due_ = Clock::now() + kProgressInterval;
  }

  void SendSnapshot(const Feed::Update& update) {
    const std::chrono::nanoseconds cpu_before = ThreadCpuTime();
    // If the experiment has ended, its result is being stored, and a snapshot would only delay
    // that.
    if (update.live != nullptr && !update.live->study().Await({})) {
      const StudyResult snapshot = update.live->study().Snapshot();
      if (const int64_t replications = ReplicationsOf(snapshot);
          replications > snapshot_replications_) {
        snapshot_replications_ = replications;
        update.live->ConvertResult(snapshot, SinkInto(replies_, &v1::RunResponse::mutable_snapshot))
            .IgnoreError();
      }
    }
    const Clock::time_point now = Clock::now();
    snapshot_due_ =
        now + TimeToNextSnapshot(now - start_, update.watchers * (ThreadCpuTime() - cpu_before));
  }

  absl::Status SendResult(bool in_fragments) {
    const FragmentSink result = SinkInto(replies_, &v1::RunResponse::mutable_result);
    const FragmentSink separate_fragment = SinkInto(replies_, &v1::RunResponse::mutable_fragment);
    return feed_.ReadResult([&](v1::Result& fragment, bool last) {
      return in_fragments && !last ? separate_fragment(fragment, /*last=*/true)
                                   : result(fragment, last);
    });
  }

  Feed& feed_;
  int64_t cursor_;
  ReplyStream<v1::RunResponse>& replies_;
  v1::RunResponse outcomes_;  // Reused, to avoid allocating for each batch.

  const Clock::time_point start_ = Clock::now();
  Clock::time_point snapshot_due_;
  Clock::time_point progress_due_ = start_ + TimeToFirstSnapshot(0);
  int64_t snapshot_replications_ = -1;  // How many replications the last snapshot covered.
};

}  // namespace

absl::Status StreamExperiment(Feed& feed, int64_t cursor, bool in_fragments,
                              ReplyStream<v1::RunResponse>& replies) {
  return StreamWriter(feed, cursor, replies).Stream(in_fragments);
}

}  // namespace manyrun::server
