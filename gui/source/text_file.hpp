#pragma once

#include <QString>
#include <map>

#include "model/support/encoding.hpp"

namespace kernscope::core::gui {

/// A file that is being edited. It is written back with the encoding and the line ends that it had.
class TextFile {
 public:
  explicit TextFile(QString path) : path_(std::move(path)) {}

  [[nodiscard]] const QString& path() const { return path_; }
  /// Whether it differs from what was last read or written here.
  [[nodiscard]] bool has_changed_on_disk() const;

  // These throw InputError. The text's lines end in "\n".
  QString read();
  void write(const QString& text);

 private:
  QString path_;
  std::string known_;
  Encoding encoding_;
  std::string line_end_ = "\n";
  /// The bytes of lines that are not UTF-8, by how those are shown. They are saved as they were.
  std::multimap<QString, std::string> foreign_lines_;
};

}  // namespace kernscope::core::gui
