#include "engine/language/check/builtins.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "engine/language/syntax/reporter.h"

namespace manyrun::language {
namespace {

using Parameters = std::vector<BuiltinParameter>;
using Type = TypeKind;
using enum Opcode;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

BuiltinParameter Number(std::string_view name, double default_value) {
  return {name, Accepts::kNumber, default_value};
}
BuiltinParameter Optional(std::string_view name, Accepts accepts) {
  return {name, accepts, NoneConstant{}};
}

// Every parameter may go without its keyword.
Builtin Plain(std::string_view name, Form form, Opcode opcode, Type result, Effects effects,
              Parameters parameters = {}) {
  const int count = std::ssize(parameters);
  return {name, form, opcode, result, effects, std::move(parameters), count};
}

Builtin Math(std::string_view name, Opcode opcode, Parameters parameters = {{"x"}}) {
  return Plain(name, Form::kInstruction, opcode, Type::kNumber, 0, std::move(parameters));
}

Builtin Inline(std::string_view name, Form form, Type result, Parameters parameters,
               int positional) {
  return {name, form, kMove, result, 0, std::move(parameters), positional};
}

Builtin Extreme(std::string_view name, Opcode opcode) {
  Parameters parameters = {Optional("key", Accepts::kKey), {"default", Accepts::kItem, 0.0}};
  return {name, Form::kExtreme, opcode, kItemResult, 0, std::move(parameters), kVariadic};
}

Builtin Draw(std::string_view name, Opcode opcode, int positional, Parameters parameters,
             Type result = Type::kNumber) {
  parameters.push_back(Optional("stream", Accepts::kLiteral));
  return {name, Form::kDraw, opcode, result, kDraws, std::move(parameters), positional};
}

Builtin Object(Type type, Opcode opcode, Parameters parameters, std::string_view layout = "") {
  Builtin builtin = Plain(NameOf(type), Form::kObject, opcode, type, kActs, std::move(parameters));
  builtin.parameters.push_back({"report", Accepts::kFlag, 1.0});
  builtin.layout = layout;
  return builtin;
}

Builtin Action(std::string_view name, Opcode opcode, Parameters parameters = {}) {
  return Plain(name, Form::kInstruction, opcode, kNoResult, kActs, std::move(parameters));
}

// `timeout=` follows the parameters.
Builtin Wait(std::string_view name, Opcode opcode, Type result, Parameters parameters,
             std::string_view layout) {
  Builtin builtin =
      Plain(name, Form::kInstruction, opcode, result, kBlocks | kActs, std::move(parameters));
  builtin.parameters.push_back(Number("timeout", kInfinity));
  builtin.layout = layout;
  return builtin;
}

Builtin Query(std::string_view name, Opcode opcode, Type result, Effects effects) {
  return Plain(name, Form::kInstruction, opcode, result, kReadsState | effects);
}

Builtin Attribute(std::string_view name, Opcode opcode, Effects effects = 0) {
  return Plain(name, Form::kAttribute, opcode, Type::kNumber, kReadsState | effects);
}

Builtin Change(std::string_view name, Opcode opcode, Parameters parameters,
               Type result = kNoResult) {
  return Plain(name, Form::kInstruction, opcode, result, kChangesData, std::move(parameters));
}

std::vector<Builtin> MakeTable() {
  std::vector<Builtin> table;
  const auto add = [&table](Type receiver, std::initializer_list<Builtin> builtins) {
    for (const Builtin& builtin : builtins) table.emplace_back(builtin).receiver = receiver;
  };
  const BuiltinParameter iterable{"iterable", Accepts::kIterable};
  const BuiltinParameter item{"item", Accepts::kItem};
  const BuiltinParameter amount = Number("amount", 1);
  const BuiltinParameter priority = Number("priority", 0);
  const BuiltinParameter period = Optional("period", Accepts::kNumber);
  const BuiltinParameter key = Optional("key", Accepts::kKey);

  add(kNoReceiver,
      {
          Math("abs", kAbs),
          Math("floor", kFloor),
          Math("ceil", kCeil),
          Math("int", kTruncate),
          Math("sqrt", kSqrt),
          Math("exp", kExp),
          Math("sin", kSin),
          Math("cos", kCos),
          Math("round", kRound),
          Math("round", kRoundToDigits, {{"x"}, {"ndigits"}}),
          Math("log", kLog),
          Inline("log", Form::kLogarithm, Type::kNumber, {{"x"}, {"base"}}, 2),
          Extreme("min", kMin),
          Extreme("max", kMax),
          Inline("len", Form::kLength, Type::kNumber, {{"items", Accepts::kSized}}, 1),
          Inline("sum", Form::kSum, Type::kNumber, {iterable, Number("start", 0)}, 2),
          Inline("any", Form::kAny, Type::kNumber, {{"iterable", Accepts::kTruths}}, 1),
          Inline("all", Form::kAll, Type::kNumber, {{"iterable", Accepts::kTruths}}, 1),
          Inline("sorted", Form::kSorted, Type::kList, {iterable, key, Number("reverse", 0)}, 1),
          Inline("list", Form::kList, Type::kList, {iterable}, 1),
          Inline("range", Form::kRange, kNoResult, {{"stop"}}, 1),
          Inline("range", Form::kRange, kNoResult, {{"start"}, {"stop"}, Number("step", 1)}, 3),
          Inline("enumerate", Form::kEnumerate, kNoResult, {iterable, Number("start", 0)}, 2),
          Inline("zip", Form::kZip, kNoResult, {}, kVariadic),
          Inline("param", Form::kParam, kItemResult, {{"default", Accepts::kItem}}, 1),
          Inline("print", Form::kPrint, kNoResult, {Optional("sep", Accepts::kLiteral)}, kVariadic),
      });
  add(kNoReceiver,
      {
          Draw("random", kRandom, 0, {}),
          Draw("uniform", kUniform, 2, {{"low"}, {"high"}}),
          Draw("randint", kRandInt, 2, {{"low"}, {"high"}}),
          Draw("bernoulli", kBernoulli, 1, {{"p"}}),
          Draw("choice", kChoice, 2,
               {{"values", Accepts::kItems}, Optional("weights", Accepts::kNumbers)}, kItemResult),
          Draw("exponential", kExponential, 1, {{"mean"}}),
          Draw("exponential", kExponentialByRate, 0, {{"rate"}}),
          Draw("normal", kNormal, 2, {{"mean"}, {"sd"}}),
          Draw("normal", kTruncatedNormal, 4,
               {{"mean"}, {"sd"}, Number("low", -kInfinity), Number("high", kInfinity)}),
          Draw("lognormal", kLognormalByMoments, 0, {{"mean"}, {"sd"}}),
          Draw("lognormal", kLognormal, 0, {{"mu"}, {"sigma"}}),
          Draw("triangular", kTriangular, 3, {{"low"}, {"mode"}, {"high"}}),
          Draw("pert", kPert, 3, {{"low"}, {"mode"}, {"high"}}),
          Draw("beta", kBeta, 2, {{"a"}, {"b"}}),
          Draw("gamma", kGamma, 0, {{"shape"}, {"scale"}}),
          Draw("erlang", kErlang, 0, {{"k"}, {"mean"}}),
          Draw("weibull", kWeibull, 0, {{"shape"}, {"scale"}}),
          Draw("pareto", kPareto, 0, {{"shape"}, {"scale"}}),
          Draw("poisson", kPoisson, 1, {{"mean"}}),
          Draw("binomial", kBinomial, 2, {{"n"}, {"p"}}),
          Draw("geometric", kGeometric, 1, {{"p"}}),
      });
  add(kNoReceiver,
      {
          Object(Type::kResource, kNewResource,
                 {{"capacity", Accepts::kNumberOrSchedule},
                  Optional("preempt", Accepts::kPreempt),
                  Number("overtime", 1)},
                 "021"),
          Object(Type::kContainer, kNewContainer,
                 {Number("capacity", kInfinity), Number("initial", 0)}),
          Object(Type::kStore, kNewStore, {Number("capacity", kInfinity)}),
          Object(Type::kSignal, kNewSignal, {}),
          Object(Type::kSchedule, kNewSchedule, {{"steps", Accepts::kPairs}, period}, "0-1"),
          Object(Type::kSchedule, kNewSchedule, {{"values", Accepts::kNumbers}, {"step"}, period}),
          Object(Type::kTally, kNewTally, {Optional("quantiles", Accepts::kNumbers)}),
          Object(Type::kCounter, kNewCounter, {}),
          Object(Type::kLevel, kNewLevel, {Number("initial", 0)}),
      });
  add(kNoReceiver,
      {
          {"spawn", Form::kSpawn, kSpawnWithHandle, Type::kProcess, kSpawns, {}, kVariadic},
          {"arrivals",
           Form::kArrivals,
           kArrivals,
           kNoResult,
           kSpawns,
           {{"rate", Accepts::kNumberOrSchedule},
            Number("until", kInfinity),
            Optional("stream", Accepts::kLiteral)},
           kVariadic},
          Plain("delay", Form::kInstruction, kDelay, kNoResult, kBlocks, {{"t"}}),
          Wait("wait_until", kWaitUntil, kNoResult, {{"condition", Accepts::kCondition}}, "01"),
          Wait("join_any", kJoinAny, Type::kProcess, {{"processes", Accepts::kProcesses}}, "01"),
          Wait("seize_any", kSeizeAny, Type::kResource,
               {{"resources", Accepts::kResources}, priority, Optional("after", Accepts::kNumbers)},
               "0321"),
          Action("stop", kStop),
          Query("now", kNow, Type::kNumber, kReadsClock),
          Query("age", kAge, Type::kNumber, kReadsClock | kNeedsProcess),
          Query("me", kMe, Type::kProcess, kNeedsProcess),
          Query("window", kWindow, Type::kNumber, kReadsMetrics),
          Plain("metric", Form::kMetric, kMetric, Type::kNumber, kReadsMetrics,
                {{"name", Accepts::kFormat}}),
      });
  add(Type::kList, {
                       Change("append", kAppend, {item}),
                       Change("insert", kInsert, {{"index"}, item}),
                       Change("pop", kPop, {Number("index", -1)}, kItemResult),
                       Change("remove", kRemove, {item}),
                       Change("clear", kClear, {}),
                       Math("index", kIndexOf, {item}),
                   });
  add(Type::kProcess, {
                          Wait("join", kJoin, kNoResult, {}, "0"),
                          Action("interrupt", kInterrupt, {Number("cause", 0)}),
                          Attribute("alive", kAlive),
                      });
  add(Type::kResource,
      {
          Wait("seize", kSeize, Type::kNumber, {amount, priority}, "201"),
          Wait("use", kUse, Type::kNumber, {{"duration"}, amount, priority}, "3120"),
          Action("release", kRelease, {amount}),
          Action("set_capacity", kSetCapacity, {{"n"}}),
          Action("down", kDown),
          Action("up", kUp),
          Attribute("capacity", kResourceCapacity),
          Attribute("busy", kResourceBusy),
          Attribute("free", kResourceFree),
          Attribute("queue_length", kResourceQueueLength),
          Attribute("busy_time", kResourceBusyTime, kReadsClock),
      });
  add(Type::kContainer, {
                            Wait("put", kContainerPut, kNoResult, {{"amount"}}, "10"),
                            Wait("get", kContainerGet, kNoResult, {{"amount"}}, "10"),
                            Attribute("level", kContainerLevel),
                        });
  add(Type::kStore,
      {
          Wait("put", kStorePut, kNoResult, {item, priority}, "201"),
          Wait("get", kStoreGet, kItemResult, {Optional("where", Accepts::kFilter), key}, "201"),
          Attribute("size", kStoreSize),
      });
  add(Type::kSignal, {
                         Wait("wait", kSignalWait, Type::kNumber, {}, "0"),
                         Action("fire", kFire, {Number("value", 0)}),
                         Attribute("queue_length", kSignalQueueLength),
                     });
  add(Type::kSchedule, {Attribute("value", kScheduleValue)});
  add(Type::kTally, {Action("observe", kObserve, {{"x"}})});
  add(Type::kCounter, {Action("add", kCounterAdd, {Number("n", 1)})});
  add(Type::kLevel, {
                        Action("set", kLevelSet, {{"x"}}),
                        Action("add", kLevelAdd, {{"x"}}),
                        Attribute("value", kLevelValue),
                    });
  return table;
}

std::pair<TypeKind, std::string_view> KeyOf(const Builtin& builtin) {
  return {builtin.receiver, builtin.name};
}

}  // namespace

// Sorted by KeyOf. Never destroyed, as other threads may still be compiling at exit.
std::span<const Builtin> AllBuiltins() {
  static const auto* const table = [] {
    auto* sorted = new std::vector<Builtin>(MakeTable());
    std::ranges::stable_sort(*sorted, {}, KeyOf);
    return sorted;
  }();
  return *table;
}

std::span<const Builtin> FindBuiltins(TypeKind receiver, std::string_view name) {
  return std::ranges::equal_range(AllBuiltins(), std::pair(receiver, name), {}, KeyOf);
}

std::vector<std::string> BuiltinNames(TypeKind receiver) {
  std::vector<std::string> names;
  for (const Builtin& builtin : AllBuiltins()) {
    if (builtin.receiver == receiver) names.emplace_back(builtin.name);
  }
  return names;
}

std::string Usage(const Builtin& builtin) {
  std::string list = builtin.positional == kVariadic ? "..." : "";
  int index = 0;
  for (const BuiltinParameter& parameter : builtin.parameters) {
    const bool by_keyword = index++ >= builtin.positional || parameter.default_value;
    if (parameter.name == "stream" || parameter.name == "report") continue;
    list += Text(list.empty() ? "" : ", ", parameter.name, by_keyword ? "=" : "");
  }
  return Text(builtin.name, "(", list, ")");
}

std::optional<Preempt> PreemptNamed(std::string_view name) {
  for (const auto& [known, preempt] : kPreemptNames) {
    if (name == known) return preempt;
  }
  return std::nullopt;
}

bool IsLazy(const Expr& expr) {
  return expr.kind == ExprKind::kGenerator ||
         (expr.builtin != nullptr && expr.builtin->form >= Form::kRange &&
          expr.builtin->form <= Form::kZip);
}

Expr* BuiltinArgument(const Expr& call, std::string_view parameter) {
  if (call.builtin == nullptr) return nullptr;
  const std::vector<BuiltinParameter>& parameters = call.builtin->parameters;
  const auto found = std::ranges::find(parameters, parameter, &BuiltinParameter::name);
  return found == parameters.end() ? nullptr : FindArgument(call, found - parameters.begin(), true);
}

}  // namespace manyrun::language
