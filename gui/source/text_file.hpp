#pragma once

#include <QString>
#include <QStringConverter>

namespace kernscope::gui {

/// A file that is being edited. It is written back with the encoding and the line ends that it had.
class TextFile {
 public:
  explicit TextFile(QString path) : path_(std::move(path)) {}

  [[nodiscard]] const QString& path() const { return path_; }
  /// Whether it differs from what was last read or written here.
  [[nodiscard]] bool has_changed_on_disk() const;

  // These throw InputError. The text's lines end in "\n".
  QString read();
  void write(QString text);

 private:
  QString path_;
  std::string known_;
  QStringConverter::Encoding encoding_ = QStringConverter::Utf8;
  bool has_mark_ = false;
  QString line_end_ = "\n";
};

}  // namespace kernscope::gui
