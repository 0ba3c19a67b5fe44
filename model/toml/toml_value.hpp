#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/support/error.hpp"
#include "model/types/number.hpp"

namespace kernscope::core {

/// A value in a TOML file. Each accessor throws InputError at the value's place if it has another type.
class TomlValue {
 public:
  static TomlValue read(const std::filesystem::path& path);
  static TomlValue parse(std::string_view text, const std::filesystem::path& path);

  /// The value's key; for an element of a list, the list's.
  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] SourceLocation where() const;
  [[noreturn]] void fail(const std::string& message) const;

  [[nodiscard]] bool is_table() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_text() const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool boolean() const;
  /// TOML's integers end at 2^63 - 1, so a number may also be written as a string.
  [[nodiscard]] Number number() const;
  [[nodiscard]] std::uint64_t count() const;
  /// A list of counts; a bare one is a list of one.
  [[nodiscard]] std::vector<std::uint64_t> counts() const;
  [[nodiscard]] std::vector<TomlValue> list() const;
  /// The list that [[key]] makes.
  [[nodiscard]] std::vector<TomlValue> tables() const;

  /// A table's values, in the file's order.
  [[nodiscard]] std::vector<TomlValue> entries() const;
  [[nodiscard]] std::optional<TomlValue> find(std::string_view key) const;
  /// Both are empty if the key is missing.
  [[nodiscard]] std::vector<TomlValue> entries_of(std::string_view key) const;
  [[nodiscard]] std::vector<TomlValue> tables_of(std::string_view key) const;
  /// `example` shows the user what to add.
  [[nodiscard]] TomlValue require(std::string_view key, std::string_view example) const;
  /// The value of the one key from `keys` that the table has, if any.
  [[nodiscard]] std::optional<TomlValue> at_most_one_of(const std::vector<std::string>& keys) const;
  void allow_only(const std::vector<std::string>& keys) const;
  /// Checks the optional `format` key. Do it first: a newer format may have keys that this one lacks.
  void check_format(std::uint64_t known) const;

 private:
  struct Document;
  struct Access;
  TomlValue(std::shared_ptr<const Document> document, const void* node, std::string key);
  [[noreturn]] void expected(std::string_view what) const;

  std::shared_ptr<const Document> document_;
  const void* node_;  ///< A toml::node, which toml++'s versioned namespace makes hard to declare.
  std::string key_;
};

}  // namespace kernscope::core
