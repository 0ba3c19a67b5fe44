#pragma once

#include <QFileInfo>
#include <QString>

#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::gui {

/// For showing; control characters and invalid UTF-8 are spelled out.
inline QString shown(std::string_view text) { return QString::fromStdString(printable(text)); }

/// Qt takes a tooltip for markup if it looks like some.
inline QString tooltip(const QString& text) {
  return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

/// In a menu, a tab or a button, "&" would mark a shortcut.
inline QString caption(QString text) { return text.replace('&', "&&"); }

/// "saxpy.cl:4"
inline QString short_place(const SourceLocation& where) {
  const QString name = QFileInfo(shown(where.file)).fileName();
  return where.line == 0 ? name : name + ':' + QString::number(where.line);
}

}  // namespace kernscope::core::gui
