#include "tests/gui/display.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>

#include "model/support/files.hpp"
#include "tests/support/process.hpp"

namespace kernscope::core::test {
namespace {

/// Layouts follow the fonts, so the window sees only those that `dev` installs.
constexpr const char* kFonts = R"(<fontconfig>
  <include>/etc/fonts/fonts.conf</include>
  <selectfont>
    <rejectfont><glob>*.*</glob></rejectfont>
    <acceptfont>
      <glob>*/DejaVuSans.ttf</glob><glob>*/DejaVuSans-Bold.ttf</glob>
      <glob>*/DejaVuSansMono.ttf</glob><glob>*/DejaVuSansMono-Bold.ttf</glob>
    </acceptfont>
  </selectfont>
</fontconfig>)";

}  // namespace

Display::Display() {
  ::setenv("FONTCONFIG_FILE", home_.write("fonts.conf", kFonts).c_str(), 1);
  for (const char* name : {"QT_FONT_DPI", "QT_SCALE_FACTOR", "QT_QPA_PLATFORMTHEME", "XDG_CURRENT_DESKTOP"})
    ::unsetenv(name);
  for (const char* name : {"XDG_CONFIG_HOME", "XDG_RUNTIME_DIR", "KERNSCOPE_CACHE_DIR", "POCL_CACHE_DIR"})
    ::setenv(name, home_.path().c_str(), 1);
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error("cannot open a pipe");
  const Descriptor answer(ends[0]);
  const Descriptor nothing(::open("/dev/null", O_RDWR | O_CLOEXEC));
  {
    const Descriptor theirs(ends[1]);
    // It goes with this process, however that ends.
    server_ = spawn({"setpriv", "--pdeathsig", "TERM", "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-dpi",
                     "96", "-screen", "0", "2560x1440x24"},
                    {}, {nothing.get(), theirs.get(), nothing.get()});
  }
  std::string number = ":";
  for (char digit = 0; ::read(answer.get(), &digit, 1) == 1 && digit != '\n';) number += digit;
  if (number == ":") std::puts("Xvfb did not start, so the window is drawn off the screen");
  ::setenv("DISPLAY", number.c_str(), 1);
  ::setenv("QT_QPA_PLATFORM", number == ":" ? "offscreen" : "xcb", 1);
}

Display::~Display() {
  ::kill(server_, SIGTERM);
  ::waitpid(server_, nullptr, 0);
}

}  // namespace kernscope::core::test
