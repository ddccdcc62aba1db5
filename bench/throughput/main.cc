// Benchmarks a real server through its RPCs. Usage: throughput [--quick]
// [overheads|large|listing|lending]...

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "bench/throughput/studies.h"

int main(int argc, char** argv) try {
  const std::vector<std::pair<std::string, void (*)(double)>> studies = {
      {"overheads", manyrun::throughput::MeasureOverheads},
      {"large", manyrun::throughput::MeasureLargeExperiment},
      {"listing", manyrun::throughput::MeasureListing},
      {"lending", manyrun::throughput::MeasureLending}};
  std::vector<std::string> names(argv + 1, argv + argc);
  const double scale = std::erase(names, "--quick") > 0 ? 0.05 : 1;
  const bool all = names.empty();
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  for (const auto& [name, measure] : studies) {
    if (all || std::erase(names, name) > 0) measure(scale);
  }
  for (const std::string& name : names) fmt::print(stderr, "there is no study called {}\n", name);
  return names.empty() ? 0 : 2;
} catch (const std::exception& error) {
  fmt::print(stderr, "failed: {}\n", error.what());
  return 1;
}
