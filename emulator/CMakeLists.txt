# What the build-time packer shares with the emulator.
add_library(kernscope_ir_tools OBJECT ir/define_behaviour.cpp ir/primitives.cpp ir/reachable.cpp)
target_link_libraries(kernscope_ir_tools PRIVATE kernscope_llvm_headers)

add_executable(kernscope_pack_builtins frontend/opencl/pack_builtins.cpp)
target_link_libraries(kernscope_pack_builtins PRIVATE kernscope_ir_tools kernscope_static_llvm)
set_target_properties(kernscope_pack_builtins PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(corrections ${CMAKE_CURRENT_SOURCE_DIR}/frontend/opencl/corrections.cl)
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

add_library(kernscope_emulator OBJECT
  checks/definedness.cpp
  checks/element_text.cpp
  checks/fault_log.cpp
  checks/happens_before.cpp
  checks/image_faults.cpp
  checks/memory_faults.cpp
  checks/non_finite.cpp
  checks/origins.cpp
  checks/race_detector.cpp
  checks/race_screen.cpp
  checks/race_text.cpp
  checks/sync_faults.cpp
  checks/warp_faults.cpp
  emulator.cpp
  frontend/opencl/builtin_library.cpp
  frontend/opencl/builtins.cpp
  frontend/opencl/builtins_atomic.cpp
  frontend/opencl/builtins_group.cpp
  frontend/opencl/builtins_image.cpp
  frontend/opencl/builtins_memory.cpp
  frontend/opencl/builtins_work_item.cpp
  frontend/opencl/clang_idioms.cpp
  frontend/opencl/debug_types.cpp
  frontend/opencl/declarations.cpp
  frontend/opencl/frontend.cpp
  frontend/opencl/function_body.cpp
  frontend/opencl/map_source.cpp
  frontend/opencl/run_clang.cpp
  frontend/opencl/vector_accesses.cpp
  frontend/ptx/depot.cpp
  frontend/ptx/debug_build.cpp
  frontend/ptx/emitter.cpp
  frontend/ptx/frontend.cpp
  frontend/ptx/function_body.cpp
  frontend/ptx/function_scope.cpp
  frontend/ptx/instructions.cpp
  frontend/ptx/instructions_atomic.cpp
  frontend/ptx/instructions_call.cpp
  frontend/ptx/instructions_control.cpp
  frontend/ptx/instructions_memory.cpp
  frontend/ptx/instructions_move.cpp
  frontend/ptx/instructions_warp.cpp
  frontend/ptx/module_scope.cpp
  frontend/ptx/operands.cpp
  frontend/ptx/recursion.cpp
  frontend/ptx/register_marker.cpp
  frontend/ptx/source_lines.cpp
  frontend/ptx/source_marker.cpp
  frontend/ptx/source_types.cpp
  frontend/ptx/special_registers.cpp
  frontend/ptx/type_probes.cpp
  frontend/ptx/variable_scopes.cpp
  ir/debug_marks.cpp
  ir/debug_type.cpp
  ir/liveness.cpp
  ir/program_ir.cpp
  ir/source_info.cpp
  jit/code_cache.cpp
  jit/compile_kernel.cpp
  jit/effort.cpp
  jit/host_compiler.cpp
  jit/host_symbols.cpp
  jit/load_object.cpp
  jit/run_passes.cpp
  launcher.cpp
  passes/access.cpp
  passes/address_flow.cpp
  passes/approximations.cpp
  passes/build_regions.cpp
  passes/canonicalise_nans.cpp
  passes/check_non_finite.cpp
  passes/copy_work_item.cpp
  passes/count_operations.cpp
  passes/emit_screen.cpp
  passes/find_copies.cpp
  passes/find_usage.cpp
  passes/finish_accesses.cpp
  passes/guard_accesses.cpp
  passes/guard_arithmetic.cpp
  passes/inline_calls.cpp
  passes/kernel.cpp
  passes/lane_plan.cpp
  passes/local_epochs.cpp
  passes/lower_ids.cpp
  passes/lower_images.cpp
  passes/lower_primitives.cpp
  passes/mark_loops.cpp
  passes/mark_statements.cpp
  passes/mirrors.cpp
  passes/name_variables.cpp
  passes/observe_accesses.cpp
  passes/order_convergence.cpp
  passes/order_dependence.cpp
  passes/pass_arguments.cpp
  passes/pipeline.cpp
  passes/pixel_codec.cpp
  passes/place_objects.cpp
  passes/pointers.cpp
  passes/promote_variables.cpp
  passes/recover_pointers.cpp
  passes/refuse_unsupported.cpp
  passes/sample_axis.cpp
  passes/saved_strides.cpp
  passes/scope_flags.cpp
  passes/screen_cells.cpp
  passes/shadow_memory.cpp
  passes/shadow_rules.cpp
  passes/simplify_registers.cpp
  passes/split_at_stops.cpp
  passes/split_variables.cpp
  passes/spoil_values.cpp
  passes/tidy.cpp
  passes/trace_writes.cpp
  passes/track_definedness.cpp
  passes/vary_arithmetic.cpp
  passes/watch_races.cpp
  program.cpp
  runtime/block_barriers.cpp
  runtime/block_scheduler.cpp
  runtime/collectives.cpp
  runtime/device_heap.cpp
  runtime/device_memory.cpp
  runtime/full_shuffles.cpp
  runtime/group.cpp
  runtime/group_copy.cpp
  runtime/launch_state.cpp
  runtime/observer.cpp
  runtime/pages.cpp
  runtime/print.cpp
  runtime/print_format.cpp
  runtime/scheduler.cpp
  runtime/sub_groups.cpp
  runtime/thread_copies.cpp
  runtime/thread_pool.cpp
  runtime/warp_meetings.cpp
  runtime/warp_operations.cpp
  runtime/write_trace.cpp
)
target_link_libraries(kernscope_emulator PRIVATE kernscope_llvm_headers fmt::fmt)
target_sources(kernscope_emulator PRIVATE api/call_stack.cpp api/statics.cpp)
add_subdirectory(api)
add_subdirectory(debug)
add_subdirectory(frontend/ptx/arithmetic)
add_subdirectory(frontend/ptx/dwarf)
add_subdirectory(frontend/ptx/matrix)
add_subdirectory(lanes)
