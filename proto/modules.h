// The rules about a spec's modules that clients and servers share.

#ifndef MANYRUN_PROTO_MODULES_H_
#define MANYRUN_PROTO_MODULES_H_

#include <string>
#include <string_view>

#include "manyrun/v1/spec.pb.h"

namespace manyrun {

inline constexpr int kMaxModules = 100;

// How the name of a model's file, or a module's, may end.
inline constexpr std::string_view kModelExtensions[] = {".sim", ".py"};

// Whether the compiler has this module itself, so that no file can stand for it.
bool IsStandardModule(std::string_view name);

// Whether a byte can be part of a name. Which letters beyond ASCII can is left to the compiler.
bool IsNameByte(char byte);

// What diagnostics call the module.
std::string FileNameOf(const v1::Module& module);

}  // namespace manyrun

#endif  // MANYRUN_PROTO_MODULES_H_
