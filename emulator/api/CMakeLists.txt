add_library(kernscope_api_common OBJECT capture.cpp gate.cpp session.cpp)
target_link_libraries(kernscope_api_common PRIVATE fmt::fmt)

# The platform is a library of its own, which the ICD loader opens. It stays loaded, since its handles do.
add_library(kernscope_opencl MODULE
  opencl/api.cpp
  opencl/block.cpp
  opencl/buffer.cpp
  opencl/build.cpp
  opencl/command.cpp
  opencl/context.cpp
  opencl/device.cpp
  opencl/dispatch.cpp
  opencl/event.cpp
  opencl/image.cpp
  opencl/image_commands.cpp
  opencl/kernel.cpp
  opencl/launch.cpp
  opencl/mapped_writes.cpp
  opencl/memory.cpp
  opencl/object.cpp
  opencl/platform.cpp
  opencl/program.cpp
  opencl/program_binary.cpp
  opencl/queue.cpp
  opencl/sampler.cpp
  opencl/transfer.cpp
)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/opencl/exports.map)
set_target_properties(kernscope_opencl PROPERTIES OUTPUT_NAME kernscope-opencl LINK_DEPENDS ${exports}
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/kernscope)
target_compile_definitions(kernscope_opencl PRIVATE KERNSCOPE_VERSION="${PROJECT_VERSION}")
target_include_directories(kernscope_opencl SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(kernscope_opencl PRIVATE kernscope_api_common kernscope_library)
target_link_options(kernscope_opencl PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined
                    LINKER:-z,nodelete)

# These have the names of NVIDIA's libraries, so they lie in a folder that only exec puts on the loader's path.
function(kernscope_cuda_library name version)
  add_library(kernscope_${name} SHARED ${ARGN})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${name}/exports.map)
  set_target_properties(kernscope_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version} LINK_DEPENDS ${exports}
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/kernscope/cuda)
  target_link_libraries(kernscope_${name} PRIVATE kernscope_library)
  target_link_options(kernscope_${name} PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined
                      LINKER:-z,nodelete)
endfunction()

kernscope_cuda_library(cuda 1
  cuda/allocations.cpp
  cuda/api.cpp
  cuda/context.cpp
  cuda/copies.cpp
  cuda/device.cpp
  cuda/entry_points.cpp
  cuda/functions.cpp
  cuda/launch.cpp
  cuda/launch_arguments.cpp
  cuda/memory.cpp
  cuda/modules.cpp
  cuda/padding.cpp
  cuda/resources.cpp
  cuda/streams.cpp
)
target_link_libraries(kernscope_cuda PRIVATE kernscope_api_common ${CMAKE_DL_LIBS})

kernscope_cuda_library(cudart 13
  cudart/api.cpp
  cudart/device.cpp
  cudart/kernels.cpp
  cudart/memory.cpp
  cudart/registry.cpp
  cudart/streams.cpp
)
target_link_libraries(kernscope_cudart PRIVATE kernscope_cuda)
