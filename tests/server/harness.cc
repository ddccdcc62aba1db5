#include "tests/server/harness.h"

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>
#include <grpcpp/create_channel.h>
#include <gtest/gtest.h>

#include <chrono>
#include <ctime>
#include <fstream>
#include <sstream>
#include <thread>
#include <utility>

#include "absl/strings/str_format.h"
#include "manyrun/v1/access.grpc.pb.h"
#include "manyrun/v1/cluster.grpc.pb.h"
#include "manyrun/v1/service.grpc.pb.h"

namespace manyrun::server {
namespace {

using Stub = v1::ExperimentService::Stub;

using ClusterStub = v1::ClusterService::Stub;
using AccessStub = v1::AccessService::Stub;

void SetAuthorization(const std::string& header, grpc::ClientContext& context) {
  if (!header.empty()) context.AddMetadata("authorization", header);
}

absl::Status ToStatus(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

template <typename Response, typename Base = Stream<Response>,
          typename Reader = grpc::ClientReader<Response>>
class GrpcStream : public Base {
 public:
  template <typename Service, typename Method, typename... Request>
  GrpcStream(const std::shared_ptr<grpc::Channel>& channel, const std::string& authorization,
             Method Service::* method, const Request&... request) {
    const auto stub = std::make_shared<Service>(channel);
    stub_ = stub;
    SetAuthorization(authorization, context_);
    reader_ = (*stub.*method)(&context_, request...);
  }

  ~GrpcStream() override {
    if (reader_ == nullptr) return;
    context_.TryCancel();
    for (Response ignored; reader_->Read(&ignored);) {
    }
    reader_->Finish();
  }

  std::optional<Response> Next() override {
    std::string parts;
    for (Response reply; reader_->Read(&reply);) {
      EXPECT_LT(reply.ByteSizeLong(), 4'000'000U);
      if (!reply.has_part()) {
        EXPECT_TRUE(parts.empty()) << "a reply came between the parts of another";
        return reply;
      }
      parts += reply.part().data();
      if (reply.part().last()) {
        EXPECT_TRUE(reply.ParseFromString(parts));
        return reply;
      }
    }
    return std::nullopt;
  }

  absl::Status Finish() override { return ToStatus(std::exchange(reader_, nullptr)->Finish()); }

 protected:
  std::shared_ptr<void> stub_;
  grpc::ClientContext context_;
  std::unique_ptr<Reader> reader_;
};

class GrpcBorrowStream final
    : public GrpcStream<v1::BorrowResponse, BorrowStream,
                        grpc::ClientReaderWriter<v1::BorrowRequest, v1::BorrowResponse>> {
 public:
  using GrpcStream::GrpcStream;

  void Write(const v1::BorrowRequest& request) override { reader_->Write(request); }
};

template <typename AnyStub, typename Request, typename Response>
absl::StatusOr<Response> CallUnary(const std::shared_ptr<grpc::Channel>& channel,
                                   const std::string& authorization,
                                   grpc::Status (AnyStub::*method)(grpc::ClientContext*,
                                                                   const Request&, Response*),
                                   const Request& request) {
  AnyStub stub(channel);
  grpc::ClientContext context;
  SetAuthorization(authorization, context);
  Response response;
  const grpc::Status status = (stub.*method)(&context, request, &response);
  if (!status.ok()) return ToStatus(status);
  return response;
}

// Watches the share of a core that this process uses, a moment at a time.
bool LoadBecomes(const std::function<bool(double)>& wanted) {
  constexpr std::chrono::duration<double> kMoment(0.1);
  for (int moments = 0; moments < 200; ++moments) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(kMoment);
    if (wanted(1.0 * (std::clock() - before) / CLOCKS_PER_SEC / kMoment.count())) return true;
  }
  return false;
}

}  // namespace

Harness::Harness(Transport transport, int threads, std::vector<std::string> plugins)
    : Harness(ServerOptions{.listen = transport == Transport::kLoopback ? "127.0.0.1:0" : "",
                            .threads = threads,
                            .plugins = std::move(plugins),
                            .token = "secret"}) {}

Harness::Harness(const ServerOptions& options)
    : server_(Server::Start(options).value()),
      authorization_(options.token.empty() ? "" : "Bearer " + options.token) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const auto credentials =
      options.tls_cert.empty()
          ? grpc::InsecureChannelCredentials()
          : grpc::SslCredentials({.pem_root_certs = ContentsOf(options.tls_cert)});
  channel_ = options.listen.empty() ? server_->InProcessChannel()
                                    : grpc::CreateCustomChannel(address(), credentials, arguments);
}

std::unique_ptr<Stream<v1::RunResponse>> Harness::Open(const v1::RunRequest& request) {
  return std::make_unique<GrpcStream<v1::RunResponse>>(channel_, authorization_, &Stub::Run,
                                                       request);
}

std::unique_ptr<Stream<v1::ValidateResponse>> Harness::Open(const v1::ValidateRequest& request) {
  return std::make_unique<GrpcStream<v1::ValidateResponse>>(channel_, authorization_,
                                                            &Stub::Validate, request);
}

std::unique_ptr<Stream<v1::FitResponse>> Harness::Open(const v1::FitRequest& request) {
  return std::make_unique<GrpcStream<v1::FitResponse>>(channel_, authorization_, &Stub::Fit,
                                                       request);
}

std::unique_ptr<Stream<v1::LogResponse>> Harness::Open(const v1::LogRequest& request) {
  return std::make_unique<GrpcStream<v1::LogResponse>>(channel_, authorization_, &Stub::Log,
                                                       request);
}

std::unique_ptr<Stream<v1::ProfileResponse>> Harness::Open(const v1::ProfileRequest& request) {
  return std::make_unique<GrpcStream<v1::ProfileResponse>>(channel_, authorization_, &Stub::Profile,
                                                           request);
}

std::unique_ptr<Stream<v1::TraceResponse>> Harness::Open(const v1::TraceRequest& request) {
  return std::make_unique<GrpcStream<v1::TraceResponse>>(channel_, authorization_, &Stub::Trace,
                                                         request);
}

std::unique_ptr<Stream<v1::RunResponse>> Harness::Open(const v1::WatchRequest& request) {
  return std::make_unique<GrpcStream<v1::RunResponse>>(channel_, authorization_, &Stub::Watch,
                                                       request);
}

std::unique_ptr<Stream<v1::GetResponse>> Harness::Open(const v1::GetRequest& request) {
  return std::make_unique<GrpcStream<v1::GetResponse>>(channel_, authorization_, &Stub::Get,
                                                       request);
}

std::unique_ptr<Stream<v1::BackupResponse>> Harness::Open(const v1::BackupRequest& request) {
  return std::make_unique<GrpcStream<v1::BackupResponse>>(channel_, authorization_, &Stub::Backup,
                                                          request);
}

std::unique_ptr<Stream<v1::WorkResponse>> Harness::Open(const v1::WorkRequest& request) {
  return std::make_unique<GrpcStream<v1::WorkResponse>>(channel_, authorization_,
                                                        &ClusterStub::Work, request);
}

std::unique_ptr<BorrowStream> Harness::Borrow() {
  return std::make_unique<GrpcBorrowStream>(channel_, authorization_, &ClusterStub::Borrow);
}

absl::StatusOr<v1::ExperimentInfo> Harness::Ask(const v1::SubmitRequest& request) {
  return CallUnary(channel_, authorization_, &Stub::Submit, request);
}

absl::StatusOr<v1::ListResponse> Harness::Ask(const v1::ListRequest& request) {
  return CallUnary(channel_, authorization_, &Stub::List, request);
}

absl::StatusOr<v1::ExperimentInfo> Harness::Ask(const v1::CancelRequest& request) {
  return CallUnary(channel_, authorization_, &Stub::Cancel, request);
}

absl::StatusOr<v1::DeleteResponse> Harness::Ask(const v1::DeleteRequest& request) {
  return CallUnary(channel_, authorization_, &Stub::Delete, request);
}

absl::StatusOr<v1::ExperimentInfo> Harness::Ask(const v1::ExtendRequest& request) {
  return CallUnary(channel_, authorization_, &Stub::Extend, request);
}

absl::StatusOr<v1::TokenInfo> Harness::Ask(const v1::WhoAmIRequest& request) {
  return CallUnary(channel_, authorization_, &AccessStub::WhoAmI, request);
}

absl::StatusOr<v1::AddTokenResponse> Harness::Ask(const v1::AddTokenRequest& request) {
  return CallUnary(channel_, authorization_, &AccessStub::AddToken, request);
}

absl::StatusOr<v1::ListTokensResponse> Harness::Ask(const v1::ListTokensRequest& request) {
  return CallUnary(channel_, authorization_, &AccessStub::ListTokens, request);
}

absl::StatusOr<v1::TokenInfo> Harness::Ask(const v1::RevokeTokenRequest& request) {
  return CallUnary(channel_, authorization_, &AccessStub::RevokeToken, request);
}

std::map<std::string, absl::Status> Harness::CallEveryMethod() {
  const auto borrow = Borrow();
  borrow->Write({});
  borrow->Next();
  std::map<std::string, absl::Status> statuses = {
      {"Borrow", borrow->Finish()},
      {"Run", Call(v1::RunRequest()).status},
      {"Watch", Call(v1::WatchRequest()).status},
      {"Get", Call(v1::GetRequest()).status},
      {"Backup", Call(v1::BackupRequest()).status},
      {"Validate", Call(v1::ValidateRequest()).status},
      {"Trace", Call(v1::TraceRequest()).status},
      {"Log", Call(v1::LogRequest()).status},
      {"Profile", Call(v1::ProfileRequest()).status},
      {"Fit", Call(v1::FitRequest()).status},
      {"Work", Call(v1::WorkRequest()).status},
      {"Submit", Ask(v1::SubmitRequest()).status()},
      {"List", Ask(v1::ListRequest()).status()},
      {"Cancel", Ask(v1::CancelRequest()).status()},
      {"Delete", Ask(v1::DeleteRequest()).status()},
      {"Extend", Ask(v1::ExtendRequest()).status()},
      {"WhoAmI", Ask(v1::WhoAmIRequest()).status()},
      {"AddToken", Ask(v1::AddTokenRequest()).status()},
      {"ListTokens", Ask(v1::ListTokensRequest()).status()},
      {"RevokeToken", Ask(v1::RevokeTokenRequest()).status()},
  };
  for (const char* name :
       {v1::ExperimentService::service_full_name(), v1::ClusterService::service_full_name(),
        v1::AccessService::service_full_name()}) {
    const auto* service =
        google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(name);
    for (int i = 0; i < service->method_count(); ++i) {
      EXPECT_TRUE(statuses.contains(service->method(i)->name())) << service->method(i)->name();
    }
  }
  return statuses;
}

std::string Harness::Submit(const std::string& model, const std::string& settings) {
  return Ask(RequestFor<v1::SubmitRequest>(model, settings)).value().id();
}

Watched Harness::Watch(const std::string& id, uint64_t cursor) {
  auto request = About<v1::WatchRequest>(id);
  request.set_cursor(cursor);
  const Transcript<v1::RunResponse> transcript = Call(request);
  EXPECT_EQ(transcript.status, absl::OkStatus());
  return Watched(transcript, cursor);
}

v1::ExperimentInfo Harness::Info(const std::string& id) {
  return Open(About<v1::GetRequest>(id))->Next().value().info();
}

void Harness::AwaitOutcomes(const std::string& id, uint64_t count) {
  ASSERT_TRUE(Eventually([&] { return Info(id).outcomes() >= count; }));
}

Watched::Watched(const Transcript<v1::RunResponse>& transcript, uint64_t cursor) {
  for (const v1::RunResponse& reply : transcript.replies) {
    if (reply.has_result()) result = reply.result();
    if (!reply.has_outcomes()) continue;
    const v1::Header& header = transcript.replies[0].header();
    const v1::OutcomeBatch& batch = reply.outcomes();
    EXPECT_EQ(batch.position(), cursor + outcomes.size());
    auto value = batch.values().begin();
    for (int row = 0; row < batch.scenario_size(); ++row) {
      std::string& text = outcomes.emplace_back(
          absl::StrFormat("%d/%d %d %a %d", batch.scenario(row), batch.replication(row),
                          batch.stop_reason(row), batch.end_time(row), batch.events(row)));
      const int list = header.scenarios(batch.scenario(row)).metric_list();
      for (int i = 0; i < header.metric_lists(list).names_size(); ++i) {
        absl::StrAppendFormat(&text, " %a", *value++);
      }
    }
  }
}

std::string ContentsOf(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

void WriteFile(const std::string& path, const std::string& contents) {
  std::ofstream(path, std::ios::binary) << contents;
}

bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

std::string Differences(const google::protobuf::Message& a, const google::protobuf::Message& b) {
  google::protobuf::util::DefaultFieldComparator comparator;
  comparator.set_treat_nan_as_equal(true);
  std::string report;
  {
    google::protobuf::util::MessageDifferencer differencer;
    differencer.set_field_comparator(&comparator);
    differencer.ReportDifferencesToString(&report);
    differencer.Compare(a, b);
  }
  return report.substr(0, 2000);
}

v1::Result Harness::ResultOf(const v1::RunRequest& request) {
  const auto stream = Open(request);
  v1::RunResponse last;
  while (auto reply = stream->Next()) last = *std::move(reply);
  EXPECT_EQ(stream->Finish(), absl::OkStatus());
  EXPECT_TRUE(last.has_result());
  return std::move(*last.mutable_result());
}

void ParseJson(const std::string& json, google::protobuf::Message& message) {
  const auto status = google::protobuf::util::JsonStringToMessage(json, &message);
  EXPECT_TRUE(status.ok()) << status.ToString() << " in " << json;
}

std::string ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  std::string json;
  EXPECT_TRUE(google::protobuf::util::MessageToJsonString(message, &json, options).ok());
  return json;
}

const v1::MetricSummary& MetricOf(const v1::ScenarioResult& scenario, const std::string& name) {
  for (const v1::MetricSummary& metric : scenario.metrics()) {
    if (metric.name() == name) return metric;
  }
  ADD_FAILURE() << "no metric called " << name;
  return v1::MetricSummary::default_instance();
}

bool BecomesBusy() {
  return LoadBecomes([](double load) { return load > 0.1; });
}

bool BecomesIdle() {
  return LoadBecomes([](double load) { return load < 0.02; });
}

}  // namespace manyrun::server
