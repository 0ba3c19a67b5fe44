# Defines kernscope_llvm_headers and kernscope_static_llvm, and finds the LLVM tools used at build time.
#
# The archives are listed by hand: LLVM's imported static targets pull in the shared libLLVM and Polly.

find_program(KERNSCOPE_LLVM_CONFIG llvm-config-22 REQUIRED)

function(kernscope_llvm_config result)
  execute_process(COMMAND ${KERNSCOPE_LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${result} ${answer} PARENT_SCOPE)
endfunction()

kernscope_llvm_config(llvm_bin --bindir)
kernscope_llvm_config(llvm_lib --libdir)
kernscope_llvm_config(llvm_include --includedir)
kernscope_llvm_config(llvm_archives --link-static --ignore-libllvm --libfiles orcjit native passes option
                      coverage debuginfodwarf lto frontenddriver frontendhlsl frontendopenmp windowsdriver)
list(FILTER llvm_archives EXCLUDE REGEX Polly)
foreach(part CodeGen Frontend Driver Options Parse Serialization Sema AnalysisLifetimeSafety Analysis
             ASTMatchers APINotes Edit AST Lex Basic Support)
  list(APPEND llvm_archives ${llvm_lib}/libclang${part}.a)
endforeach()

find_program(KERNSCOPE_CLANG clang HINTS ${llvm_bin} NO_DEFAULT_PATH REQUIRED)
find_file(KERNSCOPE_OPENCL_BASE_HEADER opencl-c-base.h HINTS ${llvm_lib}/clang/22/include NO_DEFAULT_PATH REQUIRED)
find_path(KERNSCOPE_LIBCLC_DIR nvptx64--.bc PATHS /usr/lib/clc /usr/share/clc /usr/lib64/clc REQUIRED)
set(KERNSCOPE_LLVM_DEMANGLE ${llvm_lib}/libLLVMDemangle.a)
find_package(ZLIB REQUIRED)
find_library(KERNSCOPE_ZSTD zstd REQUIRED)

add_link_options(-B${llvm_bin} -fuse-ld=lld LINKER:--gc-sections LINKER:--as-needed)

add_library(kernscope_llvm_headers INTERFACE)
target_include_directories(kernscope_llvm_headers SYSTEM INTERFACE ${llvm_include})

# lld resolves symbols across archives in any order.
add_library(kernscope_static_llvm INTERFACE)
target_link_libraries(kernscope_static_llvm INTERFACE kernscope_llvm_headers ${llvm_archives} ZLIB::ZLIB
                      ${KERNSCOPE_ZSTD})
