#pragma once

#include "gui/session/worker.hpp"
#include "library/session/inspection/compiler_messages.hpp"
#include "library/session/inspection/inspection.hpp"
#include "library/session/inspection/launch_edit.hpp"
#include "model/launch_file/inline_launch.hpp"
#include "model/limits/profile.hpp"

namespace kernscope::core::gui {

/// What stays the same until the file is loaded again.
struct Program {
  LaunchPlan plan;
  std::vector<debug::LaunchInfo> launches;
  std::vector<KernelSignature> kernels;  ///< By launch.
  std::vector<std::string> files;
};

/// The open file and the one focus that all panels share. The debugger runs on a worker, and what is read
/// here is its last report.
class Session : public QObject {
  Q_OBJECT

 public:
  using Motion = std::function<debug::Stop(Inspection&)>;

  Session();

  [[nodiscard]] const std::string& file() const { return file_; }
  /// Null until the file has compiled.
  [[nodiscard]] const std::shared_ptr<const Program>& program() const { return program_; }
  [[nodiscard]] const Snapshot& snapshot() const { return snapshot_; }
  /// The present one; null with no program.
  [[nodiscard]] const debug::LaunchInfo* launch() const;
  /// The compiler's, or a mistake in the launch file.
  [[nodiscard]] const std::vector<CompilerMessage>& messages() const { return messages_; }
  /// They outlast a reload, and a compile error.
  [[nodiscard]] const std::vector<debug::Breakpoint>& line_breakpoints() const { return line_breakpoints_; }
  [[nodiscard]] const Subscription& subscription() const { return subscription_; }
  // These come some time after the start, with `devices_changed`.
  [[nodiscard]] const std::vector<DeviceInfo>& devices() const { return devices_; }
  /// The emulator's, the devices', and those of devices that are not here.
  [[nodiscard]] const std::vector<DeviceProfile>& profiles() const { return profiles_; }
  [[nodiscard]] bool is_busy() const { return debugger_.is_busy() || background_.is_busy(); }
  [[nodiscard]] bool is_moving() const { return debugger_.is_busy(); }
  /// From 0 to 1, if it is known.
  [[nodiscard]] std::optional<double> progress() const;
  [[nodiscard]] const QString& activity() const { return activity_; }

  /// A launch file is loaded. For a kernel's source, `launch_wanted` follows.
  void open(const std::string& file);
  void launch_kernel(const InlineLaunch& launch);
  /// Reads the files again, and stands before the first launch.
  void reload();
  /// Shows why the file, or its kernels, cannot be read.
  void fail_to_load(const Failure& failure);
  void edit_launch(std::size_t launch, const LaunchFields& fields);
  [[nodiscard]] bool has_edited_launches() const { return !edits_.empty(); }
  void revert_launches();
  /// If that is the launch file, which has changed, edits to its launches no longer apply.
  void forget_edits_of(const std::string& file);
  /// For a file that has been saved; a line that is left out has gone.
  void note_saved(const std::string& file, const std::map<unsigned, unsigned>& new_lines);

  void move(debug::Move move);
  void go(const Motion& motion);
  void focus_on(emulator::WorkItem who);
  void stop();
  /// For breakpoints: a run that is under way goes on afterwards.
  void change(const std::function<void(Inspection&)>& alteration);
  void assign(const std::string& target, const std::string& value);
  void subscribe(const std::function<void(Subscription&)>& alteration);
  /// `plane_ready` follows, and again after each stop.
  void follow_buffer(const std::optional<BufferName>& buffer, const Plane::Choice& choice);
  /// Without a complaint, a failure is shown in the window.
  void ask(const std::function<Worker::Reply(Inspection&)>& question, Worker::Complaint complaint = {});
  /// For work that needs no debugger, and may take long. It takes the place of any earlier such work.
  void work_aside(const QString& activity, const std::function<Worker::Reply(RunControl&)>& job,
                  Worker::Complaint complaint);

  bool whole_group = false;

 Q_SIGNALS:
  void opened();
  void launch_wanted();
  /// With or without a program.
  void loaded();
  /// The snapshot is new; `has_moved` is false if only the subscription or the breakpoints have changed.
  void updated(bool has_moved);
  void plane_ready(const kernscope::core::BufferName& buffer,
                   const std::shared_ptr<const kernscope::core::Plane>& plane);
  void printed(const QString& text);
  void failed(const QString& message);
  void busy_changed();
  void devices_changed();
  // For one panel to send the others somewhere.
  void place_wanted(const kernscope::core::SourceLocation& where);
  void element_wanted(const kernscope::core::BufferName& buffer, std::uint64_t component);
  void panel_wanted(const QString& title);
  void panel_shown(const QString& title, bool is_shown);

 private:
  void close_program();
  void complain(const Failure& failure);
  void post(const std::function<bool(Inspection&)>& work, bool runs_kernels);
  void refresh_plane();
  void print(std::string_view text);
  void hand_on_output();
  void show(const Snapshot& snapshot, bool has_moved);
  bool note(Inspection& inspection, const debug::Stop& stop);

  std::string file_;
  std::optional<InlineLaunch> inline_launch_;
  std::map<std::size_t, std::pair<KernelSignature, LaunchFields>> edits_;
  std::shared_ptr<const Program> program_;
  Snapshot snapshot_;
  std::vector<CompilerMessage> messages_;
  std::vector<debug::Breakpoint> line_breakpoints_;
  Subscription subscription_;
  std::optional<BufferName> buffer_;
  Plane::Choice choice_;
  QString activity_;
  std::optional<debug::Move> running_;  ///< The last motion, if it can be taken up again.
  std::vector<DeviceInfo> devices_;
  std::vector<DeviceProfile> profiles_;
  std::atomic<std::uint64_t> plane_requests_ = 0;  ///< The worker passes over all but the last.

  std::mutex output_mutex_;
  std::string output_;
  // The worker's own.
  std::unique_ptr<Inspection> inspection_;
  bool was_interrupted_ = false;
  // Last, so that their threads end first.
  Worker debugger_{[this] { Q_EMIT busy_changed(); }};

  Worker background_{[this] { Q_EMIT busy_changed(); }};
  Worker device_finder_;
};

/// With its place and the compiler's log.
QString failure_text(const Failure& failure);

}  // namespace kernscope::core::gui
