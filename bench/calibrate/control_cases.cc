#include "bench/calibrate/control_cases.h"

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <string>

namespace manyrun::calibration {
namespace {

Case OutputCase(const std::string& name, const std::string& value, double truth) {
  return {.name = name,
          .source = fmt::format("@output\ndef value():\n    return {}\n", value),
          .figure = "value",
          .truth = truth};
}

// It starts with its long-run number of customers, so its mean is load / (1 - load) throughout.
constexpr char kSteadyQueue[] = R"(
load = param(0.7)
server = Resource(1)

def customer():
    server.use(exponential(load))

for i in range(geometric(1 - load) - 1):
    spawn(customer)
arrivals(customer, rate=1)
)";

// Each of 40 sites adds a little, and the square of their sum has a mean of 40.
std::string ManySites() {
  std::string sum = "normal(0, 1)";
  for (int i = 1; i < 40; ++i) sum += " + normal(0, 1)";
  return "x = " + sum + "\n\n@output\ndef value():\n    return x + x * x / 40\n";
}

}  // namespace

std::vector<Case> ControlCases() {
  Case pairs = OutputCase("antithetic pairs", "exponential(1) * exponential(1)", 1);
  pairs.spec.antithetic = true;
  return {
      OutputCase("the largest of three", "max(normal(0, 1), normal(0, 1), normal(0, 1))",
                 1.5 * std::numbers::inv_sqrtpi),
      OutputCase("a skewed draw", "gamma(shape=0.5, scale=2)", 1),
      OutputCase("the square of a skewed draw", "exponential(1) ** 2", 2),
      OutputCase("a lognormal", "exp(normal(0, 1))", std::exp(0.5)),
      OutputCase("a capped draw", "min(exponential(1), 4)", 1 - std::exp(-4)),
      OutputCase("a rare excess", "exponential(1) > 4", std::exp(-4)),
      OutputCase("a rare event", "bernoulli(0.01)", 0.01),
      OutputCase("a rare jump amid noise", "normal(0, 1) + 5 * bernoulli(0.01)", 0.05),
      OutputCase("a hidden jump amid noise", "normal(0, 1) + 5 * (random() < 0.01)", 0.05),
      OutputCase("a power tail", "log(pareto(shape=1.5, scale=1)) + random()", 1 / 1.5 + 0.5),
      pairs,
      {.name = "forty sites", .source = ManySites(), .figure = "value", .truth = 1},
      {.name = "a queue",
       .source = kSteadyQueue,
       .spec = {.until = 200},
       .figure = "customer.population.mean",
       .truth = 0.7 / 0.3},
      {.name = "a difference of two queues",
       .source = kSteadyQueue,
       .spec = {.until = 100, .scenarios = {{"a", {{"load", 0.5}}}, {"b", {{"load", 0.6}}}}},
       .figure = "customer.population.mean",
       .truth = 0.6 / 0.4 - 1},
  };
}

}  // namespace manyrun::calibration
