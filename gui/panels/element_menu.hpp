#pragma once

#include "gui/session/session.hpp"

class QMenu;
class QWidget;

namespace kernscope::core::gui {

/// Offers watchpoints on one value of a buffer at once, and its writes when the debugger has found them. It
/// deletes itself when it closes.
QMenu* element_menu(Session& session, const BufferName& buffer, std::uint64_t component, QWidget* parent);

}  // namespace kernscope::core::gui
