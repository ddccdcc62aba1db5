#include "engine/vm/deadlock/description.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "engine/objects/signal.h"
#include "engine/objects/stock.h"
#include "engine/vm/runtime/unwinding.h"

namespace manyrun::vm::deadlock {
namespace {

constexpr size_t kMaxSentences = 6;
constexpr size_t kMaxResourcesNamed = 3;

// The waiters to name in the message, in the order in which they began to wait. It leaves out those
// that hold nothing and are only queueing behind another.
std::vector<const Waiter*> WaitersToName(std::span<const Waiter> waiters,
                                         std::span<const int32_t> knot) {
  std::vector<const Waiter*> core;
  for (const int32_t index : knot) core.push_back(&waiters[index]);
  std::ranges::sort(core, {},
                    [](const Waiter* waiter) { return std::pair(waiter->since, waiter); });
  const auto holds_nothing = [](const Waiter* waiter) {
    return !waiter->has_stake() && waiter->continuation.point->is_first_wait &&
           !waiter->awaited.empty();
  };
  const auto queue_of = [](const Waiter* waiter) {
    const Change& awaited = waiter->awaited.front();
    return std::tuple(awaited.kind, awaited.address, awaited.part);
  };
  absl::flat_hash_set<decltype(queue_of(nullptr))> queues;
  for (const Waiter* waiter : core) {
    if (!holds_nothing(waiter) && !waiter->awaited.empty()) queues.insert(queue_of(waiter));
  }
  std::erase_if(core, [&](const Waiter* waiter) {
    return holds_nothing(waiter) && waiter->opcode() != Opcode::kWaitUntil &&
           !queues.insert(queue_of(waiter)).second;
  });
  return core;
}

std::string NamesOf(std::span<const Units> units, std::string_view conjunction) {
  std::vector<std::string> names;
  for (const Units& part : units) {
    std::string name = fmt::format("`{}`", part.resource->name);
    if (std::ranges::find(names, name) != names.end()) continue;
    names.push_back(names.size() < kMaxResourcesNamed ? std::move(name) : "others");
    if (names.size() > kMaxResourcesNamed) break;
  }
  return fmt::to_string(fmt::join(names, conjunction));
}

std::string WhatIsAwaited(const Waiter& waiter) {
  if (!waiter.requests.empty())
    return NamesOf(waiter.requests, waiter.needs_all() ? " and " : " or ");
  const Claim& claim = *waiter.example->claims;
  const auto stock = [&] {
    const auto* const shared = dynamic_cast<const SharedGets*>(claim.target);
    return shared != nullptr ? shared->member(0).name
                             : static_cast<const Stock*>(claim.target)->name;
  };
  switch (waiter.opcode()) {
    case Opcode::kStoreGet:
      return fmt::format("an item from `{}`", stock());
    case Opcode::kStoreGetBatch:
      return fmt::format("a batch of {:g} from `{}`", claim.full().batch.at_least, stock());
    case Opcode::kGetAny:
      return fmt::format("an item from `{}`{}", stock(),
                         waiter.awaited.size() > 1 ? " or another store" : "");
    case Opcode::kEventWait:
      return fmt::format("the event `{}`", static_cast<const OneShotEvent*>(claim.target)->name);
    case Opcode::kStorePut:
      return fmt::format("room in `{}`", stock());
    case Opcode::kContainerGet:
      return fmt::format("{:g} from `{}`", claim.quantity, stock());
    case Opcode::kContainerPut:
      return fmt::format("room for {:g} in `{}`", claim.quantity, stock());
    case Opcode::kSignalWait:
      return fmt::format("the signal `{}`", static_cast<const Signal*>(claim.target)->name);
    case Opcode::kWaitUntil:
      return "its condition";
    default:
      return fmt::format("`{}` to end", static_cast<ProcessHandle*>(claim.target)->type()->name);
  }
}

std::string Sentence(const ProgramImage& image, const Waiter& waiter) {
  const SourceSpan place = SpanOf(image, *waiter.example);
  const std::vector<std::string>& files = image.program().module_files;
  // The standard library's code is in none of the modules that were given.
  const bool is_in_module = place.file > 0 && place.file <= std::ssize(files);
  std::string text = fmt::format("`{}` (line {}{})", TypeOf(*waiter.example)->name, place.line,
                                 is_in_module ? " of " + files[place.file - 1] : "");
  if (!waiter.holdings.empty()) text += " holds " + NamesOf(waiter.holdings, ", ") + " and";
  return text + " waits for " + WhatIsAwaited(waiter);
}

}  // namespace

Deadlock Describe(const ProgramImage& image, std::span<const Waiter> waiters,
                  std::span<const int32_t> knot) {
  const std::vector<const Waiter*> core = WaitersToName(waiters, knot);
  std::vector<std::string> sentences;
  std::vector<int64_t> counts;  // How many processes each sentence describes.
  int64_t unnamed = 0;
  for (const Waiter* waiter : core) {
    if (unnamed == 0) {
      std::string sentence = Sentence(image, *waiter);
      const size_t position = std::ranges::find(sentences, sentence) - sentences.begin();
      if (position < kMaxSentences) {
        if (position == sentences.size()) sentences.push_back(std::move(sentence));
        counts.resize(sentences.size());
        counts[position] += waiter->count;
        continue;
      }
    }
    unnamed += waiter->count;
  }
  for (size_t i = 0; i < sentences.size(); ++i) {
    if (counts[i] > 1) sentences[i] = fmt::format("each of {} {}", counts[i], sentences[i]);
  }
  if (unnamed > 0) sentences.push_back(fmt::format("and {} more likewise", unnamed));
  return {.time = core.back()->since, .waits = fmt::to_string(fmt::join(sentences, "; "))};
}

}  // namespace manyrun::vm::deadlock
