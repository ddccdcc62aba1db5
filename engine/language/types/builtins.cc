#include "engine/language/types/builtins.h"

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
  Parameters parameters = {Optional("key", Accepts::kKey), {"default", Accepts::kFallback, 0.0}};
  return {name, Form::kExtreme, opcode, kItemResult, 0, std::move(parameters), kVariadic};
}

Builtin Draw(std::string_view name, Opcode opcode, int positional, Parameters parameters,
             Type result = Type::kNumber) {
  parameters.push_back(Optional("stream", Accepts::kStream));
  return {name, Form::kDraw, opcode, result, kDraws, std::move(parameters), positional};
}

Builtin Object(Type type, Opcode opcode, Parameters parameters, std::string_view layout = "") {
  Builtin builtin = Plain(NameOf(type), Form::kObject, opcode, type, kActs, std::move(parameters));
  builtin.parameters.push_back(Optional("name", Accepts::kStringOrNone));
  builtin.parameters.push_back(Number("report", 1));
  builtin.layout = layout;
  return builtin;
}

Builtin Action(std::string_view name, Opcode opcode, Parameters parameters = {}) {
  return Plain(name, Form::kInstruction, opcode, kNoResult, kActs, std::move(parameters));
}

// `timeout=` and `unless=` follow the parameters.
Builtin Wait(std::string_view name, Opcode opcode, Type result, Parameters parameters,
             std::string_view layout) {
  Builtin builtin =
      Plain(name, Form::kInstruction, opcode, result, kBlocks | kActs, std::move(parameters));
  builtin.parameters.push_back({"timeout", Accepts::kTimeLimit, kInfinity});
  builtin.parameters.push_back(Optional("unless", Accepts::kEventOrNone));
  builtin.layout = layout;
  return builtin;
}

Builtin Query(std::string_view name, Opcode opcode, Type result, Effects effects) {
  return Plain(name, Form::kInstruction, opcode, result, kReadsState | effects);
}

Builtin Attribute(std::string_view name, Opcode opcode, Effects effects = 0) {
  return Plain(name, Form::kAttribute, opcode, Type::kNumber, kReadsState | effects);
}

Builtin AttributeOfType(std::string_view name, Opcode opcode, Type result) {
  return Plain(name, Form::kAttribute, opcode, result, kReadsState);
}

Builtin Change(std::string_view name, Opcode opcode, Parameters parameters,
               Type result = kNoResult) {
  return Plain(name, Form::kInstruction, opcode, result, kChangesData, std::move(parameters));
}

Builtin Pure(std::string_view name, Opcode opcode, Type result, Parameters parameters = {}) {
  return Plain(name, Form::kInstruction, opcode, result, 0, std::move(parameters));
}

Builtin Giving(DictPart part, Builtin builtin) {
  builtin.result_part = part;
  return builtin;
}

Builtin WithLayout(std::string_view layout, Builtin builtin) {
  builtin.layout = layout;
  return builtin;
}

struct Table {
  void operator()(Type receiver, std::initializer_list<Builtin> builtins) {
    for (const Builtin& builtin : builtins) rows.emplace_back(builtin).receiver = receiver;
  }

  std::vector<Builtin> rows;
};

// Python's own functions. The library has the rest of them, and wraps those that start with `_`.
void AddPythonFunctions(Table& add) {
  const BuiltinParameter iterable{"iterable", Accepts::kIterable};
  const BuiltinParameter key = Optional("key", Accepts::kKey);
  const BuiltinParameter convertible{"x", Accepts::kNumberOrString, 0.0};
  add(kNoReceiver,
      {
          Math("abs", kAbs),
          Math("floor", kFloor),
          Math("ceil", kCeil),
          Plain("int", Form::kConversion, kTruncate, Type::kNumber, 0, {convertible}),
          Plain("float", Form::kConversion, kMove, Type::kNumber, 0, {convertible}),
          Math("ord", kOrd, {{"character", Accepts::kString}}),
          Pure("chr", kChr, Type::kString, {{"code"}}),
          Pure("format", kFormatWith, Type::kString,
               {{"value", Accepts::kAnything}, {"spec", Accepts::kString, std::string()}}),
          Pure("tuple", kToTuple, Type::kTuple, {{"iterable", Accepts::kItems}}),
          Pure("_deque", kNewDeque, Type::kList, {{"maxlen", Accepts::kNumberOrNone}}),
          Inline("next", Form::kNext, kItemResult, {iterable, {"default", Accepts::kFallback, 0.0}},
                 2),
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
          Inline("range", Form::kRange, Type::kList, {{"stop"}}, 1),
          Inline("range", Form::kRange, Type::kList, {{"start"}, {"stop"}, Number("step", 1)}, 3),
          Inline("enumerate", Form::kEnumerate, Type::kList, {iterable, Number("start", 0)}, 2),
          Inline("zip", Form::kZip, Type::kList, {}, kVariadic),
          Inline("param", Form::kParam, kItemResult,
                 {{"default", Accepts::kItem},
                  Optional("choices", Accepts::kItems),
                  Optional("low", Accepts::kNumberOrNone),
                  Optional("high", Accepts::kNumberOrNone),
                  Optional("step", Accepts::kNumberOrNone),
                  Optional("help", Accepts::kLiteral)},
                 1),
          Inline("table", Form::kParam, kItemResult,
                 {{"row", Accepts::kAnything},
                  Optional("key", Accepts::kLiteral),
                  Optional("default", Accepts::kAnything),
                  Optional("help", Accepts::kLiteral)},
                 1),
          Inline("print", Form::kPrint, kNoResult, {Optional("sep", Accepts::kLiteral)}, kVariadic),
      });
  add(kNoReceiver,
      {Math("_tan", kTan), Math("_asin", kAsin), Math("_acos", kAcos), Math("_atan", kAtan),
       Math("_sinh", kSinh), Math("_cosh", kCosh), Math("_tanh", kTanh), Math("_log10", kLog10),
       Math("_log2", kLog2), Math("_log1p", kLog1p), Math("_expm1", kExpm1), Math("_erf", kErf),
       Math("_gamma", kGammaFunction), Math("_lgamma", kLogGamma),
       Math("_atan2", kAtan2, {{"y"}, {"x"}}), Math("_hypot", kHypot, {{"x"}, {"y"}})});
}

// The methods of Python's types that are one instruction. The library has the rest. Name resolution
// turns slices and `del` into the methods whose names have brackets.
void AddPythonMethods(Table& add) {
  const BuiltinParameter item{"item", Accepts::kItem};
  const BuiltinParameter sought{"item", Accepts::kSought};
  const BuiltinParameter items{"iterable", Accepts::kItems};
  const BuiltinParameter characters = Optional("chars", Accepts::kStringOrNone);
  const Parameters bounds = {{"start", Accepts::kNumberOrNone},
                             {"stop", Accepts::kNumberOrNone},
                             {"step", Accepts::kNumberOrNone}};
  add(Type::kList, {
                       Change("append", kAppend, {item}),
                       Change("appendleft", kPushFront, {item}),
                       Change("extend", kExtend, {items}),
                       Change("insert", kInsert, {{"index"}, item}),
                       Change("pop", kPop, {Number("index", -1)}, kItemResult),
                       Change("remove", kRemove, {sought}),
                       Change("clear", kClear, {}),
                       Change("reverse", kReverse, {}),
                       Math("index", kIndexOf, {sought}),
                       WithLayout("---", Pure("copy", kSlice, Type::kList)),
                       Pure("[:]", kSlice, Type::kList, bounds),
                       Change("[:] =", kSetSlice, {bounds[0], bounds[1], bounds[2], items}),
                       Change("del []", kPop, {{"index"}}, kItemResult),
                       Change("del [:]", kDeleteSlice, bounds),
                   });
  add(Type::kTuple, {Math("index", kIndexOf, {sought}), Pure("[:]", kSlice, Type::kTuple, bounds)});
  add(Type::kDict, {
                       Giving(kValuePart, Pure("get", kDictGetOr, kItemResult,
                                               {sought, Optional("default", Accepts::kFallback)})),
                       Inline("keys", Form::kKeys, Type::kList, {}, 0),
                       Giving(kValuePart, Inline("values", Form::kValues, Type::kList, {}, 0)),
                       Inline("items", Form::kEntries, Type::kList, {}, 0),
                       Change("clear", kDictClear, {}),
                       Pure("copy", kDictCopy, Type::kDict),
                       Giving(kValuePart, Change("del []", kDictPop, {sought}, kItemResult)),
                       Giving(kValuePart, Change("_pop", kDictPop, {sought}, kItemResult)),
                       Giving(kValuePart, Pure("_get", kDictGet, kItemResult, {sought})),
                       Pure("_last_key", kDictLastKey, kItemResult),
                       Giving(kFactoryPart, Pure("_factory", kDictFactory, kItemResult)),
                       Change("_set_factory", kSetDictFactory, {{"factory", Accepts::kFactory}}),
                   });
  add(Type::kSet, {
                      Change("add", kSetAdd, {item}),
                      Change("remove", kDictPop, {sought}),
                      Change("clear", kDictClear, {}),
                      Pure("copy", kDictCopy, Type::kSet),
                  });
  add(Type::kString,
      {
          Pure("[:]", kSlice, Type::kString, bounds),
          Pure("split", kSplit, Type::kList,
               {Optional("sep", Accepts::kStringOrNone), Number("maxsplit", -1)}),
          Pure("join", kJoinStrings, Type::kString, {{"iterable", Accepts::kStrings}}),
          Pure("strip", kStrip, Type::kString, {characters}),
          Pure("lstrip", kStripLeft, Type::kString, {characters}),
          Pure("rstrip", kStripRight, Type::kString, {characters}),
          Pure("lower", kLower, Type::kString),
          Pure("upper", kUpper, Type::kString),
          Pure("replace", kReplace, Type::kString,
               {{"old", Accepts::kString}, {"new", Accepts::kString}, Number("count", -1)}),
          Math("startswith", kStartsWith, {{"prefix", Accepts::kAffix}}),
          Math("endswith", kEndsWith, {{"suffix", Accepts::kAffix}}),
          Math("find", kFind, {{"sub", Accepts::kString}, Number("start", 0)}),
          Math("isdigit", kIsDigit, {}),
          Math("isalpha", kIsAlpha, {}),
          Math("isspace", kIsSpace, {}),
      });
}

void AddSimulation(Table& add) {
  const BuiltinParameter item{"item", Accepts::kItem};
  const BuiltinParameter amount = Number("amount", 1);
  const BuiltinParameter priority = Number("priority", 0);
  const BuiltinParameter period = Optional("period", Accepts::kNumberOrNone);
  const BuiltinParameter key = Optional("key", Accepts::kKey);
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
          Draw("loglogistic", kLogLogistic, 0, {{"shape"}, {"scale"}}),
          Draw("empirical", kEmpirical, 1, {{"values", Accepts::kNumbers}}),
          Draw("_shuffle", kRandInt, 2, {{"low"}, {"high"}}),
          Draw("_sample", kRandInt, 2, {{"low"}, {"high"}}),
          Draw("poisson", kPoisson, 1, {{"mean"}}),
          Draw("binomial", kBinomial, 2, {{"n"}, {"p"}}),
          Draw("geometric", kGeometric, 1, {{"p"}}),
      });
  add(kNoReceiver,
      {
          Object(Type::kResource, kNewResource,
                 {{"capacity", Accepts::kNumberOrSchedule},
                  Optional("preempt", Accepts::kPreempt),
                  Number("overtime", 1),
                  Optional("cutoff", Accepts::kPreempt)},
                 "021"),
          Object(Type::kContainer, kNewContainer,
                 {Number("capacity", kInfinity), Number("initial", 0)}),
          Object(Type::kStore, kNewStore, {Number("capacity", kInfinity)}),
          Object(Type::kSignal, kNewSignal, {}),
          Object(Type::kEvent, kNewEvent, {}),
          Object(Type::kSchedule, kNewSchedule, {{"steps", Accepts::kPairs}, period}, "0-1"),
          Object(Type::kSchedule, kNewSchedule, {{"values", Accepts::kNumbers}, {"step"}, period}),
          Object(Type::kTally, kNewTally, {Optional("quantiles", Accepts::kNumbers)}),
          Object(Type::kLog, kNewLog, {}),
          Object(Type::kCounter, kNewCounter, {}),
          Object(Type::kLevel, kNewLevel, {Number("initial", 0)}),
          Object(Type::kState, kNewState, {{"states", Accepts::kItems}}, "0"),
          Plain("_weekly", Form::kInstruction, kNewWeeklySchedule, Type::kSchedule, kActs,
                {{"spans", Accepts::kStrings},
                 {"values", Accepts::kNumbers},
                 {"otherwise"},
                 {"holidays", Accepts::kStrings}}),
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
            Optional("stream", Accepts::kStream)},
           kVariadic},
          Plain("delay", Form::kInstruction, kDelay, kNoResult, kBlocks, {{"t"}}),
          Wait("wait_until", kWaitUntil, kNoResult, {{"condition", Accepts::kCondition}}, "01"),
          Wait("join_any", kJoinAny, Type::kProcess, {{"processes", Accepts::kProcesses}}, "01"),
          Wait("seize_any", kSeizeAny, Type::kResource,
               {{"resources", Accepts::kResources}, priority, Optional("after", Accepts::kNumbers)},
               "0321"),
          Wait("seize_all", kSeizeAll, Type::kNumber,
               {{"resources", Accepts::kResources},
                Optional("amounts", Accepts::kNumbers),
                priority},
               "0312"),
          Wait("get_any", kGetAny, Type::kTuple, {{"stores", Accepts::kStores}}, "01"),
          Action("stop", kStop),
          Query("now", kNow, Type::kNumber, kReadsClock),
          Query("age", kAge, Type::kNumber, kReadsClock | kNeedsProcess),
          Query("me", kMe, Type::kProcess, kNeedsProcess),
          Query("replication", kReplication, Type::kNumber, kReadsReplication),
          Query("window", kWindow, Type::kNumber, kReadsMetrics),
          Plain("metric", Form::kMetric, kMetric, Type::kNumber, kReadsMetrics,
                {{"name", Accepts::kString}}),
      });
  add(Type::kProcess, {
                          Wait("join", kJoin, kItemResult, {}, "0"),
                          Action("set_priority", kSetPriority, {{"priority"}}),
                          Action("interrupt", kInterrupt, {Number("cause", 0)}),
                          Attribute("alive", kAlive),
                          Attribute("id", kProcessId),
                      });
  add(Type::kResource,
      {
          Wait("seize", kSeize, Type::kNumber, {amount, priority}, "201"),
          Wait("use", kUse, Type::kNumber, {{"duration"}, amount, priority}, "3120"),
          Action("release", kRelease, {amount}),
          Action("hand_over", kHandOver, {{"process", Accepts::kProcess}, amount}),
          Action("set_capacity", kSetCapacity, {{"n"}}),
          Action("down", kDown),
          Action("up", kUp),
          Attribute("capacity", kResourceCapacity),
          Attribute("busy", kResourceBusy),
          Attribute("free", kResourceFree),
          Attribute("queue_length", kResourceQueueLength),
          Attribute("busy_time", kResourceBusyTime, kReadsClock),
          AttributeOfType("waiting", kResourceWaiting, Type::kList),
          AttributeOfType("holders", kResourceHolders, Type::kList),
      });
  add(Type::kContainer, {
                            Wait("put", kContainerPut, kNoResult, {{"amount"}, priority}, "201"),
                            Wait("get", kContainerGet, kNoResult, {{"amount"}, priority}, "201"),
                            Attribute("level", kContainerLevel),
                        });
  add(Type::kStore,
      {
          Wait("put", kStorePut, kNoResult, {item, priority}, "201"),
          Wait("get", kStoreGet, kItemResult, {Optional("where", Accepts::kFilter), key}, "201"),
          Wait("get_batch", kStoreGetBatch, Type::kList,
               {{"n"},
                Optional("at_least", Accepts::kNumberOrNone),
                Optional("where", Accepts::kFilter)},
               "32"),
          Attribute("size", kStoreSize),
      });
  for (const Type stock : {Type::kContainer, Type::kStore}) {
    add(stock,
        {Attribute("capacity", kStockCapacity), Attribute("queue_length", kStockQueueLength)});
  }
  add(Type::kEvent, {
                        Wait("wait", kEventWait, kItemResult, {}, "0"),
                        Action("succeed", kSucceed, {Optional("value", Accepts::kItem)}),
                        Attribute("triggered", kEventTriggered),
                        AttributeOfType("value", kEventValue, kItemResult),
                    });
  add(Type::kSignal, {
                         Wait("wait", kSignalWait, Type::kNumber, {}, "0"),
                         Action("fire", kFire, {Number("value", 0)}),
                         Attribute("queue_length", kSignalQueueLength),
                     });
  add(Type::kSchedule, {Attribute("value", kScheduleValue)});
  add(Type::kLog, {Plain("add", Form::kLogRow, kLogRow, kNoResult, kActs)});
  add(Type::kTally,
      {Action("observe", kObserve, {{"x"}}), Attribute("count", kTallyCount, kReadsStatistics),
       Attribute("mean", kTallyMean, kReadsStatistics)});
  add(Type::kCounter, {Action("add", kCounterAdd, {Number("n", 1)}),
                       Attribute("value", kCounterValue, kReadsStatistics)});
  add(Type::kState, {Action("set", kStateSet, {{"state", Accepts::kSought}}),
                     Plain("value", Form::kAttribute, kStateValue, kItemResult, kReadsState)});
  add(Type::kLevel, {
                        Action("set", kLevelSet, {{"x"}}),
                        Action("add", kLevelAdd, {{"x"}}),
                        Attribute("value", kLevelValue),
                    });
}

std::pair<TypeKind, std::string_view> KeyOf(const Builtin& builtin) {
  return {builtin.receiver, builtin.name};
}

}  // namespace

// Sorted by KeyOf. Never destroyed, as other threads may still be compiling at exit.
std::span<const Builtin> AllBuiltins() {
  static const auto* const table = [] {
    Table all;
    AddPythonFunctions(all);
    AddPythonMethods(all);
    AddSimulation(all);
    auto* sorted = new std::vector<Builtin>(std::move(all.rows));
    std::ranges::stable_sort(*sorted, {}, KeyOf);
    return sorted;
  }();
  return *table;
}

std::span<const Builtin> FindBuiltins(TypeKind receiver, std::string_view name) {
  return std::ranges::equal_range(AllBuiltins(), std::pair(receiver, name), {}, KeyOf);
}

bool IsShorthand(std::string_view name) {
  constexpr std::string_view kNames[] = {"_as_list",
                                         "_as_set",
                                         "bool",
                                         "dict",
                                         "iter",
                                         "repr",
                                         "set",
                                         "str",
                                         "itertools.combinations",
                                         "itertools.permutations",
                                         "itertools.product"};
  return std::ranges::count(kNames, name) > 0;
}

std::vector<std::string> BuiltinNames(TypeKind receiver) {
  std::vector<std::string> names;
  for (const Builtin& builtin : AllBuiltins()) {
    const bool is_internal =
        builtin.name.starts_with('_') || builtin.name.find('[') != std::string_view::npos;
    if (builtin.receiver == receiver && !is_internal) names.emplace_back(builtin.name);
  }
  return names;
}

std::string Usage(const Builtin& builtin) {
  std::string list = builtin.positional == kVariadic ? "..." : "";
  int index = 0;
  for (const BuiltinParameter& parameter : builtin.parameters) {
    const bool by_keyword = index++ >= builtin.positional || parameter.default_value;
    if (parameter.name == "stream" || parameter.name == "report") continue;
    if (parameter.name == "name" && builtin.form == Form::kObject) continue;
    list += Text(list.empty() ? "" : ", ", parameter.name, by_keyword ? "=" : "");
  }
  return Text(builtin.name, "(", list, ")");
}

std::string PreemptRule(std::string_view option) {
  return Text(Quote(option), R"( must be "resume", "restart", "drop" or None)");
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
          expr.builtin->form <= Form::kEntries);
}

Expr* BuiltinArgument(const Expr& call, std::string_view parameter) {
  if (call.builtin == nullptr) return nullptr;
  const std::vector<BuiltinParameter>& parameters = call.builtin->parameters;
  const auto found = std::ranges::find(parameters, parameter, &BuiltinParameter::name);
  const auto argument = std::ranges::find(call.operands, found - parameters.begin(), &Expr::slot);
  return argument != call.operands.end() ? *argument : nullptr;
}

}  // namespace manyrun::language
