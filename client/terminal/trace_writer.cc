#include "client/terminal/trace_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <utility>

#include "client/format/clock_text.h"
#include "client/format/json.h"
#include "client/format/labels.h"
#include "client/terminal/grid.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"

namespace manyrun::client {
namespace {

using Event = v1::TraceEvent;

std::string ProcessName(const Event& event) {
  return event.process() == 0 ? "" : fmt::format("{}#{}", event.function(), event.process());
}

// "12", or "wards.sim:12" in a module. All the files are in one folder, so that is left out.
std::string LineName(const Event& event) {
  if (event.line() <= 0) return "";
  const std::string file = Printable(event.file().substr(event.file().rfind('/') + 1));
  return fmt::format("{}{}{}", file, file.empty() ? "" : ":", event.line());
}

Style StyleOf(Event::Kind kind) {
  switch (kind) {
    case Event::PRINT:
      return Style::kBold;
    case Event::RUN:
      return Style::kFaint;
    case Event::EVICT:
    case Event::TIMEOUT:
    case Event::INTERRUPT:
      return Style::kWarning;
    default:
      return Style::kPlain;
  }
}

class TextWriter : public TraceWriter {
 public:
  explicit TextWriter(const Terminal& terminal) : terminal_(terminal) {}

  std::string Add(const v1::TraceBatch& batch) override {
    if (batch.events().empty()) return "";
    const bool is_first = !decimals_;
    Measure(batch);
    std::string text;
    if (is_first) {
      const std::string time = batch.has_clock() ? Printable(clock_.unit()) : "time";
      text = terminal_.Paint(Style::kBold,
                             Day("day and time") + Columns(time, "process", "line") + "event") +
             "\n";
    }
    for (const Event& event : batch.events()) {
      text += Day(DayAndTime(event.time(), clock_, ClockDetail::kSeconds));
      text += Columns(Time(event.time()), Printable(ProcessName(event)), LineName(event));
      if (event.kind() == Event::PRINT) text += "prints: ";
      text += terminal_.Paint(StyleOf(event.kind()), Printable(event.text())) + "\n";
    }
    return text;
  }

  std::string Finish(const v1::TraceEnd* end) override {
    std::string text = decimals_ || end == nullptr ? "" : "No events to show.\n";
    if (end == nullptr || end->has_failure()) return text;
    text += fmt::format("\nEnded at {} ({}) after {}.\n", WithUnit(Exact(end->end_time()), clock_),
                        StopReasonName(end->stop_reason()), Counted(end->events(), "event"));
    if (end->values().empty()) return text;
    Grid grid({"metric", "value"});
    for (int i = 0; i < end->values_size(); ++i) {
      const double value = end->values(i);
      grid.Add({GridCell::Text(Printable(end->metric_names(i))),
                GridCell::Text(std::isnan(value) ? "undefined" : Exact(value))});
    }
    return text + "\n" + grid.Render(terminal_);
  }

 private:
  static constexpr int kMaxProcessWidth = 40;

  // Columns only ever widen, and start with room to grow, as later batches are not known.
  void Measure(const v1::TraceBatch& batch) {
    const double last_time = batch.events().rbegin()->time();
    if (!decimals_) decimals_ = last_time >= 10 || last_time == 0 ? 4 : last_time >= 0.01 ? 6 : 9;
    time_width_ = std::max(time_width_, Width(Time(last_time)));
    clock_ = batch.clock();
    day_width_ = std::max(day_width_, Width(DayAndTime(last_time, clock_, ClockDetail::kSeconds)));
    for (const Event& event : batch.events()) {
      const int width = std::min(Width(Printable(ProcessName(event))), kMaxProcessWidth);
      if (width > process_width_) process_width_ = width + 1;
      if (!event.file().empty()) line_width_ = std::max(line_width_, Width(LineName(event)));
    }
  }

  // The first column, which only a model with a clock has.
  std::string Day(const std::string& text) const {
    return day_width_ == 0 ? "" : fmt::format("{:<{}}  ", text, day_width_);
  }

  std::string Time(double time) const {
    return time < 1e15 ? fmt::format("{:.{}f}", time, *decimals_) : Exact(time);
  }

  std::string Columns(const std::string& time, const std::string& process,
                      const std::string& line) const {
    return fmt::format("{:>{}}  {}{}  {}{}  ", time, time_width_, process,
                       Spaces(process_width_ - Width(process)), Spaces(line_width_ - Width(line)),
                       line);
  }

  const Terminal terminal_;
  std::optional<int> decimals_;  // Chosen by the first batch.
  v1::Clock clock_;
  int day_width_ = 0;
  int time_width_ = 10;
  int process_width_ = 7;
  int line_width_ = 4;
};

class JsonWriter : public TraceWriter {
 public:
  std::string Add(const v1::TraceBatch& batch) override {
    std::string text;
    for (const Event& event : batch.events()) text += JsonLine(event) + "\n";
    return text;
  }

  std::string Finish(const v1::TraceEnd* end) override {
    return end == nullptr ? "" : JsonLine(*end) + "\n";
  }
};

// Each process is a thread, with a slice for each state that it is in; each gauge is a counter.
class ChromeWriter : public TraceWriter {
 public:
  explicit ChromeWriter(double last_time) : last_time_(last_time) {
    text_ = R"({"traceEvents": [)"
            "\n"
            R"({"ph": "M", "pid": 1, "name": "process_name", "args": {"name": "Objects"}},)"
            "\n"
            R"({"ph": "M", "pid": 2, "name": "process_name", "args": {"name": "Processes"}})";
  }

  std::string Add(const v1::TraceBatch& batch) override {
    if (batch.has_clock()) unit_seconds_ = batch.clock().unit_seconds();
    for (const Event& event : batch.events()) {
      now_ = event.time();
      if (event.kind() == Event::GAUGE) {
        AddCounter(event);
      } else {
        AddToThread(event);
      }
    }
    return std::exchange(text_, {});
  }

  std::string Finish(const v1::TraceEnd* end) override {
    if (end != nullptr) {
      const double end_time = end->has_failure() ? end->failure().time() : end->end_time();
      now_ = std::max(now_, std::min(end_time, last_time_));
    }
    for (const auto& [process, in_slice] : threads_) {
      if (in_slice) Emit('E', process, "");
    }
    return text_ + "\n]}\n";
  }

 private:
  static std::optional<std::string> StateAfter(const Event& event) {
    const std::string object = event.object().empty() ? "" : " " + event.object();
    switch (event.kind()) {
      case Event::WORK:
        return object.empty() ? "delay" : "use" + object;
      case Event::WAIT:
        return object.empty() ? "wait" : "wait for" + object;
      case Event::EVICT:
        return object.empty() ? "evicted" : "evicted from" + object;
      default:
        return std::nullopt;
    }
  }

  void AddCounter(const Event& event) {
    if (!std::isfinite(event.value())) return;  // An unlimited capacity.
    fmt::format_to(std::back_inserter(text_),
                   ",\n"
                   R"({{"ph": "C", "pid": 1, "ts": {}, "name": {}, "args": {{"value": {}}}}})",
                   Microseconds(), JsonString(event.object() + " " + event.text()),
                   Exact(event.value()));
  }

  void AddToThread(const Event& event) {
    const uint64_t process = event.process();
    const auto [thread, is_new] = threads_.try_emplace(process, false);
    if (is_new) {
      const std::string name = process == 0 ? "top level" : ProcessName(event);
      Emit('M', process, R"(, "name": "thread_name", "args": {"name": )" + JsonString(name) + "}");
    }
    const std::optional<std::string> state = StateAfter(event);
    const bool ends_state = state || event.kind() == Event::RUN || event.kind() == Event::END;
    if (ends_state && std::exchange(thread->second, state.has_value())) Emit('E', process, "");
    const std::string file =
        event.file().empty() ? "" : R"("file": )" + JsonString(event.file()) + ", ";
    const std::string details = fmt::format(
        R"(, "name": {}, "args": {{{}"line": {}, "event": {}}})",
        JsonString(state.value_or(event.text())), file, event.line(), JsonString(event.text()));
    if (event.kind() != Event::RUN) Emit(state ? 'B' : 'i', process, details);
    if (event.kind() == Event::END) threads_.erase(thread);
  }

  // Thread ids start at kFirstThread to avoid the two pids, and 0, which viewers treat as the idle
  // task.
  void Emit(char phase, uint64_t process, const std::string& rest) {
    fmt::format_to(std::back_inserter(text_),
                   ",\n"
                   R"({{"ph": "{}", "pid": 2, "tid": {}, "ts": {}{}}})",
                   phase, kFirstThread + process, Microseconds(), rest);
  }

  std::string Microseconds() const {
    return fmt::format("{:.3f}", std::min(now_ * unit_seconds_, 1e300) * 1e6);
  }

  static constexpr uint64_t kFirstThread = 1'000'000;

  const double last_time_;
  double now_ = 0;
  double unit_seconds_ = 1;
  std::map<uint64_t, bool> threads_;  // Whether each live process has a slice open.
  std::string text_;
};

}  // namespace

std::unique_ptr<TraceWriter> NewTextTraceWriter(const Terminal& terminal) {
  return std::make_unique<TextWriter>(terminal);
}

std::unique_ptr<TraceWriter> NewJsonTraceWriter() { return std::make_unique<JsonWriter>(); }

std::unique_ptr<TraceWriter> NewChromeTraceWriter(double last_time) {
  return std::make_unique<ChromeWriter>(last_time);
}

}  // namespace manyrun::client
