#include "emulator/host/host_access.hpp"

#include <algorithm>

#include "emulator/launch/machine.hpp"

namespace kernscope::core::emulator {

std::span<std::byte> HostAccess::contents(BufferHandle buffer) {
  return machine_.buffer(buffer).data.bytes();
}

void HostAccess::mark_written(BufferHandle buffer, std::uint64_t offset, std::uint64_t size) {
  machine_.buffer(buffer).definedness.mark_written(offset, size);
}

std::uint64_t HostAccess::widest_store(BufferHandle buffer) { return machine_.buffer(buffer).widest_store; }

bool HostAccess::holds_pointers(BufferHandle handle) {
  const auto bytes = contents(handle);
  const std::span words(reinterpret_cast<const DeviceAddress*>(bytes.data()),
                        bytes.size() / sizeof(DeviceAddress));
  return std::ranges::any_of(words, [&](DeviceAddress word) {
    const Buffer* target = machine_.memory.find(word);
    return target != nullptr && word - target->object.address <= target->data.size();
  });
}

DeviceAddress HostAccess::address_of(BufferHandle buffer) { return machine_.buffer(buffer).object.address; }

const Declaration& HostAccess::declaration_at(DeviceAddress address) const {
  return machine_.memory.find(address)->declaration;
}

void HostAccess::move_to_host(BufferHandle buffer, HostMemory memory) {
  memory.is_new &= machine_.options.checks.uninit;
  machine_.memory.move_to_host(machine_.buffer(buffer), memory);
}

void HostAccess::expect_host_writes(BufferHandle handle, std::uint64_t offset, std::uint64_t size) {
  const Buffer& buffer = machine_.buffer(handle);
  if (machine_.options.checks.uninit) buffer.definedness.lay_pattern(buffer.data.bytes(), offset, size);
}

void HostAccess::find_host_writes(BufferHandle handle, std::uint64_t offset, std::uint64_t size) {
  Buffer& buffer = machine_.buffer(handle);
  if (machine_.options.checks.uninit) buffer.definedness.find_host_writes(buffer.data.bytes(), offset, size);
}

void HostAccess::set_heap_size(std::uint64_t bytes) { machine_.launcher.heap().set_size(bytes); }

std::vector<BufferDescription> HostAccess::variables_of(ProgramHandle handle) {
  std::vector<BufferDescription> variables;
  for (const ProgramVariable& variable : machine_.programs.at(handle).ir().variables) {
    const bool is_ptx = !variable.symbol.empty();
    const bool is_fixed =
        is_ptx ? variable.declaration.name.starts_with('(') : variable.constant || variable.is_compiled_in;
    if (!is_fixed)
      variables.push_back(
          {is_ptx ? variable.symbol : variable.declaration.name, {{Scalar::U8}, {variable.size}}});
  }
  return variables;
}

std::map<std::string, BufferHandle> HostAccess::symbols_of(ProgramHandle handle) {
  const Program& program = machine_.programs.at(handle);
  std::map<std::string, BufferHandle> symbols;
  for (std::size_t i = 0; i < program.variables().size(); ++i)
    symbols[program.ir().variables[i].symbol] = machine_.buffers.add(program.variables()[i]);
  return symbols;
}

std::vector<std::string> HostAccess::undefined_functions_of(ProgramHandle handle) {
  return machine_.programs.at(handle).ir().undefined_functions;
}

}  // namespace kernscope::core::emulator
