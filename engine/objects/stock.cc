#include "engine/objects/stock.h"

#include <utility>

namespace manyrun {

void Stock::WriteTrace(TraceKind kind, const Process& process, double amount) {
  scheduler_.Trace(kind, &process, name, amount);
  Changed();
}

void Stock::NoteQueueChange(int change) {
  if (shared_ != nullptr) shared_->CatchUp(*this, own_queue_length() - change);
  queue_.NoteChange(scheduler_.now(), queue_length() - change);
  if (is_queue_read_) NotifyQueueReaders();
}

void Stock::NotifyQueueReaders() {
  conditions_.Changed(watchers(), static_cast<Observable*>(this));
}

void Stock::WatchQueue() {
  queue_.Watch();
  if (!std::exchange(is_queue_read_, true) && shared_ != nullptr) shared_->NoteQueueRead(*this);
}

void Stock::Withdraw(Claim& claim) {
  ClaimList::Remove(claim);
  if (claim.purpose == Claim::Purpose::kPut) return;
  if (shared_ != nullptr) shared_->CatchUp(*this, own_queue_length());
  queue_.CountUnserved(scheduler_.now() - claim.process->since);
  if (queue_.Remove()) NoteQueueChange(-1);
}

// The waits are added in order of arrival, however the gets are queued.
double Stock::WaitedSoFar(double now) const {
  if (shared_ == nullptr) return WaitedIn(gets_, now);
  if (gets_.empty()) return shared_->WaitedSoFar(now);
  double waited = 0;
  const Claim* own = gets_.front();
  const Claim* shared = shared_->gets().front();
  while (own != nullptr || shared != nullptr) {
    if (shared == nullptr || (own != nullptr && own->serial_of_get < shared->serial_of_get)) {
      waited += now - std::exchange(own, gets_.After(*own))->process->since;
    } else {
      waited += now - std::exchange(shared, shared_->gets().After(*shared))->process->since;
    }
  }
  return waited;
}

double Stock::WaitedIn(const ClaimList& queue, double now) {
  double waited = 0;
  for (const Claim* get = queue.front(); get != nullptr; get = queue.After(*get)) {
    waited += now - get->process->since;
  }
  return waited;
}

void Stock::TraceGauges() {
  scheduler_.WriteTrace(TraceKind::kGauge, nullptr, name, level(), "level");
}

void Stock::Restart(double now) {
  level_.Restart(now);
  waits_ = {};
  if (shared_ != nullptr) shared_->CatchUp(*this, own_queue_length());
  queue_.Restart(now, WaitedSoFar(now));
}

void Stock::Report(const ReportWindow& window, MetricWriter& writer) const {
  level_.Report(window, writer);
  writer.Add("wait.mean", waits_.mean());
  writer.Add("wait.max", waits_.max());
  const GetQueueMeter queue =
      shared_ != nullptr ? shared_->MeterOf(*this, own_queue_length()) : queue_;
  queue.Report(window, waits_.sum() + WaitedSoFar(window.end), queue_length(), writer);
}

}  // namespace manyrun
