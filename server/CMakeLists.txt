find_package(absl CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(SQLiteCpp CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libevent REQUIRED IMPORTED_TARGET libevent_extra libevent_core libevent_pthreads)
find_path(MANYRUN_XXHASH xxhash.h REQUIRED)
find_library(MANYRUN_UTF8PROC utf8proc REQUIRED)

manyrun_library(server PUBLIC absl::statusor
                PRIVATE manyrun::experiment manyrun::script_model manyrun::language
                        manyrun::proto manyrun::grpc_reflection manyrun_health
                        absl::strings absl::time fmt::fmt OpenSSL::Crypto SQLiteCpp
                        prometheus-cpp::core PkgConfig::libevent
                        ${MANYRUN_UTF8PROC} ${CMAKE_DL_LIBS})
target_include_directories(manyrun_server SYSTEM PRIVATE ${MANYRUN_XXHASH})
target_compile_definitions(manyrun_server PRIVATE MANYRUN_VERSION="${PROJECT_VERSION}")
set_target_properties(manyrun_server PROPERTIES UNITY_BUILD_BATCH_SIZE 20)
