// Measures how many cores of a cluster one server can keep busy.

#include <fmt/core.h>

#include <optional>
#include <string>

#include "bench/throughput/child_server.h"
#include "bench/throughput/studies.h"
#include "manyrun/internal/records.pb.h"
#include "server/base/digest.h"
#include "server/convert/records.h"

namespace manyrun::throughput {
namespace {

// A fake cluster that takes no time. It repays each loan with copies of one real outcome, and
// reports the time that real replications would take, so that loans have a realistic size.
class Replayer {
 public:
  Replayer(ChildServer& worker, const std::string& spec, const v1::Loan& loan, double cost)
      : cost_(cost) {
    v1::WorkRequest request;
    request.set_task(loan.task());
    request.set_spec(spec);
    grpc::ClientContext context;
    v1::WorkResponse reply;
    const auto stream = worker.cluster->Work(&context, request);
    Require(stream->Read(&reply) && server::Unseal(reply.outcomes(), recorded_), "no outcome");
    Require(stream->Finish());
  }

  std::string Repay(const v1::Loan& loan) const {
    internal::Task task;
    Require(server::Unseal(loan.task(), task), "a damaged task");
    internal::TaskOutcomes outcomes;
    *outcomes.mutable_build() = recorded_.build();
    outcomes.set_task_digest(server::Digest(loan.task()));
    outcomes.set_seconds(cost_ * loan.replications());
    for (const internal::Task::Span& span : task.spans()) Fill(span, *outcomes.add_blocks());
    return server::Seal(outcomes);
  }

 private:
  void Fill(const internal::Task::Span& span, internal::Block& block) const {
    const internal::Block& one = recorded_.blocks(0);
    block.set_first_replication(span.first_replication());
    block.mutable_stop_reasons()->assign(span.rows(), one.stop_reasons()[0]);
    block.mutable_end_times()->Resize(span.rows(), one.end_times(0));
    block.mutable_events()->Resize(span.rows(), one.events(0));
    block.mutable_metrics()->Reserve(span.rows() * one.metrics_size());
    for (const double value : one.metrics()) {
      // The values are varied, as identical ones would make the histograms unrealistically cheap.
      for (int64_t row = 0; row < span.rows(); ++row) {
        block.add_metrics(value * (1 + 1e-4 * ((span.first_replication() + row) * 7919 % 1009)));
      }
    }
  }

  internal::TaskOutcomes recorded_;
  double cost_;
};

// Returns how many loans it took.
int64_t ReplayAll(ChildServer& server, ChildServer& worker, double cost, int cores) {
  grpc::ClientContext context;
  const auto stream = server.cluster->Borrow(&context);
  v1::BorrowRequest request;
  request.mutable_demand()->set_loans(2 * cores);
  stream->Write(request);
  std::string spec;
  std::optional<Replayer> replayer;
  int64_t loans = 0;
  for (v1::BorrowResponse reply; stream->Read(&reply) && !reply.has_ended();) {
    Require(!reply.has_refusal(), reply.refusal().reason());
    if (reply.has_spec()) spec = reply.spec().data();
    if (!reply.has_loan()) continue;
    if (!replayer) replayer.emplace(worker, spec, reply.loan(), cost);
    request.mutable_repayment()->set_loan(reply.loan().id());
    request.mutable_repayment()->set_outcomes(replayer->Repay(reply.loan()));
    stream->Write(request);
    ++loans;
  }
  stream->WritesDone();
  Require(stream->Finish());
  return loans;
}

void Measure(const char* name, double until, int timed, int replications, int cores) {
  ChildServer worker({"--no-store", "--threads=1"});
  const double idle = worker.cpu_seconds();
  worker.Run(Workload(name, until, timed), /*statistics_only=*/true);
  const double cost = (worker.cpu_seconds() - idle) / timed;

  ChildServer server({"--no-local-work"});
  const std::string id = server.Submit(Workload(name, until, replications));
  const double cpu_before = server.cpu_seconds();
  const Stopwatch stopwatch;
  const int64_t loans = ReplayAll(server, worker, cost, cores);
  const double seconds = stopwatch.seconds();
  const double cpu = server.cpu_seconds() - cpu_before;
  Require(server.Watch(id, /*statistics_only=*/false) == replications, "outcomes are missing");
  fmt::print("  {:10}{:14.3g}{:12.0f}{:14.0f}{:12.0f}{:20.0f}\n", name, cost, loans / seconds,
             replications / seconds, cost * replications / seconds, cost * replications / cpu);
}

}  // namespace

void MeasureLending(double scale) {
  fmt::print("Lending, with storing\n  {:10}{:>14}{:>12}{:>14}{:>12}{:>20}\n", "", "seconds each",
             "loans/s", "outcomes/s", "cores fed", "per server core");
  Measure("network", 1e5, 1 + 10 * scale, 200'000 * scale, 1000);
  Measure("short", 480.0, 100'000 * scale, 4'000'000 * scale, 16);
}

}  // namespace manyrun::throughput
