#include "fragment_text.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>

#include "draft.hpp"
#include "names.hpp"
#include "patchset/base/text/unicode.hpp"
#include "patchset/commands/report/columns.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/lines.hpp"
#include "patchset/core/yaml/origin.hpp"
#include "patchset/core/yaml/spell.hpp"
#include "patchset/project/rewrite/text.hpp"

namespace patchset::commands::migrate {
namespace {

/// Writes a field whose value is a map, in brackets if that is short. It writes nothing for an empty map.
std::string map_field(std::string_view key, const Fields& fields) {
  constexpr std::size_t kLongestLine = 80;
  if (fields.empty()) return "";
  std::vector<std::string> pairs;
  for (const auto& [name, value] : fields) pairs.push_back(fmt::format("{}: {}", scalar_text(name), value));
  const std::string line = fmt::format("{}: {{{}}}\n", key, fmt::join(pairs, ", "));
  return line.size() <= kLongestLine ? line : fmt::format("{}:\n  {}\n", key, fmt::join(pairs, "\n  "));
}

/// Writes the field also for an empty target, which selects everything.
std::string target_field(const Target& target) {
  static constexpr std::array<std::string_view, 5> kOrder = {"group", "version", "kind", "name", "namespace"};
  yaml::Arena arena;
  Fields fields;
  for (const auto& [name, value] : target)
    fields.emplace_back(name, yaml::spell(yaml::make_string(arena, value), {}, true));
  std::ranges::stable_sort(fields, {}, [](const auto& field) { return std::ranges::find(kOrder, field.first); });
  return fields.empty() ? "target: {}\n" : map_field("target", fields);
}

/// Makes an item of a list from the lines of a map.
std::string as_item(const std::string& fields) { return indented(fields, 2).replace(0, 1, "-"); }

using yaml::Node;

/// Gives null if the slot has the same value everywhere.
const Parameter* parameter_at(const Draft& draft, const Slot& slot) {
  const auto found = std::ranges::find_if(
      draft.parameters, [&](const Parameter& each) { return std::ranges::count(each.slots, slot) > 0; });
  return found != draft.parameters.end() ? &*found : nullptr;
}

std::string parameter_reference(const Parameter& parameter) {
  return fmt::format("{{$param: {}}}", scalar_text(parameter.name));
}

/// A placeholder stands in the tree while that is written, since a map would be written over several lines.
std::string placeholder_for(const Parameter& parameter) {
  return fmt::format("PATCHSET_PARAMETER_{}_", parameter.name);
}

Node with_replaced(const Node& node, const Node& old, const Node& fresh, yaml::Arena& arena) {
  if (!node.is_collection()) return yaml::same_span(node, old) ? fresh : node;
  std::vector<Node> items;
  for (const Node& item : node.items()) items.push_back(with_replaced(item, old, fresh, arena));
  std::vector<yaml::MapEntry> entries;
  for (const auto& [key, value] : node.entries()) entries.push_back({key, with_replaced(value, old, fresh, arena)});
  return node.is_list() ? yaml::with_items(arena, node, items) : yaml::with_entries(arena, node, entries);
}

/// Writes the field `patch`, with the draft's parameters in place.
std::string patch_field(Node patch, const PatchOccurrence& model, const Draft& draft, std::size_t member) {
  yaml::Arena arena;
  for (std::size_t i = 0; i < model.values.size(); ++i) {
    const Node& old = model.values[i].node;
    if (const Parameter* parameter = parameter_at(draft, {member, i}))
      patch = with_replaced(patch, old, yaml::make_string(arena, placeholder_for(*parameter), old), arena);
  }
  std::string text = block_text("patch", patch);
  for (const Parameter& parameter : draft.parameters) {
    const std::string placeholder = placeholder_for(parameter);
    for (std::size_t at = text.find(placeholder); at != std::string::npos; at = text.find(placeholder, at))
      text.replace(at, placeholder.size(), parameter_reference(parameter));
  }
  return text;
}

/// Takes other comments out of the entries, and puts the missing ones above them.
std::string with_only_comments(std::string entries, std::vector<std::string> wanted) {
  yaml::Arena arena;
  const yaml::Stream stream = yaml::parse("a fragment", entries, arena);
  const std::string_view text = stream.source->text();
  const yaml::Lines lines(text);
  const std::vector<std::string_view> present = comments_in(stream);
  for (const std::string_view comment : std::vector(present.rbegin(), present.rend())) {
    if (std::ranges::count(wanted, comment) > 0) continue;
    const std::size_t at = comment.data() - text.data();
    const std::size_t from = lines.skip_blanks_back(at);
    entries.erase(from, (lines.opens_line(at) ? lines.next_line(at) : lines.line_end(at)) - from);
  }
  std::string missing;
  for (const std::string& comment : wanted) missing += std::ranges::count(present, comment) > 0 ? "" : comment + "\n";
  return missing + entries;
}

/// Gives the first copy with the most of the usual comments.
const PatchOccurrence& model_of(const Draft& draft, std::size_t member, const std::set<std::string>& usual) {
  const auto usual_ones = [&](const UseSite& each) {
    return std::ranges::count_if(each[member]->comments,
                                 [&](const std::string& comment) { return usual.contains(comment); });
  };
  return *(*std::ranges::max_element(draft.sites, {}, usual_ones))[member];
}

/// Gives the comments that more than half of a member's users have. Any other is about one user, and stays there.
std::vector<std::string> usual_comments(const Draft& draft, std::size_t member) {
  std::map<std::string, std::set<const PatchListFile*>> users_with;
  for (const UseSite& each : draft.sites) {
    for (const std::string& comment : each[member]->comments) users_with[comment].insert(each[member]->list_file);
  }
  std::set<std::string> usual;
  for (const auto& [comment, users] : users_with) {
    if (2 * users.size() > draft.count_users()) usual.insert(comment);
  }
  std::vector<std::string> comments = model_of(draft, member, usual).comments;
  std::erase_if(comments, [&](const std::string& comment) { return !usual.contains(comment); });
  return comments;
}

/// Writes an entry for each document of a member, with its usual comments and no others.
std::string patch_entries(const Draft& draft, std::size_t member) {
  const std::vector<std::string> usual = usual_comments(draft, member);
  const PatchOccurrence& model = model_of(draft, member, {usual.begin(), usual.end()});
  const bool has_target = !draft.names_its_resource(member) && (model.is_named || model.entry->node["target"].is_set());
  std::string heading = has_target ? target_field(draft.common_target(member)) : "";
  Fields options;
  for (const auto& [key, value] : model.options().entries()) options.emplace_back(key.text(), value.text());
  heading += map_field("options", options);

  std::string entries;
  for (const Node& patch : has_target ? model.bodies : model.documents)
    entries += as_item(heading + patch_field(patch, model, draft, member));
  return with_only_comments(std::move(entries), usual);
}

/// Writes the field on one line if it fits, and else folded.
std::string description_field(const std::string& description) {
  constexpr std::size_t kWidth = 100;
  const std::string text = printable(description);
  if (text.size() + sizeof "description:" <= kWidth) return "description: " + scalar_text(text) + "\n";
  return "description: >-\n" + wrapped("  ", text);
}

std::string type_field(const Slot& slot, const Draft& draft) {
  using yaml::Kind;
  std::set<Kind> kinds;
  for (const UseSite& each : draft.sites) kinds.insert(slot.in(each).node.kind);
  if (kinds.contains(Kind::Bool)) return "type: boolean\n";
  if (!kinds.contains(Kind::String)) return kinds.contains(Kind::Float) ? "type: number\n" : "type: integer\n";
  if (kinds.contains(Kind::Float)) return "";
  // A quantity may be written either way, whatever today's users do.
  const bool is_quantity = slot.in(draft.sites.front()).trail.back() == "cpu";
  return kinds.contains(Kind::Int) || is_quantity ? "x-kubernetes-int-or-string: true\n" : "type: string\n";
}

std::string parameters_field(const Draft& draft) {
  std::string text;
  for (const Parameter& each : draft.parameters) {
    text += scalar_text(each.name) + ":\n" +
            indented(description_field(each.description) + type_field(each.slots.front(), draft), 2);
  }
  return text.empty() ? "" : "parameters:\n" + indented(text, 2);
}

/// Writes the entry with which a combined fragment uses the part that starts at this member.
std::string inner_use(const Draft& combined, std::size_t member, const Draft& part) {
  Fields arguments;
  for (const Parameter& each : part.parameters) {
    const Slot slot{member + each.slots.front().member, each.slots.front().value};
    const Parameter* passed = parameter_at(combined, slot);
    const std::string value = passed != nullptr ? parameter_reference(*passed) : slot.in(combined.sites.front()).text();
    arguments.emplace_back(each.name, value);
  }
  const Target target = part.shortened(combined.common_target(member));
  bool narrows = false;
  for (std::size_t i = 0; i < part.size(); ++i)
    narrows = narrows || combined.common_target(member + i) != part.common_target(i);
  return use_text(part.name, narrows ? &target : nullptr, arguments);
}

}  // namespace

std::string use_text(const std::string& fragment, const Target* target, const Fields& arguments, bool must_match) {
  return as_item(fmt::format("use: {}\n{}{}{}", scalar_text(fragment), target != nullptr ? target_field(*target) : "",
                             map_field("with", arguments), must_match ? "options: {onNoMatch: error}\n" : ""));
}

FragmentText fragment_text(const Draft& draft, const std::map<const Draft*, FragmentText>& written) {
  FragmentText fragment;
  std::string entries = draft.parts.empty() ? patch_entries(draft, 0) : "";
  std::size_t member = 0;
  for (std::size_t i = 0; i < draft.parts.size(); member += draft.parts[i++]->size()) {
    if (draft.is_written_out[i]) {
      entries += patch_entries(draft, member);
      continue;
    }
    const Draft& part = *draft.parts[i];
    const FragmentText& used = written.at(&part);
    for (std::size_t each = member; each < member + part.size(); ++each) {
      for (const std::string& comment : usual_comments(draft, each))
        entries += used.comments.contains(comment) ? "" : comment + "\n";
    }
    entries += inner_use(draft, member, part);
    if (std::ranges::find(draft.parts, &part) == draft.parts.begin() + static_cast<std::ptrdiff_t>(i))
      fragment.whole += used.whole;
    fragment.comments.insert(used.comments.begin(), used.comments.end());
  }
  fragment.own =
      fmt::format("apiVersion: patchset.dev/v1\nkind: Fragment\nmetadata:\n  name: {}\n{}{}patches:\n{}",
                  scalar_text(draft.name), description_field(describe(draft)), parameters_field(draft), entries);
  fragment.whole += fragment.own;
  yaml::Arena arena;
  for (const std::string_view comment : comments_in(yaml::parse(draft.name, fragment.own, arena)))
    fragment.comments.emplace(comment);
  return fragment;
}

Fields arguments_for(const Draft& draft, const UseSite& site) {
  Fields arguments;
  for (const Parameter& each : draft.parameters) arguments.emplace_back(each.name, each.slots.front().in(site).text());
  return arguments;
}

}  // namespace patchset::commands::migrate
