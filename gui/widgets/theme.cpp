#include "gui/widgets/theme.hpp"

#include <QApplication>
#include <QFontDatabase>
#include <QIconEngine>
#include <QPainter>
#include <QPainterPath>
#include <QStyle>
#include <array>

namespace kernscope::core::gui {
namespace {

/// On light, then on dark, in the order of the enumeration.
constexpr auto kInks = std::to_array<std::array<QRgb, 2>>({
    {0xc23b00, 0xff8659},
    {0x8f6400, 0xf0c050},
    {0x0072b2, 0x6cbcf0},
    {0xa8327f, 0xf092cf},
    {0x0072b2, 0x56b4e9},
    {0xe69f00, 0xf0c050},
    {0x9fb3ab, 0x5c7069},
    {0x6e6e6e, 0x9a9a9a},
    {0x1c3fb0, 0x82aaff},
    {0x00705c, 0x5fd0b8},
    {0x9a4a00, 0xf0b070},
    {0x68707a, 0x8f98a3},
});

QPalette palette_for(bool is_dark) {
  QPalette palette{QColor(is_dark ? 0x3a3d41 : 0xefefef), QColor(is_dark ? 0x2d2f33 : 0xefefef)};
  const QColor text(is_dark ? 0xe4e4e4 : 0x1a1a1a);
  palette.setColor(QPalette::Base, is_dark ? 0x1e2023 : 0xffffff);
  palette.setColor(QPalette::AlternateBase, is_dark ? 0x26282c : 0xf5f5f5);
  palette.setColor(QPalette::Highlight, 0x2f6fb0);
  palette.setColor(QPalette::HighlightedText, Qt::white);
  palette.setColor(QPalette::PlaceholderText, is_dark ? 0x969696 : 0x767676);
  for (const QPalette::ColorRole role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText}) {
    palette.setColor(role, text);
    palette.setColor(QPalette::Disabled, role, is_dark ? 0x808080 : 0x9a9a9a);
  }
  return palette;
}

/// In a square of 16.
void draw(QPainter& painter, Symbol symbol) {
  const QBrush fill = painter.pen().brush();
  const auto line = [&](std::initializer_list<QPointF> points) {
    painter.drawPolyline(points.begin(), static_cast<int>(points.size()));
  };
  const auto solid = [&](const QPolygonF& shape) {
    QPainterPath path;
    path.addPolygon(shape);
    painter.fillPath(path, fill);
  };
  const QRectF dot(6.5, 12, 3, 3);
  switch (symbol) {
    case Symbol::Run: solid(QList<QPointF>{{4, 2}, {14, 8}, {4, 14}}); break;
    case Symbol::Over:
      painter.drawArc(QRectF(2, 3, 11, 12), 10 * 16, 170 * 16);
      line({{9.5, 7}, {13, 9}, {15, 5}});
      painter.fillRect(dot, fill);
      break;
    case Symbol::Into:
      line({{2, 2}, {8, 2}, {8, 9.5}});
      line({{5, 6.5}, {8, 9.5}, {11, 6.5}});
      painter.fillRect(dot, fill);
      break;
    case Symbol::Out:
      line({{8, 10}, {8, 4}, {14, 4}});
      line({{11.5, 1.5}, {14, 4}, {11.5, 6.5}});
      painter.fillRect(dot, fill);
      break;
    case Symbol::Barrier:
      for (const double y : {4.0, 8.0, 12.0}) line({{2, y}, {10, y}});
      line({{13, 2}, {13, 14}});
      break;
    case Symbol::Launch:
      solid(QList<QPointF>{{2, 2}, {11, 8}, {2, 14}});
      line({{13, 2.5}, {13, 13.5}});
      break;
    case Symbol::Restart:
      painter.drawArc(QRectF(2.5, 2.5, 11, 11), 200 * 16, 310 * 16);
      line({{2.5, 1.5}, {3, 5.5}, {7, 5.5}});
      break;
    case Symbol::Stop: painter.fillRect(QRectF(3, 3, 10, 10), fill); break;
    case Symbol::Group:
      for (const QPointF corner : {QPointF(2, 2), QPointF(9, 2), QPointF(2, 9), QPointF(9, 9)})
        painter.fillRect(QRectF(corner, QSizeF(5, 5)), fill);
      break;
  }
}

class SymbolEngine final : public QIconEngine {
 public:
  SymbolEngine(Symbol symbol, bool mirrored) : symbol_(symbol), mirrored_(mirrored) {}

  [[nodiscard]] QIconEngine* clone() const override { return new SymbolEngine(symbol_, mirrored_); }

  void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override {
    const QColor colour = ink(symbol_ == Symbol::Stop ? Ink::Error : Ink::Current);
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->translate(rect.x() + (mirrored_ ? rect.width() : 0), rect.y());
    painter->scale((mirrored_ ? -1 : 1) * rect.width() / 16.0, rect.height() / 16.0);
    painter->setPen(QPen(
        mode == QIcon::Disabled ? QApplication::palette().color(QPalette::Disabled, QPalette::Text) : colour,
        1.7, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    draw(*painter, symbol_);
    painter->restore();
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    QPixmap picture(size);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    paint(&painter, picture.rect(), mode, state);
    return picture;
  }

 private:
  Symbol symbol_;
  bool mirrored_;
};

}  // namespace

void apply_theme(Theme theme) {
  static const QPalette system_palette = QApplication::palette();
  QApplication::setPalette(theme == Theme::System ? system_palette : palette_for(theme == Theme::Dark));
}

QColor ink(Ink which) {
  const bool is_dark = QApplication::palette().color(QPalette::Base).lightness() < 128;
  return kInks.at(static_cast<std::size_t>(which))[is_dark ? 1 : 0];
}

QColor wash(Ink which) {
  const QColor base = QApplication::palette().color(QPalette::Base);
  const QColor own = ink(which);
  const auto mixed = [](int from, int to) { return from + (to - from) / 5; };
  return {mixed(base.red(), own.red()), mixed(base.green(), own.green()), mixed(base.blue(), own.blue())};
}

QFont code_font() {
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setPointSizeF(QApplication::font().pointSizeF());
  return font;
}

QIcon icon_of(Symbol symbol, bool mirrored) { return QIcon(new SymbolEngine(symbol, mirrored)); }

}  // namespace kernscope::core::gui
