#include "gui/window/start_page.hpp"

#include <QCoreApplication>
#include <QDir>
#include <QRegularExpression>
#include <QSettings>

#include "gui/widgets/item_view.hpp"
#include "gui/widgets/layout.hpp"

namespace kernscope::core::gui {
namespace {

constexpr int kMostRecent = 12;

/// The start of its first comment, or that of the source beside it.
QString description_of(const QFileInfo& sample) {
  for (const char* extension : {".cl", ".cu", ".ptx", ".toml"}) {
    QFile file(sample.path() + '/' + sample.completeBaseName() + extension);
    const QString line =
        file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readLine(400)).trimmed() : "";
    if (line.startsWith("//") || line.startsWith('#'))
      return line.section(' ', 1).section(". ", 0, 0).section(": ", 0, 0).remove(QRegularExpression("\\.$"));
  }
  return {};
}

std::vector<Item> list_samples() {
  std::vector<Item> rows;
  // As installed, and in a checkout's build folder.
  for (const char* place : {"/../share/kernscope/samples", "/../../samples"}) {
    const QDir samples(QDir::cleanPath(QCoreApplication::applicationDirPath() + place));
    for (const char* part : {".", "bugs", "cuda"}) {
      for (const QFileInfo& file :
           QDir(samples.filePath(part)).entryInfoList({"*.toml"}, QDir::Files, QDir::Name))
        rows.push_back({.key = file.absoluteFilePath(),
                        .cells = {samples.relativeFilePath(file.absoluteFilePath()), description_of(file)},
                        .inks = {{1, Ink::Faint}}});
    }
    if (!rows.empty()) break;
  }
  return rows;
}

QLabel* heading(const QString& text, double size) {
  QLabel* label = plain_label(text);
  QFont font = label->font();
  font.setPointSizeF(font.pointSizeF() * size);
  font.setBold(true);
  label->setFont(font);
  return label;
}

}  // namespace

QStringList recent_files() { return QSettings().value("recent").toStringList(); }

void note_recent_file(const QString& file) {
  QStringList files = recent_files();
  files.removeAll(file);
  files.prepend(file);
  QSettings().setValue("recent", files.mid(0, kMostRecent));
}

StartPage::StartPage(const std::function<void(const QString&)>& open, const std::function<void()>& browse)
    : recent_(new ItemView("recent", 1)), samples_(new ItemView("samples", 1)) {
  auto* lists = new QHBoxLayout;
  lists->setSpacing(24);
  lists->addWidget(column_of({heading("Recent", 1.2), recent_}, recent_), 1);
  lists->addWidget(column_of({heading("Samples", 1.2), samples_}, samples_), 2);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(48, 32, 48, 32);
  layout->setSpacing(14);
  layout->addWidget(heading("Kernscope", 2.2));
  layout->addWidget(
      plain_label("Step through any work-item of an OpenCL or CUDA kernel, look at its buffers, and find "
                  "where a device disagrees. "
                  "Open a launch file (.toml) or a kernel (.cl, .cu or .ptx), or drop one on this window."));
  layout->addWidget(row_of({push_button("Open\u2026", browse), nullptr}));
  layout->addLayout(lists, 1);
  for (ItemView* list : {recent_, samples_}) {
    list->setCursor(Qt::PointingHandCursor);
    list->on_choice(
        [open, list](const QModelIndex& index) { open(QString(list->items.item_at(index).key)); });
  }
}

void StartPage::showEvent(QShowEvent* /*event*/) {
  std::vector<Item> rows;
  for (const QString& path : recent_files()) {
    if (const QFileInfo file(path); file.exists())
      rows.push_back({.key = path, .cells = {file.fileName(), file.path()}, .inks = {{1, Ink::Faint}}});
  }
  recent_->show_items({"File", "Folder"}, std::move(rows), "Files that you open will be listed here.");
  samples_->show_items({"Launch file", "What it shows"}, list_samples(),
                       "The samples were not found beside this program.");
}

}  // namespace kernscope::core::gui
