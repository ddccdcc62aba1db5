manyrun_library(client_replay HEADERS replay.h PUBLIC manyrun::client manyrun::proto
                PRIVATE manyrun::client_format manyrun::client_report manyrun::client_text
                        absl::flat_hash_map absl::inlined_vector fmt::fmt)

set(built ${CMAKE_CURRENT_BINARY_DIR})
manyrun_bundle(replay.js page/standalone.js)
manyrun_bundle(replay.css page/standalone.css)
manyrun_fill(replay.html page/page.html SCRIPT=${built}/replay.js STYLE=${built}/replay.css
             DAGRE=${MANYRUN_DAGRE} DAGRE_LICENCE=${MANYRUN_DAGRE_LICENCE})
manyrun_embed(manyrun_client_replay ReplayFiles replay.html=${built}/replay.html)
