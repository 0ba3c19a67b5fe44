#include "emulator/runtime/definedness/origins.hpp"

#include <fmt/format.h>

#include "emulator/abi/element_text.hpp"
#include "emulator/runtime/memory/device_heap.hpp"
#include "emulator/runtime/state/group.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr std::uint64_t kWord = 4;
/// A group may read garbage harmlessly without end. Past this many reads, a site reuses its last entry.
constexpr std::size_t kMaxReads = 1 << 16;
constexpr std::uint64_t kMaxFollowedWords = 1 << 22;

std::string_view action_of(BadUse use) {
  switch (use) {
    case BadUse::Branch: return "a never-written value decides this branch";
    case BadUse::Address: return "a never-written value forms this address";
    case BadUse::Store: return "stores a never-written value to a global buffer";
    case BadUse::Update: return "atomically updates a global buffer with a never-written value";
    case BadUse::Mask: return "a never-written value says which threads take part";
    case BadUse::Print: return "prints a never-written value";
    default: return "uses a never-written event";
  }
}

}  // namespace

Origins::Stored* Origins::words_of(std::uint32_t item, const Object& object) {
  const bool is_private = object.space == Space::Private;
  const std::uint64_t words = (object.size + kWord - 1) / kWord;
  const std::uint64_t all_words = words * (is_private ? launch_.group_size : 1);
  if ((!is_private && object.space != Space::Local) || all_words > kMaxFollowedWords) return nullptr;
  stored_.resize(launch_.objects.size());
  Pages& entries = stored_[object_id_in(object.address)];
  if (entries.size() == 0) entries = Pages(all_words * sizeof(Stored));
  return entries.as<Stored>() + (is_private ? item * words : 0);
}

Origins::Origin Origins::resolve(OriginHandle handle) const {
  return ~handle < reads_.size() ? reads_[~handle] : Origin{.scalar = handle};
}

Origins::Origin Origins::origin_at(const Stored* words, std::uint32_t site, const Bytespan& bytes) const {
  if (DeviceHeap::is_block(*bytes.object))
    return {{&DeviceHeap::any_block(), bytes.offset, bytes.size}, site};
  const Stored* word = words != nullptr ? &words[bytes.offset / kWord] : nullptr;
  if (word == nullptr || word->generation != generation_) return {bytes, site};
  Origin origin = word->origin;
  if (word->copied)
    origin.bytes = {origin.bytes.object, origin.bytes.offset + bytes.offset % kWord, bytes.size};
  return origin;
}

OriginHandle Origins::remember(const Origin& origin, std::uint32_t site) {
  latest_at_site_.resize(launch_.layout.sites.size());
  OriginHandle& handle = latest_at_site_[site];
  if (reads_.size() < kMaxReads || ~handle < kMaxReads || ~handle >= reads_.size()) {
    handle = ~static_cast<OriginHandle>(reads_.size());
    reads_.emplace_back();
  }
  reads_[~handle] = origin;
  return handle;
}

OriginHandle Origins::read(std::uint32_t item, std::uint32_t site, const Bytespan& bytes) {
  return remember(origin_at(words_of(item, *bytes.object), site, bytes), site);
}

OriginHandle Origins::read_absent_lane(std::uint32_t site, const AbsentLane& read) {
  return remember({.site = site, .absent = read}, site);
}

void Origins::store(std::uint32_t item, const Bytespan& bytes, OriginHandle origin) {
  Stored* words = words_of(item, *bytes.object);
  for (std::uint64_t word = bytes.offset / kWord;
       words != nullptr && word * kWord < bytes.offset + bytes.size; ++word) {
    words[word] = {resolve(origin), generation_, false};
  }
}

void Origins::copy(std::uint32_t item, std::uint32_t site, const Bytespan& to, const Bytespan& from) {
  Stored* words = words_of(item, *to.object);
  const Stored* sources = words_of(item, *from.object);
  for (std::uint64_t done = 0; words != nullptr && done < to.size;
       done += kWord - (to.offset + done) % kWord) {
    Origin origin = origin_at(sources, site, {from.object, from.offset + done, 0});
    // Only a copied origin takes its size from the read, and so still has none.
    const bool copied = origin.bytes.object != nullptr && origin.bytes.size == 0;
    if (copied) origin.bytes.offset -= (to.offset + done) % kWord;
    words[(to.offset + done) / kWord] = {origin, generation_, copied};
  }
}

const ScalarRead* Origins::scalar_of(const Origin& origin) const {
  const std::vector<ScalarRead>& scalars = launch_.layout.scalar_reads;
  const std::size_t index = origin.scalar - kFirstScalarOrigin;
  return index < scalars.size() ? &scalars[index] : nullptr;
}

// Thrust and CUB leave the spare items of a tile unset. Set operations compare those and drop the answer, and
// a scan adds them and takes them off again.
bool Origins::is_harmless(BadUse use, const Origin& origin) {
  if (use != BadUse::Branch && use != BadUse::Address) return false;
  if (const Object* object = origin.bytes.object)
    return (object->space == Space::Private || object->space == Space::Local) &&
           library_.is_excusable(origin.site);
  const ScalarRead* scalar = scalar_of(origin);
  return scalar != nullptr && library_.is_excusable(scalar->site);
}

Description Origins::describe(BadUse use, OriginHandle handle) const {
  const Origin origin = resolve(handle);
  const ScalarRead* scalar = scalar_of(origin);
  const Object* object = origin.bytes.object;
  if (object == nullptr && scalar == nullptr) return {std::string(action_of(use))};

  const Declaration& declaration = object != nullptr ? *object->declaration : scalar->variable;
  const Site& read = launch_.layout.sites[object != nullptr ? origin.site : scalar->site];
  std::string name = fmt::format("'{}'", declaration.name);
  if (object != nullptr)
    name = element_text(declaration, static_cast<std::int64_t>(origin.bytes.offset), origin.bytes.size) +
           buffer_alias(*object);
  if (declaration.name == kTemporaryName) name = "a temporary or a function's result";
  Description description{
      .message = fmt::format("{}; it comes from {}", action_of(use), name),
      .notes = {{read.where, fmt::format("{} is read here, before it is written", name)}}};
  if (object != nullptr)
    description.access = access_to(*object, AccessKind::Read, static_cast<std::int64_t>(origin.bytes.offset),
                                   origin.bytes.size);
  description.notes.insert(description.notes.end(), read.calls.begin(), read.calls.end());
  for (Note& note : declaration_notes(declaration)) description.notes.push_back(std::move(note));
  return description;
}

void Origins::report(Group& group, std::uint32_t item, std::uint32_t site, BadUse use, OriginHandle handle) {
  const Origin origin = resolve(handle);
  if (!origin.absent) {
    if (is_harmless(use, origin)) return;
    group.report(FindingKind::Uninitialized, site, item, [&] { return describe(use, handle); });
    return;
  }
  group.report(FindingKind::CollectiveMisuse, origin.site, origin.absent->reader, [&] {
    return Description{
        .message = describe_absent_lane(launch_, *origin.absent) + ", and the undefined value is used",
        .notes = {{launch_.layout.sites[site].where, "it is used here"}}};
  });
}

OriginHandle calls::read_undefined(GroupState* state, std::uint32_t item, std::uint32_t site,
                                   const Object* object, std::uint64_t offset, std::uint64_t size) {
  return state->group->origins->read(item, site, {object, offset, size});
}

void calls::store_undefined(GroupState* state, std::uint32_t item, const Object* object, std::uint64_t offset,
                            std::uint64_t size, OriginHandle origin) {
  state->group->origins->store(item, {object, offset, size}, origin);
}

void calls::copy_undefined(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* to,
                           std::uint64_t to_offset, const Object* from, std::uint64_t from_offset,
                           std::uint64_t size) {
  state->group->origins->copy(item, site, {to, to_offset, size}, {from, from_offset, size});
}

void calls::use_undefined(GroupState* state, std::uint32_t item, std::uint32_t site, std::uint32_t use,
                          OriginHandle origin) {
  state->group->origins->report(*state->group, item, site, static_cast<BadUse>(use), origin);
}

}  // namespace kernscope::core::emulator
