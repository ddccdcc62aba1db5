#include "engine/language/types/type_solver.h"

#include <algorithm>
#include <iterator>
#include <ranges>

#include "engine/bytecode/compile_limits.h"

namespace manyrun::language {
namespace {

// For a value that is used as if it were a number.
std::string_view HintForNumber(TypeKind kind) {
  constexpr std::pair<TypeKind, std::string_view> kHints[] = {
      {TypeKind::kString,
       "turn a string into a number with `float(s)`, or a number into a string with `str(x)`"},
      {TypeKind::kCounter, "read its `.value`, and count with `.add()`"},
      {TypeKind::kTally, "read its `.mean` or `.count`, and record with `.observe(x)`"},
      {TypeKind::kLevel, "read its `.value`, and change it with `.set(x)` or `.add(x)`"},
      {TypeKind::kResource, "read its `.busy`, `.free`, `.capacity` or `.queue_length`"},
      {TypeKind::kContainer, "read its `.level`, and change it with `.put` or `.get`"},
      {TypeKind::kStore, "read its `.size`"},
      {TypeKind::kEvent, "read its `.triggered` or `.value`, or `wait()` for it"},
      {TypeKind::kSchedule, "read its `.value`"}};
  for (const auto& [object, hint] : kHints) {
    if (object == kind) return hint;
  }
  return "";
}

std::string_view HintForClash(const TypeTable& types, TypeId found, TypeId wanted) {
  if (types.kind(found) == TypeKind::kNumber) std::swap(found, wanted);
  if (types.kind(wanted) != TypeKind::kNumber) return "";
  if (types.kind(found) != TypeKind::kInstance) return HintForNumber(types.kind(found));
  if (types.classes(found).empty()) return "";
  const Class& first = *types.classes(found)[0];
  if (first.is_callable()) return "to call a function, add parentheses";
  return first.kind == Class::kEnum ? "read its `.value`, or make the enum an `IntEnum`" : "";
}

}  // namespace

void TypeSolver::Flow(TypeId from, TypeId to, Reason reason) {
  const TypeTable::Facts& source = types_.facts(from);
  const bool adds_nothing = from < kNoneType && source.kind == types_.kind(to);
  if (adds_nothing || from == to || types_.facts(to).is_constant) return;
  Connect(from, {to, AddFlow({std::move(reason), from, to})});
}

void TypeSolver::FlowWithoutNone(TypeId from, TypeId to, Reason reason) {
  Connect(from, {.to = to, .flow = AddFlow({std::move(reason), from, to}), .carries_none = false});
}

void TypeSolver::Expect(TypeId found, TypeId wanted, const Reason& reason) {
  if (types_.kind(found) == types_.kind(wanted) && types_.kind(found) != TypeKind::kUnknown) return;
  WhenKnown(found, [=, this] {
    WhenKnown(wanted, [=, this] {
      if (types_.kind(found) != types_.kind(wanted))
        ReportClash({reason, found, wanted}, found, wanted);
    });
  });
}

void TypeSolver::WhenKnown(TypeId type, Action then) {
  Watch(type, [this, type, then = std::move(then)] {
    if (types_.kind(type) == TypeKind::kUnknown) return false;
    if (types_.kind(type) != TypeKind::kError) then();
    return true;
  });
}

void TypeSolver::WhenNone(TypeId type, Action then) {
  Watch(type, [this, type, then = std::move(then)] {
    if (!types_.may_be_none(type)) return false;
    then();
    return true;
  });
}

void TypeSolver::WhenSizeVaries(TypeId tuple, Action then) {
  if (types_.varies_in_size(tuple)) return then();
  size_watchers_[types_.SetOf(tuple)].push_back(std::move(then));
}

void TypeSolver::ForEachClass(TypeId type, std::function<void(Class&)> visit) {
  Watch(type, [this, type, visit = std::move(visit), seen = size_t{0}]() mutable {
    while (seen < types_.origins(type).size()) {
      CountStep(node(type).source_flow);
      visit(*types_.origins(type)[seen++]);
    }
    return false;
  });
}

void TypeSolver::Solve() {
  while (!changed_.empty() || !meetings_.empty()) {
    if (meetings_.empty()) {
      const TypeId type = changed_.front();
      changed_.pop_front();
      Update(type);
    } else {
      const Meeting meeting = meetings_.front();
      meetings_.pop_front();
      Unite(meeting);
    }
  }
}

TypeId TypeSolver::FindKnownUse(TypeId type) {
  std::vector<TypeId> queue = {type};
  absl::flat_hash_set<TypeId> seen = {type};
  for (size_t i = 0; i < queue.size(); ++i) {
    if (types_.kind(queue[i]) != TypeKind::kUnknown) return queue[i];
    for (const Edge& edge : node(queue[i]).edges) {
      CountStep(edge.flow);
      if (seen.insert(edge.to).second) queue.push_back(edge.to);
    }
  }
  return type;
}

void TypeSolver::Explain(TypeId type, Diagnostic& error) {
  constexpr size_t kMostSteps = 3;
  if (reporter_.full()) return;
  std::vector<SourceSpan> places;  // From the last to the first, one for each line.
  const auto same_line = [](SourceSpan a, SourceSpan b) {
    return a.line == b.line && a.file == b.file;
  };
  for (TypeId at = type; node(at).source_flow >= 0; at = node(at).source) {
    const SourceSpan span = flows_[node(at).source_flow].reason.span;
    if (span.line == 0 || same_line(span, error.span)) continue;
    if (!places.empty() && same_line(span, places.back())) places.pop_back();
    places.push_back(span);
  }
  if (places.empty()) return;
  error.related.push_back({places.back(), Text(types_.Describe(type), " comes from here")});
  places.resize(std::min(places.size() - 1, kMostSteps));
  for (const SourceSpan span : std::views::reverse(places)) {
    error.related.push_back({span, "and passes through here"});
  }
}

TypeSolver::Node& TypeSolver::node(TypeId type) {
  if (static_cast<size_t>(type) >= nodes_.size()) nodes_.resize(types_.size());
  return nodes_[type];
}

void TypeSolver::Watch(TypeId type, Watcher watcher) {
  if (watcher() || types_.facts(type).is_constant) return;
  node(type).watchers.push_back(std::move(watcher));
}

int32_t TypeSolver::AddFlow(Flowing flow) {
  flows_.push_back(std::move(flow));
  return static_cast<int32_t>(flows_.size() - 1);
}

void TypeSolver::Connect(TypeId from, Edge edge) {
  Send(from, edge);
  if (!types_.facts(from).is_constant) node(from).edges.push_back(edge);
}

void TypeSolver::Send(TypeId from, Edge& edge) {
  CountStep(edge.flow);
  if (edge.has_failed) return;
  const TypeTable::Facts& source = types_.facts(from);
  TypeTable::Facts& facts = types_.facts(edge.to);
  bool has_changed =
      source.may_be_none && edge.carries_none && !std::exchange(facts.may_be_none, true);
  if (facts.kind == TypeKind::kUnknown && source.kind != TypeKind::kUnknown) {
    facts.kind = source.kind;
    facts.structure = source.structure;
    node(edge.to).source = from;
    node(edge.to).source_flow = edge.flow;
    has_changed = true;
  }
  if (facts.kind == source.kind) {
    if (facts.structure != source.structure) meetings_.push_back({edge.to, from, edge.flow});
    for (; edge.classes_sent < source.classes.size(); ++edge.classes_sent) {
      CountStep(edge.flow);
      Class* const sent = source.classes[edge.classes_sent];
      if (!memberships_.emplace(edge.to, sent).second) continue;
      facts.classes.push_back(sent);
      has_changed = true;
    }
  } else if (source.kind != TypeKind::kUnknown &&
             std::min(facts.kind, source.kind) != TypeKind::kError) {
    edge.has_failed = true;
    ReportClash(flows_[edge.flow], from, edge.to);
  }
  if (has_changed && !std::exchange(node(edge.to).is_queued, true)) changed_.push_back(edge.to);
}

void TypeSolver::Update(TypeId type) {
  node(type).is_queued = false;
  for (Edge& edge : node(type).edges) Send(type, edge);
  for (Watcher& watcher : std::exchange(node(type).watchers, {})) {
    CountStep(node(type).source_flow);
    if (!watcher()) node(type).watchers.push_back(std::move(watcher));
  }
}

void TypeSolver::Unite(const Meeting& meeting) {
  const int32_t roots[] = {types_.SetOf(meeting.first), types_.SetOf(meeting.second)};
  if (roots[0] == roots[1]) return;
  TypeTable::Structure& kept = types_.structure(roots[0]);
  const TypeTable::Structure& other = types_.structure(roots[1]);
  const bool varies =
      kept.varies_in_size || other.varies_in_size || kept.parts.size() != other.parts.size();
  types_.Join(roots[0], roots[1]);
  kept.changes = std::max(kept.changes, other.changes);
  for (size_t i = 0; !varies && i < kept.parts.size(); ++i) {
    LinkParts(other.parts[i], kept.parts[i], meeting.flow);
  }
  if (types_.kind(meeting.first) != TypeKind::kTuple) return;

  LinkParts(other.rest, kept.rest, meeting.flow);
  for (const TypeTable::Structure* each : {&std::as_const(kept), &other}) {
    if (!varies || each->varies_in_size) continue;
    for (const TypeId part : each->parts) LinkParts(part, kept.rest, meeting.flow);
  }
  kept.varies_in_size = varies;
  std::vector<Action> waiting;
  for (const int32_t root : roots) {
    auto found = size_watchers_.extract(root);
    if (found.empty()) continue;
    if (waiting.size() < found.mapped().size()) waiting.swap(found.mapped());
    std::ranges::move(found.mapped(), std::back_inserter(waiting));
  }
  if (varies) {
    for (const Action& then : waiting) then();
  } else if (!waiting.empty()) {
    size_watchers_[roots[0]] = std::move(waiting);
  }
}

void TypeSolver::LinkParts(TypeId a, TypeId b, int32_t flow) {
  Connect(a, {b, flow});
  if (!node(a).edges.back().has_failed) Connect(b, {a, flow});
}

// `found` and `wanted` are the two that clash, which may be parts of the ends of the flow.
void TypeSolver::ReportClash(const Flowing& flow, TypeId found, TypeId wanted) {
  if (reporter_.full()) return;
  std::string needed = types_.Describe(flow.to);
  std::string given = types_.Describe(flow.from);
  if (needed == given) {
    needed = Text("one that holds ", types_.Describe(wanted));
    given = Text("one that holds ", types_.Describe(found));
  }
  const std::string_view hint =
      flow.reason.hint.empty() ? HintForClash(types_, flow.from, flow.to) : flow.reason.hint;
  Diagnostic error = {flow.reason.span,
                      Text(flow.reason.subject, " must be ", needed, ", but this is ", given),
                      std::string(hint)};
  Explain(wanted, error);
  Explain(found, error);
  reporter_.Error(std::move(error));
}

void TypeSolver::CountStep(int32_t flow) {
  if (++steps_ <= kMaxInferenceSteps) return;
  throw InferenceLimit{
      {flow >= 0 ? flows_[flow].reason.span : SourceSpan{1, 1, 1},
       Text("working out the model's types takes more than ", kMaxInferenceSteps, " steps"),
       "keep fewer classes and functions in the same variables and lists"}};
}

}  // namespace manyrun::language
