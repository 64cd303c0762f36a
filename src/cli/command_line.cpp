#include "command_line.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "help.hpp"
#include "patchset/base/os/platform.hpp"
#include "patchset/base/os/process.hpp"
#include "patchset/base/text/suggest.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/core/krm/resource.hpp"
#include "table.hpp"

namespace patchset::cli {
namespace {

bool switched_on(const char* name) {
  const std::string value = os::variable(name);
  return !value.empty() && value != "0" && value != "false";
}

/// Reads a number of seconds, or a duration such as `90s` or `2m`.
double parse_timeout(const std::string& text) {
  char* unit = nullptr;
  const double amount = std::strtod(text.c_str(), &unit);
  const std::string_view suffix = unit;
  const double scale = suffix.empty() || suffix == "s" ? 1 : suffix == "m" ? 60 : suffix == "ms" ? 0.001 : 0;
  if (amount * scale > 0) return amount * scale;
  throw Error(Code::Usage, {}, "--timeout cannot be " + text,
              "give a number of seconds above zero, or a time such as 90s or 2m");
}

void convert_values(SharedValues& values) {
  Arguments& arguments = values.arguments;
  job::Job& job = arguments.job;
  if (!arguments.configs.empty()) job.config = arguments.configs.front();
  if (job.default_namespace.empty()) job.default_namespace = "default";
  job.input.edits_files = arguments.in_place;
  job.restricted = values.load_restrictor != "LoadRestrictionsNone";
  arguments.remote.timeout_seconds = parse_timeout(values.timeout);
}

void add_flag(CLI::App& app, const Flag& flag) {
  if (bool* const* on_or_off = std::get_if<bool*>(&flag.target)) {
    app.add_flag(flag.names, **on_or_off, flag.help);
    return;
  }
  CLI::Option* option =
      std::visit([&](auto* target) { return app.add_option(flag.names, *target, flag.help); }, flag.target);
  option->type_name(flag.value_name);
  if (option->nonpositional()) option->allow_extra_args(std::string_view(flag.value_name).ends_with("..."));
  if (flag.otherwise != nullptr) option->default_str(flag.otherwise)->force_callback();
  if (!flag.choices.empty() && is_positional(flag)) option->transform(CLI::IsMember(flag.choices, CLI::ignore_case));
  if (!flag.choices.empty() && !is_positional(flag)) option->check(CLI::IsMember(flag.choices));
  if (flag.hint_if_empty == nullptr) return;
  option->each([flag](const std::string& value) {
    if (!value.empty()) return;
    throw Error(Code::Usage, {},
                is_positional(flag) ? fmt::format("the {} cannot be empty", flag.names)
                                    : fmt::format("{} needs a {}", flag.names, lower_case(flag.value_name)),
                flag.hint_if_empty);
  });
}

void add_shared_flags(CLI::App& app, SharedValues& values) {
  for (const SharedFlag& each : shared_flags(values)) add_flag(app, each.flag);
}

/// Gives the command that the words have named so far, which is the one without a name until they do.
const ListedCommand& chosen_command(const CLI::App& app, std::span<const ListedCommand> all) {
  const auto is_named = [&](const ListedCommand& each) {
    return !each.command.name.empty() && app.got_subcommand(each.command.name);
  };
  const auto found = std::ranges::find_if(all, is_named);
  return found == all.end() ? all.front() : *found;
}

std::string help_hint(const Command& command) {
  return command.name.empty() ? "see patchset --help" : fmt::format("see patchset {} --help", command.name);
}

std::string unknown_word_hint(const CLI::App& app, std::span<const ListedCommand> named, const Command& given,
                              const std::string& word) {
  const std::string flag = word.substr(0, word.find('='));
  std::vector<std::string> known;
  std::vector<std::string_view> takers;
  for (const ListedCommand& listed : named) {
    const Command& command = listed.command;
    if (given.name.empty()) known.emplace_back(command.name);
    for (const CLI::Option* option : app.get_subcommand(command.name)->get_options()) {
      if (!option->nonpositional()) continue;
      if (&command == &given) known.push_back(option->get_name());
      if (flag.starts_with('-') && option->check_name(flag)) takers.emplace_back(command.name);
    }
  }
  if (!takers.empty()) return fmt::format("{} goes only with {}", flag, fmt::join(takers, ", "));
  for (const CLI::Option* option : app.get_options()) known.push_back(option->get_name());
  const std::vector<std::string_view> names(known.begin(), known.end());
  const std::string_view meant = nearest(flag, names);
  if (!meant.empty() && meant != word) return "did you mean " + std::string(meant) + "?";
  if (!word.starts_with('-') && given.operand == Operand::Manifests)
    return "give manifests with -f or on standard input, and patches with -p or -c; or a kustomization with -k";
  return app.count("--kustomize") > 0 ? "kustomize's own flags go after `--`; see patchset --help" : help_hint(given);
}

/// Tells whether a word among paths names nothing on disk, and has the form of KIND/NAME or ends the command line.
bool is_resource_rather_than_path(const std::string& word, bool is_last) {
  std::error_code unreadable;
  const std::filesystem::path path = word;
  if (is_last && word.find('.') == std::string::npos && !std::filesystem::exists(path, unreadable)) return true;
  return path.has_parent_path() && word.find_first_of("*:") == std::string::npos &&
         !std::filesystem::is_directory(*path.begin(), unreadable);
}

/// `-f` and `-p` take many paths, so in `explain -f dir KIND/NAME` they have swallowed the resource.
void recover_resource(const Command& command, Arguments& arguments, std::string_view last_word) {
  const auto flag = std::ranges::find(command.flags, std::string_view("resource"), &Flag::names);
  if (flag == command.flags.end()) return;
  std::string& resource = *std::get<std::string*>(flag->target);
  for (std::vector<std::string>* paths : {&arguments.job.input.paths, &arguments.job.patch_files}) {
    if (!resource.empty() || paths->size() < 2) continue;
    if (!is_resource_rather_than_path(paths->back(), paths->back() == last_word)) continue;
    resource = paths->back();
    paths->pop_back();
  }
}

/// Helm 4 starts a post-renderer as a plugin, and names it. Helm 3 starts the program itself, and says nothing.
bool is_post_renderer() { return os::parent_program() == "helm" || os::variable("HELM_PLUGIN_NAME") == "patchset"; }

void apply_environment(const Command& command, Arguments& arguments) {
  arguments.remote.offline = arguments.remote.offline || switched_on("PATCHSET_OFFLINE");
  arguments.remote.frozen = arguments.remote.frozen || switched_on("PATCHSET_FROZEN");
  arguments.is_under_helm = is_post_renderer();
  if (arguments.job.overrides.empty() && fits(Scope::Sources, command)) {
    const std::string overrides = os::variable("PATCHSET_OVERRIDE");
    for (const std::string_view each : krm::split_list(overrides)) arguments.job.overrides.emplace_back(each);
  }

  const bool is_legacy_plugin = !os::variable("KUSTOMIZE_PLUGIN_CONFIG_ROOT").empty();
  const bool is_under_argocd = !os::variable("ARGOCD_APP_NAME").empty();
  arguments.job.hides_warnings = is_legacy_plugin || arguments.is_under_helm || is_under_argocd;
}

job::Job job_of_flags(std::span<const std::string> flags) {
  SharedValues values;
  CLI::App app;
  add_shared_flags(app, values);
  try {
    app.parse(std::vector<std::string>(flags.rbegin(), flags.rend()));
  } catch (const CLI::ParseError& fault) {
    throw Error(Code::Usage, {}, fault.what(), "see patchset --help");
  }
  convert_values(values);
  return values.arguments.job;
}

/// Takes every word as one of our own, even after `--`.
CommandLine parse_words(std::span<const char* const> words) {
  const std::vector<ListedCommand> all = all_commands();
  const std::span<const ListedCommand> named = std::span(all).subspan(1);
  SharedValues values{.arguments = {.job = {.root = os::variable("PATCHSET_ROOT")}, .read_flags = job_of_flags}};
  Arguments& arguments = values.arguments;
  CLI::App app("", "patchset");
  app.set_version_flag("--version", "patchset " PATCHSET_VERSION);
  add_shared_flags(app, values);
  app.fallthrough()->allow_extras()->require_subcommand(0, 1);
  for (const ListedCommand& each : named) {
    CLI::App* own = app.add_subcommand(each.command.name);
    for (const Flag& flag : each.command.flags) add_flag(*own, flag);
  }

  try {
    app.parse(static_cast<int>(words.size()), words.data());
  } catch (const CLI::CallForHelp&) {
    return {.answer = help_of(chosen_command(app, all), all)};
  } catch (const CLI::CallForVersion& version) {
    return {.answer = std::string(version.what()) + "\n"};
  } catch (const CLI::ParseError& fault) {
    throw Error(Code::Usage, {}, fault.what(), help_hint(chosen_command(app, all).command));
  }
  const ListedCommand& chosen = chosen_command(app, all);
  const Command& command = chosen.command;
  for (const std::string& word : app.remaining(true)) {
    if (word != "--")
      throw Error(Code::Usage, {}, "unknown argument " + word, unknown_word_hint(app, named, command, word));
  }
  if (app.count("--kustomize") > 0 && arguments.kustomization.empty())
    throw Error(Code::Usage, {}, "-k needs a directory", "give the one that has the kustomization.yaml");
  recover_resource(command, arguments, words.back());
  convert_values(values);
  apply_environment(command, arguments);
  arguments.root_is_variable = app.count("--root") == 0;
  if (app.count("--namespace") == 0) {
    arguments.job.destination_namespace = os::variable("ARGOCD_APP_NAMESPACE");
    arguments.job.lacks_namespace = arguments.is_under_helm;
  }
  const bool reads_standard_input =
      command.operand == Operand::Manifests && arguments.job.input.paths.empty() && arguments.kustomization.empty();
  if (reads_standard_input && !arguments.in_place && isatty(STDIN_FILENO) != 0) return {.usage = help_of(chosen, all)};
  return {command, std::move(arguments)};
}

[[noreturn]] void refuse(const char* message, const char* hint) { throw Error(Code::Usage, {}, message, hint); }

void check_in_place(const Command& command, const Arguments& arguments) {
  const job::InputRequest& input = arguments.job.input;
  if (!command.name.empty())
    refuse("--in-place does not go with a subcommand", "run `patchset -i -f PATH` to write the changes");
  if (input.paths.empty()) refuse("--in-place needs files", "name them with -f");
  if (input.is_standard_input()) refuse("--in-place cannot write to standard input", "name files with -f");
}

void check_kustomization(const Command& command, const Arguments& arguments) {
  const job::Job& job = arguments.job;
  if (command.operand != Operand::Manifests) refuse("-k does not go with this command", "leave it out");
  if (arguments.in_place) refuse("--in-place does not go with -k", "a build has no files to write back to");
  if (!job.input.paths.empty()) refuse("-k takes the place of -f", "give one of the two");
  if (!job.config.empty() || !job.patch_files.empty()) {
    refuse("-k runs the PatchSets that the kustomization lists, so -c and -p do not go with it",
           "to patch its build further, pipe that into a second patchset");
  }
}

void check_operand(const Command& command, const Arguments& arguments) {
  const job::Job& job = arguments.job;
  const Operand operand = command.operand;
  if (operand == Operand::Manifests) return;
  if (operand == Operand::PatchSet && job.config.empty())
    refuse("this command needs a PatchSet", "name its file with -c");
  if (!fits(Scope::Config, command) && !job.config.empty()) refuse("-c does not go with this command", "leave it out");
  if (job.input.paths.empty() && job.patch_files.empty()) return;
  refuse(operand == Operand::PatchSet ? "this command works on the PatchSet alone" : "this command reads no manifests",
         "leave out -f and -p");
}

void check_override_flags(const Command& command, const Arguments& arguments) {
  const std::vector<engine::Override> overrides = engine::parse_overrides(arguments.job.overrides);
  if (overrides.empty() || !arguments.remote.frozen || command.writes_pins) return;
  throw Error(Code::NotPinned, {}, "--frozen refuses the override of " + overrides.front().shown_name(),
              "leave out one of the two; PATCHSET_FROZEN and PATCHSET_OVERRIDE count as well");
}

/// Throws Error for flags that do not go together, or not with the command.
void check_combination(const Command& command, const Arguments& arguments) {
  if (arguments.configs.size() > 1 && !command.takes_many_configs)
    refuse("--config is given more than once", "run patchset once for each PatchSet, in a pipe");
  if (!arguments.kustomization.empty()) check_kustomization(command, arguments);
  if (arguments.in_place) check_in_place(command, arguments);
  if (!arguments.job.input.excludes.empty() && !fits(Scope::Exclusion, command))
    refuse("--exclude does not go with this command", "leave it out");
  if (!arguments.job.overrides.empty() && !fits(Scope::Sources, command))
    refuse("--override does not go with this command", "leave it out");
  if (!arguments.job.input.excludes.empty() && arguments.job.input.is_standard_input() && !command.takes_excludes)
    refuse("--exclude needs files to choose from", "name a directory with -f");
  check_operand(command, arguments);
  check_override_flags(command, arguments);
}

}  // namespace

CommandLine parse_command_line(std::span<const char* const> words) {
  const auto dashes = std::ranges::find(words, std::string_view("--"));
  CommandLine given = parse_words({words.begin(), dashes});
  const bool runs_kustomize =
      given.command && (given.command->runs_kustomize || !given.arguments.kustomization.empty());
  if (dashes != words.end() && runs_kustomize) {
    given.arguments.kustomize_arguments.assign(dashes + 1, words.end());
  } else if (dashes != words.end()) {
    given = parse_words(words);
  }
  if (given.command) check_combination(*given.command, given.arguments);
  return given;
}

MessageFormat message_format(std::span<const char* const> words) {
  for (std::size_t i = 1; i < words.size(); ++i) {
    const auto says = [&](const std::string& value) {
      return words[i] == "--diagnostics=" + value ||
             (words[i] == value && words[i - 1] == std::string("--diagnostics"));
    };
    if (says("json")) return MessageFormat::Json;
    if (says("github")) return MessageFormat::Github;
  }
  return MessageFormat::Text;
}

}  // namespace patchset::cli
