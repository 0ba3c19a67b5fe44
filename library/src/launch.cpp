#include <algorithm>
#include <cstdio>

#include "library/src/call.hpp"
#include "model/backend/time_limit.hpp"
#include "model/languages/translation/translated_from.hpp"
#include "model/support/mapped.hpp"

namespace kernscope::v1::detail {
namespace {

/// A launch, from when its turn comes.
struct Launching {
  Engine& engine;
  std::shared_ptr<Compiled> program;
  const KernelSignature& signature;
  std::string label;
  Launch launch;
  std::vector<PassedArray> arrays;
  std::vector<StagedCopy> staged_copies;

  /// Part of a buffer gets a buffer of its own for the launch: in the emulator so that its ends are checked,
  /// and for OpenCL since a sub-buffer cannot start just anywhere.
  [[nodiscard]] bool is_staged(const PassedArray& array) const {
    if (array.joint_end - array.joint_start == array.memory->bytes()) return false;
    return engine.is_emulator() || (engine.api == Api::OpenCL && array.joint_start != 0);
  }

  static std::shared_ptr<Memory> stage(const PassedArray& array) {
    const std::uint64_t bytes = array.joint_end - array.joint_start;
    const ElementType element = array.memory->type().element;
    const ElementType unit = bytes % element.size() == 0 ? element : ElementType{};
    auto copy = std::make_shared<Memory>(array.memory->engine(), ArrayType{unit, {bytes / unit.size()}});
    copy->copy(0, *array.memory, array.joint_start, bytes);
    return copy;
  }

  Outcome run(const Track& track) {
    for (const StagedCopy& copy : staged_copies) copy.memory->write(0, *copy.host);
    std::vector<std::pair<const PassedArray*, std::shared_ptr<Memory>>> staged;
    for (const PassedArray& array : arrays) {
      const bool is_copy = is_staged(array);
      if (is_copy) {
        const auto twin = std::ranges::find_if(staged, [&](const auto& earlier) {
          return array.overlaps_another && earlier.first->memory == array.memory &&
                 earlier.first->joint_start == array.joint_start;
        });
        staged.emplace_back(&array, twin != staged.end() ? std::shared_ptr(twin->second) : stage(array));
      }
      Memory& memory = is_copy ? *staged.back().second : *array.memory;
      launch.arguments[array.parameter] =
          BufferArgument{memory.handle(), array.offset - (is_copy ? array.joint_start : 0)};
      if (!memory.is_variable())
        engine.device->rename(memory.handle(), signature.parameters[array.parameter].name);
    }
    const TimeLimit limit(engine.control, engine.options.timeout);
    const double start = seconds_now();
    launch.suppressions = &program->suppressions;
    Outcome outcome = engine.device->launch(launch);
    if (engine.options.profile) engine.log.add_launch(label, track, start, outcome);
    for (const auto& [array, copy] : staged) {
      if (array->is_writable)
        array->memory->copy(array->offset, *copy, array->offset - array->joint_start, array->bytes);
    }
    for (const StagedCopy& copy : staged_copies) {
      if (copy.is_written) copy.memory->read(0, *copy.host);
    }
    if (const TranslatedFrom* translated_from = program->source.translated_from.get())
      outcome.findings.insert(outcome.findings.begin(), translated_from->warnings.begin(),
                              translated_from->warnings.end());
    return outcome;
  }

  void operator()(Command& command, const Track& track) {
    Outcome outcome = run(track);
    command.seconds = outcome.run_seconds;
    command.output = std::move(outcome.output);
    if (!engine.options.quiet) std::fwrite(command.output.data(), 1, command.output.size(), stdout);
    for (const core::Finding& finding : outcome.findings) {
      if (finding.kind == FindingKind::Limit)
        throw LimitError("kernel '" + signature.name + "': " + finding.message);
      // A launch that did not finish is never silenced.
      if (!outcome.completed || !program->suppressions.silences(finding))
        command.findings.push_back(to_public(finding, program->writer));
    }
    if (std::ranges::any_of(command.findings, &Finding::is_error)) throw FindingsError(command.findings);
    for (const Finding& warning : command.findings) {
      if (!engine.options.quiet && program->warned.insert(warning.text).second)
        std::fputs(warning.text.c_str(), stderr);
    }
  }
};

}  // namespace

Event submit_call(const KernelState& kernel, Call call) {
  const Submit& how = kernel.settings.how;
  auto ids = mapped(call.arrays, [](const PassedArray& array) { return array.memory->id(); });
  return submit(kernel.backend, how, std::move(ids),
                Launching{*kernel.backend->engine, kernel.program, *kernel.signature,
                          how.label.empty() ? kernel.signature->name : how.label, std::move(call.launch),
                          std::move(call.arrays), std::move(call.staged_copies)});
}

}  // namespace kernscope::v1::detail
