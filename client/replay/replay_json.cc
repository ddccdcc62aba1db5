#include "client/replay/replay_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "client/format/json.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"
#include "proto/modules.h"

namespace manyrun::client {
namespace {

template <typename Range, typename ToJson>
std::string JsonList(const Range& items, const ToJson& to_json) {
  std::string json = "[";
  for (const auto& item : items) {
    if (json.size() > 1) json += ',';
    json += fmt::to_string(to_json(item));
  }
  return json += ']';
}

std::string JsonName(const std::string& text) { return JsonString(Printable(text)); }

// JSON has no infinity, but a number that is too large for a double is read as one.
std::string JsonNumber(double value) {
  if (std::isinf(value)) return value > 0 ? "1e999" : "-1e999";
  return std::isnan(value) ? "null" : Exact(value);
}

std::string PlaceJson(const Place& place) {
  constexpr std::array kKinds = {"resource", "stock",    "level", "counter", "state",
                                 "source",   "activity", "exit",  "gave_up", "elsewhere"};
  static_assert(kKinds.size() == static_cast<size_t>(PlaceKind::kElsewhere) + 1);
  return fmt::format(R"({{"kind":"{}","name":{},"file":{},"line":{},"low":{},"high":{},)"
                     R"("is_whole":{},"has_queue":{},"is_hidden":{}}})",
                     kKinds[static_cast<size_t>(place.kind)], JsonName(place.name),
                     place.where.file, place.where.line, JsonNumber(place.low),
                     JsonNumber(place.high), place.is_whole, place.has_queue, place.is_hidden);
}

std::string FlowsJson(const Outline& outline) {
  std::vector<std::pair<std::pair<int, int>, int64_t>> flows(outline.flows.begin(),
                                                             outline.flows.end());
  std::ranges::sort(flows);
  return JsonList(flows, [](const auto& flow) {
    return fmt::format("[{},{},{}]", flow.first.first, flow.first.second, flow.second);
  });
}

std::string ProfileJson(const Profile& profile) {
  return fmt::format(R"({{"span":{},"peaks":[{}]}})", JsonNumber(profile.span()),
                     fmt::join(profile.peaks(), ","));
}

std::string BaseName(const std::string& path) { return std::filesystem::path(path).filename(); }

// A file of the standard library has no text here.
std::string FileJson(const WholeReplication& replication, const std::string& path) {
  const v1::ExperimentSpec& spec = replication.spec;
  const auto module = std::ranges::find(spec.modules(), path, FileNameOf);
  std::string_view text;
  if (module != spec.modules().end()) text = module->text();
  if (path.empty()) text = spec.model();
  return fmt::format(R"({{"name":{},"path":{},"text":{}}})",
                     JsonName(BaseName(path.empty() ? spec.model_name() : path)),
                     JsonString(replication.has_paths ? path : ""), JsonString(text));
}

}  // namespace

std::string RangeMembers(double from, double to, std::span<const Change> changes) {
  std::vector<std::string> texts = {""};
  absl::flat_hash_map<std::string, size_t> indices = {{"", 0}};
  const auto text_index = [&](const Change& change) {
    const auto [entry, is_new] = indices.try_emplace(change.text, texts.size());
    if (is_new) texts.push_back(change.text);
    return entry->second;
  };
  const std::string text_column = JsonList(changes, text_index);

  // Most changes share their time with others, so each instant is given once.
  std::vector<double> times;
  std::vector<size_t> counts;
  for (const Change& change : changes) {
    if (times.empty() || times.back() != change.time) {
      times.push_back(change.time);
      counts.push_back(0);
    }
    ++counts.back();
  }
  return fmt::format(
      R"("from":{},"to":{},"texts":{},"instants":{{"time":{},"changes":[{}]}},)"
      R"("changes":{{"kind":{},"place":{},"entity":{},"value":{},"file":{},"line":{},"text":{}}})",
      JsonNumber(from), JsonNumber(to), JsonList(texts, JsonName), JsonList(times, JsonNumber),
      fmt::join(counts, ","),
      JsonList(changes, [](const Change& change) { return static_cast<int>(change.kind); }),
      JsonList(changes, [](const Change& change) { return change.place; }),
      JsonList(changes, [](const Change& change) { return change.entity; }),
      JsonList(changes, [](const Change& change) { return JsonNumber(change.value); }),
      JsonList(changes, [](const Change& change) { return change.where.file; }),
      JsonList(changes, [](const Change& change) { return change.where.line; }), text_column);
}

std::string OutlineJson(const WholeReplication& replication) {
  const v1::ExperimentSpec& spec = replication.spec;
  const Outline& outline = replication.outline;
  const v1::TraceEnd& end = replication.end;
  const std::string model = spec.native().empty() ? BaseName(spec.model_name()) : spec.native();
  return fmt::format(
      R"({{"title":{},"scenario":{},"replication":"{}","end":{},"warmup":{},"failure":{},)"
      R"("clock":{},"moves":{},"places":{},"flows":{},"queueing":{},"alive":{},"files":{}}})",
      JsonName(spec.name().empty() ? model : spec.name()), JsonName(end.scenario()),
      replication.number, JsonNumber(replication.end_time), JsonNumber(end.warmup()),
      end.has_failure() ? JsonName(end.failure().diagnostic().message()) : "null",
      replication.clock.unit().empty() ? "null" : JsonLine(replication.clock), outline.moves,
      JsonList(outline.places, PlaceJson), FlowsJson(outline), ProfileJson(outline.queueing),
      ProfileJson(outline.alive), JsonList(outline.files, [&](const std::string& path) {
        return FileJson(replication, path);
      }));
}

}  // namespace manyrun::client
