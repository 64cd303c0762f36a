#include "help.hpp"

#include <fmt/format.h>

#include "patchset/commands/report/wrapping.hpp"

namespace patchset::cli {
namespace {

constexpr std::size_t kHelpWidth = 80;
constexpr std::size_t kCommandColumn = 19;
constexpr std::size_t kFlagColumn = 28;

std::string paragraph(std::string_view text) { return wrapped_within(kHelpWidth, "", text); }

std::string help_row(std::string_view name, std::string_view text, std::size_t column) {
  return wrapped_within(kHelpWidth, fmt::format("  {:{}}  ", name, column - 4), text);
}

std::string positional_name(const Flag& flag) {
  return std::string(flag.value_name) + (is_repeatable(flag) ? "..." : "");
}

std::string flag_row(const Flag& flag) {
  const std::string name = is_positional(flag)
                               ? positional_name(flag)
                               : fmt::format("{} {}", fmt::join(spellings_of(flag), ", "), flag.value_name);
  const std::string otherwise = flag.otherwise != nullptr ? fmt::format(" (default: {})", flag.otherwise) : "";
  return help_row(name, flag.help + otherwise, kFlagColumn);
}

std::string usage_of(const Command& command) {
  if (command.name.empty()) return "Usage: patchset [COMMAND] [FLAGS]\n";
  std::string text = "Usage: patchset " + command.name;
  for (const Flag& flag : command.flags) {
    if (!is_positional(flag)) continue;
    const bool is_needed = flag.hint_if_empty != nullptr && flag.otherwise == nullptr;
    text += is_needed ? " " + positional_name(flag) : " [" + positional_name(flag) + "]";
  }
  if (command.operand == Operand::PatchSet) text += " -c FILE";
  return text + (command.runs_kustomize ? " [FLAGS] [-- KUSTOMIZE_FLAGS]\n" : " [FLAGS]\n");
}

/// Leaving is a flag and no command. It is the last step of adoption, after which comes one more group.
std::string commands_by_step(std::span<const ListedCommand> all) {
  std::string text;
  for (std::size_t i = 1; i < all.size(); ++i) {
    const bool starts_step = all[i].step != all[i - 1].step;
    if (starts_step && all[i].step == all.back().step)
      text +=
          "\nLeave:\n" + help_row("compile --eject", "Write plain patches, and remove the PatchSets", kCommandColumn);
    if (starts_step) text += fmt::format("\n{}:\n", all[i].step);
    text += help_row(all[i].command.name, all[i].command.help, kCommandColumn);
  }
  return text;
}

/// A named command's help only names the flags that nearly all commands take.
std::string flags_of(const Command& command) {
  std::string rows;
  for (const Flag& flag : command.flags) rows += flag_row(flag);
  SharedValues unused;
  std::vector<std::string_view> general;
  for (const auto& [scope, flag] : shared_flags(unused)) {
    if (!fits(scope, command)) continue;
    if (command.name.empty() || scope == Scope::Config || scope == Scope::Manifests || scope == Scope::Exclusion) {
      rows += flag_row(flag);
    } else {
      general.push_back(spellings_of(flag).back());
    }
  }
  if (!command.name.empty()) {
    return (rows.empty() ? "" : "\n" + rows) + "\n" +
           paragraph(fmt::format("`patchset --help` describes its other flags: {}", fmt::join(general, ", ")));
  }
  return "\nFlags:\n" + rows + help_row("-h, --help", "Print this, or a command's own help", kFlagColumn) +
         help_row("--version", "Print the version", kFlagColumn);
}

}  // namespace

std::string help_of(const ListedCommand& listed, std::span<const ListedCommand> all) {
  const Command& command = listed.command;
  const bool is_top = command.name.empty();
  std::string text = (is_top ? command.help : paragraph(command.help + std::string("."))) + "\n" + usage_of(command) +
                     (is_top ? commands_by_step(all) : "") + flags_of(command) +
                     fmt::format("\n{}:\n  {}\n", listed.examples.size() == 1 ? "Example" : "Examples",
                                 fmt::join(listed.examples, "\n  "));
  if (!is_top) return text;
  return text + "\n" +
         wrapped_within(
             kHelpWidth, "Environment: ",
             "PATCHSET_CACHE, PATCHSET_OFFLINE=1, PATCHSET_FROZEN=1, PATCHSET_OVERRIDE, PATCHSET_ROOT, NO_COLOR") +
         "Exit status: 0 done; 1 differences, work left or failed tests; 2 any error\n";
}

}  // namespace patchset::cli
