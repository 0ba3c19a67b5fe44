#include "library/plan_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "library/backends.hpp"
#include "library/diff.hpp"
#include "model/bind_arguments.hpp"
#include "model/build_options.hpp"
#include "model/language.hpp"
#include "model/npy.hpp"
#include "model/stopwatch.hpp"
#include "model/text.hpp"

namespace kernscope {
namespace {

constexpr std::uint64_t kFillBytes = 1 << 20;

bool has_unresolved_value(const KernelSignature& kernel) {
  return std::ranges::any_of(kernel.parameters, [](const Parameter& parameter) {
    return parameter.kind == ParameterKind::Value && parameter.size == 0;
  });
}

bool are_twins(const KernelSignature& a, const KernelSignature& b) {
  if (a.api == Api::Cuda) return a.symbol == b.symbol && a.parameters.size() == b.parameters.size();
  return names_of(a.parameters) == names_of(b.parameters);
}

/// OpenCL drivers report a parameter's typedef by name only, and PTX has neither the source's names nor its
/// types. Our own front end knows them.
void resolve_parameters(std::vector<KernelSignature>& kernels, const ProgramSource& source) {
  if (language_of(source.path) != Language::CudaCpp && std::ranges::none_of(kernels, has_unresolved_value))
    return;
  std::vector<KernelSignature> resolved;
  try {
    resolved = read_signatures(source);
  } catch (const InputError&) {
    return;  // It uses something of that device's. Values with their types given still work.
  }
  for (KernelSignature& kernel : kernels) {
    const KernelSignature* twin = find_named(resolved, kernel.name);
    if (twin != nullptr && are_twins(*twin, kernel)) kernel.parameters = twin->parameters;
  }
}

}  // namespace

PlanRun::PlanRun(const LaunchPlan& plan, std::unique_ptr<Backend> backend, Suppressions suppressions)
    : plan_(plan),
      backend_(std::move(backend)),
      suppressions_(std::move(suppressions)),
      device_name_(backend_->device().name),
      queue_(backend_->create_queue()) {
  build();
  for (const PlannedBuffer& buffer : plan.buffers) {
    buffers_[buffer.name] = blame(buffer.where, [&] {
      return buffer.is_variable ? backend_->find_variable(program_.handle, buffer)
                                : backend_->create_buffer(buffer);
    });
  }
  for (const PlannedLaunch& launch : plan.launches) {
    const KernelSignature* kernel = blame(launch.kernel_where, [&] {
      return &find_kernel(program_.kernels, launch.kernel, api_of(plan.source.path));
    });
    BoundArguments bound = bind_arguments(launch, *kernel, plan, buffers_);
    launches_.push_back(
        {program_.handle, kernel->name, launch.geometry, std::move(bound.arguments), launch.shared_bytes});
    std::ranges::move(bound.warnings, std::back_inserter(warnings_));
  }
}

void PlanRun::build() {
  blame(plan_.options_where, [&] { check_build_options(plan_.source); });
  const Stopwatch clock;
  program_ = backend_->build(plan_.source);
  if (device_name_ != "emulator") resolve_parameters(program_.kernels, plan_.source);
  build_seconds_ = clock.seconds();
}

void PlanRun::fill(const PlannedBuffer& buffer, const Contents& contents) {
  const std::uint64_t size = buffer.type.bytes();
  Bytes staging(std::min(size, kFillBytes));
  for (std::uint64_t offset = 0; offset < size; offset += kFillBytes) {
    const auto piece = std::span(staging).first(std::min(kFillBytes, size - offset));
    generate(contents, buffer.type.element.scalar, offset, piece);
    backend_->wait(backend_->write(queue_, buffers_.at(buffer.name), offset, piece));
  }
}

void PlanRun::add(Finding finding, Report& report) {
  std::vector<Finding>& list = suppressions_.silences(finding) ? report.silenced : report.findings;
  add_finding(list, std::move(finding));
}

bool PlanRun::run_launch(std::size_t index, Report& report, const Observer& observer) {
  const PlannedLaunch& planned = plan_.launches[index];
  const Launch& launch = launches_[index];
  LaunchSummary summary{launch.kernel, device_name_, launch.geometry, std::exchange(build_seconds_, 0)};
  summary.api = api_of(plan_.source.path);
  bool completed = true;
  for (std::uint64_t repeat = 0; repeat < planned.repeat && completed; ++repeat) {
    if (observer) observer(index, repeat);
    Outcome outcome = blame(planned.where, [&] { return backend_->wait(backend_->launch(queue_, launch)); });
    if (outcome.local_size) summary.geometry.local = outcome.local_size;
    summary.compile_seconds += outcome.compile_seconds;
    summary.run_seconds += outcome.run_seconds;
    summary.output += outcome.output;
    for (Finding& finding : outcome.findings) {
      if (finding.where.file.empty()) finding.where = planned.where;
      add(std::move(finding), report);
    }
    completed = outcome.completed;
  }
  report.launches.push_back(std::move(summary));
  return completed;
}

bool PlanRun::run(Report& report, const Observer& observer) {
  for (const Finding& warning : warnings_) add(warning, report);
  for (const PlannedBuffer& buffer : plan_.buffers) {
    if (buffer.contents) fill(buffer, *buffer.contents);
  }
  for (std::size_t index = 0; index < launches_.size(); ++index) {
    if (!run_launch(index, report, observer)) return false;
  }
  return true;
}

Array PlanRun::read(const PlannedBuffer& buffer) {
  Array array{buffer.type, Bytes(buffer.type.bytes())};
  backend_->wait(backend_->read(queue_, buffers_.at(buffer.name), 0, array.data));
  return array;
}

void PlanRun::check_expectations(Report& report) {
  for (const Expectation& expectation : plan_.expectations) {
    const PlannedBuffer& buffer = *find_named(plan_.buffers, expectation.buffer);
    const Array got = read(buffer);
    Array expected{buffer.type, Bytes(got.data.size())};
    generate(expectation.contents, buffer.type.element.scalar, 0, expected.data);
    const BufferComparison comparison{plan_.file, buffer.name, expectation.tolerance,
                                      compare(got, expected, expectation.tolerance)};
    if (comparison.result.differing == 0) continue;
    add(describe_mismatch(comparison, {got, ""}, {expected, ""}, expectation.where), report);
  }
}

void PlanRun::save(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw InputError(fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
  for (const PlannedBuffer& buffer : plan_.buffers) write_npy(folder / (buffer.name + ".npy"), read(buffer));
}

}  // namespace kernscope
