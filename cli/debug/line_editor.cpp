#include "cli/debug/line_editor.hpp"

#include <fmt/format.h>
#include <histedit.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <utility>

#include "model/support/text.hpp"

namespace kernscope::core::cli {
namespace {

constexpr int kLinesKept = 1000;

/// Empty if the user has no home.
std::filesystem::path find_history_file() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  if (state != nullptr && *state == '/') return std::filesystem::path(state) / "kernscope/history";
  return home != nullptr && *home == '/' ? std::filesystem::path(home) / ".local/state/kernscope/history"
                                         : "";
}

}  // namespace

LineEditor& LineEditor::of(editline* editor) {
  void* self = nullptr;
  ::el_get(editor, EL_CLIENTDATA, &self);
  return *static_cast<LineEditor*>(self);
}

LineEditor::LineEditor(std::string prompt, Completer completer)
    : prompt_(std::move(prompt)),
      completer_(std::move(completer)),
      history_file_(find_history_file()),
      history_(::history_init()) {
  std::setlocale(LC_CTYPE, "");
  editor_ = ::el_init("kernscope", stdin, stdout, stderr);
  HistEvent event{};
  ::history(history_, &event, H_SETSIZE, kLinesKept);
  ::history(history_, &event, H_SETUNIQUE, 1);
  ::history(history_, &event, H_LOAD, history_file_.c_str());
  ::el_set(editor_, EL_CLIENTDATA, this);
  ::el_set(editor_, EL_EDITOR, "emacs");
  ::el_set(editor_, EL_SIGNAL, 1);
  ::el_set(editor_, EL_HIST, ::history, history_);
  ::el_set(editor_, EL_PROMPT, +[](EditLine* editor) { return of(editor).prompt_.data(); });
  ::el_set(
      editor_, EL_ADDFN, "complete", "Complete a word",
      +[](EditLine* editor, int) { return of(editor).complete(); });
  // As a key and not a signal, Ctrl-C cannot slip in between two reads.
  ::el_set(editor_, EL_SETTY, "-d", "-intr", nullptr);
  ::el_set(
      editor_, EL_ADDFN, "drop-line", "Start the line again", +[](EditLine* editor, int) -> unsigned char {
        of(editor).is_dropped_ = true;
        return CC_NEWLINE;
      });
  for (const auto& [key, action] : {std::pair{"^I", "complete"},
                                    {"^C", "drop-line"},
                                    {"^R", "em-inc-search-prev"},
                                    {"^W", "ed-delete-prev-word"},
                                    {"\\e[3~", "ed-delete-next-char"}})
    ::el_set(editor_, EL_BIND, key, action, nullptr);
  ::el_source(editor_, nullptr);
}

LineEditor::~LineEditor() {
  if (!history_file_.empty()) {
    std::error_code ignored;
    std::filesystem::create_directories(history_file_.parent_path(), ignored);
    HistEvent event{};
    ::history(history_, &event, H_SAVE, history_file_.c_str());
  }
  ::el_end(editor_);
  ::history_end(history_);
}

unsigned char LineEditor::complete() {
  const LineInfo& info = *::el_line(editor_);
  const std::string line(info.buffer, info.cursor);
  const std::size_t start =
      line.find_last_of(line.find(' ') == std::string::npos ? " " : " \t()[]+-*/&|^!~<>=?,@") + 1;
  const std::vector<std::string> words = completer_(line, start);
  if (words.empty()) return CC_ERROR;
  // They are sorted, so the ends differ first.
  const std::string common(words.front().begin(), std::ranges::mismatch(words.front(), words.back()).in1);
  const std::string added = common.substr(line.size() - start) + (words.size() == 1 && start == 0 ? " " : "");
  if (!added.empty()) return ::el_insertstr(editor_, printable(added).c_str()) == 0 ? CC_REFRESH : CC_ERROR;
  if (words.size() > 1) fmt::print("\n{}\n", printable(fmt::format("{}", fmt::join(words, "  "))));
  return CC_REDISPLAY;
}

std::optional<std::string> LineEditor::read() {
  const char* typed = nullptr;
  for (bool asks = true; asks;) {
    // Before the prompt shows, or the terminal would edit the first keys itself.
    ::el_set(editor_, EL_PREP_TERM, 1);
    int count = 0;
    typed = ::el_gets(editor_, &count);
    asks = std::exchange(is_dropped_, false) || (count < 0 && errno == EINTR);
    if (asks) fmt::print("^C\n");
  }
  if (typed == nullptr) return std::nullopt;
  std::string line(trimmed(typed));
  HistEvent event{};
  if (!line.empty()) ::history(history_, &event, H_ENTER, line.c_str());
  return line;
}

}  // namespace kernscope::core::cli
