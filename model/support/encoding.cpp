#include "model/support/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace kernscope::core {
namespace {

constexpr auto kEncodings =
    std::to_array<Encoding>({{"\xff\xfe", "UTF-16LE"}, {"\xfe\xff", "UTF-16BE"}, {"\xef\xbb\xbf"}, {""}});

std::optional<std::string> convert(std::string bytes, const char* from, const char* to) {
  if (from == nullptr || to == nullptr) return bytes;
  std::string result(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = result.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = result.size();
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  result.resize(result.size() - out_left);
  return in_left == 0 ? std::optional(std::move(result)) : std::nullopt;
}

}  // namespace

std::optional<DecodedText> decode(std::string bytes) {
  const Encoding& encoding =
      *std::ranges::find_if(kEncodings, [&](const Encoding& known) { return bytes.starts_with(known.mark); });
  bytes.erase(0, encoding.mark.size());
  std::optional<std::string> text = convert(std::move(bytes), encoding.name, "UTF-8");
  if (!text) return std::nullopt;
  const bool has_bare_returns =
      text->find('\n') == std::string::npos && text->find('\r') != std::string::npos;
  if (has_bare_returns) std::ranges::replace(*text, '\r', '\n');
  return DecodedText{*std::move(text), encoding, has_bare_returns};
}

std::optional<std::string> encode(std::string text, const Encoding& encoding) {
  std::optional<std::string> bytes = convert(std::move(text), "UTF-8", encoding.name);
  if (bytes) bytes->insert(0, encoding.mark);
  return bytes;
}

}  // namespace kernscope::core
