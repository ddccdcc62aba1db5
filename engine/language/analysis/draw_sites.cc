#include "engine/language/analysis/draw_sites.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/language/check/builtins.h"
#include "engine/random/site_key.h"

namespace manyrun::language {

void NumberDrawSites(const SyntaxTree& tree, Program& program) {
  absl::flat_hash_map<uint64_t, int32_t> streams;
  for (const Definition& function : tree.functions) {
    std::vector<Expr*> draws;
    std::ranges::copy_if(function.calls, std::back_inserter(draws), [](const Expr* call) {
      return call->builtin != nullptr &&
             (call->builtin->form == Form::kDraw || call->builtin->form == Form::kArrivals);
    });
    std::ranges::sort(
        draws, {}, [](const Expr* call) { return std::pair(call->span.line, call->span.column); });
    absl::flat_hash_map<std::string, uint64_t> ranks;
    for (Expr* call : draws) {
      const std::string distribution(call->builtin->name);
      const uint64_t rank = ranks[distribution]++;
      const Expr* name = BuiltinArgument(*call, "stream");
      const uint64_t key = name != nullptr ? NamedSiteKey(name->format->pieces[0], distribution)
                                           : SiteKey(function.name, distribution, rank);
      const auto [stream, is_new] = streams.emplace(key, std::ssize(streams));
      if (is_new) program.stream_keys.push_back(key);
      call->site = std::ssize(program.sites);
      program.sites.push_back({stream->second});
    }
  }
}

}  // namespace manyrun::language
