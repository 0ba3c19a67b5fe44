#include "exec/common/lifetime.hpp"

#include "exec/common/session.hpp"

namespace kernscope::core::exec {

std::vector<Note> Lifetime::history(std::string_view subject, std::string_view made_verb,
                                    std::string_view ended_verb) const {
  std::vector<Note> notes;
  if (ended) notes.push_back({ended->place(), fmt::format("{} was {} here", subject, ended_verb)});
  if (!made_verb.empty()) notes.push_back({made.place(), fmt::format("{} was {} here", subject, made_verb)});
  return notes;
}

void report_leak(const SourceLocation& made, std::string_view what_it_never_does, std::string_view remark) {
  session().report({.kind = FindingKind::Leak,
                    .severity = Severity::Warning,
                    .message = fmt::format("the program never {} made here{}", what_it_never_does, remark),
                    .where = made});
}

}  // namespace kernscope::core::exec
