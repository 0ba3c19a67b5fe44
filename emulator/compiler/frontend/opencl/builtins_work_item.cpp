// Ids and sizes.

#include <array>

#include "emulator/abi/warp_ops.hpp"
#include "emulator/compiler/frontend/opencl/builtins.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::emulator::opencl {
namespace {

using AxisQuery = llvm::Value* (*)(Builder&, unsigned axis);

template <Primitive kQuery>
llvm::Value* query(Builder& builder, unsigned axis) {
  return call_primitive(builder, kQuery, {builder.getInt32(axis)}, builder.getInt64Ty());
}

llvm::Value* global_size(Builder& builder, unsigned axis) {
  llvm::Value* groups = query<Primitive::NumGroups>(builder, axis);
  return builder.CreateMul(groups, query<Primitive::LocalSize>(builder, axis));
}

llvm::Value* id_from_offset(Builder& builder, unsigned axis) {
  llvm::Value* group = query<Primitive::GroupId>(builder, axis);
  llvm::Value* first = builder.CreateMul(group, query<Primitive::LocalSize>(builder, axis));
  return builder.CreateAdd(first, query<Primitive::LocalId>(builder, axis));
}

llvm::Value* global_id(Builder& builder, unsigned axis) {
  llvm::Value* id = id_from_offset(builder, axis);
  return builder.CreateAdd(id, query<Primitive::GlobalOffset>(builder, axis));
}

llvm::Value* linear_id(Builder& builder, AxisQuery id, AxisQuery size) {
  llvm::Value* linear = id(builder, 2);
  for (const unsigned axis : {1, 0}) {
    linear = builder.CreateMul(linear, size(builder, axis));
    linear = builder.CreateAdd(linear, id(builder, axis));
  }
  return linear;
}

/// Null if it is not about sub-groups.
llvm::Value* sub_group_query(Builder& builder, llvm::StringRef name) {
  if (!name.starts_with("get_") || !name.contains("_sub_group")) return nullptr;
  llvm::Value* width = builder.getInt64(kWarpSize);
  llvm::Value* item = query<Primitive::LinearId>(builder, 0);
  llvm::Value* items = builder.getInt64(1);
  for (unsigned axis = 0; axis < 3; ++axis)
    items = builder.CreateMul(items, query<Primitive::LocalSize>(builder, axis));
  const auto sub_group_of = [&](llvm::Value* id) { return builder.CreateLShr(id, llvm::Log2_32(kWarpSize)); };
  const auto at_most_width = [&](llvm::Value* size) {
    return builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, size, width);
  };
  if (name == "get_sub_group_id") return sub_group_of(item);
  if (name == "get_sub_group_local_id") return builder.CreateAnd(item, kWarpSize - 1);
  if (name == "get_max_sub_group_size") return at_most_width(items);
  if (name == "get_sub_group_size")
    return at_most_width(builder.CreateSub(items, builder.CreateMul(sub_group_of(item), width)));
  if (name != "get_num_sub_groups" && name != "get_enqueued_num_sub_groups") return nullptr;
  return sub_group_of(builder.CreateAdd(items, builder.getInt64(kWarpSize - 1)));
}

struct AxisBuiltin {
  std::string_view name;
  AxisQuery on_axis;
  std::uint64_t beyond_z;  ///< The result for an axis above 2.
};

constexpr std::array<AxisBuiltin, 8> kAxisBuiltins{{
    {"get_global_id", global_id, 0},
    {"get_local_id", query<Primitive::LocalId>, 0},
    {"get_group_id", query<Primitive::GroupId>, 0},
    {"get_global_offset", query<Primitive::GlobalOffset>, 0},
    {"get_global_size", global_size, 1},
    {"get_local_size", query<Primitive::LocalSize>, 1},
    {"get_enqueued_local_size", query<Primitive::LocalSize>, 1},
    {"get_num_groups", query<Primitive::NumGroups>, 1},
}};

}  // namespace

llvm::Value* lower_work_item_builtin(BuiltinCall& builtin) {
  Builder& builder = builtin.builder;
  const llvm::StringRef name = builtin.name.base;
  if (name == "get_work_dim")
    return builder.CreateTrunc(query<Primitive::Rank>(builder, 0), builder.getInt32Ty());
  if (name == "get_global_linear_id") return linear_id(builder, id_from_offset, global_size);
  if (name == "get_local_linear_id")
    return linear_id(builder, query<Primitive::LocalId>, query<Primitive::LocalSize>);
  if (llvm::Value* value = sub_group_query(builder, name))
    return builder.CreateTrunc(value, builder.getInt32Ty());
  const AxisBuiltin* row = find_named(kAxisBuiltins, name);
  if (row == nullptr) return nullptr;
  llvm::Value* result = builder.getInt64(row->beyond_z);
  if (const auto* axis = llvm::dyn_cast<llvm::ConstantInt>(builtin[0])) {
    return axis->getZExtValue() < 3 ? row->on_axis(builder, axis->getZExtValue()) : result;
  }
  for (unsigned axis = 0; axis < 3; ++axis) {
    llvm::Value* chosen = builder.CreateICmpEQ(builtin[0], builder.getInt32(axis));
    result = builder.CreateSelect(chosen, row->on_axis(builder, axis), result);
  }
  return result;
}

}  // namespace kernscope::core::emulator::opencl
