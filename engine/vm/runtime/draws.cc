#include "engine/vm/runtime/draws.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "engine/random/site_key.h"
#include "engine/replication/model_error.h"

namespace manyrun::vm {

Draws::Draws(const Program& program, Heap& heap, MemoryBudget& budget)
    : program_(program),
      streams_(program.stream_keys.size()),
      weight_tables_(heap, budget),
      empirical_tables_(heap, budget),
      keyed_streams_(budget) {
  const auto is_keyed = [](const DrawSite& site) { return !site.keyed_distribution.empty(); };
  const bool has_keyed_sites = std::ranges::any_of(program.sites, is_keyed);
  std::vector<int> sites_of_stream(streams_.size());
  for (const DrawSite& site : program.sites) {
    if (!is_keyed(site)) ++sites_of_stream[site.stream];
  }
  sites_.reserve(program.sites.size());
  for (const DrawSite& site : program.sites) {
    if (is_keyed(site)) {
      sites_.push_back({.is_steady = false, .distribution = KeyOfName(site.keyed_distribution)});
      continue;
    }
    sites_.push_back({.is_steady = sites_of_stream[site.stream] == 1,
                      .stream = &streams_[site.stream],
                      .key = program.stream_keys[site.stream]});
    if (has_keyed_sites) fixed_sites_.emplace(sites_.back().key, &sites_.back());
  }
}

void Draws::Reset(const StreamAddress& replication, uint64_t number) {
  number_ = number;
  has_read_number_ = false;
  replication_ = replication;
  StreamAddress address = replication;
  for (size_t i = 0; i < streams_.size(); ++i) {
    address.site = program_.stream_keys[i];
    streams_[i].Reset(address);
  }
  keyed_streams_.Reset();
  weight_tables_.Reset();
  empirical_tables_.Reset();
  for (Site& site : sites_) {
    const int64_t drawn = site.ahead.taken() + std::exchange(site.drawn_singly, 0);
    site.has_slow_path = site.draws_ahead = site.is_steady && drawn >= kMinDrawsToBatch;
    site.sum = nullptr;
    site.ahead.Reset();
    site.weights.stamp = site.observations.stamp = 0;
  }
}

void Draws::StartSums(ControlRecorder& controls) {
  sums_.clear();
  sums_.reserve(sites_.size());
  for (Site& site : sites_) {
    site.sum = &sums_.emplace_back(site.ahead);
    site.has_slow_path = true;
    controls.Watch(*site.sum, static_cast<int>(&site - sites_.data()));
  }
}

// What is summed is the number chosen, or else its index. A draw that is ready does not look at the
// list, so the site's first list stands for all of that length: the mean is known either way.
void Draws::ExpectChoice(Site& site, const Cell& values, Value weights, WeightTable* table) {
  constexpr size_t kMostScores = 2000;  // They are copied in each replication.
  const uint64_t count = values.size;
  if (!site.sum->arguments) {
    site.scores.clear();
    if (count <= kMostScores && std::ranges::all_of(values.span(), &Value::is_number)) {
      for (const Value value : values.span()) site.scores.push_back(value.number());
    }
  }
  if (!site.sum->AreNew(weights, count) && table == nullptr) return;
  const auto scores = std::span(site.scores).first(site.scores.size() == count ? count : 0);
  if (table != nullptr && !table->moments) {
    table->moments = dist::MomentsOfChoice(scores, table->categorical.cumulative());
  }
  site.sum->Expect(table != nullptr ? *table->moments
                   : scores.empty() ? dist::MomentsOf(dist::Tag<dist::RandInt>(), 0,
                                                      static_cast<double>(count - 1))
                                    : dist::MomentsOfChoice(scores, {}),
                   scores);
}

size_t Draws::ChooseIndex(Site& site, const Cell& values, Value weights, WorkCounter& work) {
  const uint64_t count = values.size;
  const auto draw = [&](const auto& distribution, WeightTable* table) {
    if (site.sum != nullptr) ExpectChoice(site, values, weights, table);
    return static_cast<int64_t>(site.DrawSlowPath(distribution, weights, count));
  };
  if (count == 0) Fail("choice needs at least one value");
  Cell* const list = weights.pointer<Cell>();
  if (list == nullptr) return draw(dist::RandInt(0, static_cast<uint32_t>(count - 1)), nullptr);
  if (list->size != count) {
    Fail("choice has {} values but {} weights", static_cast<double>(count),
         static_cast<double>(list->size));
  }
  WeightTable& table = weight_tables_.Find(site.weights, *list, work);
  // A list that is not frozen could change while its address, which is the argument, stays the
  // same.
  if ((list->watchers & Cell::kFrozen) == 0) site.StopDrawingAhead();
  constexpr int64_t kDrawsPerBatch = 32;  // Roughly.
  if (table.draws_until_guide > 0 &&
      (table.draws_until_guide -= site.draws_ahead ? kDrawsPerBatch : 1) <= 0) {
    table.categorical.BuildGuide();
  }
  return draw(table.categorical, &table);
}

double Draws::DrawEmpirical(int32_t site_index, Cell& values, WorkCounter& work) {
  Site& site = sites_[site_index];
  if (values.size == 0) Fail("empirical needs at least one value");
  EmpiricalTable& table = empirical_tables_.Find(site.observations, values, work);
  const size_t last = values.size - 1;
  const double place = site.DrawOne(dist::Random()) * static_cast<double>(last);
  const auto below = static_cast<size_t>(place);
  const double draw = std::lerp(table.sorted[below], table.sorted[std::min(below + 1, last)],
                                place - static_cast<double>(below));
  if (site.sum != nullptr) {
    if (!table.moments) table.moments = dist::MomentsOfEmpirical(table.sorted);
    site.sum->Expect(*table.moments);
    site.sum->Add(draw);
  }
  return draw;
}

void Draws::SelectStream(int32_t site_index, uint64_t key) {
  Site& site = sites_[site_index];
  // The stream's true key takes longer to work out, so that is done only once.
  const auto selected = keyed_streams_.Select(key ^ site.distribution, [&] {
    StreamAddress address = replication_;
    address.site = KeyedSiteKey(key, program_.sites[site_index].keyed_distribution);
    return KeyedStreams::Source{address, ShareFixedStream(address.site)};
  });
  site.stream = selected.stream;
  site.key = selected.key;
}

// The stream of the sites whose `stream=` is a literal with this key. Null if there are none.
Stream* Draws::ShareFixedStream(uint64_t key) {
  const auto found = fixed_sites_.find(key);
  if (found == fixed_sites_.end()) return nullptr;
  found->second->StopDrawingAhead();
  return found->second->stream;
}

bool Draws::HasDrawn() const {
  return has_read_number_ || std::ranges::any_of(sites_, [](const Site& site) {
           return site.drawn_singly + site.ahead.taken() > 0;
         });
}

// Nothing draws from the stream of an `arrivals` call, so its position is free to count the calls.
StreamAddress Draws::NewArrivalStream(int32_t site_index) {
  const Site& site = sites_[site_index];
  StreamAddress address = replication_;
  address.site = SubsiteKey(site.key, site.stream->position());
  site.stream->MoveTo(site.stream->position() + 1);
  return address;
}

}  // namespace manyrun::vm
