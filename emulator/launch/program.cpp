#include "emulator/launch/program.hpp"

#include <fmt/format.h>
#include <llvm/Support/ErrorHandling.h>
#include <pthread.h>

#include <algorithm>
#include <future>

#include "emulator/compiler/frontend/opencl/frontend.hpp"
#include "emulator/compiler/frontend/ptx/frontend.hpp"
#include "model/source/names.hpp"
#include "model/support/exhaustion.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::emulator {
namespace {

void run_on_thread(std::size_t stack_bytes, std::function<void()> work) {
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, stack_bytes);
  const auto start = [](void* given) -> void* {
    (*static_cast<std::function<void()>*>(given))();
    return nullptr;
  };
  // llvm::thread would abort if there is no room for the stack.
  pthread_t thread{};
  const int error = ::pthread_create(&thread, &attributes, start, &work);
  ::pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category());
  ::pthread_join(thread, nullptr);
}

/// Clang and LLVM recurse as deeply as the source nests, which generated kernels do a great deal.
template <class Work>
auto on_deep_stack(const Work& work) {
  constexpr unsigned kStackBytes = 256 << 20;
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { fail_allocation(); });
  });
  std::packaged_task<decltype(work())()> task(work);
  auto result = task.get_future();
  run_on_thread(kStackBytes, [&] {
    const InCompiler inside;
    task();
  });
  return result.get();
}

}  // namespace

std::unique_ptr<ProgramIR> translate(const ProgramSource& source, Purpose purpose) {
  return on_deep_stack([&] {
    return api_of(source.path) == Api::Cuda ? ptx::translate(source, purpose)
                                            : opencl::translate(source, purpose);
  });
}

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

const CompiledKernel& Program::compiled(const KernelSignature& kernel, const Specialisation& specialisation) {
  const std::pair key(kernel.name, specialisation);
  if (const auto known = compiled_.find(key); known != compiled_.end()) return known->second;
  return compiled_[key] = on_deep_stack([&] { return compile_kernel(*ir_, kernel, specialisation); });
}

Workload& Program::workload(const KernelSignature& kernel) {
  return workloads_.try_emplace(kernel.name, *ir_, kernel).first->second;
}

}  // namespace kernscope::core::emulator
