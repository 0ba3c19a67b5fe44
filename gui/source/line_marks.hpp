#pragma once

#include "gui/session/session.hpp"
#include "gui/source/source_editor.hpp"

namespace kernscope::core::gui {

/// One spelling for all paths to a file.
QString path_key(const std::string& file);

/// What the session has to say about the lines of that file.
std::map<unsigned, LineMarks> line_marks(const Session& session, const QString& key);

}  // namespace kernscope::core::gui
