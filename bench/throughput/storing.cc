// Measures what storing and streaming cost, and how the store copes with large experiments and long
// lists.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "bench/throughput/child_server.h"
#include "bench/throughput/studies.h"

namespace manyrun::throughput {
namespace {

constexpr double kShortDay = 480;

struct Variant {
  const char* name;
  ChildServer& server;
  v1::ExperimentSpec spec;
  bool statistics_only = true;
  std::vector<double> wall;  // Seconds, in each round.
  std::vector<double> cpu;
};

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// Ratios are taken within each round, since a shared machine's speed drifts by more than most of
// the overheads.
double MedianRatio(std::vector<double> times, const std::vector<double>& base) {
  std::ranges::transform(times, base, times.begin(), std::divides());
  return Median(std::move(times));
}

v1::ExperimentSpec AsSweep(v1::ExperimentSpec spec) {
  spec.set_model("unused = param(0)\n" + spec.model());
  auto& values = *(*spec.mutable_sweep())["unused"].mutable_list_value();
  for (int i = 0; i < spec.replications() / 10; ++i) values.add_values()->set_number_value(i);
  spec.set_replications(10);
  return spec;
}

}  // namespace

void MeasureOverheads(double scale) {
  ChildServer plain({"--no-store"});
  ChildServer storing;
  const v1::ExperimentSpec spec = Workload("short", kShortDay, 100'000 * scale);
  v1::ExperimentSpec with_series = spec;
  with_series.mutable_series()->set_every(30);
  std::vector<Variant> variants = {{"statistics alone", plain, spec},
                                   {"storing", storing, spec},
                                   {"streaming every outcome", plain, spec, false},
                                   {"storing and streaming", storing, spec, false},
                                   {"series every 30", plain, with_series},
                                   {"a sweep, 10 replications each", plain, AsSweep(spec)}};
  const int rounds = std::ceil(15 * scale);
  for (int round = 0; round < rounds; ++round) {
    for (Variant& variant : variants) {
      const double cpu_before = variant.server.cpu_seconds();
      const Stopwatch stopwatch;
      const int64_t outcomes = variant.server.Run(variant.spec, variant.statistics_only);
      variant.wall.push_back(stopwatch.seconds());
      variant.cpu.push_back(variant.server.cpu_seconds() - cpu_before);
      Require(variant.statistics_only || outcomes == spec.replications(), "outcomes are missing");
    }
  }
  fmt::print("{} replications of short, medians of {}: seconds, and the server's CPU seconds\n",
             spec.replications(), rounds);
  for (const Variant& variant : variants) {
    fmt::print("  {:32}{:7.3f} ({:.2f}x){:8.3f} ({:.2f}x)\n", variant.name, Median(variant.wall),
               MedianRatio(variant.wall, variants[0].wall), Median(variant.cpu),
               MedianRatio(variant.cpu, variants[0].cpu));
  }
}

void MeasureLargeExperiment(double scale) {
  ChildServer server({"--threads=2"});
  const int replications = 10'000'000 * scale;
  // A quick run gets a lower bound: it would stay under 200 MB even if it held every outcome.
  const double most_megabytes = scale < 1 ? 100 : 200;
  fmt::print("{} replications of short: seconds, and the server's peak MB\n", replications);
  const auto step = [&](const char* name, const auto& action) {
    const Stopwatch stopwatch;
    action();
    fmt::print("  {:32}{:7.2f}{:8.0f}\n", name, stopwatch.seconds(), server.peak_megabytes());
    Require(server.peak_megabytes() < most_megabytes, "the server took too much memory");
  };
  const std::string id = server.Submit(Workload("short", kShortDay, replications));
  step("run and store", [&] { server.Watch(id, /*statistics_only=*/true); });
  step("restart", [&] { server.Restart(); });
  step("replay", [&] {
    Require(server.Watch(id, /*statistics_only=*/false) == replications, "outcomes are missing");
  });
  step("export as CSV", [&] { server.Command("watch " + id + " --runs /dev/null"); });
  step("extend by one", [&] {
    server.Command(fmt::format("extend {} -n {}", id, replications + 1));
    server.Watch(id, /*statistics_only=*/true);
  });
  const double bytes = std::filesystem::file_size(server.folder() / "store.db");
  step("delete", [&] { server.Command("delete " + id); });
  fmt::print("  {:.0f} bytes stored for each\n", bytes / replications);
}

void MeasureListing(double scale) {
  ChildServer server;
  const int count = 10'000 * scale;
  const v1::ExperimentSpec spec = Workload("short", kShortDay, 2);
  const Stopwatch submitting;
  std::string id;
  for (int i = 0; i < count; ++i) id = server.Submit(spec);
  server.Watch(id, /*statistics_only=*/true);
  fmt::print("{} experiments: {:.2f} ms to submit and run each\n", count,
             1e3 * submitting.seconds() / count);

  int listed = 0;
  double slowest = 0;
  const Stopwatch listing;
  v1::ListRequest request;
  do {
    grpc::ClientContext context;
    v1::ListResponse page;
    const Stopwatch stopwatch;
    Require(server.experiments->List(&context, request, &page));
    slowest = std::max(slowest, stopwatch.seconds());
    listed += page.experiments_size();
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  Require(listed == count, "experiments are missing");
  fmt::print("  {:.0f} ms to list them all, and {:.1f} ms for the slowest page of 100\n",
             1e3 * listing.seconds(), 1e3 * slowest);
}

}  // namespace manyrun::throughput
