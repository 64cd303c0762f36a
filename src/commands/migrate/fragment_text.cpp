#include "fragment_text.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "patchset/base/text/unicode.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/commands/report/columns.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/lines.hpp"
#include "patchset/core/yaml/render.hpp"
#include "patchset/core/yaml/spell.hpp"
#include "patchset/project/rewrite/text.hpp"

namespace patchset::commands::migrate {
namespace {

using yaml::Node;
/// These are names with their values, as YAML.
using Fields = std::vector<std::pair<std::string, std::string>>;

constexpr std::size_t kLongestLine = 76;

/// Writes a field whose value is a map, in brackets if that is short. It writes nothing for an empty map.
std::string map_field(std::string_view key, const Fields& fields) {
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

/// Takes other comments out of the entries, and puts the missing ones above them.
std::string with_only_comments(std::string entries, std::span<const std::string> paragraphs) {
  const std::string wanted = fmt::format("\n{}", fmt::join(paragraphs, ""));
  yaml::Arena arena;
  const yaml::Stream stream = yaml::parse("a fragment", entries, arena);
  const std::string_view text = stream.source->text();
  const yaml::Lines lines(text);
  const std::vector<std::string_view> present = comments_in(stream);
  for (const std::string_view comment : std::vector(present.rbegin(), present.rend())) {
    if (wanted.find(fmt::format("\n{}\n", comment)) != std::string::npos) continue;
    const std::size_t at = comment.data() - text.data();
    const std::size_t from = lines.skip_blanks_back(at);
    entries.erase(from, (lines.opens_line(at) ? lines.next_line(at) : lines.line_end(at)) - from);
  }
  std::string missing;
  for (const std::string& paragraph : paragraphs) {
    if (std::ranges::count(present, paragraph.substr(0, paragraph.find('\n'))) == 0) missing += paragraph;
  }
  return missing + entries;
}

/// Writes the field `patch` in the user's own layout, unless that would mean something else in a fragment.
std::string patch_field(const yaml::Stream& source, std::size_t position, const Node& patch) {
  static const RE2 kEdges(R"(\A(?:\xef\xbb\xbf)?\s*\n|(?m:^---[ \t]*\n))", RE2::Latin1);
  std::vector<Node> roots;
  std::size_t count = 0;
  for (const yaml::Document& each : source.documents)
    roots.push_back(each.root.is_set() && count++ == position ? patch : Node());
  std::string text;
  Diagnostics().attempt([&] {
    std::string lines = with_line_breaks(yaml::Rendered(source, roots).str());
    RE2::GlobalReplace(&lines, kEdges, "");
    while (lines.ends_with("\n\n")) lines.pop_back();
    lines = "patch:\n" + indented(lines, 2);
    yaml::Arena arena;
    const Node read = roots_of(yaml::parse("a fragment", lines, arena)).at(0)["patch"];
    if (yaml::is_block_collection(read) && !read.has(yaml::kLinked) && yaml::interchangeable(read, patch)) text = lines;
  });
  return text.empty() ? block_text("patch", patch) : text;
}

/// Writes an entry for each document of a member.
std::string member_text(const Member& member) {
  Fields options;
  for (const auto& [key, value] : member.options.entries()) options.emplace_back(key.text(), value.text());
  if (member.must_match) options.emplace_back("onNoMatch", "error");
  const std::string heading = (member.target ? target_field(*member.target) : "") + map_field("options", options);
  std::string entries;
  for (std::size_t i = 0; i < member.patches.size(); ++i)
    entries += as_item(heading + patch_field(*member.source, i, member.patches[i]));
  return with_only_comments(std::move(entries), member.comments);
}

Fields type_of(const Draft& draft, std::size_t parameter) {
  using yaml::Kind;
  std::set<Kind> kinds;
  for (const Use& use : draft.uses) kinds.insert(use.arguments[parameter].kind);
  if (kinds.contains(Kind::List)) return {{"type", "array"}};
  if (kinds.contains(Kind::Bool)) return {{"type", "boolean"}};
  // A quantity may be written as a number or as text, whatever today's users do.
  const bool is_quantity = std::ranges::count(words_of(draft.parameters[parameter]), "cpu") > 0;
  if (is_quantity || (kinds.contains(Kind::String) && kinds.size() > 1))
    return kinds.contains(Kind::Float) ? Fields() : Fields{{"x-kubernetes-int-or-string", "true"}};
  return {{"type", kinds.contains(Kind::String) ? "string" : kinds.contains(Kind::Float) ? "number" : "integer"}};
}

/// The description names the field, without the keys that lead to every pod.
std::string declaration_of(const Draft& draft, std::size_t parameter) {
  KeyTrail place = draft.places[parameter];
  const bool is_of_target = place == KeyTrail{"name"} || place == KeyTrail{"namespace"};
  const auto containers = std::ranges::find_if(place, is_container_list);
  if (containers != place.end()) place.erase(place.begin(), containers);
  const std::string field = printable(fmt::format("{}", fmt::join(place, ".")));
  const std::string text =
      is_of_target ? fmt::format("The {} of the resource.", field) : fmt::format("Sets {}.", field);
  yaml::Arena arena;
  Fields fields = type_of(draft, parameter);
  fields.emplace_back("description", yaml::spell(yaml::make_string(arena, text), {}, true));
  return indented(map_field(scalar_text(draft.parameters[parameter]), fields), 2);
}

/// Writes the arguments in brackets if they are scalars, and short. A list keeps its layout.
std::string with_field(const Draft& draft, const Use& use) {
  yaml::Arena arena;
  Fields in_brackets;
  std::string block;
  bool has_list = false;
  for (std::size_t i = 0; i < draft.parameters.size(); ++i) {
    const Node& given = use.arguments[i];
    if (!given.exists()) continue;
    const Node value = given.is_string() ? yaml::make_string(arena, given.text()) : given;
    has_list = has_list || value.is_collection();
    in_brackets.emplace_back(draft.parameters[i], yaml::spell(value, {}, true));
    block += value.is_collection() ? block_text(draft.parameters[i], value)
                                   : fmt::format("{}: {}\n", scalar_text(draft.parameters[i]), yaml::spell(value));
  }
  const std::string line = map_field("with", in_brackets);
  return has_list || count_lines(line) > 1 ? "with:\n" + indented(block, 2) : line;
}

bool has_comment(const Draft& draft, std::size_t member, const std::string& paragraph) {
  if (draft.known == nullptr) return std::ranges::count(draft.members[member].comments, paragraph) > 0;
  return draft.known->document.source->text().find(paragraph.substr(0, paragraph.find('\n'))) != std::string::npos;
}

}  // namespace

std::string description_field(const std::string& description) {
  constexpr std::size_t kLongestDescription = 98;
  const std::string text = printable(description);
  if (text.empty()) return "";
  return text.size() < kLongestDescription ? "description: " + scalar_text(text) + "\n"
                                           : "description: >-\n" + wrapped("  ", text);
}

std::string use_text(const Draft& draft, const Use& use) {
  const PatchOccurrence& first = *use.copy.front();
  // kustomize fails when the resource that a merge patch names is gone, and so should the use.
  const std::string aim =
      !use.has_target ? "" : target_field(first.target) + (first.is_named ? "options: {onNoMatch: error}\n" : "");
  const std::string item = as_item(fmt::format("use: {}\n{}{}", scalar_text(draft.name), aim, with_field(draft, use)));
  std::string lead;
  for (std::size_t member = 0; member < use.copy.size(); ++member) {
    for (const std::string& paragraph : comments_of(use.copy, member)) {
      // A heading may have been meant to end sooner, so only its first entry takes it along.
      if (paragraph == first.heading && first.entry->comment().empty()) continue;
      if (!has_comment(draft, member, paragraph) && item.find(paragraph) == std::string::npos) lead += paragraph;
    }
  }
  return lead + item;
}

std::string fragment_text(const Draft& draft) {
  std::string entries;
  for (const Member& member : draft.members) entries += member_text(member);
  std::string parameters = draft.parameters.empty() ? "" : "parameters:\n";
  for (std::size_t i = 0; i < draft.parameters.size(); ++i) {
    const std::string name = scalar_text(draft.parameters[i]);
    parameters += declaration_of(draft, i);
    RE2::GlobalReplace(&entries, RE2(fmt::format("\"{0}\"|'{0}'|{0}", placeholder_for(i))),
                       fmt::format("{{$param: {}}}", name));
  }
  const PatchListFile& model = *draft.uses.front().user();
  return fmt::format("{}apiVersion: patchset.dev/v1\nkind: Fragment\nmetadata:\n  name: {}\n{}{}patches:\n{}",
                     model.document_start(), scalar_text(draft.name), description_field(draft.description), parameters,
                     indented(entries, model.lists.early.indent));
}

}  // namespace patchset::commands::migrate
