#include "exec/common/capture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <thread>
#include <utility>

#include "model/launch_file/writer.hpp"
#include "model/plan/plan_launch.hpp"

namespace kernscope::core::exec {
namespace {

using Purpose = SavedLaunch::Purpose;

/// The program waits while this much is not yet replayed, so that the disk does not fill.
constexpr std::uint64_t kMostBytesToReplay = 256 << 20;
/// What a launch's small files take on a disk, however little they hold.
constexpr std::uint64_t kBytesPerLaunch = 16 << 10;

/// A host program's buffer has no type but what the kernel gives it.
ArrayType type_for(const Parameter& parameter, const BufferArgument& argument, std::uint64_t bytes) {
  if (const auto kind = image_kind(parameter.type_name); kind && argument.image)
    return array_type_of(*argument.image, *kind);
  const ElementType declared =
      parameter.kind == ParameterKind::Value ? ElementType{} : parameter.type.value_or(ElementType{});
  for (const ElementType element : {declared, ElementType{declared.scalar}}) {
    if (bytes % element.size() == 0) return {element, {bytes / element.size()}};
  }
  return {{}, {bytes}};
}

/// For a file: a C++ kernel's name has its scope and template arguments.
std::string plain_name(std::string name) {
  name.resize(std::min(name.size(), name.find_first_of("<(", 1)));
  if (const std::size_t scope = name.rfind("::"); scope != std::string::npos) name.erase(0, scope + 2);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return letter < 128 && std::isalnum(letter) == 0; }, '_');
  return name;
}

}  // namespace

Capture::Capture(const ExecFolder& folder, Emulator& emulator, const ProgramLaunch& launch,
                 std::uint64_t number, bool is_checked)
    : folder_(folder), settings_(folder.settings().capture), number_(number), kernel_(launch.kernel.name) {
  const ExecCounters& counters = folder.counters();
  const bool replays = is_checked && folder.settings().replays && !counters.replay_is_over;
  const bool may_debug = folder.settings().debugs && !counters.has_launch_to_debug;
  if (is_chosen() || replays || (is_checked && (may_debug || settings_.findings)))
    read_inputs(emulator, launch);
  if (is_chosen()) capture();
  if (replays) pass_on_for_replay();
}

bool Capture::is_chosen() const {
  if (settings_.folder.empty()) return false;
  return (settings_.kernels.empty() && settings_.launches.empty() && !settings_.findings) ||
         std::ranges::count(settings_.kernels, kernel_) != 0 ||
         std::ranges::count(settings_.launches, number_) != 0;
}

void Capture::add_buffer(Emulator& emulator, BufferHandle handle, PlannedBuffer buffer) {
  if (HostAccess(emulator).holds_pointers(handle))
    obstacle_ = fmt::format("'{}' holds pointers, which mean nothing to another run", buffer.name);
  bytes_ += copy_contents(buffer, emulator, handle);
  plan_.buffers.push_back(std::move(buffer));
}

void Capture::read_inputs(Emulator& emulator, const ProgramLaunch& launch) {
  plan_.source = launch.source;
  obstacle_ = launch.obstacle;
  bytes_ = kBytesPerLaunch + launch.source.text.size();
  for (const BufferDescription& variable : HostAccess(emulator).variables_of(launch.launch.program)) {
    const BufferHandle handle = emulator.find_variable(launch.launch.program, variable);
    add_buffer(emulator, handle, {variable});
    plan_.buffers.back().is_variable = true;
    emulator.release(handle);
  }
  std::map<BufferHandle, std::string> names;
  const auto name = [&](const Parameter& parameter, const BufferArgument& pointer, BufferHandle handle) {
    const auto [entry, is_new] = names.try_emplace(handle);
    if (is_new) {
      entry->second = free_buffer_name(plan_, parameter.name);
      const ArrayType type = type_for(parameter, pointer, HostAccess(emulator).contents(handle).size());
      add_buffer(emulator, handle, {{entry->second, type, launch.buffers.at(handle)}});
    }
    BufferReference reference{entry->second, pointer.offset};
    if (const auto& image = pointer.image) reference.image = {image->format.order, image->format.normalized};
    return reference;
  };
  plan_.launches.push_back(plan_launch(launch.launch, launch.kernel, name));
}

void Capture::save(Purpose purpose, const std::filesystem::path& folder, std::string obstacle) {
  SavedLaunch saved{purpose, number_, kernel_,
                    "",      bytes_,  obstacle_.empty() ? std::move(obstacle) : obstacle_};
  if (saved.obstacle.empty()) {
    const auto file = folder / fmt::format("{:04}-{:.100}.toml", number_, plain_name(kernel_));
    try {
      write_launch_file(file, plan_, SourceIs::CopiedWithIncludes);
      saved.file = file;
    } catch (const InputError& error) {
      saved.obstacle = error.what();
    }
  }
  saved_.push_back(std::move(saved));
}

void Capture::capture() {
  if (std::exchange(is_captured_, true)) return;
  std::atomic<std::uint64_t>& total = folder_.counters().captured_bytes;
  const bool fits = (total += bytes_) <= settings_.most_bytes;
  save(Purpose::Capture, settings_.folder, fits ? "" : "the captures would be larger than --capture-limit");
  if (saved_.back().file.empty()) total -= bytes_;
}

void Capture::pass_on_for_replay() {
  ExecCounters& counters = folder_.counters();
  while (counters.bytes_to_replay > kMostBytesToReplay && !counters.replay_is_over) {
    if (::kill(counters.owner, 0) != 0) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  counters.bytes_to_replay += bytes_;
  const bool has_variables = api_of(plan_.source.path) == Api::OpenCL &&
                             std::ranges::any_of(plan_.buffers, &PlannedBuffer::is_variable);
  save(Purpose::Replay, folder_.path() / "replay",
       has_variables ? "its program has variables, which cannot be set on a device" : "");
}

void Capture::save_for(Severity severity) {
  if (settings_.findings) capture();
  if (severity == Severity::Error && folder_.settings().debugs && !plan_.launches.empty() &&
      !folder_.counters().has_launch_to_debug.exchange(true)) {
    save(Purpose::Debug, folder_.path() / "debug");
  }
}

}  // namespace kernscope::core::exec
