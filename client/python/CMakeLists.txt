# Lays out the whole package in BUILD/python, so that it can be imported without being installed:
# links to its sources and to the program, and the modules that protoc makes.

set(package ${PROJECT_BINARY_DIR}/python/manyrun)
file(MAKE_DIRECTORY ${package}/bin ${package}/v1)
file(TOUCH ${package}/v1/__init__.py)
file(CONFIGURE OUTPUT ${package}/_version.py CONTENT "__version__ = \"@PROJECT_VERSION@\"\n")
file(CREATE_LINK ${PROJECT_BINARY_DIR}/manyrun ${package}/bin/manyrun SYMBOLIC)
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/manyrun CONFIGURE_DEPENDS manyrun/*.py
     manyrun/*.pyi manyrun/py.typed)
foreach(name IN LISTS sources ITEMS _compare _function _rpc _spec dask)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/manyrun/${name} ${package}/${name} SYMBOLIC)
endforeach()
foreach(name _manyrun_command.py _manyrun_worker.py)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${package}/../${name} SYMBOLIC)
endforeach()
# The compiler embeds these. The package has them for editors and type checkers.
set(parts ${PROJECT_SOURCE_DIR}/engine/language/library/parts)
file(CREATE_LINK ${parts} ${package}/parts SYMBOLIC)

set(proto_root ${PROJECT_SOURCE_DIR}/proto)
file(GLOB protos CONFIGURE_DEPENDS ${proto_root}/manyrun/v1/*.proto)
foreach(proto IN LISTS protos)
  cmake_path(GET proto STEM name)
  list(APPEND generated ${package}/v1/${name}_pb2.py ${package}/v1/${name}_pb2.pyi)
endforeach()
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${Protobuf_PROTOC_EXECUTABLE} --proto_path=${proto_root} --python_out=${package}/..
          --pyi_out=${package}/.. ${protos}
  DEPENDS ${protos})
add_custom_target(manyrun_python ALL DEPENDS ${generated})

# What setup.py adds to the sources to make a wheel.
set(component COMPONENT wheel EXCLUDE_FROM_ALL)
install(FILES ${generated} ${package}/v1/__init__.py DESTINATION manyrun/v1 ${component})
install(FILES ${package}/_version.py DESTINATION manyrun ${component})
install(DIRECTORY ${parts} DESTINATION manyrun ${component} FILES_MATCHING PATTERN *.py
        PATTERN __pycache__ EXCLUDE)
install(PROGRAMS $<TARGET_FILE:manyrun> DESTINATION manyrun/bin ${component})
install(SCRIPT bundle_libraries.cmake ${component})
