#include "library/src/memory.hpp"

#include <fmt/format.h>

namespace kernscope::v1::detail {
namespace {

std::uint64_t next_id() {
  static std::atomic<std::uint64_t> memories = 0;
  return ++memories;
}

}  // namespace

Memory::Memory(std::shared_ptr<Engine> engine, ArrayType type)
    : engine_(std::move(engine)),
      type_(std::move(type)),
      bytes_(refusing_as<LimitError>("", [&] { return type_.bytes(); })),
      id_(next_id()) {
  const core::DeviceProfile& limits = engine_->limits;
  const DeviceLimits& known = limits.opencl ? *limits.opencl : engine_->limits_for(Api::Cuda);
  if (bytes_ > known.buffer_bytes) throw LimitError(check_buffer_size(bytes_, known).fault);
  engine_->allocated_bytes += bytes_;
}

Memory::Memory(std::shared_ptr<Engine> engine, ArrayType type, BufferHandle variable)
    : engine_(std::move(engine)),
      type_(std::move(type)),
      bytes_(type_.bytes()),
      id_(next_id()),
      is_variable_(true),
      handle_(variable) {}

Memory::~Memory() {
  if (is_variable_) return;
  engine_->allocated_bytes -= bytes_;
  if (!handle_) return;
  engine_->executor->submit_first(
      [&engine = *engine_, handle = *handle_] { engine.device->release(handle); });
}

BufferHandle Memory::handle() {
  if (!handle_) handle_ = engine_->device->create_buffer({fmt::format("array {}", id_), type_});
  return *handle_;
}

void Memory::write(std::uint64_t offset, std::span<const std::byte> data) {
  if (!data.empty()) engine_->device->write(handle(), offset, data);
}

void Memory::read(std::uint64_t offset, std::span<std::byte> data) {
  if (!data.empty()) engine_->device->read(handle(), offset, data);
}

void Memory::copy(std::uint64_t offset, Memory& from, std::uint64_t from_offset, std::uint64_t size) {
  if (size == 0) return;
  const BufferCopy copy{handle(), offset, from.handle(), from_offset, size};
  engine_->device->copy(copy);
}

}  // namespace kernscope::v1::detail
