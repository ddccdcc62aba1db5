// Follows the traces of made-up models with naive bookkeeping, and checks what must always hold.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

#include "tests/engine/vm/random_model.h"
#include "tests/engine/vm/run_model.h"

namespace manyrun {
namespace {

struct Request {
  uint64_t process = 0;
  double priority = 0;
  int serial = 0;
  double amount = 0;
  double made = 0;
  double joins = 0;
  bool first_listed = true;
  std::vector<Request> evicted;  // What it asks to have back, if anything.

  bool operator<(const Request& other) const {
    return std::tie(priority, serial) < std::tie(other.priority, other.serial);
  }
};

double Units(const std::vector<Request>& requests) {
  double units = 0;
  for (const Request& request : requests) units += request.amount;
  return units;
}

struct ResourceBook {
  double busy() const {
    double units = 0;
    for (const auto& [process, grants] : held) units += Units(grants);
    return units;
  }
  bool must_shed() const { return busy() > capacity && (downs > 0 || !options.overtime); }

  RandomModel::Resource options;
  double capacity = 0;
  int downs = 0;
  std::vector<Request> queue;
  std::map<uint64_t, std::vector<Request>> held;  // Oldest first. None is empty.
  std::map<std::string, double> gauges;
  std::map<std::string, double> totals;  // Over the window.
};

struct StockBook {
  double level = 0;
  double area = 0;
  std::vector<Request> puts;
  std::vector<Request> gets;
};

struct Work {
  bool going = false;
  double end = 0;
  double length = 0;
  double to_resume = -1;
};

class Auditor {
 public:
  Auditor(const RandomModel& model, const RunSettings& settings) : settings_(settings) {
    for (int i = 0; i < 3; ++i) resources_["r" + std::to_string(i)].options = model.resources[i];
  }

  void Audit(const ModelRun& run) {
    for (const KeptEvent& event : run.trace) {
      while (now_ < event.time) EndInstant();
      Follow(event);
      ASSERT_FALSE(testing::Test::HasFailure())
          << "at " << now_ << ", when process " << event.process << " has an event of kind "
          << static_cast<int>(event.kind);
    }
    while (now_ <= settings_.until) EndInstant();
    CheckMetrics(run);
  }

 private:
  void Follow(const KeptEvent& event) {
    Work& work = work_[event.process];
    switch (event.kind) {
      case TraceKind::kPrint:
        return Announce(event);
      case TraceKind::kGauge:
        if (!resources_.contains(event.object)) return;
        resources_[event.object].gauges[event.text] = event.value;
        resources_[event.object].capacity = resources_[event.object].gauges["capacity"];
        return;
      case TraceKind::kChange:
        if (event.method == "down") ++resources_[event.object].downs;
        if (event.method == "up") --resources_[event.object].downs;
        return;
      case TraceKind::kWork:
        EXPECT_EQ(event.value, work.to_resume >= 0 ? work.to_resume : event.value);
        work = {true, now_ + event.value, work.to_resume >= 0 ? work.length : event.value};
        return;
      case TraceKind::kWait:
        if (event.object == "a condition") watching_[event.process] = asked_for_free_;
        return;
      case TraceKind::kRun:
        EXPECT_TRUE(!work.going || work.end == now_) << "work ends on time";
        work = {};
        return Forget(event.process);
      case TraceKind::kGrant:
        return Grant(resources_.at(event.object), event);
      case TraceKind::kRelease:
        return Release(resources_.at(event.object), event);
      case TraceKind::kEvict:
        return Evict(resources_.at(event.object), event);
      case TraceKind::kPut:
      case TraceKind::kGet:
        return Move(stocks_.at(event.object), event);
      case TraceKind::kTimeout:
        for (auto& [name, resource] : resources_) {
          for (const Request& request : resource.queue) {
            if (request.process == event.process && request.first_listed) {
              Count(resource, "timed_out");
            }
          }
        }
        [[fallthrough]];
      case TraceKind::kInterrupt:
        work = {};
        return Forget(event.process);
      case TraceKind::kEnd:
        for (auto& [name, book] : resources_) EXPECT_FALSE(book.held.contains(event.process));
        return;
      default:
        return;
    }
  }

  void Announce(const KeptEvent& event) {
    std::istringstream words(event.text);
    std::string verb;
    std::string object;
    Request request = {.process = event.process, .serial = ++serial_, .made = now_};
    words >> verb;
    if (verb == "ask") {
      words >> request.priority >> request.amount;
      for (double after = 0; words >> object >> after; request.first_listed = false) {
        request.joins = now_ + after;
        std::vector<Request>& queue = resources_.at(object).queue;
        queue.insert(std::upper_bound(queue.begin(), queue.end(), request), request);
      }
    } else if (words >> object; verb == "free") {
      asked_for_free_ = object;
    } else {
      words >> request.amount;
      (verb == "put" ? stocks_[object].puts : stocks_[object].gets).push_back(request);
    }
  }

  // The process waits for nothing now.
  void Forget(uint64_t process) {
    const auto is_its = [process](const Request& request) { return request.process == process; };
    for (auto& [name, resource] : resources_) {
      std::erase_if(resource.queue, is_its);
    }
    watching_.erase(process);
    for (auto& [name, stock] : stocks_) {
      std::erase_if(stock.puts, is_its);
      std::erase_if(stock.gets, is_its);
    }
  }

  void Grant(ResourceBook& resource, const KeptEvent& event) {
    // One that is due to join at this instant may not have yet.
    const auto head = std::ranges::find_if(resource.queue, [&](const Request& request) {
      return request.process == event.process || request.joins < now_ ||
             request.joins == request.made;
    });
    ASSERT_TRUE(head != resource.queue.end() && head->process == event.process) << "overtaking";
    const Request request = std::move(*head);  // Forget removes it.
    EXPECT_LE(request.joins, now_);
    EXPECT_EQ(request.amount, event.value);
    Forget(event.process);
    if (request.evicted.empty()) {
      resource.held[event.process].push_back(request);
      Count(resource, "granted");
      Count(resource, "wait", now_ - request.made);
    } else {
      resource.held[event.process] = request.evicted;
    }
    EXPECT_LE(resource.busy(), resource.capacity);
  }

  static void Release(ResourceBook& resource, const KeptEvent& event) {
    std::vector<Request>& grants = resource.held.at(event.process);
    grants.back().amount -= event.value;
    EXPECT_GE(grants.back().amount, 0);
    if (grants.back().amount == 0) grants.pop_back();
    if (grants.empty()) resource.held.erase(event.process);
  }

  // The units of those at work whose priority number is larger than this.
  double EvictableUnits(const ResourceBook& resource, double priority) {
    double units = 0;
    for (const auto& [process, grants] : resource.held) {
      const bool at_work = work_[process].going && work_[process].end > now_;
      if (at_work && std::min_element(grants.begin(), grants.end())->priority > priority) {
        units += Units(grants);
      }
    }
    return units;
  }

  void Evict(ResourceBook& resource, const KeptEvent& event) {
    const std::string how = resource.must_shed() ? "resume" : resource.options.preempt;
    EXPECT_NE(how, "");
    const std::vector<Request> grants = resource.held.at(event.process);
    Request request = *std::min_element(grants.begin(), grants.end());
    EXPECT_EQ(Units(grants), event.value);
    EXPECT_EQ(EvictableUnits(resource, request.priority), 0) << "the least urgent go first";
    Work& work = work_[event.process];
    EXPECT_TRUE(work.going && work.end > now_);
    work.going = false;
    work.to_resume = how == "restart" ? work.length : work.end - now_;
    resource.held.erase(event.process);
    Count(resource, "preempted");
    if (how == "drop") return;
    request.amount = event.value;
    request.joins = request.made;
    request.evicted = grants;
    resource.queue.insert(std::upper_bound(resource.queue.begin(), resource.queue.end(), request),
                          request);
  }

  void Move(StockBook& stock, const KeptEvent& event) {
    const bool put = event.kind == TraceKind::kPut;
    const std::vector<Request>& line = put ? stock.puts : stock.gets;
    ASSERT_TRUE(!line.empty() && line.front().process == event.process) << "overtaking";
    EXPECT_EQ(line.front().amount, event.value);
    stock.level += put ? event.value : -event.value;
    EXPECT_TRUE(stock.level >= 0 && stock.level <= RandomModel::kStockCapacity);
    Forget(event.process);
  }

  void Count(ResourceBook& resource, const std::string& what, double amount = 1) const {
    if (now_ > settings_.warmup || settings_.warmup == 0) resource.totals[what] += amount;
  }

  void EndInstant() {
    const bool in_window = now_ >= settings_.warmup && now_ < settings_.until;
    for (auto& [name, resource] : resources_) {
      SCOPED_TRACE(name + " after time " + std::to_string(now_));
      CheckAtRest(resource);
      if (!in_window) continue;
      resource.totals["busy"] += resource.busy();
      resource.totals["capacity"] += resource.capacity;
      resource.totals["used"] += std::min(resource.busy(), resource.capacity);
      resource.totals["queue"] += resource.gauges["queue"];
      resource.totals["longest"] = std::max(resource.totals["longest"], resource.gauges["queue"]);
    }
    for (auto& [name, stock] : stocks_) {
      EXPECT_TRUE(stock.gets.empty() || stock.gets.front().amount > stock.level);
      EXPECT_TRUE(stock.puts.empty() ||
                  stock.puts.front().amount + stock.level > RandomModel::kStockCapacity);
      if (in_window) stock.area += stock.level;
    }
    for (const auto& [process, name] : watching_) {
      EXPECT_GE(resources_[name].busy(), resources_[name].capacity) << "a condition holds";
    }
    now_ += 1;
  }

  void CheckAtRest(ResourceBook& resource) {
    const auto has_joined = [this](const Request& request) { return request.joins <= now_; };
    EXPECT_EQ(resource.gauges["busy"], resource.busy());
    EXPECT_EQ(resource.gauges["queue"], std::ranges::count_if(resource.queue, has_joined));
    EXPECT_TRUE(resource.downs == 0 || resource.capacity == 0);
    EXPECT_TRUE(!resource.must_shed() || EvictableUnits(resource, -1) == 0) << "working on";
    const auto head = std::ranges::find_if(resource.queue, has_joined);
    if (head == resource.queue.end()) return;
    const double freed =
        resource.options.preempt.empty() ? 0 : EvictableUnits(resource, head->priority);
    EXPECT_GT(resource.busy() - freed + head->amount, resource.capacity) << "the head could start";
  }

  void CheckMetrics(const ModelRun& run) {
    const double window = settings_.until - settings_.warmup;
    const auto expect = [&run](const std::string& name, double value) {
      run.ExpectMetrics({{name.c_str(), value}});
    };
    for (auto& [name, resource] : resources_) {
      std::map<std::string, double>& total = resource.totals;
      expect(name + ".utilization", total["used"] / total["capacity"]);
      expect(name + ".busy.mean", total["busy"] / window);
      expect(name + ".capacity.mean", total["capacity"] / window);
      expect(name + ".overtime", total["busy"] - total["used"]);
      expect(name + ".wait.mean", total["wait"] / total["granted"]);
      expect(name + ".queue.mean", total["queue"] / window);
      expect(name + ".queue.max", total["longest"]);
      expect(name + ".queue.final", resource.gauges["queue"]);
      for (const char* count : {"granted", "timed_out", "preempted"}) {
        expect(name + "." + count, total[count]);
      }
    }
    for (const auto& [name, stock] : stocks_) {
      expect(name + ".mean", stock.area / window);
      expect(name + ".final", stock.level);
    }
    expect("missing", 0);
  }

  RunSettings settings_;
  double now_ = 0;
  int serial_ = 0;
  std::map<std::string, ResourceBook> resources_;
  std::map<std::string, StockBook> stocks_;
  std::map<uint64_t, Work> work_;
  std::string asked_for_free_;
  std::map<uint64_t, std::string> watching_;  // Each waits until that resource has a unit free.
};

TEST(RandomModels, KeepEveryRule) {
  std::map<TraceKind, int> seen;
  for (unsigned seed = 0; seed < 200; ++seed) {
    const RandomModel model(seed);
    const RunSettings settings = {.until = 60, .warmup = 5.0 * (seed % 3), .seed = seed};
    const ModelRun run = RunModel(model.text, settings);
    ASSERT_FALSE(run.error) << run.Log().back() << '\n' << model.text;
    Auditor(model, settings).Audit(run);
    ASSERT_FALSE(HasFailure()) << "seed " << seed << '\n' << model.text;
    for (const KeptEvent& event : run.trace) ++seen[event.kind];
  }
  using enum TraceKind;
  for (const TraceKind kind : {kGrant, kEvict, kTimeout, kInterrupt, kPut, kGet}) {
    EXPECT_GT(seen[kind], 500) << "too few events of kind " << static_cast<int>(kind);
  }
}

}  // namespace
}  // namespace manyrun
