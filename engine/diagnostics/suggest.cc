#include "engine/diagnostics/suggest.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <utility>

#include "absl/strings/ascii.h"

namespace manyrun {
namespace {

// Comparing takes quadratic time, so longer names get no suggestion.
constexpr size_t kLongestName = 80;
constexpr size_t kMostEdits = 3;

// The fewest insertions, deletions, replacements and swaps of neighbours that turn a into b, or
// any number above kMostEdits if that is.
size_t EditDistance(std::string_view a, std::string_view b) {
  const size_t shared = std::ranges::mismatch(a, b).in1 - a.begin();
  a.remove_prefix(shared);
  b.remove_prefix(shared);
  const auto same = [&](size_t i, size_t j) {
    return absl::ascii_tolower(a[i - 1]) == absl::ascii_tolower(b[j - 1]);
  };
  std::array<std::array<size_t, kLongestName + 1>, 3> rows;
  std::iota(rows[0].begin(), rows[0].end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    auto& row = rows[i % 3];
    const auto& above = rows[(i - 1) % 3];
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        row[j] = std::min(row[j], rows[(i - 2) % 3][j - 2] + 1);
      }
    }
    if (*std::min_element(row.begin(), row.begin() + b.size() + 1) > kMostEdits)
      return kMostEdits + 1;
  }
  return rows[a.size() % 3][b.size()];
}

bool IsInWord(char c) { return absl::ascii_isalnum(c) || static_cast<unsigned char>(c) >= 0x80; }

// What is left of two names, in lower case, without the whole words that they share at each end.
std::pair<std::string, std::string> DifferingWords(std::string_view first,
                                                   std::string_view second) {
  std::string a = absl::AsciiStrToLower(std::string(first));
  std::string b = absl::AsciiStrToLower(std::string(second));
  for (int end = 0; end < 2; ++end) {
    size_t shared = std::ranges::mismatch(a, b).in1 - a.begin();
    const auto splits_word = [&shared](const std::string& name) {
      return IsInWord(name[shared - 1]) && IsInWord(name[shared]);
    };
    while (shared > 0 && (splits_word(a) || splits_word(b))) --shared;
    std::ranges::reverse(a.erase(0, shared));
    std::ranges::reverse(b.erase(0, shared));
  }
  return {a, b};
}

std::string DigitsOf(std::string word) {
  std::erase_if(word, [](char c) { return !absl::ascii_isdigit(c); });
  return word;
}

// Real words that pass for misspellings of others by every test below.
constexpr std::pair<std::string_view, std::string_view> kFalseFriends[] = {
    {"sinh", "sin"},         {"sinc", "sin"},        {"sign", "sin"},
    {"sink", "sin"},         {"cosh", "cos"},        {"cov", "cos"},
    {"zipf", "zip"},         {"sem", "sum"},         {"sort", "sqrt"},
    {"perm", "pert"},        {"step", "stop"},       {"stop", "step"},
    {"loc", "low"},          {"used", "use"},        {"user", "use"},
    {"seized", "seize"},     {"fired", "fire"},      {"fork", "for"},
    {"nor", "not"},          {"nand", "and"},        {"width", "with"},
    {"minimum", "maximum"},  {"maximum", "minimum"}, {"sem", "sd"},
    {"observed", "observe"}, {"spawned", "spawn"},   {"interrupted", "interrupt"},
    {"delayed", "delay"}};

// Names that are close may still mean different things: `seize_all` is not `seize_any`, nor `p95`
// `p90`, nor `acos` `cos`. A slip leaves the digits alone, spares most of each word, and seldom
// adds or replaces its first letter.
bool IsSlip(std::string_view name, std::string_view candidate) {
  const auto [typed, meant] = DifferingWords(name, candidate);
  if (DigitsOf(typed) != DigitsOf(meant)) return false;
  if (std::ranges::none_of(typed, IsInWord) || meant.empty()) return true;
  const std::pair<std::string_view, std::string_view> pair(typed, meant);
  if (std::ranges::count(kFalseFriends, pair) > 0) return false;
  const bool is_cut_short = typed.size() >= 3 && meant.starts_with(typed);
  if (is_cut_short && typed.size() < name.size()) return true;
  const bool keeps_start = typed[0] == meant[0] || typed == meant.substr(1) ||
                           (typed[0] == meant[1] && typed[1] == meant[0]);
  const size_t most_edits = typed.size() < 3 ? 0 : typed.size() < 7 ? 1 : typed.size() < 12 ? 2 : 3;
  return keeps_start && EditDistance(typed, meant) <= most_edits;
}

}  // namespace

std::optional<std::string> NearestName(std::string_view name,
                                       std::span<const std::string> candidates) {
  if (name.size() > kLongestName) return std::nullopt;
  std::optional<std::string> nearest;
  size_t too_far = name.size() <= 2 ? 1 : std::min((name.size() + 1) / 3, kMostEdits) + 1;
  for (const std::string& candidate : candidates) {
    const size_t longer = std::max(name.size(), candidate.size());
    const size_t shorter = std::min(name.size(), candidate.size());
    if (longer > kLongestName || longer - shorter >= too_far) continue;
    if (const size_t distance = EditDistance(name, candidate);
        distance < too_far && IsSlip(name, candidate)) {
      too_far = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

}  // namespace manyrun
