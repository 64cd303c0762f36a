// Paths are JSON pointers (RFC 6901) that may also have `*`, `field=value`, `field!=value`, `$root`, `$pod` and
// `$containers`.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/core/path/footprint.hpp"
#include "patchset/core/path/token.hpp"
#include "patchset/core/yaml/change.hpp"

namespace patchset::path {

/// Holds a value and the way to it from the top of its resource. Elements that have a `name` go by it in the trail.
struct Place {
  yaml::Trail trail{};
  yaml::Node node{};
};

struct Found {
  std::vector<Place> places{};
  std::optional<yaml::Trail> string_in_the_way{};
};

enum class Start {
  Here,  ///< The path starts where the patch is applied: at the resource, unless the patch has `at`.
  Root,
  Pod,
  Containers,
};

/// Says where a trail ends, seen from the places that a path stands for.
enum class Relation { Apart, Above, At, Under };

struct PodTemplate;
using PodTemplates = std::vector<PodTemplate>;

struct Path {
  Start start = Start::Here;
  std::vector<Token> tokens{};  ///< These follow the start.
  yaml::Node written{};
  std::shared_ptr<const PodTemplates> pod_templates{};  ///< If this is null, only the built-in places of pods count.

  /// Throws Error at `text`.
  [[nodiscard]] static Path parse(const yaml::Node& text);
  /// Reads one path, or a list of at least one. `field` names it in errors.
  [[nodiscard]] static std::vector<Path> parse_all(const yaml::Node& paths, std::string_view field);

  [[nodiscard]] std::string_view text() const { return written.text(); }
  [[nodiscard]] bool starts_in_pod() const { return start == Start::Pod || start == Start::Containers; }

  /// Gives the pods in which a path that `starts_in_pod` starts: the one that `here` lies in, or else all of them.
  [[nodiscard]] std::vector<Place> pods_for(const yaml::Node& resource, std::span<const yaml::Step> here,
                                            Footprint* footprint = nullptr) const;

  /// Gives all the places that exist, nulls among them, in the document's order; a pod's init containers come first.
  [[nodiscard]] std::vector<Place> find(const yaml::Node& resource) const { return find(resource, {{}, resource}); }
  [[nodiscard]] std::vector<Place> find(const yaml::Node& resource, const Place& here) const {
    return search(resource, here).places;
  }
  /// Gives what `find` does, and the first string on the way that may hold more of them.
  [[nodiscard]] Found search(const yaml::Node& resource, const Place& here, Footprint* footprint = nullptr) const;
  /// Gives what `find` does, for a caller that acts on their absence. Throws Error if a string may hold one.
  [[nodiscard]] std::vector<Place> find_all(const yaml::Node& resource, const Place& here,
                                            Footprint* footprint = nullptr) const;
  /// Makes the error for a path that leads into the string at the end of `trail`.
  [[nodiscard]] Error leads_into_string(std::span<const yaml::Step> trail) const;

  /// Judges a trail in `resource`, whose end need not exist. Its first `here` steps lead to where Start::Here is.
  [[nodiscard]] Relation relate(std::span<const yaml::Step> trail, const yaml::Node& resource,
                                std::size_t here = 0) const;

  /// Finds a place whose value differs between two versions of a resource, or that only one of them has, however that
  /// came about: a parent was added, replaced or removed, or an element renamed. Named elements that only moved do not
  /// count.
  [[nodiscard]] std::optional<Place> first_difference(const yaml::Node& before, const yaml::Node& after) const;
};

/// Tells whether `value`, at the end of `trail` in `resource`, is a string that may have what `next` names inside it.
/// It must hold YAML or JSON for that. Unless a wildcard led to it, several lines or `key=value` will do too.
[[nodiscard]] bool may_hold(const yaml::Node& value, const Token& next, bool was_named,
                            std::span<const yaml::Step> trail, const yaml::Node& resource);

/// Gives the child that a step names in another version of its parent, or in a merge patch for it: an element is found
/// by its first key, else by its index. It is Absent if there is none.
[[nodiscard]] yaml::Node follow(const yaml::Node& parent, const yaml::Step& step);

[[nodiscard]] std::string to_pointer(std::span<const yaml::Step> trail);

/// Holds an entry of `podTemplates`, which says where a kind keeps its pods.
struct PodTemplate {
  std::optional<std::string_view> group{};  ///< If this is empty, the kind may be of any group.
  std::string_view kind{};
  std::vector<Path> paths{};
  bool is_from_library = false;  ///< It adds to the built-in places of its kind, which a PatchSet's own entry replaces.
  yaml::Node written{};
};

}  // namespace patchset::path
