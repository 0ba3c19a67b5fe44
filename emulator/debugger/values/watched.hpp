#pragma once

#include "emulator/debugger/values/environment.hpp"

namespace kernscope::core::emulator::debug {

/// An access to something watched.
struct Contact {
  WorkItem who;
  SourceLocation where;
  std::uint64_t offset = 0;  ///< Of the first byte that it touched.
  bool has_written = true;
};

/// The bytes that an expression named at one moment. Local and private ones stay with their owner.
class Watched {
 public:
  /// Throws InputError unless it names bytes that lie side by side.
  Watched(const Environments& environments, const std::string& text, const Context& context, Trigger trigger);

  [[nodiscard]] bool is_in_memory() const { return place_.is_in_memory(); }

  /// The run of the one group that has these bytes, unless they are global.
  [[nodiscard]] std::optional<RunId> run() const { return owner_ ? std::optional(run_) : std::nullopt; }
  /// The first of these groups of the present run that may touch it, or their end.
  [[nodiscard]] std::uint64_t first_of_interest(GroupRange groups) const;

  /// Comes before each action that `contact_in` is asked about.
  void prepare(const Action& action);
  [[nodiscard]] std::optional<Contact> contact_in(const Action& action, const Effects& effects) const;

  // An array stands for the element at that offset.
  [[nodiscard]] std::string name_at(std::uint64_t offset) const;
  [[nodiscard]] std::string value_at(std::uint64_t offset) const;

 private:
  [[nodiscard]] bool concerns(const Action& action) const;
  [[nodiscard]] Viewpoint view() const;
  /// A variable's bytes and which are written; empty while its call is not the innermost.
  [[nodiscard]] Bytes read_variable() const;

  Timeline& timeline_;
  std::string text_;
  Expression expression_;
  Trigger trigger_;
  Place place_;
  RunId run_;
  std::optional<WorkItem> owner_;
  bool is_private_ = true;
  std::uint32_t recursion_ = 0;
  Bytes variable_before_;
};

}  // namespace kernscope::core::emulator::debug
