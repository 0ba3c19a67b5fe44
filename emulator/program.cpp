#include "emulator/program.hpp"

#include <fmt/format.h>
#include <llvm/Support/thread.h>

#include <algorithm>
#include <cstring>
#include <future>

#include "emulator/frontend/opencl/frontend.hpp"
#include "model/text.hpp"

namespace kernscope::emulator {
namespace {

/// Clang and LLVM recurse as deeply as the source nests, which generated kernels do a great deal.
template <class Work>
auto on_deep_stack(const Work& work) {
  constexpr unsigned kStackBytes = 256 << 20;
  std::packaged_task<decltype(work())()> task(work);
  auto result = task.get_future();
  llvm::thread(std::optional(kStackBytes), [&] { task(); }).join();
  return result.get();
}

}  // namespace

std::unique_ptr<ProgramIR> translate(const ProgramSource& source) {
  return on_deep_stack([&] { return opencl::translate(source); });
}

Program::Program(const ProgramSource& source, DeviceMemory& memory) : ir_(translate(source)) {
  for (const ProgramVariable& variable : ir_->variables) {
    variables_.push_back(memory.allocate(variable.declaration, variable.size,
                                         variable.constant ? Space::Constant : Space::Global));
    std::ranges::copy(variable.initial, variables_.back()->data.data());
    variables_.back()->definedness.mark_written(0, variable.size);
  }
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    for (const auto& pointer : ir_->variables[i].pointers) {
      const std::uint64_t address = variables_[pointer.variable]->object.address + pointer.offset;
      std::memcpy(variables_[i]->data.data() + pointer.at, &address, sizeof address);
    }
  }
}

std::shared_ptr<Buffer> Program::find_variable(const BufferDescription& description) const {
  std::vector<std::string> settable;
  for (const std::shared_ptr<Buffer>& variable : variables_) {
    // A constant's values are compiled into the code.
    if (variable->object.space == Space::Constant) continue;
    settable.push_back(variable->declaration.name);
    if (variable->declaration.name != description.name) continue;
    if (variable->data.size() == description.type.bytes()) return variable;
    throw InputError(fmt::format("variable '{}' has {} in the source, but {} here; correct its type or shape",
                                 description.name, counted(variable->data.size(), "byte"),
                                 description.type.bytes()));
  }
  throw InputError(unknown_name("global variable", description.name, settable));
}

const CompiledKernel& Program::compiled(const KernelSignature& kernel, const Specialisation& specialisation) {
  const std::pair key(kernel.name, specialisation);
  if (const auto known = compiled_.find(key); known != compiled_.end()) return known->second;
  return compiled_[key] = on_deep_stack([&] { return compile_kernel(*ir_, kernel, specialisation); });
}

}  // namespace kernscope::emulator
