#pragma once

#include <memory>
#include <string>
#include <vector>

namespace kernscope::core::emulator {

struct LoadedObject {
  std::vector<void*> addresses;  ///< Of the symbols asked for; null for an empty name.
  std::shared_ptr<void> owner;
};

/// Links an object file into this process with Orc. It can call host_symbols() and nothing else.
LoadedObject load_object(const std::string& object, const std::vector<std::string>& symbols);

}  // namespace kernscope::core::emulator
