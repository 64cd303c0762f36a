#include "completion.hpp"

#include <fmt/format.h>

#include <set>

#include "patchset/base/text/words.hpp"
#include "table.hpp"

namespace patchset::cli {
namespace {

/// These are what may follow one command's name. Only the descriptions of the flags are read, and not their targets.
struct Offer {
  std::string command;
  const char* help;
  std::vector<Flag> flags{};
  std::vector<Flag> positionals{};
};

std::vector<Offer> offers_of(const std::vector<ListedCommand>& all, SharedValues& values) {
  constexpr bool* kSwitch = nullptr;
  std::vector<Offer> offers;
  for (const ListedCommand& listed : all) {
    const Command& command = listed.command;
    Offer& offer = offers.emplace_back(Offer{command.name, command.help});
    for (const Flag& flag : command.flags) (is_positional(flag) ? offer.positionals : offer.flags).push_back(flag);
    for (const auto& [scope, flag] : shared_flags(values)) {
      if (fits(scope, command)) offer.flags.push_back(flag);
    }
    offer.flags.push_back({"-h,--help", kSwitch, "Print the help"});
    if (command.name.empty()) offer.flags.push_back({"--version", kSwitch, "Print the version"});
  }
  return offers;
}

std::vector<std::string_view> command_names(const std::vector<Offer>& offers) {
  std::vector<std::string_view> names;
  for (const Offer& offer : offers) {
    if (!offer.command.empty()) names.emplace_back(offer.command);
  }
  return names;
}

/// The word after one of these is no command, whatever it says.
std::set<std::string_view> flags_with_values(const Offer& top) {
  std::set<std::string_view> names;
  for (const Flag& flag : top.flags) {
    if (!takes_value(flag)) continue;
    for (const std::string_view name : spellings_of(flag)) names.insert(name);
  }
  return names;
}

/// These are one shell's ways to complete a value. `choices` has a `{}` for them.
struct ValueCompleters {
  const char* choices;
  const char* directories;
  const char* files;
  const char* nothing;

  [[nodiscard]] std::string of(const Flag& flag) const {
    const std::string_view name = flag.value_name;
    if (!flag.choices.empty()) return fmt::format(fmt::runtime(choices), fmt::join(flag.choices, " "));
    if (name == "DIR" || name == "LIBRARY") return directories;
    return name == "FILE" || name.starts_with("PATH") ? files : nothing;
  }
};

/// It keeps to what bash 3 has, which is the one that comes with macOS.
constexpr const char* kBashScript = R"script(# bash completion for patchset. `patchset completion bash` wrote this.

_patchset_words() {{
  local each
  for each; do [[ $each != "$word"* ]] || COMPREPLY+=("$each"); done
}}

_patchset_paths() {{
  local each
  compopt -o filenames 2>/dev/null
  while IFS= read -r each; do COMPREPLY+=("$each"); done < <(compgen "$1" -- "$word")
}}

_patchset() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} command='' i
  COMPREPLY=()
  # bash makes three words of --flag=value.
  if [[ $word == = ]]; then word=''; elif [[ $previous == = ]]; then previous=${{COMP_WORDS[COMP_CWORD - 2]}}; fi
  for ((i = 1; i < COMP_CWORD; i++)); do
    case ${{COMP_WORDS[i]}} in
      --) return 0 ;;
      {valued}) if [[ ${{COMP_WORDS[i + 1]}} == = ]]; then i=$((i + 2)); else i=$((i + 1)); fi ;;
      {commands}) command=${{command:-${{COMP_WORDS[i]}}}} ;;
    esac
  done
  case $command in
{cases}  esac
  return 0
}}

complete -F _patchset patchset
)script";

std::string bash_script(const std::vector<Offer>& offers) {
  constexpr ValueCompleters kValues{"_patchset_words {}", "_patchset_paths -d", "_patchset_paths -f", ":"};
  std::string cases;
  for (const Offer& offer : offers) {
    cases += fmt::format("    '{}')\n      case $previous:$word in\n", offer.command);
    std::vector<std::string_view> names;
    for (const Flag& flag : offer.flags) {
      names.push_back(spellings_of(flag).back());
      if (takes_value(flag))
        cases += fmt::format("        {}:*) {} ;;\n", fmt::join(spellings_of(flag), ":* | "), kValues.of(flag));
    }
    std::string otherwise = offer.positionals.empty() ? kValues.nothing : kValues.of(offer.positionals.front());
    if (offer.command.empty()) otherwise = fmt::format("_patchset_words {}", fmt::join(command_names(offers), " "));
    cases += fmt::format("        *:-*) _patchset_words {} ;;\n        *) {} ;;\n      esac ;;\n",
                         fmt::join(names, " "), otherwise);
  }
  return fmt::format(fmt::runtime(kBashScript), fmt::arg("cases", cases),
                     fmt::arg("valued", fmt::to_string(fmt::join(flags_with_values(offers.front()), " | "))),
                     fmt::arg("commands", fmt::to_string(fmt::join(command_names(offers), " | "))));
}

constexpr const char* kZshScript = R"script(#compdef patchset
# zsh completion for patchset. `patchset completion zsh` wrote this.

_patchset_commands() {{
  local -a names=(
{described}  )
  _describe command names
}}

_patchset() {{
  local command='' i
  for ((i = 2; i < CURRENT; i++)); do
    case ${{words[i]}} in
      --) return 1 ;;
      {valued}) ((i++)) ;;
      {commands}) command=${{command:-${{words[i]}}}} ;;
    esac
  done
  case $command in
{cases}  esac
}}

# This file is either found on fpath, or sourced.
if [[ ${{funcstack[1]}} == _patchset ]]; then _patchset "$@"; else compdef _patchset patchset; fi
)script";

std::string escaped_for_zsh(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("[]:\\").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string zsh_script(const std::vector<Offer>& offers) {
  constexpr ValueCompleters kValues{"({})", "_files -/", "_files", " "};
  std::string described;
  std::string cases;
  for (const Offer& offer : offers) {
    std::vector<std::string> specs = {offer.command.empty() ? ":command:_patchset_commands" : ":command: "};
    for (const Flag& flag : offer.positionals)
      specs.push_back(fmt::format("{}:{}:{}", is_repeatable(flag) ? "*" : "", flag.value_name, kValues.of(flag)));
    for (const Flag& flag : offer.flags) {
      const std::string value = takes_value(flag) ? fmt::format(":{}:{}", flag.value_name, kValues.of(flag)) : "";
      for (const std::string_view name : spellings_of(flag)) {
        const char* joiner = !takes_value(flag) ? "" : name.starts_with("--") ? "=" : "+";
        specs.push_back(fmt::format("{}{}{}[{}]{}", is_repeatable(flag) ? "*" : "", name, joiner,
                                    escaped_for_zsh(flag.help), value));
      }
    }
    cases += fmt::format("    '{}')\n      _arguments -s :", offer.command);
    for (const std::string& spec : specs) cases += " \\\n        " + shell_word(spec);
    cases += " ;;\n";
    if (!offer.command.empty()) described += "    " + shell_word(offer.command + ":" + offer.help) + "\n";
  }
  return fmt::format(fmt::runtime(kZshScript), fmt::arg("cases", cases), fmt::arg("described", described),
                     fmt::arg("valued", fmt::to_string(fmt::join(flags_with_values(offers.front()), " | "))),
                     fmt::arg("commands", fmt::to_string(fmt::join(command_names(offers), " | "))));
}

constexpr const char* kFishScript = R"script(# fish completion for patchset. `patchset completion fish` wrote this.

# Tells whether the command line names this command, or none if there is no argument.
function __patchset_runs
    set -l found
    set -l previous ''
    for word in (commandline -opc)[2..-1]
        test "$word" = --; and return 1
        if test -z "$found"; and contains -- $word {commands}; and not contains -- $previous {valued}
            set found $word
        end
        set previous $word
    end
    test "$found" = "$argv"
end

complete -c patchset -f
{lines})script";

std::string fish_script(const std::vector<Offer>& offers) {
  constexpr ValueCompleters kValues{"-f -a '{}'", "-f -a '(__fish_complete_directories)'", "-F", "-f"};
  std::string lines;
  for (const Offer& offer : offers) {
    if (!offer.command.empty())
      lines +=
          fmt::format("complete -c patchset -n __patchset_runs -a {} -d {}\n", offer.command, shell_word(offer.help));
    const std::string start = fmt::format("complete -c patchset -n '__patchset_runs {}'", offer.command);
    for (const Flag& flag : offer.positionals) lines += fmt::format("{} {}\n", start, kValues.of(flag));
    for (const Flag& flag : offer.flags) {
      lines += start;
      for (const std::string_view name : spellings_of(flag))
        lines += name.starts_with("--") ? fmt::format(" -l {}", name.substr(2)) : fmt::format(" -s {}", name.substr(1));
      lines += fmt::format("{} -d {}\n", takes_value(flag) ? " -r " + kValues.of(flag) : "", shell_word(flag.help));
    }
  }
  return fmt::format(fmt::runtime(kFishScript), fmt::arg("lines", lines),
                     fmt::arg("valued", fmt::to_string(fmt::join(flags_with_values(offers.front()), " "))),
                     fmt::arg("commands", fmt::to_string(fmt::join(command_names(offers), " "))));
}

constexpr const char* kShellHint = "name bash, zsh or fish";

void run_completion(const Request& /*request*/, Response& response, const std::string& shell) {
  if (shell.empty()) throw Error(Code::Usage, {}, "completion needs a shell", kShellHint);
  const std::vector<ListedCommand> all = all_commands();
  SharedValues values;
  const std::vector<Offer> offers = offers_of(all, values);
  response.output = shell == "bash" ? bash_script(offers) : shell == "zsh" ? zsh_script(offers) : fish_script(offers);
}

}  // namespace

Command completion_command() {
  const auto shell = std::make_shared<std::string>();
  return {.name = "completion",
          .help = "Print the script by which a shell completes commands and flags",
          .flags = {{"shell", shell.get(), "bash, zsh or fish", "SHELL", {"bash", "zsh", "fish"}, kShellHint}},
          .operand = Operand::Nothing,
          .run = with_flags(shell, run_completion)};
}

}  // namespace patchset::cli
