#include <fmt/format.h>

#include <algorithm>

#include "exec/common/session.hpp"
#include "exec/opencl/command.hpp"
#include "exec/opencl/device.hpp"
#include "exec/opencl/dispatch.hpp"
#include "exec/opencl/kernel.hpp"
#include "model/backend/launch_needs.hpp"
#include "model/plan/bind_arguments.hpp"

namespace kernscope::core::exec::opencl {
namespace {

Rect range_in_root(const Memory& memory) { return Rect::range(memory.offset_in_root(), memory.size); }

/// A buffer has no name or type but what a kernel gives it.
void name_after(const Parameter& parameter, Memory& memory) {
  if (memory.parent) return;
  memory.tracked.array.name = parameter.name;
  memory.tracked.array.element_size =
      memory.image ? memory.image->view.format.pixel().size() : std::max<std::uint64_t>(parameter.size, 1);
}

/// The arguments as they stood when the launch was enqueued.
class EnqueuedLaunch {
 public:
  EnqueuedLaunch(std::shared_ptr<KernelObject> kernel, const Geometry& geometry)
      : kernel_(std::move(kernel)),
        request_{kernel_->program->whole,
                 kernel_->signature,
                 {kernel_->program->executable().handle, kernel_->signature.name, geometry}} {
    for (const std::optional<KernelArgument>& argument : kernel_->arguments) {
      const auto refuse = [&](cl_int status, std::string_view reason, std::vector<Note> notes) {
        const Parameter& parameter = kernel_->signature.parameters[memories_.size()];
        return Refusal(status,
                       fmt::format("parameter '{}' of kernel '{}' {}", declaration_of(parameter),
                                   kernel_->signature.name, reason),
                       Blame::Error, std::move(notes));
      };
      if (!argument) throw refuse(CL_INVALID_KERNEL_ARGS, "has no argument", {});
      if (argument->memory_id != nullptr && argument->memory.expired())
        throw refuse(CL_INVALID_KERNEL_ARGS, "is a memory object that has been released",
                     history_of(argument->memory_id));
      memories_.push_back(argument->memory.lock());
      request_.launch.arguments.push_back(argument->value);
    }
  }

  void require_within_limits() const {
    // Until the launch runs, a parameter's index stands for its buffer.
    Launch launch = request_.launch;
    for (size_t i = 0; i < memories_.size(); ++i) {
      if (memories_[i]) std::get<BufferArgument>(launch.arguments[i]).buffer = BufferHandle{i};
    }
    const LaunchNeeds needs = needs_of(launch, request_.kernel, [this](BufferHandle index) {
      return memories_[static_cast<size_t>(index)]->size;
    });
    const auto faults = broken_limits(needs, request_.kernel, device_limits());
    if (faults.empty()) return;
    throw Refusal(status_of_broken_limit(),
                  fmt::format("kernel '{}': {}", request_.kernel.name, fmt::join(faults, "; ")));
  }

  void operator()(exec::Command& command) {
    request_.caller = command.origin.caller;
    command.origin.kernel = request_.kernel.name;
    Emulator& emulator = session().emulator();
    std::map<Memory*, std::pair<BufferHandle, const Parameter*>> lent;
    for (size_t i = 0; i < memories_.size(); ++i) {
      Memory* memory = memories_[i].get();
      if (memory == nullptr) continue;
      const auto [entry, is_new] = lent.try_emplace(memory);
      auto& [buffer, parameter] = entry->second;
      if (is_new) {
        buffer = memory->lend_to_kernel();
        parameter = &request_.kernel.parameters[i];
        emulator.rename(buffer, parameter->name);
        request_.buffers[buffer] = memory->access();
        name_after(*parameter, *memory);
        if (memory->root().tracked.area) request_.how.touches = emulator::WantedTouches::All;
      }
      std::get<BufferArgument>(request_.launch.arguments[i]).buffer = buffer;
    }
    emulator::LaunchResult result = session().run(request_);
    record_launch(command, std::move(result.touches),
                  [&](emulator::DeviceAddress address) -> std::pair<TrackedMemory*, std::uint64_t> {
                    for (const auto& [memory, loan] : lent) {
                      if (session().host().address_of(loan.first) == address)
                        return {&memory->root().tracked, memory->offset_in_root()};
                    }
                    TrackedMemory& variable = kernel_->program->variables[address];
                    variable.array = session().host().declaration_at(address);
                    return {&variable, 0};
                  });
    const auto usage_of = [&](BufferHandle buffer) {
      return result.usage_of(session().host().address_of(buffer));
    };
    for (const auto& [memory, loan] : lent) {
      const emulator::Usage use = usage_of(loan.first);
      check_mappings(*memory, *loan.second, use);
      if (!use.written) continue;
      for (const auto& [other, other_loan] : lent) {
        const emulator::Usage other_use = usage_of(other_loan.first);
        if (other != memory && (other_use.read || other_use.written))
          check_apart(*memory, *loan.second, *other, *other_loan.second);
      }
      memory->take_back_changed();
    }
    if (!result.completed) throw Refusal(CL_OUT_OF_RESOURCES, "the launch was stopped");
  }

 private:
  [[nodiscard]] cl_int status_of_broken_limit() const {
    const Geometry& geometry = request_.launch.geometry;
    const std::optional<Size3>& required = request_.kernel.required_local_size;
    const Size3 local = geometry.local.value_or(required.value_or(Size3{1, 1, 1}));
    const auto divides = [](std::uint64_t part, std::uint64_t whole) {
      return part != 0 && whole % part == 0;
    };
    if (!std::ranges::equal(local, device_limits().max_local_size, std::less_equal()))
      return CL_INVALID_WORK_ITEM_SIZE;
    const bool is_valid = std::ranges::equal(local, geometry.global, divides) &&
                          required.value_or(local) == local &&
                          volume(local) <= device_limits().max_group_size;
    return is_valid ? CL_OUT_OF_RESOURCES : CL_INVALID_WORK_GROUP_SIZE;
  }

  /// Each object has bytes of its own while the kernel runs, so a device may well give other results.
  void check_apart(Memory& written, const Parameter& writing, Memory& other,
                   const Parameter& using_other) const {
    if (&written.root() != &other.root() || !overlap(range_in_root(written), range_in_root(other))) return;
    session().report(
        {.kind = FindingKind::ApiMisuse,
         .severity = Severity::Warning,
         .message = fmt::format("kernel '{}' writes '{}' and also uses '{}', another memory object over "
                                "the same bytes; OpenCL leaves the result undefined",
                                request_.kernel.name, writing.name, using_other.name),
         .where = request_.caller.place(),
         .kernel = request_.kernel.name});
  }

  /// OpenCL forbids this for the whole object, however little of it is mapped.
  void check_mappings(Memory& memory, const Parameter& parameter, const emulator::Usage& use) const {
    for (const Mapping& mapping : memory.root().mappings) {
      if (!*mapping.has_begun || !(use.written || (use.read && mapping.writes))) continue;
      if (!overlap(mapping.rect, range_in_root(memory))) continue;
      session().report({.kind = FindingKind::ApiMisuse,
                        .message = fmt::format("kernel '{}' {} '{}' while the host has it mapped for {}",
                                               request_.kernel.name, use.written ? "writes" : "reads",
                                               parameter.name, mapping.writes ? "writing" : "reading"),
                        .where = request_.caller.place(),
                        .kernel = request_.kernel.name,
                        .related = {{mapping.caller.place(), "it was mapped here"}}});
    }
  }

  std::shared_ptr<KernelObject> kernel_;
  ProgramLaunch request_;
  std::vector<std::shared_ptr<Memory>> memories_;  ///< For each parameter.
};

void submit(const Command& command, cl_command_type type, std::shared_ptr<KernelObject> kernel,
            const Geometry& geometry) {
  EnqueuedLaunch launch(std::move(kernel), geometry);
  // An empty range is allowed from OpenCL 2.1 on.
  if (volume(geometry.global) == 0) {
    command.submit(type, CL_FALSE);
    return;
  }
  launch.require_within_limits();
  command.submit(type, CL_FALSE, std::move(launch));
}

void enqueue_range(const Command& command, cl_kernel id, cl_uint rank, const size_t* offset,
                   const size_t* global, const size_t* local) {
  const auto kernel = command.find<KernelObject>(id);
  require(rank >= 1 && rank <= device_limits().max_rank, CL_INVALID_WORK_DIMENSION,
          "the range has {} axes, but the device allows 1 to {}", rank, device_limits().max_rank);
  Geometry geometry{.rank = rank, .global = {global != nullptr ? 1U : 0U, 1, 1}};
  if (global != nullptr) std::copy_n(global, rank, geometry.global.begin());
  if (offset != nullptr) std::copy_n(offset, rank, geometry.offset.begin());
  if (local != nullptr) std::copy_n(local, rank, geometry.local.emplace(Size3{1, 1, 1}).begin());
  for (cl_uint axis = 0; axis < rank; ++axis) {
    require(geometry.offset[axis] <= SIZE_MAX - geometry.global[axis], CL_INVALID_GLOBAL_OFFSET,
            "the offset and the size on axis {} add up to more than a size_t holds", axis);
  }
  submit(command, CL_COMMAND_NDRANGE_KERNEL, kernel, geometry);
}

void enqueue_task(const Command& command, cl_kernel id) {
  submit(command, CL_COMMAND_TASK, command.find<KernelObject>(id), {.local = Size3{1, 1, 1}});
}

}  // namespace

void serve_launches(cl_icd_dispatch& table) {
  KERNSCOPE_SERVE(clEnqueueNDRangeKernel, kEnqueue<enqueue_range>);
  KERNSCOPE_SERVE(clEnqueueTask, kEnqueue<enqueue_task>);
}

}  // namespace kernscope::core::exec::opencl
