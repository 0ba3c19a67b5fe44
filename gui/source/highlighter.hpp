#pragma once

#include <QRegularExpression>
#include <QSyntaxHighlighter>

#include "gui/widgets/theme.hpp"

namespace kernscope::core::gui {

/// For OpenCL C, CUDA C++, PTX and launch files, by the extension.
class Highlighter final : public QSyntaxHighlighter {
 public:
  Highlighter(QTextDocument* document, const QString& file);

 private:
  void highlightBlock(const QString& text) override;
  /// Returns where it ends in this block.
  qsizetype mark_comment(const QString& text, qsizetype start, qsizetype inside);

  QRegularExpression tokens_;  ///< With a group for each kind.
};

}  // namespace kernscope::core::gui
