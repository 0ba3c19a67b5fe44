#include "cli/debug/commands.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "cli/output/report_text.hpp"

namespace kernscope::core::cli {
namespace {

void help(Console& console, std::string_view words);

void quit(Console& console, std::string_view words) {
  expect_nothing(words);
  console.has_quit = true;
}

constexpr auto kOwnCommands = std::to_array<Command>({
    {"help", "h", "[COMMAND]", "List the commands, or explain one", help},
    {"quit", "q exit", "", "Leave the debugger; so does Ctrl-D", quit},
});

std::vector<std::pair<std::string_view, Commands>> chapters() {
  return {{"Moving", motion_commands()},
          {"Stopping", breakpoint_commands()},
          {"Values", value_commands()},
          {"Places", place_commands()},
          {"Others", kOwnCommands}};
}

const std::vector<Command>& all_commands() {
  static const std::vector<Command> commands = [] {
    std::vector<Command> all;
    for (const auto& [title, chapter] : chapters()) all.insert(all.end(), chapter.begin(), chapter.end());
    return all;
  }();
  return commands;
}

const Command& find_command(Commands commands, std::string_view kind, std::string_view word) {
  std::vector<std::string> begun;
  for (const Command& command : commands) {
    if (command.name == word ||
        (!word.empty() && std::ranges::count(split(command.short_names, ' '), word) != 0))
      return command;
    if (command.name.starts_with(word)) begun.emplace_back(command.name);
  }
  if (begun.size() == 1) return *find_named(commands, begun.front());
  if (word.empty()) throw InputError(fmt::format("give a {}: {}", kind, fmt::join(begun, ", ")));
  if (!begun.empty()) throw InputError(fmt::format("'{}' is ambiguous: {}", word, fmt::join(begun, ", ")));
  const std::string complaint = unknown_name(kind, word, names_of(commands));
  const bool are_many = commands.size() == all_commands().size();
  throw InputError(are_many ? complaint.substr(0, complaint.rfind("; valid names")) + "; 'help' lists them"
                            : complaint);
}

void list_commands(const Console& console, Commands commands) {
  std::vector<Row> rows;
  for (const Command& command : commands) {
    const std::string short_name = split(command.short_names, ' ').front();
    rows.push_back({fmt::format("{}{}{}", command.name, short_name.empty() ? "" : ", ", short_name),
                    std::string(command.help.substr(0, command.help.find('\n')))});
  }
  console.write(table_text(rows, "<<"));
}

void help(Console& console, std::string_view words) {
  if (words.empty()) {
    for (const auto& [title, chapter] : chapters()) {
      console.say("{}:", title);
      list_commands(console, chapter);
    }
    console.say("Any unambiguous start of a name will do. 'help COMMAND' tells more.");
    return;
  }
  const Command& command = find_command(all_commands(), "command", first_word(words).first);
  console.say("usage: {}{}{}\n{}", command.name, command.usage.empty() ? "" : " ", command.usage,
              command.help);
  if (!command.short_names.empty()) console.say("Also: {}", command.short_names);
  if (command.name == "info") list_commands(console, info_commands());
}

std::vector<std::string> names_in_scope(const Console& console) {
  std::vector<std::string> names = names_of(console.session.plan().buffers);
  if (!console.debugger.focus()) return names;
  for (const debug::Value& value : console.debugger.variables(console.context())) names.push_back(value.name);
  for (const debug::Value& value : console.debugger.globals(console.context())) names.push_back(value.name);
  return names;
}

std::vector<std::string> candidates(const Console& console, std::string_view before) {
  const std::string_view word = first_word(before).first;
  if (word.empty()) return names_of(all_commands());
  const std::string_view name = find_command(all_commands(), "command", word).name;
  if (name == "help") return names_of(all_commands());
  if (name == "info") return names_of(info_commands());
  if (name == "mode") return {"group", "workitem"};
  const bool takes_place = name == "break" || name == "tbreak" || name == "until" || name == "list";
  if (!takes_place || !first_word(before).second.empty()) return names_in_scope(console);
  std::vector<std::string> places = console.debugger.functions();
  for (const std::string& file : console.debugger.files())
    places.push_back(std::filesystem::path(file).filename().string() + ':');
  return places;
}

}  // namespace

std::pair<std::string_view, std::string_view> first_word(std::string_view text) {
  text = trimmed(text);
  const std::size_t end = std::min(text.find_first_of(" \t/(*", 1), text.size());
  return {text.substr(0, end), trimmed(text.substr(end))};
}

std::uint64_t parse_count(std::string_view text, std::string_view what) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (text.empty()) throw InputError(fmt::format("give the number of a {}", what));
  if (error != std::errc() || end != text.end())
    throw InputError(fmt::format("'{}' is not the number of a {}", text, what));
  return number;
}

void expect_nothing(std::string_view words) {
  if (!words.empty()) throw InputError(fmt::format("this command has no use for '{}'", words));
}

const Command& execute_one_of(Commands commands, std::string_view kind, Console& console,
                              std::string_view line) {
  const auto [word, rest] = first_word(line);
  const Command& command = find_command(commands, kind, word);
  command.run(console, rest);
  return command;
}

std::string execute(Console& console, std::string_view line) {
  line = trimmed(line);
  if (line.empty() || line.starts_with('#')) return "";
  try {
    const Command& command = execute_one_of(all_commands(), "command", console, line);
    if (command.name == "list") return "list";
    return command.repeats ? std::string(line) : "";
  } catch (const InputError& error) {
    if (!std::string_view(error.what()).ends_with("no work-item is under way")) throw;
    throw InputError(fmt::format("{}; try 'start' or 'workitem'", error.what()));
  }
}

std::vector<std::string> completions(const Console& console, std::string_view line, std::size_t word_start) {
  std::vector<std::string> words;
  try {
    words = candidates(console, line.substr(0, word_start));
  } catch (const InputError&) {
    return {};
  }
  std::erase_if(words, [&](const std::string& word) { return !word.starts_with(line.substr(word_start)); });
  std::ranges::sort(words);
  words.erase(std::ranges::unique(words).begin(), words.end());
  return words;
}

}  // namespace kernscope::core::cli
