#pragma once

#include <filesystem>
#include <string>

#include "tests/emulator/compiler/frontend/ptx/oracle/results.hpp"

namespace kernscope::core::oracle {

/// What a device gave for each form.
struct Recording {
  std::string device;
  Results results;
};

/// A text file: a line that names the format, one for the device, and for each form its name, a tab and words
/// in hexadecimal.
Recording read_recording(const std::filesystem::path& file);
void write_recording(const std::filesystem::path& file, const Recording& recording);

/// What the repository keeps of a form's results: one hash, or all of them if the form is approximate.
Words digest(const Form& form, const Words& results);

/// Empty if the emulator's `results` agree with the device's, which may be a digest. Otherwise it shows the
/// first cases that differ, if they are known.
std::string differences(const Form& form, const Words& recorded, const Words& results);

}  // namespace kernscope::core::oracle
