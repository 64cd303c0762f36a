#include "patchset/core/krm/input.hpp"

#include <utility>

#include "patchset/core/krm/created.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/krm/resource_list.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/parse.hpp"

namespace patchset::krm {
namespace {

using yaml::Node;

/// Each file adds this much to the limit on aliases, so that many ordinary files do not add up to a refusal.
constexpr yaml::Extent kExpansionPerFile{.nodes = 10'000, .bytes = std::size_t{256} << 10U};

/// Gives the list of items that a node stands for, or Absent. A document that is a bare list, as jq prints one, counts.
Node items_of(const Node& node, bool is_root) {
  if (is_root && node.is_list()) return node;
  return is_list(node) ? node["items"] : Node();
}

/// Two resources that have run together would be patched as one, and the second never.
void reject_run_together(const Node& root) {
  const Node second = yaml::repeated_key(root, "kind");
  if (!second.exists()) return;
  throw Error(Code::DuplicateKey, second.where(), "the key kind is written twice in one document",
              "put --- between two resources");
}

/// Whether a list of items is of no particular kind, unlike a `DeploymentList`.
bool takes_any_kind(const Node& list) {
  const std::string_view kind = list["kind"].text();
  return kind.empty() || kind == "List" || kind == "ResourceList";
}

/// kubectl gives an item that has neither kind nor version those of its list, as in `DeploymentList`.
Node with_implied_type(const Node& item, const Node& list, yaml::Arena& arena) {
  if (!item["kind"].text().empty() || !item["apiVersion"].text().empty()) return item;
  if (takes_any_kind(list)) return item;
  const std::string_view list_kind = list["kind"].text();
  const Node kind = yaml::make_string(arena, list_kind.substr(0, list_kind.rfind("List")), list["kind"]);
  return yaml::set(arena, yaml::set(arena, item, "apiVersion", list["apiVersion"]), "kind", kind);
}

/// Puts patched resources back into the frames that they came from.
class Reassembly {
 public:
  Reassembly(std::span<const Resource> resources, const InputFile& file, const Node& resource_list, yaml::Arena& arena)
      : resources_(resources), next_(file.first), resource_list_(resource_list), arena_(arena) {}

  /// The resources at the positions in `last` are to follow all the items of `node`.
  Node rebuild(const Node& node, bool is_root, std::span<const std::size_t> last = {}) {
    const bool is_item = next_ < resources_.size() && yaml::shared(node, resources_[next_].original) && node.size > 0;
    const Node items = is_item ? Node() : items_of(node, is_root);
    if (!items.exists()) {
      const Node now = node.is_map() ? next_resource(node) : node;
      queue(last);
      return now;
    }
    std::vector<Node> kept;
    kept.reserve(items.items().size());
    const auto keep_created = [&] {
      if (!takes_any_kind(node)) return;
      for (const Node& root : take_created()) kept.push_back(root);
    };
    for (const Node& item : items.items()) {
      keep_created();
      Node now = rebuild(item, false);
      if (!now.exists()) continue;
      if (!yaml::shared(item, now) && same_origin(node, resource_list_)) now = guard_reply_item(arena_, item, now);
      // A patch that replaces the whole item leaves it the same item.
      if (now.is_map() && !same_origin(item, now)) now = yaml::with_entries(arena_, item, now.entries());
      kept.push_back(now);
    }
    queue(last);
    keep_created();
    const Node old =
        items.is_list() || kept.empty() ? items : Node{.kind = yaml::Kind::List, .style = yaml::Style::Block};
    const Node list = yaml::with_items(arena_, old, kept);
    return node.is_list() ? list : yaml::set(arena_, node, "items", list);
  }

  void queue(std::span<const std::size_t> positions) {
    for (const std::size_t position : with_followers(positions, resources_)) {
      if (!resources_[position].deleted()) created_.push_back(resources_[position].root);
    }
  }

  /// Gives the created resources that are due and that no list has taken in.
  std::vector<Node> take_created() { return std::exchange(created_, {}); }

 private:
  Node next_resource(const Node& written) {
    const Resource& resource = resources_[next_++];
    queue(resource.followers);
    if (yaml::shared(resource.original, resource.root)) return written;
    const bool type_is_implied = !yaml::shared(resource.original, written);
    const auto is_unchanged = [&](const char* key) { return yaml::equal(resource.root[key], resource.original[key]); };
    if (!type_is_implied || !is_unchanged("kind") || !is_unchanged("apiVersion")) return resource.root;
    return yaml::set(arena_, yaml::set(arena_, resource.root, "kind", written["kind"]), "apiVersion",
                     written["apiVersion"]);
  }

  std::span<const Resource> resources_;
  std::size_t next_;
  std::vector<Node> created_;
  const Node& resource_list_;
  yaml::Arena& arena_;
};

}  // namespace

SourceText& Input::add(std::string name, std::string bytes, std::string real_path) {
  SourceText& source = arena_.add_source(std::move(name), std::move(bytes));
  if (!files_.empty()) arena_.allow_expansion(kExpansionPerFile);
  yaml::Stream stream = yaml::parse_manifests(source, arena_);
  if (real_path.empty()) {
    resource_list_ = find_resource_list(stream);
    if (resource_list_.exists()) relabel_items(source, resource_list_);
  }
  std::vector<Node> found;
  found.reserve(stream.documents.size());
  for (const yaml::Document& document : stream.documents) collect(document.root, {}, found);
  files_.push_back({std::move(stream), std::move(real_path), items_.size(), found.size()});
  if (items_.empty()) {
    items_ = std::move(found);
  } else {
    items_.insert(items_.end(), found.begin(), found.end());
  }
  return source;
}

void Input::collect(const Node& node, const Node& list, std::vector<Node>& items) {
  if (const Node inner = items_of(node, !list.exists()); inner.exists()) {
    for (const Node& item : inner.items()) collect(item, node, items);
  } else if (node.is_map()) {
    reject_run_together(node);
    has_sent_files_ = has_sent_files_ || (resource_list_.exists() && !file_path(node).empty());
    items.push_back(with_implied_type(node, list, arena_));
  }
}

Documents Input::documents_with(std::span<const Resource> resources, const InputFile& file,
                                std::span<const std::size_t> last, yaml::Arena& arena) const {
  const std::vector<yaml::Document>& written = file.stream.documents;
  Reassembly reassembly(resources, file, resource_list_, arena);
  Documents documents;
  const auto add_created = [&](std::size_t after) {
    for (const Node& root : reassembly.take_created()) documents.added.push_back({after, root});
  };
  // Blank documents may follow a ResourceList, which must take in all that is created.
  std::size_t last_filled = written.empty() ? 0 : written.size() - 1;
  while (last_filled > 0 && !written[last_filled].root.is_set()) --last_filled;
  documents.roots.reserve(written.size());
  for (std::size_t i = 0; i < written.size(); ++i) {
    documents.roots.push_back(reassembly.rebuild(written[i].root, true, i == last_filled ? last : last.first(0)));
    add_created(i);
  }
  if (written.empty()) {
    reassembly.queue(last);
    add_created(0);
  }
  return documents;
}

}  // namespace patchset::krm
