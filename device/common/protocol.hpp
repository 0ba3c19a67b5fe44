#pragma once

#include "model/backend/backend.hpp"
#include "model/backend/serialise.hpp"

// The worker answers each request with one message. A request's header has "do" and that command's fields:
//
//   hello           version                      -> version
//   list            api                          -> devices
//   open            api, index                   -> device, and for CUDA its architecture
//   build           source, files                -> program
//   create_buffer   description                  -> buffer
//   find_variable   program, description         -> buffer
//   release         program or buffer
//   write           buffer, offset, and a payload
//   read            buffer, offset, size         -> a payload
//   copy            copy
//   launch          launch                       -> outcome
//
// Only a worker on another machine is sent "files": the text of each included file, by its absolute path.
// A CUDA device is sent PTX as the source's text, and a kernel's symbol as its name.
// A failure is answered with "error" ("input", "compile" or "backend") and "message".
namespace kernscope::core::device {

inline constexpr int kProtocolVersion = 5;

/// Larger copies are sent in pieces.
inline constexpr std::uint64_t kMaxPayloadBytes = 4 << 20;

}  // namespace kernscope::core::device

namespace kernscope::core {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ElementType, scalar, width)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ArrayType, element, shape)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceInfo, name, description, limits, driver)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Parameter, name, kind, type_name, type, size, points_to_const, is_untyped)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelSignature, name, where, parameters, required_local_size, local_bytes,
                                   api, symbol, max_group_size, constant_bytes, parameter_bytes,
                                   device_group_size, registers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProgramSource, path, text, options, folder, linked)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BuiltProgram, handle, kernels, log)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BufferDescription, name, type, access)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ImageFormat, order, scalar, normalized)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ImageView, format, extent)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BufferArgument, buffer, offset, image)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LocalArgument, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ValueArgument::Pointer, at, target)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ValueArgument, bytes, pointers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BufferCopy, to, to_offset, from, from_offset, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Launch, program, kernel, geometry, arguments, shared_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outcome, compile_seconds, run_seconds, local_size, output, findings,
                                   completed)

}  // namespace kernscope::core
