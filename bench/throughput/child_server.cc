#include "bench/throughput/child_server.h"

#include <fmt/format.h>
#include <grpcpp/create_channel.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <stdexcept>

#include "server/base/files.h"

namespace manyrun::throughput {
namespace {

int64_t CountOutcomes(grpc::ClientReader<v1::RunResponse>& stream) {
  int64_t outcomes = 0;
  for (v1::RunResponse reply; stream.Read(&reply);) {
    outcomes += reply.outcomes().scenario_size();
    Require(!reply.result().has_failure(), reply.result().failure().diagnostic().message());
  }
  Require(stream.Finish());
  return outcomes;
}

}  // namespace

void Require(bool condition, const std::string& what) {
  if (!condition) throw std::runtime_error(what);
}

void Require(const grpc::Status& status) { Require(status.ok(), status.error_message()); }

v1::ExperimentSpec Workload(const std::string& name, double until, int replications) {
  v1::ExperimentSpec spec;
  spec.set_model(server::ReadWholeFile(MANYRUN_BENCH_DIR "/" + name + ".sim").value());
  spec.set_until(until);
  spec.set_replications(replications);
  return spec;
}

ChildServer::ChildServer(const std::vector<std::string>& flags) {
  std::string folder = std::filesystem::temp_directory_path() / "manyrun-XXXXXX";
  Require(mkdtemp(folder.data()) != nullptr, "cannot make a folder");
  folder_ = folder;
  command_ = fmt::format(
      "echo $$; exec '{}' serve --listen 127.0.0.1:0 --no-auth --quiet {} {}", MANYRUN_PROGRAM,
      std::ranges::count(flags, "--no-store") > 0 ? "" : "--data '" + folder + "'",
      fmt::join(flags, " "));
  Start();
}

ChildServer::~ChildServer() {
  Stop();
  std::filesystem::remove_all(folder_);
}

void ChildServer::Start() {
  output_ = popen(command_.c_str(), "r");
  std::array<char, 256> line{};
  const auto read_line = [&] {
    Require(std::fgets(line.data(), line.size(), output_) != nullptr, "the server did not start");
    const std::string text = line.data();
    return text.substr(0, text.size() - 1);
  };
  pid_ = std::stoi(read_line());
  address_ = read_line();
  address_.erase(0, address_.rfind(' ') + 1);
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const auto channel =
      grpc::CreateCustomChannel(address_, grpc::InsecureChannelCredentials(), arguments);
  experiments = v1::ExperimentService::NewStub(channel);
  cluster = v1::ClusterService::NewStub(channel);
}

void ChildServer::Stop() {
  kill(pid_, SIGTERM);
  pclose(output_);
}

void ChildServer::Restart() {
  Stop();
  Start();
}

std::string ChildServer::Submit(const v1::ExperimentSpec& spec) {
  grpc::ClientContext context;
  v1::SubmitRequest request;
  *request.mutable_spec() = spec;
  v1::ExperimentInfo info;
  Require(experiments->Submit(&context, request, &info));
  return info.id();
}

int64_t ChildServer::Run(const v1::ExperimentSpec& spec, bool statistics_only) {
  grpc::ClientContext context;
  v1::RunRequest request;
  *request.mutable_spec() = spec;
  request.set_statistics_only(statistics_only);
  return CountOutcomes(*experiments->Run(&context, request));
}

int64_t ChildServer::Watch(const std::string& id, bool statistics_only) {
  grpc::ClientContext context;
  v1::WatchRequest request;
  request.set_id(id);
  request.set_statistics_only(statistics_only);
  return CountOutcomes(*experiments->Watch(&context, request));
}

void ChildServer::Command(const std::string& arguments) const {
  const std::string command =
      fmt::format("'{}' {} --server {} >/dev/null", MANYRUN_PROGRAM, arguments, address_);
  Require(std::system(command.c_str()) == 0, command + " failed");
}

double ChildServer::cpu_seconds() const {
  clockid_t clock{};
  timespec time{};
  Require(clock_getcpuclockid(pid_, &clock) == 0 && clock_gettime(clock, &time) == 0,
          "the server is gone");
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

double ChildServer::peak_megabytes() const {
  const std::string status = server::ReadWholeFile(fmt::format("/proc/{}/status", pid_)).value();
  const std::string label = "VmHWM:";
  return std::stod(status.substr(status.find(label) + label.size())) / 1024;
}

}  // namespace manyrun::throughput
