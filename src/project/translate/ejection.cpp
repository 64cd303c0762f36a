#include "ejection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "guards.hpp"
#include "kustomize_merge.hpp"
#include "patchset/core/patch/apply.hpp"
#include "patchset/core/patch/directives.hpp"
#include "patchset/core/patch/guide.hpp"
#include "patchset/core/patch/image.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/pairing.hpp"
#include "plain_patch.hpp"
#include "refusal.hpp"
#include "results.hpp"

namespace patchset::translate {
namespace {

using yaml::Node;

/// Builds the merge patch that makes one version of a resource of another, and that names every value that was set.
class MergeBuilder {
 public:
  MergeBuilder(const patch::Guide& guide, yaml::Arena& arena) : guide_(guide), arena_(arena) {}

  /// Gives Absent where nothing is to be said.
  Node build(const Node& before, const Node& after, const Touched& touched, const schema::Type* type) {
    if (before.is_map() && after.is_map()) return build_map(before, after, touched, type);
    const patch::ListPlan plan = guide_.list_plan(type, {});
    if (before.is_list() && after.is_list() && !plan.keys.empty()) return build_list(before, after, touched, plan);
    const bool is_same = before.exists() && yaml::equal(before, after);
    return is_same && (!touched.is_written || touched.is_read) ? Node() : after;
  }

  /// Tells whether the patch names an element only for its place, and so would bring it back, empty, once it is gone.
  [[nodiscard]] bool names_idle_element() const { return names_idle_element_; }

 private:
  Node build_map(const Node& before, const Node& after, const Touched& touched, const schema::Type* type) {
    Node patch;
    for (const auto& [key, value] : after.entries()) {
      const std::string_view name = key.text();
      patch = yaml::set(arena_, patch, key,
                        build(before[name], value, touched.field(name), schema::field_type(type, name)));
    }
    for (const auto& [key, value] : before.entries()) {
      if (!after[key.text()].exists()) patch = yaml::set(arena_, patch, key, {.kind = yaml::Kind::Null});
    }
    return patch;
  }

  /// A merge puts the patch's elements first, so the patch names all up to the last that it has something to say of.
  Node build_list(const Node& before, const Node& after, const Touched& touched, const patch::ListPlan& plan) {
    const std::vector<std::size_t> from = yaml::pair_items(before, after);
    std::vector<Node> items;
    std::size_t needed = 0;
    std::size_t first_idle = from.size();
    for (std::size_t i = 0; i < from.size(); ++i) {
      const Node old = from[i] != yaml::kUnpaired ? before.items()[from[i]] : Node();
      const Node part = build(old, after.items()[i], touched.element(old), plan.element);
      items.push_back(with_keys(part, after.items()[i], plan));
      if (part.exists() || (i + 1 < from.size() && from[i] > from[i + 1])) needed = i + 1;
      if (!part.exists()) first_idle = std::min(first_idle, i);
    }
    names_idle_element_ = names_idle_element_ || first_idle < needed;
    items.resize(needed);
    const std::vector<bool> stays = yaml::paired_places(from, before.size);
    const Node deletion = yaml::set(arena_, {}, patch::kPatch, yaml::make_string(arena_, "delete"));
    for (std::size_t i = 0; i < stays.size(); ++i) {
      if (!stays[i]) items.push_back(with_keys(deletion, before.items()[i], plan));
    }
    return items.empty() ? Node() : yaml::with_items(arena_, after, items);
  }

  Node with_keys(const Node& part, const Node& element, const patch::ListPlan& plan) {
    Node keyed = yaml::empty_map();
    for (const std::string_view key : plan.keys) keyed = yaml::set(arena_, keyed, key, element[key]);
    for (const auto& [key, value] : part.entries()) keyed = yaml::set(arena_, keyed, key, value);
    return keyed;
  }

  const patch::Guide& guide_;
  yaml::Arena& arena_;
  bool names_idle_element_ = false;
};

Node with_value_at(const Node& node, std::span<const yaml::Step> trail, const Node& value, yaml::Arena& arena) {
  if (trail.empty()) return value;
  const yaml::Step& step = trail.front();
  if (!step.in_list)
    return yaml::set(arena, node, step.key, with_value_at(node[step.key], trail.subspan(1), value, arena));
  std::vector<Node> items(node.items().begin(), node.items().end());
  items[step.index] = with_value_at(items[step.index], trail.subspan(1), value, arena);
  return yaml::with_items(arena, node, items);
}

/// Gives nothing unless kustomize's merge would make exactly `after`.
std::optional<Node> merge_patch_for(const Outcome& outcome, const Node& after, const schema::Catalog& catalog,
                                    yaml::Arena& arena) {
  const Node& before = outcome.before;
  const patch::Guide guide(catalog, {}, before);
  MergeBuilder builder(guide, arena);
  const Node merge = builder.build(before, after, outcome.touched, guide.root_type({}));
  const auto removes = [](const Node& map) {
    return map.is_null() || std::ranges::any_of(map.entries(), &Node::is_null, &yaml::MapEntry::value);
  };
  // A custom kind's list would be replaced, and so lose what the base adds to it later.
  const bool replaces_list = guide.root_type({}) == nullptr && has_list(merge);
  if (!merge.exists() || replaces_list || builder.names_idle_element() || removes(merge["metadata"]["labels"]) ||
      removes(krm::annotations(merge)) || may_have_blank(before) || !merges_alike(merge, before, catalog))
    return std::nullopt;
  bool is_right = false;
  Diagnostics().attempt([&] {
    const patch::Body body = patch::load_body(bare(merge, arena), patch::Values::AreData, arena);
    is_right = yaml::equal(patch::apply(before, body, {}, {catalog, arena}).root, after);
  });
  return is_right ? std::optional(merge) : std::nullopt;
}

bool has_image_named(const Node& node, std::string_view name) {
  const auto has_one = [&](const Node& child) { return has_image_named(child, name); };
  return patch::image_name(node["image"].text()) == name || std::ranges::any_of(node.items(), has_one) ||
         std::ranges::any_of(node.entries(), has_one, &yaml::MapEntry::value);
}

class Ejection {
 public:
  Ejection(std::span<const krm::Resource> after, const schema::Catalog& catalog, std::string_view name,
           Transformers& out)
      : after_(after), catalog_(catalog), name_(name), out_(out) {}

  void write(const Outcome& outcome) {
    const krm::Identity& id = outcome.resource->id;
    const std::string name = fmt::format("{}-{}-{}", name_, id.kind, id.name);
    const std::string target = outcome.address.target.text();
    if (!outcome.after.exists()) return out_.add_patch(name, target, deletion_text(id.kind));
    refuse_whole_metadata(outcome.before, outcome.after, outcome.touched);
    const Results results = results_of(outcome.before, outcome.after, outcome.touched, true);
    yaml::Arena arena;
    Node with_old_images = outcome.after;
    std::string images;
    for (const ImageChange& image : results.images) {
      with_old_images = with_value_at(with_old_images, image.trail, image.before, arena);
      if (image.before.text() == image.after.text() || rename_everywhere(image)) continue;
      // Without the test, the patch would silently undo a new tag.
      const std::string pointer = path::to_pointer(image.trail);
      images += operation("test", pointer, flow(image.before)) + operation("replace", pointer, flow(image.after));
    }
    if (results.operations.empty() && images.empty()) return;
    const std::optional<Node> merge =
        images.empty() ? merge_patch_for(outcome, with_old_images, catalog_, arena) : std::nullopt;
    if (!merge) refuse_large_integer(outcome.after);
    out_.add_patch(name, target,
                   merge ? merge_patch_text(*merge, id.api_version, id.kind, outcome.address.name.name)
                         : results.operations + images);
  }

  void write_new_names() {
    for (const auto& [old_name, new_name] : new_names_) {
      out_.add("ImageTagTransformer", fmt::format("{}-{}", name_, old_name),
               fmt::format("imageTag: {{name: {}, newName: {}}}\n", flow(old_name), flow(new_name)));
    }
  }

 private:
  /// kustomize's own way to keep the tag renames the image in every container, so it serves only if the patches did.
  bool rename_everywhere(const ImageChange& image) {
    const std::string_view old_name = patch::image_name(image.before.text());
    const std::string_view new_name = patch::image_name(image.after.text());
    const std::string_view list = image.trail.size() < 3 ? "" : image.trail[image.trail.size() - 3].key;
    const auto keeps_it = [&](const krm::Resource& each) { return has_image_named(each.root, old_name); };
    return (list == "containers" || list == "initContainers") && std::ranges::none_of(after_, keeps_it) &&
           new_names_.try_emplace(old_name, new_name).first->second == new_name;
  }

  std::span<const krm::Resource> after_;
  const schema::Catalog& catalog_;
  std::string_view name_;
  Transformers& out_;
  std::map<std::string_view, std::string_view> new_names_;
};

}  // namespace

void write_ejected(std::span<const Outcome> outcomes, std::span<const krm::Resource> after,
                   const schema::Catalog& catalog, std::string_view name, Transformers& out) {
  Ejection ejection(after, catalog, name, out);
  for (const Outcome& outcome : outcomes) outcome.attempt([&] { ejection.write(outcome); });
  ejection.write_new_names();
}

}  // namespace patchset::translate
