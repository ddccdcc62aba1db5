#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "tests/server/harness.h"

namespace manyrun::server {
namespace {

TEST(FitCallTest, FitsAPackedListAndRefusesAMalformedOne) {
  Harness server;
  const auto refuses = [&](const v1::FitRequest& request, const char* cause) {
    EXPECT_THAT(server.Call(request).status, FailsWith(absl::StatusCode::kInvalidArgument, cause));
  };
  v1::FitRequest request;
  refuses(request, "no values");
  v1::Table& data = *request.mutable_data();
  for (const double value : {0, 1, 0, 0, 1, 0, 0, 0}) data.add_values(value);
  EXPECT_EQ(server.Call(request).replies.at(0).result().fits(0).expression(), "bernoulli(0.25)");

  data.set_columns(4'000'000'000);
  refuses(request, "last row is short");
  data.set_columns(0);
  data.add_values(NAN);
  refuses(request, "malformed");
  data.clear_values();
  v1::FrameColumn& column = *data.add_frame();
  column.add_texts("1");
  column.add_numbers(7);
  refuses(request, "malformed");
}

}  // namespace
}  // namespace manyrun::server
