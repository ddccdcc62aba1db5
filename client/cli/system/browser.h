#ifndef MANYRUN_CLIENT_CLI_SYSTEM_BROWSER_H_
#define MANYRUN_CLIENT_CLI_SYSTEM_BROWSER_H_

#include <functional>
#include <string>

namespace manyrun::client {

// Opens `url` with $BROWSER, or else the desktop's browser, which may outlive this process. If that
// fails, `on_failure` is called on another thread.
void OpenInBrowser(const std::string& url, std::function<void()> on_failure);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_SYSTEM_BROWSER_H_
