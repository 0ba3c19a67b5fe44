#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/support/immovable.hpp"

struct editline;
struct history;

namespace kernscope::core::cli {

/// Reads lines from the terminal, with editing, completion and a history that outlasts the process.
class LineEditor : Immovable {
 public:
  /// Gets the line up to the cursor, and where its last word starts.
  using Completer = std::function<std::vector<std::string>(std::string_view, std::size_t)>;

  LineEditor(std::string prompt, Completer completer);
  ~LineEditor();

  /// Nothing at the end of the input. Ctrl-C drops what has been typed, and asks again.
  std::optional<std::string> read();

 private:
  static LineEditor& of(editline* editor);
  unsigned char complete();

  std::string prompt_;
  Completer completer_;
  std::filesystem::path history_file_;
  editline* editor_;
  struct history* history_;
  bool is_dropped_ = false;
};

}  // namespace kernscope::core::cli
