#pragma once

#include <QWidget>
#include <functional>

namespace kernscope::core::gui {

class ItemView;

/// Offers the recent files and the samples.
class StartPage final : public QWidget {
 public:
  StartPage(const std::function<void(const QString&)>& open, const std::function<void()>& browse);

 private:
  void showEvent(QShowEvent* event) override;

  ItemView* recent_;
  ItemView* samples_;
};

/// The latest first.
QStringList recent_files();
void note_recent_file(const QString& file);

}  // namespace kernscope::core::gui
