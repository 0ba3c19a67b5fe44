#include "model/languages/stencil/reference_backend.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/languages/stencil/generate.hpp"
#include "model/languages/translation/translated_from.hpp"
#include "model/plan/bind_arguments.hpp"
#include "model/support/handle_table.hpp"
#include "model/support/stopwatch.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::stencil {
namespace {

KernelSignature signature_of(const Stencil& stencil, const Pass& pass) {
  KernelSignature kernel{.name = pass.kernel, .where = stencil.where};
  const auto add = [&](const std::string& name, bool is_read) {
    const ElementType type{stencil.type};
    kernel.parameters.push_back(
        {name, ParameterKind::GlobalPointer, type.name(), type, type.size(), is_read});
  };
  for (const std::size_t grid : pass.reads) add(stencil.grids[grid], true);
  for (const std::size_t table : stencil.passed_tables()) add(stencil.tables[table].name, true);
  for (const std::size_t grid : pass.writes) add(stencil.grids[grid], false);
  return kernel;
}

class ReferenceBackend final : public Backend {
 public:
  explicit ReferenceBackend(const RunControl* control)
      : control_(control != nullptr ? *control : never_cancelled_) {}

  [[nodiscard]] DeviceInfo device() const override {
    return {std::string(kReferenceName), "the direct evaluation of stencils", {}, "Kernscope"};
  }

  BuiltProgram build(const ProgramSource& source) override {
    if (!source.translated_from || !source.translated_from->stencil)
      throw InputError(
          fmt::format("the reference evaluates stencils only, and {} is none", source.path.string()));
    const std::shared_ptr<const Schedule>& schedule = source.translated_from->stencil;
    BuiltProgram program{programs_.add(schedule)};
    for (const Pass& pass : schedule->passes)
      program.kernels.push_back(signature_of(schedule->stencil, pass));
    return program;
  }

  BufferHandle create_buffer(const BufferDescription& description) override {
    return buffers_.add(Bytes(description.type.bytes()));
  }

  BufferHandle find_variable(ProgramHandle /*program*/, const BufferDescription& description) override {
    throw InputError(fmt::format("a stencil has no variables, so none is called '{}'", description.name));
  }

  void release(ProgramHandle program) override { programs_.take(program); }
  void release(BufferHandle buffer) override { buffers_.take(buffer); }

 private:
  std::span<std::byte> range(BufferHandle handle, std::uint64_t offset, std::uint64_t size) {
    Bytes& bytes = buffers_.at(handle);
    if (offset > bytes.size() || size > bytes.size() - offset)
      throw InputError(
          fmt::format("{} at {} lie outside a buffer of {}", counted(size, "byte"), offset, bytes.size()));
    return std::span(bytes).subspan(offset, size);
  }

  void write(BufferHandle buffer, std::uint64_t offset, std::span<const std::byte> data) override {
    std::ranges::copy(data, range(buffer, offset, data.size()).begin());
  }

  void read(BufferHandle buffer, std::uint64_t offset, std::span<std::byte> data) override {
    std::ranges::copy(range(buffer, offset, data.size()), data.begin());
  }

  void copy(const BufferCopy& copy) override {
    write(copy.to, copy.to_offset, range(copy.from, copy.from_offset, copy.size));
  }

  Outcome launch(const Launch& launch) override {
    const Stopwatch clock;
    const Schedule& schedule = *programs_.at(launch.program);
    const auto pass = std::ranges::find(schedule.passes, launch.kernel, &Pass::kernel);
    if (pass == schedule.passes.end()) throw InputError(unknown_name("kernel", launch.kernel, {}));
    check_arguments(launch.arguments, signature_of(schedule.stencil, *pass));
    std::vector<std::span<std::byte>> arguments;
    for (const Argument& argument : launch.arguments) {
      const auto& [buffer, offset, image] = std::get<BufferArgument>(argument);
      arguments.push_back(buffer ? range(*buffer, offset, buffers_.at(*buffer).size() - offset)
                                 : std::span<std::byte>());
    }
    Outcome outcome = evaluate(schedule.stencil, *pass, arguments, control_);
    outcome.run_seconds = clock.seconds();
    return outcome;
  }

  RunControl never_cancelled_;
  const RunControl& control_;
  HandleTable<ProgramHandle, std::shared_ptr<const Schedule>> programs_{"program"};
  HandleTable<BufferHandle, Bytes> buffers_{"buffer"};
};

}  // namespace

std::unique_ptr<Backend> open_reference(const BackendOptions& options) {
  return std::make_unique<ReferenceBackend>(options.control);
}

}  // namespace kernscope::core::stencil
