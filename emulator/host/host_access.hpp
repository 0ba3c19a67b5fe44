#pragma once

#include "emulator/emulator.hpp"

namespace kernscope::core::emulator {

/// What a checked program's own API calls need of the emulator's memory and programs.
class HostAccess {
 public:
  explicit HostAccess(const Emulator& emulator) : machine_(emulator.machine()) {}

  /// The buffer's own memory. Whoever changes it calls `mark_written`.
  std::span<std::byte> contents(BufferHandle buffer);
  void mark_written(BufferHandle buffer, std::uint64_t offset, std::uint64_t size);
  /// The most bytes that a kernel may have stored there at once, also before they were copied there.
  std::uint64_t widest_store(BufferHandle buffer);
  /// Whether a kernel has stored an address there, which would mean nothing to another run.
  bool holds_pointers(BufferHandle handle);
  DeviceAddress address_of(BufferHandle buffer);
  /// What findings call the live buffer at an address.
  [[nodiscard]] const Declaration& declaration_at(DeviceAddress address) const;
  void move_to_host(BufferHandle buffer, HostMemory memory);
  // Before and after the host may store in `contents`. Without the first, all counts as written.
  void expect_host_writes(BufferHandle handle, std::uint64_t offset, std::uint64_t size);
  void find_host_writes(BufferHandle handle, std::uint64_t offset, std::uint64_t size);
  /// How much kernels may get from malloc in all.
  void set_heap_size(std::uint64_t bytes);

  /// Those that kernels or the host can change.
  std::vector<BufferDescription> variables_of(ProgramHandle handle);
  /// A new handle for each of a PTX program's variables, by its symbol.
  std::map<std::string, BufferHandle> symbols_of(ProgramHandle handle);
  std::vector<std::string> undefined_functions_of(ProgramHandle handle);

 private:
  Machine& machine_;
};

}  // namespace kernscope::core::emulator
