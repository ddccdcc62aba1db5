#include "engine/vm/runtime/object_namer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "engine/vm/runtime/name_text.h"
#include "engine/vm/runtime/object_paths.h"
#include "engine/vm/values/cell.h"

namespace manyrun::vm {
namespace {

constexpr char kHintOfDifference[] =
    "make the same objects in every replication, and name them with `name=` if their paths vary; "
    "or leave out their metrics with `report=False`";

// A layout has a name twice in each metric and series, and a resource has 14 of those.
constexpr int64_t kCopiesOfName = 30;

}  // namespace

ObjectNamer::ObjectNamer(const Program& program, World& world)
    : program_(program), world_(world), declarations_(program.declarations.size()) {
  for (size_t i = 0; i < program.code.size(); ++i) {
    const Instruction& call = program.code[i];
    const std::optional<size_t> field = FindField(call.opcode, "D");
    if (!field) continue;
    const int32_t index = call.*kInstructionFields[*field];
    const std::string_view kind = FactsOf(call.opcode).name.substr(std::string_view("New").size());
    declarations_[index] = {
        .kind = kind,
        .span = program.info[i].span,
        .placeholder = fmt::format("{} of line {}", kind, program.info[i].span.line),
        .has_metrics = program.declarations[index].report && call.opcode != Opcode::kNewSignal &&
                       call.opcode != Opcode::kNewEvent};
  }
}

void ObjectNamer::Reset(const Layout* layout, const Rehearsal* rehearsal) {
  layout_ = layout;
  rehearsal_ = rehearsal;
  expected_ = {};
  if (layout != nullptr) expected_ = layout->objects;
  if (rehearsal != nullptr) expected_ = rehearsal->objects;
  trusts_layout_ = layout != nullptr && layout->objects_are_fixed;
  made_.clear();
  unnamed_ = 0;
  if (!names_.empty()) names_.clear();
}

void ObjectNamer::Add(int32_t declaration, Meter& object, Observable* gauges,
                      std::span<const double> quantiles) {
  const size_t place = made_.size();
  if (rehearsal_ != nullptr && rehearsal_->fault && rehearsal_->fault->place == place) {
    throw ModelError(rehearsal_->fault->error);
  }
  if (place >= expected_.size() || expected_[place].declaration != declaration) {
    // A top level that draws nothing can still differ from its survey, if it reads objects' names.
    if (trusts_layout_) {
      FailWithHint("do not let the name of one object decide whether another is made",
                   "this replication does not make the same objects as the first");
    }
    expected_ = {};
  }
  const bool has_name = !expected_.empty() && !expected_[place].name.empty();
  object.name = has_name ? expected_[place].name : PlaceholderOf(declaration);
  object.place = static_cast<int32_t>(place);
  made_.push_back({&object, declaration, /*is_named=*/false, quantiles});
  ++unnamed_;
  if (has_name && gauges != nullptr && world_.scheduler().traces(TraceKind::kGauge)) {
    gauges->StartGauges();
  }
}

void ObjectNamer::SetName(Meter& object, std::string_view name) {
  CheckName(name);
  if (object.place >= 0 && trusts_layout_) return;
  if (object.place >= 0) return Give(made_[object.place], name);
  // A Schedule is in no list, as it has no metrics and takes no path.
  world_.scheduler().budget().Charge(static_cast<int64_t>(sizeof(std::string) + name.size()));
  object.name = names_.emplace_back(name);
}

void ObjectNamer::Give(Made& made, std::string_view name) {
  made.is_named = true;
  --unnamed_;
  if (HasName(made) && made.object->name == name) return;
  const bool is_copied = layout_ == nullptr && declarations_[made.declaration].has_metrics;
  world_.scheduler().budget().Charge(static_cast<int64_t>(sizeof(std::string)) +
                                     std::ssize(name) * (is_copied ? kCopiesOfName : 1));
  made.object->name = names_.emplace_back(name);
}

// Lists and tuples of objects are nested only as deeply as their type is, which the compiler
// limits.
void ObjectNamer::NameWithin(Value value, std::string& name) {
  world_.scheduler().work().SpendWithoutPause(32);
  if (value.Is(Value::Kind::kObject)) {
    const int32_t place = value.pointer<Meter>()->place;
    if (place >= 0 && !made_[place].is_named) Give(made_[place], name);
  } else if (value.Is(Value::Kind::kCell) && value.pointer<Cell>()->shape <= kTupleShape) {
    const Cell& list = *value.pointer<Cell>();
    const size_t length = name.size();
    for (size_t i = 0; i < list.size; ++i) {
      absl::StrAppend(&name, "[", i, "]");
      NameWithin(list.items[i], name);
      name.resize(length);
    }
  }
}

std::optional<NamingFault> ObjectNamer::Finish(const Value* statics) {
  if (trusts_layout_) {
    if (made_.size() < expected_.size()) return RecordAsInLayout();
    RecordAsMade();
    return std::nullopt;
  }
  if (unnamed_ > 0) {
    if (std::optional<NamingFault> fault = NameByPaths(statics)) return fault;
  }
  if (layout_ != nullptr) return RecordAsInLayout();
  if (std::optional<NamingFault> fault = FindDuplicate()) return fault;
  RecordAsMade();
  return std::nullopt;
}

std::optional<NamingFault> ObjectNamer::NameByPaths(const Value* statics) {
  ObjectPaths paths(program_, statics, world_.scheduler());
  std::optional<NamingFault> fault;
  while (unnamed_ > 0) {
    const Meter* const object = paths.NextObject();
    if (object == nullptr) break;
    if (object->place < 0 || made_[object->place].is_named) continue;
    Made& made = made_[object->place];
    const Declaration& declaration = declarations_[made.declaration];
    paths.WritePath(name_);
    const std::optional<std::string> flaw = FlawOfName(name_);
    if (!flaw) {
      Give(made, name_);
    } else if (declaration.has_metrics && !fault) {
      fault = FaultOf(made,
                      fmt::format("this {} would be named by its path, {}, which {}",
                                  declaration.kind, QuotedName(name_), *flaw),
                      "name it with `name=`, or leave out its metrics with `report=False`");
    }
  }
  for (Made& made : made_) {
    if (made.is_named) continue;
    const Declaration& declaration = declarations_[made.declaration];
    made.object->name = declaration.placeholder;
    if (!declaration.has_metrics || fault) continue;
    fault = FaultOf(
        made,
        fmt::format("this {} has metrics but no name: no top-level variable leads to it",
                    declaration.kind),
        "keep it in a variable, list, dict or attribute (a loop's variables, sets and closures do "
        "not count), name it with `name=`, or leave out its metrics with `report=False`");
  }
  return fault;
}

std::optional<NamingFault> ObjectNamer::FindDuplicate() const {
  absl::flat_hash_map<std::string_view, const Made*> named;
  named.reserve(made_.size());
  for (const Made& made : made_) {
    if (!declarations_[made.declaration].has_metrics) continue;
    const auto [first, is_new] = named.emplace(made.object->name, &made);
    if (!is_new) return DuplicateFault(*first->second, made);
  }
  return std::nullopt;
}

void ObjectNamer::RecordAsMade() {
  for (const Made& made : made_) {
    if (declarations_[made.declaration].has_metrics) world_.recorder().Add(made.object);
  }
}

// Objects may be made in another order than in the survey, and those without metrics may differ.
std::optional<NamingFault> ObjectNamer::RecordAsInLayout() {
  const std::vector<Layout::Object>& surveyed = layout_->objects;
  const auto has_metrics = [&](size_t i) {
    return declarations_[surveyed[i].declaration].has_metrics;
  };
  absl::flat_hash_map<std::string_view, size_t> place_of_name;  // Filled only if it is needed.
  const auto find = [&](const Meter& object) -> std::optional<size_t> {
    const auto same = static_cast<size_t>(object.place);
    if (same < surveyed.size() && has_metrics(same) && surveyed[same].name == object.name) {
      return same;
    }
    if (place_of_name.empty()) {
      for (size_t i = 0; i < surveyed.size(); ++i) {
        if (has_metrics(i)) place_of_name.emplace(surveyed[i].name, i);
      }
    }
    const auto found = place_of_name.find(object.name);
    return found != place_of_name.end() ? std::optional(found->second) : std::nullopt;
  };

  in_layout_order_.assign(surveyed.size(), nullptr);
  for (const Made& made : made_) {
    const Declaration& declaration = declarations_[made.declaration];
    if (!declaration.has_metrics) continue;
    const std::optional<size_t> place = find(*made.object);
    if (!place || declarations_[surveyed[*place].declaration].kind != declaration.kind) {
      return FaultOf(made,
                     fmt::format("names differ between replications: this {} is named `{}`, but "
                                 "replication 0 has no {} of that name",
                                 declaration.kind, made.object->name, declaration.kind),
                     kHintOfDifference);
    }
    if (const Made* const first = in_layout_order_[*place]) return DuplicateFault(*first, made);
    if (!std::ranges::equal(made.quantiles, surveyed[*place].quantiles)) {
      return FaultOf(made,
                     fmt::format("`{}` has other {} than in replication 0", made.object->name,
                                 declaration.kind == "State" ? "states" : "quantiles"),
                     "make them depend on parameters and constants only");
    }
    in_layout_order_[*place] = &made;
  }
  for (size_t i = 0; i < surveyed.size(); ++i) {
    if (!has_metrics(i) || in_layout_order_[i] != nullptr) continue;
    const Declaration& declaration = declarations_[surveyed[i].declaration];
    return NamingFault{.span = declaration.span,
                       .error = {fmt::format("names differ between replications: replication 0 "
                                             "made the {} `{}` here, but this one has none",
                                             declaration.kind, surveyed[i].name),
                                 kHintOfDifference}};
  }
  for (const Made* made : in_layout_order_) {
    if (made != nullptr) world_.recorder().Add(made->object);
  }
  return std::nullopt;
}

NamingFault ObjectNamer::FaultOf(const Made& made, std::string message, std::string hint) const {
  return {made.object->place,
          declarations_[made.declaration].span,
          {std::move(message), std::move(hint)}};
}

NamingFault ObjectNamer::DuplicateFault(const Made& first, const Made& second) const {
  return FaultOf(
      second,
      fmt::format("two objects are named `{}`: this {}, and an earlier {}", second.object->name,
                  declarations_[second.declaration].kind, PlaceholderOf(first.declaration)),
      "give each a `name=` of its own, or leave out the metrics of one with `report=False`");
}

std::vector<Layout::Object> ObjectNamer::Found() const {
  std::vector<Layout::Object> found;
  found.reserve(made_.size());
  for (const Made& made : made_) {
    found.push_back({made.declaration,
                     std::string(HasName(made) ? made.object->name : ""),
                     {made.quantiles.begin(), made.quantiles.end()}});
  }
  return found;
}

}  // namespace manyrun::vm
