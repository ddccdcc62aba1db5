# How a folder becomes a target.

include(GNUInstallDirs)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-math-errno
                    -fno-semantic-interposition)
# False alarms: in std::string (GCC bug 105329), and about a .cc file that a unity file includes.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict;-Wno-subobject-linkage>")

find_program(MANYRUN_CCACHE ccache)
if(MANYRUN_CCACHE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${MANYRUN_CCACHE})
endif()

# Most of a file's compile time goes on library headers, so a folder's files are compiled together.
# Their private names must therefore differ. -DMANYRUN_UNITY=OFF checks that each stands alone.
option(MANYRUN_UNITY "Compile the files of a folder several at a time" ON)
set(CMAKE_UNITY_BUILD ${MANYRUN_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)

# Makes VIEW an include path that shows only the given files of the current folder, by links.
function(manyrun_link_files view)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  file(REMOVE_RECURSE ${view})
  file(MAKE_DIRECTORY ${view}/${folder})
  foreach(name IN LISTS ARGN)
    if(NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name})
      message(FATAL_ERROR "${folder} has no file ${name}")
    endif()
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${view}/${folder}/${name} SYMBOLIC)
  endforeach()
endfunction()

# manyrun_library(NAME [HEADERS header...] [EXCLUDE file...] [PUBLIC library...]
#                 [PRIVATE library...])
#
# Builds the current folder, without its subfolders, as manyrun::NAME. Other folders can include its
# HEADERS (by default, all of them), and only if they list it among their libraries. Any other
# include does not compile.
function(manyrun_library name)
  cmake_parse_arguments(arg "" "" "HEADERS;EXCLUDE;PUBLIC;PRIVATE" ${ARGN})
  file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cc *.h)
  if(NOT arg_HEADERS)
    set(arg_HEADERS ${sources})
    list(FILTER arg_HEADERS INCLUDE REGEX "\\.h$")
  endif()
  set(view ${PROJECT_BINARY_DIR}/include/${name})
  set(own_view ${PROJECT_BINARY_DIR}/private_include/${name})
  manyrun_link_files(${view} ${arg_HEADERS})
  manyrun_link_files(${own_view} ${sources})

  list(REMOVE_ITEM sources ${arg_EXCLUDE} "")
  add_library(manyrun_${name} STATIC ${sources})
  add_library(manyrun::${name} ALIAS manyrun_${name})
  set_property(GLOBAL APPEND PROPERTY MANYRUN_LIBRARIES manyrun_${name})
  set_target_properties(manyrun_${name} PROPERTIES EXPORT_NAME ${name} LINKER_LANGUAGE CXX)
  target_include_directories(manyrun_${name} PUBLIC $<BUILD_INTERFACE:${view}>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/manyrun>
                             PRIVATE ${own_view})
  target_compile_features(manyrun_${name} PUBLIC cxx_std_20)
  # A fused multiply-add rounds once, not twice, so outcomes would depend on the processor.
  target_compile_options(manyrun_${name} PUBLIC -ffp-contract=off)
  target_link_libraries(manyrun_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# manyrun_gcc_options(FILE option...)
#
# Compiles a file by itself, with options that only GCC knows. They are listed in gcc_options.txt,
# for tools that must leave them out.
file(WRITE ${PROJECT_BINARY_DIR}/gcc_options.txt "")
function(manyrun_gcc_options source)
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS
                              "$<$<CXX_COMPILER_ID:GNU>:${ARGN}>")
  list(TRANSFORM ARGN APPEND "\n" OUTPUT_VARIABLE lines)
  file(APPEND ${PROJECT_BINARY_DIR}/gcc_options.txt ${lines})
endfunction()

# manyrun_show_test_headers(TARGET)
#
# Lets TARGET and its users include headers under tests/, bench/ and examples/. The repository root
# is on no include path, since that would also show every private header of every library.
function(manyrun_show_test_headers target)
  set(view ${PROJECT_BINARY_DIR}/test_include)
  file(MAKE_DIRECTORY ${view})
  foreach(folder tests bench examples)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${view}/${folder} SYMBOLIC)
  endforeach()
  target_include_directories(${target} PUBLIC ${view})
endfunction()

# manyrun_test(NAME library...)
#
# Builds the current folder as the GoogleTest program NAME_test. It can include the private headers
# of the manyrun:: libraries that it names.
function(manyrun_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name}_test ${sources})
  manyrun_show_test_headers(${name}_test)
  foreach(library IN LISTS ARGN)
    if(library MATCHES "^manyrun::(.*)")
      target_include_directories(${name}_test PRIVATE
                                 ${PROJECT_BINARY_DIR}/private_include/${CMAKE_MATCH_1})
    endif()
  endforeach()
  target_compile_definitions(${name}_test PRIVATE MANYRUN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Optimising a test takes far longer than running it.
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
endfunction()
