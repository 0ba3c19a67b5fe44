#include "model/view/export.hpp"

#include "model/data/npy.hpp"
#include "model/support/error.hpp"
#include "model/support/files.hpp"
#include "model/support/output_guard.hpp"
#include "model/support/text.hpp"
#include "model/view/slice_text.hpp"

namespace kernscope::core {

void export_plane(const Plane& plane, const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  check_output(path, extension);
  if (extension == ".npy") {
    write_npy(path, plane.contents().array);
  } else if (extension == ".csv") {
    write_atomically(path, {csv_text(plane.slice())});
  } else if (extension == ".png") {
    write_atomically(path, {heat_map_png(plane.map(), 1)});
  } else {
    throw InputError(unknown_name("kind of file", extension, {".npy", ".csv", ".png"}));
  }
}

}  // namespace kernscope::core
