#include "model/support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "model/support/error.hpp"
#include "model/support/output_guard.hpp"
#include "model/support/text.hpp"

namespace kernscope::core {
namespace {

[[noreturn]] void fail(std::string_view verb, const std::filesystem::path& path) {
  throw InputError(fmt::format("cannot {} {}: {}", verb, path.string(), last_system_error()));
}

constexpr std::uint64_t kMaxTextBytes = 256 << 20;

/// A pipe shows its size only as it is read.
std::string read_up_to(std::uint64_t most, const std::filesystem::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (file.get() < 0 || ::fstat(file.get(), &status) != 0) fail("read", path);
  if (S_ISREG(status.st_mode)) note_input(path);
  // /dev/zero and its like have no end.
  if (S_ISCHR(status.st_mode)) throw InputError(fmt::format("cannot read {}: it is a device", path.string()));
  std::string bytes;
  const auto make_room = [&](std::uint64_t size) {
    if (size > most) {
      throw InputError(
          fmt::format("cannot read {}: it has {} bytes or more, but the limit for text is {} MiB",
                      path.string(), size, most >> 20));
    }
    try {
      if (size > bytes.capacity()) bytes.reserve(size);
    } catch (const std::bad_alloc&) {
      throw BackendError(
          fmt::format("cannot read {}: there is not enough memory for its {} bytes", path.string(), size));
    }
  };
  if (S_ISREG(status.st_mode)) make_room(static_cast<std::uint64_t>(status.st_size));
  std::array<char, 1 << 13> chunk;  // A checked program may call us on a small stack.
  while (const ssize_t count = ::read(file.get(), chunk.data(), chunk.size())) {
    if (count < 0 && errno != EINTR) fail("read", path);
    if (count < 0) continue;
    make_room(bytes.size() + static_cast<std::size_t>(count));
    bytes.append(chunk.data(), static_cast<std::size_t>(count));
  }
  return bytes;
}

}  // namespace

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

bool write_all(const Descriptor& file, std::initializer_list<std::string_view> parts) {
  if (file.get() < 0) return false;
  for (std::string_view part : parts) {
    while (!part.empty()) {
      const ssize_t written = ::write(file.get(), part.data(), part.size());
      if (written < 0 && errno != EINTR) return false;
      if (written > 0) part.remove_prefix(static_cast<std::size_t>(written));
    }
  }
  return true;
}

std::string read_tail(const Descriptor& file, std::size_t most) {
  const auto size = static_cast<std::size_t>(std::max<off_t>(::lseek(file.get(), 0, SEEK_END), 0));
  std::string tail(std::min(size, most), '\0');
  const ssize_t count = ::pread(file.get(), tail.data(), tail.size(), static_cast<off_t>(size - tail.size()));
  tail.resize(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  return tail;
}

std::string describe_ending(int status) {
  if (!WIFSIGNALED(status)) return fmt::format("exit status {}", WEXITSTATUS(status));
  return fmt::format("signal {} ({})", WTERMSIG(status), ::sigdescr_np(WTERMSIG(status)));
}

std::string last_system_error() { return std::generic_category().message(errno); }

std::string read_bytes(const std::filesystem::path& path) { return read_up_to(UINT64_MAX, path); }

DecodedText text_of(std::string bytes, const std::filesystem::path& path) {
  std::optional<DecodedText> decoded = decode(std::move(bytes));
  if (!decoded) throw InputError(fmt::format("cannot read {} as UTF-16; save it as UTF-8", path.string()));
  if (decoded->text.find('\0') < 2) {
    throw InputError(fmt::format("{} is not text, or is UTF-16 without a byte-order mark; save it as UTF-8",
                                 path.string()));
  }
  return *std::move(decoded);
}

std::string read_text(const std::filesystem::path& path) {
  return text_of(read_up_to(kMaxTextBytes, path), path).text;
}

void write_atomically(const std::filesystem::path& path, std::initializer_list<std::string_view> parts) {
  struct stat status{};
  if (::stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    // Renaming would replace a pipe or /dev/null instead of writing to it.
    if (!write_all(Descriptor(::open(path.c_str(), O_WRONLY | O_CLOEXEC)), parts)) fail("write", path);
    return;
  }
  const std::string draft = fmt::format("{}.{}.part", path.string(), ::gettid());
  ::unlink(draft.c_str());
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!write_all(file, parts) || ::rename(draft.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    ::unlink(draft.c_str());
    errno = cause;
    fail("write", path);
  }
}

std::string extension_of(const std::filesystem::path& path) { return lower_case(path.extension().string()); }

}  // namespace kernscope::core
