// A model says nothing of space, so an entity's place follows from what it does. While it waits for
// a resource, a store or a container, it is in that queue. Otherwise it is at the resource that it
// got last, or if it holds none, in a box for the line that it is at.
//
// The flow follows entities from place to place, but at a store or a container it follows the
// goods: in from where the one who puts them was, and out to where the one who takes them goes. So
// a line of machines with buffers reads as a line, though each machine's process goes in circles.

#include "client/replay/trace_reader.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "client/text/display_text.h"

namespace manyrun::client {
namespace {

using Event = v1::TraceEvent;

std::string Shortened(std::string_view text) {
  constexpr int kMaxCharacters = 120;
  if (text.size() <= kMaxCharacters) return std::string(text);
  const size_t end = OffsetOfCodePoint(text, kMaxCharacters);
  return std::string(text.substr(0, end)) + (end < text.size() ? "…" : "");
}

}  // namespace

void TraceReader::AdvanceTo(double time) {
  if (!(time > now_)) return;
  outline_.queueing.Extend(time, queueing_);
  outline_.alive.Extend(time, std::ssize(entities_));
  now_ = time;
}

void TraceReader::Read(const Event& event) {
  AdvanceTo(event.time());
  if (event.kind() == Event::GAUGE) return ReadGauge(event);
  if (event.kind() != Event::RELEASE && event.kind() != Event::GRANT) handing_over_ = 0;
  if (event.kind() != Event::GRANT) last_grant_ = {};
  if (event.kind() == Event::RUN) return;
  where_ = {outline_.File(event.file()), event.line()};
  if (event.kind() == Event::CHANGE) return ReadCall(event);
  if (event.kind() == Event::SPAWN) return Spawn(event);

  const auto found = entities_.find(event.process());
  if (found == entities_.end()) {
    // The top level is no entity, but it may fill a store.
    if (event.kind() == Event::PUT) StockNamed(event.object());
    return;
  }
  Entity& entity = found->second;
  switch (event.kind()) {
    case Event::WORK:
      return Stay(entity, ChangeKind::kWork, event);
    case Event::WAIT:
      return Wait(entity, event);
    case Event::GRANT:
      return Grant(entity, event);
    case Event::RELEASE:
    case Event::EVICT: {
      const int place = outline_.Object(event.object(), PlaceKind::kResource);
      FreeUnits(entity, place, event.value());
      if (event.kind() == Event::EVICT) return Move(entity, ChangeKind::kEvict, place);
      return Tell(entity, ChangeKind::kRelease, place, event.value());
    }
    case Event::PUT:
    case Event::GET:
      return Transfer(entity, event);
    case Event::TIMEOUT:
      return TimeOut(entity);
    case Event::INTERRUPT:
      return Tell(entity, ChangeKind::kInterrupt, kNoPlace);
    case Event::PRINT:
      return Tell(entity, ChangeKind::kPrint, kNoPlace, 0, event.text());
    case Event::END:
      return End(entity, event);
    default:
      return;
  }
}

void TraceReader::ReadGauge(const Event& event) {
  const std::string& quantity = event.text();
  const double value = event.value();
  // A stock passes for a Level until something is put, taken or waited for.
  const int index = outline_.Object(event.object(),
                                    quantity == "level" ? PlaceKind::kLevel : PlaceKind::kResource);
  Place& place = outline_.places[index];
  if (quantity == "queue") {
    place.has_queue |= value > 0;
    return SetFigure(ChangeKind::kQueueLength, index, value);
  }
  // Busy units are counted from grants, as a resource that is made during the run has no gauges.
  if (quantity == "busy") return;
  if (std::isfinite(value)) {
    place.low = std::min(place.low, value);
    place.high = std::max(place.high, value);
    place.is_whole &= value == std::floor(value);
  }
  SetFigure(quantity == "level" ? ChangeKind::kLevel : ChangeKind::kCapacity, index, value);
}

// The words of a call are "object.method(argument)".
void TraceReader::ReadCall(const Event& event) {
  const std::string& object = event.object();
  if (object.empty() || event.text().size() <= object.size()) return;
  const std::string_view call = std::string_view(event.text()).substr(object.size());
  if (call == ".down()" || call == ".up()") {
    const int place = outline_.Object(object, PlaceKind::kResource);
    occupancies_[place].downs += call == ".down()" ? 1 : -1;
    SetFigure(ChangeKind::kDown, place, static_cast<double>(occupancies_[place].downs));
  } else if (call.starts_with(".hand_over(")) {
    handing_over_ = event.value();
  } else if (call.starts_with(".add(")) {
    const int place = outline_.Object(object, PlaceKind::kCounter);
    if (outline_.places[place].kind == PlaceKind::kCounter) AddToTotal(place, event.value());
  } else if (constexpr std::string_view kSet = ".set("; call.starts_with(kSet)) {
    const int place = outline_.Object(object, PlaceKind::kState);
    if (outline_.places[place].kind != PlaceKind::kState) return;
    SetFigure(ChangeKind::kState, place, 0,
              call.substr(kSet.size(), call.size() - kSet.size() - 1));
  }
}

void TraceReader::Spawn(const Event& event) {
  if (event.process() == 0) return;
  const int source = outline_.OfFunction(event.function(), PlaceKind::kSource);
  if (now_ > 0) outline_.places[source].is_hidden = false;
  Entity& entity = entities_[event.process()];
  entity.number = event.process();
  entity.last_step = {source};
  Move(entity, ChangeKind::kArrive, source, 0, event.function());
  AddToTotal(source, 1);
}

void TraceReader::Wait(Entity& entity, const Event& event) {
  const int place = outline_.FindObject(event.object());
  if (place == kNoPlace) return Stay(entity, ChangeKind::kWait, event);
  // A queue is not yet a step of the flow, as a seize_any may be served by another resource.
  if (outline_.places[place].kind == PlaceKind::kLevel) StockNamed(event.object());
  Move(entity, ChangeKind::kQueue, place);
}

void TraceReader::Stay(Entity& entity, ChangeKind kind, const Event& event) {
  const std::string_view awaited = kind == ChangeKind::kWait ? event.object() : std::string_view();
  if (!entity.holdings.empty()) {
    const int place = entity.holdings.back().place;
    // Going back to what it has held all along is no new step, unless it brings goods there.
    if (!entity.taken_from.empty()) Step(entity, place);
    return Move(entity, kind, place, event.value(), awaited);
  }
  const int index = outline_.OfFunction(event.function(), PlaceKind::kActivity, where_);
  Step(entity, index);
  Move(entity, kind, index, event.value(), awaited);
  Place& place = outline_.places[index];
  place.high = std::max(place.high, static_cast<double>(occupancies_[index].entities));
}

void TraceReader::Grant(Entity& entity, const Event& event) {
  const int place = outline_.Object(event.object(), PlaceKind::kResource);
  TakeUnits(entity, place, event.value());
  if (handing_over_ > 0) {
    // The receiver carries on with whatever it was doing.
    handing_over_ -= event.value();
    return Tell(entity, ChangeKind::kReceive, place, event.value());
  }
  const std::pair grant(entity.number, event.line());
  if (std::exchange(last_grant_, grant) != grant) {
    Step(entity, place);
  } else if (std::ranges::count(entity.last_step, place) == 0) {
    // The resources of a seize_all are side by side, not one after another.
    for (const int from : entity.step_before) outline_.CountFlow(from, place);
    entity.last_step.push_back(place);
  }
  Move(entity, ChangeKind::kHold, place, event.value());
}

void TraceReader::Transfer(Entity& entity, const Event& event) {
  const int stock = StockNamed(event.object());
  const bool is_put = event.kind() == Event::PUT;
  if (is_put) {
    for (const int from : entity.last_step) outline_.CountFlow(from, stock);
  } else if (std::ranges::count(entity.taken_from, stock) == 0) {
    entity.taken_from.push_back(stock);
  }
  Tell(entity, is_put ? ChangeKind::kPut : ChangeKind::kGet, stock, event.value());
}

void TraceReader::TimeOut(Entity& entity) {
  Tell(entity, ChangeKind::kGiveUp, entity.is_queueing ? entity.place : kNoPlace);
  if (!entity.is_queueing) return;
  entity.has_given_up = true;
  if (outline_.places[entity.place].kind == PlaceKind::kResource) Step(entity, entity.place);
  SetFigure(ChangeKind::kGaveUp, entity.place,
            static_cast<double>(++occupancies_[entity.place].gave_up));
}

void TraceReader::End(Entity& entity, const Event& event) {
  const int exit = outline_.OfFunction(
      event.function(), entity.has_given_up ? PlaceKind::kGaveUpExit : PlaceKind::kExit);
  if (entity.has_given_up) Step(entity, entity.place);
  Step(entity, exit);
  Move(entity, ChangeKind::kLeave, exit);
  AddToTotal(exit, 1);
  entities_.erase(event.process());
}

// Units are alike, so the trace does not number them. An entity is given the first that are free.
void TraceReader::TakeUnits(Entity& entity, int place, double amount) {
  const auto held = std::ranges::find(entity.holdings, place, &Holding::place);
  const double before = held == entity.holdings.end() ? 0 : held->amount;
  if (held != entity.holdings.end()) entity.holdings.erase(held);
  entity.holdings.push_back({place, before + amount});

  Occupancy& occupancy = occupancies_[place];
  SetFigure(ChangeKind::kBusy, place, occupancy.busy += amount);
  outline_.places[place].high = std::max(outline_.places[place].high, occupancy.busy);
  for (size_t unit = 0; unit < kMaxUnits && amount > 0; ++unit) {
    if (unit == occupancy.units.size()) occupancy.units.push_back(0);
    if (occupancy.units[unit] != 0) continue;
    occupancy.units[unit] = entity.number;
    recorder_.Add({now_, ChangeKind::kUnit, place, entity.number, static_cast<double>(unit)});
    --amount;
  }
}

void TraceReader::FreeUnits(Entity& entity, int place, double amount) {
  const auto held = std::ranges::find(entity.holdings, place, &Holding::place);
  if (held == entity.holdings.end()) return;
  held->amount -= amount;
  if (held->amount <= 0) entity.holdings.erase(held);

  Occupancy& occupancy = occupancies_[place];
  SetFigure(ChangeKind::kBusy, place, occupancy.busy -= amount);
  for (size_t unit = occupancy.units.size(); unit-- > 0 && amount > 0;) {
    if (occupancy.units[unit] != entity.number) continue;
    occupancy.units[unit] = 0;
    recorder_.Add({now_, ChangeKind::kUnit, place, 0, static_cast<double>(unit)});
    --amount;
  }
}

void TraceReader::Move(Entity& entity, ChangeKind kind, int place, double value,
                       std::string_view text) {
  if (place != entity.place) {
    if (entity.place != kNoPlace) --occupancies_[entity.place].entities;
    ++occupancies_[place].entities;
    entity.place = place;
  }
  if (kind != ChangeKind::kHold && kind != ChangeKind::kArrive) ++outline_.moves;
  const bool is_queueing = kind == ChangeKind::kQueue || kind == ChangeKind::kEvict;
  queueing_ += int{is_queueing} - int{entity.is_queueing};
  entity.is_queueing = is_queueing;
  entity.has_given_up = false;
  outline_.places[place].has_queue |= is_queueing;
  Tell(entity, kind, place, value, text);
}

void TraceReader::Step(Entity& entity, int place) {
  for (const int stock : entity.taken_from) outline_.CountFlow(stock, place);
  entity.taken_from.clear();
  for (const int from : entity.last_step) outline_.CountFlow(from, place);
  entity.step_before = entity.last_step;
  entity.last_step = {place};
}

void TraceReader::Tell(const Entity& entity, ChangeKind kind, int place, double value,
                       std::string_view text) {
  if (recorder_.is_complete()) return;
  recorder_.Add({now_, kind, place, entity.number, value, where_, Shortened(text)});
}

void TraceReader::SetFigure(ChangeKind kind, int place, double value, std::string_view text) {
  if (recorder_.is_complete() || outline_.places[place].kind == PlaceKind::kElsewhere) return;
  recorder_.Add({now_, kind, place, 0, value, {}, Shortened(text)});
}

void TraceReader::AddToTotal(int place, double amount) {
  SetFigure(ChangeKind::kLevel, place, occupancies_[place].total += amount);
}

int TraceReader::StockNamed(const std::string& name) {
  const int place = outline_.Object(name, PlaceKind::kStock);
  PlaceKind& kind = outline_.places[place].kind;
  if (kind == PlaceKind::kLevel) kind = PlaceKind::kStock;
  return place;
}

}  // namespace manyrun::client
