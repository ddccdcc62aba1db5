#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <string>

#include "server/server.h"
#include "tests/server/harness.h"

namespace manyrun::server {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr char kModel[] =
    "gap = param(1)\nrates = param([1, 2])\ngrid = param([[1]])\n"
    "cost = Counter()\n";

void ExpectRefusal(const absl::Status& status, const testing::Matcher<std::string>& message,
                   absl::StatusCode code = absl::StatusCode::kInvalidArgument) {
  EXPECT_EQ(status.code(), code) << status;
  EXPECT_THAT(std::string(status.message()), message);
}

TEST(BadSpecTest, EveryCallNamesThePlaceAndTheCause) {
  const struct {
    const char* settings;
    const char* place;
    const char* cause;
  } cases[] = {
      {R"("native": "x")", "native", "not both"},
      {R"("until": -1)", "until", "-1"},
      {R"("until": "NaN")", "until", ""},
      {R"("until": 5, "warmup": 6)", "warmup", "until"},
      {R"("warmup": "soon")", "warmup", "a time, or auto, but found the text 'soon'"},
      {R"("max_events": -1)", "max_events", "-1"},
      {R"("replications": -3)", "replications", "-3"},
      {R"("confidence": 95)", "confidence", "0.95"},
      {R"("until": 5, "series": {})", "series.every", ""},
      {R"("parameters": {"gapp": 1})", "parameters.gapp", "gap'"},
      {R"("parameters": {"gap": "soon"})", "parameters.gap", "a number, but it is 'soon'"},
      {R"("parameters": {"gap": "nan"})", "parameters.gap", "a number, but it is 'nan'"},
      {R"("parameters": {"gap": null})", "parameters.gap", "found nothing"},
      {R"("parameters": {"gap": {"csv": "gaps.csv"}})", "parameters.gap", "must be a number"},
      {R"("parameters": {"gap": [1]})", "parameters.gap", "a number"},
      {R"("parameters": {"rates": 1})", "parameters.rates", "list"},
      {R"("parameters": {"rates": [[1]]})", "parameters.rates", "list"},
      {R"("parameters": {"rates": [1, "000"]})", "parameters.rates[1]", "no leading zero"},
      {R"("parameters": {"rates": [1, [2]]})", "parameters.rates[1]", "must be a number"},
      {R"("parameters": {"grid": [[1], 2]})", "parameters.grid[1]", "must be a list"},
      {R"("parameters": {"grid": [[1], [[2]]]})", "parameters.grid", "list"},
      {R"("scenarios": [{"name": "a"}, {"name": "b", "parameters": {"grid": [[1, null]]}}])",
       "scenarios[1].parameters.grid[0][1]", "found nothing"},
      {R"("tables": [{"sheet": {"text": "a"}}], "parameters": {"rates": {"table": 0}})",
       "parameters.rates", "this is not a table"},
      {R"("parameters": {"rates": {"table": 0}})", "parameters.rates", "no table 0"},
      {R"("tables": [{}], "sweep": {"rates": [{"table": 0.5}]})", "sweep.rates[0]", "no table 0.5"},
      {R"("tables": [{"values": [1, "NaN"]}])", "tables[0]", "NaN"},
      {R"("tables": [{"values": [1, 2, 3], "columns": 2}])", "tables[0]", "last row is short"},
      {R"("sweep": {"gap": 3})", "sweep.gap", "a list of values"},
      {R"("sweep": {"gap": []})", "sweep.gap", ""},
      {R"("sweep": {"gap": {"from": 1}})", "sweep.gap", "both from and to"},
      {R"("sweep": {"gap": {"from": 1, "to": 2, "stepp": 1}})", "sweep.gap.stepp", "'step'?"},
      {R"("sweep": {"gap": {"from": 1, "to": "x"}})", "sweep.gap.to", "expected a number"},
      {R"("sample": {"points": 2, "ranges": {"gap": [1]}})", "sample.ranges.gap", "a list of 1"},
      {R"("select": {"minimize": "cost"}, "sweep": {"gap": [1, 2]})", "select.tolerance", ""},
      {R"("precision": {"metrics": ["cots"], "relative": 0.1})", "precision.metrics", "cost"},
  };
  Harness harness;
  for (const auto& [settings, place, cause] : cases) {
    SCOPED_TRACE(settings);
    const absl::Status status = harness.Call(RequestFor(kModel, settings)).status;
    ExpectRefusal(status, AllOf(StartsWith(place + std::string(": ")), HasSubstr(cause)));
    EXPECT_EQ(harness.Call(RequestFor<v1::ValidateRequest>(kModel, settings)).status, status);
    EXPECT_EQ(harness.Call(RequestFor<v1::TraceRequest>(kModel, settings)).status, status);
  }
}

TEST(BadSpecTest, WhatJsonCannotSay) {
  Harness harness(Transport::kLoopback);
  ExpectRefusal(harness.Call(v1::RunRequest()).status, StartsWith("model: "));
  ExpectRefusal(harness.Call(RequestFor("", R"("native": "x")")).status, HasSubstr("--plugin"));
  ExpectRefusal(harness.Call(RequestFor("# caf\xE9\n")).status, HasSubstr("UTF-8"));

  v1::RunRequest request = RequestFor(kModel);
  google::protobuf::Value* value = &(*request.mutable_spec()->mutable_parameters())["gap"];
  value->set_number_value(std::nan(""));
  ExpectRefusal(harness.Call(request).status,
                AllOf(StartsWith("parameters.gap: "), EndsWith("NaN")));

  for (int depth = 0; depth < 200; ++depth) value = value->mutable_list_value()->add_values();
  ExpectRefusal(harness.Call(request).status, HasSubstr("nested"));

  request = RequestFor(kModel);
  v1::ExperimentSpec& spec = *request.mutable_spec();
  spec.GetReflection()->MutableUnknownFields(&spec)->AddVarint(99, 1);
  ExpectRefusal(harness.Call(request).status, HasSubstr("field numbered 99"));
}

TEST(BadSpecTest, AMisspeltNativeModel) {
  Harness harness(Transport::kInProcess, 1, {EXAMPLE_PLUGIN});
  ExpectRefusal(harness.Call(RequestFor("", R"("native": "bnak")")).status,
                AllOf(StartsWith("native: "), EndsWith("did you mean 'bank'?")));
}

TEST(BadSpecTest, AHugeNameStillFitsInTheStatus) {
  std::string name;
  for (int i = 0; i < 50'000; ++i) name += "é";
  const v1::RunRequest request = RequestFor(kModel, R"("parameters": {")" + name + R"(": null})");
  ExpectRefusal(Harness(Transport::kLoopback).Call(request).status,
                AllOf(StartsWith("parameters.éé"), EndsWith("found nothing")));
}

TEST(LimitTest, Scenarios) {
  const auto request = RequestFor(kModel, R"("sweep": {"gap": {"from": 0, "to": 1e12}})");
  ExpectRefusal(Harness().Call(request).status, HasSubstr("scenarios"),
                absl::StatusCode::kResourceExhausted);
}

TEST(LimitTest, RequestSize) {
  for (const Transport transport : {Transport::kInProcess, Transport::kLoopback}) {
    Harness harness(transport);
    auto request = RequestFor<v1::ValidateRequest>(kModel);
    request.mutable_spec()->mutable_name()->resize(64'000'000, 'x');
    EXPECT_EQ(harness.Call(request).status, absl::OkStatus());
    request.mutable_spec()->mutable_name()->resize(68'000'000, 'x');
    EXPECT_EQ(harness.Call(request).status.code(), absl::StatusCode::kResourceExhausted);
  }
}

TEST(BadModelTest, RunSendsEveryDiagnosticThenRefuses) {
  const auto run = Harness().Call(
      RequestFor("désk = Resorce(1)\nc = Countr()\n", R"("model_name": "bank.sim")"));
  ExpectRefusal(run.status, AllOf(StartsWith("bank.sim:1:8: "), EndsWith("and 1 more")));
  ASSERT_EQ(run.replies.size(), 1U);
  const auto& diagnostics = run.replies[0].rejection().diagnostics();
  ASSERT_EQ(diagnostics.size(), 2);
  EXPECT_EQ(ToJson(diagnostics[0].span()), R"({"line":1,"column":8,"length":7})");
  EXPECT_EQ(diagnostics[1].source_line(), "c = Countr()");
  EXPECT_THAT(diagnostics[1].hint(), HasSubstr("Counter"));
}

TEST(ValidateTest, RejectsWhatCannotCompileEndOrStart) {
  const struct {
    const char* model;
    int line;
  } cases[] = {{"x = 1\ny = (\n", 2}, {kQueue, 5}, {"n = param(-1)\nr = Resource(n)\n", 2}};
  for (const auto& [model, line] : cases) {
    const auto answer = Harness().Call(RequestFor<v1::ValidateRequest>(model));
    ASSERT_EQ(answer.status, absl::OkStatus()) << model;
    ASSERT_TRUE(answer.replies.at(0).has_rejection()) << model;
    EXPECT_EQ(answer.replies[0].rejection().diagnostics(0).span().line(), line) << model;
  }
}

TEST(ValidateTest, DescribesAGoodSpec) {
  const auto answer = Harness().Call(RequestFor<v1::ValidateRequest>(
      "n = param(1)\nxs = param([1])\nc = [Counter() for i in range(n)]\n",
      R"("sweep": {"n": [1, 2]}, "scenarios": [{"name": "a"}, {"name": "b"}])"));
  ASSERT_EQ(answer.status, absl::OkStatus());
  const v1::Validation& validation = answer.replies.at(0).validation();
  EXPECT_EQ(ToJson(validation.parameters(1)),
            R"({"name":"xs","depth":1,"type":"a list of numbers"})");
  ASSERT_EQ(validation.header().scenarios_size(), 4);
  ASSERT_EQ(validation.header().metric_lists_size(), 2);
  EXPECT_EQ(
      ToJson(validation.header().metric_lists(validation.header().scenarios(3).metric_list())),
      R"({"names":["c[0]","c[1]"]})");
}

TEST(ValidateTest, GivesWhatAFormNeedsOfEachParameter) {
  const auto answer = Harness().Call(RequestFor<v1::ValidateRequest>(R"(
from dataclasses import dataclass
from enum import Enum

class Rule(Enum):
    FIFO = 1
    SPT = 2

@dataclass
class Tool:
    name: str
    count: int

free = param(1.5)
share = param(0.5, low=0, high=1, step=0.25)
staff = param([1, 2], high=9)
site = param("north", choices=["north", "south"])
rule = param(Rule.SPT)
tools = table(Tool, default=[])
)"));
  ASSERT_EQ(answer.status, absl::OkStatus());
  std::vector<std::string> described;
  for (v1::Validation::Parameter parameter : answer.replies.at(0).validation().parameters()) {
    parameter.clear_type();
    parameter.clear_depth();
    described.push_back(ToJson(parameter));
  }
  EXPECT_THAT(described, testing::ElementsAre(R"({"name":"free"})",
                                              R"({"name":"share","low":0,"high":1,"step":0.25})",
                                              R"({"name":"staff","high":9})",
                                              R"({"name":"site","choices":["north","south"]})",
                                              R"({"name":"rule","choices":["FIFO","SPT"]})",
                                              R"({"name":"tools","fields":["name","count"]})"));
}

TEST(BadTraceTest, NamesTheCause) {
  const struct {
    const char* fields;
    const char* cause;
  } cases[] = {
      {R"({"scenario": "bass"})", "base"},
      {R"({"replication": "18446744073709551615"})", "replication: "},
      {R"({"from_time": "NaN"})", "from_time: "},
      {R"({"from_time": 2, "to_time": 1})", "to_time: "},
      {R"({"functions": ["jobb"]})", "'job'?"},
      {R"({"warmup": 1})", "warmup: "},
  };
  Harness harness;
  for (const auto& [fields, cause] : cases) {
    v1::TraceRequest request;
    ParseJson(fields, request);
    request.mutable_spec()->set_model(kJobs);
    ExpectRefusal(harness.Call(request).status, HasSubstr(cause));
  }
}

TEST(StartTest, RefusesBadOptions) {
  const Harness other(Transport::kLoopback);
  const struct {
    ServerOptions options;
    const char* cause;
  } cases[] = {
      {{.listen = other.address(), .no_auth = true}, "already in use"},
      {{.listen = ":0"}, "numeric address"},
      {{.listen = "127.0.0.1.invalid:0"}, "numeric address"},
      {{.metrics_listen = other.address()}, "already in use"},
      {{.limits = {.max_streams = 0}}, "--max-streams must be from 1"},
      {{.data = EXAMPLE_PLUGIN}, "cannot make the data folder"},
      {{.listen = "127.0.0.1"}, "HOST:PORT"},
      {{.listen = "127.0.0.1:65536"}, "0 to 65535"},
      {{.listen = "127.0.0.1:-1"}, "0 to 65535"},
      {{.threads = -1}, "threads"},
      {{.plugins = {"absent.so"}}, "absent.so"},
      {{.plugins = {EXAMPLE_PLUGIN, EXAMPLE_PLUGIN}}, "'bank' is already loaded"},
  };
  for (const auto& [options, cause] : cases) {
    EXPECT_THAT(std::string(Server::Start(options).status().message()), HasSubstr(cause));
  }
}

TEST(StartTest, ReportsTheBoundAddress) {
  EXPECT_THAT(Server::Start({.listen = "localhost:0", .no_auth = true}).value()->address(),
              testing::MatchesRegex(R"(127\.0\.0\.1:[1-9][0-9]*)"));
}

}  // namespace
}  // namespace manyrun::server
