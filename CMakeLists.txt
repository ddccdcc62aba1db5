cmake_minimum_required(VERSION 3.22)
project(manyrun VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Discrete-event simulation with replications and honest error bars")

option(MANYRUN_BUILD_SERVICE "Build the gRPC service and its clients" ${PROJECT_IS_TOP_LEVEL})
option(MANYRUN_BUILD_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})

include(cmake/targets.cmake)

add_subdirectory(engine)
get_property(MANYRUN_ENGINE_LIBRARIES GLOBAL PROPERTY MANYRUN_LIBRARIES)
if(MANYRUN_BUILD_SERVICE)
  add_subdirectory(proto)
  add_subdirectory(common)
  add_subdirectory(server)
  add_subdirectory(client)
endif()
if(MANYRUN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()

include(cmake/install.cmake)
