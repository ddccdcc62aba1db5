# The toolchain of scripts/test-arm: Debian's cross compiler, and the libraries that it unpacks.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

cmake_path(SET arm_root NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../.cache/arm)
set(arm_libraries ${arm_root}/usr/lib/aarch64-linux-gnu)

set(CMAKE_FIND_ROOT_PATH ${arm_root})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_LIBDIR} ${arm_libraries}/pkgconfig)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${arm_root})
set(CMAKE_CXX_FLAGS_INIT
    "-isystem ${arm_root}/usr/include -isystem ${arm_root}/usr/include/aarch64-linux-gnu")
# These notes are about linking with code that GCC 9 compiled.
string(APPEND CMAKE_CXX_FLAGS_INIT " -Wno-psabi")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-L${arm_libraries} -Wl,-rpath-link,${arm_libraries}")

set(CMAKE_CROSSCOMPILING_EMULATOR
    qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=${arm_libraries})
