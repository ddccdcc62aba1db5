#include "client/replay/outline.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

namespace manyrun::client {

void Profile::Extend(double time, int64_t value) {
  constexpr size_t kMaxSpans = 512;
  if (!std::isfinite(time)) return;
  if (span_ == 0) span_ = std::max(time / kMaxSpans, std::numeric_limits<double>::min());
  while (time / span_ > kMaxSpans) {
    std::vector<int64_t> merged((peaks_.size() + 1) / 2);
    for (size_t i = 0; i < peaks_.size(); ++i) merged[i / 2] = std::max(merged[i / 2], peaks_[i]);
    peaks_ = std::move(merged);
    span_ *= 2;
  }
  peaks_.resize(static_cast<size_t>(std::ceil(time / span_)));
  for (auto i = static_cast<size_t>(time_ / span_); i < peaks_.size(); ++i) {
    peaks_[i] = std::max(peaks_[i], value);
  }
  time_ = time;
}

int Outline::Object(const std::string& name, PlaceKind kind) {
  if (const int found = FindObject(name); found != kNoPlace) return found;
  if (objects_.size() >= kMaxObjects) return Elsewhere();
  return objects_[name] = Add({.kind = kind, .name = name});
}

int Outline::OfFunction(const std::string& function, PlaceKind kind, SourceLine where) {
  const std::tuple key(function, kind, where.file, where.line);
  if (const auto found = of_functions_.find(key); found != of_functions_.end()) {
    return found->second;
  }
  if (of_functions_.size() >= kMaxPlacesOfFunctions) return Elsewhere();
  return of_functions_[key] = Add({.kind = kind,
                                   .name = function,
                                   .where = where,
                                   .is_hidden = kind == PlaceKind::kSource});
}

int Outline::FindObject(const std::string& name) const {
  const auto found = objects_.find(name);
  return found == objects_.end() ? kNoPlace : found->second;
}

int Outline::File(const std::string& name) {
  const auto index = std::ranges::find(files, name) - files.begin();
  if (index == std::ssize(files)) files.push_back(name);
  return static_cast<int>(index);
}

void Outline::CountFlow(int from, int to) {
  if (from != to) ++flows[{from, to}];
}

int Outline::Add(Place place) {
  places.push_back(std::move(place));
  return static_cast<int>(places.size()) - 1;
}

int Outline::Elsewhere() {
  if (elsewhere_ == kNoPlace) elsewhere_ = Add({.kind = PlaceKind::kElsewhere});
  return elsewhere_;
}

}  // namespace manyrun::client
