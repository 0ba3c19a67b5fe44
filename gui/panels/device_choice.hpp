#pragma once

#include <QComboBox>

#include "gui/session/session.hpp"
#include "gui/widgets/text.hpp"
#include "library/session/run/backends.hpp"

namespace kernscope::core::gui {

/// The real devices that can run the open file. Each item's data is the back end's name.
inline void add_suitable_devices(QComboBox& choice, const Session& session) {
  for (const DeviceInfo& device : session.devices()) {
    if (session.launch() == nullptr || api_of_backend(device.name) != session.launch()->api) continue;
    choice.addItem(shown(device.name + ": " + device.description.substr(0, device.description.find(" ("))),
                   shown(device.name));
  }
}

}  // namespace kernscope::core::gui
