#include "patchset/project/job/respelling.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "patchset/core/yaml/scalar.hpp"

namespace patchset::job {
namespace {

using yaml::Node;

bool is_number(const Node& node) { return node.kind == yaml::Kind::Int || node.kind == yaml::Kind::Float; }

bool is_boolean(const Node& node) { return node.kind == yaml::Kind::Bool; }

/// A JSON patch takes a bare `yes` or `off` for a boolean, and kustomize puts quotes around it.
bool is_old_boolean(const Node& node) { return node.is_string() && yaml::yaml11_boolean(node.text()).has_value(); }

bool is_time(const Node& node) {
  if (!node.is_string() || node.text().find('T') != sizeof "2006-01-02" - 1) return false;
  static const RE2 pattern(R"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d))");
  return RE2::FullMatch(std::string(node.text()), pattern);
}

/// The first node at or below `node` that passes the test; Absent if there is none.
template <typename Test>
Node find_node(const Node& node, const Test& test) {
  if (test(node)) return node;
  Node found;
  for (const Node& item : node.items()) found = found.exists() ? found : find_node(item, test);
  for (const yaml::MapEntry& entry : node.entries()) found = found.exists() ? found : find_node(entry.value, test);
  return found;
}

bool makes_text(const Node& value) { return value["$join"].exists() || value["$replace"].exists(); }

/// Whether a `$join`, a `$replace` or a target of the fragment takes the parameter, or a default that they may take.
bool spells_out(const engine::Fragment& fragment, std::string_view parameter) {
  const auto has_it = [&](const Node& value) {
    return std::ranges::count(patch::parameters_in(value), parameter, &Node::text) > 0;
  };
  const auto takes_it = [&](const Node& value) { return makes_text(value) && has_it(value); };
  const auto passes_it_on = [&](const config::DeclaredParameter& other) {
    return find_node(other.default_value, takes_it).exists() ||
           (other.default_value["$param"].text() == parameter && spells_out(fragment, other.name.text()));
  };
  if (std::ranges::any_of(fragment.parameters, passes_it_on)) return true;
  return std::ranges::any_of(fragment.parts, [&](const engine::Fragment::Part& part) {
    const auto* patch = std::get_if<engine::Patch>(&part);
    const Node& entry = patch != nullptr ? patch->declared : std::get<engine::Inclusion>(part).written;
    const Node& values = patch != nullptr ? patch->body.written : std::get<engine::Inclusion>(part).use.with;
    return has_it(entry["target"]) || has_it(entry["at"]) || find_node(values, takes_it).exists();
  });
}

/// A node that was found in the user's own file has a line.
bool is_only_sent(const Node& node) { return node.where().line == 0; }

bool is_doubtful_date(const Node& node) {
  return is_time(node) && node.text().ends_with("T00:00:00Z") && is_only_sent(node);
}

constexpr std::string_view kQuoteDates = "quote a date, and write a time at midnight with +00:00 for Z";

void refuse(const Node& scalar, std::string_view what, std::string_view cure, Diagnostics& diagnostics) {
  diagnostics.error(
      Code::InvalidArgument, scalar.where(),
      fmt::format("kustomize may have changed how {} is written, and its file is out of sight", what),
      fmt::format("{}; in a container, mounting the kustomization's directory at /source helps too", cure));
}

/// Checks a patch that the PatchSet holds as YAML and not as text.
void check_written_yaml(const Node& patch, Diagnostics& diagnostics) {
  if (!patch.is_collection()) return;
  if (const Node date = find_node(patch, is_doubtful_date); date.exists())
    refuse(date, "this value", kQuoteDates, diagnostics);
  const auto is_doubtful_word = [](const Node& each) { return is_old_boolean(each) && is_only_sent(each); };
  for (const Node& operation : patch.items()) {
    if (const Node word = find_node(operation["value"], is_doubtful_word); word.exists())
      refuse(word, "this value", "write the patch as text, below `patch: |`", diagnostics);
  }
  const auto is_doubtful_number = [](const Node& each) { return is_number(each) && is_only_sent(each); };
  const auto spells_one = [&](const Node& each) {
    return makes_text(each) && find_node(each, is_doubtful_number).exists();
  };
  for (const Node& text : {find_node(patch, spells_one), patch["metadata"]["labels"]}) {
    if (const Node number = find_node(text, is_doubtful_number); number.exists())
      refuse(number, "this number", "quote it, since it becomes text", diagnostics);
  }
}

void check_argument(const engine::Use& use, const config::DeclaredParameter& parameter, Diagnostics& diagnostics) {
  const std::string_view name = parameter.name.text();
  const Node& value = use.arguments.at(name);
  const std::string what = fmt::format("the argument {}", name);
  if (const Node date = find_node(value, is_doubtful_date); date.exists()) refuse(date, what, kQuoteDates, diagnostics);
  const bool is_declared_integer = parameter.declaration["type"].text() == "integer";
  if (is_number(value) && is_only_sent(value) && !is_declared_integer && spells_out(*use.fragment, name))
    refuse(value, what, "quote it, since the fragment makes text of it", diagnostics);
}

}  // namespace

bool may_be_respelt(const Node& sent) {
  const auto is_doubtful = [](const Node& each) {
    return is_number(each) || is_time(each) || each["patch"].is_collection() || each["create"].is_map() ||
           find_node(each["with"], is_boolean).exists();
  };
  return find_node(sent, is_doubtful).exists();
}

bool is_respelling(const Node& sent, const Node& written) {
  if (is_number(sent) && is_number(written))
    return static_cast<double>(yaml::number(sent)) == static_cast<double>(yaml::number(written));
  if (is_boolean(sent) && is_boolean(written)) return yaml::canonical(sent) == yaml::canonical(written);
  if (is_old_boolean(sent) && written.is_string()) return sent.text() == written.text();
  return is_time(sent) && written.is_string() && written.text().starts_with(sent.text().substr(0, sizeof "2006" - 1));
}

void check_arguments_arrived(const engine::Plan& plan, Diagnostics& diagnostics) {
  for (const engine::PlannedEntry& planned : plan.entries) {
    for (const char* field : {"patch", "create"}) check_written_yaml(planned.entry->written[field], diagnostics);
    for (const engine::Use& use : planned.uses) {
      for (const config::DeclaredParameter& parameter : use.fragment->parameters)
        check_argument(use, parameter, diagnostics);
    }
  }
}

}  // namespace patchset::job
