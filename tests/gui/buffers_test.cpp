#include <QFileDialog>
#include <QSpinBox>
#include <QTreeView>

#include "gui/panels/range_grid.hpp"
#include "gui/widgets/map_view.hpp"
#include "model/data/npy.hpp"
#include "model/support/files.hpp"
#include "tests/gui/inspector_test.hpp"

namespace kernscope::core::test {
namespace {

class Buffers : public Inspector {
 protected:
  gui::MapView& map() { return static_cast<gui::MapView&>(user.find("buffer map")); }
  QColor colour_at(std::uint64_t position) {
    return map().grab().toImage().pixelColor(map().cell_rect(position).center().toPoint());
  }
  QVariant background_at(int row, int column) {
    return user.find<QAbstractItemView>("values").model()->index(row, column).data(Qt::BackgroundRole);
  }
};

TEST_F(Buffers, AnElementsMenuLeadsToItsWritersAndWatchesIt) {
  user.open(kTour);
  user.press(Qt::Key_F5);
  user.choose("buffer", "out");
  user.right_click_value(0, 2);
  user.choose_in_menu("370 at tour.cl:29, by work-item 8");
  EXPECT_EQ(user.current_line(), 29U);
  EXPECT_EQ(value_at(0, 2), "?");

  user.right_click_value(0, 3);
  user.choose_in_menu("Stop when it is written");
  user.press(Qt::Key_F5);
  EXPECT_THAT(user.text("summary"), StartsWith("out[3] changes from <never written> to 738 at tour.cl:29"));
  EXPECT_EQ(background_at(0, 3), gui::wash(gui::Ink::Changed));
  EXPECT_FALSE(background_at(0, 0).isValid());

  user.choose("buffer", "tile (local)");
  user.right_click_value(0, 1);
  user.choose_in_menu("170 at tour.cl:21");
  EXPECT_THAT(user.text("summary"), HasSubstr("work-item 13"));
  user.show_panel("Breakpoints");
  EXPECT_THAT(user.rows("breakpoints"), ElementsAre("Watchpoint | 1 | on writes to out[3]"));
}

TEST_F(Buffers, HaveSlicesAnIndexAndAnExport) {
  open_kernel("kernel void k(global int* x) {}", "type = 'int'\nshape = [3, 2, 5]\niota = 0", "global = [1]");
  user.type("index", "2, 1, 3");
  EXPECT_EQ(user.find<QSpinBox>("slice").value(), 2);
  EXPECT_EQ(user.find<QAbstractItemView>("values").currentIndex().data(), "28");
  EXPECT_THAT(user.text("statistics"), HasSubstr("min 20 at [2][0][0], max 29"));
  user.type("index", "30");
  EXPECT_THAT(user.text("errors"), HasSubstr("from 0 to 29"));

  user.click("Export\u2026");
  QDialog& dialog = *user.window.findChild<QFileDialog*>();
  user.type("fileNameEdit", QString::fromStdString(scratch.path("x.csv")), false);
  dialog.accept();
  user.settle();
  EXPECT_EQ(read_text(scratch.path("x.csv")), "20,21,22,23,24\n25,26,27,28,29\n");
}

TEST_F(Buffers, AreNeverExportedOverTheirOwnInput) {
  const std::string input = scratch.path("x.npy");
  write_npy(input, {{{Scalar::I32}, {1}}, Bytes(4)});
  const std::string before = read_bytes(input);
  open_kernel("kernel void k(global int* x) { *x = 7; }", "file = 'x.npy'", "global = [1]");
  user.press(Qt::Key_F5);
  user.click("Export\u2026");
  auto& dialog = *user.window.findChild<QFileDialog*>();
  dialog.setOption(QFileDialog::DontConfirmOverwrite);
  user.type("fileNameEdit", QString::fromStdString(input), false);
  static_cast<QDialog&>(dialog).accept();
  user.settle();
  EXPECT_THAT(user.text("errors"), HasSubstr("is an input"));
  EXPECT_EQ(read_bytes(input), before);
}

TEST_F(Buffers, OneNaNInAMillionShowsOnTheMap) {
  open_kernel("kernel void k(global float* x) { int i = get_global_id(0); x[i] = i == 523456 ? NAN : 1; }",
              "type = 'float'\nshape = [1024, 1024]", "global = [1048576]");
  EXPECT_THAT(user.text("statistics"), HasSubstr("1048576 never written"));
  user.press(Qt::Key_F5);
  const Colour nan = colour_of({HeatMap::Kind::NaN});
  EXPECT_EQ(colour_at(523456), QColor(nan[0], nan[1], nan[2]));
  EXPECT_NE(colour_at(300300), colour_at(523456));
}

TEST_F(Buffers, ShowAsPictures) {
  open_kernel("kernel void k(global uchar4* x) {}",
              "type = 'uchar4'\nshape = [1, 2]\nvalues = [255, 0, 0, 255, 0, 128, 255, 255]", "global = [1]");
  user.choose("look", "Image");
  EXPECT_EQ(colour_at(1), QColor(255, 0, 0));
  EXPECT_EQ(colour_at(6), QColor(0, 128, 255));
}

TEST_F(Buffers, FollowAValueThatIsSetAmongTheVariables) {
  user.open(kTour);
  user.click("Step into");
  auto& tree = user.find<QTreeView>("variables");
  tree.expand(tree.model()->index(0, 0));
  user.settle();
  const QModelIndex element = tree.model()->index(5, 1, tree.model()->index(0, 0));
  tree.setCurrentIndex(element);
  tree.edit(element);
  QTest::keyClicks(tree.indexWidget(element), "n * 10");
  QTest::keyClick(tree.indexWidget(element), Qt::Key_Return);
  user.settle();
  EXPECT_THAT(user.rows("variables"), Contains(StartsWith("[5] | 40 |")));
  EXPECT_EQ(value_at(0, 5), "40");
  EXPECT_THAT(user.text("summary"), HasSubstr("races are not looked for"));
}

TEST(RangeGrid, HasFewCellsAndFindsEachAgain) {
  const QRectF room(5, 7, 250, 90);
  for (const Size3& size : {Size3{1, 1, 1},
                            {37, 1, 1},
                            {16, 16, 1},
                            {1, 500, 3},
                            {65536, 1, 1},
                            {4096, 4096, 1},
                            {0x7fffffff, 65535, 65535}}) {
    const gui::RangeGrid grid(size, room);
    EXPECT_LE(grid.cells(), 250U * 90 / 16);
    for (const std::uint64_t index : {std::uint64_t{0}, volume(size) / 3, volume(size) - 1}) {
      const QRectF cell = grid.rect_of(index);
      EXPECT_TRUE(room.contains(cell)) << index;
      EXPECT_EQ(grid.rect_of(grid.at(cell.center()).value_or(index / 2)), cell) << index;
    }
  }
}

}  // namespace
}  // namespace kernscope::core::test
