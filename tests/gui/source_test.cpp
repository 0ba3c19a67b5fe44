#include <QHelpEvent>
#include <QMessageBox>
#include <QPushButton>
#include <QTextBlock>
#include <QToolTip>

#include "gui/source/source_editor.hpp"
#include "model/support/files.hpp"
#include "tests/gui/inspector_test.hpp"

namespace kernscope::core::test {
namespace {

class Source : public Inspector {
 protected:
  void open_text(const std::string& text = "kernel void k(global int* x) {\n  x[0] = 1;\n  x[1] = 2;\n}\n") {
    open_kernel(text, "type = 'int'\nshape = [2]", "global = [1]");
  }

  void add_line_before(unsigned line, const QString& text) {
    user.editor().setFocus();
    user.editor().go_to_line(line);
    QTest::keyClick(&user.editor(), Qt::Key_Return);
    QTest::keyClick(&user.editor(), Qt::Key_Up);
    QTest::keyClicks(&user.editor(), text);
  }

  void change_elsewhere(const std::string& text) {
    write_atomically(scratch.path("k.cl"), {text});
    User::wait_for([&] { return user.window.findChild<QWidget*>("source notice")->isVisible(); });
  }

  std::string on_disk() { return read_bytes(scratch.path("k.cl")); }
};

TEST_F(Source, IsEditedAndRunAgainWithItsBreakpointsOnTheirLines) {
  open_text();
  user.click_margin(3);
  add_line_before(3, "x[0] = oops;");
  EXPECT_TRUE(user.window.isWindowModified());
  user.press(Qt::CTRL | Qt::Key_R);
  EXPECT_THAT(user.text("errors"), HasSubstr("did not compile"));
  EXPECT_THAT(user.editor().marks().at(3).remark.toStdString(), HasSubstr("undeclared identifier 'oops'"));

  user.press(Qt::CTRL | Qt::Key_F);
  user.type("search", "OOPS");
  user.editor().setFocus();
  QTest::keyClicks(&user.editor(), "40");
  user.press(Qt::CTRL | Qt::Key_R);
  EXPECT_EQ(user.current_line(), 4U);
  EXPECT_THROW(user.find("errors"), std::runtime_error);
  user.show_panel("Buffers");
  EXPECT_EQ(value_at(0, 0) + value_at(0, 1), "40?");
}

TEST_F(Source, KeepsItsEncodingAndLineEnds) {
  for (const std::string start : {"\xef\xbb\xbf// caf\xc3\xa9\xc2\xa0", "// caf\xe9"}) {
    open_text(start + "\r\nkernel void k(global int* x) {\r\n}");
    add_line_before(3, "x[0] = 1;");
    user.press(Qt::CTRL | Qt::Key_S);
    EXPECT_EQ(on_disk(), start + "\r\nkernel void k(global int* x) {\r\nx[0] = 1;\r\n}");
    user.open(kTour);
  }
}

TEST_F(Source, IsNotSavedWithCharactersThatItCouldNotShow) {
  const std::string before = "// caf\xe9\nkernel void k(global int* x) {}\n";
  open_text(before);
  user.editor().moveCursor(QTextCursor::Start);
  user.editor().insertPlainText(" ");
  user.press(Qt::CTRL | Qt::Key_S);
  EXPECT_EQ(on_disk(), before);
  EXPECT_THAT(user.text("source notice"), HasSubstr("not UTF-8"));
}

TEST_F(Source, FollowsEditsMadeElsewhere) {
  open_text();
  for (const std::string value : {"8", "9"}) {
    change_elsewhere("kernel void k(global int* x) { x[0] = " + value + "; }");
    EXPECT_THAT(user.text("editor"), HasSubstr(value));
    user.click("Restart");
    user.press(Qt::Key_F5);
    EXPECT_EQ(value_at(0, 0), value);
  }
}

TEST_F(Source, NeverOverwritesThemSilently) {
  open_text();
  const std::string theirs = "kernel void k(global int* x) {}";
  add_line_before(2, "// mine");
  change_elsewhere(theirs);
  user.press(Qt::CTRL | Qt::Key_S);
  EXPECT_EQ(on_disk(), theirs);
  EXPECT_THAT(user.text("editor"), HasSubstr("// mine"));
  user.click("Overwrite it");
  EXPECT_THAT(on_disk(), HasSubstr("// mine"));

  add_line_before(2, "// more");
  change_elsewhere(theirs);
  user.click("Drop my edits");
  EXPECT_EQ(user.text("editor"), theirs);
}

TEST_F(Source, IsNotClosedWithUnsavedEdits) {
  open_text();
  add_line_before(2, "// mine");
  EXPECT_FALSE(user.window.close());
  QTest::mouseClick(user.window.findChild<QMessageBox*>()->button(QMessageBox::Save), Qt::LeftButton);
  EXPECT_THAT(on_disk(), HasSubstr("// mine"));
  EXPECT_FALSE(user.window.isVisible());
}

TEST_F(Source, ShowsAMistakeInTheLaunchFileAtItsLine) {
  open_kernel("kernel void k(global int* x) {}", "type = '<b>int</b>'\nshape = [2]", "global = [1]");
  EXPECT_THAT(user.text("errors"), AllOf(StartsWith("k.toml:3"), HasSubstr("<b>int</b>")));
  EXPECT_EQ(user.editor().cursor_line(), 3U);
  user.press(Qt::Key_F9);
  EXPECT_THAT(user.text("errors"), HasSubstr("not been compiled"));
  user.open(scratch.path("missing.toml"));
  EXPECT_THAT(user.text("errors"), HasSubstr("missing.toml"));
}

TEST_F(Source, ShowsValuesOnHover) {
  user.open(kTour);
  user.editor().go_to_line(21);
  user.press(Qt::CTRL | Qt::Key_F10);
  QTextCursor word = user.editor().document()->find("v.xy");
  word.setPosition(word.position() - 2);
  const QPoint point = user.scroll_to(word);
  QHelpEvent hover(QEvent::ToolTip, point, user.editor().viewport()->mapToGlobal(point));
  QCoreApplication::sendEvent(user.editor().viewport(), &hover);
  user.settle();
  EXPECT_THAT(QToolTip::text().toStdString(), HasSubstr("v.xy = {0, 1}"));
}

TEST(ExpressionUnderTheMouse, IsTheInnermostWithItsSuffixes) {
  const QString line = "p->at.x = tile[y + 1][rows[k]] * %r1;";
  const auto at = [&](const char* part) {
    return gui::expression_at(line, line.indexOf(part)).toStdString();
  };
  EXPECT_EQ(at("at"), "p->at.x");
  EXPECT_EQ(at("ile"), "tile[y + 1][rows[k]]");
  EXPECT_EQ(at("y +"), "y");
  EXPECT_EQ(at("ows"), "rows[k]");
  EXPECT_EQ(at("r1"), "%r1");
  EXPECT_EQ(at("="), "");
}

TEST_F(Source, IsHighlightedInEachLanguage) {
  const auto ink_of = [&](const QString& word) {
    const QTextCursor found = user.editor().document()->find(word);
    for (const QTextLayout::FormatRange& range : found.block().layout()->formats()) {
      if (range.start < found.positionInBlock() && found.positionInBlock() <= range.start + range.length)
        return range.format.foreground().color();
    }
    return QColor();
  };
  user.open(scratch.write("a.cl", "/* one\n two */ kernel void k(float4 shared) { \"// no\"; }"));
  EXPECT_EQ(ink_of("two"), gui::ink(gui::Ink::Comment));
  EXPECT_EQ(ink_of("kernel"), gui::ink(gui::Ink::Keyword));
  EXPECT_EQ(ink_of("float4"), gui::ink(gui::Ink::Type));
  EXPECT_EQ(ink_of("no"), gui::ink(gui::Ink::Literal));
  EXPECT_EQ(ink_of("shared"), QColor());
  user.open(scratch.write("a.cu", "__global__ void k(int kernel) {}"));
  EXPECT_EQ(ink_of("__global__"), gui::ink(gui::Ink::Keyword));
  EXPECT_EQ(ink_of("kernel"), QColor());
  user.open(project_file("tests/emulator/debugger/kernels/steps.ptx"));
  EXPECT_EQ(ink_of("setp"), gui::ink(gui::Ink::Keyword));
  EXPECT_EQ(ink_of(".pred"), gui::ink(gui::Ink::Type));
}

}  // namespace
}  // namespace kernscope::core::test
