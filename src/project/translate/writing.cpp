#include "writing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "patchset/base/text/words.hpp"
#include "patchset/core/path/path.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/render.hpp"
#include "patchset/core/yaml/scalar.hpp"
#include "patchset/core/yaml/spell.hpp"
#include "patchset/project/rewrite/text.hpp"

namespace patchset::translate {

using yaml::Node;

Node bare(const Node& node, yaml::Arena& arena) {
  if (!node.is_set()) return {.kind = node.kind};
  if (node.is_scalar()) {
    Node scalar = yaml::make_string(arena, yaml::canonical(node));
    scalar.kind = node.kind;
    return scalar;
  }
  std::vector<Node> items;
  std::vector<yaml::MapEntry> entries;
  for (const Node& item : node.items()) items.push_back(bare(item, arena));
  for (const auto& [key, value] : node.entries())
    entries.push_back({yaml::make_string(arena, key.text()), bare(value, arena)});
  const Node empty{.kind = node.kind, .style = yaml::Style::Block};
  return node.is_map() ? yaml::with_entries(arena, empty, entries) : yaml::with_items(arena, empty, items);
}

std::string flow(const Node& value) {
  yaml::Arena arena;
  return yaml::spell(bare(value, arena), {}, true);
}

std::string flow(std::string_view string) {
  yaml::Arena arena;
  return flow(yaml::make_string(arena, string));
}

std::string block(const Node& map) {
  yaml::Arena arena;
  return yaml::document_text(bare(map, arena));
}

std::string comment(std::string_view text) {
  const std::string quoted = yaml::quoted(text);
  const bool is_plain = quoted.find_first_of('\\') == std::string::npos ||
                        std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
  return fmt::format("# {}\n", is_plain ? text : quoted);
}

std::string pointer_to(std::string_view parent, std::string_view key) {
  const yaml::Step step{.key = key};
  return std::string(parent) + path::to_pointer({&step, 1});
}

std::string copy_for_tests(std::string_view kind, std::string_view name, std::string_view field) {
  return pointer_to("", fmt::format("run patchset compile because {} {} changed in {}", kind, name, field));
}

std::string operation(std::string_view name, std::string_view path, std::string_view value) {
  return fmt::format("- {{op: {}, path: {}{}{}}}\n", name, flow(path), value.empty() ? "" : ", value: ", value);
}

std::string transfer(std::string_view name, std::string_view from, std::string_view path) {
  return fmt::format("- {{op: {}, from: {}, path: {}}}\n", name, flow(from), flow(path));
}

std::string operation_with(std::string_view name, std::string_view path, const Node& value) {
  const bool is_short = value.is_collection() ? value.size == 0 : !yaml::fits_literal(value.text());
  if (is_short) return operation(name, path, flow(value));
  yaml::Arena arena;
  return fmt::format("- op: {}\n  path: {}\n{}", name, rewrite::scalar_text(path),
                     rewrite::indented(rewrite::block_text("value", bare(value, arena)), 2));
}

std::string deletion_text(std::string_view kind) {
  return fmt::format("kind: {}\nmetadata: {{name: any}}\n$patch: delete\n", flow(kind));
}

std::string demanding_source(std::string_view resource, bool ejects) {
  // The error for a source that is gone quotes its delimiter.
  return fmt::format("- source: {{{}{}}}\n", resource,
                     ejects ? "" : fmt::format(", options: {{delimiter: is gone and {}}}", kNeedsCompile));
}

void Transformers::add(std::string_view kind, std::string_view name, std::string_view fields) {
  const std::string free = rewrite::first_free(kebab_case(fmt::format("{}-{}", prefix_, name)),
                                               [&](const std::string& each) { return names_.contains(each); });
  names_.insert(free);
  text_ += fmt::format("{}{}apiVersion: builtin\nkind: {}\nmetadata: {{name: {}}}\n{}", text_.empty() ? "" : "---\n",
                       remarks_, kind, flow(free), fields);
  remarks_.clear();
}

void Transformers::add_patch(std::string_view name, std::string_view target, std::string patch, std::string_view more) {
  // kustomize trims the text, which would change a block scalar at its end.
  const bool may_end_in_block = patch.find("|\n") != std::string::npos || patch.find("|-\n") != std::string::npos;
  if (may_end_in_block) patch += comment("This line keeps the text above from being trimmed.");
  add("PatchTransformer", name,
      fmt::format("{}{}patch: |{}{}", target.empty() ? "" : fmt::format("target: {}\n", target), more,
                  caption_.empty() ? "\n" : caption_, rewrite::indented(patch, 2)));
  caption_.clear();
}

void Transformers::caption(std::string_view kind, std::string_view name) {
  caption_ = " " + comment(fmt::format("{} {}", kind, name));
}

void Transformers::add_demand(std::string_view name, std::string_view resource, bool ejects) {
  remark(ejects ? "The build fails without this resource." : "Guard: the build fails without this resource.");
  add("ReplacementTransformer", fmt::format("{}-needed", name),
      fmt::format("replacements:\n{}  targets: []\n", demanding_source(resource, ejects)));
}

}  // namespace patchset::translate
