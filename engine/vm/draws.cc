#include "engine/vm/draws.h"

#include <algorithm>

#include "engine/process/model_error.h"
#include "engine/random/site_key.h"

namespace manyrun::vm {

Draws::Draws(const Executable& executable)
    : program_(executable.program()),
      streams_(program_.stream_keys.size()),
      arrivals_made_(program_.stream_keys.size()) {
  sites_.reserve(program_.sites.size());
  for (const DrawSite& site : program_.sites) {
    sites_.push_back(
        {.is_steady = executable.IsSteady(sites_.size()), .stream = &streams_[site.stream]});
  }
}

void Draws::Reset(const StreamAddress& replication) {
  replication_ = replication;
  StreamAddress address = replication;
  for (size_t i = 0; i < streams_.size(); ++i) {
    address.site = program_.stream_keys[i];
    streams_[i].Reset(address);
    arrivals_made_[i] = 0;
  }
  for (Site& site : sites_) {
    site.ahead.Reset();
    site.frozen_weights = nullptr;  // Another scenario's list may now lie at that address.
  }
}

void Draws::SetUpWeights(Site& site, const Cell& values, const Cell* given, WorkMeter& work) {
  if (values.size == 0) Fail("choice needs at least one value");
  const Cell& weights = *given;
  if (weights.size != values.size) {
    Fail("choice has {} values but {} weights", static_cast<double>(values.size),
         static_cast<double>(weights.size));
  }
  work.Spend(weights.size);
  site.frozen_weights = nullptr;
  if (!std::ranges::equal(site.weights, weights.span(), {}, {}, &Value::number)) {
    site.weights.resize(weights.size);
    std::ranges::transform(weights.span(), site.weights.begin(), &Value::number);
    if (!site.categorical.Assign(site.weights)) {
      site.weights.clear();
      Fail("choice needs weights that are finite and 0 or more, and not all 0");
    }
  }
  if ((weights.watchers & Cell::kFrozen) != 0) site.frozen_weights = &weights;
}

StreamAddress Draws::NewArrivalStream(int32_t site_index) {
  const int32_t stream = program_.sites[site_index].stream;
  StreamAddress address = replication_;
  address.site = SubsiteKey(program_.stream_keys[stream], arrivals_made_[stream]++);
  return address;
}

}  // namespace manyrun::vm
