#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

#include "model/support/encoding.hpp"

namespace kernscope::core {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

/// Returns false, with `errno` set, if it fails.
bool write_all(const Descriptor& file, std::initializer_list<std::string_view> parts);

/// The last `most` bytes of a regular file, or as many as can be read.
std::string read_tail(const Descriptor& file, std::size_t most);

/// A status of `waitpid`, as "exit status 1" or "signal 11 (Segmentation fault)".
std::string describe_ending(int status);

/// The text of `errno`.
std::string last_system_error();

/// Throws InputError with the path and the cause, as do the others.
std::string read_bytes(const std::filesystem::path& path);

/// Decodes the bytes of the file at `path`.
DecodedText text_of(std::string bytes, const std::filesystem::path& path);
std::string read_text(const std::filesystem::path& path);

/// Writes beside `path` and renames, so that a reader sees the old file or the whole new one.
void write_atomically(const std::filesystem::path& path, std::initializer_list<std::string_view> parts);

/// The extension in lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

}  // namespace kernscope::core
