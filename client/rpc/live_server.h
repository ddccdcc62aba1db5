// Finds the user's own running server, from the address and token that it writes in its data
// folder.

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

// Returns nothing unless a server holds the folder now, since another process may have taken a dead
// server's port.
std::optional<LiveServer> FindLiveServer(const std::string& folder);
// The files that FindLiveServer reads.
std::vector<std::string> LiveServerFiles(const std::string& folder);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_RPC_LIVE_SERVER_H_
