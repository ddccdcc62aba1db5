#include "common/text/did_you_mean.h"

#include <algorithm>
#include <iterator>
#include <vector>

#include "absl/strings/ascii.h"

namespace manyrun {
namespace {

constexpr double kMinSimilarity = 0.45;

// A word's letters, and its pairs of neighbouring letters with each end as one more. Sorted.
std::vector<int> Features(std::string_view word) {
  word.remove_prefix(std::min(word.find_first_not_of('-'), word.size()));
  std::vector<int> features;
  int previous = '^';
  for (const char c : word) {
    const int letter = static_cast<unsigned char>(absl::ascii_tolower(c));
    features.insert(features.end(), {letter, previous << 8 | letter});
    previous = letter;
  }
  features.push_back(previous << 8 | '$');
  std::ranges::sort(features);
  return features;
}

// Dice's coefficient: from 0 with nothing in common, to 1.
double Similarity(const std::vector<int>& a, const std::vector<int>& b) {
  std::vector<int> shared;
  std::ranges::set_intersection(a, b, std::back_inserter(shared));
  return 2.0 * shared.size() / (a.size() + b.size());
}

}  // namespace

std::string DidYouMean(std::string_view typed, std::span<const std::string> known) {
  const std::vector<int> features = Features(typed);
  std::string question;
  double best = kMinSimilarity;
  for (const std::string& word : known) {
    const std::vector<int> others = Features(word);
    // So short a word cannot be similar, and comparing takes as long as `typed` is long.
    if (2.0 * others.size() <= kMinSimilarity * features.size()) continue;
    if (const double similarity = Similarity(features, others); similarity > best) {
      best = similarity;
      question = "did you mean '" + word + "'?";
    }
  }
  return question;
}

}  // namespace manyrun
