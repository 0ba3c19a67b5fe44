#pragma once

#include "gui/session/session.hpp"

class QWidget;

// Each panel follows the session by its signals, and knows no other.
namespace kernscope::core::gui {

QWidget* launches_panel(Session& session);
QWidget* range_panel(Session& session);
QWidget* variables_panel(Session& session);
QWidget* lanes_panel(Session& session);
QWidget* stack_panel(Session& session);
QWidget* breakpoints_panel(Session& session);
QWidget* findings_panel(Session& session);
QWidget* output_panel(Session& session);
QWidget* buffers_panel(Session& session);
QWidget* compare_panel(Session& session);
QWidget* timeline_panel(Session& session);

}  // namespace kernscope::core::gui
