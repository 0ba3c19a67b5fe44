# The one library that holds LLVM. The version script hides it, because PoCL and others bring their own.
add_library(kernscope_library SHARED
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
  named_devices.cpp
  plan_limits.cpp
  plan_run.cpp
  record.cpp
  run_setup.cpp
  stored_buffers.cpp
)
set_target_properties(kernscope_library PROPERTIES OUTPUT_NAME kernscope LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(kernscope_library
  PRIVATE kernscope_model kernscope_emulator kernscope_embedded kernscope_ir_tools kernscope_device kernscope_protocol
          kernscope_view kernscope_static_llvm ${CMAKE_DL_LIBS}
  PUBLIC fmt::fmt Threads::Threads)
target_link_options(kernscope_library PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:--no-undefined LINKER:-Bsymbolic-functions LINKER:-z,pack-relative-relocs)
add_dependencies(kernscope_library kernscope-worker)
