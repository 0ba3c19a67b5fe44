#include "exec/cuda/launch_arguments.hpp"

#include "exec/common/host_pages.hpp"
#include "model/plan/bind_arguments.hpp"

namespace kernscope::core::exec::cuda {
namespace {

// The keys of `extra`.
constexpr Address kBlockPointer = 1;
constexpr Address kBlockSize = 2;

std::span<const std::byte> block_in(void** extra) {
  const std::byte* start = nullptr;
  const std::size_t* size = nullptr;
  for (; *extra != nullptr; extra += 2) {
    const Address key = address_of(extra[0]);
    require(key == kBlockPointer || key == kBlockSize, kInvalidValue, "key {} in 'extra' is not known", key);
    if (key == kBlockPointer) start = static_cast<const std::byte*>(extra[1]);
    if (key == kBlockSize) size = static_cast<const std::size_t*>(extra[1]);
  }
  return start != nullptr && size != nullptr ? std::span(start, *size) : std::span<const std::byte>();
}

}  // namespace

LaunchArguments::LaunchArguments(const Function& function, void** parameters, void** extra) {
  const KernelSignature& kernel = *function.kernel;
  require(parameters == nullptr || extra == nullptr, kInvalidValue, "the arguments are given in both forms");
  if (kernel.parameters.empty()) return;
  require(parameters != nullptr || extra != nullptr, kInvalidValue, "kernel '{}' is given no arguments",
          kernel.name);
  if (parameters != nullptr) {
    for (const Parameter& parameter : kernel.parameters) {
      require(*parameters != nullptr, kInvalidValue, "the pointer to the argument for '{}' is null",
              parameter.name);
      add(parameter, static_cast<const std::byte*>(*parameters++));
    }
    return;
  }
  // A struct of the arguments may end in padding.
  const std::span<const std::byte> block = block_in(extra);
  require(block.size() >= kernel.parameter_bytes &&
              block.size() < kernel.parameter_bytes + alignof(std::max_align_t),
          block.size() < kernel.parameter_bytes ? kInvalidValue : kLaunchOutOfResources,
          "kernel '{}' takes {} bytes of arguments, but is given {}", kernel.name, kernel.parameter_bytes,
          block.size());
  for (const std::uint64_t offset : function.module->parameter_offsets.at(kernel.symbol))
    add(kernel.parameters[values_.size()], &block[offset]);
}

std::optional<BufferArgument> LaunchArguments::as_pointer(Address address, const Parameter& parameter) {
  const Allocation* near = allocation_near(address);
  if (near == nullptr) other_words_.emplace_back(parameter.name, address);
  if (near != nullptr && std::ranges::count(allocations_, near) == 0) allocations_.push_back(near);
  if (near == nullptr || near->is_freed() || address - near->address > near->size) return std::nullopt;
  return BufferArgument{near->buffer, address - near->address};
}

void LaunchArguments::add(const Parameter& parameter, const std::byte* bytes) {
  ValueArgument value{Bytes(bytes, bytes + size_of(parameter))};
  for (std::uint64_t at = 0; at + sizeof(Address) <= value.bytes.size(); at += sizeof(Address)) {
    Address word = 0;
    std::memcpy(&word, bytes + at, sizeof word);
    if (const auto pointer = as_pointer(word, parameter)) value.pointers.push_back({at, *pointer});
  }
  if (takes_buffer(parameter) && !value.pointers.empty()) {
    values_.emplace_back(value.pointers.front().target);
  } else {
    values_.emplace_back(std::move(value));
  }
}

std::map<BufferHandle, BufferAccess> LaunchArguments::buffers() const {
  std::map<BufferHandle, BufferAccess> buffers;
  for (const Allocation* allocation : allocations_) buffers[allocation->buffer] = BufferAccess::ReadWrite;
  return buffers;
}

void LaunchArguments::expose_all() const {
  for (const Allocation* allocation : allocations_) expose(*allocation);
}

void LaunchArguments::explain(Finding& finding) const {
  const bool is_invalid = finding.kind == FindingKind::InvalidPointer;
  for (const Allocation* allocation : allocations_) {
    if ((finding.access && finding.access->buffer == allocation->name) ||
        (is_invalid && allocation->is_freed()))
      std::ranges::copy(allocation->history(), std::back_inserter(finding.related));
  }
  for (const auto& [parameter, word] : other_words_) {
    if (is_invalid && is_mapped(word)) {
      finding.related.push_back(
          {{},
           fmt::format("'{}' is given a host pointer, {:#x}; kernels need device, managed or pinned memory",
                       parameter, word)});
    }
  }
}

}  // namespace kernscope::core::exec::cuda
