#include "exec/common/host_watch.hpp"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <unwind.h>

#include <ranges>

#include "emulator/host/faulting_access.hpp"
#include "exec/common/host_area.hpp"
#include "exec/common/other_threads.hpp"
#include "exec/common/releases.hpp"
#include "exec/common/session.hpp"
#include "exec/common/waiting_launches.hpp"
#include "exec/common/watch_credit.hpp"
#include "model/support/helper_thread.hpp"

namespace kernscope::core::exec {
namespace {

constexpr std::size_t kMostAreasWithCopies = 16;

constexpr std::string_view kDisturbed = "another thread, a signal or a system call got in the way";
constexpr std::string_view kSpent = "the time for that was used up";

/// The C library's string functions read this far beyond their operands, within a page.
constexpr std::uint64_t kOverread = 256;

/// A handler may have interrupted malloc, so it only notes what it has seen.
struct Suspect {
  HostArea* area;
  HostAccessed access;
};

constinit std::optional<Suspect> suspect;
constinit std::atomic<bool> has_lapsed = false;
constinit std::atomic<bool> has_protected = false;  ///< Ever.
constinit bool needs_close_watch = false;
constinit bool is_over = false;

Credits& credits() {
  static auto* const instance = new Credits;
  return *instance;
}

struct CLibrary {
  CLibrary() {
    void* library = ::dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    exact = {::dlsym(library, "memcpy"), ::dlsym(library, "memmove"), ::dlsym(library, "memset"),
             ::dlsym(library, "memcmp")};
    base = module_of(exact[0]);
  }

  static const void* module_of(const void* code) {
    Dl_info symbol{};
    return ::dladdr(code, &symbol) != 0 ? symbol.dli_fbase : nullptr;
  }

  /// Whether it may be in malloc, or read more than it was asked to.
  [[nodiscard]] bool is_opaque(const ucontext_t& context) const {
    const auto* code = static_cast<const char*>(next_instruction(context));
    return module_of(code) == base &&
           std::ranges::count(exact, ::_Unwind_FindEnclosingFunction(const_cast<char*>(code) + 1)) == 0;
  }

  std::array<const void*, 4> exact{};
  const void* base = nullptr;
};

const CLibrary& c_library() {
  static const CLibrary instance;
  return instance;
}

void suspect_at(HostArea& area, HostAccessed access, const ucontext_t& context, bool is_done) {
  access.place = CallStack::of_signal(next_instruction(context), is_done);
  if (!suspect) suspect = {&area, access};
  // Kernscope's next turn protects again what is still of interest.
  for (HostArea* busy : HostAreas::get().busy) busy->lift_protection();
}

/// A report needs more stack than a handler may have.
void on_own_thread(const std::function<void()>& work) {
  helper_thread([&] { serve("the check of the host", work, nullptr); }).join();
}

void report_if_safe(const ucontext_t& context) {
  if (!gate().is_held_here() && !c_library().is_opaque(context)) on_own_thread([] {});
}

bool is_race(const HostArea& area, const HostAccessed& access, const ucontext_t& context,
             bool is_system_call) {
  const Record* pending = area.find_conflict(access).second;
  if (pending == nullptr || is_system_call) return pending != nullptr;
  // Storing the same value again does no harm, so the copy decides.
  if (writes(access.kind)) return writes(pending->kind()) || !area.has_copy_of(access.address);
  const auto is_result = [&](std::uint64_t address) {
    return area.find_conflict({address}).second != nullptr;
  };
  return !c_library().is_opaque(context) ||
         (is_result(access.address - kOverread) && is_result(access.address + kOverread));
}

bool judge_access(const HostAccessed& access, const ucontext_t& context, bool is_system_call) {
  const auto& busy = HostAreas::get().busy;
  const auto area = std::ranges::find_if(
      busy, [&](const HostArea* one) { return is_race(*one, access, context, is_system_call); });
  if (area != busy.end()) suspect_at(**area, access, context, false);
  return area != busy.end();
}

bool judge_write(const ucontext_t& context) {
  return std::ranges::any_of(HostAreas::get().with_copies, [&](HostArea* area) {
    const std::optional<HostAccessed> change = area->find_change();
    if (change) suspect_at(*area, *change, context, true);
    return change.has_value();
  });
}

/// The next turn leaves alone what the program has protected.
void give_back_protection() { HostArea::foreign()->lift_protection(); }

/// Returns whether to try the instruction again.
bool is_on_protected_page(std::uint64_t address, const ucontext_t& context) {
  // The instruction itself may be what could not be fetched.
  constexpr std::uint64_t kLongestInstruction = 15;
  if (!has_protected || address - address_of(next_instruction(context)) < kLongestInstruction) return false;
  const bool must_lock = !gate().is_held_here();
  if (must_lock) gate().mutex.lock();
  const auto& busy = HostAreas::get().busy;
  const auto area = std::ranges::find_if(busy, [&](const HostArea* one) { return one->protects(address); });
  const bool is_found = area != busy.end();
  if (is_found) suspect_at(**area, {address, 1, kind_of_fault(context)}, context, false);
  if (must_lock) gate().mutex.unlock();
  if (is_found) report_if_safe(context);
  // Another thread may have opened the page since the fault.
  return is_found || is_writable_page(address / page_size());
}

void explain_crash(int signal, const siginfo_t& info, const ucontext_t& context) {
  if (dialect().explain_fault == nullptr || gate().is_held_here()) return;
  const auto address = address_of(info.si_addr);
  const bool has_address = info.si_code != SI_KERNEL;
  // Some programs fault all the time, and on purpose.
  if (has_address && is_handled_by_program(signal)) return;
  const CallStack place = CallStack::of_signal(next_instruction(context), false);
  on_own_thread([&] {
    const auto accesses = has_address ? std::vector{emulator::FaultingAccess{address, kind_of_fault(context)}}
                                      : emulator::faulting_accesses(context);
    for (const auto& [target, kind] : accesses) dialect().explain_fault(target, kind, place);
  });
}

bool on_fault(int signal, const siginfo_t& info, ucontext_t& context) {
  if (step_over_fault(info, context)) return info.si_code > 0;
  if (info.si_code <= 0 || is_helper_thread()) return false;
  if (signal == SIGSEGV && info.si_code == SEGV_ACCERR &&
      is_on_protected_page(address_of(info.si_addr), context))
    return true;
  explain_crash(signal, info, context);
  return false;
}

void watch_closely(ucontext_t* context);

void after_release(ucontext_t& context) {
  on_own_thread([] {
    prompt_waiting_launches();
    give_way();
  });
  const std::scoped_lock lock(gate().mutex);
  if (!is_over) watch_closely(&context);
}

void watch_closely(ucontext_t* context) {
  static auto& pages = *new std::vector<WatchedPages>;
  const HostAreas& areas = HostAreas::get();
  pages.clear();
  const bool may_release = expect_release(pages);
  if (!may_release && areas.busy.empty()) return;
  needs_close_watch = std::ranges::any_of(areas.busy, &HostArea::needs_close_watch);
  const bool has_results = std::ranges::any_of(areas.busy, &HostArea::has_results);
  if (int& steps = credits().grant(areas.last_caller, has_results || may_release); steps >= kLeastCredit) {
    for (const HostArea* area : areas.with_copies | std::views::reverse) area->list_shared_pages(pages);
    constexpr Judge kJudge{judge_access, judge_write, report_if_safe, give_back_protection, after_release};
    if (!begin_close_watch(pages, kJudge, steps, context) && needs_close_watch) note_lapse(kDisturbed);
  } else if (needs_close_watch) {
    note_lapse(kSpent);
  }
}

void report_suspect() {
  if (!suspect) return;
  const auto [area, access] = *suspect;
  suspect.reset();
  for (HostArea* busy : HostAreas::get().busy) busy->reconsider();
  if (HostAreas::get().busy.contains(area)) area->accuse(access);
}

void report_last_watch() {
  if (has_lapsed.exchange(false) && needs_close_watch && !suspect)
    note_lapse(credits().left > 0 ? kDisturbed : kSpent);
  report_suspect();
}

}  // namespace

void pause_host_watch() {
  if (!end_close_watch()) has_lapsed = true;
}

void check_host() {
  if (is_over) return;
  pause_host_watch();  // Another thread may have begun one while this one waited for the lock.
  report_last_watch();
  for (HostArea* area : HostAreas::get().with_copies) {
    if (const std::optional<HostAccessed> change = area->find_change()) area->accuse(*change);
  }
}

void watch_host(bool returns_to_program) {
  if (is_over) return;
  report_suspect();
  HostAreas& areas = HostAreas::get();
  if (!areas.busy.empty() && HostArea::foreign()->is_lifted()) HostArea::foreign()->reconsider();
  if (!areas.changed.empty()) has_protected = true;
  for (HostArea* area : std::exchange(areas.changed, {})) area->update();
  for (; areas.with_copies.size() > kMostAreasWithCopies;
       areas.with_copies.erase(areas.with_copies.begin())) {
    if (areas.with_copies.front()->has_results_on_shared_pages())
      note_lapse("too many allocations were in use at once");
  }
  for (HostArea* area : areas.with_copies) area->refresh_copies();
  if (returns_to_program && (!areas.busy.empty() || !is_idle())) watch_closely(nullptr);
}

void end_host_watch() {
  pause_host_watch();
  if (!std::exchange(is_over, true)) report_last_watch();
  for (HostArea* area : HostAreas::get().busy) area->lift_protection();
}

void forget_parents_commands() {
  for (HostArea* area : std::set(HostAreas::get().busy)) area->forget(0, UINT64_MAX);
}

void note_lapse(std::string_view cause) {
  static bool has_noted = false;
  if (std::exchange(has_noted, true)) return;
  const SourceLocation place = HostAreas::get().last_caller.place();
  session().note(fmt::format(
      "after the command at {}{}, the host could not be watched closely, since {}; a missing wait there may "
      "go unreported, or make a system call fail",
      place.file, place.line != 0 ? fmt::format(":{}", place.line) : "", cause));
}

void catch_faults() {
  HostArea::foreign();
  c_library();
  take_signal(SIGSEGV, on_fault);
  take_signal(SIGBUS, on_fault);
}

}  // namespace kernscope::core::exec
