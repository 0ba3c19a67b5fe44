target_sources(kernscope-tests PRIVATE ../dwarf_test.cpp)
