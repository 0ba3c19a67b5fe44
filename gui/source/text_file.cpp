#include "gui/source/text_file.hpp"

#include <QSaveFile>
#include <QStringList>

#include "model/support/error.hpp"
#include "model/support/files.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::gui {

bool TextFile::has_changed_on_disk() const {
  try {
    return read_bytes(path_.toStdString()) != known_;
  } catch (const InputError&) {
    return false;  // There is nothing there to overwrite.
  }
}

QString TextFile::read() {
  known_ = read_bytes(path_.toStdString());
  const DecodedText decoded = text_of(known_, path_.toStdString());
  encoding_ = decoded.encoding;
  line_end_ = decoded.had_bare_returns ? "\r" : "\n";
  if (decoded.text.find("\r\n") != std::string::npos) line_end_ = "\r\n";
  foreign_lines_.clear();
  QStringList lines;
  for (std::string& line : split(decoded.text, '\n')) {
    if (line.ends_with('\r')) line.pop_back();
    lines << QString::fromStdString(line);
    if (lines.back().toStdString() != line) foreign_lines_.emplace(lines.back(), line);
  }
  return lines.join('\n');
}

void TextFile::write(const QString& text) {
  auto unused = foreign_lines_;
  std::string whole;
  SourceLocation where{path_.toStdString()};
  for (const QString& line : text.split('\n')) {
    if (where.line++ != 0) whole += line_end_;
    if (const auto same = unused.lower_bound(line); same != unused.end() && same->first == line) {
      whole += unused.extract(same).mapped();
    } else if (!foreign_lines_.empty() && line.contains(QChar::ReplacementCharacter)) {
      throw InputError(where,
                       "this line was changed, and has characters that are not UTF-8; type them again");
    } else {
      whole += line.toStdString();
    }
  }
  where.line = 0;
  const std::optional<std::string> bytes = encode(whole, encoding_);
  if (!bytes) throw InputError(where, "its encoding cannot hold a character that was typed");
  QSaveFile file(path_);
  const auto size = static_cast<qint64>(bytes->size());
  if (!file.open(QIODevice::WriteOnly) || file.write(bytes->data(), size) != size || !file.commit())
    throw InputError(where, "it cannot be saved: " + file.errorString().toStdString());
  known_ = *bytes;
}

}  // namespace kernscope::core::gui
