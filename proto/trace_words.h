// The wording of a trace. The program adds it itself; the server adds it for other clients.

#ifndef MANYRUN_PROTO_TRACE_WORDS_H_
#define MANYRUN_PROTO_TRACE_WORDS_H_

#include "manyrun/v1/service.pb.h"

namespace manyrun {

// Turns an event that was sent `without_words` into one with its `text`, as in "gets 1 of doctor".
void AddWords(v1::TraceEvent& event);

}  // namespace manyrun

#endif  // MANYRUN_PROTO_TRACE_WORDS_H_
