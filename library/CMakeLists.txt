set(api_sources
  api/argument.cpp
  api/array.cpp
  api/backend.cpp
  api/binding.cpp
  api/boundary.cpp
  api/call.cpp
  api/compare.cpp
  api/compose.cpp
  api/convert.cpp
  api/copy.cpp
  api/dialect.cpp
  api/elementwise.cpp
  api/engine.cpp
  api/executor.cpp
  api/fft.cpp
  api/generate.cpp
  api/il_kernel.cpp
  api/kernel.cpp
  api/launch.cpp
  api/memory.cpp
  api/profile.cpp
  api/program.cpp
  api/queue.cpp
  api/resource.cpp
  api/snapshot.cpp
  api/stencil.cpp
  api/sum.cpp
  api/views.cpp
)
list(TRANSFORM api_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(KERNSCOPE_API_SOURCES ${api_sources} PARENT_SCOPE)

# The one library that holds LLVM. The version script hides it, because PoCL and others bring their own.
add_library(kernscope_library SHARED
  ${api_sources}
  backends.cpp
  bound_plan.cpp
  debug_session.cpp
  debug_text.cpp
  diff/causes.cpp
  diff/diff.cpp
  diff/mismatch.cpp
  diff/never_written.cpp
  diff/reference.cpp
  diff/replay.cpp
  diff/trials.cpp
  inspection/compiler_messages.cpp
  inspection/inspection.cpp
  inspection/launch_edit.cpp
  inspection/side_by_side.cpp
  inspection/timeline.cpp
  named_devices.cpp
  plan_limits.cpp
  plan_run.cpp
  record.cpp
  run_setup.cpp
  stored_buffers.cpp
)
set_target_properties(kernscope_library PROPERTIES OUTPUT_NAME kernscope SOVERSION 1
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(kernscope_library
  PRIVATE kernscope_model kernscope_emulator kernscope_embedded kernscope_ir_tools kernscope_device kernscope_protocol
          kernscope_view kernscope_static_llvm ${CMAKE_DL_LIBS}
  PUBLIC fmt::fmt Threads::Threads)
target_include_directories(kernscope_library PUBLIC include)
target_link_options(kernscope_library PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:--no-undefined LINKER:-Bsymbolic-functions LINKER:-z,pack-relative-relocs LINKER:--wrap=__cxa_atexit)
add_dependencies(kernscope_library kernscope-worker)
