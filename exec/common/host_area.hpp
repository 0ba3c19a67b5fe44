#pragma once

// The host's own accesses are found without its help, in three ways.
//
// 1. A page that unfinished commands use from end to end is protected. No correct program comes there,
//    so none is disturbed.
// 2. Their bytes on other pages are copied, and compared at the program's next call. That shows writes.
// 3. Those pages are also protected for as long as close_watch.hpp can hide that from the program,
//    which shows reads, and lines.

#include <set>

#include "exec/common/close_watch.hpp"
#include "exec/common/race_reports.hpp"

namespace kernscope::core::exec {

/// Memory that the host and commands both use. Its sets hold addresses, or the numbers of pages.
class HostArea : Immovable {
 public:
  /// Whole pages that hold nothing else, and which the emulator reaches at `alias`, whatever their
  /// protection.
  HostArea(std::uint64_t address, std::uint64_t size, std::byte* alias);
  /// All memory that the program has got elsewhere.
  static const std::shared_ptr<HostArea>& foreign();
  ~HostArea();

  void add(TrackedMemory& memory, const Record& record);
  /// Some records no longer concern the host.
  void reconsider();
  void remove(TrackedMemory& memory);
  /// For foreign memory that the program may give back.
  void forget(std::uint64_t address, std::uint64_t size);
  /// Lets Kernscope itself use foreign memory until the call returns.
  void expose(std::uint64_t address, std::uint64_t size);

  // These allocate nothing, for a signal's handler.
  [[nodiscard]] bool protects(std::uint64_t address) const;
  /// The memory, and its latest record, that the host may not use like this; nulls if there is none.
  [[nodiscard]] std::pair<TrackedMemory*, Record*> find_conflict(const HostAccessed& access) const;
  [[nodiscard]] std::optional<HostAccessed> find_change() const;
  [[nodiscard]] bool has_copy_of(std::uint64_t address) const;
  /// Until the next `update`.
  void lift_protection();
  [[nodiscard]] bool is_lifted() const { return is_lifted_; }

  /// Reports a race, and watches those bytes no more.
  void accuse(const HostAccessed& access);
  // Before the program goes on.
  void update();
  void refresh_copies();
  /// Its pages of the third kind.
  void list_shared_pages(std::vector<WatchedPages>& pages) const;
  [[nodiscard]] bool has_results() const { return !written_.empty(); }
  /// Without it a read could be missed, or a system call fail on a protected page with nothing to tell why.
  [[nodiscard]] bool needs_close_watch() const { return has_results() || !unwritable_pages_.empty(); }
  [[nodiscard]] bool has_results_on_shared_pages() const { return !shared_results_.empty(); }

 private:
  struct Copy {
    std::uint64_t address;
    Bytes bytes;
  };

  HostArea() = default;
  void mark_changed();
  void gather();
  void plan_copies();
  void protect(OffsetSet unreadable, OffsetSet unwritable);
  [[nodiscard]] OffsetSet filled_pages(const OffsetSet& bytes) const;
  [[nodiscard]] const std::byte* bytes_at(std::uint64_t address) const;

  std::uint64_t address_ = 0;
  std::byte* alias_ = nullptr;
  OffsetSet padding_;
  std::set<TrackedMemory*> members_;
  OffsetSet used_;
  OffsetSet written_;
  bool must_gather_ = false;
  bool is_lifted_ = false;
  int guards_of_small_source_ = 0;
  OffsetSet unreadable_pages_;
  OffsetSet unwritable_pages_;  ///< They include the unreadable ones.
  OffsetSet shared_results_;    ///< Pages that commands write only in part.
  std::vector<Copy> copies_;
};

/// The areas that have anything to watch, for host_watch.cpp.
struct HostAreas {
  static HostAreas& get();

  std::set<HostArea*> busy;
  std::set<HostArea*> changed;
  std::vector<HostArea*> with_copies;  ///< The latest last. Only so many can be compared at each call.
  CallStack last_caller;               ///< Of the latest command that concerns the host.
  std::uint64_t additions = 0;
};

}  // namespace kernscope::core::exec
