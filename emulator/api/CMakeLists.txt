# The platform is a library of its own, which the ICD loader opens. It stays loaded, since its handles do.
add_library(kernscope_opencl MODULE
  capture.cpp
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
  opencl/memory.cpp
  opencl/object.cpp
  opencl/platform.cpp
  opencl/program.cpp
  opencl/program_binary.cpp
  opencl/queue.cpp
  opencl/sampler.cpp
  opencl/transfer.cpp
  session.cpp
)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/opencl/exports.map)
set_target_properties(kernscope_opencl PROPERTIES OUTPUT_NAME kernscope-opencl LINK_DEPENDS ${exports}
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/kernscope)
target_compile_definitions(kernscope_opencl PRIVATE KERNSCOPE_VERSION="${PROJECT_VERSION}")
target_include_directories(kernscope_opencl SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(kernscope_opencl PRIVATE kernscope_library kernscope_status_names)
target_link_options(kernscope_opencl PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined
                    LINKER:-z,nodelete)
