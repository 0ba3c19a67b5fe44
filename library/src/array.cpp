#include "kernscope/v1/array.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernscope/v1/operations.hpp"
#include "library/src/memory.hpp"
#include "model/recording/plan_hash.hpp"
#include "model/support/text.hpp"

namespace kernscope::v1 {

Backend AnyArray::backend() const { return Backend(state_of(*this)->backend); }
Type AnyArray::type() const { return state_of(*this)->type; }
Shape AnyArray::shape() const { return state_of(*this)->shape; }
std::size_t AnyArray::size() const { return state_of(*this)->size(); }
bool AnyArray::is_row_major() const { return state_of(*this)->is_row_major(); }
bool AnyArray::is_column_major() const { return state_of(*this)->is_column_major(); }

std::string AnyArray::hash() const {
  Bytes bytes(state_of(*this)->bytes());
  detail::download(*this, bytes, {}, detail::Waiting::Yes);
  return hash_of(bytes);
}

namespace detail {
namespace {

/// A new buffer reads as zeros already, but the emulator has to know that they are meant.
void mark_as_zeros(const ArrayState& array) {
  static constexpr std::uint64_t kPiece = 1 << 20;
  submit_copy(array.backend, {}, "zeros", {array.memory->id()}, [memory = array.memory](Engine&) {
    const Bytes zeros(std::min(kPiece, memory->bytes()));
    for (std::uint64_t offset = 0; offset < memory->bytes(); offset += kPiece)
      memory->write(offset, std::span(zeros).first(std::min(kPiece, memory->bytes() - offset)));
  });
}

void check_host_size(const ArrayState& array, std::size_t bytes) {
  if (bytes == array.bytes()) return;
  throw InputError(fmt::format("an array of shape {} has {}, but the host side has {}", to_text(array.shape),
                               counted(array.size(), "element"), bytes / array.type.size));
}

/// The last step of a copy through a temporary array answers for the array itself too.
std::vector<std::uint64_t> ids_of(const ArrayState& array, const ArrayState& packed) {
  return {array.memory->id(), packed.memory->id()};
}

Submit following(Submit how, const Event& event) {
  how.after.push_back(event);
  return how;
}

Event waited(Event event, Waiting waiting) {
  if (waiting == Waiting::Yes) event.wait();
  return event;
}

}  // namespace

AnyArray whole_array(const BackendPointer& backend, std::shared_ptr<Memory> memory, Type type,
                     const Shape& shape) {
  return array_of({backend, std::move(memory), type, shape, row_major_strides(shape)});
}

AnyArray allocate(const Backend& backend, Type type, const Shape& shape, bool zeroed) {
  const std::shared_ptr<Engine>& engine = state_of(backend)->engine;
  AnyArray array =
      whole_array(state_of(backend), std::make_shared<Memory>(engine, to_model(type, shape)), type, shape);
  if (zeroed && engine->is_emulator()) mark_as_zeros(*state_of(array));
  return array;
}

AnyArray allocate_like(const AnyArray& model, bool zeroed) {
  const bool is_reversed = model.is_column_major() && !model.is_row_major();
  const AnyArray array =
      allocate(model.backend(), model.type(), (is_reversed ? permuted(model, {}) : model).shape(), zeroed);
  return is_reversed ? permuted(array, {}) : array;
}

void check_type(const AnyArray& array, Type type) {
  if (array.type() != type)
    throw InputError(fmt::format("the array holds {}, not {}", array.type().name(), type.name()));
}

Event download(const AnyArray& array, std::span<std::byte> to, const Submit& how, Waiting waiting) {
  const ArrayState& state = *state_of(array);
  check_host_size(state, to.size());
  AnyArray packed = array;
  Submit last = how;
  if (!state.is_row_major()) {
    packed = allocate(array.backend(), state.type, state.shape, false);
    last = following(how, copy(packed, array, how));
  }
  const ArrayState& from = *state_of(packed);
  const auto work = [memory = from.memory, offset = from.offset, to](Engine&) { memory->read(offset, to); };
  return waited(submit_copy(state.backend, last, "download", ids_of(state, from), work), waiting);
}

Event upload(const AnyArray& array, std::span<const std::byte> from, const Submit& how, Waiting waiting) {
  const ArrayState& state = *state_of(array);
  check_host_size(state, from.size());
  if (!state.is_row_major()) {
    const AnyArray packed = allocate(array.backend(), state.type, state.shape, false);
    return waited(copy(array, packed, following(how, upload(packed, from, how, Waiting::No))), waiting);
  }
  const auto kept = waiting == Waiting::Yes ? nullptr : std::make_shared<Bytes>(from.begin(), from.end());
  const auto work = [memory = state.memory, offset = state.offset, from, kept](Engine&) {
    memory->write(offset, kept ? *kept : from);
  };
  return waited(submit_copy(state.backend, how, "upload", {state.memory->id()}, work), waiting);
}

}  // namespace detail
}  // namespace kernscope::v1
