#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <string>
#include <vector>

#include "server/transport/address.h"
#include "tests/server/harness.h"

namespace manyrun::server {
namespace {

using testing::HasSubstr;

std::string Scrape(const std::string& text) {
  const Address address = Address::Parse(text).value();
  const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(address.BareHost().c_str(), std::to_string(address.port).c_str(), &hints,
                  &found) != 0)
    return "";
  const int connection = socket(found->ai_family, SOCK_STREAM, 0);
  EXPECT_EQ(connect(connection, found->ai_addr, found->ai_addrlen), 0);
  freeaddrinfo(found);
  const std::string request = "GET /metrics HTTP/1.0\r\n\r\n";
  EXPECT_GT(write(connection, request.data(), request.size()), 0);
  std::string page(1 << 16, '\0');
  page.resize(recv(connection, page.data(), page.size(), MSG_WAITALL));
  close(connection);
  return page;
}

TEST(MetricsTest, AreServedOverIpv6) {
  if (!Address::Parse("[::1]:0")->CheckBindable().ok()) GTEST_SKIP() << "there is no IPv6 here";
  const Harness server({.threads = 3, .metrics_listen = "[::1]:0"});
  EXPECT_THAT(server.metrics_address(), testing::MatchesRegex(R"(\[::1\]:[1-9][0-9]*)"));
  EXPECT_THAT(Scrape(server.metrics_address()), HasSubstr("\nmanyrun_threads 3\n"));
}

TEST(MetricsTest, CountsWorkOnlyIfAsked) {
  EXPECT_EQ(Harness(Transport::kLoopback).metrics_address(), "");
  const TemporaryFolder folder;
  Harness server({.threads = 1,
                  .data = folder.path(),
                  .limits = {.max_running = 1},
                  .metrics_listen = "127.0.0.1:0"});
  const uint64_t events = server.ResultOf(RequestFor(kJobs)).scenarios(0).events();
  server.Submit(kQueue, kForever);
  server.Submit(kJobs);
  for (const std::string& line : std::vector<std::string>{
           "replications_total 30", "events_total " + std::to_string(events),
           "experiments_running 1", "experiments_queued 1", "threads 1", "threads_busy 1"}) {
    EXPECT_TRUE(Eventually([&] {
      return Scrape(server.metrics_address()).find("\nmanyrun_" + line + "\n") != std::string::npos;
    })) << line;
  }
}

}  // namespace
}  // namespace manyrun::server
