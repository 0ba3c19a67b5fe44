#include "exec/opencl/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "exec/common/session.hpp"
#include "exec/opencl/device.hpp"
#include "exec/opencl/dispatch.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::exec::opencl {
namespace {

cl_program create_from_source(cl_context context, cl_uint count, const char** strings,
                              const size_t* lengths) {
  const auto program = make_in<ProgramObject>(find<Context>(context));
  require(count != 0 && strings != nullptr, CL_INVALID_VALUE, "no source is given");
  std::string text;
  for (cl_uint i = 0; i < count; ++i) {
    require(strings[i] != nullptr, CL_INVALID_VALUE, "string {} is null", i);
    // Programs often count the final zero in a length.
    text.append(strings[i], lengths != nullptr && lengths[i] != 0 ? ::strnlen(strings[i], lengths[i])
                                                                  : std::strlen(strings[i]));
  }
  program->text = std::move(text);
  return publish(program);
}

cl_program create_from_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                              const size_t* lengths, const unsigned char** binaries, cl_int* statuses) {
  const auto program = make_in<ProgramObject>(find<Context>(context));
  require(count != 0, CL_INVALID_VALUE, "no device is given");
  require_devices(count, devices);
  require(lengths != nullptr && binaries != nullptr, CL_INVALID_VALUE,
          "the binaries or their lengths are null");
  for (cl_uint i = 0; i < count; ++i) {
    const auto note = [&](cl_int status) {
      if (statuses != nullptr) statuses[i] = status;
    };
    note(CL_INVALID_VALUE);
    require(lengths[i] != 0 && binaries[i] != nullptr, CL_INVALID_VALUE, "binary {} is empty", i);
    auto binary = ProgramBinary::read({reinterpret_cast<const char*>(binaries[i]), lengths[i]});
    note(binary ? CL_SUCCESS : CL_INVALID_BINARY);
    // A program's cache may hold another driver's, and it then compiles anew.
    if (!binary)
      throw Refusal(CL_INVALID_BINARY, "the binary is not one that Kernscope made", Blame::Warning);
    program->binary = *std::move(binary);
  }
  return publish(program);
}

cl_program create_from_built_ins(cl_context context, cl_uint count, const cl_device_id* devices,
                                 const char* /*names*/) {
  find<Context>(context);
  require_devices(count, devices);
  throw Refusal(CL_INVALID_VALUE, "the device has no built-in kernels");
}

Reply program_info(const ProgramObject& program, cl_program_info name) {
  switch (name) {
    case CL_PROGRAM_NUM_DEVICES: return Reply::of<cl_uint>(1);
    case CL_PROGRAM_DEVICES: return Reply::pointer(the_device());
    case CL_PROGRAM_SOURCE: return Reply::text(program.text.value_or(""));
    case CL_PROGRAM_IL: return Reply::list<char>({});
    case CL_PROGRAM_BINARY_SIZES: return Reply::of<size_t>(program.binary.bytes().size());
    case CL_PROGRAM_NUM_KERNELS: return Reply::of<size_t>(program.executable().kernels.size());
    case CL_PROGRAM_KERNEL_NAMES:
      return Reply::text(fmt::format("{}", fmt::join(names_of(program.executable().kernels), ";")));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return Reply::of<cl_bool>(CL_FALSE);
    default: return program.common_info(name, CL_PROGRAM_CONTEXT, CL_PROGRAM_REFERENCE_COUNT);
  }
}

void answer_query(cl_program id, cl_program_info name, size_t room, void* value, size_t* size) {
  const auto program = find<ProgramObject>(id);
  if (name != CL_PROGRAM_BINARIES) {
    program_info(*program, name).deliver(room, value, size);
    return;
  }
  // Here the program gives a pointer, and the answer goes where that points.
  char* target = value != nullptr && room >= sizeof(char*) ? *static_cast<char**>(value) : nullptr;
  Reply::pointer(target).deliver(room, value, size);
  if (target != nullptr) std::ranges::copy(program->binary.bytes(), target);
}

size_t variable_bytes(const ProgramObject& program) {
  size_t bytes = 0;
  if (!program.built) return bytes;
  for (const BufferDescription& variable : session().host().variables_of(program.built->handle))
    bytes += variable.type.bytes();
  return bytes;
}

Reply build_info(cl_program id, cl_device_id device, cl_program_build_info name) {
  const auto program = find<ProgramObject>(id);
  require_device(device);
  switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return Reply::of<cl_build_status>(program->status);
    case CL_PROGRAM_BUILD_OPTIONS: return Reply::text(program->options);
    case CL_PROGRAM_BUILD_LOG: return Reply::text(program->log);
    case CL_PROGRAM_BINARY_TYPE: return Reply::of<cl_program_binary_type>(program->binary.type);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE: return Reply::of<size_t>(variable_bytes(*program));
    default: refuse_query(name);
  }
}

}  // namespace

void ProgramObject::unload() {
  if (built) session().emulator().release(built->handle);
  built.reset();
}

const BuiltProgram& ProgramObject::executable() const {
  if (built) return *built;
  throw Refusal(CL_INVALID_PROGRAM_EXECUTABLE, status == CL_BUILD_ERROR ? "the program's build has failed"
                                                                        : "the program has not been built");
}

void serve_programs(cl_icd_dispatch& table) {
  KERNSCOPE_SERVE(clCreateProgramWithSource, create_from_source);
  KERNSCOPE_SERVE(clCreateProgramWithBinary, create_from_binary);
  KERNSCOPE_SERVE(clCreateProgramWithBuiltInKernels, create_from_built_ins);
  KERNSCOPE_SERVE(clRetainProgram, retain<ProgramObject>);
  KERNSCOPE_SERVE(clReleaseProgram, release<ProgramObject>);
  KERNSCOPE_SERVE(clGetProgramInfo, answer_query);
  KERNSCOPE_SERVE(clGetProgramBuildInfo, build_info);
}

}  // namespace kernscope::core::exec::opencl
