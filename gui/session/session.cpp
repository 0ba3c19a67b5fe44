#include "gui/session/session.hpp"

#include <QTimer>
#include <algorithm>

#include "gui/widgets/text.hpp"
#include "library/session/run/backends.hpp"
#include "library/session/run/named_devices.hpp"
#include "model/launch_file/launch_file.hpp"
#include "model/report/attempt.hpp"

namespace kernscope::core::gui {
namespace {

/// A kernel may print faster than a window can show.
constexpr std::size_t kMostWaitingOutput = 1 << 18;

void restore(debug::Debugger& debugger, const std::vector<debug::Breakpoint>& breakpoints,
             std::vector<CompilerMessage>& messages) {
  for (const debug::Breakpoint& old : breakpoints) {
    try {
      debugger.enable_breakpoint(debugger.add_breakpoint(old).id, old.is_enabled);
    } catch (const InputError& error) {
      messages.push_back(
          {old.where, Severity::Warning, std::string("a breakpoint was dropped: ") + error.what()});
    }
  }
}

std::shared_ptr<const Program> describe(const Inspection& inspection) {
  auto program = std::make_shared<Program>(Program{
      inspection.session().plan(), inspection.debugger().launches(), {}, inspection.debugger().files()});
  for (std::size_t launch = 0; launch < program->launches.size(); ++launch)
    program->kernels.push_back(inspection.session().kernel_of(launch));
  return program;
}

}  // namespace

QString failure_text(const Failure& failure) {
  const QString place = failure.where.file.empty() ? "" : short_place(failure.where) + ": ";
  return place +
         shown(failure.message + (failure.log.empty() ? "" : "\n" + std::string(trimmed(failure.log))));
}

Session::Session() {
  const auto find = [this]() -> Worker::Reply {
    const std::vector<DeviceInfo> devices = list_devices().devices;
    std::vector<DeviceProfile> profiles(devices.size());
    std::ranges::transform(devices, profiles.begin(), profile_of);
    std::ranges::copy(list_profiles().profiles, std::back_inserter(profiles));
    return [this, devices, profiles] {
      devices_ = devices;
      profiles_ = profiles;
      Q_EMIT devices_changed();
    };
  };
  device_finder_.post(find, [this](const Failure& failure) { complain(failure); });
}

const debug::LaunchInfo* Session::launch() const {
  return program_ ? &program_->launches[snapshot_.run.launch] : nullptr;
}

std::optional<double> Session::progress() const {
  const RunControl& control = (debugger_.is_busy() ? debugger_ : background_).control;
  const std::uint64_t total = control.groups_total;
  const std::uint64_t done = control.groups_done;
  return done == 0 || done >= total ? std::nullopt
                                    : std::optional(static_cast<double>(done) / static_cast<double>(total));
}

void Session::complain(const Failure& failure) { Q_EMIT failed(failure_text(failure)); }

void Session::print(std::string_view text) {
  const std::scoped_lock lock(output_mutex_);
  const bool is_announced = !output_.empty();
  output_ += text;
  if (output_.size() > 2 * kMostWaitingOutput)
    output_.replace(0, output_.size() - kMostWaitingOutput, "[some output is left out]\n");
  if (is_announced) return;
  QMetaObject::invokeMethod(this, [this] {
    constexpr int kPauseMilliseconds = 30;
    QTimer::singleShot(kPauseMilliseconds, this, &Session::hand_on_output);
  });
}

void Session::hand_on_output() {
  std::unique_lock lock(output_mutex_);
  const std::string text = std::exchange(output_, {});
  lock.unlock();
  if (!text.empty()) Q_EMIT printed(shown(text));
}

void Session::close_program() {
  debugger_.abandon();
  background_.abandon();
  running_.reset();
  program_.reset();
  snapshot_ = {};
  messages_.clear();
  subscription_.frame = 0;
}

void Session::open(const std::string& file) {
  close_program();
  std::error_code ignored;
  file_ = std::filesystem::absolute(file, ignored).lexically_normal();
  inline_launch_.reset();
  edits_.clear();
  line_breakpoints_.clear();
  subscription_ = {};
  buffer_.reset();
  Q_EMIT opened();
  reload();
}

void Session::launch_kernel(const InlineLaunch& launch) {
  inline_launch_ = launch;
  edits_.clear();
  reload();
}

void Session::reload() {
  close_program();
  Q_EMIT loaded();
  Q_EMIT updated(true);
  if (is_kernel_source(file_) && !inline_launch_) {
    debugger_.post(
        [this] {
          inspection_.reset();
          return Worker::Reply();
        },
        {});
    Q_EMIT launch_wanted();
    return;
  }
  activity_ = "Compiling";
  const auto load = [this, file = file_, launch = inline_launch_, edits = edits_,
                     breakpoints = line_breakpoints_] {
    inspection_.reset();
    LaunchPlan plan = launch ? make_plan(file, *launch) : read_launch_file(file);
    for (const auto& [index, edit] : edits)
      plan.launches.at(index) = with_fields(plan.launches.at(index), edit.first, edit.second);
    inspection_ = std::make_unique<Inspection>(std::move(plan), BackendOptions{.control = &debugger_.control},
                                               [this](std::string_view text) { print(text); });
    std::vector<CompilerMessage> messages = messages_in(inspection_->session().build_log());
    restore(inspection_->debugger(), breakpoints, messages);
    return [this, messages, program = describe(*inspection_), snapshot = inspection_->snapshot({})] {
      program_ = program;
      messages_ = messages;
      snapshot_ = snapshot;
      Q_EMIT loaded();
      show(snapshot, true);
      if (!subscription_.watches.empty()) subscribe([](Subscription&) {});
    };
  };
  debugger_.post(load, [this](const Failure& failure) { fail_to_load(failure); });
}

void Session::fail_to_load(const Failure& failure) {
  messages_ = messages_in(failure.log);
  const bool is_explained = !messages_.empty();
  if (!is_explained && failure.where.line != 0)
    messages_.push_back({failure.where, Severity::Error, failure.message});
  Q_EMIT loaded();
  Q_EMIT updated(false);
  Q_EMIT failed(is_explained ? QFileInfo(shown(failure.message)).fileName() + "." : failure_text(failure));
  if (!messages_.empty()) Q_EMIT place_wanted(messages_.front().where);
}

void Session::edit_launch(std::size_t launch, const LaunchFields& fields) {
  edits_[launch] = {program_->kernels.at(launch), fields};
  reload();
}

void Session::revert_launches() {
  edits_.clear();
  reload();
}

void Session::forget_edits_of(const std::string& file) {
  if (std::error_code ignored; !inline_launch_ && std::filesystem::equivalent(file, file_, ignored))
    edits_.clear();
}

void Session::note_saved(const std::string& file, const std::map<unsigned, unsigned>& new_lines) {
  forget_edits_of(file);
  std::error_code ignored;
  std::erase_if(line_breakpoints_, [&](const debug::Breakpoint& old) {
    return std::filesystem::equivalent(file, old.where.file, ignored) && !new_lines.contains(old.where.line);
  });
  for (debug::Breakpoint& old : line_breakpoints_) {
    if (std::filesystem::equivalent(file, old.where.file, ignored))
      old.where.line = new_lines.at(old.where.line);
  }
}

void Session::show(const Snapshot& snapshot, bool has_moved) {
  snapshot_ = snapshot;
  if (has_moved) subscription_.frame = 0;
  line_breakpoints_ = snapshot.breakpoints;
  std::erase_if(line_breakpoints_, [](const debug::Breakpoint& breakpoint) {
    return breakpoint.trigger != debug::Trigger::Line;
  });
  hand_on_output();
  Q_EMIT updated(has_moved);
  refresh_plane();
}

void Session::post(const std::function<bool(Inspection&)>& work, bool runs_kernels) {
  const auto job = [this, work, subscription = subscription_]() mutable -> Worker::Reply {
    if (!inspection_) return {};
    bool has_moved = true;
    // Whatever went wrong, the panels must show where the debugger is now.
    const Report report = attempt("", [&](Report&) { has_moved = work(*inspection_); });
    has_moved &= report.failures.empty();
    if (has_moved) subscription.frame = 0;
    return [this, has_moved, failures = report.failures, snapshot = inspection_->snapshot(subscription)] {
      show(snapshot, has_moved);
      for (const Failure& failure : failures) complain(failure);
    };
  };
  debugger_.post(job, [this](const Failure& failure) { complain(failure); }, runs_kernels);
}

bool Session::note(Inspection& inspection, const debug::Stop& stop) {
  was_interrupted_ = stop.reason == debug::Stop::Reason::Interrupted;
  inspection.note(stop);
  return true;
}

void Session::go(const Motion& motion) {
  running_.reset();
  activity_ = "Running";
  post([this, motion](Inspection& inspection) { return note(inspection, motion(inspection)); }, true);
}

void Session::focus_on(emulator::WorkItem who) {
  go([who](Inspection& inspection) { return inspection.debugger().go_to(who); });
}

void Session::move(debug::Move move) {
  move.whole_group = whole_group;
  move.frame = snapshot_.frame;

  go([move](Inspection& inspection) { return inspection.debugger().move(move); });
  if (move.motion == debug::Motion::Continue) running_ = move;
}

void Session::stop() {
  running_.reset();
  debugger_.stop();
  background_.stop();
}

void Session::change(const std::function<void(Inspection&)>& alteration) {
  const std::optional<debug::Move> resumed = debugger_.is_busy() ? running_ : std::nullopt;
  if (resumed) debugger_.interrupt();
  post(
      [alteration](Inspection& inspection) {
        alteration(inspection);
        return false;
      },
      false);
  if (!resumed) return;
  post(
      [this, move = *resumed](Inspection& inspection) {
        return was_interrupted_ && note(inspection, inspection.debugger().move(move));
      },
      true);
}

void Session::assign(const std::string& target, const std::string& value) {
  post(
      [target, value, frame = snapshot_.frame](Inspection& inspection) {
        inspection.debugger().assign(target, value, {frame});
        inspection.note({});
        return false;
      },
      false);
}

void Session::subscribe(const std::function<void(Subscription&)>& alteration) {
  alteration(subscription_);
  post([](Inspection&) { return false; }, false);
}

void Session::follow_buffer(const std::optional<BufferName>& buffer, const Plane::Choice& choice) {
  buffer_ = buffer;
  choice_ = choice;
  refresh_plane();
}

void Session::refresh_plane() {
  if (!buffer_ || !program_) return;
  const auto read = [this, buffer = *buffer_, choice = choice_,
                     request = ++plane_requests_](Inspection& inspection) -> Worker::Reply {
    if (request != plane_requests_) return {};
    return [this, buffer, plane = inspection.plane_of(buffer, choice)] { Q_EMIT plane_ready(buffer, plane); };
  };
  ask(read, [this, buffer = *buffer_](const Failure&) { Q_EMIT plane_ready(buffer, nullptr); });
}

void Session::ask(const std::function<Worker::Reply(Inspection&)>& question, Worker::Complaint complaint) {
  if (!complaint) complaint = [this](const Failure& failure) { complain(failure); };
  debugger_.post([this, question] { return inspection_ ? question(*inspection_) : Worker::Reply(); },
                 std::move(complaint));
}

void Session::work_aside(const QString& activity, const std::function<Worker::Reply(RunControl&)>& job,
                         Worker::Complaint complaint) {
  activity_ = activity;
  background_.abandon();
  background_.post([this, job] { return job(background_.control); }, std::move(complaint), true);
}

}  // namespace kernscope::core::gui
