#pragma once

#include <QColor>
#include <QFont>
#include <QIcon>
#include <QPalette>

namespace kernscope::core::gui {

enum class Theme : std::uint8_t { System, Light, Dark };
void apply_theme(Theme theme);

/// Colours that differ in brightness too, for those who cannot tell red from green.
enum class Ink : std::uint8_t {
  Error,
  Warning,
  Current,
  Changed,
  Running,
  Waiting,
  Done,
  Faint,
  Keyword,
  Type,
  Literal,
  Comment
};

/// One that is legible on the palette's base.
QColor ink(Ink which);
/// The same, faded into the base, to go behind text.
QColor wash(Ink which);

QFont code_font();

enum class Symbol : std::uint8_t { Run, Over, Into, Out, Barrier, Launch, Restart, Stop, Group };
/// Follows the palette, and is sharp at any scale.
QIcon icon_of(Symbol symbol, bool mirrored = false);

}  // namespace kernscope::core::gui
