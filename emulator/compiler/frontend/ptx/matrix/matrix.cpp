#include "emulator/compiler/frontend/ptx/matrix/matrix.hpp"

#include "emulator/compiler/frontend/ptx/matrix/operands.hpp"
#include "emulator/compiler/frontend/ptx/matrix/products.hpp"
#include "emulator/compiler/frontend/ptx/matrix/tiles.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

struct RowAccess {
  unsigned tiles = 1;
  bool transposes = false;
  StateSpace space = StateSpace::Generic;
};

void take_tile_shape(Emitter& emitter) {
  take_synchronisation(emitter);
  if (!emitter.take("m8n8") || !emitter.take("b16")) emitter.unsupported("only .m8n8 with .b16 is emulated");
}

RowAccess take_row_access(Emitter& emitter) {
  take_tile_shape(emitter);
  const std::optional<std::size_t> doublings = emitter.take_one_of({"x1", "x2", "x4"});
  if (!doublings) emitter.malformed("the number of matrices must be .x1, .x2 or .x4");
  const RowAccess access{1U << *doublings, emitter.take("trans"), emitter.take_space()};
  refuse_other_modifiers(emitter);
  if (access.space != StateSpace::Generic && access.space != StateSpace::Shared)
    emitter.malformed("the matrices must be in shared memory");
  emitter.expect_operands(2);
  return access;
}

void emit_ldmatrix(Emitter& emitter) {
  const RowAccess access = take_row_access(emitter);
  emitter.write_vector(0, Type::B32, load_tiles(emitter, access.tiles, access.transposes, [&] {
                         return emitter.pointer(emitter.address(1, access.space), access.space);
                       }));
}

void emit_stmatrix(Emitter& emitter) {
  const RowAccess access = take_row_access(emitter);
  store_tiles(emitter, emitter.read_vector(1, Type::B32, access.tiles), access.transposes,
              [&] { return emitter.pointer(emitter.address(0, access.space), access.space); });
}

void emit_movmatrix(Emitter& emitter) {
  take_tile_shape(emitter);
  if (!emitter.take("trans")) emitter.malformed("movmatrix needs .trans");
  emitter.expect_operands(2);
  emitter.write(0, Type::B32, transpose_tiles(emitter, {emitter.read(1, Type::B32)}).front());
}

void emit_wmma(Emitter& emitter) {
  constexpr std::array kEmitters{emit_wmma_load, emit_wmma_store, emit_wmma_mma};
  const std::optional<std::size_t> step = emitter.take_one_of({"load", "store", "mma"});
  if (!step) emitter.malformed("wmma needs .load, .store or .mma");
  kEmitters[*step](emitter);
}

}  // namespace

std::vector<Opcode> matrix_opcodes() {
  return {{"ldmatrix", emit_ldmatrix},
          {"stmatrix", emit_stmatrix},
          {"movmatrix", emit_movmatrix},
          {"mma", emit_mma},
          {"wmma", emit_wmma}};
}

}  // namespace kernscope::core::emulator::ptx
