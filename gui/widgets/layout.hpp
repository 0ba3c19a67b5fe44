#pragma once

#include <QBoxLayout>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <functional>

// Shorthand for putting panels together.
namespace kernscope::core::gui {

/// It wraps, and never takes its text for markup.
inline QLabel* plain_label(const QString& text = {}, const char* name = "") {
  auto* label = new QLabel(text);
  label->setObjectName(name);
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  return label;
}

/// Its title is its name.
inline QPushButton* push_button(const QString& title, const std::function<void()>& action) {
  auto* button = new QPushButton(title);
  button->setObjectName(title);
  QObject::connect(button, &QPushButton::clicked, button, action);
  return button;
}

inline QLineEdit* text_field(const QString& name, const QString& placeholder = {}) {
  auto* field = new QLineEdit;
  field->setObjectName(name);
  field->setPlaceholderText(placeholder);
  return field;
}

/// Asks for a file near another one, without waiting. With a default suffix, it is a file to save.
inline QFileDialog* ask_for_file(QWidget* parent, const QString& title, const QString& near,
                                 const QString& filters, const QString& suffix,
                                 const std::function<void(const QString&)>& chosen) {
  auto* dialog = new QFileDialog(parent, title, QFileInfo(near).path(), filters);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(suffix.isEmpty() ? QFileDialog::AcceptOpen : QFileDialog::AcceptSave);
  dialog->setFileMode(suffix.isEmpty() ? QFileDialog::ExistingFile : QFileDialog::AnyFile);
  dialog->setDefaultSuffix(suffix);
  QObject::connect(dialog, &QFileDialog::fileSelected, parent, chosen);
  dialog->open();
  return dialog;
}

/// A null widget is a gap that stretches.
inline QWidget* packed(QBoxLayout::Direction direction, std::initializer_list<QWidget*> parts,
                       QWidget* stretched, QWidget* box) {
  auto* layout = new QBoxLayout(direction, box);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(direction == QBoxLayout::LeftToRight ? 6 : 3);
  for (QWidget* part : parts) {
    if (part == nullptr) layout->addStretch(1);
    if (part != nullptr) layout->addWidget(part, part == stretched ? 1 : 0);
  }
  return box;
}

inline QWidget* row_of(std::initializer_list<QWidget*> parts, QWidget* stretched = nullptr) {
  return packed(QBoxLayout::LeftToRight, parts, stretched, new QWidget);
}

inline QWidget* column_of(std::initializer_list<QWidget*> parts, QWidget* stretched = nullptr,
                          QWidget* box = new QWidget) {
  return packed(QBoxLayout::TopToBottom, parts, stretched, box);
}

}  // namespace kernscope::core::gui
