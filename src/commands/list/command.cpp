// Prints the fragments of a library, as text, as a README or as JSON.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "patchset/base/text/unicode.hpp"
#include "patchset/commands/common/command.hpp"
#include "patchset/commands/report/columns.hpp"
#include "patchset/commands/report/markdown.hpp"
#include "patchset/commands/report/values.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/spell.hpp"
#include "patchset/project/library/fragments.hpp"
#include "patchset/project/library/load.hpp"

namespace patchset::commands {
namespace {

using library::FragmentDescription;
using library::ParameterDescription;
using FragmentList = std::span<const FragmentDescription>;

std::string parameter_as_text(const ParameterDescription& parameter, std::size_t name_width, const os::Palette& paint) {
  const std::string name = printable(parameter.name);
  std::vector<std::string> facts = {parameter.type};
  facts.push_back(parameter.default_value ? "default: " + *parameter.default_value : "required");
  facts.insert(facts.end(), parameter.rules.begin(), parameter.rules.end());
  const std::string text =
      fmt::format("    {}{:{}}{}\n", paint(os::Colour::Cyan, name), "", name_width - count_characters(name) + 2,
                  printable(fmt::to_string(fmt::join(facts, ", "))));
  return parameter.description.empty() ? text : text + wrapped(std::string(name_width + 6, ' '), parameter.description);
}

std::string fragment_as_text(const FragmentDescription& fragment, const os::Palette& paint) {
  std::string text = paint(os::Colour::Bold, printable(fragment.name)) + "\n";
  if (!fragment.deprecated.empty()) text += paint(os::Colour::Yellow, wrapped("  deprecated: ", fragment.deprecated));
  if (!fragment.description.empty()) text += wrapped("  ", fragment.description);
  text += wrapped("  fits: ", fmt::to_string(fmt::join(fragment.fits, "; ")));
  if (!fragment.creates.empty())
    text += wrapped("  creates: ", fmt::format("{}; needs allowCreate", fmt::join(fragment.creates, ", ")));
  if (!fragment.uses.empty()) text += wrapped("  uses: ", fmt::to_string(fmt::join(fragment.uses, ", ")));
  if (!fragment.parameters.empty()) text += "  parameters:\n";
  std::size_t name_width = 0;
  for (const ParameterDescription& each : fragment.parameters)
    name_width = std::max(name_width, count_characters(printable(each.name)));
  for (const ParameterDescription& each : fragment.parameters) text += parameter_as_text(each, name_width, paint);
  return text;
}

/// Links to the fragment's heading if its name is its own anchor, and otherwise gives the bare name.
std::string link_to_fragment(const std::string& name) {
  const auto is_plain = [](unsigned char c) { return std::islower(c) != 0 || std::isdigit(c) != 0 || c == '-'; };
  const std::string label = markdown_text(name);
  return std::ranges::all_of(name, is_plain) ? fmt::format("[{}](#{})", label, name) : label;
}

template <typename Format>
std::string each_formatted(const std::vector<std::string>& items, Format format, std::string_view separator) {
  std::vector<std::string> formatted(items.size());
  std::ranges::transform(items, formatted.begin(), format);
  return fmt::to_string(fmt::join(formatted, separator));
}

std::string_view first_sentence(std::string_view text) {
  const std::size_t end = std::min(text.find(". "), text.find(".\n"));
  return end == std::string_view::npos ? text : text.substr(0, end + 1);
}

std::string parameter_as_row(const ParameterDescription& parameter) {
  const std::string rules = each_formatted(parameter.rules, markdown_code_in_cell, ", ");
  return fmt::format("| {} | {}{}{} | {} | {} |\n", markdown_code_in_cell(parameter.name),
                     markdown_text(parameter.type), rules.empty() ? "" : ", ", rules,
                     parameter.default_value ? markdown_code_in_cell(*parameter.default_value) : "**required**",
                     markdown_text(parameter.description));
}

std::string fragment_as_markdown(const FragmentDescription& fragment) {
  std::string text = fmt::format("\n## {}\n\n", markdown_text(fragment.name));
  if (!fragment.deprecated.empty()) text += fmt::format("**Deprecated.** {}\n\n", markdown_text(fragment.deprecated));
  if (!fragment.description.empty()) text += markdown_text(fragment.description) + "\n\n";
  text += fmt::format("- Fits: {}\n", each_formatted(fragment.fits, markdown_text, "; "));
  if (!fragment.creates.empty()) {
    text += fmt::format("- Creates: {}, which the repository's `allowCreate` must list\n",
                        each_formatted(fragment.creates, markdown_text, ", "));
  }
  if (!fragment.uses.empty())
    text += fmt::format("- Uses: {}\n", each_formatted(fragment.uses, link_to_fragment, ", "));
  if (!fragment.parameters.empty()) text += "\n| Parameter | Type | Default | Description |\n|---|---|---|---|\n";
  for (const ParameterDescription& each : fragment.parameters) text += parameter_as_row(each);
  return text;
}

/// Gives the annotations that opt in to a fragment which needs no argument and no leave, if there is one.
std::string example_of_use(FragmentList fragments) {
  const auto is_ready = [](const FragmentDescription& each) {
    return each.deprecated.empty() && each.creates.empty() &&
           std::ranges::all_of(each.parameters, [](const ParameterDescription& parameter) {
             return parameter.default_value.has_value();
           });
  };
  const auto found = std::ranges::find_if(fragments, is_ready);
  yaml::Arena arena;
  const std::string name = found != fragments.end() ? yaml::spell(yaml::make_string(arena, found->name)) : "NAME";
  return markdown_block("metadata:\n  annotations:\n    patchset.dev/use: " + name, "yaml");
}

nlohmann::ordered_json fragment_as_json(const FragmentDescription& fragment) {
  using Object = nlohmann::ordered_json;
  Object parameters = Object::object();
  for (const ParameterDescription& each : fragment.parameters)
    parameters[each.name] = each.declaration.is_set() ? to_json(each.declaration) : nlohmann::json::object();
  Object object = {{"name", fragment.name},
                   {"description", fragment.description},
                   {"deprecated", fragment.deprecated.empty() ? Object() : Object(fragment.deprecated)},
                   {"parameters", parameters}};
  if (!fragment.creates.empty()) object["creates"] = fragment.creates;
  return object;
}

std::string fragments_as_text(FragmentList fragments, const os::Palette& paint) {
  std::string text;
  for (const FragmentDescription& each : fragments) text += (text.empty() ? "" : "\n") + fragment_as_text(each, paint);
  return text;
}

std::string fragments_as_markdown(std::string_view title, FragmentList fragments) {
  std::string text = fmt::format(
      "# {}\n\nA library of patchset fragments. `patchset list -o markdown` writes this page.\n\n"
      "A PatchSet applies a fragment with `use`, and gives it arguments in `with`. Or a resource asks for it, with "
      "any\narguments in the annotation `patchset.dev/with.NAME`:\n\n{}\n| Fragment | What it does |\n|---|---|\n",
      markdown_text(title), example_of_use(fragments));
  for (const FragmentDescription& each : fragments) {
    text +=
        fmt::format("| {} | {}{} |\n", link_to_fragment(each.name), each.deprecated.empty() ? "" : "**Deprecated.** ",
                    markdown_text(first_sentence(each.description)));
  }
  for (const FragmentDescription& each : fragments) text += fragment_as_markdown(each);
  return text;
}

std::string fragments_as_json(FragmentList fragments) {
  nlohmann::ordered_json report = {{"fragments", nlohmann::ordered_json::array()}};
  for (const FragmentDescription& each : fragments) report["fragments"].push_back(fragment_as_json(each));
  return json_text(report);
}

struct ListFlags {
  std::string library{};
  std::string output = "text";
};

std::shared_ptr<const engine::Plan> load_listed(const Request& request, Diagnostics& diagnostics,
                                                const ListFlags& flags) {
  const job::Job& job = request.arguments.job;
  const std::string& path = flags.library;
  if (!path.empty() && !job.config.empty()) {
    throw Error(Code::Usage, {}, "-c does not go with a library",
                "run `patchset list LIBRARY` or `patchset list -c FILE`");
  }
  if (job.config.empty()) return library::load_library(path.empty() ? "." : path, job, request.sources).plan;

  const config::PatchSet patch_set = job::read_config_file(job, diagnostics).patch_set;
  config::check_pins(patch_set, diagnostics);
  if (diagnostics.failed()) return nullptr;
  for (const config::Entry& entry : patch_set.fragments) {
    if (library::needs_input(entry))
      diagnostics.info(Code::LeftOut, entry.written.where(), "fragments that come with the input are not listed");
  }
  return library::load_fragments_of(patch_set, job::load_settings(job), request.sources);
}

void run_list(const Request& request, Response& response, const ListFlags& flags) {
  Diagnostics& diagnostics = response.diagnostics;
  response.files_in_use = files_named_by(request.arguments.job);
  const std::shared_ptr<const engine::Plan> plan = load_listed(request, diagnostics, flags);
  if (plan == nullptr) return;
  diagnostics.append(plan->diagnostics);
  if (!job::apply_strict(request.arguments.job, plan->patch_set, diagnostics)) return;

  const std::vector<library::FragmentDescription> fragments = library::describe_fragments(plan->fragments);
  if (fragments.empty()) {
    diagnostics.info(Code::NoEffect, {.file = plan->patch_set.written.where().file}, "there are no fragments",
                     "name their files under `fragments`");
  }
  response.output = flags.output == "json"       ? fragments_as_json(fragments)
                    : flags.output == "markdown" ? fragments_as_markdown(plan->patch_set.name, fragments)
                                                 : fragments_as_text(fragments, request.palette);
}

}  // namespace

Command list_command() {
  const auto flags = std::make_shared<ListFlags>();
  return {.name = "list",
          .help = "Print the fragments of a library, or of the PatchSet of -c",
          .flags = {{"library", &flags->library, "The directory that has its library.yaml (default: .)", "LIBRARY"},
                    any_format_flag(flags->output)},
          .operand = Operand::ArgumentsOrPatchSet,
          .run = with_flags(flags, run_list)};
}

}  // namespace patchset::commands
