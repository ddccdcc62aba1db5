# Loading gRPC, Protobuf and abseil's forty libraries takes half the program's start-up time, so it
# holds its own copy of them, and of a few more, where the system has archives. OpenSSL always stays
# the system's.

option(MANYRUN_STATIC_GRPC "Link gRPC into an optimised program, where that is possible" ON)

# manyrun_link_grpc_statically(PROGRAM)
#
# Call it before PROGRAM has any other library.
function(manyrun_link_grpc_statically program)
  cmake_path(SET folder NORMALIZE ${gRPC_DIR}/../../)  # From LIBRARIES/cmake/grpc.
  file(GLOB archives ${folder}libabsl_*.a)
  foreach(name grpc++_reflection grpc++ grpc gpr upb address_sorting protobuf)
    list(APPEND archives ${folder}lib${name}.a)
  endforeach()
  foreach(archive IN LISTS archives ITEMS ${folder}libabsl_base.a)
    if(NOT EXISTS ${archive})
      return()
    endif()
  endforeach()
  foreach(name cares re2 sqlite3 utf8proc yaml-cpp z)
    if(EXISTS ${folder}lib${name}.a)
      list(APPEND archives ${folder}lib${name}.a)
    endif()
  endforeach()
  # The shared libraries still follow, but are dropped: by then nothing is missing.
  get_property(folders GLOBAL PROPERTY MANYRUN_LIBRARIES)
  target_link_libraries(${program} PRIVATE -Wl,--as-needed,--start-group ${folders} manyrun_health
                        SQLiteCpp ${archives} -Wl,--end-group)
endfunction()
