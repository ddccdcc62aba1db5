find_package(absl CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)

# Lowest first: a folder may use only those before it. Only transport/ includes gRPC's headers.
foreach(folder base host convert fit store experiments jobs results cluster calls service
        transport)
  add_subdirectory(${folder})
endforeach()

manyrun_library(server PUBLIC manyrun::server_base
                PRIVATE manyrun::server_transport manyrun::server_service absl::strings absl::time)
