// The Log RPC, which replays replications on several threads and streams a log's rows in order.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "server/calls/handlers.h"
#include "server/calls/log_batcher.h"
#include "server/calls/log_queue.h"
#include "server/calls/log_schema.h"
#include "server/calls/replayer.h"
#include "server/convert/clock.h"
#include "server/convert/results_to_proto.h"
#include "server/experiments/external_models.h"

namespace manyrun::server {
namespace {

constexpr size_t kLogBatchBytes = size_t{256} << 10;
// How soon a waiting thread notices cancellation, and how long a row waits for its batch to fill.
constexpr auto kLogPollInterval = std::chrono::milliseconds(50);

// What the threads of one call share.
struct LogJob {
  Executor& executor;
  const PlannedSpec& planned;
  const LogSchema& schema;
  double warmup;
  LogQueue queue;
  std::atomic<bool> is_over = false;
};

// One of those threads.
class LogWorker {
 public:
  explicit LogWorker(LogJob& job)
      : job_(job),
        replayer_(job.executor, *job.planned.plan, job.warmup, job.is_over),
        batcher_(job.schema),
        builder_(job.schema.NewBuilder(std::bind_front(&LogWorker::AddRow, this))),
        sink_{std::bind_front(&LogBuilder::Add, builder_.get()), builder_->kinds()} {}

  void Run() {
    // Short replications are claimed many at a time, so that batches are full.
    for (int64_t count = 1; !job_.is_over && job_.queue.has_unclaimed(); WaitForRoom()) {
      task_ = job_.queue.Claim(count);
      if (task_ == nullptr) continue;
      has_pushed_ = false;
      last_push_ = std::chrono::steady_clock::now();
      const auto [scenario, begin, end] = task_->range;
      for (int64_t replication = begin; replication < end; ++replication) {
        if (!LogReplication(scenario, replication)) return;
        Pause();
      }
      count = has_pushed_ ? std::max<int64_t>(1, count / 2) : 2 * (end - begin);
      Push();
      job_.queue.Finish(*std::exchange(task_, nullptr));
    }
  }

 private:
  // Returns false if the log ends here.
  bool LogReplication(int scenario, int64_t replication) {
    const Plan& plan = *job_.planned.plan;
    batcher_.SetReplication(plan.scenarios[scenario], replication);
    builder_->NextReplication();
    Progress progress = Progress::kPaused;
    do {
      progress = replayer_.Run(
          scenario, replication, &sink_,
          {.on_start = [this] { builder_->StartReplay(); }, .on_pause = [this] { Pause(); }});
      if (progress == Progress::kPaused) return false;
    } while (!builder_->EndReplay());
    if (progress == Progress::kFinished) return true;
    Push();
    v1::LogResponse last;
    *last.mutable_end()->mutable_failure() =
        FailureToProto(plan, replayer_.failure(), job_.planned.spec);
    job_.queue.Push(*task_, std::move(last), 0);
    return false;
  }

  void AddRow(double time, std::span<const LogCell> cells) {
    batcher_.Add(time, cells);
    if (batcher_.bytes() < kLogBatchBytes) return;
    Push();
    // One slice of work can add any number of long rows, so this cannot be left to the next pause.
    WaitForRoom(/*can_give_way=*/false);
  }

  void Push() {
    has_pushed_ = true;
    last_push_ = std::chrono::steady_clock::now();
    if (const size_t bytes = batcher_.bytes(); bytes > 0) {
      v1::LogResponse reply = batcher_.Take();
      if (!job_.is_over) job_.queue.Push(*task_, std::move(reply), bytes);
    }
  }

  void Pause() {
    if (std::chrono::steady_clock::now() - last_push_ >= kLogPollInterval) Push();
    WaitForRoom();
  }

  // The replication that is being read may need this one's memory, and they would then wait for
  // each other for ever. So this one gives way, or if it cannot yet, runs on to where it can.
  void WaitForRoom(bool can_give_way = true) {
    if (job_.queue.HasRoom(task_)) return;
    const auto is_in_the_way = [&] {
      return replayer_.blocks_others() && (task_ == nullptr || !job_.queue.IsBeingRead(*task_));
    };
    if (!can_give_way && is_in_the_way()) return;
    replayer_.slot().ReleaseWhile([&] {
      while (!job_.is_over && !job_.queue.HasRoom(task_, kLogPollInterval)) {
        if (!is_in_the_way()) continue;
        if (!can_give_way) return;
        replayer_.ReleaseMemory();
      }
    });
  }

  LogJob& job_;
  Replayer replayer_;
  LogBatcher batcher_;
  const std::unique_ptr<LogBuilder> builder_;
  const TraceSink sink_;
  LogQueue::Task* task_ = nullptr;
  bool has_pushed_ = false;  // In this task.
  std::chrono::steady_clock::time_point last_push_;
};

void StreamLog(LogJob& job, int64_t threads, ReplyStream<v1::LogResponse>& replies) {
  const auto work = [&] {
    try {
      LogWorker(job).Run();
    } catch (const std::bad_alloc&) {
      replies.Abandon(absl::ResourceExhaustedError("the server ran out of memory for this log"));
    }
  };
  std::vector<std::jthread> workers;
  const absl::Cleanup stop_workers = [&job] { job.is_over = true; };
  try {
    while (std::ssize(workers) < threads) workers.emplace_back(work);
  } catch (const std::system_error&) {
    if (workers.empty()) {
      replies.Abandon(absl::ResourceExhaustedError("the server cannot start another thread"));
    }
  }
  while (!replies.abandoned()) {
    const std::optional<v1::LogResponse> reply = job.queue.Read(kLogPollInterval);
    if (reply) replies.Send(*reply);
    if (reply && reply->has_end()) return;
  }
}

// How many replications each scenario has. Only running it shows where a stopping rule ends.
std::vector<int64_t> CountReplications(Executor& executor, const std::shared_ptr<const Plan>& plan,
                                       double warmup, const CallContext& call) {
  std::vector<int64_t> counts(plan->scenarios.size(), plan->max_replications);
  if (plan->spec.replications) return counts;
  ExperimentOptions options = {.spreads = false};
  if (plan->spec.auto_warmup) options.warmup = WarmupChoice{.length = warmup};
  Experiment experiment(plan, executor, Experiment::kStatisticsOnly, options);
  while (!experiment.Await(kLogPollInterval)) {
    if (call.abandoned()) experiment.Cancel();
  }
  const ExperimentResult result = experiment.Finish();
  std::ranges::transform(result.scenarios, counts.begin(), &ScenarioResult::replications);
  if (result.failure && result.failure->replication) {
    counts[result.failure->scenario] = *result.failure->replication + 1;
  }
  return counts;
}

absl::Status CheckReplications(const v1::LogRequest& request, const Plan& plan) {
  MANYRUN_RETURN_IF_ERROR(CheckRange(request.replications()));
  if (!request.counts().empty() && request.counts_size() != std::ssize(plan.scenarios)) {
    return absl::InvalidArgumentError(absl::StrCat("counts: it must have a number for each of the ",
                                                   plan.scenarios.size(), " scenarios"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status HandleLog(const Planner& planner, const ExperimentStore* store, Executor& executor,
                       MemoryGuard& memory, v1::LogRequest request,
                       ReplyStream<v1::LogResponse>& replies) {
  MANYRUN_RETURN_IF_ERROR(LoadStored(planner, store, request));
  MANYRUN_RETURN_IF_ERROR(CheckCanReplay(request.spec()));
  MANYRUN_LET(prepared, planner.PrepareOrReject(std::move(*request.mutable_spec()), replies));
  MANYRUN_LET(planned, planner.WithScenario(prepared, request.scenario(), replies));
  const Plan& plan = *planned->plan;
  MANYRUN_RETURN_IF_ERROR(CheckReplications(request, plan));
  MANYRUN_LET(chosen, request.scenario().empty() ? -1 : plan.FindScenario(request.scenario()));
  MANYRUN_LET(schema, LogSchema::Find(plan, request.name().empty() ? "requests" : request.name()));
  const auto given = request.has_warmup() ? std::optional(request.warmup()) : std::nullopt;
  MANYRUN_LET(warmup, ChooseWarmup(executor, memory, *prepared->plan, given, replies));

  const MemoryGuard::Registration memory_registration = memory.Register(replies);
  std::vector<int64_t> ends(request.counts().begin(), request.counts().end());
  if (request.has_replications()) {
    ends.assign(plan.scenarios.size(), int64_t{request.replications().last()} + 1);
  }
  if (ends.empty()) ends = CountReplications(executor, planned->plan, warmup, replies);
  std::vector<ReplicationRange> ranges;
  int64_t total = 0;
  for (int scenario = 0; scenario < std::ssize(ends); ++scenario) {
    if ((chosen >= 0 && scenario != chosen) || ends[scenario] == 0) continue;
    // A scenario that fails as it starts may not have got as far as making the log.
    const Scenario& each = plan.scenarios[scenario];
    if (schema.PlacesIn(each) == nullptr && !each.model->startup_error) continue;
    ranges.push_back({scenario, request.replications().first(), ends[scenario]});
    total += ranges.back().end - ranges.back().begin;
  }

  v1::LogResponse first;
  *first.mutable_header() = schema.header();
  if (const auto clock = plan.model->clock()) {
    *first.mutable_header()->mutable_clock() = ClockToProto(*clock);
  }
  replies.Send(first);
  LogJob job = {executor, *planned, schema, warmup, LogQueue(ranges, executor.threads())};
  StreamLog(job, std::min<int64_t>(total, executor.threads()), replies);
  return absl::OkStatus();
}

}  // namespace manyrun::server
