#include "engine/random/site_key.h"

#include <cstdint>
#include <string_view>

namespace manyrun {
namespace {

constexpr uint64_t kInFunction = 1;
constexpr uint64_t kNamed = 2;

// The length is hashed first, so that ("ab", "c") and ("a", "bc") differ.
uint64_t WithText(uint64_t key, std::string_view text) {
  key = SubsiteKey(key, text.size());
  for (const unsigned char byte : text) key = MixBits(key ^ byte);
  return key;
}

}  // namespace

uint64_t SiteKey(std::string_view owner, std::string_view distribution, uint64_t rank) {
  return SubsiteKey(WithText(WithText(kInFunction, owner), distribution), rank);
}

uint64_t NamedSiteKey(std::string_view name, std::string_view distribution) {
  return KeyedSiteKey(KeyOfName(name), distribution);
}

uint64_t KeyOfName(std::string_view name) { return WithText(kNamed, name); }

uint64_t KeyedSiteKey(uint64_t key, std::string_view distribution) {
  return WithText(key, distribution);
}

}  // namespace manyrun
