#include "gui/window/launch_form.hpp"

#include <QComboBox>
#include <QFormLayout>
#include <QScrollArea>

#include "gui/widgets/layout.hpp"
#include "gui/widgets/text.hpp"
#include "library/session/run/backends.hpp"
#include "model/launch_file/launch_file.hpp"
#include "model/launch_file/launch_template.hpp"
#include "model/plan/bind_arguments.hpp"

namespace kernscope::core::gui {
namespace {

constexpr int kFixedRows = 2;

constexpr const char* kHelp =
    "A number is 2.5, and a vector 1,2,3,4. A buffer is float[1024] if never written, or has :fill=0, :iota "
    "or :random after that, or is "
    "a .npy file. Local memory is local:BYTES. A struct is struct:float=0.5,int=3 or bytes:HEX.";

}  // namespace

LaunchForm::LaunchForm(Session& session)
    : session_(session),
      names_(new QComboBox),
      options_(text_field("options", "such as -D TILE=16")),
      form_(new QFormLayout),
      state_(plain_label({}, "form state")) {
  names_->setObjectName("kernel");
  names_->setEditable(true);
  names_->setToolTip("For a template, type its name with the arguments, and press Enter");
  form_->addRow("Kernel", names_);
  form_->addRow("Compiler options", options_);
  auto* scroll = new QScrollArea;
  scroll->setFrameShape(QFrame::NoFrame);
  scroll->setWidgetResizable(true);
  auto* fields = new QWidget;
  fields->setLayout(form_);
  form_->setContentsMargins(0, 0, 0, 0);
  scroll->setWidget(column_of(
      {plain_label("This kernel has no launch file. Check the sizes and values, and launch it."), fields,
       state_, row_of({nullptr, push_button("Launch", [this] { launch(); })}), plain_label(kHelp), nullptr}));
  scroll->widget()->layout()->setContentsMargins(12, 12, 12, 12);
  scroll->widget()->layout()->setSpacing(10);
  column_of({scroll}, scroll, this);
  connect(names_, &QComboBox::activated, this, [this](int index) {
    if (std::cmp_less(index, kernels_.size())) show_kernel();
    if (!std::cmp_less(index, kernels_.size())) read_kernels();
  });
  connect(options_, &QLineEdit::returnPressed, this, [this] { read_kernels(); });
  connect(&session, &Session::opened, this, [this] {
    kernels_.clear();
    names_->clear();
    options_->clear();
    show_kernel();
  });
  connect(&session, &Session::launch_wanted, this, [this] { read_kernels(); });
}

void LaunchForm::read_kernels() {
  state_->setText("Reading the kernel\u2026");
  const QString chosen = names_->currentText();
  const auto read = [this, chosen, file = session_.file(),
                     options = options_->text().toStdString()](RunControl&) -> Worker::Reply {
    ProgramSource source = read_source(file, options, {});
    if (is_translated(file)) return [this, sockets = sockets_of(source)] { show_sockets(sockets); };
    if (chosen.contains('<')) source.kernels = {chosen.toStdString()};
    return [this, chosen, kernels = read_signatures(source), text = source.text] {
      kernels_ = kernels;
      source_text_ = text;
      names_->clear();
      for (const KernelSignature& kernel : kernels_) names_->addItem(shown(kernel.name));
      names_->setCurrentIndex(std::max(names_->findText(chosen), 0));
      state_->setText(kernels_.empty() ? "The file has no kernel. For a template, type its name, such as "
                                         "scan<float, 128>, and press Enter."
                                       : "");
      show_kernel();
    };
  };
  session_.work_aside("Compiling", read, [this](const Failure& failure) {
    state_->setText("The kernel cannot be read. Mend it and save, or give it options and press Enter.");
    session_.fail_to_load(failure);
  });
}

QLineEdit* LaunchForm::add_field(const std::string& title, const std::string& name, const std::string& text) {
  QLineEdit* field = text_field("form " + shown(name));
  field->setText(shown(text));
  QLabel* label = plain_label(shown(title));
  label->setWordWrap(false);
  form_->addRow(label, field);
  return field;
}

void LaunchForm::show_sockets(const std::vector<Socket>& sockets) {
  clear_fields();
  state_->clear();
  launch_ = suggested_launch(sockets);
  if (language_of(session_.file()) == Language::AmdIl)
    sizes_.emplace_back(&launch_.domain, add_field("Domain (x, y, width, height)", "Domain", ""));
  for (const Socket& socket : sockets) {
    const std::string value = launch_.arguments.at(arguments_.size()).substr(socket.name.size() + 1);
    arguments_.emplace_back(socket.name, add_field(socket.name, socket.name, value));
  }
}

void LaunchForm::clear_fields() {
  form_->setRowVisible(names_, !is_translated(session_.file()));
  sizes_.clear();
  arguments_.clear();
  while (form_->rowCount() > kFixedRows) form_->removeRow(kFixedRows);
}

void LaunchForm::show_kernel() {
  clear_fields();
  if (kernels_.empty()) return;
  const KernelSignature& kernel =
      kernels_.at(std::min<std::size_t>(names_->currentIndex(), kernels_.size() - 1));
  launch_ = suggested_launch(kernel, source_text_);
  using Sizes = std::vector<std::pair<const char*, std::string*>>;
  const Sizes cuda{
      {"Grid", &launch_.grid}, {"Block", &launch_.local}, {"Dynamic shared bytes", &launch_.shared}};
  for (const auto& [title, text] :
       kernel.api == Api::Cuda ? cuda
                               : Sizes{{"Global size", &launch_.global}, {"Local size", &launch_.local}})
    sizes_.emplace_back(text, add_field(title, title, *text));
  for (const Parameter& parameter : kernel.parameters) {
    const std::string value = launch_.arguments.at(arguments_.size()).substr(parameter.name.size() + 1);
    arguments_.emplace_back(parameter.name,
                            add_field(declaration_of(parameter, kernel.api), parameter.name, value));
  }
}

void LaunchForm::launch() {
  if (form_->rowCount() == kFixedRows) {
    read_kernels();
    return;
  }
  launch_.options = options_->text().toStdString();
  for (const auto& [text, field] : sizes_) *text = field->text().trimmed().toStdString();
  launch_.arguments.clear();
  for (const auto& [name, field] : arguments_)
    launch_.arguments.push_back(name + '=' + field->text().trimmed().toStdString());
  session_.launch_kernel(launch_);
}

}  // namespace kernscope::core::gui
