#include "engine/language/analysis/draw_sites.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/language/types/builtins.h"
#include "engine/random/site_key.h"

namespace manyrun::language {
namespace {

// The calls that draw in one function of the text. Each has a copy in every instance.
struct Owner {
  std::string name;
  std::map<std::tuple<int, int, std::string_view>, std::vector<Expr*>>
      calls;  // By line, column and distribution.
};

std::vector<Owner> FindDraws(const SyntaxTree& tree) {
  std::vector<Owner> owners;
  absl::flat_hash_map<std::string, size_t> indices;
  for (const Definition* function : tree.functions) {
    for (Expr* call : function->calls) {
      if (call->builtin == nullptr ||
          (call->builtin->form != Form::kDraw && call->builtin->form != Form::kArrivals))
        continue;
      // Each module's top level has streams of its own.
      const std::string& name = function->stream_owner.empty() ? tree.module_names[call->span.file]
                                                               : function->stream_owner;
      const auto [entry, is_new] = indices.emplace(name, owners.size());
      if (is_new) owners.push_back({name});
      owners[entry->second]
          .calls[{call->span.line, call->span.column, call->builtin->name}]
          .push_back(call);
    }
  }
  return owners;
}

}  // namespace

void NumberDrawSites(const SyntaxTree& tree, Program& program) {
  absl::flat_hash_map<uint64_t, int32_t> streams;
  for (const Owner& owner : FindDraws(tree)) {
    absl::flat_hash_map<std::string, uint64_t> ranks;
    for (const auto& [place, calls] : owner.calls) {
      const std::string distribution(calls[0]->builtin->name);
      const uint64_t rank = ranks[distribution]++;
      // A call through a function value has no site in common with its forwarder if that takes the
      // key as a value.
      absl::flat_hash_map<bool, int> sites;
      for (Expr* call : calls) {
        const Expr* const name = BuiltinArgument(*call, "stream");
        const bool is_keyed = name != nullptr && !IsPlainString(*name);
        const auto [site, is_new_site] = sites.emplace(is_keyed, std::ssize(program.sites));
        call->site = site->second;
        if (!is_new_site) continue;
        if (is_keyed) {
          program.sites.push_back({.keyed_distribution = distribution});
          continue;
        }
        const uint64_t key = name != nullptr ? NamedSiteKey(name->format->pieces[0], distribution)
                                             : SiteKey(owner.name, distribution, rank);
        const auto [stream, is_new] = streams.emplace(key, std::ssize(streams));
        if (is_new) program.stream_keys.push_back(key);
        program.sites.push_back({stream->second});
      }
    }
  }
}

}  // namespace manyrun::language
