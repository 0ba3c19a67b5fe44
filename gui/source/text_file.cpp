#include "gui/source/text_file.hpp"

#include <QSaveFile>

#include "model/error.hpp"
#include "model/files.hpp"

namespace kernscope::gui {

bool TextFile::has_changed_on_disk() const {
  try {
    return read_bytes(path_.toStdString()) != known_;
  } catch (const InputError&) {
    return false;  // There is nothing there to overwrite.
  }
}

QString TextFile::read() {
  known_ = read_bytes(path_.toStdString());
  const QByteArrayView bytes(known_.data(), static_cast<qsizetype>(known_.size()));
  const auto marked = QStringConverter::encodingForData(bytes);
  has_mark_ = marked.has_value();
  encoding_ = marked.value_or(bytes.isValidUtf8() ? QStringConverter::Utf8 : QStringConverter::Latin1);
  QString text = QStringDecoder(encoding_).decode(bytes);
  const QString bare_end = text.contains('\r') && !text.contains('\n') ? "\r" : "\n";
  line_end_ = text.contains("\r\n") ? "\r\n" : bare_end;
  return text.replace(line_end_, "\n");
}

void TextFile::write(QString text) {
  QStringEncoder encoder(encoding_,
                         has_mark_ ? QStringConverter::Flag::WriteBom : QStringConverter::Flag::Default);
  const QByteArray bytes = encoder.encode(text.replace('\n', line_end_));
  const SourceLocation where{path_.toStdString()};
  if (encoder.hasError())
    throw InputError(where, "the file is not UTF-8, and cannot hold a character that was typed");
  QSaveFile file(path_);
  if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size() || !file.commit())
    throw InputError(where, "it cannot be saved: " + file.errorString().toStdString());
  known_ = bytes.toStdString();
}

}  // namespace kernscope::gui
