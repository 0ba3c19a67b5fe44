# Built only on request, by ./dev fuzz: it needs Clang's sanitizer runtimes.
if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  return()
endif()

get_target_property(parser_sources kernscope_model SOURCES)
list(FILTER parser_sources INCLUDE REGEX "^(ptx/|(element_type|geometry|number|text)\\.cpp)")
list(TRANSFORM parser_sources PREPEND ${PROJECT_SOURCE_DIR}/model/)

add_executable(kernscope-fuzz-ptx EXCLUDE_FROM_ALL ptx_fuzzer.cpp ${parser_sources})
# The linter is to see these sources as the ordinary build compiles them.
set_target_properties(kernscope-fuzz-ptx PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(kernscope-fuzz-ptx PRIVATE ${sanitizers} -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS)
target_link_options(kernscope-fuzz-ptx PRIVATE ${sanitizers})
target_link_libraries(kernscope-fuzz-ptx PRIVATE fmt::fmt)
