#include "exec/opencl/object.hpp"

#include <deque>
#include <map>
#include <ranges>
#include <unordered_map>

#include "exec/common/lifetime.hpp"
#include "exec/opencl/dispatch.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::exec::opencl {

struct Handle {
  const cl_icd_dispatch* dispatch = &dispatch_table();  // The loader needs it first.
  const Kind* kind = nullptr;
  std::weak_ptr<Object> object;
  std::shared_ptr<Object> programs_share;
  cl_uint references = 0;
  Lifetime life;
};

namespace {

/// How many objects go before the handle of one is used again.
constexpr std::size_t kRemembered = 1 << 16;

/// No handle is ever freed, since the loader reads through whichever the program passes.
struct Handles {
  std::unordered_map<const void*, std::unique_ptr<Handle>> all;
  std::deque<Handle*> dead;
};

Handles& handles() {
  static auto* const instance = new Handles;
  return *instance;
}

Handle& live_handle(const Kind& kind, const void* id, cl_int status) {
  require(id != nullptr, status, "the {} is null", kind.noun);
  const auto found = handles().all.find(id);
  require(found != handles().all.end(), status, "what is given as the {} is no object of this platform",
          kind.noun);
  Handle& handle = *found->second;
  require(handle.kind == &kind, status, "what is given as the {} is the handle of some {}", kind.noun,
          handle.kind->noun);
  if (handle.object.expired())
    throw Refusal(status, fmt::format("the {} has been released", kind.noun), Blame::Error, history_of(id));
  return handle;
}

}  // namespace

Object::~Object() {
  for (auto& call : std::views::reverse(last_calls)) call_later(std::move(call));
  if (handle != nullptr) handles().dead.push_back(handle);
}

cl_uint Object::references() const { return handle->references; }

void* publish_as(const Kind& kind, std::shared_ptr<Object> object) {
  Handles& table = handles();
  if (table.dead.size() > kRemembered) {
    object->handle = table.dead.front();
    table.dead.pop_front();
  } else {
    auto fresh = std::make_unique<Handle>();
    object->handle = fresh.get();
    table.all[object->handle] = std::move(fresh);
  }
  Handle& handle = *object->handle;
  handle = {.kind = &kind, .object = object, .references = 1, .life = Lifetime::begin()};
  handle.programs_share = std::move(object);
  return &handle;
}

std::shared_ptr<Object> find_as(const Kind& kind, const void* id, cl_int status) {
  return live_handle(kind, id, status).object.lock();
}

void retain_as(const Kind& kind, const void* id) {
  Handle& handle = live_handle(kind, id, kind.invalid);
  handle.programs_share = handle.object.lock();
  ++handle.references;
}

void release_as(const Kind& kind, const void* id) {
  Handle& handle = live_handle(kind, id, kind.invalid);
  if (handle.references == 0) {
    throw Refusal(kind.invalid, fmt::format("the {} is released more often than it was retained", kind.noun),
                  Blame::Error, history_of(id));
  }
  if (--handle.references != 0) return;
  handle.life.end();
  handle.programs_share.reset();
}

std::vector<Note> history_of(const void* id) {
  const Handle& handle = *handles().all.at(id);
  return handle.references != 0 ? std::vector<Note>() : handle.life.history("it", "made", "released");
}

void report_leaks() {
  std::map<std::pair<SourceLocation, std::string_view>, std::uint64_t> leaks;
  for (const auto& [id, handle] : handles().all) {
    if (handle->references != 0) ++leaks[{handle->life.made.place(), handle->kind->noun}];
  }
  for (const auto& [site, count] : leaks) report_leak(site.first, "releases " + counted(count, site.second));
}

}  // namespace kernscope::core::exec::opencl
