#include "emulator/emulator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "emulator/compiler/frontend/translate.hpp"
#include "emulator/launch/machine.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::emulator {

Emulator::Emulator(const BackendOptions& options, Use use) {
  const Purpose running = options.wants_device_code ? Purpose::Comparing : Purpose::Checking;
  machine_ = std::make_unique<Machine>(options, use == Use::Debugging ? Purpose::Debugging : running);
}

Emulator::~Emulator() = default;

LaunchResult Emulator::run(const Launch& launch, const LaunchOptions& how) {
  return machine_->launcher.run(machine_->make_ready(launch), how);
}

DeviceInfo Emulator::device() const {
  return {"emulator",
          fmt::format("Kernscope's checked emulator, {}", counted(machine_->launcher.threads(), "thread")),
          machine_->limits_for(Api::OpenCL), "Kernscope", true};
}

BuiltProgram Emulator::build(const ProgramSource& source) {
  const CompileClock::Running compiling(machine_->launcher.compile_clock());
  const ProgramHandle handle = machine_->programs.add(Program(source, machine_->purpose, machine_->memory));
  const ProgramIR& ir = machine_->programs.at(handle).ir();
  return {handle, ir.kernels, ir.log, ir.note, !ir.stands_in_for_optimised};
}

BufferHandle Emulator::create_buffer(const BufferDescription& description) {
  const ElementType element = description.type.element;
  const auto buffer = machine_->memory.allocate({description.name, element.name(), element.size()},
                                                description.type.bytes(), Space::Global);
  buffer->restrict_to(description.access);
  return machine_->buffers.add(buffer);
}

BufferHandle Emulator::find_variable(ProgramHandle program, const BufferDescription& description) {
  const auto variable = machine_->programs.at(program).find_variable(description);
  variable->restrict_to(description.access);
  return machine_->buffers.add(variable);
}

void Emulator::release(ProgramHandle program) { machine_->programs.take(program); }

void Emulator::release(BufferHandle buffer) { machine_->buffers.take(buffer); }

void Emulator::write(BufferHandle buffer, std::uint64_t offset, std::span<const std::byte> data) {
  std::ranges::copy(data, machine_->buffer(buffer).range(offset, data.size()).begin());
  machine_->buffer(buffer).definedness.mark_written(offset, data.size());
}

void Emulator::read(BufferHandle buffer, std::uint64_t offset, std::span<std::byte> data) {
  std::ranges::copy(machine_->buffer(buffer).range(offset, data.size()), data.begin());
}

void Emulator::copy(const BufferCopy& copy) {
  Buffer& to = machine_->buffer(copy.to);
  Buffer& from = machine_->buffer(copy.from);
  if (copy.size == 0) return;
  std::memmove(to.range(copy.to_offset, copy.size).data(), from.range(copy.from_offset, copy.size).data(),
               copy.size);
  to.widest_store = std::max(to.widest_store, from.widest_store);
  if (machine_->options.checks.uninit)
    to.definedness.take_bits(copy.to_offset, from.definedness, copy.from_offset, copy.size);
}

std::span<const std::byte> Emulator::written_bits(BufferHandle handle) {
  Buffer& buffer = machine_->buffer(handle);
  const std::byte* bits =
      machine_->options.checks.uninit ? buffer.definedness.bits_for_launch(false) : nullptr;
  return {bits, bits != nullptr ? buffer.data.size() : 0};
}

void Emulator::rename(BufferHandle buffer, const std::string& name) {
  machine_->buffer(buffer).declaration.name = name;
}

std::vector<KernelSignature> read_signatures(const ProgramSource& source) {
  return translate(source, Purpose::Comparing)->kernels;
}

}  // namespace kernscope::core::emulator
