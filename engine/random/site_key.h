// Hash keys for call sites, which are the places in a model that draw. Each key selects a separate
// stream. Keys are the same in every process and build: changing how they are computed would change
// the outcomes of every model.

#ifndef MANYRUN_ENGINE_RANDOM_SITE_KEY_H_
#define MANYRUN_ENGINE_RANDOM_SITE_KEY_H_

#include <cstdint>
#include <string_view>

namespace manyrun {

// SplitMix64's mixing function: a bijection that sends similar numbers far apart.
constexpr uint64_t MixBits(uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

// The key of one of the many streams of a site, such as one for each `arrivals` call made.
constexpr uint64_t SubsiteKey(uint64_t key, uint64_t ordinal) {
  return MixBits(key ^ MixBits(ordinal));
}

// `owner` is the function that holds the call, or "" for the top level. `rank` is the call's place
// among that function's calls of that distribution.
uint64_t SiteKey(std::string_view owner, std::string_view distribution, uint64_t rank);

// The key for `stream="name"`. It is unrelated to the keys of a function of that name.
uint64_t NamedSiteKey(std::string_view name, std::string_view distribution);

// The same in two steps, for a `stream=` that is worked out at the call. `key` stands for the
// value, and is KeyOfName's result if that is a string.
uint64_t KeyOfName(std::string_view name);
uint64_t KeyedSiteKey(uint64_t key, std::string_view distribution);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_RANDOM_SITE_KEY_H_
