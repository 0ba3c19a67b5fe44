#include "library/session/run/plan_limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "library/session/run/backends.hpp"
#include "library/session/run/bound_plan.hpp"
#include "library/session/run/named_devices.hpp"
#include "model/backend/launch_needs.hpp"
#include "model/languages/translate.hpp"
#include "model/limits/local_size.hpp"
#include "model/plan/bind_arguments.hpp"
#include "model/source/build_options.hpp"

namespace kernscope::core {
namespace {

class PlanLimits {
 public:
  PlanLimits(const LaunchPlan& plan, const BackendOptions& options, Report& report)
      : given_(plan), api_(api_of(plan.source.path)), options_(options), report_(report) {}

  void check(const std::string& device) {
    if (device == "all") {
      check_all();
    } else if (is_backend_name(device) && api_of_backend(device)) {
      check_live(device);
    } else {
      check_profile(find_profile(device));
    }
  }

 private:
  [[nodiscard]] const LaunchPlan& plan() const { return fitted_ ? *fitted_ : given_; }

  void fit_to(const DeviceLimits& limits) {
    fitted_ = fitted_to(given_, limits);
    if (given_.source.translated_from) own_program_.reset();
  }

  /// The kernels as our own front end sees them.
  const BuiltProgram& own_program() {
    if (!own_program_) {
      blame(plan().options_where, [&] { check_build_options(plan().source); });
      own_program_ = {.kernels = read_signatures(plan().source)};
    }
    return *own_program_;
  }

  void check_all() {
    for (const DeviceInfo& device : list_devices(api_, options_.route).devices) check_live(device.name);
    const ProfileList list = list_profiles();
    for (const std::string& problem : list.problems) report_.failures.push_back({{}, problem});
    for (const DeviceProfile& profile : list.profiles) {
      if (profile.limits_for(api_)) check_profile(profile);
    }
  }

  void check_profile(const DeviceProfile& profile) {
    const DeviceLimits limits = limits_for(profile, api_);
    fit_to(limits);
    check_launches(profile.name, limits, own_program());
  }

  void check_live(const std::string& name) {
    const auto backend = open_backend(name, options_);
    const DeviceInfo device = backend->device();
    fit_to(device.limits);
    BuiltProgram program;
    try {
      program = build_plan(plan(), *backend);
    } catch (const CompileError&) {
      // Drivers do not compile a kernel whose variables are too large.
      if (check_launches(device.name, device.limits, own_program())) throw;
      return;
    }
    if (api_ == Api::OpenCL) add_constants(program);
    check_launches(device.name, device.limits, program);
  }

  /// OpenCL has no query for them.
  void add_constants(BuiltProgram& program) {
    try {
      for (const KernelSignature& twin : own_program().kernels) {
        if (KernelSignature* kernel = find_named(program.kernels, twin.name))
          kernel->constant_bytes = twin.constant_bytes;
      }
    } catch (const InputError&) {
      return;  // It uses something of that device's, whose compiler has accepted the constants.
    }
  }

  /// Returns whether all fit.
  bool check_launches(const std::string& device, const DeviceLimits& limits, const BuiltProgram& program) {
    bool all_fit = true;
    for (std::size_t index = 0; index < plan().launches.size(); ++index) {
      const PlannedLaunch& planned = plan().launches[index];
      const KernelSignature& kernel = kernel_of(planned, plan(), program.kernels);
      LaunchSummary launch{.kernel = kernel.name,
                           .device = device,
                           .geometry = planned.geometry,
                           .api = api_,
                           .local_size_chosen = !planned.geometry.local};
      launch.geometry.local = choose_local_size(planned.geometry, kernel, limits);
      report_.limits.push_back(
          {plan().file, index, launch, check_launch_limits(plan(), planned, kernel, limits)});
      const std::vector<std::string> faults = faults_in(report_.limits.back().checks);
      if (faults.empty()) continue;
      all_fit = false;
      report_.findings.push_back(limit_finding(launch.kernel, faults, planned.where));
      report_.findings.back().message.insert(0, fmt::format("on {}, ", device));
    }
    return all_fit;
  }

  const LaunchPlan& given_;
  std::optional<LaunchPlan> fitted_;
  Api api_;
  const BackendOptions& options_;
  Report& report_;

  std::optional<BuiltProgram> own_program_;
};

}  // namespace

std::vector<LimitCheck> check_launch_limits(const LaunchPlan& plan, const PlannedLaunch& launch,
                                            const KernelSignature& kernel, const DeviceLimits& limits) {
  std::map<std::string, BufferHandle> handles;
  for (std::size_t i = 0; i < plan.buffers.size(); ++i) handles[plan.buffers[i].name] = BufferHandle{i};
  const Launch bound{{},
                     kernel.name,
                     launch.geometry,
                     bind_arguments(launch, kernel, plan, handles).arguments,
                     launch.shared_bytes};
  LaunchNeeds needs = needs_of(bound, kernel, [&](BufferHandle handle) {
    return plan.buffers[static_cast<std::size_t>(handle)].type.bytes();
  });
  // Every buffer is made, whether or not this launch takes it.
  for (const PlannedBuffer& buffer : plan.buffers)
    needs.largest_buffer = std::max(needs.largest_buffer, buffer.type.bytes());
  return check_limits(needs, kernel, limits);
}

void check_plan_limits(const LaunchPlan& plan, const std::vector<std::string>& devices,
                       const BackendOptions& options, Report& report) {
  PlanLimits limits(plan, options, report);
  for (const std::string& device : devices) limits.check(device);
}

}  // namespace kernscope::core
