#include "client/format/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "client/text/number_format.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/util/time_util.h"

namespace manyrun::client {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;
using google::protobuf::Timestamp;
using google::protobuf::Value;

constexpr int kIndentedLevels = 4;
constexpr size_t kBytesPerWrite = size_t{64} << 10;

const FieldDescriptor& ScenariosField() {
  return *v1::Result::descriptor()->FindFieldByNumber(v1::Result::kScenariosFieldNumber);
}

// Escapes DEL and the C1 controls as well as what JSON requires, since terminals act on them too.
void AppendString(std::string_view text, std::string& json) {
  json += '"';
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<uint8_t>(text[i]);
    // In UTF-8, a C1 control is 0xC2 followed by its code point, which is below 0xA0.
    if (byte == 0xC2 && i + 1 < text.size() && static_cast<uint8_t>(text[i + 1]) < 0xA0) {
      json += fmt::format("\\u{:04x}", static_cast<uint8_t>(text[++i]));
    } else if (byte == '"' || byte == '\\') {
      json += {'\\', text[i]};
    } else if (byte == '\n') {
      json += "\\n";
    } else if (byte < 0x20 || byte == 0x7F) {
      json += fmt::format("\\u{:04x}", byte);
    } else {
      json += text[i];
    }
  }
  json += '"';
}

// A number that is not finite becomes a string, as protobuf's JSON mapping specifies.
void AppendNumber(double number, std::string& json) {
  if (std::isfinite(number)) {
    json += Exact(number);
  } else {
    AppendString(std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity", json);
  }
}

// An empty list is printed, so that a program can rely on it, unless few experiments fill it.
bool IsSeldomFilled(const FieldDescriptor& field) {
  const std::string_view name = field.name();
  return name == "input_shares" || name == "sensitivity" || name == "over" ||
         name == "subject_to" || name == "bootstrap" || name == "earlier_budgets" ||
         name == "leading_metrics";
}

// Prints any message, by reflection.
class Printer {
 public:
  // If `write` is not null, it gets the text in pieces, and Take returns the remainder.
  explicit Printer(const std::function<void(std::string_view)>* write) : write_(write) {}

  std::string Take() { return std::exchange(text_, {}); }

  // `levels` is how many levels of nesting, from here in, put each member on a line.
  void PrintMessage(const Message& message, int levels) {
    const Descriptor* const type = message.GetDescriptor();
    if (type == value_type_) return PrintValue(static_cast<const Value&>(message));
    if (type == time_type_) {
      return AppendString(
          google::protobuf::util::TimeUtil::ToString(static_cast<const Timestamp&>(message)),
          text_);
    }
    Members members(*this, "{", levels > 0);
    PrintFields(message, 0, type->field_count(), members, levels);
    members.Close("}");
  }

  // These three print a streamed result: the fields before its scenarios, a batch of scenarios, and
  // the fields after them. Each call may be on a new printer.
  void PrintStart(const v1::Result& result) {
    Members members(*this, "{", true);
    PrintFields(result, 0, ScenariosField().index(), members, kIndentedLevels);
    members.Next();
    text_ += "\"scenarios\": [";
  }
  void PrintScenarios(const v1::Result& result, int earlier) {
    depth_ = 2;
    for (const v1::ScenarioResult& scenario : result.scenarios()) {
      if (earlier++ > 0) text_ += ",";
      StartLine();
      PrintMessage(scenario, kIndentedLevels - 2);
      FlushIfLong();
    }
  }
  void PrintEnd(const v1::Result& result) {
    Members members(*this, "", true);
    members.Next();
    text_ += "]";
    PrintFields(result, ScenariosField().index() + 1, v1::Result::descriptor()->field_count(),
                members, kIndentedLevels);
    members.Close("}");
  }

 private:
  // The punctuation of one object or array.
  class Members {
   public:
    Members(Printer& printer, std::string_view opening, bool on_lines)
        : printer_(printer), on_lines_(on_lines) {
      printer_.text_ += opening;
      ++printer_.depth_;
    }
    void Next() {
      if (!empty_) printer_.text_ += on_lines_ ? "," : ", ";
      if (on_lines_) printer_.StartLine();
      empty_ = false;
    }
    void Close(std::string_view closing) {
      --printer_.depth_;
      if (on_lines_ && !empty_) printer_.StartLine();
      printer_.text_ += closing;
    }

   private:
    Printer& printer_;
    bool on_lines_;
    bool empty_ = true;
  };

  using Entries = std::vector<std::pair<std::string, const Value*>>;

  void StartLine() { text_.append("\n").append(2 * static_cast<size_t>(depth_), ' '); }

  // Keeps memory bounded, however large the message is.
  void FlushIfLong() {
    if (write_ == nullptr || text_.size() < kBytesPerWrite) return;
    (*write_)(text_);
    text_.clear();
  }

  void PrintFields(const Message& message, int begin, int end, Members& members, int levels) {
    const Reflection& reflection = *message.GetReflection();
    for (int i = begin; i < end; ++i) {
      const FieldDescriptor& field = *message.GetDescriptor()->field(i);
      if (!field.is_repeated() && !reflection.HasField(message, &field)) continue;
      if (field.is_repeated() && reflection.FieldSize(message, &field) == 0 &&
          IsSeldomFilled(field))
        continue;
      members.Next();
      text_.append("\"").append(field.name()).append("\": ");
      if (field.is_map()) {
        PrintMap(message, field);
      } else if (field.is_repeated()) {
        PrintList(message, reflection, field, levels - 1);
      } else {
        PrintField(message, reflection, field, -1, levels - 1);
      }
    }
  }

  void PrintList(const Message& message, const Reflection& reflection, const FieldDescriptor& field,
                 int levels) {
    const int size = reflection.FieldSize(message, &field);
    const bool on_lines = levels > 0 && field.message_type() != nullptr;
    Members members(*this, "[", on_lines);
    for (int i = 0; i < size; ++i) {
      members.Next();
      PrintField(message, reflection, field, i, levels - 1);
      FlushIfLong();
    }
    members.Close("]");
  }

  // Prints an element of a repeated field, or with a negative index a singular field.
  void PrintField(const Message& message, const Reflection& reflection,
                  const FieldDescriptor& field, int index, int levels) {
#define MANYRUN_GET(Type)                            \
  (index < 0 ? reflection.Get##Type(message, &field) \
             : reflection.GetRepeated##Type(message, &field, index))
    switch (field.cpp_type()) {
      case FieldDescriptor::CPPTYPE_MESSAGE:
        return PrintMessage(MANYRUN_GET(Message), levels);
      case FieldDescriptor::CPPTYPE_STRING:
        return AppendString(MANYRUN_GET(String), text_);
      case FieldDescriptor::CPPTYPE_ENUM:
        return AppendString(MANYRUN_GET(Enum)->name(), text_);
      case FieldDescriptor::CPPTYPE_DOUBLE:
        return AppendNumber(MANYRUN_GET(Double), text_);
      case FieldDescriptor::CPPTYPE_FLOAT:
        return AppendNumber(MANYRUN_GET(Float), text_);
      case FieldDescriptor::CPPTYPE_INT32:
        return AppendNumber(MANYRUN_GET(Int32), text_);
      case FieldDescriptor::CPPTYPE_UINT32:
        return AppendNumber(MANYRUN_GET(UInt32), text_);
      case FieldDescriptor::CPPTYPE_INT64:
        return AppendString(std::to_string(MANYRUN_GET(Int64)), text_);
      case FieldDescriptor::CPPTYPE_UINT64:
        return AppendString(std::to_string(MANYRUN_GET(UInt64)), text_);
      case FieldDescriptor::CPPTYPE_BOOL:
        text_ += MANYRUN_GET(Bool) ? "true" : "false";
    }
#undef MANYRUN_GET
  }

  void PrintMap(const Message& message, const FieldDescriptor& field) {
    const Descriptor& type = *field.message_type();
    assert(type.map_value()->message_type() == value_type_);
    Entries entries;
    for (int i = 0, size = message.GetReflection()->FieldSize(message, &field); i < size; ++i) {
      const Message& entry = message.GetReflection()->GetRepeatedMessage(message, &field, i);
      const Message& value = entry.GetReflection()->GetMessage(entry, type.map_value());
      entries.emplace_back(entry.GetReflection()->GetString(entry, type.map_key()),
                           &static_cast<const Value&>(value));
    }
    PrintEntries(entries);
  }

  void PrintEntries(Entries& entries) {
    std::ranges::sort(entries);
    Members members(*this, "{", false);
    for (const auto& [key, value] : entries) {
      members.Next();
      AppendString(key, text_);
      text_ += ": ";
      PrintValue(*value);
    }
    members.Close("}");
  }

  void PrintValue(const Value& value) {
    if (value.has_number_value()) {
      AppendNumber(value.number_value(), text_);
    } else if (value.has_string_value()) {
      AppendString(value.string_value(), text_);
    } else if (value.has_list_value()) {
      Members members(*this, "[", false);
      for (const Value& element : value.list_value().values()) {
        members.Next();
        PrintValue(element);
      }
      members.Close("]");
    } else if (value.has_struct_value()) {
      Entries entries;
      for (const auto& entry : value.struct_value().fields()) {
        entries.emplace_back(entry.first, &entry.second);
      }
      PrintEntries(entries);
    } else {
      text_ += !value.has_bool_value() ? "null" : value.bool_value() ? "true" : "false";
    }
  }

  const std::function<void(std::string_view)>* write_;
  const Descriptor* value_type_ = Value::descriptor();
  const Descriptor* time_type_ = Timestamp::descriptor();
  std::string text_;
  int depth_ = 0;
};

}  // namespace

void WriteJson(const Message& message, const std::function<void(std::string_view)>& write) {
  Printer printer(&write);
  printer.PrintMessage(message, kIndentedLevels);
  write(printer.Take() + "\n");
}

void ResultJsonWriter::Add(const v1::Result& fragment) {
  Printer printer(&write_);
  if (!std::exchange(has_begun_, true)) printer.PrintStart(fragment);
  printer.PrintScenarios(fragment, added_);
  added_ += fragment.scenarios_size();
  write_(printer.Take());
}

void ResultJsonWriter::End(const v1::Result& rest) {
  if (!has_begun_) return WriteJson(rest, write_);
  Add(rest);
  Printer printer(&write_);
  printer.PrintEnd(rest);
  write_(printer.Take() + "\n");
}

std::string JsonLine(const Message& message) {
  Printer printer(nullptr);
  printer.PrintMessage(message, 0);
  return printer.Take();
}

std::string JsonString(std::string_view text) {
  std::string literal;
  AppendString(text, literal);
  return literal;
}

}  // namespace manyrun::client
