// What a server's data folder tells the clients of the user who runs it.

#ifndef MANYRUN_CLIENT_RPC_LIVE_SERVER_H_
#define MANYRUN_CLIENT_RPC_LIVE_SERVER_H_

#include <optional>
#include <string>
#include <vector>

namespace manyrun::client {

// $MANYRUN_DATA, $XDG_DATA_HOME/manyrun or ~/.local/share/manyrun. Empty if there is no home.
std::string DefaultDataFolder();

struct LiveServer {
  std::string address;  // HOST:PORT, with a numeric host.
  std::string token;    // Empty if the folder holds none.
};

// Nothing unless a server holds the folder now: anyone may have taken a dead one's address.
std::optional<LiveServer> FindLiveServer(const std::string& folder);
// The files that it reads.
std::vector<std::string> LiveServerFiles(const std::string& folder);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_RPC_LIVE_SERVER_H_
