// Usage: crowd DATA_FOLDER LONG_EXPERIMENT CLIENTS SECONDS
// The clients of crowd.py, each a thread with its own connection. Exits with 1 at the first fault.

#include <fmt/core.h>
#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "client/client.h"

namespace manyrun::client {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr int kSmallReplications = 50;
constexpr char kQueue[] = R"(desk = Resource(2)

def customer():
    desk.use(exponential(3))

arrivals(customer, rate=0.5)
)";

void Require(bool condition, const std::string& complaint) {
  if (condition) return;
  fmt::print(stderr, "FAILED: {}\n", complaint);
  std::_Exit(1);
}

template <typename T>
T Must(absl::StatusOr<T> value) {
  Require(value.ok(), value.status().ToString());
  return *std::move(value);
}

void RequireCode(const absl::Status& status, absl::StatusCode code) {
  Require(status.code() == code,
          fmt::format("expected {}, not {}", absl::StatusCodeToString(code), status.ToString()));
}

v1::ExperimentSpec Spec(const std::string& model = kQueue, double until = 100) {
  v1::ExperimentSpec spec;
  spec.set_model(model);
  spec.set_until(until);
  spec.set_replications(kSmallReplications);
  return spec;
}

v1::ExperimentSpec Endless() { return Spec(kQueue, 1e15); }

struct Setting {
  ConnectOptions connection;
  std::string long_experiment;
  v1::Result small_result;  // From before the crowd came.
};

class Visitor {
 public:
  Visitor(const Setting& setting, int seed)
      : setting_(setting), client_(Must(Client::Connect(setting.connection))), chance_(seed) {}

  // Does everything at least once, in an order of its own.
  void Visit(Clock::time_point end) {
    std::array actions = {&Visitor::SubmitAndWatch, &Visitor::SubmitAndLeave, &Visitor::Cancel,
                          &Visitor::LeaveRun,       &Visitor::Stall,          &Visitor::Blunder};
    do {
      std::ranges::shuffle(actions, chance_);
      for (const auto action : actions) {
        Pause(1);
        (this->*action)();
      }
    } while (Clock::now() < end);
  }

  void CheckEndings() const {
    for (const auto& [id, state] : accepted_) {
      const v1::Result result = *Must(client_.Watch(id));
      Require(result.state() == state, id + " ended as " + v1::Result::State_Name(result.state()));
      Require(state != v1::Result::DONE ||
                  google::protobuf::util::MessageDifferencer::Equals(result, setting_.small_result),
              id + " has another result than on a quiet server");
    }
  }

  size_t accepted() const { return accepted_.size(); }
  const std::vector<Seconds>& submit_times() const { return submit_times_; }

 private:
  struct Accepted {
    std::string id;
    v1::Result::State ending;
  };

  void Pause(double most) {
    std::this_thread::sleep_for(Seconds(std::uniform_real_distribution(0.0, most)(chance_)));
  }

  std::string Submit(const v1::ExperimentSpec& spec, v1::Result::State ending) {
    const Clock::time_point start = Clock::now();
    accepted_.push_back({Must(client_.Submit(spec)).id(), ending});
    submit_times_.emplace_back(Clock::now() - start);
    return accepted_.back().id;
  }

  void SubmitAndLeave() { Submit(Spec(), v1::Result::DONE); }

  void SubmitAndWatch() {
    int rows = 0;
    const auto count = [&](const v1::OutcomeBatch& batch) {
      rows += batch.scenario_size();
      return absl::OkStatus();
    };
    Must(client_.Watch(Submit(Spec(), v1::Result::DONE), {.on_outcomes = count}));
    Require(rows == kSmallReplications, fmt::format("a watcher got {} outcomes", rows));
  }

  void Cancel() {
    const std::string id = Submit(Endless(), v1::Result::CANCELLED);
    Pause(0.2);
    Must(client_.Cancel(id));
  }

  void LeaveRun() {
    const auto leave = [&](const v1::Header& header) {
      accepted_.push_back({header.id(), v1::Result::CANCELLED});
      Pause(0.2);
      return absl::AbortedError("");
    };
    RequireCode(client_.Run(Endless(), {.on_header = leave}).status(), absl::StatusCode::kAborted);
  }

  void Stall() {
    const auto stall = [&](const v1::OutcomeBatch&) {
      Pause(4);
      return absl::AbortedError("");
    };
    RequireCode(client_.Watch(setting_.long_experiment, {.on_outcomes = stall}).status(),
                absl::StatusCode::kAborted);
  }

  void Blunder() {
    using enum absl::StatusCode;
    RequireCode(client_.Submit(Spec("desk = Resorce(")).status(), kInvalidArgument);
    RequireCode(client_.Submit(Spec(kQueue, std::numeric_limits<double>::quiet_NaN())).status(),
                kInvalidArgument);
    RequireCode(client_.Watch("0000000000000000").status(), kNotFound);
    ConnectOptions stranger = setting_.connection;
    stranger.token = "not the token of this server";
    RequireCode(Must(Client::Connect(stranger)).List().status(), kUnauthenticated);
    Submit(Spec("def p():\n    delay(1)\n    delay(-random())\n\nspawn(p)\n"), v1::Result::FAILED);
  }

  const Setting& setting_;
  Client client_;
  std::mt19937 chance_;
  std::vector<Accepted> accepted_;
  std::vector<Seconds> submit_times_;
};

void RunCrowd(Setting setting, int clients, Seconds length) {
  setting.small_result = *Must(Must(Client::Connect(setting.connection)).Run(Spec()));
  std::vector<Visitor> visitors;
  visitors.reserve(clients);
  {
    const auto end = Clock::now() + std::chrono::duration_cast<Clock::duration>(length);
    std::vector<std::jthread> threads(clients);
    for (int i = 0; i < clients; ++i) {
      threads[i] = std::jthread(&Visitor::Visit, &visitors.emplace_back(setting, i), end);
    }
  }
  size_t accepted = 0;
  std::vector<Seconds> times;
  for (const Visitor& visitor : visitors) {
    visitor.CheckEndings();
    accepted += visitor.accepted();
    times.insert(times.end(), visitor.submit_times().begin(), visitor.submit_times().end());
  }
  std::ranges::sort(times);
  const auto percentile = [&](size_t p) { return 1000 * times[times.size() * p / 100].count(); };
  fmt::print("{} clients had {} experiments accepted, and each ended rightly\n", clients, accepted);
  fmt::print("time to submit: p50 {:.1f} ms, p99 {:.1f} ms\n", percentile(50), percentile(99));
}

}  // namespace
}  // namespace manyrun::client

int main(int argc, char** argv) {
  namespace client = manyrun::client;
  client::Require(argc == 5 && std::atoi(argv[3]) > 0, "run this through crowd.py");
  // With no patience, a lost connection is a fault.
  client::RunCrowd({{.data = argv[1], .patience = {}}, argv[2]}, std::atoi(argv[3]),
                   client::Seconds(std::atof(argv[4])));
  std::fflush(stdout);
  std::_Exit(0);  // gRPC's threads are still running.
}
