// Starts `manyrun serve` as a child process and calls it, for the benchmarks of this folder.

#ifndef MANYRUN_BENCH_THROUGHPUT_CHILD_SERVER_H_
#define MANYRUN_BENCH_THROUGHPUT_CHILD_SERVER_H_

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "manyrun/v1/cluster.grpc.pb.h"
#include "manyrun/v1/service.grpc.pb.h"

namespace manyrun::throughput {

// Throws unless `condition` holds. main reports the exception and fails.
void Require(bool condition, const std::string& what);
void Require(const grpc::Status& status);

// A spec for the model bench/NAME.sim.
v1::ExperimentSpec Workload(const std::string& name, double until, int replications);

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// `manyrun serve` in a process of its own, on loopback, with a new data folder unless the flags
// have --no-store.
class ChildServer {
 public:
  explicit ChildServer(const std::vector<std::string>& flags = {});
  ~ChildServer();

  void Restart();

  std::string Submit(const v1::ExperimentSpec& spec);
  // These read their streams to the end, and return how many outcomes came.
  int64_t Run(const v1::ExperimentSpec& spec, bool statistics_only);
  int64_t Watch(const std::string& id, bool statistics_only);
  // Runs another command of the program against it, and drops what that prints.
  void Command(const std::string& arguments) const;

  double cpu_seconds() const;
  double peak_megabytes() const;
  const std::filesystem::path& folder() const { return folder_; }

  std::unique_ptr<v1::ExperimentService::Stub> experiments;
  std::unique_ptr<v1::ClusterService::Stub> cluster;

 private:
  void Start();
  void Stop();

  std::filesystem::path folder_;
  std::string command_;
  FILE* output_ = nullptr;
  pid_t pid_ = 0;
  std::string address_;
};

}  // namespace manyrun::throughput

#endif  // MANYRUN_BENCH_THROUGHPUT_CHILD_SERVER_H_
