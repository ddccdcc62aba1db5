#include <cstdlib>
#include <filesystem>
#include <string>

#include "server/base/files.h"
#include "tests/server/harness.h"

namespace manyrun::server {
namespace {

using absl::StatusCode;

void MakeCertificate(const std::string& certificate, const std::string& key) {
  const std::string command =
      "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test "
      "-addext subjectAltName=IP:127.0.0.1 -out '" +
      certificate + "' -keyout '" + key + "' 2>/dev/null";
  ASSERT_EQ(std::system(command.c_str()), 0);
}

TEST(AccessTest, EveryMethodNeedsTheToken) {
  const TemporaryFolder folder;
  MakeCertificate(folder / "cert.pem", folder / "key.pem");
  for (const bool tls : {false, true}) {
    Harness server({.listen = "127.0.0.1:0",
                    .token = "sesame",
                    .tls_cert = tls ? folder / "cert.pem" : "",
                    .tls_key = tls ? folder / "key.pem" : ""});
    for (const char* header :
         {"", "sesame", "Bearer", "Bearer sesam", "Bearer sesame2", "Basic sesame"}) {
      server.Authorize(header);
      for (const auto& [method, status] : server.CallEveryMethod()) {
        EXPECT_THAT(status, FailsWith(StatusCode::kUnauthenticated, "token")) << header;
        EXPECT_THAT(std::string(status.message()), testing::Not(testing::HasSubstr("sesam")));
      }
    }
    server.Authorize("Bearer sesame");
    for (const auto& [method, status] : server.CallEveryMethod()) {
      EXPECT_THAT(status.code(), testing::AnyOf(StatusCode::kOk, StatusCode::kInvalidArgument,
                                                StatusCode::kFailedPrecondition))
          << method;
    }
  }
}

TEST(AccessTest, TheFirstStartMakesAPrivateTokenAndOnlyALiveServerHoldsItsAddress) {
  const TemporaryFolder parent;
  const std::string folder = parent / "new/data";
  const auto address_is_held = [&] { return !File::OpenPrivate(folder + "/address")->TryLock(); };
  std::string token;
  for (int starts = 0; starts < 2; ++starts) {
    Harness server({.listen = "localhost:0", .data = folder});
    if (token.empty()) token = ContentsOf(folder + "/token");
    ASSERT_EQ(token.size(), 65);
    EXPECT_EQ(server.Ask(v1::ListRequest()).status().code(), StatusCode::kUnauthenticated);
    server.Authorize("Bearer " + token.substr(0, 64));
    server.Submit(kJobs);
    using std::filesystem::perms;
    EXPECT_EQ(std::filesystem::status(folder).permissions(), perms::owner_all);
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      EXPECT_EQ(file.status().permissions(), perms::owner_read | perms::owner_write) << file;
    }
    EXPECT_EQ(ContentsOf(folder + "/address"), server.address() + "\n");
    EXPECT_TRUE(address_is_held());
  }
  EXPECT_FALSE(address_is_held());
}

// Each is refused before any socket is made.
TEST(AccessTest, RefusesToStartUnprotected) {
  const TemporaryFolder folder;
  const std::string cert = folder / "cert.pem";
  const std::string key = folder / "key.pem";
  MakeCertificate(cert, key);
  MakeCertificate(folder / "other.pem", folder / "other.key");
  const std::string local = "127.0.0.1:0";
  const struct {
    ServerOptions options;
    const char* cause;
  } cases[] = {
      {{.listen = "0.0.0.0:0", .token = "t"}, "needs TLS"},
      {{.listen = "[::]:0", .token = "t"}, "needs TLS"},
      {{.listen = "0:0", .token = "t"}, "0.0.0.0 needs TLS"},
      {{.listen = "0.0.0.0:0", .no_auth = true, .plaintext = true}, "loopback only"},
      {{.listen = "0.0.0.0:0", .no_auth = true, .tls_cert = cert, .tls_key = key}, "loopback only"},
      {{.listen = local}, "has no token"},
      {{.listen = local, .token = "two words"}, "printable ASCII"},
      {{.listen = local, .token = "t", .tls_cert = cert}, "both"},
      {{.listen = local, .token = "t", .tls_cert = cert, .tls_key = key, .plaintext = true},
       "contradict"},
      {{.listen = local, .token = "t", .tls_cert = key, .tls_key = key}, "no certificate"},
      {{.listen = local, .token = "t", .tls_cert = cert, .tls_key = cert}, "no unencrypted"},
      {{.listen = local, .token = "t", .tls_cert = cert, .tls_key = folder / "other.key"},
       "is not the key"},
      {{.listen = local, .token = "t", .tls_cert = cert, .tls_key = folder / "x"}, "cannot read"},
  };
  for (const auto& [options, cause] : cases) {
    EXPECT_THAT(Server::Start(options), FailsWith(StatusCode::kInvalidArgument, cause));
  }
}

}  // namespace
}  // namespace manyrun::server
