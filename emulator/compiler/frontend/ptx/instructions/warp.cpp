// What threads do together: warp collectives and barriers.

#include "emulator/compiler/frontend/ptx/emit/special_registers.hpp"
#include "emulator/compiler/frontend/ptx/instructions/instructions.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

llvm::Value* active_lanes(Emitter& emitter) {
  return emitter.warp_op(WarpOp::ActiveMask, 0, emitter.builder.getInt32(0), {}, 1).front();
}

/// The mask that follows `others` operands; without .sync, the lanes that happen to be together.
llvm::Value* take_mask(Emitter& emitter, std::size_t others) {
  const bool is_given = emitter.take("sync");
  emitter.expect_operands(others + (is_given ? 1 : 0));
  return is_given ? emitter.read(others, Type::B32) : active_lanes(emitter);
}

std::size_t take_mode(Emitter& emitter, llvm::ArrayRef<std::string_view> modes) {
  const auto mode = emitter.take_one_of(modes);
  if (!mode) emitter.unsupported();
  return *mode;
}

llvm::Value* read_vote(Emitter& emitter, std::size_t index) {
  return emitter.builder.CreateZExt(emitter.read(index, Type::Pred), emitter.builder.getInt32Ty());
}

void active_mask(Emitter& emitter) {
  emitter.expect_operands(1);
  emitter.write(0, emitter.take_type({Type::B32}), active_lanes(emitter));
}

void shuffle(Emitter& emitter) {
  enum Mode : std::uint8_t { Up, Down, Butterfly, Index };
  Builder& builder = emitter.builder;
  const std::size_t mode = take_mode(emitter, {"up", "down", "bfly", "idx"});
  const Type type = emitter.take_type({Type::B32});
  llvm::Value* mask = take_mask(emitter, 4);
  llvm::Value* lane = lane_id(builder);
  llvm::Value* distance = builder.CreateAnd(emitter.read(2, type), kWarpSize - 1);
  llvm::Value* control = emitter.read(3, type);
  llvm::Value* segment = builder.CreateLShr(control, 8);
  llvm::Value* within = builder.CreateAnd(builder.CreateNot(segment), kWarpSize - 1);
  llvm::Value* first = builder.CreateAnd(lane, segment);
  llvm::Value* limit = builder.CreateOr(first, builder.CreateAnd(control, within));

  llvm::Value* source = builder.CreateOr(first, builder.CreateAnd(distance, within));
  if (mode == Up) source = builder.CreateSub(lane, distance);
  if (mode == Down) source = builder.CreateAdd(lane, distance);
  if (mode == Butterfly) source = builder.CreateXor(lane, distance);
  llvm::Value* in_range =
      mode == Up ? builder.CreateICmpSGE(source, limit) : builder.CreateICmpSLE(source, limit);
  const Values got = emitter.warp_op(
      WarpOp::Shuffle, mode, mask, {emitter.read(1, type), builder.CreateSelect(in_range, source, lane)}, 1);
  const auto [value, predicate] = emitter.pair(0);
  emitter.write(value, type, got.front());
  emitter.write(predicate, Type::Pred, in_range);
}

void vote(Emitter& emitter) {
  enum Mode : std::uint8_t { All, Any, Uniform, Ballot };
  Builder& builder = emitter.builder;
  const std::size_t mode = take_mode(emitter, {"all", "any", "uni", "ballot"});
  const Type type = emitter.take_type({mode == Ballot ? Type::B32 : Type::Pred});
  llvm::Value* mask = take_mask(emitter, 2);
  const Values got = emitter.warp_op(WarpOp::Ballot, mode, mask, {read_vote(emitter, 1)}, 2);
  llvm::Value* all = builder.CreateICmpEQ(got[0], got[1]);
  llvm::Value* any = builder.CreateIsNotNull(got[0]);
  emitter.write(0, type,
                std::array{all, any, builder.CreateOr(all, builder.CreateNot(any)), got[0]}.at(mode));
}

void elect(Emitter& emitter) {
  constexpr std::uint32_t kForm = 4;  // After vote's.
  Builder& builder = emitter.builder;
  const Values got = emitter.warp_op(WarpOp::Ballot, kForm, take_mask(emitter, 1), {builder.getInt32(1)}, 2);
  llvm::Value* leader = builder.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, got[1], builder.getFalse());
  const auto [lane, is_leader] = emitter.pair(0);
  emitter.write(lane, Type::B32, leader);
  emitter.write(is_leader, Type::Pred, builder.CreateICmpEQ(leader, lane_id(builder)));
}

void match(Emitter& emitter) {
  Builder& builder = emitter.builder;
  const std::size_t wants_all = take_mode(emitter, {"any", "all"});
  const Type type = emitter.take_type({Type::B32, Type::B64});
  llvm::Value* mask = take_mask(emitter, 2);
  llvm::Value* value = builder.CreateZExt(emitter.read(1, type), builder.getInt64Ty());
  llvm::Value* high = builder.CreateTrunc(builder.CreateLShr(value, 32), builder.getInt32Ty());
  const Values got = emitter.warp_op(WarpOp::Match, bits_of(type) + wants_all, mask,
                                     {builder.CreateTrunc(value, builder.getInt32Ty()), high}, 2);
  llvm::Value* all_same = builder.CreateICmpEQ(got[0], got[1]);
  const auto [lanes, predicate] = emitter.pair(0);
  emitter.write(lanes, Type::B32,
                wants_all != 0 ? builder.CreateSelect(all_same, got[1], builder.getInt32(0)) : got[0]);
  emitter.write(predicate, Type::Pred, all_same);
}

void reduce(Emitter& emitter) {
  constexpr std::array kSignedForms{Reduction::Add, Reduction::SignedMin, Reduction::SignedMax,
                                    Reduction::And, Reduction::Or,        Reduction::Xor};
  constexpr std::array kUnsignedForms{Reduction::Add, Reduction::UnsignedMin, Reduction::UnsignedMax,
                                      Reduction::And, Reduction::Or,          Reduction::Xor};
  const std::size_t mode = take_mode(emitter, {"add", "min", "max", "and", "or", "xor"});
  const Type type = emitter.take_type({Type::S32, Type::U32, Type::B32});
  llvm::Value* mask = take_mask(emitter, 2);
  const Reduction reduction = (type == Type::S32 ? kSignedForms : kUnsignedForms).at(mode);
  emitter.write(
      0, type,
      emitter.warp_op(WarpOp::Reduce, static_cast<std::uint32_t>(reduction), mask, {emitter.read(1, type)}, 1)
          .front());
}

void count_at_barrier(Emitter& emitter, bool is_aligned) {
  enum Mode : std::uint8_t { Count, And, Or };
  Builder& builder = emitter.builder;
  const std::size_t mode = take_mode(emitter, {"popc", "and", "or"});
  const Type type = emitter.take_type({mode == Count ? Type::U32 : Type::Pred});
  emitter.expect_operands(3, 4);
  llvm::Value* threads = emitter.operand_count() == 4 ? emitter.read(2, Type::U32) : builder.getInt32(0);
  llvm::Value* own_vote = read_vote(emitter, emitter.operand_count() - 1);
  const Values got = emitter.warp_op(WarpOp::BarrierCount, is_aligned ? 1 : 0, emitter.read(1, Type::U32),
                                     {threads, own_vote}, 2);
  emitter.write(
      0, type,
      std::array{got[0], builder.CreateICmpEQ(got[0], got[1]), builder.CreateIsNotNull(got[0])}.at(mode));
}

void barrier(Emitter& emitter) {
  Builder& builder = emitter.builder;
  if (emitter.take("cluster")) emitter.unsupported("the emulator has no clusters");
  if (emitter.take("warp")) {
    emitter.warp_op(WarpOp::Sync, 0, take_mask(emitter, 0));
    return;
  }
  emitter.take("cta");
  const bool is_aligned = emitter.take("aligned") || emitter.instruction.opcode == "bar";
  if (emitter.take("red")) {
    count_at_barrier(emitter, is_aligned);
    return;
  }
  const bool waits = take_mode(emitter, {"sync", "arrive"}) == 0;
  emitter.expect_operands(waits ? 1 : 2, 2);
  llvm::Value* number = emitter.read(0, Type::U32);
  if (emitter.operand_count() == 1 && number == builder.getInt32(0)) {
    call_primitive(builder, Primitive::Barrier,
                   {builder.getInt32(kFenceLocal | kFenceGlobal), operand(builder, Scope::Group),
                    builder.getInt1(is_aligned)});
    return;
  }
  llvm::Value* threads = emitter.operand_count() == 2 ? emitter.read(1, Type::U32) : builder.getInt32(0);
  emitter.warp_op(waits ? WarpOp::BarrierWait : WarpOp::BarrierArrive, is_aligned ? 1 : 0, number, {threads});
}

}  // namespace

std::vector<Opcode> warp_opcodes() {
  return {
      {"activemask", active_mask}, {"shfl", shuffle}, {"vote", vote},      {"elect", elect}, {"match", match},
      {"redux", reduce},           {"bar", barrier},  {"barrier", barrier}};
}

}  // namespace kernscope::core::emulator::ptx
