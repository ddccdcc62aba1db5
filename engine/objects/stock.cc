#include "engine/objects/stock.h"

namespace manyrun {

void Stock::WriteTrace(TraceKind kind, const Process& process, double amount) {
  scheduler_.Trace(kind, &process, name, amount);
  Changed();
}

void Stock::NoteQueueChange(int change) {
  queue_.NoteChange(scheduler_.now(), queue_.length() - change);
  if (queue_.is_watched()) conditions_.Changed(watchers(), static_cast<Observable*>(this));
}

void Stock::Withdraw(Claim& claim) {
  ClaimList::Remove(claim);
  if (claim.purpose == Claim::Purpose::kPut) return;
  queue_.CountUnserved(scheduler_.now() - claim.process->since);
  if (queue_.Remove()) NoteQueueChange(-1);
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
  queue_.Restart(now, WaitedSoFar(now));
}

void Stock::Report(const ReportWindow& window, MetricWriter& writer) const {
  level_.Report(window, writer);
  writer.Add("wait.mean", waits_.mean());
  writer.Add("wait.max", waits_.max());
  queue_.Report(window, waits_.sum() + WaitedSoFar(window.end), writer);
}

}  // namespace manyrun
