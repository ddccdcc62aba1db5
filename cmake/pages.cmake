# How scripts and other text become part of the program.

find_program(MANYRUN_ESBUILD esbuild REQUIRED DOC "Joins the modules of a page into one script")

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
