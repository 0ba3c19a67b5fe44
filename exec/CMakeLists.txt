add_library(kernscope_exec_common OBJECT)
kernscope_sources(kernscope_exec_common common)
target_link_libraries(kernscope_exec_common PRIVATE fmt::fmt)

# The platform is a library of its own, which the ICD loader opens. It stays loaded, since its handles do.
add_library(kernscope_opencl MODULE)
kernscope_sources(kernscope_opencl opencl)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/opencl/exports.map)
set_target_properties(kernscope_opencl PROPERTIES OUTPUT_NAME kernscope-opencl LINK_DEPENDS ${exports}
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/kernscope)
target_compile_definitions(kernscope_opencl PRIVATE KERNSCOPE_VERSION="${PROJECT_VERSION}")
target_include_directories(kernscope_opencl SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(kernscope_opencl PRIVATE kernscope_exec_common kernscope_library)
target_link_options(kernscope_opencl PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined
                    LINKER:-z,nodelete)

# These have the names of NVIDIA's libraries, so they lie in a folder that only exec puts on the loader's path.
function(kernscope_cuda_library name version)
  add_library(kernscope_${name} SHARED)
  kernscope_sources(kernscope_${name} ${name})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${name}/exports.map)
  set_target_properties(kernscope_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version} LINK_DEPENDS ${exports}
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/kernscope/cuda)
  target_link_libraries(kernscope_${name} PRIVATE kernscope_library)
  target_link_options(kernscope_${name} PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined
                      LINKER:-z,nodelete)
endfunction()

kernscope_cuda_library(cuda 1)
target_link_libraries(kernscope_cuda PRIVATE kernscope_exec_common ${CMAKE_DL_LIBS})

kernscope_cuda_library(cudart 13)
target_link_libraries(kernscope_cudart PRIVATE kernscope_cuda)
