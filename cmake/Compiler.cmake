# Language level, warnings, output folders and the tools that keep builds quick.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

include_directories(${PROJECT_SOURCE_DIR})
# Designated initialisers leave fields at their defaults on purpose.
# Contraction is off so that `random` buffers are the same on every CPU.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Werror;-Wno-missing-field-initializers;-ffp-contract=off>")
# A broken invariant names its file without the checkout's path. With a section for each function, the linker
# can drop the parts of a batch that a program does not use.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-ffunction-sections;-fdata-sections;-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=>")
# The code cache tells builds apart by this.
add_link_options(LINKER:--build-id=sha1)

if(KERNSCOPE_SANITIZE)
  # The shared runtime also serves our libraries in programs that were built without it. LLVM's archives are not
  # instrumented, so their objects cannot be checked for their type.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr,function -fno-sanitize-recover=all)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
                  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  cmake_path(GET runtime PARENT_PATH runtimes)
  set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1 -DNDEBUG")
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${sanitizers}>")
  add_compile_definitions(KERNSCOPE_SANITIZE _GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers} -shared-libasan LINKER:-rpath,${runtimes})
endif()

find_program(KERNSCOPE_CCACHE ccache)
if(KERNSCOPE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With paths relative to the checkout, ccache serves one checkout from another's results.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1 ${KERNSCOPE_CCACHE})
endif()
