// What is true of a replication as a whole: its places, and the flow between them.

#ifndef MANYRUN_CLIENT_REPLAY_OUTLINE_H_
#define MANYRUN_CLIENT_REPLAY_OUTLINE_H_

#include <cstdint>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "client/replay/change.h"

namespace manyrun::client {

enum class PlaceKind {
  // Objects of the model.
  kResource,
  kStock,  // A store or a container, which a trace does not tell apart.
  kLevel,
  kCounter,
  kState,
  // These belong to a function that is spawned.
  kSource,
  kActivity,  // A line at which its processes spend time while they hold nothing.
  kExit,
  kGaveUpExit,
  // Stands for all the places past the limits.
  kElsewhere,
};

// A box of the diagram.
struct Place {
  PlaceKind kind = PlaceKind::kResource;
  std::string name;      // Of the object or the function.
  SourceLine where;      // Of an activity.
  double low = 0;        // The range of its level, widened to 0. For a resource, `high` is the
  double high = 0;       // most units that it had, and for an activity, the most entities.
  bool is_whole = true;  // Its level was always a whole number.
  bool has_queue = false;
  bool is_hidden = false;  // A source whose processes are all there from the start.
};

// The greatest value of a step function in each of a few hundred equal spans of time. The spans
// double as time goes on, since the end is not known beforehand.
class Profile {
 public:
  // The function was `value` from the previous call's time, or 0, until `time`, which is later.
  void Extend(double time, int64_t value);

  double span() const { return span_; }
  const std::vector<int64_t>& peaks() const { return peaks_; }

 private:
  double span_ = 0;
  double time_ = 0;
  std::vector<int64_t> peaks_;
};

// Places and files are numbered as they first appear, so every range of a replication agrees.
class Outline {
 public:
  static constexpr int kMaxObjects = 300;
  static constexpr int kMaxPlacesOfFunctions = 200;
  static constexpr size_t kMaxPlaces = kMaxObjects + kMaxPlacesOfFunctions + 1;

  // Each of these adds the place if it is new.
  int Object(const std::string& name, PlaceKind kind);
  int OfFunction(const std::string& function, PlaceKind kind, SourceLine where = {});

  int FindObject(const std::string& name) const;  // Or kNoPlace.
  int File(const std::string& name);
  void CountFlow(int from, int to);

  std::vector<Place> places;
  std::vector<std::string> files = {""};
  absl::flat_hash_map<std::pair<int, int>, int64_t> flows;
  int64_t moves = 0;  // How often an entity queued, worked, waited or left. It sets the pace.
  Profile queueing;
  Profile alive;

 private:
  int Add(Place place);
  int Elsewhere();

  absl::flat_hash_map<std::string, int> objects_;
  absl::flat_hash_map<std::tuple<std::string, PlaceKind, int, int>, int> of_functions_;
  int elsewhere_ = kNoPlace;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_REPLAY_OUTLINE_H_
