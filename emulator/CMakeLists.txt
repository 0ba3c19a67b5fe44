add_executable(kernscope_pack_builtins tools/pack_builtins.cpp
  compiler/ir/define_behaviour.cpp compiler/ir/primitives.cpp compiler/ir/reachable.cpp ../model/support/error.cpp)
target_link_libraries(kernscope_pack_builtins PRIVATE kernscope_static_llvm fmt::fmt)
set_target_properties(kernscope_pack_builtins PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(corrections ${CMAKE_CURRENT_SOURCE_DIR}/compiler/frontend/opencl/corrections.cl)
set(libclc ${KERNSCOPE_LIBCLC_DIR}/nvptx64--.bc ${KERNSCOPE_LIBCLC_DIR}/amdgcn-amd-amdhsa.bc)
set(builtins ${CMAKE_CURRENT_BINARY_DIR}/builtins.pack)
add_custom_command(
  OUTPUT ${builtins}
  COMMAND ${KERNSCOPE_CLANG} --target=nvptx64-- -nogpulib -cl-std=CL1.2 -O2 -fno-builtin -Wall -Werror
          -Xclang -cl-ext=+cl_khr_fp16,+cl_khr_fp64 -emit-llvm -c ${corrections} -o corrections.bc
  COMMAND kernscope_pack_builtins corrections.bc ${libclc} ${builtins}
  DEPENDS kernscope_pack_builtins ${corrections} ${libclc}
  COMMENT "Packing the OpenCL builtin library")

add_library(kernscope_embedded OBJECT)
kernscope_embed(kernscope_embedded kernscope_builtin_library ${builtins})
kernscope_embed(kernscope_embedded kernscope_opencl_base_header ${KERNSCOPE_OPENCL_BASE_HEADER})

add_library(kernscope_emulator OBJECT)
kernscope_sources(kernscope_emulator . EXCEPT /tools/)
target_link_libraries(kernscope_emulator PRIVATE kernscope_llvm_headers Boost::headers fmt::fmt)
