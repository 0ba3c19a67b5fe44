#include "library/src/snapshot.hpp"

#include <algorithm>

#include "library/src/call.hpp"
#include "model/launch_file/writer.hpp"
#include "model/plan/plan_launch.hpp"

namespace kernscope::v1 {
namespace detail {
namespace {

PlannedBuffer copy_of(Memory& memory, std::string name, ArrayType type, std::uint64_t offset) {
  PlannedBuffer buffer{{std::move(name), std::move(type)}};
  buffer.is_variable = memory.is_variable();
  if (memory.was_used()) copy_contents(buffer, *memory.engine()->device, memory.handle(), offset);
  return buffer;
}

class Snapshot {
 public:
  Snapshot(const KernelState& kernel, const Call& call) : kernel_(kernel), call_(call) {}

  LaunchPlan take() && {
    PlannedLaunch launch = plan_launch(call_.launch, *kernel_.signature);
    for (const auto& [name, memory] : kernel_.program->variables) add_whole(*memory, name);
    for (std::size_t i = 0; i < call_.arrays.size(); ++i)
      launch.arguments[call_.arrays[i].parameter].value = add(call_.arrays[i], *state_of(call_.given[i]));
    plan_.file = kernel_.program->source.path;
    plan_.source = kernel_.program->source;
    plan_.launches.push_back(std::move(launch));
    return std::move(plan_);
  }

 private:
  const std::string& add_whole(Memory& memory, const std::string& name) {
    const auto [entry, is_new] = whole_.try_emplace(&memory, name);
    if (is_new) plan_.buffers.push_back(copy_of(memory, name, memory.type(), 0));
    return entry->second;
  }

  BufferReference add(const PassedArray& array, const ArrayState& given) {
    const std::string name = free_buffer_name(plan_, kernel_.signature->parameters[array.parameter].name);
    if (array.overlaps_another || whole_.contains(array.memory.get()))
      return {add_whole(*array.memory, name), array.offset};
    core::Shape shape = given.shape;
    if (!given.is_row_major()) std::ranges::reverse(shape);
    plan_.buffers.push_back(copy_of(*array.memory, name, to_model(given.type, shape), array.offset));
    return {name};
  }

  const KernelState& kernel_;
  const Call& call_;
  LaunchPlan plan_;
  std::map<const Memory*, std::string> whole_;
};

}  // namespace

LaunchPlan snapshot(const KernelState& kernel) {
  const Call call = prepare_call(kernel, {});
  LaunchPlan plan;
  kernel.backend->engine->call([&] { plan = Snapshot(kernel, call).take(); });
  return plan;
}

}  // namespace detail

void Kernel::save_launch(const std::filesystem::path& launch_file) const {
  const detail::KernelState& kernel = *state_of(*this);
  const LaunchPlan plan = detail::snapshot(kernel);
  detail::translating([&] {
    write_launch_file(launch_file, plan, kernel.program->is_file ? SourceIs::InItsFile : SourceIs::OnlyText);
  });
}

}  // namespace kernscope::v1
