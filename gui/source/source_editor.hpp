#pragma once

#include <QPlainTextEdit>
#include <functional>
#include <map>

#include "gui/source/text_file.hpp"
#include "gui/widgets/theme.hpp"

class QSyntaxHighlighter;

namespace kernscope::core::gui {

/// What is shown beside and behind one line.
struct LineMarks {
  enum class Dot : std::uint8_t { None, Plain, Conditional, Disabled };
  Dot breakpoint = Dot::None;
  bool is_current = false;
  bool is_caller = false;  ///< The chosen frame's, if that is not the innermost.
  std::size_t items = 0;
  QString remark;
  Ink tone = Ink::Error;
  QString margin_tip;
};

/// One file's text, with a margin. Lines are known by their numbers in the saved file, so marks follow edits.
class SourceEditor final : public QPlainTextEdit {
 public:
  /// Throws InputError if it cannot be read.
  explicit SourceEditor(const QString& path);

  [[nodiscard]] const TextFile& file() const { return file_; }
  // These throw InputError.
  void load();
  /// Returns where each of the old lines is now.
  std::map<unsigned, unsigned> save();

  void set_marks(std::map<unsigned, LineMarks> marks);
  [[nodiscard]] const std::map<unsigned, LineMarks>& marks() const { return marks_; }
  [[nodiscard]] LineMarks marks_of(const QTextBlock& block) const;
  void go_to_line(unsigned line);
  /// 0 for a line that has been added since.
  [[nodiscard]] unsigned cursor_line() const;

  std::function<void(unsigned line, Qt::MouseButton button)> on_margin;
  std::function<void(const QString& expression, QPoint point)> on_hover;

 private:
  bool eventFilter(QObject* watched, QEvent* event) override;
  bool viewportEvent(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void changeEvent(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

  void number_lines();
  void place_margin();
  void paint_margin();
  void for_marked_lines(
      const std::function<void(const QTextBlock&, const QRectF&, const LineMarks&)>& visit) const;

  TextFile file_;
  QWidget* margin_;
  QSyntaxHighlighter* highlighter_;
  std::map<unsigned, LineMarks> marks_;
};

/// The name at that column, with the members and subscripts that belong to it; empty if there is none.
QString expression_at(const QString& line, qsizetype column);

}  // namespace kernscope::core::gui
