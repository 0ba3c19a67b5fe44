#include "model/findings/finding.hpp"

#include <algorithm>
#include <array>

#include "model/support/text.hpp"

namespace kernscope::core {
namespace {

// In the order of the enumeration.
constexpr auto kKinds = std::to_array<KindText>({
    {"out-of-bounds", "An access outside its buffer, array, member array or variable.",
     "Guard the index, or make the buffer as large as the launch needs. A rounded-up range needs a test of "
     "the id."},
    {"invalid-pointer", "An access through a null or wild pointer, or to memory whose life has ended.",
     "Pass a live buffer, and keep no pointer to a private variable beyond the block that declares it."},
    {"misaligned", "An address that is not aligned for its access.",
     "Align the array or the offset to the size of the type, or use narrower accesses such as vloadn."},
    {"access-violation", "A write to read-only or constant memory, or a read of write-only memory.",
     "Create the buffer with the access that the kernel needs, or remove the access."},
    {"division-by-zero", "An integer division or remainder by zero.",
     "Test the divisor first. The result differs between devices."},
    {"trap", "A failed assertion, a trap, or code that was declared unreachable.",
     "Find out why the condition fails; 'kernscope debug' stops there."},
    {"barrier-divergence", "A barrier that only a part of the group reaches.",
     "Move the barrier out of branches and loops that differ between work-items."},
    {"collective-misuse", "A group, sub-group or warp function that its members do not call alike.",
     "Call it from every member with the same arguments or mask, and wait for each asynchronous copy."},
    {"hang", "A deadlock, or a launch that was stopped before its end.",
     "Look at where the work-items stand, and at what they wait for."},
    {"data-race", "Two unordered accesses to the same bytes, of which one writes.",
     "Put a barrier between the accesses, make both atomic, or give each work-item its own element. Between "
     "commands, or with the host, add a wait."},
    {"uninitialized", "A never-written value decides a branch, forms an address or reaches a result.",
     "Give the variable or buffer a value on every path before it is read."},
    {"non-finite", "An operation makes a NaN or an infinity from finite values.",
     "Keep its operands within range, for example by subtracting the maximum before an exponential."},
    {"limit", "A launch exceeds a limit of the device or the emulator.",
     "Use smaller sizes; 'kernscope limits' suggests a local size that fits."},
    {"mismatch", "Results differ from an expectation, a device or a recording.",
     "Read the cause in the notes. Mend the kernel, or set a tolerance if the difference is only rounding."},
    {"argument-type", "An argument does not suit the type of its parameter.",
     "Give the buffer the type that the kernel's pointer or image has."},
    {"api-misuse", "The host program calls OpenCL or CUDA wrongly.",
     "Correct the call's arguments, and check the status that it returns."},
    {"leak", "Objects or memory are still held when the process exits.",
     "Release or free them before the exit."},
});
static_assert(kKinds.size() == static_cast<std::size_t>(FindingKind::Leak) + 1);

bool repeats(const Finding& earlier, const Finding& later) {
  // Findings about a launch as a whole share its line, so only their text tells them apart.
  return earlier.kind == later.kind && earlier.where == later.where &&
         (later.work_item || earlier.message == later.message);
}

}  // namespace

std::span<const KindText> kind_texts() { return kKinds; }

std::string_view name_of(FindingKind kind) { return kKinds.at(static_cast<std::size_t>(kind)).name; }

std::optional<FindingKind> find_kind(std::string_view name) {
  const KindText* found = find_named(kKinds, name);
  return found != nullptr ? std::optional(static_cast<FindingKind>(found - kKinds.data())) : std::nullopt;
}

std::vector<std::string> kind_names() { return names_of(kKinds); }

std::string_view name_of(Severity severity) { return severity == Severity::Error ? "error" : "warning"; }

void add_finding(std::vector<Finding>& findings, Finding finding) {
  const auto earlier =
      std::ranges::find_if(findings, [&](const Finding& old) { return repeats(old, finding); });
  if (earlier == findings.end()) {
    findings.push_back(std::move(finding));
    return;
  }
  if (finding.severity > earlier->severity) std::swap(*earlier, finding);
  // One write may race with several lines, and each of them is shown once.
  for (Note& note : finding.related) {
    if (note.where == finding.partner && !note.where.file.empty() &&
        std::ranges::count(earlier->related, note.where, &Note::where) == 0) {
      earlier->related.push_back(std::move(note));
    }
  }
  earlier->count += finding.count;
  earlier->work_items = std::max(earlier->work_items, finding.work_items);
}

}  // namespace kernscope::core
