#include "emulator/compiler/ir/program_ir.hpp"

#include <fmt/format.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include <cstring>

#include "emulator/compiler/ir/primitives.hpp"
#include "emulator/compiler/ir/reachable.hpp"
#include "emulator/compiler/ir/source_info.hpp"

namespace kernscope::core::emulator {
namespace {

class InitialiserWriter {
 public:
  InitialiserWriter(ProgramVariable& variable, const llvm::DataLayout& layout)
      : variable_(variable), layout_(layout) {}

  void write(const llvm::Constant& value, std::uint64_t at) {
    if (value.isNullValue() || llvm::isa<llvm::UndefValue>(value)) return;
    variable_.initial.resize(variable_.size);
    llvm::Type* type = value.getType();
    if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(&value)) {
      std::memcpy(&variable_.initial[at], data->getRawDataValues().data(), data->getRawDataValues().size());
    } else if (type->isAggregateType() || type->isVectorTy()) {
      write_elements(value, at);
    } else if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&value)) {
      write_bits(integer->getValue(), at);
    } else if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&value)) {
      write_bits(real->getValueAPF().bitcastToAPInt(), at);
    } else {
      write_address(value, at);
    }
  }

 private:
  void write_bits(const llvm::APInt& bits, std::uint64_t at) {
    std::memcpy(&variable_.initial[at], bits.getRawData(), (bits.getBitWidth() + 7) / 8);
  }

  void write_elements(const llvm::Constant& value, std::uint64_t at) {
    auto* record = llvm::dyn_cast<llvm::StructType>(value.getType());
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value.getType());
    const unsigned count = vector != nullptr ? vector->getNumElements() : value.getNumOperands();
    for (unsigned i = 0; i < count; ++i) {
      const llvm::Constant* element = value.getAggregateElement(i);
      if (element == nullptr) refuse();
      write(*element, at + (record != nullptr ? layout_.getStructLayout(record)->getElementOffset(i)
                                              : layout_.getTypeAllocSize(element->getType()) * i));
    }
  }

  void write_address(const llvm::Constant& value, std::uint64_t at) {
    const auto* cast = llvm::dyn_cast<llvm::ConstantExpr>(&value);
    if (cast != nullptr && cast->isCast() &&
        layout_.getTypeAllocSize(value.getType()) == sizeof(std::uint64_t)) {
      write(*cast->getOperand(0), at);
      return;
    }
    if (!value.getType()->isPointerTy()) refuse();
    llvm::APInt offset(64, 0);
    const auto* target =
        llvm::dyn_cast<llvm::GlobalVariable>(value.stripAndAccumulateConstantOffsets(layout_, offset, true));
    const auto index = target != nullptr ? variable_index(*target) : std::nullopt;
    if (!index) refuse();
    variable_.pointers.push_back({at, *index, offset.getSExtValue()});
  }

  [[noreturn]] void refuse() const {
    throw InputError(variable_.declaration.where,
                     fmt::format("the initialiser of '{}' is not supported: it must hold only numbers and "
                                 "addresses of global or constant variables",
                                 variable_.declaration.name));
  }

  ProgramVariable& variable_;
  const llvm::DataLayout& layout_;
};

}  // namespace

ProgramIR::ProgramIR() : context(std::make_unique<llvm::LLVMContext>()) {
  context->setDiscardValueNames(true);
}

ProgramIR::~ProgramIR() = default;

void collect_variables(ProgramIR& program) {
  std::vector<llvm::GlobalVariable*> globals;
  for (llvm::GlobalVariable& global : program.module->globals()) {
    if (global.isDeclaration() || global.getAddressSpace() == kLocalAddressSpace) continue;
    if (global.getSection() == "llvm.metadata") continue;
    set_variable_index(global, globals.size());
    globals.push_back(&global);
  }
  const llvm::DataLayout& layout = program.module->getDataLayout();
  for (const llvm::GlobalVariable* global : globals) {
    ProgramVariable variable{.declaration = declaration_of(*global),
                             .constant = global->isConstant(),
                             .is_compiled_in = global->isConstant(),
                             .size = layout.getTypeAllocSize(global->getValueType())};
    if (variable.size > kMaxBufferBytes) {
      throw InputError(variable.declaration.where,
                       fmt::format("'{}' is larger than the limit of {} GiB", variable.declaration.name,
                                   kMaxBufferBytes >> 30));
    }
    InitialiserWriter(variable, layout).write(*global->getInitializer(), 0);
    program.variables.push_back(std::move(variable));
  }
}

std::vector<std::string> undefined_functions(const ProgramIR& program) {
  std::vector<std::string> names;
  for (const llvm::Function& function : *program.module) {
    if (!function.isDeclaration() || function.isIntrinsic()) continue;
    const auto is_own_call = [](const llvm::User* user) {
      const auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      return call != nullptr && !primitive_of(*call) && !is_opaque(*call->getFunction()) &&
             call->getDebugLoc();
    };
    if (llvm::any_of(function.users(), is_own_call)) names.push_back(llvm::demangle(function.getName()));
  }
  return names;
}

void measure_variables(ProgramIR& program) {
  for (KernelSignature& kernel : program.kernels) {
    for (const llvm::GlobalValue* global : reachable_from({program.module->getFunction(kernel.name)})) {
      const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(global);
      if (variable == nullptr) continue;
      const std::uint64_t size = program.module->getDataLayout().getTypeAllocSize(variable->getValueType());
      if (variable->getAddressSpace() == kLocalAddressSpace) kernel.local_bytes += size;
      // Literals and the initialisers of private arrays may be kept elsewhere.
      if (variable->isConstant() && !variable->hasPrivateLinkage()) kernel.constant_bytes += size;
    }
  }
}

}  // namespace kernscope::core::emulator
