#include "emulator/compiler/frontend/translate.hpp"

#include "emulator/compiler/cache/code_cache.hpp"
#include "emulator/compiler/cache/packing.hpp"
#include "emulator/compiler/frontend/opencl/frontend.hpp"
#include "emulator/compiler/frontend/ptx/frontend.hpp"
#include "emulator/compiler/ir/bitcode.hpp"
#include "emulator/compiler/ir/deep_stack.hpp"

namespace kernscope::core::emulator {
namespace {

struct StoredProgram {
  FilesSeen files;
  ProgramFacts facts;
  std::string bitcode;
  std::string identity;
};

/// The IR is read only if some kernel is not in the cache.
std::unique_ptr<ProgramIR> program_from(StoredProgram stored) {
  auto program = std::make_unique<ProgramIR>();
  static_cast<ProgramFacts&>(*program) = stored.facts;
  program->identity = stored.identity;
  program->with_kernel = [stored = std::move(stored),
                          whole = std::make_shared<ProgramIR>()](const KernelSignature&) {
    if (!whole->module) {
      static_cast<ProgramFacts&>(*whole) = stored.facts;
      whole->module = module_from(stored.bitcode, *whole->context);
    }
    return whole;
  };
  return program;
}

std::unique_ptr<ProgramIR> translate_or_find(const ProgramSource& source, Purpose purpose) {
  const CodeCache cache;
  // PTX is read about as quickly as an entry would be.
  const bool is_kept =
      cache.is_usable() && purpose != Purpose::Debugging && language_of(source.path) != Language::Ptx;
  const std::optional<std::string> inputs = is_kept ? digest_of_inputs(source) : std::nullopt;
  const std::string key = digest(pack(inputs, purpose));
  if (const std::optional<std::string> entry = inputs ? cache.find(key) : std::nullopt) {
    StoredProgram stored;
    unpack(*entry, stored);
    if (stored.files.are_unchanged()) return program_from(std::move(stored));
  }

  StoredProgram made;
  std::unique_ptr<ProgramIR> program = api_of(source.path) == Api::Cuda
                                           ? ptx::translate(source, purpose)
                                           : opencl::translate(source, purpose, made.files);
  if (!program->identity.empty() || !cache.is_usable()) return program;
  made.facts = *program;
  made.bitcode = bitcode_of(*program->module, true);
  program->identity = made.identity = digest(pack(made.facts, made.bitcode, purpose));
  // A file may have been saved meanwhile.
  if (inputs && made.files.are_repeatable && made.files.are_unchanged() && digest_of_inputs(source) == inputs)
    cache.store(key, pack(made));
  return program;
}

}  // namespace

std::unique_ptr<ProgramIR> translate(const ProgramSource& source, Purpose purpose) {
  return on_deep_stack([&] { return translate_or_find(source, purpose); });
}

}  // namespace kernscope::core::emulator
