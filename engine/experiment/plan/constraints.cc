#include "engine/experiment/plan/constraints.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "engine/bytecode/datum.h"
#include "engine/bytecode/parameter_type.h"
#include "engine/experiment/plan/message_text.h"
#include "engine/experiment/plan/parameter_parts.h"

namespace manyrun {
namespace {

constexpr size_t kMostConstraints = 200;
constexpr size_t kLongestConstraint = 5000;
constexpr int kDeepestNesting = 50;

struct LinearSum {
  void Scale(double factor) {
    constant *= factor;
    for (auto& [name, coefficient] : terms) coefficient *= factor;
  }
  void Add(const LinearSum& other, double factor) {
    constant += factor * other.constant;
    for (const auto& [name, coefficient] : other.terms) terms[name] += factor * coefficient;
  }

  double constant = 0;
  std::map<std::pair<std::string, bool>, double> terms;  // By name, and whether it is summed.
};

// Records the first error, and then reads no further.
class ConstraintParser {
 public:
  explicit ConstraintParser(std::string_view text) : rest_(text) {}

  const std::string& error() const { return error_; }

  // Sets the bounds, and returns the terms.
  LinearSum Comparison(Constraint& constraint) {
    LinearSum sum = Sum();
    const bool is_most = Take("<") || Take("≤");
    const bool is_least = !is_most && (Take(">") || Take("≥"));
    constraint.is_strict = (last_ == "<" || last_ == ">") && !Take("=");
    if (!is_most && !is_least && !Take("==") && !Take("=")) Expected("<=, >= or ==");
    sum.Add(Sum(), -1);
    if (Take("<") || Take(">"))
      Fail("it has two comparisons; give each as a constraint of its own");
    if (!rest_.empty()) Expected("the end");
    if (!is_least) constraint.high = -sum.constant;
    if (!is_most) constraint.low = -sum.constant;
    return sum;
  }

 private:
  static bool IsInName(char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '.' || (c & 0x80) != 0;
  }

  void Fail(const std::string& cause) {
    if (error_.empty()) error_ = cause;
    rest_ = {};
  }

  void Expected(std::string_view what) {
    Fail(fmt::format("expected {} {}", what,
                     rest_.empty() ? "at its end" : "before " + Quoted(rest_)));
  }

  bool Take(std::string_view token) {
    while (!rest_.empty() && absl::ascii_isspace(rest_[0])) rest_.remove_prefix(1);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    last_ = token;
    return true;
  }

  LinearSum Sum() {
    LinearSum sum = Product();
    while (Take("+") || Take("-")) {
      const double sign = last_ == "+" ? 1 : -1;
      sum.Add(Product(), sign);
    }
    return sum;
  }

  LinearSum Product() {
    LinearSum product = Factor();
    while (Take("*") || Take("/")) {
      const bool divides = last_ == "/";
      LinearSum factor = Factor();
      if (!divides && product.terms.empty()) std::swap(product, factor);
      if (!factor.terms.empty())
        Fail("it must be linear; work out a product or a ratio in an @output, and name that");
      product.Scale(divides ? 1 / factor.constant : factor.constant);
    }
    return product;
  }

  LinearSum Factor() {
    LinearSum factor;
    if (++depth_ > kDeepestNesting) {
      Fail("it is nested too deeply");
    } else if (Take("-")) {
      factor.Add(Factor(), -1);
    } else if (Take("(")) {
      factor = Sum();
      if (!Take(")")) Expected("')'");
    } else if (!rest_.empty() && (absl::ascii_isdigit(rest_[0]) || rest_[0] == '.')) {
      const auto [end, error] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), factor.constant);
      if (error != std::errc()) Expected("a number");
      if (error == std::errc()) rest_.remove_prefix(end - rest_.data());
      if (Take("%")) factor.constant /= 100;
    } else if (Take("sum(")) {
      std::string name = Name();
      while (name.ends_with("[*]")) name.resize(name.size() - 3);
      factor.terms[{name, true}] = 1;
      if (!Take(")")) Expected("')'");
    } else {
      factor.terms[{Name(), false}] = 1;
    }
    --depth_;
    return factor;
  }

  // A metric's name may hold anything, and then needs quotes.
  std::string Name() {
    size_t end = 0;
    const bool is_quoted = Take("'") || Take("\"");
    if (is_quoted) end = std::min(rest_.find(last_), rest_.size());
    for (int brackets = 0; !is_quoted && end < rest_.size(); ++end) {
      const std::string_view next = rest_.substr(end);
      if (next[0] == '[') ++brackets;
      if (brackets == 0 && (!IsInName(next[0]) || next.starts_with("≤") || next.starts_with("≥")))
        break;
      if (next[0] == ']') --brackets;
    }
    const std::string name(rest_.substr(0, end));
    rest_.remove_prefix(end);
    if (name.empty()) Expected("a name or a number");
    if (is_quoted && !Take(last_)) Expected("a closing quote");
    return name;
  }

  std::string_view rest_;
  std::string_view last_;  // The token that was taken last.
  int depth_ = 0;
  std::string error_;
};

// An object may be given the name of a parameter, and its metrics then start with that name.
bool NamesParameter(const std::string& name, std::span<const ParameterInfo> parameters) {
  const auto whole = std::ranges::find(parameters, WholeOf(name), &ParameterInfo::name);
  if (whole == parameters.end()) return false;
  return name[whole->name.size()] != '.' || TypeOf(*whole).kind > ParameterType::kList;
}

absl::StatusOr<Constraint> ParseConstraint(const std::string& text, const std::string& place,
                                           std::span<const ParameterInfo> parameters) {
  Constraint constraint{.place = place, .text = text};
  const auto refuse = [&](std::string_view cause) {
    return SpecError("{}: in {}, {}", place, Quoted(text), cause);
  };
  if (text.size() > kLongestConstraint)
    return refuse("there is too much text; sum(x) adds up a list");
  ConstraintParser parser(text);
  const LinearSum sum = parser.Comparison(constraint);
  if (!parser.error().empty()) return refuse(parser.error());
  bool is_finite = std::isfinite(sum.constant);
  for (const auto& [key, coefficient] : sum.terms) {
    const auto& [name, is_sum] = key;
    is_finite &= std::isfinite(coefficient);
    if (!is_sum && name.find("[*]") != std::string::npos) {
      return refuse(fmt::format("[*] must be within a sum, as in sum({})", name));
    }
    if (coefficient == 0) continue;
    (is_sum || NamesParameter(name, parameters) ? constraint.parameters : constraint.metrics)
        .push_back({name, coefficient, is_sum});
  }
  if (!is_finite) return refuse("a number is not finite");
  if (constraint.parameters.empty() && constraint.metrics.empty())
    return refuse("no parameter or metric has a part");
  if (!constraint.metrics.empty() && constraint.low == constraint.high) {
    return refuse(fmt::format(
        "{} is no parameter, and a mean can never be shown to equal a number; use <= or >=",
        Quoted(constraint.metrics[0].name)));
  }
  return constraint;
}

// The factor by which b's terms must be multiplied to give a's, if there is one.
std::optional<double> RatioOf(const Constraint& a, const Constraint& b) {
  std::optional<double> ratio;
  const auto matches = [&](const Constraint::Term& x, const Constraint::Term& y) {
    if (!ratio) ratio = x.coefficient / y.coefficient;
    return x.name == y.name && x.is_sum == y.is_sum &&
           std::abs(x.coefficient - *ratio * y.coefficient) <= 1e-12 * std::abs(x.coefficient);
  };
  const bool are_parallel = std::ranges::equal(a.parameters, b.parameters, matches) &&
                            std::ranges::equal(a.metrics, b.metrics, matches);
  return are_parallel ? ratio : std::nullopt;
}

bool Contradict(const Constraint& a, const Constraint& b) {
  const std::optional<double> ratio = RatioOf(a, b);
  if (!ratio) return false;
  const double low = std::max(a.low, std::min(*ratio * b.low, *ratio * b.high));
  const double high = std::min(a.high, std::max(*ratio * b.low, *ratio * b.high));
  // A mean cannot be shown to lie at one point.
  if (low == high) return a.is_strict || b.is_strict || !a.metrics.empty();
  return low > high && !Constraint{.high = high}.Allows(low);
}

double ScaleOf(const Constraint& constraint) {
  return std::abs(std::isfinite(constraint.low) ? constraint.low : constraint.high);
}

}  // namespace

bool Constraint::Allows(double sum) const {
  const double rounding = 1e-12 * std::max(1.0, ScaleOf(*this));
  const double outside = std::max(low - sum, sum - high);
  return is_strict ? outside < -rounding : outside <= rounding;
}

double Constraint::Excess(double sum) const {
  return std::max(low - sum, sum - high) / (ScaleOf(*this) > 0 ? ScaleOf(*this) : 1);
}

absl::StatusOr<std::vector<Constraint>> ParseConstraints(
    std::span<const std::string> texts, std::span<const ParameterInfo> parameters) {
  if (texts.size() > kMostConstraints) return LimitError("constraints", kMostConstraints);
  std::vector<Constraint> constraints;
  for (const std::string& text : texts) {
    absl::StatusOr<Constraint> constraint =
        ParseConstraint(text, fmt::format("subject_to[{}]", constraints.size()), parameters);
    if (!constraint.ok()) return constraint.status();
    for (const Constraint& earlier : constraints) {
      if (!Contradict(*constraint, earlier)) continue;
      return SpecError("{}: {} contradicts {}", constraint->place, Quoted(text),
                       Quoted(earlier.text));
    }
    constraints.push_back(*std::move(constraint));
  }
  return constraints;
}

std::optional<double> NumberFor(const Constraint::Term& term, const ParameterValue& value) {
  if (const double* const number = std::get_if<double>(&value)) return *number;
  const Datum* const map = AsDatum(value, Datum::kMap);
  const auto items = map != nullptr ? std::optional(map->items) : ItemsOf(value);
  if (!term.is_sum || !items) return std::nullopt;
  double sum = 0;
  for (const ParameterValue& item : *items) {
    const std::optional<double> number = NumberFor(term, item);
    if (!number) return std::nullopt;
    sum += *number;
  }
  return sum;
}

}  // namespace manyrun
