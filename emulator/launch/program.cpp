#include "emulator/launch/program.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/compiler/frontend/translate.hpp"
#include "model/source/names.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::emulator {

Program::Program(const ProgramSource& source, Purpose purpose, DeviceMemory& memory)
    : ir_(translate(source, purpose)) {
  for (const ProgramVariable& variable : ir_->variables) {
    variables_.push_back(memory.allocate(variable.declaration, variable.size,
                                         variable.constant ? Space::Constant : Space::Global));
    std::ranges::copy(variable.initial, variables_.back()->data.data());
    variables_.back()->definedness.mark_written(0, variable.size);
  }
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    for (const auto& pointer : ir_->variables[i].pointers) {
      const DeviceAddress address = variables_[pointer.variable]->object.address + pointer.offset;
      const auto bytes = std::as_bytes(std::span(&address, 1)).subspan(pointer.first_byte, pointer.size);
      std::ranges::copy(bytes, variables_[i]->data.data() + pointer.at);
    }
  }
}

std::shared_ptr<Buffer> Program::find_variable(const BufferDescription& description) const {
  std::vector<std::string> settable;
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    const std::shared_ptr<Buffer>& variable = variables_[i];
    if (ir_->variables[i].is_compiled_in) continue;
    const std::string& symbol = ir_->variables[i].symbol;
    settable.push_back(symbol.empty() ? variable->declaration.name : cuda::source_name(symbol));
    if (description.name != settable.back() && description.name != symbol) continue;
    if (variable->data.size() == description.type.bytes()) return variable;
    throw InputError(fmt::format("variable '{}' has {} in the source, but {} here; correct its type or shape",
                                 description.name, counted(variable->data.size(), "byte"),
                                 description.type.bytes()));
  }
  throw InputError(unknown_name("global variable", description.name, settable));
}

CompiledKernel& Program::compiled(const KernelSignature& kernel, const Specialisation& specialisation,
                                  const Size3& local_size) {
  return compiled_.try_emplace({kernel.name, specialisation}, *ir_, kernel, specialisation)
      .first->second.for_size(local_size);
}

}  // namespace kernscope::core::emulator
