#include "gui/source/source_editor.hpp"

#include <QPainter>
#include <QRegularExpression>
#include <QTextBlock>
#include <QToolTip>

#include "gui/source/highlighter.hpp"
#include "gui/widgets/text.hpp"

namespace kernscope::core::gui {
namespace {

struct SavedLine final : QTextBlockUserData {
  explicit SavedLine(unsigned number) : number(number) {}
  unsigned number;
};

unsigned line_of(const QTextBlock& block) {
  const auto* saved = static_cast<const SavedLine*>(block.userData());
  return saved != nullptr ? saved->number : 0;
}

void paint_symbols(QPainter& painter, const QRectF& box, const LineMarks& marks) {
  const double radius = box.height() * 0.32;
  const QPointF centre = box.center();
  if (marks.breakpoint != LineMarks::Dot::None) {
    painter.setPen(QPen(ink(Ink::Error), 1.5));
    painter.setBrush(marks.breakpoint == LineMarks::Dot::Disabled ? QBrush() : QBrush(ink(Ink::Error)));
    painter.drawEllipse(centre, radius, radius);
    if (marks.breakpoint == LineMarks::Dot::Conditional)
      painter.fillRect(QRectF(centre - QPointF(radius / 1.6, 1), QSizeF(radius * 1.25, 2)), Qt::white);
  }
  if (!marks.is_current && !marks.is_caller) return;
  const QPointF tip = centre + QPointF(box.width() * 0.95, 0);
  painter.setPen(ink(Ink::Current));
  painter.setBrush(marks.is_current ? QBrush(ink(Ink::Current)) : QBrush());
  painter.drawPolygon(
      QList<QPointF>{tip, tip - QPointF(1.4 * radius, radius), tip - QPointF(1.4 * radius, -radius)});
}

}  // namespace

QString expression_at(const QString& line, qsizetype column) {
  static const QRegularExpression chain(
      R"((?<![\w$.])%?[A-Za-z_$][\w$]*((?:\.|->|::)\w+|\[(?:[^][]|(?1))*\])*)");
  // Later names lie further inside the brackets.
  QString found;
  for (QRegularExpressionMatch match = chain.match(line); match.hasMatch() && match.capturedStart() <= column;
       match = chain.match(line, match.capturedStart() + (match.captured().startsWith('%') ? 2 : 1))) {
    if (column < match.capturedEnd() && !line.left(match.capturedStart()).endsWith("->"))
      found = match.captured();
  }
  return found;
}

SourceEditor::SourceEditor(const QString& path)
    : file_(path), margin_(new QWidget(this)), highlighter_(new Highlighter(document(), path)) {
  setObjectName("editor");
  margin_->setObjectName("margin");
  margin_->installEventFilter(this);
  margin_->setContextMenuPolicy(Qt::PreventContextMenu);
  setFont(code_font());
  setFrameShape(QFrame::NoFrame);
  setLineWrapMode(NoWrap);
  setTabStopDistance(4 * fontMetrics().horizontalAdvance(' '));
  connect(this, &QPlainTextEdit::updateRequest, margin_, [this] { margin_->update(); });
  connect(this, &QPlainTextEdit::blockCountChanged, this, [this] { place_margin(); });
  load();
}

void SourceEditor::number_lines() {
  for (QTextBlock block = document()->begin(); block.isValid(); block = block.next())
    block.setUserData(new SavedLine(block.blockNumber() + 1));
  document()->setModified(false);
}

void SourceEditor::load() {
  const unsigned line = cursor_line();
  setPlainText(file_.read());
  number_lines();
  go_to_line(line);
}

std::map<unsigned, unsigned> SourceEditor::save() {
  // The plain text would lose non-breaking spaces.
  file_.write(document()->toRawText().replace(QChar::ParagraphSeparator, '\n'));
  std::map<unsigned, unsigned> new_lines;
  for (QTextBlock block = document()->begin(); block.isValid(); block = block.next())
    new_lines[line_of(block)] = block.blockNumber() + 1;
  number_lines();
  return new_lines;
}

void SourceEditor::set_marks(std::map<unsigned, LineMarks> marks) {
  marks_ = std::move(marks);
  viewport()->update();
  margin_->update();
}

LineMarks SourceEditor::marks_of(const QTextBlock& block) const {
  const auto found = marks_.find(line_of(block));
  return found != marks_.end() ? found->second : LineMarks{};
}

unsigned SourceEditor::cursor_line() const { return line_of(textCursor().block()); }

void SourceEditor::go_to_line(unsigned line) {
  QTextBlock block = document()->isModified() ? document()->begin()
                                              : document()->findBlockByNumber(static_cast<int>(line) - 1);
  while (block.isValid() && line_of(block) < line) block = block.next();
  if (!block.isValid()) return;
  const QRectF place = blockBoundingGeometry(block).translated(contentOffset());
  const bool is_in_sight = block.blockNumber() >= firstVisibleBlock().blockNumber() &&
                           place.bottom() + place.height() < viewport()->height();
  setTextCursor(QTextCursor(block));
  if (!is_in_sight) centerCursor();
}

void SourceEditor::for_marked_lines(
    const std::function<void(const QTextBlock&, const QRectF&, const LineMarks&)>& visit) const {
  for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
    const QRectF place = blockBoundingGeometry(block).translated(contentOffset());
    if (place.top() > viewport()->height()) break;
    visit(block,
          {0, place.top(), static_cast<double>(viewport()->width()),
           static_cast<double>(fontMetrics().lineSpacing())},
          marks_of(block));
  }
}

void SourceEditor::paintEvent(QPaintEvent* event) {
  QPainter painter(viewport());
  for_marked_lines([&](const QTextBlock& block, const QRectF& place, const LineMarks& marks) {
    if (!marks.remark.isEmpty()) painter.fillRect(place, wash(marks.tone));
    if (marks.is_current || marks.is_caller) painter.fillRect(place, wash(Ink::Current));
    if (marks.remark.isEmpty()) return;
    const double start = contentOffset().x() + block.layout()->lineAt(0).naturalTextWidth() + 24;
    const QRectF room = place.adjusted(start, 0, -4, 0);
    painter.setFont(parentWidget()->font());
    painter.setPen(ink(marks.tone));
    painter.drawText(room, Qt::AlignVCenter,
                     painter.fontMetrics().elidedText("\u25c2 " + marks.remark.section('\n', 0, 0),
                                                      Qt::ElideRight, static_cast<int>(room.width())));
  });
  painter.end();
  QPlainTextEdit::paintEvent(event);
}

void SourceEditor::place_margin() {
  const int digits = static_cast<int>(std::max<qsizetype>(QString::number(blockCount()).size(), 2));
  const int width = 3 * fontMetrics().height() / 2 + (digits + 5) * fontMetrics().horizontalAdvance('0') + 8;
  setViewportMargins(width, 0, 0, 0);
  margin_->setGeometry(contentsRect().left(), contentsRect().top(), width, contentsRect().height());
}

void SourceEditor::paint_margin() {
  QPainter painter(margin_);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.fillRect(margin_->rect(), palette().color(QPalette::AlternateBase));
  const double counts = 5 * fontMetrics().horizontalAdvance('0');
  for_marked_lines([&](const QTextBlock& block, const QRectF& place, const LineMarks& marks) {
    paint_symbols(painter, {0, place.top(), place.height(), place.height()}, marks);
    painter.setPen(ink(Ink::Faint));
    painter.drawText(QRectF(0, place.top(), margin_->width() - counts - 6, place.height()), Qt::AlignRight,
                     QString::number(block.blockNumber() + 1));
    if (marks.items == 0) return;
    const QRectF badge(margin_->width() - counts - 2, place.top() + 1, counts, place.height() - 1);
    painter.setPen(Qt::NoPen);
    painter.setBrush(wash(Ink::Current));
    painter.drawRoundedRect(badge, 4, 4);
    painter.setPen(ink(Ink::Current));
    painter.drawText(badge, Qt::AlignCenter, QString("\u00d7%1").arg(marks.items));
  });
}

bool SourceEditor::eventFilter(QObject* watched, QEvent* event) {
  if (watched != margin_) return QPlainTextEdit::eventFilter(watched, event);
  if (event->type() == QEvent::Paint) paint_margin();
  if (event->type() == QEvent::ToolTip) {
    const auto* help = static_cast<QHelpEvent*>(event);
    const QString tip = marks_of(cursorForPosition({0, help->y()}).block()).margin_tip.trimmed();
    QToolTip::showText(
        help->globalPos(),
        tooltip(tip.isEmpty() ? "Click for a breakpoint, and right-click for one with a condition." : tip),
        margin_);
    return true;
  }
  if (event->type() != QEvent::MouseButtonPress) return false;
  const auto* click = static_cast<QMouseEvent*>(event);
  if (on_margin)
    on_margin(line_of(cursorForPosition({0, click->position().toPoint().y()}).block()), click->button());
  return true;
}

bool SourceEditor::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QPlainTextEdit::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const QTextCursor cursor =
      cursorForPosition(help->pos() - QPoint(fontMetrics().horizontalAdvance(' ') / 2, 0));
  const QString expression = expression_at(cursor.block().text(), cursor.positionInBlock());
  QToolTip::showText(help->globalPos(), expression.isEmpty() ? tooltip(marks_of(cursor.block()).remark) : "",
                     this);
  if (!expression.isEmpty() && on_hover) on_hover(expression, help->globalPos());
  return true;
}

void SourceEditor::resizeEvent(QResizeEvent* event) {
  QPlainTextEdit::resizeEvent(event);
  place_margin();
}

void SourceEditor::changeEvent(QEvent* event) {
  QPlainTextEdit::changeEvent(event);
  if (event->type() == QEvent::PaletteChange) highlighter_->rehighlight();
}

void SourceEditor::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter) {
    QPlainTextEdit::keyPressEvent(event);
    return;
  }
  QTextCursor cursor = textCursor();
  const QString before = cursor.block().text().left(cursor.positionInBlock());
  const bool is_at_start = before.trimmed().isEmpty() && !cursor.hasSelection();
  const unsigned line = cursor_line();
  cursor.insertText('\n' + QRegularExpression(R"(^\s*)").match(before).captured());
  if (is_at_start && line != 0) {
    // The line has been pushed down, with its marks.
    cursor.block().previous().setUserData(nullptr);
    cursor.block().setUserData(new SavedLine(line));
  }
  ensureCursorVisible();
}

}  // namespace kernscope::core::gui
