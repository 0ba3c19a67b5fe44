#include "emulator/compiler/frontend/ptx/emit/special_registers.hpp"
#include "emulator/compiler/frontend/ptx/matrix/operands.hpp"
#include "emulator/compiler/frontend/ptx/matrix/products.hpp"
#include "emulator/compiler/frontend/ptx/matrix/tiles.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

using matrix::Cell;
using matrix::Role;

/// Some bits of a lane's number, which count steps through a matrix.
struct LaneField {
  unsigned bits;
  Cell step;
};

/// A matrix in memory. It is reached by the accesses that ptxas chooses for sm_90, so that it needs exactly
/// the alignment that it needs there. Rows are those of memory: the fragment is turned to suit them.
class StoredMatrix {
 public:
  StoredMatrix(Emitter& emitter, Role role, std::size_t address_operand)
      : emitter_(emitter), builder_(emitter.builder), role_(role) {
    take_synchronisation(emitter);
    const bool is_turned = take_column_major(emitter) != (role == Role::B);
    const matrix::Dimensions size = take_shape(emitter);
    space_ = emitter.take_space();
    const matrix::Element element = take_element(emitter);
    refuse_other_modifiers(emitter);
    bits_ = bits_of(element);
    if (!is_wmma_operand(role, size, element) || (bits_ < 8 && is_turned))
      emitter.unsupported("its shape, layout and type do not go together");
    if (space_ != StateSpace::Generic && space_ != StateSpace::Global && space_ != StateSpace::Shared)
      emitter.malformed("a matrix must be in global or shared memory");
    emitter.expect_operands(2, 3);

    fragment = tiled_fragment(role, size, element, /*is_wmma=*/true);
    if (is_turned) {
      for (Cell& step : fragment.lane_steps) std::swap(step.row, step.column);
      for (Cell& step : fragment.element_steps) std::swap(step.row, step.column);
    }
    runs_across_ = fragment.lane_steps[0].column != 0;
    run_ = fragment.lane_steps[0].row + fragment.lane_steps[0].column;
    const Cell last = fragment.lane_cell(kWarpSize - 1) + fragment.element_cell(fragment.elements - 1);
    start_ = emitter.address(address_operand, space_);
    llvm::Value* stride =
        emitter.operand_count() == 3 ? emitter.read(2, Type::U32) : builder_.getInt32(last.column + 1);
    row_bytes_ = bytes_in(builder_.CreateZExt(stride, builder_.getInt64Ty()));
  }

  Values load() {
    if (space_ == StateSpace::Shared && role_ != Role::Accumulator &&
        (bits_ == 16 || (bits_ < 16 && runs_across_))) {
      return load_whole_rows();
    }
    Values words;
    as_one_warp(emitter_, [&] {
      if (bits_ == 8 && !runs_across_) {
        words = load_bytes();
        return;
      }
      for_each_access([&](llvm::Value* pointer, unsigned /*first*/, unsigned count) {
        words.append(load_words(builder_, pointer, count));
      });
    });
    return needs_transposing() ? transpose_tiles(emitter_, words) : words;
  }

  void store(Values words) {
    if (needs_transposing()) words = transpose_tiles(emitter_, words);
    as_one_warp(emitter_, [&] {
      for_each_access([&](llvm::Value* pointer, unsigned first, unsigned count) {
        store_words(builder_, pointer, llvm::ArrayRef(words).slice(first, count));
      });
    });
  }

  matrix::Fragment fragment;

 private:
  /// Halves are moved in pairs along rows, whichever way the fragment wants them.
  [[nodiscard]] bool needs_transposing() const { return bits_ == 16 && !runs_across_; }

  llvm::Value* bytes_in(llvm::Value* elements) {
    return bits_ >= 8 ? builder_.CreateMul(elements, builder_.getInt64(bits_ / 8))
                      : builder_.CreateUDiv(elements, builder_.getInt64(8 / bits_));
  }

  llvm::Value* offset_of(Cell cell) {
    llvm::Value* in_row = builder_.getInt64(cell.column * bits_ / 8);
    if (cell.row == 0) return in_row;
    return builder_.CreateAdd(builder_.CreateMul(row_bytes_, builder_.getInt64(cell.row)), in_row);
  }

  /// The fields take the bits of the lane's number in turn, from the lowest.
  llvm::Value* lane_offset(std::initializer_list<LaneField> fields) {
    llvm::Value* lane = builder_.CreateZExt(lane_id(builder_), builder_.getInt64Ty());
    llvm::Value* offset = builder_.getInt64(0);
    unsigned shift = 0;
    for (const auto& [bits, step] : fields) {
      llvm::Value* count = builder_.CreateAnd(builder_.CreateLShr(lane, shift), (1U << bits) - 1);
      offset = builder_.CreateAdd(builder_.CreateMul(count, offset_of(step)), offset);
      shift += bits;
    }
    return offset;
  }

  llvm::Value* fragment_offset() {
    return lane_offset({{2, fragment.lane_steps[0]}, {3, fragment.lane_steps[2]}});
  }

  llvm::Value* pointer_to(llvm::Value* lane_offset, unsigned element) {
    llvm::Value* offset = builder_.CreateAdd(lane_offset, offset_of(fragment.element_cell(element)));
    return emitter_.pointer(builder_.CreateAdd(start_, offset), space_);
  }

  /// Calls `visit(pointer, first word, number of words)`.
  void for_each_access(llvm::function_ref<void(llvm::Value*, unsigned, unsigned)> visit) {
    llvm::Value* offset = needs_transposing() ? lane_offset({{2, {0, 2}}, {3, {1, 0}}}) : fragment_offset();
    const unsigned together = runs_across_ || needs_transposing() ? run_ : 1;
    for (unsigned element = 0; element < fragment.elements; element += together)
      visit(pointer_to(offset, element), element * bits_ / 32, together * bits_ / 32);
  }

  Values load_bytes() {
    llvm::Value* offset = fragment_offset();
    Values words(fragment.words, builder_.getInt32(0));
    for (unsigned element = 0; element < fragment.elements; ++element) {
      llvm::Value* byte = builder_.CreateLoad(builder_.getInt8Ty(), pointer_to(offset, element));
      llvm::Value* placed =
          builder_.CreateShl(builder_.CreateZExt(byte, builder_.getInt32Ty()), element % 4 * 8);
      words[element / 4] = builder_.CreateOr(placed, words[element / 4]);
    }
    return words;
  }

  /// As ldmatrix does.
  Values load_whole_rows() {
    Values words;
    const unsigned count = std::min(fragment.distinct_words(), kMaxTilesAtOnce);
    const auto row_offset = [&] {
      return lane_offset(
          {{3, {1, 0}}, {1, fragment.element_cell(run_)}, {1, fragment.element_cell(2 * run_)}});
    };
    for (unsigned first = 0; first < fragment.distinct_words(); first += count) {
      words.append(
          load_tiles(emitter_, count, !runs_across_, [&] { return pointer_to(row_offset(), first * run_); }));
    }
    return words;
  }

  Emitter& emitter_;
  Builder& builder_;
  Role role_;
  StateSpace space_{};
  unsigned bits_ = 0;
  unsigned run_ = 0;          ///< How many neighbouring elements a lane holds.
  bool runs_across_ = false;  ///< Whether they are neighbours in memory too.
  llvm::Value* start_ = nullptr;
  llvm::Value* row_bytes_ = nullptr;
};

}  // namespace

void emit_wmma_load(Emitter& emitter) {
  const std::optional<std::size_t> role = emitter.take_one_of({"a", "b", "c"});
  if (!role) emitter.malformed("wmma.load needs .a, .b or .c");
  StoredMatrix stored(emitter, static_cast<Role>(*role), 1);
  write_fragment(emitter, 0, stored.fragment, stored.load());
}

void emit_wmma_store(Emitter& emitter) {
  if (!emitter.take("d")) emitter.malformed("wmma.store needs .d");
  StoredMatrix stored(emitter, Role::Accumulator, 0);
  stored.store(read_fragment(emitter, 1, stored.fragment));
}

}  // namespace kernscope::core::emulator::ptx
