#include "model/toml/toml_value.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "model/support/files.hpp"
#include "model/support/text.hpp"

namespace kernscope::core {

namespace {

constexpr std::size_t kMaxKeyParts = 256;

/// The end of the string that starts here, in any of TOML's four kinds of quotes.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  const std::string quote(text.substr(start).starts_with(std::string(3, text[start])) ? 3 : 1, text[start]);
  std::size_t at = start + quote.size();
  while (at < text.size() && !text.substr(at).starts_with(quote))
    at += text[at] == '\\' && quote[0] == '"' ? 2 : 1;
  while (quote.size() == 3 && at + 3 < text.size() && text[at + 3] == quote[0]) ++at;
  return std::min(at + quote.size(), text.size());
}

/// Blanks the comments, so that they may be in any encoding, and refuses keys that would overflow the
/// parser's stack.
std::string screened(std::string_view original, const std::filesystem::path& path) {
  std::string text(original);
  std::size_t key_parts = 0;
  for (std::size_t at = 0; at < text.size();) {
    const char letter = text[at];
    if (letter == '"' || letter == '\'') {
      at = end_of_string(text, at);
    } else if (letter == '#') {
      for (; at < text.size() && text[at] != '\n'; ++at) text[at] = ' ';
    } else {
      if (letter == ',' || letter == '\n') key_parts = 0;
      if (letter == '.' && ++key_parts > kMaxKeyParts) {
        throw InputError(
            {path.string(), static_cast<unsigned>(std::ranges::count(original.substr(0, at), '\n') + 1)},
            fmt::format("this key is nested more than {} deep", kMaxKeyParts));
      }
      ++at;
    }
  }
  return text;
}

}  // namespace

struct TomlValue::Document {
  std::string file;
  toml::table root;
};

struct TomlValue::Access {
  static const toml::node& node(const TomlValue& value) {
    return *static_cast<const toml::node*>(value.node_);
  }

  static const toml::table& table(const TomlValue& value) {
    if (!value.is_table()) value.expected("a table");
    return *node(value).as_table();
  }
};

TomlValue::TomlValue(std::shared_ptr<const Document> document, const void* node, std::string key)
    : document_(std::move(document)), node_(node), key_(std::move(key)) {}

TomlValue TomlValue::read(const std::filesystem::path& path) { return parse(read_text(path), path); }

TomlValue TomlValue::parse(std::string_view text, const std::filesystem::path& path) {
  const auto document = std::make_shared<Document>();
  document->file = path.string();
  try {
    document->root = toml::parse(screened(text, path));
  } catch (const toml::parse_error& error) {
    throw InputError({document->file, error.source().begin.line, error.source().begin.column},
                     fmt::format("this is not valid TOML: {}", error.description()));
  }
  return {document, static_cast<const toml::node*>(&document->root), ""};
}

SourceLocation TomlValue::where() const {
  const toml::source_position start = Access::node(*this).source().begin;
  return {document_->file, start.line, start.column};
}

void TomlValue::fail(const std::string& message) const { throw InputError(where(), message); }

void TomlValue::expected(std::string_view what) const {
  std::ostringstream found;
  found << Access::node(*this).type();
  fail(fmt::format("'{}' needs {} here, not this {} value", key_, what, found.str()));
}

bool TomlValue::is_table() const { return Access::node(*this).is_table(); }
bool TomlValue::is_list() const { return Access::node(*this).is_array(); }
bool TomlValue::is_text() const { return Access::node(*this).is_string(); }

std::string TomlValue::text() const {
  if (!is_text()) expected("a string in quotes");
  return Access::node(*this).as_string()->get();
}

bool TomlValue::boolean() const {
  const auto* value = Access::node(*this).as_boolean();
  if (value == nullptr) expected("true or false");
  return value->get();
}

Number TomlValue::number() const {
  if (const auto* whole = Access::node(*this).as_integer()) return Integer{whole->get()};
  if (const auto* real = Access::node(*this).as_floating_point()) return real->get();
  if (const auto parsed = is_text() ? parse_number(text()) : std::nullopt) return *parsed;
  expected("a number");
}

std::uint64_t TomlValue::count() const {
  const Integer whole = to_integer(number()).value_or(-1);
  if (whole < 0 || whole > UINT64_MAX) {
    fail(fmt::format("'{}' needs a whole number that is not negative, not {}", key_, to_string(number())));
  }
  return static_cast<std::uint64_t>(whole);
}

std::vector<std::uint64_t> TomlValue::counts() const {
  if (!is_list()) return {count()};
  auto result = mapped(list(), &TomlValue::count);
  if (result.empty()) fail(fmt::format("'{}' needs at least one number", key_));
  return result;
}

std::vector<TomlValue> TomlValue::list() const {
  if (!is_list()) expected("a list in [brackets]");
  std::vector<TomlValue> result;
  for (const toml::node& element : *Access::node(*this).as_array())
    result.push_back({document_, &element, key_});
  return result;
}

std::vector<TomlValue> TomlValue::tables() const {
  if (is_table()) fail(fmt::format("write [[{}]], with double brackets: a file may have several", key_));
  return list();
}

std::vector<TomlValue> TomlValue::tables_of(std::string_view key) const {
  const auto found = find(key);
  return found ? found->tables() : std::vector<TomlValue>();
}

std::vector<TomlValue> TomlValue::entries_of(std::string_view key) const {
  const auto found = find(key);
  return found ? found->entries() : std::vector<TomlValue>();
}

std::vector<TomlValue> TomlValue::entries() const {
  std::vector<TomlValue> result;
  for (const auto& [key, node] : Access::table(*this))
    result.push_back({document_, &node, std::string(key.str())});
  std::ranges::sort(result, [](const TomlValue& a, const TomlValue& b) {
    return Access::node(a).source().begin < Access::node(b).source().begin;
  });
  return result;
}

std::optional<TomlValue> TomlValue::find(std::string_view key) const {
  const toml::node* node = Access::table(*this).get(key);
  if (node == nullptr) return std::nullopt;
  return TomlValue(document_, node, std::string(key));
}

TomlValue TomlValue::require(std::string_view key, std::string_view example) const {
  if (auto value = find(key)) return *std::move(value);
  fail(fmt::format("'{}' is missing{}; add, for example, {}", key, key_.empty() ? "" : " from '" + key_ + "'",
                   example));
}

std::optional<TomlValue> TomlValue::at_most_one_of(const std::vector<std::string>& keys) const {
  std::optional<TomlValue> found;
  for (const TomlValue& entry : entries()) {
    if (std::ranges::find(keys, entry.key()) == keys.end()) continue;
    if (found)
      entry.fail(fmt::format("'{}' and '{}' exclude each other; keep one", found->key(), entry.key()));
    found = entry;
  }
  return found;
}

void TomlValue::check_format(std::uint64_t known) const {
  const auto format = find("format");
  if (!format || format->count() == known) return;
  format->fail(fmt::format("this file has format {}, but this Kernscope reads format {}{}", format->count(),
                           known, format->count() > known ? "; upgrade Kernscope" : ""));
}

void TomlValue::allow_only(const std::vector<std::string>& keys) const {
  for (const auto& [key, node] : Access::table(*this)) {
    if (std::ranges::find(keys, key.str()) != keys.end()) continue;
    const toml::source_position start = key.source().begin;
    throw InputError({document_->file, start.line, start.column}, unknown_name("key", key.str(), keys));
  }
}

}  // namespace kernscope::core
