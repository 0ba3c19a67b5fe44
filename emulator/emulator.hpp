#pragma once

#include <memory>

#include "emulator/launch/launch_options.hpp"

namespace kernscope::core::emulator {

struct Machine;

/// The back end that runs kernels on the CPU, with checks. What only one client needs is not here: see
/// host/host_access.hpp for exec, experiments.hpp for a diff, and debugger/debugger.hpp.
class Emulator final : public Backend {
 public:
  /// For debugging, programs keep their source's lines and variables, and the options need a control.
  enum class Use : std::uint8_t { Running, Debugging };

  explicit Emulator(const BackendOptions& options, Use use = Use::Running);
  ~Emulator() override;

  LaunchResult run(const Launch& launch, const LaunchOptions& how);
  [[nodiscard]] Machine& machine() const { return *machine_; }

  [[nodiscard]] DeviceInfo device() const override;
  BuiltProgram build(const ProgramSource& source) override;
  void release(ProgramHandle program) override;
  BufferHandle create_buffer(const BufferDescription& description) override;
  BufferHandle find_variable(ProgramHandle program, const BufferDescription& description) override;
  void release(BufferHandle buffer) override;
  void write(BufferHandle buffer, std::uint64_t offset, std::span<const std::byte> data) override;
  void read(BufferHandle buffer, std::uint64_t offset, std::span<std::byte> data) override;
  void copy(const BufferCopy& copy) override;
  Outcome launch(const Launch& launch) override { return run(launch, {}); }
  std::span<const std::byte> written_bits(BufferHandle handle) override;
  void rename(BufferHandle buffer, const std::string& name) override;

 private:
  std::unique_ptr<Machine> machine_;
};

/// Compiles only as far as is needed to list the kernels.
std::vector<KernelSignature> read_signatures(const ProgramSource& source);

}  // namespace kernscope::core::emulator
