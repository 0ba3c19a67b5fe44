#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "model/support/error.hpp"

namespace kernscope::core {

/// Owns a back end's objects of one kind. Handles are never reused, so a stale one is always noticed.
template <class Handle, class Value>
class HandleTable {
 public:
  explicit HandleTable(std::string noun) : noun_(std::move(noun)) {}

  Handle add(Value value) {
    const Handle handle{++last_};
    values_.emplace(handle, std::move(value));
    return handle;
  }

  Value& at(Handle handle) {
    const auto found = values_.find(handle);
    if (found == values_.end()) throw InputError("this " + noun_ + " was released, or never existed");
    return found->second;
  }

  Value take(Handle handle) {
    Value value = std::move(at(handle));
    values_.erase(handle);
    return value;
  }

 private:
  std::string noun_;
  std::uint64_t last_ = 0;
  std::map<Handle, Value> values_;
};

}  // namespace kernscope::core
