#include "emulator/compiler/frontend/ptx/emit/special_registers.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include "emulator/compiler/frontend/ptx/emit/function_scope.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

// An H100's.
constexpr std::uint32_t kMultiprocessors = 132;
constexpr std::uint32_t kWarpsInMultiprocessor = 64;

llvm::Value* id(Builder& builder, Primitive primitive, unsigned axis = 0) {
  return builder.CreateTrunc(
      call_primitive(builder, primitive, {builder.getInt32(axis)}, builder.getInt64Ty()),
      builder.getInt32Ty());
}

llvm::Value* read_position(Builder& builder, llvm::StringRef name) {
  const auto [vector, component] = name.split('.');
  const auto primitive = llvm::StringSwitch<std::optional<Primitive>>(vector)
                             .Case("tid", Primitive::LocalId)
                             .Case("ntid", Primitive::LocalSize)
                             .Case("ctaid", Primitive::GroupId)
                             .Case("nctaid", Primitive::NumGroups)
                             .Default(std::nullopt);
  const std::size_t axis =
      component.size() == 1 ? llvm::StringRef("xyzw").find(component) : llvm::StringRef::npos;
  if (!primitive || axis == llvm::StringRef::npos) return nullptr;
  return axis == 3 ? builder.getInt32(0) : id(builder, *primitive, axis);
}

llvm::Value* read_lane_mask(Builder& builder, llvm::StringRef relation) {
  llvm::Value* own = builder.CreateShl(builder.getInt32(1), lane_id(builder));
  llvm::Value* below = builder.CreateSub(own, builder.getInt32(1));
  if (relation == "eq") return own;
  if (relation == "lt") return below;
  if (relation == "ge") return builder.CreateNot(below);
  if (relation == "le") return builder.CreateOr(below, own);
  return relation == "gt" ? builder.CreateNot(builder.CreateOr(below, own)) : nullptr;
}

llvm::Value* read_timer(Builder& builder, llvm::StringRef name) {
  const bool is_high = name == "clock_hi" || name == "globaltimer_hi";
  const bool is_whole = name == "clock64" || name == "globaltimer";
  if (!is_high && !is_whole && name != "clock" && name != "globaltimer_lo") return nullptr;
  llvm::Value* ticks = call_service(builder, row_of(calls::read_clock));
  return is_whole ? ticks
                  : builder.CreateTrunc(builder.CreateLShr(ticks, is_high ? 32 : 0), builder.getInt32Ty());
}

}  // namespace

llvm::Value* lane_id(Builder& builder) {
  return builder.CreateAnd(id(builder, Primitive::LinearId), kWarpSize - 1);
}

llvm::Value* read_special_register(Emitter& emitter, llvm::StringRef name) {
  Builder& builder = emitter.builder;
  const llvm::StringRef whole = name;
  if (!name.consume_front("%")) return nullptr;
  if (llvm::Value* position = read_position(builder, name)) return position;
  if (llvm::Value* time = read_timer(builder, name)) return time;
  if (name == "laneid") return lane_id(builder);
  if (name == "warpid")
    return builder.CreateUDiv(id(builder, Primitive::LinearId), builder.getInt32(kWarpSize));
  if (name == "nwarpid") return builder.getInt32(kWarpsInMultiprocessor);
  if (name == "smid")
    return builder.CreateURem(id(builder, Primitive::GroupId), builder.getInt32(kMultiprocessors));
  if (name == "nsmid") return builder.getInt32(kMultiprocessors);
  if (name == "gridid") return builder.getInt64(1);
  if (name == "dynamic_smem_size") return id(builder, Primitive::SharedBytes);
  if (name == "reserved_smem_offset_1")
    return narrowed(builder,
                    builder.CreatePtrToInt(emitter.scope.module.reserved_shared(), builder.getInt64Ty()));
  if (name.consume_front("lanemask_")) return read_lane_mask(builder, name);
  // The driver sets the environment registers only for a cooperative launch.
  if (unsigned index = 0;
      name.starts_with("envreg") && !name.drop_front(6).getAsInteger(10, index) && index < 32) {
    return builder.CreateLoad(
        builder.getInt32Ty(),
        builder.Insert(llvm::GetElementPtrInst::Create(
            builder.getInt32Ty(), emitter.scope.module.environment_registers(), {builder.getInt64(index)})));
  }
  // No performance counter is on.
  if (name.starts_with("pm") && name.size() > 2 && llvm::isDigit(name[2])) return builder.getInt32(0);
  if (name.contains("cluster") || name.contains("smem") || name == "current_graph_exec") {
    emitter.unsupported(("the emulator has no special register " + whole).str());
  }
  return nullptr;
}

}  // namespace kernscope::core::emulator::ptx
