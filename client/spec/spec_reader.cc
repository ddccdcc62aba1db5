#include "client/spec/spec_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <limits>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "client/input/source.h"
#include "client/spec/csv_reference.h"
#include "client/spec/data_files.h"
#include "client/text/scalar_parsing.h"
#include "common/text/did_you_mean.h"
#include "proto/mappings.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;
using google::protobuf::Value;

// Of the field that holds text such as "8h" in place of a number. Only the model knows its unit.
constexpr char kDurationSuffix[] = "_duration";

std::string Join(const std::string& path, const std::string& name) {
  return path.empty() ? name : path + "." + name;
}

bool IsScalar(const FieldDescriptor& field) {
  return field.message_type() == nullptr || field.message_type() == Value::descriptor();
}

// Whether users write this field. Clients generate the others, so hints do not suggest them.
bool IsWrittenByUsers(const FieldDescriptor& field) {
  return field.message_type() != v1::Table::descriptor() &&
         field.message_type() != v1::Module::descriptor() &&
         field.message_type() != v1::Overridden::descriptor() &&
         field.message_type() != v1::ExternalModel::descriptor() &&
         field.name() != "earlier_budgets" &&
         !std::string_view(field.name()).ends_with(kDurationSuffix);
}

// The indices of a map's keys among its children. `tables` comes first, since parameters refer to
// tables by index, and reading a CSV file appends more.
std::vector<size_t> KeysInReadingOrder(const DocumentNode& map) {
  std::vector<size_t> keys;
  for (size_t i = 0; i < map.children.size(); i += 2) {
    keys.insert(map.children[i]->text == "tables" ? keys.begin() : keys.end(), i);
  }
  return keys;
}

// Whether the field accepts a percentage. In others, such as `tolerance`, it would be unclear what
// it is a percentage of.
bool AcceptsPercentage(const FieldDescriptor& field) {
  return field.name() == "confidence" || field.name() == "relative";
}

// The first entry of a list such as [0,5, 1,5] or [500, 1,500] whose comma seems to be part of a
// number: it has no space after it, as the list's others do.
const DocumentNode* FindCommaInNumber(const DocumentNode& list, std::string_view text) {
  const DocumentNode* first = nullptr;
  int tight = 0;
  bool is_spaced = false;
  bool has_thousands = false;
  bool follows_tight = false;
  for (size_t i = 1; i < list.children.size(); ++i) {
    const DocumentNode& before = *list.children[i - 1];
    const std::string& after = list.children[i]->text;
    if (after.empty() ||
        !std::ranges::all_of(after, [](char c) { return absl::ascii_isdigit(c) || c == '-'; }))
      return nullptr;
    const size_t end = before.offset + before.text.size();
    const std::string_view gap =
        text.substr(std::min(end, text.size()), list.children[i]->offset - end);
    is_spaced |= gap == ", ";
    if (gap == ",") {
      if (follows_tight) return nullptr;
      if (tight++ == 0) first = &before;
      has_thousands |= after.size() == 3 && before.text.size() < 3;
    }
    follows_tight = gap == ",";
  }
  return is_spaced && (tight > 1 || has_thousands) ? first : nullptr;
}

template <typename Integer>
absl::Status SetCount(Message& message, const FieldDescriptor& field, const std::string& text,
                      void (Reflection::*set)(Message*, const FieldDescriptor*, Integer) const) {
  MANYRUN_LET(count, ParseCount(text, std::numeric_limits<Integer>::max()));
  (message.GetReflection()->*set)(&message, &field, static_cast<Integer>(count));
  return absl::OkStatus();
}

// A spec's lists of scalars hold numbers or texts.
absl::Status AddScalar(Message& message, const FieldDescriptor& field, const std::string& text) {
  if (field.type() == FieldDescriptor::TYPE_DOUBLE) {
    MANYRUN_LET(number, ParseNumber(text));
    message.GetReflection()->AddDouble(&message, &field, number);
  } else if (field.type() == FieldDescriptor::TYPE_UINT32) {
    MANYRUN_LET(count, ParseCount(text, std::numeric_limits<uint32_t>::max()));
    message.GetReflection()->AddUInt32(&message, &field, static_cast<uint32_t>(count));
  } else {
    message.GetReflection()->AddString(&message, &field, text);
  }
  return absl::OkStatus();
}

Value NumberOrText(const std::string& text) {
  Value value;
  if (const absl::StatusOr<double> number = ParseNumber(text); number.ok()) {
    value.set_number_value(*number);
  } else {
    value.set_string_value(text);
  }
  return value;
}

// Whether it starts as a number does, and goes on with a unit or a colon.
bool LooksLikeDuration(const std::string& text) {
  const size_t end = text.find_first_not_of("0123456789. ");
  return end != 0 && end != std::string::npos &&
         (text[end] == ':' || absl::ascii_isalpha(text[end])) && !ParseNumber(text).ok();
}

class Reader {
 public:
  Reader(const Source& source, v1::ExperimentSpec& spec, std::vector<std::string>& files_read)
      : source_(source), csv_(source, spec, files_read) {}

  FieldOffsets TakeOffsets() { return std::move(offsets_); }

  absl::Status ReadFields(const DocumentNode& node, const std::string& path, Message& message) {
    const Descriptor& type = *message.GetDescriptor();
    if (node.kind != DocumentNode::Kind::kMap) {
      return Refuse(
          node, path,
          "expected keys with values, such as '" + std::string(type.field(0)->name()) + ": ...'");
    }
    std::set<const FieldDescriptor*> seen;  // A field may be spelt in snake_case or camelCase.
    for (const size_t i : KeysInReadingOrder(node)) {
      const DocumentNode& key = *node.children[i];
      const FieldDescriptor* field = type.FindFieldByName(key.text);
      if (field == nullptr) field = type.FindFieldByCamelcaseName(key.text);
      if (field == nullptr) return RefuseKey(key, path, type);
      if (!seen.insert(field).second) {
        return Refuse(key, path, "'" + std::string(field->name()) + "' is given twice");
      }
      const std::string field_path = Join(path, std::string(field->name()));
      offsets_[field_path].offset = key.offset;
      MANYRUN_RETURN_IF_ERROR(ReadField(key, *node.children[i + 1], field_path, *field, message));
    }
    return absl::OkStatus();
  }

  // `table_depth` is the number of list levels between `node` and a parameter's whole value, which
  // is where a packed table may stand. It is negative if there is no such place.
  absl::Status ReadValue(const DocumentNode& node, const std::string& path, int table_depth,
                         Value& value) {
    using Place = DataFiles::Place;
    switch (node.kind) {
      case DocumentNode::Kind::kNull:
        return Refuse(node, path, "a value is missing");
      case DocumentNode::Kind::kScalar:
        value = ScalarValue(node);
        return absl::OkStatus();
      case DocumentNode::Kind::kList:
        if (const DocumentNode* entry = FindCommaInNumber(node, source_.text)) {
          return Refuse(*entry, path, "it is unclear whether this comma ends a number",
                        "write 1.5 or 1500, and put a space after each comma of the list");
        }
        value.mutable_list_value();
        for (const auto& child : node.children) {
          Value& item = *value.mutable_list_value()->add_values();
          const bool is_file = table_depth == 0 && child->kind == DocumentNode::Kind::kMap &&
                               CsvReference::IsCsvReference(*child, /*is_within_value=*/true);
          MANYRUN_RETURN_IF_ERROR(is_file ? csv_.Read(*child, path, Place::kItemOfWhole, item)
                                          : ReadValue(*child, path, table_depth - 1, item));
        }
        return absl::OkStatus();
      case DocumentNode::Kind::kMap:
        if (CsvReference::IsCsvReference(node, table_depth < 0))
          return csv_.Read(node, path, table_depth == 0 ? Place::kWhole : Place::kDeeper, value);
        return ReadMapping(node, path, /*is_range=*/table_depth > 0, value);
    }
    return absl::OkStatus();
  }

 private:
  absl::Status Refuse(const DocumentNode& node, const std::string& path, const std::string& cause,
                      const std::string& hint = "") const {
    return source_.ErrorAt(node.offset, path.empty() ? cause : path + ": " + cause, hint);
  }

  absl::Status RefuseKey(const DocumentNode& key, const std::string& path,
                         const Descriptor& type) const {
    std::vector<std::string> names;
    for (int i = 0; i < type.field_count(); ++i) {
      if (IsWrittenByUsers(*type.field(i))) names.emplace_back(type.field(i)->name());
    }
    std::string hint = DidYouMean(key.text, names);
    if (key.text.find(':') != std::string::npos) hint = "put a space after the colon";
    if (hint.empty()) hint = "the keys here are " + absl::StrJoin(names, ", ");
    return Refuse(key, path, "unknown key '" + key.text + "'", hint);
  }

  absl::Status ReadField(const DocumentNode& key, const DocumentNode& node, const std::string& path,
                         const FieldDescriptor& field, Message& message) {
    if (node.kind == DocumentNode::Kind::kNull) {
      // Allow an explicit null, and a section whose lines are all commented out.
      if (IsSpeltNull(node) || field.is_repeated() || !IsScalar(field)) return absl::OkStatus();
      return Refuse(key, path, "the value is missing");
    }
    if (field.is_map()) return ReadMap(node, path, field, message);
    if (!field.is_repeated()) return ReadOne(node, path, field, message);
    if (field.message_type() == v1::Scenario::descriptor() &&
        node.kind == DocumentNode::Kind::kMap && CsvReference::IsCsvReference(node)) {
      MANYRUN_LET(rows, csv_.ReadScenarios(node));
      for (size_t i = 0; i < rows.size(); ++i) {
        offsets_[fmt::format("{}[{}].parameters", path, i)] = {node.offset, rows[i]};
      }
      return absl::OkStatus();
    }
    if (node.kind != DocumentNode::Kind::kList) {
      if (IsScalar(field)) return ReadOne(node, path, field, message);
      return Refuse(node, path, "expected a list", "start each entry with '- '");
    }
    for (size_t i = 0; i < node.children.size(); ++i) {
      const std::string entry_path = fmt::format("{}[{}]", path, i);
      // The cells of a table are too many to remember each one's place.
      if (!IsScalar(field) || !path.starts_with("tables")) {
        offsets_[entry_path].offset = node.children[i]->offset;
      }
      MANYRUN_RETURN_IF_ERROR(ReadOne(*node.children[i], entry_path, field, message));
    }
    return absl::OkStatus();
  }

  // Sets a singular field, or adds to a repeated one.
  absl::Status ReadOne(const DocumentNode& node, const std::string& path,
                       const FieldDescriptor& field, Message& message) {
    const Reflection& reflection = *message.GetReflection();
    if (!IsScalar(field)) {
      return ReadFields(node, path,
                        field.is_repeated() ? *reflection.AddMessage(&message, &field)
                                            : *reflection.MutableMessage(&message, &field));
    }
    if (node.kind != DocumentNode::Kind::kScalar) {
      return Refuse(node, path, "expected a single value");
    }
    const absl::Status status = field.is_repeated() ? AddScalar(message, field, node.text)
                                                    : SetScalar(message, field, node.text);
    return status.ok() ? status : Refuse(node, path, std::string(status.message()));
  }

  absl::Status ReadMap(const DocumentNode& node, const std::string& path,
                       const FieldDescriptor& field, Message& message) {
    const Descriptor& type = *field.message_type();
    assert(type.map_value()->message_type() == Value::descriptor());
    const auto add_entry = [&](const std::string& key) -> Value& {
      Message* entry = message.GetReflection()->AddMessage(&message, &field);
      entry->GetReflection()->SetString(entry, type.map_key(), key);
      return static_cast<Value&>(*entry->GetReflection()->MutableMessage(entry, type.map_value()));
    };
    if (field.name() == "over") return ReadOver(node, path, add_entry);
    if (node.kind != DocumentNode::Kind::kMap) {
      return Refuse(node, path, "expected names with values, such as 'doctors: 5'");
    }
    return ReadEntries(node, path, field.name() == "parameters" ? 0 : 1, add_entry);
  }

  // A parameter that declares its own range needs only its name, in a list or with no value.
  template <typename AddEntry>
  absl::Status ReadOver(const DocumentNode& node, const std::string& path,
                        const AddEntry& add_entry) {
    const bool is_map = node.kind == DocumentNode::Kind::kMap;
    const auto add_name = [&](const DocumentNode& name) {
      if (name.kind != DocumentNode::Kind::kScalar || name.text.size() > kMaxNameBytes) {
        return Refuse(name, path,
                      "expected names with ranges, such as 'doctors: {from: 1, to: 9}'");
      }
      offsets_[Join(path, name.text)].offset = name.offset;
      add_entry(name.text).mutable_struct_value();
      return absl::OkStatus();
    };
    if (node.kind == DocumentNode::Kind::kScalar) return add_name(node);
    DocumentNode ranges = {.kind = DocumentNode::Kind::kMap};
    for (size_t i = 0; i < node.children.size(); i += is_map ? 2 : 1) {
      if (is_map && node.children[i + 1]->kind != DocumentNode::Kind::kNull) {
        ranges.children.insert(ranges.children.end(), {node.children[i], node.children[i + 1]});
      } else {
        MANYRUN_RETURN_IF_ERROR(add_name(*node.children[i]));
      }
    }
    return ReadEntries(ranges, path, 1, add_entry);
  }

  template <typename AddEntry>
  absl::Status ReadEntries(const DocumentNode& map, const std::string& path, int table_depth,
                           const AddEntry& add_entry) {
    for (size_t i = 0; i < map.children.size(); i += 2) {
      const DocumentNode& key = *map.children[i];
      const DocumentNode& node = *map.children[i + 1];
      if (key.text.size() > kMaxNameBytes) return Refuse(key, path, "this name is too long");
      const std::string entry_path = Join(path, key.text);
      if (entry_path.size() <= kLongestLocatedPath) offsets_[entry_path].offset = key.offset;
      if (node.kind == DocumentNode::Kind::kNull) {
        return Refuse(key, entry_path, "the value is missing");
      }
      MANYRUN_RETURN_IF_ERROR(ReadValue(node, entry_path, table_depth, add_entry(key.text)));
    }
    return absl::OkStatus();
  }

  absl::Status ReadMapping(const DocumentNode& map, const std::string& path, bool is_range,
                           Value& value) {
    auto& fields = *value.mutable_struct_value()->mutable_fields();
    DocumentNode given = {.kind = map.kind};
    std::vector<std::string> keys;
    for (size_t i = 0; i < map.children.size(); i += 2) {
      const std::string& key = map.children[i]->text;
      if (key == kOrderKey) {
        for (const auto& listed : map.children[i + 1]->children)
          fields[kOrderKey].mutable_list_value()->add_values()->set_string_value(listed->text);
      } else if (is_range || !IsSpeltNull(*map.children[i + 1])) {
        keys.push_back(key);
        given.children.insert(given.children.end(), {map.children[i], map.children[i + 1]});
      }
    }
    if (!is_range && !fields.contains(kOrderKey) && !std::ranges::is_sorted(keys)) {
      for (const std::string& key : keys)
        fields[kOrderKey].mutable_list_value()->add_values()->set_string_value(key);
    }
    return ReadEntries(given, path, -1,
                       [&](const std::string& key) -> Value& { return fields[key]; });
  }

  std::string_view TextFrom(const DocumentNode& node) const {
    return std::string_view(source_.text).substr(std::min(node.offset, source_.text.size()));
  }

  bool IsSpeltNull(const DocumentNode& node) const {
    return node.kind == DocumentNode::Kind::kNull && TextFrom(node).starts_with("null");
  }

  // Only the server knows the parameter's type. It reads text as a number where it needs one, so
  // what might be meant as text, such as 007 or "1.10", stays text.
  Value ScalarValue(const DocumentNode& node) const {
    const std::string& text = node.text;
    const bool is_quoted = TextFrom(node).starts_with('"') || TextFrom(node).starts_with('\'');
    const bool has_leading_zero = text.size() > 1 && text[0] == '0' && absl::ascii_isdigit(text[1]);
    const absl::StatusOr<double> number = ParseFraction(text);
    const std::string lower = absl::AsciiStrToLower(text);
    Value value;
    if (number.ok() && (text.ends_with('%') || (!is_quoted && !has_leading_zero))) {
      value.set_number_value(*number);
    } else if (!is_quoted && (lower == "true" || lower == "false")) {
      value.set_number_value(lower == "true" ? 1 : 0);
    } else {
      value.set_string_value(text);
    }
    return value;
  }

  static constexpr size_t kMaxNameBytes = 1000;
  // Bounds the memory of `offsets_`, in which each path repeats the names above it. An error about
  // a longer path is shown at the field that holds it.
  static constexpr size_t kLongestLocatedPath = 200;

  const Source& source_;
  DataFiles csv_;
  FieldOffsets offsets_;
};

}  // namespace

absl::StatusOr<FieldOffsets> ReadSpec(const Source& source, const DocumentNode& root,
                                      v1::ExperimentSpec& spec,
                                      std::vector<std::string>& files_read) {
  Reader reader(source, spec, files_read);
  MANYRUN_RETURN_IF_ERROR(reader.ReadFields(root, "", spec));
  return reader.TakeOffsets();
}

absl::StatusOr<Value> ReadValue(const Source& source, const DocumentNode& node, bool is_sweep,
                                v1::ExperimentSpec& spec, std::vector<std::string>& files_read) {
  Value value;
  Reader reader(source, spec, files_read);
  MANYRUN_RETURN_IF_ERROR(reader.ReadValue(node, "", is_sweep ? 1 : 0, value));
  return value;
}

absl::Status SetScalar(Message& message, const FieldDescriptor& field, const std::string& text) {
  const Reflection& reflection = *message.GetReflection();
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return SetCount(message, field, text, &Reflection::SetInt32);
    case FieldDescriptor::CPPTYPE_INT64:
      return SetCount(message, field, text, &Reflection::SetInt64);
    case FieldDescriptor::CPPTYPE_UINT32:
      return SetCount(message, field, text, &Reflection::SetUInt32);
    case FieldDescriptor::CPPTYPE_UINT64:
      return SetCount(message, field, text, &Reflection::SetUInt64);
    case FieldDescriptor::CPPTYPE_DOUBLE: {
      if (const FieldDescriptor* const duration = message.GetDescriptor()->FindFieldByName(
              std::string(field.name()) + kDurationSuffix)) {
        reflection.ClearField(&message, &field);
        reflection.ClearField(&message, duration);
        if (LooksLikeDuration(text)) return SetScalar(message, *duration, text);
      }
      MANYRUN_LET(number, AcceptsPercentage(field) ? ParseFraction(text) : ParseNumber(text));
      reflection.SetDouble(&message, &field, number);
      break;
    }
    case FieldDescriptor::CPPTYPE_BOOL: {
      const std::optional<bool> truth = ParseBool(text);
      if (!truth) return absl::InvalidArgumentError("expected true or false");
      reflection.SetBool(&message, &field, *truth);
      break;
    }
    case FieldDescriptor::CPPTYPE_MESSAGE:
      reflection.MutableMessage(&message, &field)->CopyFrom(NumberOrText(text));
      break;
    default:
      reflection.SetString(&message, &field, text);
  }
  return absl::OkStatus();
}

}  // namespace manyrun::client
