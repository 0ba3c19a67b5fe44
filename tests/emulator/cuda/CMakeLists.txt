target_sources(kernscope-tests PRIVATE
  builds.cpp
  calls_test.cpp
  libraries_test.cpp
  memory_test.cpp
  ptx_test.cpp
  source_test.cpp
  sync_test.cpp
  uninit_test.cpp
)
