#include "client/report/shared_spec.h"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "client/spec/csv_reference.h"

namespace manyrun::client {
namespace {

// Shortens a path to its file name. Files with the same name keep the folders in which they differ,
// as in 2023/log.csv and 2024/log.csv.
std::string ShortPath(const std::string& path, const std::set<std::string>& same_named) {
  // The common prefix of a sorted set is that of its first and last members.
  const std::string& first = *same_named.begin();
  const std::string shared(first.begin(), std::ranges::mismatch(first, *same_named.rbegin()).in1);
  std::string rest = path.substr(shared.rfind('/') + 1);
  // An absolute path shares no prefix with a relative one, so it gets a made-up folder instead.
  if (!rest.starts_with('/')) return rest;
  const auto place = std::distance(same_named.begin(), same_named.find(path));
  return "data" + std::to_string(place + 1) + "/" + WithoutFolder(path);
}

}  // namespace

void PrepareToShare(v1::ExperimentSpec& spec) {
  spec.set_model_name(WithoutFolder(spec.model_name()));
  for (v1::Module& module : *spec.mutable_modules()) {
    module.set_file_name(WithoutFolder(module.file_name()));
  }

  std::vector<std::pair<v1::Table*, CsvReference>> from_files;
  std::map<std::string, std::set<std::string>> paths_by_name;
  for (v1::Table& table : *spec.mutable_tables()) {
    absl::StatusOr<CsvReference> origin = CsvReference::FromText(table.origin());
    table.clear_origin();
    if (table.has_sheet()) table.mutable_sheet()->clear_file_name();
    if (!origin.ok()) continue;
    origin->file = std::filesystem::path(origin->file).lexically_normal();
    paths_by_name[WithoutFolder(origin->file)].insert(origin->file);
    from_files.emplace_back(&table, *std::move(origin));
  }
  for (auto& [table, origin] : from_files) {
    origin.file = ShortPath(origin.file, paths_by_name[WithoutFolder(origin.file)]);
    table->set_origin(origin.Text());
    table->clear_values();
    table->clear_sheet();
  }
}

void PrepareToShare(v1::Diagnostic& diagnostic) {
  const auto shorten = [](auto& place) {
    if (place.has_span()) place.mutable_span()->set_file(WithoutFolder(place.span().file()));
  };
  shorten(diagnostic);
  std::ranges::for_each(*diagnostic.mutable_calls(), shorten);
  std::ranges::for_each(*diagnostic.mutable_related(), shorten);
}

std::string WithoutFolder(const std::string& path) { return path.substr(path.rfind('/') + 1); }

}  // namespace manyrun::client
