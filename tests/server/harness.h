// A server, and a client that follows nothing but the protocol's documentation.

#ifndef MANYRUN_TESTS_SERVER_HARNESS_H_
#define MANYRUN_TESTS_SERVER_HARNESS_H_

#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "manyrun/v1/access.pb.h"
#include "manyrun/v1/cluster.pb.h"
#include "manyrun/v1/service.pb.h"
#include "server/server.h"
#include "tests/temporary_folder.h"

namespace manyrun::server {

// A call in progress. Destroying it leaves the stream.
template <typename Response>
class Stream {
 public:
  virtual ~Stream() = default;

  // The next reply, with its parts joined, or nothing at the end.
  virtual std::optional<Response> Next() = 0;
  // After the last reply.
  virtual absl::Status Finish() = 0;
};

class BorrowStream : public Stream<v1::BorrowResponse> {
 public:
  virtual void Write(const v1::BorrowRequest& request) = 0;
};

template <typename Response>
struct Transcript {
  std::vector<Response> replies;
  absl::Status status;
};

// All that a stream of Run or Watch gave.
struct Watched {
  explicit Watched(const Transcript<v1::RunResponse>& transcript, uint64_t cursor = 0);

  // Each outcome as text, with every digit: "SCENARIO/REPLICATION ...".
  std::vector<std::string> outcomes;
  v1::Result result;
};

enum class Transport { kInProcess, kLoopback };

class Harness {
 public:
  explicit Harness(Transport transport = Transport::kInProcess, int threads = 2,
                   std::vector<std::string> plugins = {});
  // Calls over the socket if there is one, with the options' token.
  explicit Harness(const ServerOptions& options);

  std::unique_ptr<Stream<v1::RunResponse>> Open(const v1::RunRequest& request);
  std::unique_ptr<Stream<v1::ValidateResponse>> Open(const v1::ValidateRequest& request);
  std::unique_ptr<Stream<v1::LogResponse>> Open(const v1::LogRequest& request);
  std::unique_ptr<Stream<v1::ProfileResponse>> Open(const v1::ProfileRequest& request);
  std::unique_ptr<Stream<v1::FitResponse>> Open(const v1::FitRequest& request);
  std::unique_ptr<Stream<v1::TraceResponse>> Open(const v1::TraceRequest& request);
  std::unique_ptr<Stream<v1::RunResponse>> Open(const v1::WatchRequest& request);
  std::unique_ptr<Stream<v1::GetResponse>> Open(const v1::GetRequest& request);
  std::unique_ptr<Stream<v1::WorkResponse>> Open(const v1::WorkRequest& request);
  std::unique_ptr<Stream<v1::BackupResponse>> Open(const v1::BackupRequest& request);
  std::unique_ptr<BorrowStream> Borrow();

  absl::StatusOr<v1::ExperimentInfo> Ask(const v1::SubmitRequest& request);
  absl::StatusOr<v1::ListResponse> Ask(const v1::ListRequest& request);
  absl::StatusOr<v1::ExperimentInfo> Ask(const v1::CancelRequest& request);
  absl::StatusOr<v1::DeleteResponse> Ask(const v1::DeleteRequest& request);
  absl::StatusOr<v1::ExperimentInfo> Ask(const v1::ExtendRequest& request);
  absl::StatusOr<v1::TokenInfo> Ask(const v1::WhoAmIRequest& request);
  absl::StatusOr<v1::AddTokenResponse> Ask(const v1::AddTokenRequest& request);
  absl::StatusOr<v1::ListTokensResponse> Ask(const v1::ListTokensRequest& request);
  absl::StatusOr<v1::TokenInfo> Ask(const v1::RevokeTokenRequest& request);

  template <typename Request>
  auto Call(const Request& request) {
    const auto stream = Open(request);
    Transcript<typename decltype(stream->Next())::value_type> transcript;
    while (auto reply = stream->Next()) transcript.replies.push_back(*std::move(reply));
    transcript.status = stream->Finish();
    return transcript;
  }

  // How each method ends when given an empty request, by its name. Fails the test if a service has
  // a method that it does not call.
  std::map<std::string, absl::Status> CallEveryMethod();

  // Expects the call to succeed.
  v1::Result ResultOf(const v1::RunRequest& request);

  // Each of these expects its calls to succeed.
  std::string Submit(const std::string& model, const std::string& settings = "");
  Watched Watch(const std::string& id, uint64_t cursor = 0);
  v1::ExperimentInfo Info(const std::string& id);
  void AwaitOutcomes(const std::string& id, uint64_t count);

  const std::string& address() const { return server_->address(); }
  const std::string& metrics_address() const { return server_->metrics_address(); }
  // What later calls give as `authorization`. If empty, they give none.
  void Authorize(std::string header) { authorization_ = std::move(header); }
  // Later calls do not use the socket.
  void CallInProcess() { channel_ = server_->InProcessChannel(); }
  void StopServer() { server_.reset(); }

 private:
  std::unique_ptr<Server> server_;
  std::shared_ptr<grpc::Channel> channel_;
  std::string authorization_;
};

std::string ContentsOf(const std::string& path);
void WriteFile(const std::string& path, const std::string& contents);

// Polls until `condition` holds. Returns false after far longer than that should take.
bool Eventually(const std::function<bool()>& condition);

// Matches a status, or the status of a StatusOr.
MATCHER_P2(FailsWith, code, words, "") {
  const absl::Status status = [&] {
    if constexpr (requires { arg.status(); }) {
      return arg.status();
    } else {
      return arg;
    }
  }();
  *result_listener << status;
  return status.code() == code && status.message().find(words) != std::string::npos;
}

// Expects `json` to be the message in protobuf's JSON mapping.
void ParseJson(const std::string& json, google::protobuf::Message& message);
std::string ToJson(const google::protobuf::Message& message);

// `settings` is the rest of the spec, as the members of a JSON object. Unless it says when to stop,
// there are 30 replications, which is quicker than the default.
template <typename Request = v1::RunRequest>
Request RequestFor(const std::string& model, const std::string& settings = "") {
  Request request;
  v1::ExperimentSpec& spec = *request.mutable_spec();
  ParseJson("{" + settings + "}", spec);
  spec.set_model(model);
  if (!spec.has_replications() && !spec.has_precision() && !spec.has_select()) {
    spec.set_replications(30);
  }
  return request;
}

// `fields` are the rest of the request, as the members of a JSON object.
template <typename Request>
Request About(const std::string& id, const std::string& fields = "") {
  Request request;
  ParseJson("{" + fields + "}", request);
  request.set_id(id);
  return request;
}

// Says how they differ. Empty if they are the same, bit for bit.
std::string Differences(const google::protobuf::Message& a, const google::protobuf::Message& b);

// Fails the test if there is no such metric.
const v1::MetricSummary& MetricOf(const v1::ScenarioResult& scenario, const std::string& name);

// These wait until this process is using CPU time, or has stopped using it. They return false after
// far longer than either should take.
bool BecomesBusy();
bool BecomesIdle();

// Three jobs of length 2 queue for one machine, and so end at 2, 4 and 6.
inline constexpr char kJobs[] = R"(jobs = param(3)
work = param(2)
machine = Resource(1)
def job():
    machine.use(work)
for i in range(jobs):
    spawn(job)
)";

inline constexpr char kQueue[] = R"(service = param(0.5)
desk = Resource(1)
def customer():
    desk.use(exponential(service))
arrivals(customer, rate=1)
)";

// With these settings, no replication of kQueue ever ends.
inline constexpr char kForever[] = R"("until": 1e15)";

}  // namespace manyrun::server

#endif  // MANYRUN_TESTS_SERVER_HARNESS_H_
