#include "tests/engine/vm/random_model.h"

#include <fmt/format.h>

#include <random>

namespace manyrun {
namespace {

class Writer {
 public:
  Writer(RandomModel& model, unsigned seed) : model_(model), random_(seed) {}

  void Write() {
    for (int i = 0; i < 3; ++i) WriteResource(i);
    Line(0, "c = Container(capacity={0})\ns = Store(capacity={0})", RandomModel::kStockCapacity);
    Line(0, "OFF = False\nbalance = 0\neveryone = []");
    for (int job = 0; job < 4; ++job) {
      Line(0, "def job{}():\n    global balance\n    for _ in range(6):", job);
      for (int step = 0; step < 3; ++step) WriteGuarded(2);
      Line(0, "for _ in range({}):\n    everyone.append(spawn(job{}))", Upto(2) + 1, job);
    }
    WriteTrouble();
    Line(0, "@output\ndef missing():\n    return balance - sum(item for item in s)");
  }

 private:
  int Upto(int most) { return static_cast<int>(random_() % (most + 1)); }
  std::string Timeout() { return Upto(3) == 0 ? "inf" : std::to_string(Upto(6)); }

  template <typename... Values>
  void Line(size_t depth, fmt::format_string<Values...> format, Values&&... values) {
    model_.text.append(4 * depth, ' ');
    model_.text += fmt::format(format, std::forward<Values>(values)...) + '\n';
  }

  void WriteResource(int i) {
    auto& [preempt, overtime] = model_.resources[i];
    preempt = std::array{"", "", "resume", "restart", "drop"}[Upto(4)];
    overtime = Upto(3) > 0;
    std::string capacity = std::to_string(2 + Upto(2));
    if (Upto(1) == 0) {
      const std::array values = {Upto(4), Upto(2), 2 + Upto(3)};
      capacity =
          fmt::format("Schedule([{}, {}, {}], step=3, period=13)", values[0], values[1], values[2]);
    }
    Line(0, "r{} = Resource({}, preempt={}, overtime={})", i, capacity,
         preempt.empty() ? "None" : '"' + preempt + '"', overtime ? "True" : "False");
  }

  // A loop with a handler, where the compiler can tell that it will never run.
  void WriteDeadCode(size_t depth) {
    Line(depth, "{}", std::array{"if OFF:", "while OFF:", "if OFF and balance:"}[Upto(2)]);
    Line(depth + 1, "{}", std::array{"for _ in range(2):", "for _ in s:", "while s:"}[Upto(2)]);
    WriteGuarded(depth + 2);
  }

  void WriteGuarded(size_t depth) {
    if (depth < 7 && Upto(7) == 0) WriteDeadCode(depth);
    Line(depth, "try:");
    WriteAction(depth + 1);
    for (const char* exception : {"Timeout", "Interrupt", "Preempted"}) {
      if (depth > 2 && exception[0] != 'T' && Upto(1) == 0) continue;  // Left to an outer block.
      Line(depth, "except {}:", exception);
      Line(depth + 1, "pass");
    }
  }

  void WriteBody(size_t depth) {
    if (depth < 7 && Upto(1) == 0) WriteGuarded(depth);
    Line(depth, "delay(randint(0, 3))");
  }

  void WriteAction(size_t depth) {
    const int r = Upto(2);
    const int amount = 1 + Upto(2) / 2;
    const int priority = Upto(2);
    const std::string timeout = Timeout();
    switch (const int kind = Upto(11)) {
      case 0:
      case 1:
      case 2:
        Line(depth, "print('ask {} {} r{} 0')", priority, amount, r);
        return Line(depth, "r{}.use(randint(0, 5), {}, {}, timeout={})", r, amount, priority,
                    timeout);
      case 3:
      case 4:
      case 5:
        Line(depth, "print('ask {} {} r{} 0')", priority, amount, r);
        Line(depth, "with r{}.seize({}, {}, timeout={}):", r, amount, priority, timeout);
        return WriteBody(depth + 1);
      case 6:
      case 7: {
        const int other = (r + 1 + Upto(1)) % 3;
        const std::array after = {Upto(3) / 3, Upto(1) * 2};
        Line(depth, "print('ask {} 1 r{} {} r{} {}')", priority, r, after[0], other, after[1]);
        Line(depth, "with seize_any([r{}, r{}], {}, after=[{}, {}], timeout={}):", r, other,
             priority, after[0], after[1], timeout);
        return WriteBody(depth + 1);
      }
      case 8:
        Line(depth, "print('free r{}')", r);
        return Line(depth, "wait_until(lambda: r{}.free > 0, timeout={})", r, timeout);
      default:
        return WriteStockAction(depth, kind == 9, amount, timeout);
    }
  }

  void WriteStockAction(size_t depth, bool of_container, int amount, const std::string& timeout) {
    const bool put = Upto(1) == 0;
    const char* const verb = put ? "put" : "get";
    Line(depth, "print('{} {} {}')", verb, of_container ? 'c' : 's', of_container ? amount : 1);
    if (of_container) return Line(depth, "c.{}({}, timeout={})", verb, amount, timeout);
    if (put) {
      Line(depth, "item = randint(1, 1000)");
      Line(depth, "s.put(item, priority=item % 3, timeout={})", timeout);
    } else {
      Line(depth, "item = s.get({}timeout={})", amount == 2 ? "key=lambda x: x, " : "", timeout);
    }
    Line(depth, "balance {}= item", put ? '+' : '-');
  }

  void WriteTrouble() {
    Line(0, "def pester():\n    while True:\n        delay(randint(0, {}))", 2 + Upto(6));
    Line(2, "choice(everyone).interrupt()\nspawn(pester)");
    if (Upto(1) == 0) {
      Line(0, "def fail(r):\n    while True:\n        delay(randint(1, 15))\n        r.down()");
      Line(2, "delay(randint(0, 3))\n        r.up()");
      for (int i = 0; i < 2; ++i) Line(0, "spawn(fail, r{})", Upto(2));
    }
    if (Upto(2) == 0) {
      Line(0, "def manage():\n    while True:\n        delay(randint(0, 9))");
      Line(2, "r{}.set_capacity(randint(0, 4))\nspawn(manage)", Upto(2));
    }
  }

  RandomModel& model_;
  std::mt19937 random_;
};

}  // namespace

RandomModel::RandomModel(unsigned seed) { Writer(*this, seed).Write(); }

}  // namespace manyrun
