#include "client/spec/csv_lists.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <vector>

#include "client/data/csv_table.h"
#include "client/input/source.h"
#include "client/spec/csv_reference.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

void SetList(std::span<const double> numbers, size_t columns, google::protobuf::Value& value) {
  google::protobuf::ListValue& list = *value.mutable_list_value();
  for (size_t i = 0; i < numbers.size(); i += std::max<size_t>(columns, 1)) {
    if (columns == 0) {
      list.add_values()->set_number_value(numbers[i]);
    } else {
      SetList(numbers.subspan(i, columns), 0, *list.add_values());
    }
  }
}

}  // namespace

absl::Status CsvLists::Read(const DocumentNode& map, const std::string& path, bool may_pack,
                            google::protobuf::Value& value) {
  const std::string prefix = path.empty() ? "" : path + ": ";
  MANYRUN_LET(reference, CsvReference::Parse(source_, map, prefix));
  const std::string origin = reference.Text();
  if (const auto known = tables_.find(origin); may_pack && known != tables_.end()) {
    value = known->second;
    return absl::OkStatus();
  }

  const absl::StatusOr<Source> file =
      Source::ReadUnchecked(source_.PathOf(reference.file), kMaxCsvBytes);
  if (!file.ok()) {
    return source_.ErrorAt(map.offset, prefix + std::string(file.status().message()),
                           source_.name.empty() ? "" : "the path is relative to the spec file");
  }
  files_read_.push_back(file->name);
  MANYRUN_LET(numbers, ReadColumns(*file, reference.names, reference.options));
  numbers_ += numbers.size();
  if (numbers_ > kMaxCsvNumbers) {
    return source_.ErrorAt(map.offset,
                           fmt::format("{}the spec reads over {} million numbers in all", prefix,
                                       kMaxCsvNumbers / 1'000'000));
  }

  const size_t columns = reference.is_nested ? reference.names.size() : 0;
  if (!may_pack || numbers.size() <= kMaxUnpackedNumbers) {
    SetList(numbers, columns, value);
    return absl::OkStatus();
  }
  (*value.mutable_struct_value()->mutable_fields())["table"].set_number_value(spec_.tables_size());
  tables_.emplace(origin, value);
  v1::Table& table = *spec_.add_tables();
  table.mutable_values()->Assign(numbers.begin(), numbers.end());
  table.set_columns(columns);
  table.set_origin(origin);
  return absl::OkStatus();
}

}  // namespace manyrun::client
