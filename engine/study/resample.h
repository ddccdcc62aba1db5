#ifndef MANYRUN_ENGINE_STUDY_RESAMPLE_H_
#define MANYRUN_ENGINE_STUDY_RESAMPLE_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "engine/bytecode/parameter.h"

namespace manyrun {

// How many items a list has, or rows a table. 0 for any other value.
size_t SampleSize(const ParameterValue& sample);

// Draws that many of them, with replacement. The draws depend on the other arguments alone.
ParameterValue Resample(const ParameterValue& sample, std::string_view name, uint64_t number,
                        uint64_t seed);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STUDY_RESAMPLE_H_
