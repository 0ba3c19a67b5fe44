#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/findings/finding.hpp"

namespace kernscope::core::il {

/// Finds reads of a temporary's components that no write can have come before. It is told of a kernel's
/// statements in their order, with each call's body in its place.
class UnwrittenReads {
 public:
  void read(const std::string& name, char component, const SourceLocation& where);
  void write(const std::string& name, char component) { written_.emplace(name, component); }

  void enter(bool is_loop) { blocks_.push_back(is_loop); }
  void leave();
  /// What follows may be left out of a loop's first round.
  void may_skip();

  /// One for each register.
  [[nodiscard]] std::vector<Finding> warnings() const;

 private:
  struct Read {
    std::string name;
    char component;
    SourceLocation where;
  };

  std::set<std::pair<std::string, char>> written_;
  std::vector<bool> blocks_;  ///< Whether each open one is a loop.
  bool has_skipped_ = false;
  std::vector<Read> doubtful_;  ///< A later statement of their loop may yet write first.
  std::vector<Read> certain_;
};

}  // namespace kernscope::core::il
