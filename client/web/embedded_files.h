// The files that the build puts in the program. CMakeLists.txt lists them.

#ifndef MANYRUN_CLIENT_WEB_EMBEDDED_FILES_H_
#define MANYRUN_CLIENT_WEB_EMBEDDED_FILES_H_

#include <map>
#include <string_view>

namespace manyrun::client {

using EmbeddedFiles = std::map<std::string_view, std::string_view>;

const EmbeddedFiles& WebPageFiles();
const EmbeddedFiles& ExampleFiles();
const EmbeddedFiles& ModelStubFiles();  // Only model.pyi.

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_WEB_EMBEDDED_FILES_H_
