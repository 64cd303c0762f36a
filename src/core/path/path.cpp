#include "patchset/core/path/path.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <unordered_map>
#include <utility>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/base/text/suggest.hpp"
#include "patchset/core/path/pod.hpp"
#include "patchset/core/yaml/embedded.hpp"

namespace patchset::path {
namespace {

/// These are in the order of Start.
constexpr std::array<std::string_view, 4> kStartNames = {"", "$root", "$pod", "$containers"};

Start parse_start(std::string_view word, const yaml::Node& text) {
  const auto* const known = std::ranges::find(kStartNames, word);
  if (text.is_string() && known != kStartNames.end()) return static_cast<Start>(known - kStartNames.begin());
  const auto named = std::span(kStartNames).subspan(1);
  if (word.starts_with('$')) {
    throw Error(Code::InvalidPath, text.where(), fmt::format("a path cannot start with {}", word),
                suggest(word, named, "start it with a slash, or with one of"));
  }
  throw Error(
      Code::InvalidPath, text.where(),
      fmt::format("{} is not a JSON pointer", text.is_set() && text.is_scalar() ? text.text() : describe(text.kind)),
      "start it with a slash, as in /spec/replicas");
}

using yaml::Node;
using yaml::Step;

bool holds_collection(const Node& string) {
  yaml::Arena scratch;
  bool holds = false;
  // A string that does not parse is plain text, which is no fault.
  Diagnostics().attempt([&] {
    holds = std::ranges::any_of(yaml::read_embedded_stream(string, scratch).documents, &Node::is_collection,
                                &yaml::Document::root);
  });
  return holds;
}

/// A search for one element that is not there need not know the others.
void note_filter(Footprint* footprint, std::span<const Step> trail, const Node& list, const Token& token) {
  const std::string_view field = token.field();
  const auto is_accepted = [&](const Node& item) { return token.accepts(item[field]); };
  const bool misses_one = token.names_elements() && token.glob().find('*') == std::string_view::npos &&
                          std::ranges::none_of(list.items(), is_accepted);
  note(footprint, misses_one ? Access::Kind::Search : Access::Kind::Members, trail, {&field, field.empty() ? 0U : 1U},
       token.glob());
}

class Finder {
 public:
  Finder(const Node& resource, std::span<const Token> tokens, Footprint* footprint)
      : resource_(resource), tokens_(tokens), footprint_(footprint) {}

  void search_from(std::span<const Step> trail, const Node& start) {
    start_at(trail);
    search(start, tokens_);
  }

  void search_containers(const Place& pod) {
    start_at(pod.trail);
    trail_.push_back({.key = "spec"});
    const Node spec = pod.node["spec"];
    for (const std::string_view key : kContainerLists) {
      note_key(footprint_, Access::Kind::Presence, trail_, key);
      if (const Node list = spec[key]; list.is_list()) enter({.key = key}, list, tokens_);
    }
  }

  Found take() { return std::move(found_); }

 private:
  void start_at(std::span<const Step> trail) {
    constexpr std::size_t kUsualDepth = 10;
    trail_.reserve(kUsualDepth);
    trail_.assign(trail.begin(), trail.end());
  }

  /// Notes what the search is about to read in `node`. Where it ends early, the rest of the path was found missing.
  void note_reads(const Node& node, std::span<const Token> tokens) {
    if (!tokens.empty() && node.is_list()) return note_filter(footprint_, trail_, node, tokens.front());
    if (!tokens.empty() && node.is_map() && tokens.front().is_star())
      return note(footprint_, Access::Kind::Members, trail_);
    if (!tokens.empty() && node[tokens.front().text()].exists()) return;
    note(footprint_, Access::Kind::Presence, trail_);
    for (const Token& token : tokens) footprint_->back().trail.push_back({.key = token.text()});
  }

  void search(const Node& node, std::span<const Token> tokens) {
    if (footprint_ != nullptr) note_reads(node, tokens);
    if (tokens.empty()) {
      if (node.exists()) found_.places.push_back({trail_, node});
    } else if (node.is_string()) {
      const std::size_t taken = tokens_.size() - tokens.size();
      const bool was_named = taken == 0 || !tokens_[taken - 1].is_star();
      if (!found_.string_in_the_way && may_hold(node, tokens.front(), was_named, trail_, resource_))
        found_.string_in_the_way = trail_;
    } else if (node.is_list()) {
      search_list(node, tokens.front(), tokens.subspan(1));
    } else if (tokens.front().is_star()) {
      for (const auto& [key, value] : node.entries()) {
        if (key.is_set() && key.is_scalar()) enter({.key = key.text()}, value, tokens.subspan(1));
      }
    } else if (const yaml::MapEntry* entry = node.find(tokens.front().text())) {
      enter({.key = entry->key.text()}, entry->value, tokens.subspan(1));
    }
  }

  void search_list(const Node& list, const Token& token, std::span<const Token> rest) {
    const std::span<const Node> items = list.items();
    if (const auto index = token.position(items.size()))
      enter(yaml::named_step(*index, items[*index]), items[*index], rest);
    for (std::size_t i = 0; token.is_filter() && i < items.size(); ++i) {
      if (token.accepts(items[i][token.field()])) enter(yaml::named_step(i, items[i]), items[i], rest);
    }
  }

  void enter(const Step& step, const Node& child, std::span<const Token> rest) {
    trail_.push_back(step);
    search(child, rest);
    trail_.pop_back();
  }

  const Node& resource_;
  std::span<const Token> tokens_;
  Footprint* footprint_;
  yaml::Trail trail_;
  Found found_;
};

/// Goes down a trail for as long as a path agrees with it.
class Follower {
 public:
  Follower(std::span<const Step> trail, const Node& resource) : rest_(trail), parent_(resource) {}

  /// Takes the next step if `agrees(step, parent)`. Once that fails or the trail has ended, the verdict stands.
  template <typename Agrees>
  void expect(Agrees agrees) {
    if (verdict_) return;
    if (rest_.empty()) {
      verdict_ = Relation::Above;
    } else if (const Step& step = rest_.front(); agrees(step, parent_)) {
      parent_ = step.in_list ? step.element : parent_[step.key];
      rest_ = rest_.subspan(1);
    } else {
      verdict_ = Relation::Apart;
    }
  }

  void expect_one_of(std::span<const std::string_view> keys) {
    expect([&](const Step& step, const Node& /*parent*/) { return std::ranges::find(keys, step.key) != keys.end(); });
  }
  void expect_key(std::string_view key) { expect_one_of({&key, 1}); }

  [[nodiscard]] Relation relation() const { return verdict_.value_or(rest_.empty() ? Relation::At : Relation::Under); }

 private:
  std::span<const Step> rest_;
  Node parent_;
  std::optional<Relation> verdict_;
};

/// `pod` is the way to one of the resource's pods, for a path that starts in them.
Relation relate_from(const Path& path, std::span<const Step> pod, Follower follower) {
  for (const Step& way : pod) {
    follower.expect(
        [&](const Step& step, const Node& /*parent*/) { return step.in_list == way.in_list && step.key == way.key; });
  }
  if (path.start == Start::Containers) {
    follower.expect_key("spec");
    follower.expect_one_of(kContainerLists);
  }
  for (const Token& token : path.tokens)
    follower.expect([&](const Step& step, const Node& parent) { return token.leads_to(step, parent); });
  return follower.relation();
}

/// Gives the first of `places` for which `others` have no equal value under the same name, each serving once.
std::optional<Place> first_unmatched(const std::vector<Place>& places, const std::vector<Place>& others) {
  std::unordered_multimap<std::string, yaml::Node> waiting;
  for (const Place& other : others) waiting.emplace(yaml::to_string(other.trail), other.node);
  for (const Place& place : places) {
    const auto [first, last] = waiting.equal_range(yaml::to_string(place.trail));
    const auto same = std::find_if(first, last, [&](const auto& other) { return equal(other.second, place.node); });
    if (same == last) return place;
    waiting.erase(same);
  }
  return std::nullopt;
}

}  // namespace

Path Path::parse(const yaml::Node& text) {
  std::string_view rest = text.text();
  const auto take_word = [&] {
    const std::string_view word = rest.substr(0, rest.find('/'));
    rest.remove_prefix(word.size());
    return word;
  };
  Path path{.start = parse_start(take_word(), text), .written = text};
  path.tokens.reserve(std::ranges::count(rest, '/'));
  while (!rest.empty()) {
    rest.remove_prefix(1);
    path.tokens.emplace_back(unescape(take_word()));
  }
  if (path.start == Start::Containers && (path.tokens.empty() || !path.tokens.front().is_filter())) {
    throw Error(Code::InvalidPath, text.where(), "$containers must be followed by * or field=value",
                "write $containers/* for every container, or $containers/name=app for one");
  }
  return path;
}

std::vector<Path> Path::parse_all(const yaml::Node& paths, std::string_view field) {
  if (!paths.is_list()) return {parse(paths)};
  if (paths.items().empty()) {
    throw Error(Code::InvalidPath, paths.where(), fmt::format("{} is an empty list", field),
                fmt::format("name at least one path, or remove {}", field));
  }
  std::vector<Path> parsed;
  for (const yaml::Node& text : paths.items()) parsed.push_back(parse(text));
  return parsed;
}

std::string to_pointer(std::span<const yaml::Step> trail) {
  std::string text;
  for (const yaml::Step& step : trail) {
    text += '/';
    if (step.in_list) text += std::to_string(step.index);
    for (const char c : step.key) c == '~' ? text += "~0" : c == '/' ? text += "~1" : text += c;
  }
  return text;
}

bool may_hold(const Node& value, const Token& next, bool was_named, std::span<const Step> trail, const Node& resource) {
  if (!value.is_string() || value.text().empty()) return false;
  const bool is_base64 = trail.size() == 2 && trail[0].key == "data" && resource["kind"].text() == "Secret";
  if (is_base64) return was_named;
  const bool names_element = next.is_filter() || next.text() == "-" || next.position(value.size).has_value();
  if (names_element) return holds_collection(value);
  const std::string_view text = value.text();
  if (text.find(next.text()) == std::string_view::npos) return false;
  const bool may_be_settings = text.find('\n') < text.size() - 1 || text.starts_with(next.text() + "=");
  return (was_named && may_be_settings) || holds_collection(value);
}

std::vector<Place> Path::pods_for(const Node& resource, std::span<const Step> here, Footprint* footprint) const {
  std::vector<Place> pods = find_pods(resource, start, pod_templates.get(), footprint);
  const auto own = std::ranges::find_if(pods, [&](const Place& pod) {
    return passes_like(here, pod) &&
           std::ranges::equal(here.first(pod.trail.size()), pod.trail, {}, &Step::index, &Step::index);
  });
  if (pods.size() > 1 && own != pods.end()) pods = {*own};
  return pods;
}

Found Path::search(const Node& resource, const Place& here, Footprint* footprint) const {
  Finder finder(resource, tokens, footprint);
  if (start == Start::Here) {
    finder.search_from(here.trail, here.node);
  } else if (start == Start::Root) {
    finder.search_from({}, resource);
  } else {
    for (const Place& pod : pods_for(resource, here.trail, footprint))
      start == Start::Pod ? finder.search_from(pod.trail, pod.node) : finder.search_containers(pod);
  }
  return finder.take();
}

std::vector<Place> Path::find_all(const Node& resource, const Place& here, Footprint* footprint) const {
  Found found = search(resource, here, footprint);
  if (found.string_in_the_way) throw leads_into_string(*found.string_in_the_way);
  return std::move(found.places);
}

Error Path::leads_into_string(std::span<const Step> trail) const {
  return {Code::CannotApply, written.where(),
          fmt::format("{} leads into {}, which is a string", text(), to_pointer(trail)),
          fmt::format("to reach YAML or JSON in it, give the entry `at: {}`, and start its other paths there",
                      to_pointer(trail))};
}

Relation Path::relate(std::span<const Step> trail, const Node& resource, std::size_t here) const {
  Follower follower(trail, resource);
  for (std::size_t i = 0; start == Start::Here && i < here; ++i)
    follower.expect([](const Step& /*step*/, const Node& /*parent*/) { return true; });
  if (!starts_in_pod()) return relate_from(*this, {}, follower);
  for (const Place& pod : find_pods(resource, start, pod_templates.get())) {
    if (const Relation relation = relate_from(*this, pod.trail, follower); relation != Relation::Apart) return relation;
  }
  return Relation::Apart;
}

Node follow(const Node& parent, const Step& step) {
  if (!step.in_list) return parent[step.key];
  const std::span<const Node> items = parent.items();
  const Node same_place = step.index < items.size() ? items[step.index] : Node();
  if (step.keys.empty()) return same_place;
  const std::string_view wanted = step.element[step.keys.front()].text();
  const auto has_key = [&](const Node& item) { return item.is_map() && item[step.keys.front()].text() == wanted; };
  if (has_key(same_place)) return same_place;
  const auto found = std::ranges::find_if(items, has_key);
  return found != items.end() ? *found : Node();
}

std::optional<Place> Path::first_difference(const yaml::Node& before, const yaml::Node& after) const {
  const std::vector<Place> old_places = find(before);
  const std::vector<Place> new_places = find(after);
  std::optional<Place> written_place = first_unmatched(new_places, old_places);
  return written_place ? written_place : first_unmatched(old_places, new_places);
}

}  // namespace patchset::path
