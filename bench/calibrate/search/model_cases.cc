#include <algorithm>
#include <atomic>
#include <cmath>
#include <fstream>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "bench/calibrate/search/problems.h"
#include "engine/language/compiler.h"
#include "engine/model/script/script_model.h"

namespace manyrun::calibration {
namespace {

constexpr uint64_t kScoringSeed = 424242;

// A column is (metric - bound) * sign.
struct MetricColumn {
  std::string metric;
  double bound = 0;
  double sign = 1;
};

// The variables are the model's parameters, or the items of its only one.
Simulation Simulate(const std::string& file, double until,
                    const std::vector<MetricColumn>& columns) {
  std::stringstream text;
  text << std::ifstream(MANYRUN_MODELS_DIR "/" + file).rdbuf();
  const Compilation compilation = Compile(text.str());
  if (!compilation.program) throw std::runtime_error(file + ": " + compilation.errors[0].message);
  const std::shared_ptr<const Model> model = NewScriptModel(compilation.program);
  // The deleter keeps the model alive for the binder too.
  const std::shared_ptr<Replicator> replicator(model->NewReplicator().release(),
                                               [model](Replicator* r) { delete r; });
  const Binder bind = model->NewBinder({.until = until});
  return [=](const search::Request& request, uint64_t seed) {
    std::vector<std::optional<ParameterValue>> values(request.point.begin(), request.point.end());
    if (model->parameters().size() == 1)
      values = {std::make_shared<const NumberList>(NumberList{request.point})};
    const std::atomic<bool> cancelled = false;
    std::shared_ptr<const BoundModel> bound;
    while (!bound) bound = bind(values, cancelled);
    const RunSettings settings = {.until = until, .seed = seed};
    search::Response response;
    for (int64_t replication = request.first; replication < request.first + request.count;
         ++replication) {
      replicator->Start(*bound, settings, replication, nullptr);
      Progress progress = Progress::kPaused;
      while (progress == Progress::kPaused) progress = replicator->Advance(cancelled);
      if (progress == Progress::kFailed) return search::Response{.failed = true};
      for (const auto& [metric, limit, sign] : columns) {
        const auto index =
            std::ranges::find(*bound->metrics, metric, &MetricInfo::name) - bound->metrics->begin();
        response.values.push_back((replicator->outcome().metrics.at(index) - limit) * sign);
      }
    }
    return response;
  };
}

// The best point and each answer are scored on the same replications, so little noise is in the
// gap.
SearchCase Scored(std::string name, search::Problem problem, const Simulation& simulate,
                  int64_t replications, const search::Point& best) {
  const size_t width = problem.constraints + 1;
  const auto means = [=](const search::Point& point) {
    const std::vector<double> values =
        simulate({.point = point, .count = replications}, kScoringSeed).values;
    std::vector<double> sums(width);
    for (size_t k = 0; k < values.size(); ++k) sums[k % width] += values[k];
    for (double& sum : sums) sum /= static_cast<double>(replications);
    return sums;
  };
  return {std::move(name), std::move(problem), simulate, means, means(best)[0]};
}

}  // namespace

std::vector<std::pair<std::string, std::function<SearchCase()>>> ModelCases() {
  using Variables = std::vector<search::Variable>;
  return {
      {"SSCONT-1",
       [] {
         return Scored("SSCONT-1",
                       {.variables = Variables(2, {0, 2000}), .start = {600, 600}, .budget = 1000},
                       Simulate("sscont.sim", INFINITY, {{"cost"}}), 80'000, {604.8888, 113.0785});
       }},
      {"SAN-1",
       [] {
         return Scored("SAN-1",
                       {.variables = Variables(13, {0.01, 20}),
                        .start = search::Point(13, 8),
                        .budget = 10'000},
                       Simulate("san.sim", INFINITY, {{"cost"}}), 100'000,
                       {1.034, 1.9375, 1.7375, 1.1434, 2.0599, 1.5455, 1.3233, 1.5106, 1.5871,
                        1.5646, 1.2284, 1.5102, 1.2747});
       }},
      {"AMBULANCE-1",
       [] {
         return Scored("AMBULANCE-1",
                       {.variables = Variables(4, {0, 20}), .start = {6, 6, 6, 6}, .budget = 1000},
                       Simulate("ambulance.sim", 1440, {{"response"}}), 20'000,
                       {15.6274, 11.2184, 15.1817, 17.1035});
       }},
      {"roster", [] {
         return Scored("roster",
                       {.variables = Variables(3, {0, 9, 1}),
                        .start = {7, 7, 7},
                        .constraints = 1,
                        .budget = 20'000},
                       Simulate("roster.sim", 780, {{"wages"}, {"service", 0.8, -1}}), 10'000,
                       {5, 7, 0});
       }}};
}

}  // namespace manyrun::calibration
