#include "emulator/runtime/faults/memory_faults.hpp"

#include <fmt/format.h>

#include "emulator/abi/element_text.hpp"
#include "emulator/runtime/state/group.hpp"

namespace kernscope::core::emulator {
namespace {

/// An address this near to 0 is taken for a null pointer with an index.
constexpr std::int64_t kNearNull = 1 << 24;

bool is_forbidden(const FaultyAccess& access) {
  const Object& object = access.object;
  return (writes(access.kind) && object.writable != object.size) ||
         (reads(access.kind) && object.readable != object.size);
}

bool is_inside(std::int64_t offset, std::uint64_t size, std::uint64_t extent) {
  return size <= extent && static_cast<std::uint64_t>(offset) <= extent - size;
}

std::string what_it_does(const FaultyAccess& access) {
  return fmt::format("{} {}{}", verb_of(access.kind),
                     element_text(*access.object.declaration, access.offset, access.size),
                     buffer_alias(access.object));
}

SubKind kind_of_pointer(const LaunchState& launch, const FaultyAccess& access) {
  if (access.object.declaration != nullptr) return SubKind::NullPointer;
  if (launch.memory.was_released(static_cast<DeviceAddress>(access.offset))) return SubKind::FreedPointer;
  return access.offset > -kNearNull && access.offset < kNearNull ? SubKind::NullPointer
                                                                 : SubKind::WildPointer;
}

Description describe_invalid(Api api, SubKind sub_kind, const FaultyAccess& access) {
  const std::string_view verb = verb_of(access.kind);
  if (const Declaration* parameter = access.object.declaration)
    return {fmt::format("{} {}, but '{}' is null", verb, element_text(*parameter, access.offset, access.size),
                        parameter->name)};
  std::string_view pointer = "a wild pointer, which points into no buffer or variable";
  if (sub_kind == SubKind::NullPointer) pointer = "a null pointer";
  if (sub_kind == SubKind::FreedPointer)
    pointer =
        api == Api::Cuda ? "a pointer to memory that was freed" : "a pointer to a buffer that was released";
  return {
      fmt::format("{} address {:#x} through {}", verb, static_cast<std::uint64_t>(access.offset), pointer)};
}

Description describe_forbidden(const FaultyAccess& access) {
  std::string_view rule = access.object.readable == 0 ? "write-only" : "read-only";
  if (access.object.space == Space::Constant && writes(access.kind)) rule = "constant memory";
  return {fmt::format("{}, which is {}", what_it_does(access), rule)};
}

Description describe_outside(const FaultyAccess& access) {
  const Declaration& array = *access.object.declaration;
  const bool lacks_shared = access.object.space == Space::Local && access.object.size == 0;
  return {.message =
              fmt::format("{}, which has {}{}", what_it_does(access), extent_text(array, access.object.size),
                          lacks_shared ? ": the launch asks for no dynamic shared memory" : ""),
          .notes = declaration_notes(array)};
}

Description describe_outside_member(const FaultyAccess& access, const Member& member, std::int64_t start) {
  const Declaration& array = member.declaration;
  const Declaration& owner = *access.object.declaration;
  const auto element_size = static_cast<std::int64_t>(owner.element_size);
  return {
      .message = fmt::format("{} {}, which has {} (a member of {})", verb_of(access.kind),
                             element_text(array, access.offset - start, access.size),
                             member.size ? extent_text(array, *member.size) : "no such element",
                             element_text(owner, start / element_size * element_size, owner.element_size)),
      .notes = declaration_notes(array)};
}

FaultyAccess access_at(const GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                       std::int64_t offset, std::uint64_t size) {
  return {site, item, state->group->launch().layout.sites[site].access, *object, offset, size};
}

/// Gives the description the access's fields.
template <class Describe>
void report_access(Group& group, FindingKind kind, SubKind sub_kind, const FaultyAccess& access,
                   const Describe& describe) {
  group.report(kind, access.site, access.item, [&] {
    Description description = describe();
    description.sub_kind = sub_kind;
    description.access = access_to(access.object, access.kind, access.offset, access.size);
    return description;
  });
}

}  // namespace

void report_bad_access(Group& group, const FaultyAccess& access) {
  if (access.object.address == kNullAddress) {
    const SubKind pointer = kind_of_pointer(group.launch(), access);
    report_access(group, FindingKind::InvalidPointer, pointer, access,
                  [&] { return describe_invalid(group.launch().layout.api, pointer, access); });
  } else if (is_forbidden(access)) {
    report_access(group, FindingKind::AccessViolation, SubKind::None, access,
                  [&] { return describe_forbidden(access); });
  } else {
    report_access(group, FindingKind::OutOfBounds, SubKind::None, access,
                  [&] { return describe_outside(access); });
  }
}

void report_misaligned(Group& group, const FaultyAccess& access, std::uint64_t alignment) {
  group.launch().suspect_race();  // The pre-filter's inline form takes accesses to be aligned.
  if (access.size == 0 || is_forbidden(access) || !is_inside(access.offset, access.size, access.object.size))
    return;
  report_access(group, FindingKind::Misaligned, SubKind::None, access, [&] {
    return Description{fmt::format("{} at byte {}, but this access must be aligned to {} bytes",
                                   what_it_does(access), access.offset, alignment)};
  });
}

void calls::bad_access(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                       std::int64_t offset, std::uint64_t size) {
  report_bad_access(*state->group, access_at(state, item, site, object, offset, size));
}

void calls::bad_member_access(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                              std::int64_t offset, std::uint64_t size, std::uint32_t member,
                              std::int64_t start) {
  Group& group = *state->group;
  const FaultyAccess access = access_at(state, item, site, object, offset, size);
  const Member& array = group.launch().layout.members[member];
  // The member is to blame if its struct is real and the index alone is wrong.
  const bool leaves_member = array.size ? !is_inside(offset - start, size, *array.size) : offset < start;
  if (is_inside(start, 1, object->size) && !is_forbidden(access) &&
      (leaves_member || is_inside(offset, size, object->size))) {
    report_access(group, FindingKind::OutOfBounds, SubKind::OutsideMember, access,
                  [&] { return describe_outside_member(access, array, start); });
  } else {
    report_bad_access(group, access);
  }
}

void calls::misaligned(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                       std::int64_t offset, std::uint64_t size) {
  Group& group = *state->group;
  report_misaligned(group, access_at(state, item, site, object, offset, size),
                    group.launch().layout.sites[site].alignment);
}

void calls::out_of_scope(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                         std::int64_t offset, std::uint64_t size) {
  const FaultyAccess access = access_at(state, item, site, object, offset, size);
  report_access(*state->group, FindingKind::InvalidPointer, SubKind::OutOfScope, access, [&] {
    return Description{.message = what_it_does(access) + " after the block that declares it has ended",
                       .notes = declaration_notes(*object->declaration)};
  });
}

void calls::bad_component(GroupState* state, std::uint32_t item, std::uint32_t site, std::int64_t component,
                          std::uint32_t components) {
  state->group->report(FindingKind::OutOfBounds, site, item, [&] {
    return Description{fmt::format("uses component {} of a vector, which has {}", component, components)};
  });
}

void calls::division_by_zero(GroupState* state, std::uint32_t item, std::uint32_t site) {
  state->group->report(FindingKind::DivisionByZero, site, item, [] {
    return Description{"divides an integer by zero; the result is unspecified, and 0 here",
                       Severity::Warning};
  });
}

}  // namespace kernscope::core::emulator
