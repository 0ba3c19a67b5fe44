#include "gui/widgets/message_bar.hpp"

#include <QLabel>
#include <QPainter>
#include <QPushButton>

#include "gui/widgets/layout.hpp"
#include "gui/widgets/text.hpp"

namespace kernscope::core::gui {
namespace {

constexpr int kMostLines = 4;
constexpr int kMostLetters = 500;

}  // namespace

MessageBar::MessageBar(const char* name) : label_(plain_label()), buttons_(new QHBoxLayout) {
  setObjectName(name);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(10, 3, 4, 3);
  layout->addWidget(label_, 1);
  layout->addLayout(buttons_);
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
  hide();
}

void MessageBar::tell(const QString& text, Ink tone, const Choices& choices) {
  const QString start = text.section('\n', 0, kMostLines - 1).left(kMostLetters);
  label_->setText(start == text ? text : start + "\u2026");
  label_->setToolTip(tooltip(text.left(10 * kMostLetters)));
  tone_ = tone;
  for (QPushButton* old : findChildren<QPushButton*>()) {
    old->setParent(nullptr);
    old->deleteLater();
  }
  for (const auto& [title, action] : choices) {
    QPushButton* button = push_button(title, [this, action] {
      hide();
      if (action) action();
    });
    buttons_->addWidget(button);
    button->show();
  }
  show();
  update();
}

void MessageBar::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), wash(tone_));
  painter.fillRect(0, 0, 4, height(), ink(tone_));
}

}  // namespace kernscope::core::gui
