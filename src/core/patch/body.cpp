#include "patchset/core/patch/body.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/base/text/suggest.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/patch/directives.hpp"
#include "patchset/core/patch/value.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/merged.hpp"
#include "patchset/core/yaml/scalar.hpp"

namespace patchset::patch {
namespace {

using yaml::Node;

bool is_blank_document(const Node& root) { return root.is_null() || (root.is_collection() && root.size == 0); }

void unpack(const Node& node, std::vector<Node>& patches) {
  if (!krm::is_list(node)) return patches.push_back(node);
  for (const Node& item : node["items"].items()) {
    if (!is_blank_document(item)) unpack(item, patches);
  }
}

void check_merge_patch(const Node& patch, bool needs_identity) {
  if (!patch.is_map()) {
    throw Error(
        Code::InvalidPatch, patch.where(),
        fmt::format("a patch must be a map (a merge patch) or a list (a JSON patch), not {}", describe(patch.kind)),
        "to apply a file, name it with `path`, not `patch`");
  }
  const bool looks_like_operation = patch["op"].is_string() && patch["path"].is_string();
  if (!needs_identity && looks_like_operation) {
    throw Error(Code::InvalidPatch, patch.where(), "this merge patch looks like a JSON patch operation",
                "a JSON patch is a list: put a dash before each operation");
  }
  if (const krm::Identity id = krm::Identity::of(patch); needs_identity && !id.complete()) {
    throw Error(Code::InvalidPatch, patch.where(),
                fmt::format("this merge patch has no {}", id.kind.empty() ? "kind" : "metadata.name"),
                patch["op"].exists() ? "a JSON patch is a list: put a dash before each operation"
                                     : "every merge patch needs kind and metadata.name; with a target, any will do");
  }
  check_directives(patch);
}

/// Runs `check`, and reports its Error as one about the resource that `document` names.
template <typename Check>
bool passes(const Node& document, Check check, Diagnostics& diagnostics) {
  try {
    check(document);
    return true;
  } catch (const Error& error) {
    Diagnostic diagnostic = error.diagnostic();
    if (const krm::Identity id = krm::Identity::of(document); id.complete()) diagnostic.resource = id.ref();
    diagnostics.add(std::move(diagnostic));
    return false;
  }
}

/// Checks the rules for a file that holds a JSON patch.
void check_alone(const std::vector<Node>& roots, bool has_target) {
  if (roots.size() > 1 && std::ranges::all_of(roots, &Node::is_list)) {
    throw Error(Code::InvalidPatch, roots[1].where(),
                "a JSON patch must be a single document, and this is a second one",
                "JSON patches do not name their targets: join the operations into one list, or give each document an "
                "entry with its own target");
  }
  if (roots.size() > 1) {
    const auto list = std::ranges::find_if(roots, &Node::is_list);
    throw Error(Code::InvalidPatch, (list == roots.begin() ? roots[1] : *list).where(),
                "this document mixes a JSON patch with merge patches in one file",
                "move the JSON patch to an entry of its own, with a target");
  }
  yaml::reject_duplicate_keys(roots[0]);
  // A list of resources was never meant as a JSON patch, and gets a better message when its operations are read.
  const Node first = roots[0].items()[0];
  if (!has_target && (first["op"].exists() || !first["kind"].exists())) {
    throw Error(Code::InvalidPatch, roots[0].where(), "a JSON patch needs a target",
                "add one to its entry in the PatchSet, such as target: {kind: Deployment, name: web}");
  }
}

/// These are in the order of Operation::Op.
constexpr std::array<std::string_view, 6> kOperationNames = {"add", "remove", "replace", "move", "copy", "test"};

/// kustomize reads JSON patches as YAML 1.1, where a bare `yes` or `off` is a boolean.
Node with_old_booleans(const Node& node, Values values, yaml::Arena& arena) {
  if (values == Values::AreRead && is_expression(node)) return node;
  if (node.is_list()) {
    std::vector<Node> items(node.items().begin(), node.items().end());
    for (Node& item : items) item = with_old_booleans(item, values, arena);
    return yaml::with_items(arena, node, items);
  }
  if (node.is_map()) {
    std::vector<yaml::MapEntry> entries(node.entries().begin(), node.entries().end());
    for (yaml::MapEntry& entry : entries) entry.value = with_old_booleans(entry.value, values, arena);
    return yaml::with_entries(arena, node, entries);
  }
  const auto truth = yaml::yaml11_boolean(node.text());
  if (!truth || !node.is_string() || node.style != yaml::Style::Plain || node.has(yaml::kTagged)) return node;
  Node boolean = yaml::make_string(arena, *truth ? "true" : "false", node);
  boolean.kind = yaml::Kind::Bool;
  return boolean;
}

Operation parse_operation(const Node& item, Values values, yaml::Arena& arena) {
  constexpr const char* kExample = "write it like {op: add, path: /spec/replicas, value: 3}";
  if (!item.is_map()) {
    throw Error(Code::InvalidPatch, item.where(),
                fmt::format("a JSON patch operation must be a map, not {}", describe(item.kind)), kExample);
  }
  const auto member = [&](std::string_view name) {
    if (item[name].exists()) return item[name];
    const std::string_view path = item["path"].text();
    throw Error(
        Code::InvalidPatch, item.where(),
        fmt::format("this JSON patch operation{}{} has no {}", path.empty() ? "" : " on ", path, name),
        item["kind"].exists() ? "a list is read as a JSON patch; put --- between merge patches instead" : kExample);
  };
  const std::string_view name = member("op").text();
  const auto* const known = std::ranges::find(kOperationNames, name);
  if (known == kOperationNames.end()) {
    throw Error(Code::InvalidPatch, item["op"].where(),
                fmt::format("{} is not a JSON patch operation", name.empty() ? describe(item["op"].kind) : name),
                suggest(name, kOperationNames, "the operations are"));
  }
  using Op = Operation::Op;
  Operation operation{.op = static_cast<Op>(known - kOperationNames.begin()),
                      .path = path::Path::parse(member("path")),
                      .written = item};
  if (operation.op == Op::Move || operation.op == Op::Copy) {
    operation.from = path::Path::parse(member("from"));
  } else if (operation.op != Op::Remove) {
    operation.value = read_value(with_old_booleans(member("value"), values, arena), values, arena);
  }
  if (operation.op == Op::Move &&
      operation.path.written.text().starts_with(std::string(operation.from.written.text()) + "/")) {
    throw Error(Code::InvalidPatch, item.where(),
                fmt::format("{} cannot be moved into itself", operation.from.written.text()),
                "move it to a field beside it first");
  }
  return operation;
}

std::vector<Operation> parse_operations(const Node& list, Values values, yaml::Arena& arena) {
  std::vector<Operation> operations;
  operations.reserve(list.items().size());
  for (const Node& item : list.items()) operations.push_back(parse_operation(item, values, arena));
  return operations;
}

}  // namespace

std::vector<Node> sort_documents(std::span<const yaml::Document> documents, const Aim& aim, Diagnostics& diagnostics) {
  std::vector<Node> roots;
  for (const yaml::Document& document : documents) {
    if (&document != documents.data() && !document.marked && document.root.has(yaml::kJson)) {
      diagnostics.error(Code::InvalidPatch, document.root.where(),
                        "a second JSON document follows the first without ---",
                        "put a line with --- between merge patches; a JSON patch must be a single document");
      return {};
    }
    if (!is_blank_document(document.root)) roots.push_back(document.root);
  }
  if (std::ranges::any_of(roots, &Node::is_list)) {
    return diagnostics.attempt([&] { check_alone(roots, aim.has_target || aim.has_at); }) ? roots : std::vector<Node>();
  }

  std::erase_if(roots, [&](const Node& root) { return !passes(root, yaml::reject_duplicate_keys, diagnostics); });
  std::vector<Node> patches;
  for (const bool lists : {false, true}) {
    for (const Node& root : roots) {
      if (krm::is_list(root) == lists) unpack(root, patches);
    }
  }
  if (aim.has_target && patches.size() > 1) {
    diagnostics.error(
        Code::InvalidPatch, patches[1].where(), "an entry with a target takes one patch, and this is a second document",
        "drop the target, so that each document finds its own resource, or give each document its own entry");
    return {};
  }
  const bool needs_identity = !aim.has_at && !(aim.in_fragment && aim.has_target);
  const auto check = [&](const Node& patch) { check_merge_patch(patch, needs_identity); };
  std::erase_if(patches, [&](const Node& patch) { return !passes(patch, check, diagnostics); });
  return patches;
}

Body load_body(const Node& parsed, Values values, yaml::Arena& arena) {
  const Node document = yaml::with_own_keys_winning(parsed, arena);
  if (document.is_list()) return {document, parse_operations(document, values, arena), values};
  return {document, Merge{read_value(document, values, arena)}, values};
}

std::vector<Node> parameters_used(const Body& body) {
  return body.values == Values::AreRead ? parameters_in(body.written) : std::vector<Node>();
}

Body bind(const Body& body, const Arguments& arguments, yaml::Arena& arena) {
  Body bound{.written = body.written, .values = body.values};
  for (const auto& [name, argument] : arguments) bound.arguments.push_back(argument);
  if (const Merge* merge = std::get_if<Merge>(&body.form)) {
    Arguments data = arguments;
    for (auto& [name, argument] : data) argument = without_null_fields(argument, arena);
    bound.form = Merge{patch::bind(merge->patch, data, arena)};
    return bound;
  }
  for (Operation& operation : bound.form.emplace<Operations>(std::get<Operations>(body.form)))
    operation.value = patch::bind(operation.value, arguments, arena);
  return bound;
}

void set_pod_templates(Body& body, const std::shared_ptr<const path::PodTemplates>& declared) {
  if (Merge* merge = std::get_if<Merge>(&body.form)) return set_pod_templates(merge->patch, declared);
  for (Operation& operation : std::get<Operations>(body.form)) {
    if (operation.path.starts_in_pod()) operation.path.pod_templates = declared;
    if (operation.from.starts_in_pod()) operation.from.pod_templates = declared;
    set_pod_templates(operation.value, declared);
  }
}

void check_literal_groups(const Body& body, Diagnostics& diagnostics) {
  if (const Merge* merge = std::get_if<Merge>(&body.form)) return check_literal_groups(merge->patch, diagnostics);
  for (const Operation& operation : std::get<Operations>(body.form)) check_literal_groups(operation.value, diagnostics);
}

void check_options(const Body& body, const Node& written_options) {
  static constexpr std::array<std::string_view, 3> kForMerges = {"listOrder", "lists", "overwrite"};
  static constexpr std::array<std::string_view, 2> kForJson = {"createParents", "allowMissing"};
  using Names = std::span<const std::string_view>;
  for (const std::string_view option : body.is_json() ? Names(kForMerges) : Names(kForJson)) {
    if (!written_options[option].is_set()) continue;
    const Location where = written_options.find(option)->key.where();
    const std::string patch_place = to_string(body.written.where());
    if (body.is_json()) {
      throw Error(Code::InvalidPatch, where,
                  fmt::format("the option {} has no meaning for the JSON patch at {}", option, patch_place),
                  "remove it, or write a merge patch");
    }
    throw Error(Code::InvalidPatch, where,
                fmt::format("the option {} is for JSON patches, and has no meaning for the merge patch at {}", option,
                            patch_place),
                "remove it: a merge patch creates parents, and deletes what is not there, without it");
  }
}

}  // namespace patchset::patch
