#include "model/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "model/error.hpp"
#include "model/text.hpp"

namespace kernscope {
namespace {

[[noreturn]] void fail(std::string_view verb, const std::filesystem::path& path) {
  throw InputError(fmt::format("cannot {} {}: {}", verb, path.string(), last_system_error()));
}

constexpr std::uint64_t kMaxTextBytes = 256 << 20;

std::string from_utf16(std::string bytes, const std::filesystem::path& path) {
  std::string text(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) != -1) {
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
  }
  if (in_left != 0)
    throw InputError(fmt::format("cannot read {} as UTF-16; save it as UTF-8", path.string()));
  text.resize(text.size() - out_left);
  return text;
}

/// A pipe shows its size only as it is read.
std::string read_up_to(std::uint64_t most, const std::filesystem::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (file.get() < 0 || ::fstat(file.get(), &status) != 0) fail("read", path);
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
  std::array<char, 1 << 16> chunk;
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

std::string read_text(const std::filesystem::path& path) {
  std::string text = read_up_to(kMaxTextBytes, path);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) text = from_utf16(std::move(text), path);
  if (text.size() >= 4 && (text[0] == '\0') != (text[1] == '\0') && (text[2] == '\0') != (text[3] == '\0')) {
    throw InputError(fmt::format("{} is not text, or is UTF-16 without a byte-order mark; save it as UTF-8",
                                 path.string()));
  }
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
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

}  // namespace kernscope
