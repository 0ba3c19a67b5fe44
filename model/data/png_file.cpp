#include "model/data/png_file.hpp"

#include <fmt/format.h>
#include <png.h>

#include <cstring>

#include "model/support/error.hpp"
#include "model/support/immovable.hpp"

namespace kernscope::core {
namespace {

constexpr std::uint64_t kMaxPixels = 1 << 28;
/// Deflate shrinks nothing by more than about 1,032, and a palette's one bit can stand for four bytes.
constexpr std::uint64_t kMaxExpansion = 1040 * 32;

class Decoder : Immovable {
 public:
  explicit Decoder(std::string_view file) : rest_(file), file_size_(file.size()) {
    if (png_ == nullptr || info_ == nullptr) throw std::bad_alloc();
    png_set_read_fn(png_, &rest_, take);
  }
  ~Decoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Array decode() {
    png_read_info(png_, info_);
    png_set_expand(png_);
    png_set_swap(png_);
    png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    const std::uint64_t rows = png_get_image_height(png_, info_);
    const std::uint64_t columns = png_get_image_width(png_, info_);
    if (rows * columns > kMaxPixels)
      throw InputError(fmt::format("it has {} pixels, but the limit is {}", rows * columns, kMaxPixels));
    const Scalar scalar = png_get_bit_depth(png_, info_) == 16 ? Scalar::U16 : Scalar::U8;
    Array array{{{scalar}, {rows, columns, png_get_channels(png_, info_)}}};
    if (array.type.bytes() > kMaxExpansion * file_size_) throw InputError("it is cut short");
    array.data.resize(array.type.bytes());
    std::vector<png_bytep> starts(rows);
    for (std::uint64_t row = 0; row < rows; ++row)
      starts[row] = reinterpret_cast<png_bytep>(&array.data[row * (array.data.size() / rows)]);
    png_read_image(png_, starts.data());
    png_read_end(png_, nullptr);
    return array;
  }

 private:
  static void take(png_structp png, png_bytep to, std::size_t size) {
    auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (size > rest.size()) throw InputError("it is cut short");
    std::memcpy(to, rest.data(), size);
    rest.remove_prefix(size);
  }

  [[noreturn]] static void fail(png_structp /*png*/, png_const_charp message) {
    throw InputError(fmt::format("it is not a whole PNG picture ({})", message));
  }

  std::string_view rest_;
  std::uint64_t file_size_;
  png_structp png_ =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, [](png_structp, png_const_charp) {});
  png_infop info_ = png_create_info_struct(png_);
};

}  // namespace

Array decode_png(std::string_view file) { return Decoder(file).decode(); }

}  // namespace kernscope::core
