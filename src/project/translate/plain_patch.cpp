#include "plain_patch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kustomize_merge.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/core/secret/patches.hpp"
#include "patchset/core/secret/secret.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "refusal.hpp"
#include "targets.hpp"

namespace patchset::translate {
namespace {

using engine::Patch;
using engine::Turn;
using patch::Operation;
using yaml::Node;

bool is_plain_pointer(const path::Path& path) {
  return path.start == path::Start::Here && std::ranges::none_of(path.tokens, &path::Token::is_filter);
}

bool is_plain_operation(const Operation& operation) {
  return operation.value.is_literal() && !operation.path.tokens.empty() && is_plain_pointer(operation.path) &&
         is_plain_pointer(operation.from);
}

bool has_own_options(const patch::Options& options) {
  return !options.at.empty() || !options.lists.empty() || options.unless_set || !options.overwrite.value_or(true) ||
         options.list_order == patch::ListOrder::Resource || options.create_parents.value_or(false) ||
         options.allow_missing.value_or(false);
}

/// With a target, kustomize turns the values of labels and annotations into text, a null too.
bool has_only_text(const Node& map) {
  return !map.exists() ||
         (map.is_map() && std::ranges::all_of(map.entries(), &Node::is_string, &yaml::MapEntry::value));
}

bool is_plain_merge(const Patch& patch, std::span<const Turn> turns, const engine::Plan& plan) {
  const patch::Value& value = std::get<patch::Merge>(patch.body.form).patch;
  if (!value.is_literal() || !value.node.is_map()) return false;
  const Node metadata = value.node["metadata"];
  const bool keeps_labels = has_only_text(metadata["labels"]) && has_only_text(metadata["annotations"]);
  if (!keeps_labels && !names_its_resource(patch, turns)) return false;
  if (turns.empty() && !plan.patch_set.schemas.empty() && has_list(value.node)) return false;
  return merges_alike(value.node, {}, plan.catalog) && std::ranges::all_of(turns, [&](const Turn& turn) {
           return merges_alike(value.node, turn.before, plan.catalog);
         });
}

std::string operations_text(const patch::Operations& operations) {
  using Op = Operation::Op;
  std::string text;
  for (const Operation& each : operations) {
    const std::string_view name = each.written["op"].text();
    if (each.op == Op::Move || each.op == Op::Copy) {
      text += transfer(name, each.from.text(), each.path.text());
    } else if (each.op == Op::Remove) {
      text += operation(name, each.path.text());
    } else if (each.value.node.exists()) {
      text += operation_with(name, each.path.text(), each.value.node);
    }
  }
  return text;
}

/// Gives the patch as data, with its arguments in place.
Node bound_patch(const patch::Body& body, yaml::Arena& arena) {
  const auto* operations = std::get_if<patch::Operations>(&body.form);
  if (operations == nullptr) return std::get<patch::Merge>(body.form).patch.node;
  std::vector<Node> items;
  for (const Operation& each : *operations) items.push_back(yaml::set(arena, each.written, "value", each.value.node));
  return yaml::with_items(arena, body.written, items);
}

void refuse_secret_patch(const Patch& patch, std::span<const Turn> turns, const Target& target) {
  const bool reaches_secrets = (!target.kind.empty() && secret::may_select_secrets(target.kind)) ||
                               std::ranges::any_of(turns, secret::is_secret, &Turn::before);
  yaml::Arena arena;
  if (std::ranges::none_of(secret::values_in_patch(bound_patch(patch.body, arena), reaches_secrets), &Node::is_set))
    return;
  throw refusal("this entry sets a Secret's data, which would be copied into the compiled file",
                "move that patch to the kustomization's own `patches`, or write the value where the Secret is defined");
}

/// Annotations and labels keep the spelling of a number, which the patch's text would otherwise lose.
Node with_text_annotations(const Node& document, yaml::Arena& arena) {
  Node annotations = krm::annotations(document);
  for (const auto& [key, value] : krm::annotations(document).entries()) {
    if (value.is_set()) annotations = yaml::set(arena, annotations, key, yaml::as_string(value));
  }
  return annotations.size == 0 ? document : krm::set_annotations(arena, document, annotations);
}

void write_plain_merge(const Patch& patch, std::span<const Turn> turns, const Target& target, std::string_view name,
                       Transformers& out) {
  yaml::Arena arena;
  const Node document = with_text_annotations(bound_patch(patch.body, arena), arena);
  const krm::Identity id = krm::Identity::of(document);
  const bool renames = patch.options.allow_name_change.value_or(false) && !id.name.empty();
  const bool changes_kind = patch.options.allow_kind_change.value_or(false) && !id.kind.empty();
  const std::string options =
      renames || changes_kind
          ? fmt::format("options: {{allowNameChange: {}, allowKindChange: {}}}\n", renames, changes_kind)
          : "";
  if (names_its_resource(patch, turns))
    return out.add_patch(fmt::format("{}-{}-{}", name, id.kind, id.name), "", block(document), options);

  const auto is_word = [](std::string_view text) { return !text.empty() && literal_pattern(text) == text; };
  const std::string_view kind = changes_kind ? id.kind : is_word(target.kind) ? std::string_view(target.kind) : "Any";
  out.add_patch(fmt::format("{}-{}-{}", name, target.kind, target.name), target.text(),
                merge_patch_text(document, "", kind, renames ? id.name : "any"), options);
}

}  // namespace

bool names_its_resource(const Patch& patch, std::span<const Turn> turns) {
  return patch.names_one_resource() && engine::sees_everything(patch) && !turns.empty();
}

bool is_plain(const Patch& patch, std::span<const Turn> turns, const engine::Plan& plan) {
  if (has_own_options(patch.options) || (!names_its_resource(patch, turns) && !reach_of(patch).is_exact)) return false;
  const auto* operations = std::get_if<patch::Operations>(&patch.body.form);
  return operations != nullptr ? std::ranges::all_of(*operations, is_plain_operation)
                               : is_plain_merge(patch, turns, plan);
}

void write_plain(const Patch& patch, std::span<const Turn> turns, std::span<const krm::Resource> resources,
                 std::string_view name, Transformers& out) {
  const Target target = reach_of(patch).target;
  refuse_secret_patch(patch, turns, target);
  if (const auto* operations = std::get_if<patch::Operations>(&patch.body.form)) {
    for (const Turn& turn : turns) refuse_large_integer(turn.after.root);
    if (std::string text = operations_text(*operations); !text.empty())
      out.add_patch(fmt::format("{}-{}-{}", name, target.kind, target.name), target.text(), std::move(text));
    return;
  }
  for (const Turn& turn : turns) {
    if (!may_have_blank(turn.before) || !may_have_blank(turn.after.root) || has_large_integer(turn.before)) continue;
    const krm::Identity id = krm::Identity::of(turn.before);
    out.remark("A merge patch drops keys without a value, unless a JSON patch has been over them.");
    out.add_patch(fmt::format("{}-keep-blanks-{}-{}", name, id.kind, id.name),
                  Address::of(turn.position, resources, true).target.text(), transfer("copy", "/kind", "/kind"));
  }
  write_plain_merge(patch, turns, target, name, out);
}

std::string merge_patch_text(const Node& patch, std::string_view api_version, std::string_view kind,
                             std::string_view name) {
  yaml::Arena arena;
  Node document = yaml::empty_map();
  if (!api_version.empty()) document = yaml::set(arena, document, "apiVersion", yaml::make_string(arena, api_version));
  document = yaml::set(arena, document, "kind", yaml::make_string(arena, kind));
  Node metadata = yaml::set(arena, {}, "name", yaml::make_string(arena, name));
  for (const auto& [key, value] : patch["metadata"].entries()) {
    if (key.text() != "name" && key.text() != "namespace") metadata = yaml::set(arena, metadata, key, value);
  }
  document = yaml::set(arena, document, "metadata", metadata);
  for (const auto& [key, value] : patch.entries()) {
    if (key.text() != "apiVersion" && !document[key.text()].exists()) document = yaml::set(arena, document, key, value);
  }
  return block(document);
}

}  // namespace patchset::translate
