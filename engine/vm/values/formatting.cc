#include "engine/vm/values/formatting.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "engine/metrics/meter.h"
#include "engine/process/process_handle.h"
#include "engine/replication/model_error.h"
#include "engine/vm/values/characters.h"
#include "engine/vm/values/dict.h"
#include "engine/vm/values/format_spec.h"

namespace manyrun::vm {
namespace {

constexpr size_t kLongestMessage = 10'000;
constexpr size_t kLongestKey = 200;
constexpr int kStepsPerValue = 32;

class ValueWriter {
 public:
  // With a `cutoff`, it writes a message, which it cuts short at about that many bytes. Without
  // one, it writes a string for the model, and counts the work.
  ValueWriter(ValueContext& context, std::optional<size_t> cutoff)
      : context_(context), cutoff_(cutoff) {}

  std::string Take() { return std::move(text_); }

  void WriteFormat(const Format& format, const Value* values) {
    text_ += format.pieces.front();
    for (size_t i = 0; i < format.specs.size(); ++i) {
      WriteGap(values[i], format.specs[i], i < format.is_repr.size() && format.is_repr[i]);
      text_ += format.pieces[i + 1];
    }
  }

  void WriteGap(Value value, std::string_view spec, bool is_repr) {
    if (spec.empty()) return Write(value, is_repr);
    Account();
    if (value.is_number() && !is_repr) {
      text_ += FormatNumber(value.number(), spec);
      return;
    }
    const RecordType* const type =
        value.Is(Value::Kind::kCell) ? context_.ClassOf(*value.pointer<Cell>()) : nullptr;
    const bool is_enum = type != nullptr && type->kind == RecordType::Kind::kEnum;
    if (!is_repr && !is_enum && !value.Is(Value::Kind::kString)) {
      FailWithHint("convert it first, with `str(...)`", "{} cannot be given a format",
                   DescribeType(context_, value));
    }
    const size_t start = text_.size();
    Write(value, is_repr);
    if (!cutoff_) context_.Spend(text_.size() - start);
    text_.replace(start, std::string::npos,
                  FormatText(std::string_view(text_).substr(start), spec));
  }

  void WriteKey(const Cell& dict, Value key) {
    if (dict.dict.key_names >= 0 && key.is_number()) {
      for (const auto& [number, name] : context_.program.int_enums[dict.dict.key_names].members) {
        if (number != key.number()) continue;
        text_ += name;
        return;
      }
    }
    Write(key);
  }

 private:
  void Account() {
    if (cutoff_) return;
    CheckStringSize(text_.size());
    context_.Spend(kStepsPerValue + open_.size() / 4);
  }

  void Write(Value value, bool is_repr = true) {
    Account();
    if (value.is_number()) {
      text_ += Show(value.number());
    } else if (value.Is(Value::Kind::kString)) {
      WriteText(TextOf(value), is_repr);
    } else if (value.Is(Value::Kind::kCell)) {
      WriteCell(*value.pointer<Cell>(), is_repr);
    } else if (value.Is(Value::Kind::kObject)) {
      text_ += value.pointer<Meter>()->name;
    } else if (value.Is(Value::Kind::kProcess)) {
      WriteProcess(value.pointer<ProcessHandle>()->process());
    } else {
      text_ += "None";
    }
  }

  void WriteText(std::string_view text, bool is_quoted) {
    std::string_view kept = text;
    if (cutoff_) {
      kept = text.substr(0, OffsetOfCharacter(text, *cutoff_ - std::min(*cutoff_, text_.size())));
    }
    if (is_quoted) {
      if (!cutoff_) context_.Spend(4 * kept.size());
      text_ += Quoted(kept);
    } else {
      text_ += kept;
    }
    if (kept.size() < text.size()) text_ += "...";
  }

  void WriteProcess(const Process* process) {
    if (process == nullptr) {
      text_ += "a process that has ended";
    } else if (cutoff_ && context_.scheduler.tracing()) {
      text_ += context_.scheduler.tracer().NameOf(*process);
    } else {
      text_ += "a process";
    }
  }

  void WriteCell(const Cell& cell, bool is_repr) {
    const RecordType* const type = context_.ClassOf(cell);
    const std::string_view brackets = cell.shape == kListShape ? "[]"
                                      : cell.is_dict_or_set()  ? "{}"
                                                               : "()";
    const bool is_too_deep = cutoff_ && context_.depth >= Descent::kMaxDepth;
    if (is_too_deep || std::ranges::find(open_, &cell) != open_.end()) {
      text_ += type != nullptr ? "..." : std::string{brackets[0], '.', '.', '.', brackets[1]};
      return;
    }
    const Descent descent(context_, cell);
    open_.push_back(&cell);
    if (type != nullptr) {
      WriteObject(cell, *type, is_repr);
    } else if (cell.shape == kSetShape && cell.dict.count == 0) {
      text_ += "set()";
    } else {
      if (cell.is_deque()) text_ += "deque(";
      text_ += brackets[0];
      cell.is_dict_or_set() ? WriteEntries(cell) : WriteItems(cell);
      text_ += brackets[1];
      if ((cell.watchers & Cell::kBounded) != 0)
        text_ += ", maxlen=" + Show(cell.maxlen().number());
      if (cell.is_deque()) text_ += ')';
    }
    open_.pop_back();
  }

  // Writes what comes before an item. Returns false if the rest are to be left out.
  bool StartItem(bool is_first) {
    if (!is_first) text_ += ", ";
    if (!cutoff_ || text_.size() <= *cutoff_) return true;
    text_ += "...";
    return false;
  }

  // This and the next read each size and item afresh, since a method may change them.
  void WriteItems(const Cell& cell) {
    for (size_t i = 0; i < cell.size && StartItem(i == 0); ++i) Write(cell.items[i]);
    if (cell.shape == kTupleShape && cell.size == 1) text_ += ',';
  }

  void WriteEntries(const Cell& dict) {
    bool is_first = true;
    for (size_t i = dict.dict.first; i < AllEntriesOf(dict).size(); ++i) {
      const DictEntry entry = AllEntriesOf(dict)[i];
      if (entry.is_deleted()) continue;
      if (!StartItem(std::exchange(is_first, false))) return;
      const Heap::Root root(context_.heap, entry.value);
      Write(entry.key);
      if (dict.shape == kSetShape) continue;
      text_ += ": ";
      Write(entry.value);
    }
  }

  void WriteObject(const Cell& cell, const RecordType& type, bool is_repr) {
    const bool has_own_str = type.str != kNoFunction || type.kind == RecordType::Kind::kEnum;
    if (const int32_t method = !is_repr && has_own_str ? type.str : type.repr;
        method != kNoFunction) {
      const Value text = context_.methods->Call(method, cell.AsValue(), Value::None());
      if (!text.Is(Value::Kind::kString)) {
        Fail("`__str__` and `__repr__` must return a string, but that of `{}` returned {}",
             type.name, DescribeType(context_, text));
      }
      return WriteText(TextOf(text), /*is_quoted=*/false);
    }
    switch (type.kind) {
      case RecordType::Kind::kDataclass:
        return WriteFields(cell, type);
      case RecordType::Kind::kEnum:
        return WriteMember(cell, type, is_repr);
      case RecordType::Kind::kPlain:
        text_ += "<" + type.name + " object>";  // Python adds its address.
        return;
      case RecordType::Kind::kFunction:
      case RecordType::Kind::kInternal:
        text_ += "<function>";
        return;
    }
  }

  void WriteFields(const Cell& cell, const RecordType& type) {
    text_ += type.name + '(';
    for (size_t i = 0; i < type.shown_fields.size() && StartItem(i == 0); ++i) {
      text_ += type.fields[type.shown_fields[i]] + '=';
      Write(cell.items[type.shown_fields[i]]);
    }
    text_ += ')';
  }

  void WriteMember(const Cell& member, const RecordType& type, bool is_repr) {
    if (is_repr) text_ += '<';
    text_ += type.name + '.';
    Write(member.items[0], /*is_repr=*/false);
    if (!is_repr) return;
    text_ += ": ";
    Write(member.items[1]);
    text_ += '>';
  }

  ValueContext& context_;
  const std::optional<size_t> cutoff_;
  std::string text_;
  std::vector<const Cell*> open_;  // The cells that are being written, outermost first.
};

}  // namespace

std::string FormatValues(ValueContext& context, const Format& format, const Value* values) {
  ValueWriter writer(context, kLongestMessage);
  writer.WriteFormat(format, values);
  return writer.Take();
}

Value FormatString(ValueContext& context, const Format& format, const Value* values) {
  ValueWriter writer(context, std::nullopt);
  writer.WriteFormat(format, values);
  return context.heap.Intern(writer.Take());
}

Value FormatWith(ValueContext& context, Value value, std::string_view spec) {
  context.Spend(spec.size());
  ValueWriter writer(context, std::nullopt);
  writer.WriteGap(value, std::string(spec), /*is_repr=*/false);  // A method could free `spec`.
  return context.heap.Intern(writer.Take());
}

std::string DescribeKey(ValueContext& context, const Cell& dict, Value key) {
  ValueWriter writer(context, kLongestKey);
  writer.WriteKey(dict, key);
  return writer.Take();
}

}  // namespace manyrun::vm
