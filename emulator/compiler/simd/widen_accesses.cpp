#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>

#include <bit>

#include "emulator/abi/cache_line.hpp"
#include "emulator/compiler/ir/alias_tags.hpp"
#include "emulator/compiler/simd/marks.hpp"
#include "emulator/compiler/simd/widening.hpp"

namespace kernscope::core::emulator::simd {
namespace {

constexpr unsigned kMaxElements = 16;
/// Up to this many elements from one lane to the next, a few shuffles beat a gather.
constexpr std::int64_t kMaxSpacing = 8;
constexpr std::uint64_t kBytesAhead = 2048;

/// Whether a vector of this type's elements lies in memory as an array of them does.
bool packs_plainly(const llvm::Instruction& access) {
  llvm::Type* type = llvm::getLoadStoreType(&access);
  if (type->isAggregateType() || component_count(type) > kMaxElements) return false;
  const std::uint64_t bits = access.getDataLayout().getTypeSizeInBits(type->getScalarType());
  return bits >= 8 && bits <= 64 && std::has_single_bit(bits);
}

std::int64_t element_size(const llvm::Instruction& access) {
  return static_cast<std::int64_t>(
      access.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(&access)->getScalarType()));
}

class AccessWidener {
 public:
  AccessWidener(Widening& widening, llvm::Instruction& access)
      : widening_(widening),
        builder_(widening.builder),
        access_(access),
        pointer_(llvm::getLoadStorePointerOperand(&access)),
        type_(llvm::getLoadStoreType(&access)),
        alias_tag_(access.getMetadata(llvm::LLVMContext::MD_tbaa)),
        elements_(component_count(type_)) {}

  Leaves run() {
    const Uniformity uniformity = widening_.analysis.uniformity_of(pointer_);
    const auto in_turns = [&] { return widening_.in_turns(access_); };
    if (uniformity.has_stride() && uniformity.stride == 0)
      return branch_on(builder_, widening_.holds(pointer_), [&] { return at_one_address(); }, in_turns);
    if (!packs_plainly(access_)) return in_turns();
    if (is_consecutive(access_, widening_.analysis))
      return branch_on(builder_, widening_.holds(pointer_), [&] { return consecutive(); }, in_turns);
    const bool is_strided = widening_.holds(pointer_) == builder_.getTrue();
    const auto apart = [&] {
      return is_strided || type_->isVectorTy() ? lane_by_lane(is_strided) : scattered();
    };
    if (!is_spaced(access_, widening_.analysis)) return apart();
    llvm::Value* all_take_part = builder_.CreateIsNull(builder_.CreateNot(widening_.mask));
    return branch_on(
        builder_, widening_.both(widening_.holds(pointer_), all_take_part),
        [&] { return spaced(uniformity.stride); },
        [&] { return is_full(widening_.mask) && !is_strided ? in_turns() : apart(); });
  }

 private:
  [[nodiscard]] bool loads() const { return llvm::isa<llvm::LoadInst>(access_); }
  [[nodiscard]] llvm::Value* stored() const { return access_.getOperand(0); }

  /// Of several stores to one place the last work-item's remains, as it would in scalar code.
  Leaves at_one_address() {
    llvm::Instruction* made = widening_.copy(access_, [&](llvm::Value* input) {
      if (input == pointer_) return widening_.first(pointer_);
      return widening_.in_lane(input, highest_lane(builder_, widening_.mask));
    });
    Leaves leaves = widening_.take_apart(made);
    for (llvm::Value*& leaf : leaves) leaf = builder_.CreateVectorSplat(widening_.width, leaf);
    return leaves;
  }

  /// From the order in memory, which is lane by lane.
  Leaves deinterleave(llvm::Value* all) {
    if (elements_ == 1) return {all};
    Leaves leaves;
    for (unsigned element = 0; element < elements_; ++element)
      leaves.push_back(
          builder_.CreateShuffleVector(all, llvm::createStrideMask(element, elements_, widening_.width)));
    return leaves;
  }

  llvm::Value* interleave(const Leaves& leaves) {
    if (elements_ == 1) return leaves.front();
    return builder_.CreateShuffleVector(llvm::concatenateVectors(builder_, leaves),
                                        llvm::createInterleaveMask(widening_.width, elements_));
  }

  /// Then idle lanes' words exist too, and no other thread can see them.
  [[nodiscard]] bool is_in_interleaved_array() const {
    const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer_));
    return variable != nullptr && is_shared(*variable);
  }

  /// A kernel often reads more rows at once than the processor follows by itself.
  void read_ahead(llvm::Value* start, llvm::Type* vector) {
    for (std::uint64_t at = 0; at < access_.getDataLayout().getTypeStoreSize(vector); at += kCacheLine)
      prefetch(builder_, builder_.CreatePtrAdd(start, builder_.getInt64(kBytesAhead + at)), false);
  }

  Leaves consecutive() {
    llvm::Value* start = widening_.first(pointer_);
    llvm::Type* all = llvm::FixedVectorType::get(type_->getScalarType(), elements_ * widening_.width);
    llvm::Value* mask = is_in_interleaved_array() ? llvm::Constant::getAllOnesValue(widening_.mask->getType())
                                                  : widening_.mask;
    if (loads() && alias_tag_ == alias_tag(builder_.getContext(), Memory::Global)) read_ahead(start, all);
    if (loads()) return deinterleave(load_lanes(builder_, all, start, mask, alias_tag_));
    llvm::Value* value = interleave(widening_.leaves(stored()));
    if (mask != widening_.mask)
      value = blend(builder_, widening_.mask, value, load_lanes(builder_, all, start, mask, alias_tag_));
    store_lanes(builder_, value, start, mask, alias_tag_);
    return {};
  }

  /// What lies between two lanes' elements is in their object too, so it may be read.
  Leaves spaced(std::int64_t stride) {
    const std::int64_t spacing = stride / element_size(access_);
    const std::int64_t span = spacing * (widening_.width - 1);
    const auto place_of = [&](unsigned lane, unsigned element) {
      return static_cast<int>(lane * spacing - std::min<std::int64_t>(span, 0) + element);
    };
    const auto length = static_cast<unsigned>(std::abs(span)) + elements_;
    llvm::Value* start =
        builder_.CreatePtrAdd(widening_.first(pointer_),
                              builder_.getInt64(std::min<std::int64_t>(stride, 0) * (widening_.width - 1)));
    llvm::Type* all = llvm::FixedVectorType::get(type_->getScalarType(), length);
    llvm::SmallVector<int> sources(length, llvm::PoisonMaskElem);
    Leaves leaves;
    llvm::Instruction* made = loads() ? builder_.CreateAlignedLoad(all, start, kUnaligned) : nullptr;
    for (unsigned element = 0; element < elements_; ++element) {
      llvm::SmallVector<int> places;
      for (unsigned lane = 0; lane < widening_.width; ++lane)
        sources[places.emplace_back(place_of(lane, element))] =
            static_cast<int>(element * widening_.width + lane);
      if (loads()) leaves.push_back(builder_.CreateShuffleVector(made, places));
    }
    if (!loads()) {
      const Leaves values = widening_.leaves(stored());
      llvm::SmallVector<llvm::Constant*> is_stored;
      for (const int source : sources) is_stored.push_back(builder_.getInt1(source >= 0));
      llvm::Value* joined = elements_ == 1 ? values.front() : llvm::concatenateVectors(builder_, values);
      made = builder_.CreateMaskedStore(builder_.CreateShuffleVector(joined, sources), start, kUnaligned,
                                        llvm::ConstantVector::get(is_stored));
    }
    made->setMetadata(llvm::LLVMContext::MD_tbaa, alias_tag_);
    return leaves;
  }

  llvm::Value* scratch() { return builder_.CreateAddrSpaceCast(widening_.scratch(), pointer_->getType()); }

  /// Idle lanes get a harmless address, since most processors could skip them only with a branch each.
  llvm::Value* safe_addresses() {
    if (is_full(widening_.mask)) return widening_.vector(pointer_);
    return blend(builder_, widening_.mask, widening_.vector(pointer_),
                 builder_.CreateVectorSplat(widening_.width, scratch()));
  }

  Leaves scattered() {
    llvm::Value* addresses = safe_addresses();
    llvm::Instruction* made =
        loads() ? builder_.CreateMaskedGather(widening_.vector_of(type_), addresses, kUnaligned)
                : builder_.CreateMaskedScatter(widening_.vector(stored()), addresses, kUnaligned);
    made->setMetadata(llvm::LLVMContext::MD_tbaa, alias_tag_);
    return loads() ? Leaves{made} : Leaves{};
  }

  Leaves lane_by_lane(bool is_strided) {
    llvm::Value* addresses = is_strided && is_full(widening_.mask) ? nullptr : safe_addresses();
    Leaves made;
    for (unsigned lane = 0; lane < widening_.width; ++lane) {
      made.push_back(widening_.copy(access_, [&](llvm::Value* input) {
        if (input == pointer_ && addresses != nullptr) return builder_.CreateExtractElement(addresses, lane);
        return widening_.in_lane(input, builder_.getInt64(lane));
      }));
      // The scratch memory does change.
      llvm::cast<llvm::Instruction>(made.back())->dropUnknownNonDebugMetadata({llvm::LLVMContext::MD_tbaa});
    }
    if (!loads()) return {};
    if (type_->isVectorTy()) return deinterleave(llvm::concatenateVectors(builder_, made));
    llvm::Value* all = widening_.zeros(type_).front();
    for (const auto [lane, value] : llvm::enumerate(made))
      all = builder_.CreateInsertElement(all, value, lane);
    return {all};
  }

  Widening& widening_;
  Builder& builder_;
  llvm::Instruction& access_;
  llvm::Value* pointer_;
  llvm::Type* type_;
  llvm::MDNode* alias_tag_;
  unsigned elements_;
};

}  // namespace

bool is_consecutive(const llvm::Instruction& access, const Analysis& analysis) {
  const Uniformity uniformity = analysis.uniformity_of(llvm::getLoadStorePointerOperand(&access));
  const std::uint64_t size = access.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(&access));
  return packs_plainly(access) && uniformity.has_stride() && std::cmp_equal(uniformity.stride, size);
}

bool is_spaced(const llvm::Instruction& access, const Analysis& analysis) {
  const Uniformity uniformity = analysis.uniformity_of(llvm::getLoadStorePointerOperand(&access));
  if (!packs_plainly(access) || !uniformity.has_stride() || uniformity.stride % element_size(access) != 0)
    return false;
  const std::int64_t spacing = std::abs(uniformity.stride) / element_size(access);
  return std::cmp_greater_equal(spacing, component_count(llvm::getLoadStoreType(&access))) &&
         spacing <= kMaxSpacing;
}

Leaves widen_access(Widening& widening, llvm::Instruction& access) {
  return AccessWidener(widening, access).run();
}

}  // namespace kernscope::core::emulator::simd
