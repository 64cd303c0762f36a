#include "tree_builder.hpp"

#include <algorithm>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/base/diag/limits.hpp"
#include "patchset/core/yaml/merged.hpp"
#include "patchset/core/yaml/scalar.hpp"
#include "syntax_error.hpp"

namespace patchset::yaml {
namespace {

[[gnu::noinline]] bool is_converted(std::string_view key) { return converted_key(key) != key; }

/// Keys are held as text, with flags for those that mean more.
void make_key(Node& key) {
  if (!key.is_scalar()) return;
  constexpr std::size_t kLongestWord = 3;  // This covers `yes`, `off`, `<<` and their like.
  const bool typed = !key.is_string();
  const bool bare_word = key.size <= kLongestWord && key.style == Style::Plain && !key.has(kTagged);
  key.kind = Kind::String;
  if (bare_word && key.text() == "<<" && !key.has(kAlias)) key.flags |= kMerges;
  if ((typed || bare_word) && is_converted(key.text())) key.flags |= kConverted;
}

}  // namespace

TreeBuilder::TreeBuilder(const SourceText& source, Arena& arena) : source_(source), arena_(arena) {
  constexpr std::size_t kUsualDepth = 10;
  pending_.reserve(kUsualDepth * 3);
  open_.reserve(kUsualDepth);
}

const Node* TreeBuilder::pending_key() const {
  const bool waiting = !open_.empty() && open_.back().node.is_map() && (pending_.size() - open_.back().first) % 2 == 1;
  return waiting ? &pending_.back() : nullptr;
}

void TreeBuilder::push(const Node& node, std::size_t depth) {
  if (!open_.empty()) {
    Frame& parent = open_.back();
    parent.depth = std::max(parent.depth, depth);
    if (node.has(kLinked)) parent.node.flags |= kLinked;
    if (parent.node.is_map() && pending_key() == nullptr) {
      make_key(pending_.emplace_back(node));
      return;
    }
  }
  pending_.push_back(node);
}

void TreeBuilder::check_depth(std::size_t depth, const Node& node) const {
  if (open_.size() + depth <= kMaxDepth) return;
  throw Error(Code::Limit, node.where(), "nesting is deeper than the limit of 256 levels",
              "look for brackets that are never closed, or indentation that keeps growing");
}

[[gnu::noinline]] void TreeBuilder::set_anchor(std::string_view name, const Anchor& anchor) {
  anchors_[std::string(name)] = anchor;
}

void TreeBuilder::scalar(Node node, std::string_view value, std::string_view anchor) {
  node.source = &source_;
  const std::size_t closing_quote = node.style == Style::SingleQuoted || node.style == Style::DoubleQuoted ? 1 : 0;
  const std::string_view spelling(source_.text().data(), node.end - closing_quote);
  const bool is_spelling =
      value.data() + value.size() == spelling.data() + spelling.size() || spelling.ends_with(value);
  node.data = is_spelling ? spelling.data() + spelling.size() - value.size() : arena_.keep(value).data();
  node.size = static_cast<std::uint32_t>(value.size());
  ++total_.nodes;
  total_.bytes += value.size();
  if (!anchor.empty()) {
    node.flags |= kAnchored | kLinked;
    set_anchor(anchor, {node, {1, value.size(), 0}, node.begin});
  }
  push(node, 0);
}

void TreeBuilder::alias(std::string_view anchor, std::uint32_t begin, std::uint32_t end) {
  const auto found = anchors_.find(std::string(anchor));
  if (found == anchors_.end()) {
    throw Error(Code::Syntax, source_.locate(begin), "this alias has no anchor before it in its own document",
                "quote a value that starts with *; an alias cannot reach into another document");
  }
  Node node = found->second.node;
  if (!node.exists()) {
    throw Error(Code::Syntax, source_.locate(begin), "this alias is inside its own anchor, which makes a cycle",
                "move the alias out of the anchored value");
  }
  node.begin = begin;
  node.end = end;
  node.flags = static_cast<std::uint16_t>((node.flags & ~(kAnchored | kMerges)) | kAlias);
  const Extent& extent = found->second.extent;
  check_depth(extent.depth, node);
  arena_.charge_expansion(extent, node);
  total_.nodes += extent.nodes;
  total_.bytes += extent.bytes;
  push(node, extent.depth);
}

void TreeBuilder::open(Node node, std::string_view anchor) {
  node.source = &source_;
  check_depth(1, node);
  if (!anchor.empty()) {
    node.flags |= kAnchored | kLinked;
    set_anchor(anchor, {{}, {}, node.begin});
    open_anchors_.emplace_back(anchor);
  }
  open_.push_back({node, pending_.size(), total_, 0});
  ++total_.nodes;
}

void TreeBuilder::close(std::uint32_t end) {
  Frame frame = open_.back();
  open_.pop_back();
  Node& node = frame.node;
  const bool is_anchored = node.has(kAnchored);
  const std::span<const Node> children = std::span(pending_).subspan(frame.first);
  node.end = end != 0 ? end : children.back().end;
  if (node.is_list()) {
    node.size = static_cast<std::uint32_t>(children.size());
    node.data = arena_.keep(children);
  } else {
    node.size = static_cast<std::uint32_t>(children.size() / 2);
    const std::span entries(reinterpret_cast<const MapEntry*>(children.data()), node.size);
    if (node.style == Style::Flow) reject_template_action(node, entries);
    if (needs_merging(entries)) {
      node = merged_map(node, entries, arena_);
    } else {
      node.data = arena_.keep(entries);
    }
  }
  pending_.resize(frame.first);
  if (is_anchored) {
    // An anchor of the same name further in has taken over.
    if (Anchor& anchor = anchors_[open_anchors_.back()]; anchor.begin == node.begin) {
      anchor = {node, {total_.nodes - frame.before.nodes, total_.bytes - frame.before.bytes, frame.depth + 1}};
    }
    open_anchors_.pop_back();
  }
  push(node, frame.depth + 1);
}

Node TreeBuilder::finish() {
  const Node root = pending_.back();
  pending_.clear();
  if (!anchors_.empty()) anchors_ = {};
  return root;
}

}  // namespace patchset::yaml
