#include "created.hpp"

#include <fmt/format.h>

#include "guarded.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/node.hpp"
#include "patchset/project/rewrite/text.hpp"
#include "refusal.hpp"

namespace patchset::translate {
namespace {

using yaml::Node;

std::string identity_text(const krm::Name& name) { return fmt::format("{}/{}", name.kind, name.name); }

/// An edit of what a transformer repeats would come to nothing in this file.
std::string where_to_edit(Restore restores) {
  if (restores == Restore::Nothing) return "";
  return comment(fmt::format("A patch under `transformers:` replaces {} of this resource, so edit it there.",
                             restores == Restore::Metadata ? "the metadata" : "all"));
}

}  // namespace

CreatedFile::CreatedFile(std::span<const krm::Resource> input, const Settings& settings) : settings_(settings) {
  for (const krm::Resource& each : input) {
    identities_.insert(identity_text(each.name));
    for (const krm::Name& name : each.history) identities_.insert(identity_text(name));
  }
}

void CreatedFile::add(const krm::Resource& made, bool tests_namespace, std::string_view origin, std::string_view name,
                      Transformers& out) {
  yaml::Arena arena;
  const Node whole = krm::hide_bookkeeping(arena, made.root);
  refuse_secret(whole, {}, whole);
  // kustomize finds references by the name that a resource was written with, so the file has the oldest that is free.
  // The kustomization's namespace would give one identity to two that differ only in theirs.
  const bool has_free_name = !made.history.empty() && !identities_.contains(identity_text(made.history.front()));
  const std::string written = rewrite::first_free(
      std::string(has_free_name ? made.history.front().name : made.name.name), [&](const std::string& each) {
        return settings_.restores != Restore::Nothing && identities_.contains(identity_text({made.name.kind, each}));
      });
  identities_.insert(identity_text({made.name.kind, written}));

  Node listed = yaml::set(arena, whole, "metadata",
                          yaml::set(arena, whole["metadata"], "name", yaml::make_string(arena, written)));
  if (!settings_.ejects) listed = krm::set_annotation(arena, listed, kCreatedMark, "true");
  text_ += fmt::format("{}{}{}{}", text_.empty() ? "" : "---\n", origin.empty() ? "" : comment(origin),
                       settings_.ejects ? where_to_edit(settings_.restores) : "", block(listed));
  if (settings_.restores == Restore::Nothing) return;

  refuse_large_integer(whole);
  const std::string title = fmt::format("{}-create-{}-{}", name, made.id.kind, written);
  Target target{.kind = literal_pattern(made.id.kind), .name = literal_pattern(written)};
  std::string patch;
  if (!settings_.ejects) {
    target.annotations = kCreatedMark;
    out.add_demand(title, fmt::format("kind: {}, name: {}", flow(made.id.kind), flow(written)), false);
  }
  if (!settings_.ejects && tests_namespace) {
    const std::string copy = copy_for_tests(made.id.kind, made.id.name, "its namespace");
    patch =
        transfer("copy", "/metadata/namespace", copy) + operation("test", copy, flow(whole["metadata"]["namespace"]));
  }
  if (settings_.restores == Restore::Metadata) {
    out.remark("This repeats the resource's metadata, so that no prefix or label of this overlay reaches it.");
    return out.add_patch(title, target.text(), operation_with("replace", "/metadata", whole["metadata"]));
  }
  out.remark(
      "This repeats the created resource, so that no earlier prefix, label or patch of this overlay reaches it.");
  patch += settings_.ejects ? operation_with("replace", "", whole) : operation("replace", "", flow(whole));
  out.add_patch(title, target.text(), patch);
}

}  // namespace patchset::translate
