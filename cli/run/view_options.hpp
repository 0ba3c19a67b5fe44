#pragma once

#include "library/session/run/stored_buffers.hpp"

namespace kernscope::core::cli {

/// What `view` shows of a buffer, on the command line and at the debugger's prompt.
struct ViewOptions {
  [[nodiscard]] std::string buffer_name() const;
  /// Throws InputError unless the options suit buffers of these names.
  void check(const std::vector<std::string>& names) const;
  /// Writes the files that were asked for, and returns the text.
  [[nodiscard]] std::string render(const StoredBuffers& buffers, bool colour) const;
  /// On standard output.
  void show(const StoredBuffers& buffers) const;

  std::vector<std::string> words;  ///< The buffer and its subscripts.
  std::string element;
  std::string shape;
  std::string range;
  bool whole = false;
  bool only_statistics = false;
  bool heat = false;
  std::string png_file;
  unsigned scale = 1;
  std::string csv_file;
};

}  // namespace kernscope::core::cli
