find_package(hwy CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(sleef REQUIRED IMPORTED_TARGET sleef)

manyrun_test(random manyrun::random hwy::hwy PkgConfig::sleef)

add_test(NAME random_without_vectors
         COMMAND random_test --gtest_brief=1 --gtest_filter=Blocks.*:Stream.*:*Pinned*)
set_tests_properties(random_without_vectors PROPERTIES ENVIRONMENT MANYRUN_SIMD=off)
