#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/flags/flags.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cli {
namespace {

struct Flag {
  std::string name;  ///< With its dashes.
  std::string help;
  bool takes_value = false;
  std::string choices;  ///< With none, a value is completed as a file.
};

std::string choices_for(const CLI::Option& option) {
  const std::string& type = option.get_type_name();
  if (type.starts_with("BACKEND") || option.check_lname("on")) return "emulator opencl cuda reference";
  if (option.check_lname("checks")) return "all memory sync races uninit";
  return "";
}

std::vector<Flag> flags_of(const CLI::App& command) {
  std::vector<Flag> flags;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group().empty()) continue;
    const auto add = [&](const std::string& name) {
      flags.push_back(
          {name, option->get_description(), option->get_items_expected_max() > 0, choices_for(*option)});
    };
    for (const std::string& name : option->get_lnames()) add("--" + name);
    for (const std::string& name : option->get_snames()) add("-" + name);
  }
  return flags;
}

/// For bash, zsh and fish alike.
std::string shell_word(std::string_view text) {
  return fmt::format("'{}'", fmt::join(split(text, '\''), R"('\'')"));
}

std::string for_bash(const CLI::App& app) {
  std::string names;
  std::string cases;
  for (const CLI::App* command : app.get_subcommands({})) {
    names += command->get_name() + ' ';
    const std::vector<Flag> flags = flags_of(*command);
    for (const Flag& flag : flags) {
      if (!flag.choices.empty())
        cases += fmt::format("    {}/{}/*) words='{}' ;;\n", command->get_name(), flag.name, flag.choices);
    }
    cases +=
        fmt::format("    {}/*/-*) words='{}' ;;\n", command->get_name(), fmt::join(names_of(flags), " "));
  }
  return fmt::format(R"(_kernscope() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} words=
  case ${{COMP_WORDS[1]}}/${{COMP_WORDS[COMP_CWORD - 1]}}/$current in
{}  esac
  ((COMP_CWORD > 1)) || words='{}--help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _kernscope kernscope
)",
                     cases, names);
}

std::string for_zsh(const CLI::App& app) {
  std::string names;
  std::string cases;
  for (const CLI::App* command : app.get_subcommands({})) {
    names += "    " + shell_word(command->get_name() + ':' + command->get_description()) + '\n';
    cases += fmt::format("  {}) _arguments \\\n", command->get_name());
    for (const Flag& flag : flags_of(*command)) {
      const std::string value = flag.choices.empty() ? ":value:_files" : ":value:(" + flag.choices + ")";
      const std::string help = fmt::format("{}", fmt::join(split(flag.help, ']'), "\\]"));
      cases +=
          fmt::format("    {} \\\n",
                      shell_word(fmt::format("*{}[{}]{}", flag.name, help, flag.takes_value ? value : "")));
    }
    cases += "    '*:file:_files' ;;\n";
  }
  return fmt::format(R"(#compdef kernscope
if ((CURRENT == 2)); then
  local -a names=(
{}  )
  _describe command names
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     names, cases);
}

std::string for_fish(const CLI::App& app) {
  std::string text;
  for (const CLI::App* command : app.get_subcommands({})) {
    text += fmt::format("complete -c kernscope -n __fish_use_subcommand -f -a {} -d {}\n",
                        command->get_name(), shell_word(command->get_description()));
    for (const Flag& flag : flags_of(*command)) {
      const bool is_long = flag.name.starts_with("--");
      const std::string value = flag.choices.empty() ? " -r" : " -x -a " + shell_word(flag.choices);
      text += fmt::format("complete -c kernscope -n '__fish_seen_subcommand_from {}' {} {}{} -d {}\n",
                          command->get_name(), is_long ? "-l" : "-s", flag.name.substr(is_long ? 2 : 1),
                          flag.takes_value ? value : "", shell_word(flag.help));
    }
  }
  return text;
}

}  // namespace

void add_completion(CLI::App& app, Verdict& /*status*/) {
  using Writer = std::string (*)(const CLI::App&);
  const std::map<std::string, Writer> writers{{"bash", for_bash}, {"fish", for_fish}, {"zsh", for_zsh}};
  const auto shell = std::make_shared<std::string>();
  CLI::App& command =
      *app.add_subcommand("completion", "Print a script that lets a shell complete these commands");
  add_value(command, "shell", "SHELL", *shell, "bash, fish or zsh")
      ->required()
      ->check(CLI::IsMember(writers).description(""));
  command.footer(
      "Examples:\n  kernscope completion bash > ~/.local/share/bash-completion/completions/kernscope");
  command.callback([&app, shell, writers] { fmt::print("{}", writers.at(*shell)(app)); });
}

}  // namespace kernscope::core::cli
