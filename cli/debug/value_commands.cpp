#include <algorithm>

#include "cli/debug/commands.hpp"
#include "cli/flags/flags.hpp"
#include "cli/output/report_text.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cli {
namespace {

using debug::Format;

/// Reads "/x EXPRESSION".
std::pair<std::string, Format> with_format(std::string_view words) {
  if (!words.starts_with('/')) return {std::string(words), Format::Natural};
  constexpr std::string_view kLetters = "xdutfc";
  constexpr std::array kFormats{Format::Hex,    Format::Decimal, Format::Unsigned,
                                Format::Binary, Format::Float,   Format::Character};
  const auto [word, rest] = first_word(words);
  const std::size_t index = word.size() == 2 ? kLetters.find(word[1]) : std::string_view::npos;
  if (index == std::string_view::npos)
    throw InputError(unknown_name("format", word, {"/x", "/d", "/u", "/t", "/f", "/c"}));
  return {std::string(rest), kFormats.at(index)};
}

void print(Console& console, std::string_view words) {
  const auto [expression, format] = with_format(words);
  console.say("{} = {}", expression, console.debugger.evaluate(expression, console.context(), format).text);
}

void whatis(Console& console, std::string_view words) {
  console.say("type = {}", console.debugger.type_of(std::string(words), console.context()));
}

/// The first `=` that is no part of a comparison.
std::size_t find_assignment(std::string_view text) {
  for (std::size_t at = text.find('='); at != std::string_view::npos; at = text.find('=', at + 2)) {
    const bool ends_comparison =
        at != 0 && std::string_view("!<>").find(text[at - 1]) != std::string_view::npos;
    if (!ends_comparison && !text.substr(at).starts_with("==")) return at;
  }
  throw InputError("write it as: set TARGET = VALUE");
}

void set(Console& console, std::string_view words) {
  if (const auto [word, rest] = first_word(words);
      (word == "var" || word == "variable") && !rest.starts_with('='))
    words = rest;
  const std::size_t sign = find_assignment(words);
  std::string target(trimmed(words.substr(0, sign)));
  std::string value(trimmed(words.substr(sign + 1)));
  if (!target.empty() && std::string_view("+-*/%&|^").find(target.back()) != std::string_view::npos) {
    const char operation = target.back();
    target = std::string(trimmed(target.substr(0, target.size() - 1)));
    value = fmt::format("({}) {} ({})", target, operation, value);
  }
  const bool looked_for_races = console.debugger.looks_for_races();
  console.say("{} = {}", target, console.debugger.assign(target, value, console.context()).text);
  if (looked_for_races && !console.debugger.looks_for_races()) console.say("{}", kNoMoreRaces);
}

void lanes(Console& console, std::string_view words) {
  const auto [expression, format] = with_format(words);
  const std::vector<std::string> texts = console.debugger.lanes(expression, console.frame, format);
  const std::uint32_t focus = console.debugger.focus().value_or(emulator::WorkItem{}).item;
  std::vector<Row> rows{
      {"", console.launch().api == Api::Cuda ? "thread" : "local id", printable(expression)}};
  for (std::uint32_t item = 0; item < texts.size();) {
    std::vector<std::uint32_t> alike{item};
    for (++item; item < texts.size() && texts[item] == texts[alike.front()]; ++item) alike.push_back(item);
    rows.push_back({std::ranges::count(alike, focus) != 0 ? "*" : "", items_text(console.launch(), alike),
                    printable(texts[alike.front()])});
  }
  console.write(table_text(rows, "<<<"));
}

void display(Console& console, std::string_view words) {
  if (words.empty()) {
    for (const auto& [number, shown] : console.displays) console.show_display(number);
    return;
  }
  const auto shown = with_format(words);
  static_cast<void>(console.debugger.type_of(shown.first, console.context()));
  const int number = console.displays.empty() ? 1 : console.displays.rbegin()->first + 1;
  console.displays[number] = shown;
  console.show_display(number);
}

void undisplay(Console& console, std::string_view words) {
  const std::uint64_t number = words.empty() ? 0 : parse_count(words, "display");
  const auto is_meant = [&](const auto& shown) {
    return words.empty() || std::cmp_equal(shown.first, number);
  };
  if (std::erase_if(console.displays, is_meant) == 0 && !words.empty())
    throw InputError(fmt::format("there is no display {}", number));
}

void history(Console& console, std::string_view words) {
  debug::History found = console.debugger.history(std::string(words), console.context());
  console.writes = std::move(found.writes);
  if (found.total == 0) {
    console.say("No kernel has written {} so far.", words);
    return;
  }
  if (found.total > console.writes.size())
    console.say("The last {} of {} writes:", console.writes.size(), found.total);
  std::vector<Row> rows;
  for (const debug::Write& write : console.writes) {
    const debug::LaunchInfo& launch = console.debugger.launches()[write.run.launch];
    rows.push_back({std::to_string(rows.size() + 1),
                    printable(run_text(console.debugger, write.run) + " (" + launch.kernel + ')'),
                    launch.name_of(write.who), printable(place_text(write.where)),
                    printable(write.element + " = " + write.value), write.is_ahead ? "(still to come)" : ""});
  }
  console.write(table_text(rows, "><<<<<"));
}

void go_to_write(Console& console, std::string_view words) {
  if (console.writes.empty())
    throw InputError("there is no write to go to; list some with 'history EXPRESSION'");
  const std::uint64_t number = words.empty() ? console.writes.size() : parse_count(words, "write");
  if (number == 0 || number > console.writes.size())
    throw InputError(fmt::format("there is no write {}; the history has {}", number, console.writes.size()));
  console.show(console.debugger.go_to(console.writes[number - 1]));
}

void view(Console& console, std::string_view words) {
  // No shell has quoted the subscripts, which may hold spaces.
  const std::size_t flags = words.starts_with("--") ? 0 : std::min(words.find(" --"), words.size());
  ViewOptions options = parse_view_flags(split_words(words.substr(flags)));
  if (flags != 0) options.words.emplace(options.words.begin(), words.substr(0, flags));
  const auto read = [&](const std::string& name) { return console.debugger.read_buffer(name); };
  console.write(options.render({names_of(console.session.plan().buffers), read}, console.colour));
}

constexpr auto kValueCommands = std::to_array<Command>({
    {"print", "p", "[/FORMAT] EXPRESSION",
     "Show the value of a C expression\nin[i]@8 is eight elements, and ::NAME a launch file's buffer. "
     "Formats: x, d, u, t (binary), f, c.",
     print},
    {"whatis", "ptype", "EXPRESSION", "Show its type", whatis},
    {"lanes", "", "[/FORMAT] EXPRESSION", "Show its value for every work-item of the group", lanes},
    {"display", "", "[[/FORMAT] EXPRESSION]", "Show its value at every stop", display},
    {"undisplay", "", "[N]", "Stop showing that one, or all", undisplay},
    {"set", "", "TARGET = VALUE",
     "Change a variable or an element\nGoing back to before the change undoes it.", set},
    {"history", "", "EXPRESSION", "List the writes to an element or variable so far", history},
    {"goto", "jump", "[N]", "Go to just before write N of that list, or the last", go_to_write},
    {"view", "",
     "[BUFFER[SLICE]] [--as TYPE] [--shape SIZES] [--all] [--stats] [--heat] [--png FILE] [--csv FILE]",
     "Show a buffer as it stands, as 'kernscope view' does", view},
});

}  // namespace

Commands value_commands() { return kValueCommands; }

}  // namespace kernscope::core::cli
