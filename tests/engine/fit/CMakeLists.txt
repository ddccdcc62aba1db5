find_package(Boost 1.74 CONFIG REQUIRED)

manyrun_test(fit manyrun::fit Boost::headers)
