#include "patchset/core/config/computed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/core/yaml/edit.hpp"

namespace patchset::config {
namespace {

using yaml::Node;

class DefaultOrder {
 public:
  explicit DefaultOrder(std::span<const DeclaredParameter> parameters) {
    for (const DeclaredParameter& each : parameters) {
      if (each.is_computed) waiting_.emplace(each.name.text(), &each);
    }
  }

  void visit(const Node& name) {
    const auto found = waiting_.find(name.text());
    if (found == waiting_.end()) return;
    if (const auto start = std::ranges::find(chain_, name.text()); start != chain_.end()) {
      throw Error(Code::InvalidFragment, name.where(),
                  fmt::format("defaults are made of each other in a cycle: {} -> {}",
                              fmt::join(start, chain_.end(), " -> "), *start),
                  "give one of these parameters a plain default, or none");
    }
    if (chain_.size() >= kMaxUseDepth) {
      throw Error(Code::Limit, name.where(),
                  fmt::format("defaults are made of each other deeper than the limit of {}", kMaxUseDepth),
                  "make this one of fewer steps");
    }
    chain_.push_back(name.text());
    for (const Node& used : patch::parameters_in(found->second->default_value)) visit(used);
    chain_.pop_back();
    ordered.push_back(found->second);
    waiting_.erase(found);
  }

  std::vector<const DeclaredParameter*> ordered;

 private:
  std::map<std::string_view, const DeclaredParameter*> waiting_;
  std::vector<std::string_view> chain_;
};

std::string as_token(std::string_view text) {
  const yaml::Step step{.key = text};
  return path::to_pointer({&step, 1}).substr(1);
}

/// Gives `at` with each value replaced by its text, or Absent if it has no value.
Node spell_at(const Node& at, const patch::Arguments& arguments, yaml::Arena& arena) {
  std::vector<Node> paths(at.items().begin(), at.items().end());
  if (!at.is_list()) paths.push_back(at);
  if (std::ranges::none_of(paths, patch::is_expression)) return {};
  patch::Arguments tokens = arguments;
  for (auto& [name, value] : tokens) {
    if (value.is_string()) value = yaml::make_string(arena, as_token(value.text()), value);
  }
  for (Node& each : paths) {
    if (each["$param"].exists()) {
      throw Error(Code::InvalidFragment, each.where(), "an argument can only be a part of a path",
                  "write it like {$join: [$containers/name=, {$param: container}]}");
    }
    each = patch::bind_argument(each, tokens, arena, "at");
  }
  return at.is_list() ? yaml::with_items(arena, at, paths) : paths.front();
}

}  // namespace

std::vector<const DeclaredParameter*> order_computed_defaults(std::span<const DeclaredParameter> parameters) {
  DefaultOrder order(parameters);
  for (const DeclaredParameter& each : parameters) order.visit(each.name);
  return std::move(order.ordered);
}

Node without_arguments(const Node& entry, std::span<const DeclaredParameter> parameters, yaml::Arena& arena) {
  Node known = entry;
  if (patch::is_expression(entry["target"])) {
    throw Error(Code::InvalidFragment, entry["target"].where(), "a value cannot stand for a whole target",
                "write one for each field, as in {kind: Deployment, name: {$param: name}}");
  }
  for (const auto& [key, value] : entry["target"].entries()) {
    if (!patch::is_expression(value)) continue;
    static_cast<void>(patch::bind_argument(value, {}, arena, "a target"));
    known = yaml::set(arena, known, "target", yaml::set(arena, known["target"], key, yaml::make_string(arena, "")));
  }
  if (!entry["at"].is_collection()) return known;
  patch::Arguments stand_ins;
  for (const DeclaredParameter& each : parameters)
    stand_ins[each.name.text()] = each.default_value.is_scalar() ? each.default_value : yaml::make_string(arena, "*");
  const Node at = spell_at(entry["at"], stand_ins, arena);
  return at.exists() ? yaml::set(arena, known, "at", at) : known;
}

std::optional<match::Selector> bind_target(const Node& target, const patch::Arguments& arguments, yaml::Arena& arena) {
  if (std::ranges::none_of(target.entries(), patch::is_expression, &yaml::MapEntry::value)) return std::nullopt;
  using match::IdentityPattern;
  static const std::map<std::string_view, match::Pattern IdentityPattern::*> kPatterns = {
      {"group", &IdentityPattern::group},
      {"version", &IdentityPattern::version},
      {"kind", &IdentityPattern::kind},
      {"name", &IdentityPattern::name},
      {"namespace", &IdentityPattern::ns}};
  Node written = target;
  std::vector<std::pair<match::Pattern IdentityPattern::*, std::string_view>> literals;
  for (const auto& [key, value] : target.entries()) {
    if (!patch::is_expression(value)) continue;
    Node text = patch::bind_argument(value, arguments, arena, "a target");
    patch::check_text_part(text, fmt::format("a target's {}", key.text()));
    if (const auto part = kPatterns.find(key.text()); part != kPatterns.end() && text.exists()) {
      literals.emplace_back(part->second, text.text());
      text = yaml::make_string(arena, exact_pattern(text.text()), text);
    }
    written = yaml::set(arena, written, key, text);
  }
  match::Selector selector = match::Selector::of_target(written);
  for (const auto& [part, text] : literals) selector.identity.*part = match::Pattern::exact(text);
  return selector;
}

std::optional<std::vector<path::Path>> bind_at(const Node& at, const patch::Arguments& arguments, yaml::Arena& arena) {
  const Node paths = spell_at(at, arguments, arena);
  return paths.exists() ? std::optional(path::Path::parse_all(paths, "at")) : std::nullopt;
}

}  // namespace patchset::config
