#include "library/session/run/stored_buffers.hpp"

#include <algorithm>

#include "model/launch_file/launch_file.hpp"

namespace kernscope::core {

StoredBuffers buffers_of(PlanRun& run) {
  return {names_of(run.plan().buffers), [&run](const std::string& name) {
            const PlannedBuffer& buffer = *find_named(run.plan().buffers, name);
            Array values = run.read(buffer);
            const std::span<const std::byte> bits = run.written_bits(buffer);
            return BufferContents{std::move(values), {bits.begin(), bits.end()}};
          }};
}

StoredBuffers buffers_of(const RecordedRun& run, const LaunchPlan& plan, std::size_t launches) {
  return {names_of(plan.buffers), [&run, &plan, launches](const std::string& name) {
            const PlannedBuffer& buffer = *find_named(plan.buffers, name);
            return BufferContents{launches == 0 ? initial_contents(buffer) : run.after(launches - 1, buffer)};
          }};
}

StoredBuffers buffers_of(const RecordedRun& run, std::size_t launches) {
  StoredBuffers buffers{.read = [&run, launches](const std::string& name) {
    return BufferContents{run.after(launches - 1, {{name, run.type_of(name)}})};
  }};
  for (const RecordedLaunch& launch : std::span(run.launches).first(launches)) {
    for (const auto& [name, contents] : launch.changed) {
      if (std::ranges::count(buffers.names, name) == 0) buffers.names.push_back(name);
    }
  }
  return buffers;
}

std::optional<LaunchPlan> find_plan(const Recording& recording, const RecordedRun& run) {
  const std::filesystem::path beside = recording.path.parent_path();
  for (const std::filesystem::path& folder : {std::filesystem::path(), beside, beside / ".."}) {
    try {
      LaunchPlan plan = read_launch_file(folder / std::filesystem::path(run.file).filename());
      if (hash_of(plan) == run.hash && plan.launches.size() == run.launches.size()) return plan;
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace kernscope::core
