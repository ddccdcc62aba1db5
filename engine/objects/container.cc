#include "engine/objects/container.h"

#include "engine/replication/model_error.h"

namespace manyrun {

Container::Container(ProcessScheduler& scheduler, Conditions& conditions, double capacity,
                     double initial)
    : Stock(scheduler, conditions, capacity, initial) {
  if (!(capacity >= 0)) Fail("a container's capacity must be 0 or more, but is {}", capacity);
  if (!(initial >= 0 && initial <= capacity)) {
    Fail("a container's initial level must be from 0 to its capacity, {}, but is {}", capacity,
         initial);
  }
}

bool Container::Request(Process& process, Claim::Purpose purpose, double amount, double priority,
                        double timeout) {
  CheckAmount(amount);
  const bool is_put = purpose == Claim::Purpose::kPut;
  QueueOrder& order = OrderOf(purpose);
  if (order.WouldLead(priority) &&
      (is_put ? TryPut(scheduler_, process, amount) : TryGet(scheduler_, process, amount))) {
    if (!is_put) waits_.AddZero();
    Serve();
    return true;
  }
  Claim& claim = Enqueue(scheduler_, process, purpose, timeout);
  claim.quantity = amount;
  order.Add(claim, priority);
  return false;
}

QueueOrder& Container::OrderOf(Claim::Purpose purpose) {
  if (orders_ == nullptr) {
    orders_ = std::make_unique<Orders>(Orders{{puts_, scheduler_}, {gets_, scheduler_}});
  }
  return purpose == Claim::Purpose::kPut ? orders_->puts : orders_->gets;
}

void Container::Withdraw(Claim& claim) {
  if (orders_ != nullptr) OrderOf(claim.purpose).Forget(claim);
  Stock::Withdraw(claim);
}

void Container::SetPriority(Claim& claim, double priority) {
  OrderOf(claim.purpose).SetPriority(claim, priority);
  scheduler_.ServeLater(*this);
}

void Container::Serve() {
  while (true) {
    if (Claim* get = gets_.front(); get && TryGet(scheduler_, *get->process, get->quantity)) {
      if (orders_ != nullptr) orders_->gets.Forget(*get);
      WakeGet(scheduler_, *get);
    } else if (Claim* put = puts_.front();
               put && TryPut(scheduler_, *put->process, put->quantity)) {
      if (orders_ != nullptr) orders_->puts.Forget(*put);
      Wake(scheduler_, *put, /*is_full=*/false);
    } else {
      return;
    }
  }
}

void Container::CheckAmountSlowPath(double amount) const {
  if (!(amount >= 0 && amount < kInfinity)) {
    Fail("an amount must be finite and 0 or more, but is {}", amount);
  }
  if (amount * kRoundingTolerance > capacity_) {
    Fail("the amount {} is more than `{}` can hold, which is {}", amount, name, capacity_);
  }
}

}  // namespace manyrun
