# How scripts and other text become part of the program.

find_program(MANYRUN_ESBUILD esbuild REQUIRED DOC "Joins the modules of a page into one script")
find_file(MANYRUN_D3 d3.min.js PATHS /usr/share/nodejs/d3/dist REQUIRED
          DOC "D3 5 or later, which every report carries")
find_file(MANYRUN_D3_LICENCE copyright PATHS /usr/share/doc/node-d3 NO_DEFAULT_PATH REQUIRED
          DOC "D3's licence")
find_file(MANYRUN_DAGRE dagre.min.js PATHS /usr/share/nodejs/dagre/dist REQUIRED
          DOC "dagre 0.8, which lays out a replay")

# dagre's script contains two other libraries, so their licences go with it.
set(dagre_licences)
foreach(package dagre-layout graphlibrary lodash)
  find_file(MANYRUN_LICENCE_OF_${package} copyright PATHS /usr/share/doc/node-${package}
            NO_DEFAULT_PATH REQUIRED)
  list(APPEND dagre_licences ${MANYRUN_LICENCE_OF_${package}})
endforeach()
set(MANYRUN_DAGRE_LICENCE ${CMAKE_CURRENT_BINARY_DIR}/dagre_licences.txt)
execute_process(COMMAND ${CMAKE_COMMAND} -E cat ${dagre_licences} OUTPUT_VARIABLE text)
file(CONFIGURE OUTPUT ${MANYRUN_DAGRE_LICENCE} CONTENT "@text@" @ONLY)

# manyrun_bundle(OUTPUT ENTRY)
#
# Joins the script or style sheet ENTRY and all that it imports into the file OUTPUT.
function(manyrun_bundle output entry)
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/client/*.js
       ${PROJECT_SOURCE_DIR}/client/*.css)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${MANYRUN_ESBUILD} ${entry} --bundle --charset=utf8 --log-level=warning
            --outfile=${CMAKE_CURRENT_BINARY_DIR}/${output}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS ${inputs})
endfunction()

# Runs the script cmake/SCRIPT to make OUTPUT, whenever one of the files of KEY=FILE... changes.
# Other arguments to the script go in DEFINITION.
function(manyrun_generate output script definition)
  set(pairs)
  set(files)
  foreach(pair IN LISTS ARGN)
    if(NOT pair MATCHES "^([^=]+)=(.+)$")
      message(FATAL_ERROR "Expected KEY=FILE, but got ${pair}")
    endif()
    get_filename_component(file ${CMAKE_MATCH_2} ABSOLUTE)
    list(APPEND pairs ${CMAKE_MATCH_1}=${file})
    list(APPEND files ${file})
  endforeach()
  set(script ${PROJECT_SOURCE_DIR}/cmake/${script})
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUT=${output} -D${definition} "-DPAIRS=${pairs}" -P ${script}
    DEPENDS ${script} ${files}
    VERBATIM)
endfunction()

# manyrun_fill(OUTPUT TEMPLATE KEY=FILE...)
#
# Writes TEMPLATE to OUTPUT, with each @KEY@ replaced by the text of its FILE, and each
# @KEY_AS_HTML@ by that text escaped. @DATA@ is left for the program to replace.
function(manyrun_fill output template)
  manyrun_generate(${output} fill_template.cmake DATA=@DATA@ TEMPLATE=${template} ${ARGN})
endfunction()

# manyrun_embed(TARGET FUNCTION KEY=FILE...)
#
# Adds to TARGET the definition of this function in manyrun::client, which gives each FILE's bytes:
#   const std::map<std::string_view, std::string_view>& FUNCTION();
function(manyrun_embed target function)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cc)
  manyrun_generate(${source} embed_files.cmake FUNCTION=${function} ${ARGN})
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
