#include "gui/window/main_window.hpp"

#include <QApplication>
#include <QDockWidget>
#include <QDragEnterEvent>
#include <QMessageBox>
#include <QMimeData>
#include <QProgressBar>
#include <QSettings>
#include <QSplitter>
#include <QStackedWidget>
#include <QStatusBar>
#include <QToolBar>
#include <clocale>

#include "gui/panels/panels.hpp"
#include "gui/source/source_panel.hpp"
#include "gui/timeline/profile_view.hpp"
#include "gui/widgets/layout.hpp"
#include "gui/widgets/message_bar.hpp"
#include "gui/widgets/text.hpp"
#include "gui/window/launch_form.hpp"
#include "gui/window/start_page.hpp"

namespace kernscope::core::gui {
namespace {

/// Change this with the set of panels, to retire stored layouts.
constexpr int kLayoutFormat = 2;
/// Shorter work does not make the window flicker.
constexpr int kBusyMilliseconds = 150;

struct PanelRow {
  const char* title;
  QWidget* (*make)(Session&);
  Qt::DockWidgetArea area;
};

constexpr auto kPanels = std::to_array<PanelRow>({
    {"Launches", launches_panel, Qt::LeftDockWidgetArea},
    {"Range map", range_panel, Qt::LeftDockWidgetArea},
    {"Variables", variables_panel, Qt::RightDockWidgetArea},
    {"Call stack", stack_panel, Qt::RightDockWidgetArea},
    {"Buffers", buffers_panel, Qt::BottomDockWidgetArea},
    {"Findings", findings_panel, Qt::BottomDockWidgetArea},
    {"Lanes", lanes_panel, Qt::BottomDockWidgetArea},
    {"Compare", compare_panel, Qt::BottomDockWidgetArea},
    {"Timeline", timeline_panel, Qt::BottomDockWidgetArea},
    {"Breakpoints", breakpoints_panel, Qt::BottomDockWidgetArea},
    {"Output", output_panel, Qt::BottomDockWidgetArea},
});

}  // namespace

void set_up_application() {
  QApplication::setOrganizationName("kernscope");
  QApplication::setApplicationName("inspector");
  QApplication::setStyle("Fusion");
  // Qt takes the C library's locale from the environment, but numbers in kernels and files have points.
  std::setlocale(LC_NUMERIC, "C");
}

MainWindow::MainWindow()
    : pages_(new QStackedWidget),
      source_(new SourcePanel(session_)),
      form_(new LaunchForm(session_)),
      errors_(new MessageBar("errors")),
      toolbar_(addToolBar("Toolbar")),
      summary_(plain_label({}, "summary")),
      progress_(new QProgressBar) {
  const QSettings settings;
  apply_theme(static_cast<Theme>(std::clamp(settings.value("theme").toInt(), 0, 2)));
  setWindowTitle("Kernscope");
  setAcceptDrops(true);
  pages_->addWidget(new StartPage([this](const QString& file) { open(file); }, [this] { browse(); }));
  auto* work = new QSplitter;
  work->addWidget(source_);
  work->addWidget(form_);
  work->setSizes({760, 520});
  pages_->addWidget(work);
  setCentralWidget(column_of({errors_, pages_}, pages_));
  toolbar_->setObjectName("toolbar");
  toolbar_->setMovable(false);
  toolbar_->setIconSize({16, 16});
  toolbar_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  summary_->setWordWrap(false);
  summary_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  progress_->setMaximumSize(180, fontMetrics().height());
  progress_->setTextVisible(false);
  statusBar()->addWidget(summary_, 1);
  statusBar()->addPermanentWidget(progress_);

  add_panels();
  add_file_menu();
  add_debug_menu();
  add_view_menu();
  follow_session();
  resize(1280, 720);
  restoreGeometry(settings.value("geometry").toByteArray());
  layout_ = settings.value("layout").toByteArray();
  for (QDockWidget* panel : panels_) panel->hide();
  refresh_state();
}

// The panels refer to the session, which would otherwise go first.
MainWindow::~MainWindow() {
  session_.disconnect();
  qDeleteAll(panels_);
  delete takeCentralWidget();
}

void MainWindow::add_panels() {
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::South);
  for (const PanelRow& row : kPanels) {
    auto* panel = new QDockWidget(row.title, this);
    panel->setObjectName(row.title);
    panel->setWidget(row.make(session_));
    panel->widget()->setContentsMargins(2, 0, 2, 2);
    connect(panel, &QDockWidget::visibilityChanged, &session_,
            [this, row](bool is_shown) { Q_EMIT session_.panel_shown(row.title, is_shown); });
    addDockWidget(row.area, panel);
    panels_ << panel;
  }
}

void MainWindow::arrange_panels() {
  for (std::size_t index = 0; index < kPanels.size(); ++index) {
    QDockWidget* panel = panels_[static_cast<qsizetype>(index)];
    panel->setFloating(false);
    addDockWidget(kPanels.at(index).area, panel);
    panel->show();
    if (index > 4) tabifyDockWidget(panels_[4], panel);
  }
  panels_[4]->raise();
  resizeDocks({panels_[0], panels_[2]}, {width() * 21 / 100, width() * 26 / 100}, Qt::Horizontal);
  resizeDocks({panels_[4]}, {height() * 40 / 100}, Qt::Vertical);
  resizeDocks({panels_[0], panels_[1]}, {height() * 50 / 100, height() * 38 / 100}, Qt::Vertical);
  resizeDocks({panels_[2], panels_[3]}, {height() * 38 / 100, height() * 11 / 100}, Qt::Vertical);
}

void MainWindow::show_panels(bool wanted) {
  if (std::exchange(has_panels_, wanted) == wanted) return;
  if (wanted) {
    if (!restoreState(layout_, kLayoutFormat)) arrange_panels();
    return;
  }
  layout_ = saveState(kLayoutFormat);
  for (QDockWidget* panel : panels_) panel->hide();
}

void MainWindow::raise_panel(const QString& title) {
  if (!has_panels_) return;
  auto* panel = findChild<QDockWidget*>(title);
  panel->show();
  panel->raise();
}

void MainWindow::follow_session() {
  connect(&session_, &Session::opened, this, [this] {
    const QString file = QString::fromStdString(session_.file());
    setWindowTitle(QFileInfo(file).fileName().replace("[*]", "[*][*]") + "[*] \u2013 Kernscope");
    setWindowModified(false);
    if (QFileInfo::exists(file)) note_recent_file(file);
    pages_->setCurrentIndex(1);
    form_->hide();
    if (!is_kernel_source(session_.file())) show_panels(true);
  });
  connect(&session_, &Session::launch_wanted, this, [this] { show_form(); });
  connect(&session_, &Session::loaded, this, [this] {
    errors_->hide();
    if (!session_.program()) return;
    form_->hide();
    show_panels(true);
  });
  connect(&session_, &Session::updated, this, [this](bool has_moved) {
    if (has_moved) errors_->hide();
    const std::size_t findings = session_.snapshot().findings.size() + session_.messages().size();
    if (findings > std::exchange(findings_seen_, findings) &&
        !findChild<QDockWidget*>("Compare")->isAncestorOf(focusWidget()))
      raise_panel("Findings");
    refresh_state();
  });
  connect(&session_, &Session::failed, this,
          [this](const QString& message) { errors_->tell(message, Ink::Error); });
  connect(&session_, &Session::panel_wanted, this, [this](const QString& title) { raise_panel(title); });
  busy_timer_.setInterval(kBusyMilliseconds);
  connect(&busy_timer_, &QTimer::timeout, this, [this] {
    is_slow_ = true;
    refresh_state();
  });
  connect(&session_, &Session::busy_changed, this, [this] {
    is_slow_ &= session_.is_busy();
    if (!session_.is_busy()) busy_timer_.stop();
    if (session_.is_busy() && !busy_timer_.isActive()) busy_timer_.start();
    refresh_state();
  });
}

void MainWindow::show_form() {
  show_panels(false);
  form_->show();
}

void MainWindow::refresh_state() {
  constexpr int kSteps = 1000;
  const std::optional<double> done = session_.progress();
  progress_->setVisible(is_slow_);
  progress_->setRange(0, done ? kSteps : 0);
  if (done) progress_->setValue(static_cast<int>(*done * kSteps));
  summary_->setText(is_slow_ ? session_.activity() + "\u2026 Esc stops."
                             : shown(session_.snapshot().summary));
  stop_->setEnabled(session_.is_busy());
  for (QAction* motion : motions_)
    motion->setEnabled(session_.program() && !(is_slow_ && session_.is_moving()));
  for (QAction* action : file_actions_) action->setEnabled(pages_->currentIndex() == 1);
  for (QDockWidget* panel : panels_) panel->toggleViewAction()->setEnabled(has_panels_);
}

void MainWindow::after_edits(const std::function<void()>& action) {
  if (!source_->has_unsaved_edits()) {
    action();
    return;
  }
  auto* question = new QMessageBox(QMessageBox::Question, "Kernscope", "Save the edits first?",
                                   QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, this);
  question->setAttribute(Qt::WA_DeleteOnClose);
  connect(question, &QMessageBox::finished, this, [this, action](int answer) {
    if (answer == QMessageBox::Discard || (answer == QMessageBox::Save && source_->save_all())) action();
  });
  question->open();
}

void MainWindow::open(const QString& file) {
  if (is_trace_file(file)) {
    open_trace_window(file, this);
    return;
  }
  after_edits([this, file] { session_.open(file.toStdString()); });
}

void MainWindow::browse() {
  ask_for_file(
      this, "Open", recent_files().value(0),
      "Launch files and kernels (*.toml *.cl *.cu *.ptx *.stencil *.il);;Traces (*.json);;All files (*)", "",
      [this](const QString& file) { open(file); });
}

void MainWindow::save_and_compile(bool runs) {
  if (!source_->save_all()) return;
  session_.reload();
  if (runs) session_.move({debug::Motion::Continue});
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (source_->has_unsaved_edits() && !may_close_) {
    event->ignore();
    after_edits([this] {
      may_close_ = true;
      close();
    });
    return;
  }
  session_.stop();
  QSettings settings;
  settings.setValue("geometry", saveGeometry());
  settings.setValue("layout", has_panels_ ? saveState(kLayoutFormat) : layout_);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (event->mimeData()->urls().value(0).isLocalFile()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) { open(event->mimeData()->urls().value(0).toLocalFile()); }

}  // namespace kernscope::core::gui
