#include "client/web/rpc_relay.h"

#include <fmt/core.h>
#include <google/protobuf/util/json_util.h>

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "client/format/json.h"
#include "client/input/file_diagnostics.h"
#include "client/report/report.h"
#include "client/text/display_text.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

constexpr int kLongestJsonComplaint = 300;
constexpr int kMaxJsonDepth = 64;
constexpr int kMaxJsonValues = 2'000'000;

// Protobuf's parser takes quadratic time over nested lists, and hundreds of bytes for a value that
// is written in three. It accepts strings in either kind of quotation mark.
absl::Status CheckJsonSize(const std::string& json) {
  int depth = 0;
  int values = 0;
  char quote = 0;
  for (size_t i = 0; i < json.size(); ++i) {
    const char c = json[i];
    if (quote != 0) {
      if (c == '\\') ++i;
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == ']' || c == '}') {
      --depth;
    } else if (c == '[' || c == '{' || c == ',') {
      depth += c != ',';
      if (depth > kMaxJsonDepth) {
        return absl::InvalidArgumentError(
            fmt::format("the request nests more than {} deep", kMaxJsonDepth));
      }
      if (++values > kMaxJsonValues) {
        return absl::InvalidArgumentError(fmt::format(
            "the request has over {} million values; send it with 'manyrun submit' instead",
            kMaxJsonValues / 1'000'000));
      }
    }
  }
  return absl::OkStatus();
}

// It has a method for each RPC. A reply is written as the RPC's response type would be.
class Relayer {
 public:
  Relayer(const RelayedCall& call, const SendPiece& send)
      : call_(call), client_(call.client), stop_(call.stop), send_(send) {}

  bool has_sent() const { return has_sent_; }

  template <typename Request, absl::Status (Relayer::*kMethod)(const Request&)>
  absl::Status Call() {
    Request request;
    MANYRUN_RETURN_IF_ERROR(ParseJson(call_.request, request));
    return (this->*kMethod)(request);
  }

  absl::Status Validate(const v1::ValidateRequest& request) {
    const absl::StatusOr<v1::Validation> validation = client_.Validate(request, stop_);
    if (validation.ok()) return SendField("validation", *validation);
    const std::optional<Diagnostics> diagnostics = Diagnostics::Of(validation.status());
    return diagnostics ? SendField("rejection", diagnostics->list) : validation.status();
  }

  absl::Status Run(const v1::RunRequest& request) {
    RunCallbacks callbacks = CallbacksFor(request);
    callbacks.unstored = request.unstored();
    const absl::StatusOr<ResultPointer> result = client_.Run(request.spec(), callbacks, stop_);
    return result.ok() ? SendResult("result", **result) : WithRejection(result.status());
  }

  absl::Status Watch(const v1::WatchRequest& request) {
    RunCallbacks callbacks = CallbacksFor(request);
    callbacks.on_outage = [this](const absl::Status& cause) {
      return SendLine(fmt::format(R"({{"outage": {}}})", JsonString(std::string(cause.message()))));
    };
    MANYRUN_LET(result, client_.Watch(request.id(), callbacks, stop_, request.cursor(),
                                      request.revision()));
    return SendResult("result", *result);
  }

  absl::Status Get(const v1::GetRequest& request) {
    MANYRUN_LET(stored,
                client_.Get(request.id(), stop_, SpreadLimitOf(request), request.revision()));
    MANYRUN_RETURN_IF_ERROR(SendField("info", stored.info));
    return SendResult("result", *stored.result);
  }

  absl::Status Trace(const v1::TraceRequest& request) {
    const absl::StatusOr<v1::TraceEnd> end =
        client_.Trace(request, Sender<v1::TraceBatch>("batch"), stop_);
    return end.ok() ? SendField("end", *end) : WithRejection(end.status());
  }

  absl::Status Fit(const v1::FitRequest& request) {
    MANYRUN_LET(result, client_.Fit(request, stop_));
    return call_.wants_report ? SendReport(ReportData(result), true) : SendField("result", result);
  }

  absl::Status Submit(const v1::SubmitRequest& request) {
    return SendOnly(client_.Submit(request.spec(), request.request_id(), stop_));
  }
  absl::Status List(const v1::ListRequest& request) {
    return SendOnly(client_.List(request, stop_));
  }
  absl::Status Cancel(const v1::CancelRequest& request) {
    return SendOnly(client_.Cancel(request.id(), stop_));
  }
  absl::Status Extend(const v1::ExtendRequest& request) {
    return SendOnly(client_.Extend(request, stop_));
  }

  absl::Status Delete(const v1::DeleteRequest& request) {
    std::vector<std::string> ids(request.ids().begin(), request.ids().end());
    if (!request.id().empty()) ids.insert(ids.begin(), request.id());
    MANYRUN_LET(deleted, client_.DeleteAll(ids, stop_));
    v1::DeleteResponse response;
    response.mutable_ids()->Assign(deleted.begin(), deleted.end());
    if (!deleted.empty()) response.set_id(deleted.front());
    return SendLine(JsonLine(response));
  }

  absl::Status SendLine(std::string json) {
    has_sent_ = true;
    return send_(json.append("\n"));
  }

 private:
  template <typename Request>
  static SpreadLimit SpreadLimitOf(const Request& request) {
    return request.has_spread_limit() ? SpreadLimit(request.spread_limit()) : std::nullopt;
  }

  template <typename Request>
  RunCallbacks CallbacksFor(const Request& request) {
    RunCallbacks callbacks;
    callbacks.on_header = Sender<v1::Header>("header");
    callbacks.on_progress = Sender<v1::Progress>("progress");
    callbacks.on_snapshot = [this](const v1::Result& result) {
      return SendResult("snapshot", result);
    };
    if (!request.statistics_only() && !call_.wants_report) {
      callbacks.on_outcomes = Sender<v1::OutcomeBatch>("outcomes");
    }
    callbacks.spread_limit = SpreadLimitOf(request);
    return callbacks;
  }

  template <typename Reply>
  Callback<Reply> Sender(const char* field) {
    return [this, field](const Reply& reply) { return SendField(field, reply); };
  }

  template <typename Reply>
  absl::Status SendOnly(const absl::StatusOr<Reply>& reply) {
    return reply.ok() ? SendLine(JsonLine(*reply)) : reply.status();
  }

  absl::Status SendField(const char* field, const google::protobuf::Message& reply) {
    return SendLine(fmt::format(R"({{"{}": {}}})", field, JsonLine(reply)));
  }

  absl::Status SendResult(const char* field, const v1::Result& result) {
    if (!call_.wants_report) return SendField(field, result);
    return SendReport(ReportData(result), std::string_view(field) == "result" &&
                                              result.state() != v1::Result::RUNNING &&
                                              result.state() != v1::Result::QUEUED);
  }

  absl::Status SendReport(const std::string& data, bool is_final) {
    return SendLine(fmt::format(R"({{"report": {}, "final": {}}})", data, is_final));
  }

  // The service sends a model's errors as a reply, before it ends the call with the first of them.
  absl::Status WithRejection(const absl::Status& error) {
    if (const std::optional<Diagnostics> diagnostics = Diagnostics::Of(error)) {
      MANYRUN_RETURN_IF_ERROR(SendField("rejection", diagnostics->list));
    }
    return error;
  }

  const RelayedCall& call_;
  const Client& client_;
  const std::stop_token& stop_;
  const SendPiece& send_;
  bool has_sent_ = false;
};

}  // namespace

absl::Status Relay(const RelayedCall& call, const SendPiece& send) {
  static const std::map<std::string_view, absl::Status (Relayer::*)()> kMethods = {
      {"Validate", &Relayer::Call<v1::ValidateRequest, &Relayer::Validate>},
      {"Run", &Relayer::Call<v1::RunRequest, &Relayer::Run>},
      {"Submit", &Relayer::Call<v1::SubmitRequest, &Relayer::Submit>},
      {"Watch", &Relayer::Call<v1::WatchRequest, &Relayer::Watch>},
      {"Get", &Relayer::Call<v1::GetRequest, &Relayer::Get>},
      {"List", &Relayer::Call<v1::ListRequest, &Relayer::List>},
      {"Cancel", &Relayer::Call<v1::CancelRequest, &Relayer::Cancel>},
      {"Delete", &Relayer::Call<v1::DeleteRequest, &Relayer::Delete>},
      {"Extend", &Relayer::Call<v1::ExtendRequest, &Relayer::Extend>},
      {"Trace", &Relayer::Call<v1::TraceRequest, &Relayer::Trace>},
      {"Fit", &Relayer::Call<v1::FitRequest, &Relayer::Fit>}};
  const auto method = kMethods.find(call.method);
  if (method == kMethods.end()) {
    return absl::NotFoundError(fmt::format("the page has no call named '{}'", call.method));
  }
  Relayer relayer(call, send);
  absl::Status status = (relayer.*method->second)();
  if (status.ok() || !relayer.has_sent()) return status;
  return relayer.SendLine(ErrorJson(status));
}

bool IsLongCall(const std::string& method) {
  return method == "Run" || method == "Watch" || method == "Trace";
}

absl::Status ParseJson(const std::string& json, google::protobuf::Message& message) {
  MANYRUN_RETURN_IF_ERROR(CheckJsonSize(json));
  const auto status = google::protobuf::util::JsonStringToMessage(json, &message);
  if (status.ok()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("the body is not a {} in JSON: {}", std::string(message.GetDescriptor()->name()),
                  Abridge(Printable(std::string(status.message())), kLongestJsonComplaint)));
}

}  // namespace manyrun::client
