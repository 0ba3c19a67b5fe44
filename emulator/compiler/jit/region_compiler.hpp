#pragma once

#include <llvm/IR/Module.h>

#include <memory>
#include <string>

#include "emulator/compiler/passes/regions/size_class.hpp"
#include "emulator/compiler/passes/regions/warp_shortcuts.hpp"

namespace kernscope::core::emulator {

enum class Tier : std::uint8_t {
  Quick,  ///< Scalar, and as the passes left it.
  Optimised,
  Wide,  ///< Optimised, in lanes.
};

/// An object file with the code of some regions.
struct CodeUnit {
  Tier tier = Tier::Quick;
  std::vector<std::uint32_t> points;
  std::string object;
  std::string why_scalar;
};

/// The symbol of a Region in its unit.
inline std::string region_name(std::uint32_t point) { return "region." + std::to_string(point); }

struct RegionSize {
  std::uint64_t instructions = 0;                 ///< With those of the functions that it calls.
  std::uint64_t instructions_with_shortcuts = 0;  ///< 0 unless it may take some.
  bool may_run_long = false;
  std::vector<std::uint32_t> leaders;  ///< The regions whose shortcuts would do its work.
};

/// By point, for a work-item function that has been split.
std::vector<RegionSize> measure_regions(llvm::Module& module, std::span<const Suspension> suspensions);

/// Cuts regions from a kernel's work-item function, and compiles them. It has an LLVM context of its own.
class RegionCompiler {
 public:
  RegionCompiler(std::string_view bitcode, const KernelLayout& layout, const SizeClass& sizes,
                 bool forces_lanes);

  /// It serves any local size.
  CodeUnit quick(std::vector<std::uint32_t> points);
  /// In lanes if it may be, and nothing stands in the way.
  CodeUnit optimised(std::uint32_t point, bool may_widen, Shortcuts shortcuts);

 private:
  /// Returns what stood in the way, if anything.
  std::string build_in_lanes(std::uint32_t point, Shortcuts shortcuts);
  llvm::Function& build_scalar(std::uint32_t point);
  CodeUnit finish(CodeUnit unit);

  const KernelLayout& layout_;
  const SizeClass sizes_;
  const bool forces_lanes_;
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
  llvm::Function* work_item_;
};

}  // namespace kernscope::core::emulator
