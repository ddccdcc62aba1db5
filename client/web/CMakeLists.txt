add_subdirectory(http)

manyrun_library(client_web HEADERS gateway.h sign_in.h PUBLIC manyrun::client
                PRIVATE manyrun::client_format manyrun::client_http manyrun::client_replay
                        manyrun::client_report manyrun::client_spec manyrun::client_text
                        manyrun::client_uploads absl::strings fmt::fmt)
target_compile_definitions(manyrun_client_web PRIVATE MANYRUN_VERSION="${PROJECT_VERSION}")

find_path(MANYRUN_CODEMIRROR lib/codemirror.js PATHS /usr/share/javascript/codemirror REQUIRED
          DOC "CodeMirror 5, the page's editor")
find_file(MANYRUN_CODEMIRROR_LICENCE copyright PATHS /usr/share/doc/libjs-codemirror
          NO_DEFAULT_PATH REQUIRED DOC "CodeMirror's licence")
find_file(MANYRUN_JS_YAML js-yaml.min.js PATHS /usr/share/nodejs/js-yaml/dist REQUIRED
          DOC "JS-YAML, with which the page's form reads and writes a spec")
find_file(MANYRUN_JS_YAML_LICENCE copyright PATHS /usr/share/doc/node-js-yaml NO_DEFAULT_PATH
          REQUIRED DOC "JS-YAML's licence")

# Writes the files to OUTPUT, one after another, with a line between each two.
set(newline ${CMAKE_CURRENT_BINARY_DIR}/newline.txt)
file(CONFIGURE OUTPUT ${newline} CONTENT "\n")
function(manyrun_concatenate output)
  list(JOIN ARGN ";${newline};" files)
  add_custom_command(OUTPUT ${output} COMMAND ${CMAKE_COMMAND} -E cat ${files} > ${output}
                     DEPENDS ${ARGN})
endfunction()

set(editor_scripts lib/codemirror.js mode/python/python.js mode/yaml/yaml.js
    addon/hint/show-hint.js addon/edit/matchbrackets.js addon/edit/closebrackets.js
    addon/comment/comment.js addon/display/autorefresh.js)
list(TRANSFORM editor_scripts PREPEND ${MANYRUN_CODEMIRROR}/)
manyrun_concatenate(vendor.js ${MANYRUN_D3} ${MANYRUN_DAGRE} ${MANYRUN_JS_YAML} ${editor_scripts})
manyrun_concatenate(vendor.css ${MANYRUN_CODEMIRROR}/lib/codemirror.css
                    ${MANYRUN_CODEMIRROR}/addon/hint/show-hint.css)
manyrun_concatenate(licences.txt ${MANYRUN_D3_LICENCE} ${MANYRUN_DAGRE_LICENCE}
                    ${MANYRUN_JS_YAML_LICENCE} ${MANYRUN_CODEMIRROR_LICENCE})
manyrun_bundle(app.js page/main.js)
manyrun_bundle(app.css page/main.css)
set(made app.js app.css vendor.js vendor.css licences.txt)
list(TRANSFORM made REPLACE "(.+)" "/\\1=${CMAKE_CURRENT_BINARY_DIR}/\\1")
manyrun_embed(manyrun_client_web WebPageFiles /index.html=page/index.html ${made})

set(folder ${PROJECT_SOURCE_DIR}/examples)
file(GLOB examples RELATIVE ${folder} CONFIGURE_DEPENDS ${folder}/*.yaml ${folder}/*.sim
     ${folder}/*.csv ${folder}/*/*.csv)
list(TRANSFORM examples REPLACE "(.+)" "\\1=${folder}/\\1")
manyrun_embed(manyrun_client_web ExampleFiles ${examples})
manyrun_embed(manyrun_client_web ModelStubFiles
              model.pyi=${PROJECT_SOURCE_DIR}/client/python/manyrun/model.pyi)
