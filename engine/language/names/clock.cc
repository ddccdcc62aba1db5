#include "engine/language/names/clock.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "engine/calendar/time_text.h"

namespace manyrun::language {
namespace {

constexpr std::string_view kClockExample = "write `clock(\"minutes\", start=\"2027-01-04 08:00\")`";
constexpr std::string_view kClockFunctions[] = {"seconds", "minutes",     "hours",  "days",
                                                "weeks",   "time_of_day", "weekday"};

void ReadClockUnit(const Expr& argument, ModelClock& clock, Reporter& reporter) {
  const std::string& text = argument.format->pieces[0];
  std::vector<std::string> names;
  for (const TimeUnit& unit : kTimeUnits) {
    if (unit.name == text) clock.unit = unit;
    names.emplace_back(unit.name);
  }
  if (clock.unit.name == text) return;
  reporter.Error(argument.span,
                 R"(a clock's unit is "seconds", "minutes", "hours", "days" or "weeks")",
                 DidYouMean(text, names));
}

void ReadClockStart(const Expr& argument, ModelClock& clock, Reporter& reporter) {
  const absl::StatusOr<int64_t> start = ParseDate(argument.format->pieces[0]);
  clock.start = start.value_or(0);
  if (start.ok()) return;
  reporter.Error(argument.span, "this start " + std::string(start.status().message()),
                 kClockExample);
}

ModelClock ReadClock(const Expr& call, Reporter& reporter) {
  const Expr* unit = nullptr;
  const Expr* start = nullptr;
  bool fits = true;
  for (size_t i = 1; i < call.operands.size(); ++i) {
    const Expr* const argument = call.operands[i];
    const std::string name = argument->keyword != nullptr ? argument->keyword->name
                             : i == 1                     ? "unit"
                                                          : "start";
    const Expr*& place = name == "unit" ? unit : start;
    fits &= place == nullptr && (name == "unit" || name == "start");
    place = argument;
  }
  if (start != nullptr && start->kind == ExprKind::kNone) start = nullptr;
  ModelClock clock;
  if (!fits || unit == nullptr || !IsPlainString(*unit) ||
      (start != nullptr && !IsPlainString(*start))) {
    reporter.Error(call.span, "`clock` takes a unit and, optionally, a start, both written out",
                   kClockExample);
    return clock;
  }
  ReadClockUnit(*unit, clock, reporter);
  if (start != nullptr) ReadClockStart(*start, clock, reporter);
  return clock;
}

void BecomeClockFunction(Environment& env, Expr& expr, const std::string& shown) {
  if (!env.tree.clock) {
    return env.Refuse(expr, Text(Quote(shown), " is not defined, as the model has no clock"),
                      "say what its unit of time is, with a line such as `clock(\"minutes\")`");
  }
  Become(expr, *env.tree.NewName(*env.modules.FindInLibrary("_clock", expr.name), expr.span));
}

}  // namespace

void TakeClock(Modules& modules, Module& model) {
  const auto own = model.globals.find("clock");
  if (own != model.globals.end() && own->second->kind != SymbolKind::kConstant) return;
  std::erase_if(model.body, [&](const Stmt* stmt) {
    if (stmt->kind != StmtKind::kExpression || !CallsBuiltin(*stmt->value, "clock")) return false;
    if (modules.tree().clock) {
      modules.reporter().Error(stmt->span, "the model already has a clock", "remove one of them");
    }
    modules.tree().clock = ReadClock(*stmt->value, modules.reporter());
    return true;
  });
}

bool ResolveClockName(Environment& env, Expr& expr) {
  const ModelClock clock = env.tree.clock.value_or(ModelClock());
  if (env.module.file == kLibraryFile && (expr.name == "_unit" || expr.name == "_start")) {
    const int64_t seconds = expr.name == "_unit" ? clock.unit.seconds : clock.start_in_week();
    Become(expr, *env.tree.NewNumber(static_cast<double>(seconds), expr.span));
  } else if (expr.name == "clock") {
    env.Refuse(expr, "`clock` can only be called at the model's top level, on a line of its own",
               "the time is `now()`");
  } else if (std::ranges::count(kClockFunctions, expr.name) > 0) {
    BecomeClockFunction(env, expr, expr.name);
  } else {
    return false;
  }
  return true;
}

bool ResolveWeekly(Environment& env, Expr& expr) {
  if (expr.name != "weekly" || env.BuiltinNameOf(*expr.operands[0]) != "Schedule") return false;
  BecomeClockFunction(env, expr, "Schedule.weekly");
  return true;
}

}  // namespace manyrun::language
