// Converts diagnostics between the engine's form and the protocol's, which names their files and
// quotes their lines.

#ifndef MANYRUN_SERVER_CONVERT_DIAGNOSTICS_H_
#define MANYRUN_SERVER_CONVERT_DIAGNOSTICS_H_

#include <string>
#include <string_view>

#include "engine/diagnostics/diagnostic.h"
#include "manyrun/v1/results.pb.h"

namespace manyrun::server {

// The file name of the module, the spec's or a part's, with this SourceSpan::file. Empty if there
// is none.
std::string ModuleFileName(const v1::ExperimentSpec& spec, int file);
// The text of that module, or else of the model.
std::string_view TextOfFile(const v1::ExperimentSpec& spec, int file);

v1::Diagnostic DiagnosticToProto(const Diagnostic& original, const v1::ExperimentSpec& spec);
Diagnostic DiagnosticFromProto(const v1::Diagnostic& proto);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CONVERT_DIAGNOSTICS_H_
