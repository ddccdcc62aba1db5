// Turns the events of a trace into the changes of a replay, and finds its outline on the way.

#ifndef MANYRUN_CLIENT_REPLAY_TRACE_READER_H_
#define MANYRUN_CLIENT_REPLAY_TRACE_READER_H_

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "client/replay/change.h"
#include "client/replay/outline.h"
#include "client/replay/range_recorder.h"
#include "manyrun/v1/service.pb.h"

namespace manyrun::client {

class TraceReader {
 public:
  // A resource's further units are only counted.
  static constexpr size_t kMaxUnits = 100;

  TraceReader(Outline& outline, RangeRecorder& recorder) : outline_(outline), recorder_(recorder) {}

  // It must be given every event from time 0, with words and gauges.
  void Read(const v1::TraceEvent& event);
  void AdvanceTo(double time);

  double now() const { return now_; }

 private:
  using Places = absl::InlinedVector<int, 2>;
  struct Holding {
    int place = kNoPlace;
    double amount = 0;
  };
  struct Entity {
    uint64_t number = 0;
    int place = kNoPlace;
    Places last_step;  // Where its next arrows start. Only a seize_all makes it several.
    Places step_before;
    bool is_queueing = false;
    bool has_given_up = false;                 // And has been nowhere since.
    absl::InlinedVector<Holding, 2> holdings;  // The newest is last.
    Places taken_from;                         // The stocks that it has drawn on since `last_step`.
  };
  struct Occupancy {
    std::vector<uint64_t> units;  // The holder of each, or 0.
    double busy = 0;
    double total = 0;
    int64_t entities = 0;
    int64_t gave_up = 0;
    int64_t downs = 0;
  };

  void ReadGauge(const v1::TraceEvent& event);
  void ReadCall(const v1::TraceEvent& event);
  void Spawn(const v1::TraceEvent& event);
  void Wait(Entity& entity, const v1::TraceEvent& event);
  void Stay(Entity& entity, ChangeKind kind, const v1::TraceEvent& event);
  void Grant(Entity& entity, const v1::TraceEvent& event);
  void Transfer(Entity& entity, const v1::TraceEvent& event);
  void TimeOut(Entity& entity);
  void End(Entity& entity, const v1::TraceEvent& event);

  void TakeUnits(Entity& entity, int place, double amount);
  void FreeUnits(Entity& entity, int place, double amount);
  void Move(Entity& entity, ChangeKind kind, int place, double value = 0,
            std::string_view text = {});
  void Step(Entity& entity, int place);
  void Tell(const Entity& entity, ChangeKind kind, int place, double value = 0,
            std::string_view text = {});
  void SetFigure(ChangeKind kind, int place, double value, std::string_view text = {});
  void AddToTotal(int place, double amount);
  int StockNamed(const std::string& name);

  Outline& outline_;
  RangeRecorder& recorder_;
  double now_ = 0;
  SourceLine where_;
  absl::flat_hash_map<uint64_t, Entity> entities_;
  std::vector<Occupancy> occupancies_{Outline::kMaxPlaces};
  int64_t queueing_ = 0;
  std::pair<uint64_t, int>
      last_grant_;           // The entity and line of the last event, if it was a grant.
  double handing_over_ = 0;  // The units of a `hand_over` that have not yet been received.
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_REPLAY_TRACE_READER_H_
