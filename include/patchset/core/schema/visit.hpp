// Sets a value of a patched resource beside what it was, and finds the place in a patch that answers for it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "patchset/core/schema/type.hpp"
#include "patchset/core/yaml/change.hpp"
#include "patchset/core/yaml/node.hpp"
#include "patchset/core/yaml/origin.hpp"

namespace patchset::schema {

/// Remembers what a resource's first and last trees do not show. It holds places only, so the trees in between may be
/// freed, and nothing at all for a value that was simply set. Its answers are good for `where()` alone, and are Absent
/// if it knows none.
class History {
 public:
  /// Takes the changes of one patch, with their causes.
  void add(std::span<const yaml::Change> changes);
  /// Takes what later patches did.
  void append(History later);

  /// Gives the part of a patch that last removed any child of this collection.
  [[nodiscard]] yaml::Node remover(const yaml::Node& collection) const;
  /// Gives the part of a patch that last removed this key, or made it null.
  [[nodiscard]] yaml::Node remover(const yaml::Node& map, std::string_view key) const;

  /// Gives the part of a patch that moved, copied or made this value, whose own origin lies elsewhere.
  [[nodiscard]] yaml::Node carrier(const yaml::Node& value) const;

 private:
  struct Facts {
    std::map<yaml::Origin, yaml::Node> child_removers;
    std::map<std::pair<yaml::Origin, std::string_view>, yaml::Node> key_removers;
    std::map<yaml::Origin, yaml::Node> carriers;
  };
  Facts& facts();

  std::unique_ptr<Facts> facts_;  ///< Most resources have none.
};

/// A visit links a value under inspection to those that hold it.
struct Visit {
  const Visit* parent = nullptr;
  const Type* type = nullptr;
  yaml::Node key{};  ///< This is Absent for a list's element and for the resource.
  yaml::Node value{};
  std::size_t index = 0;
  yaml::Node old{};  ///< This is `value` as the resource came with it, or Absent if a patch wrote it.
  bool is_new_key = false;

  [[nodiscard]] bool written() const { return !old.exists(); }
  [[nodiscard]] bool touched() const { return value.is_set() && (written() || !yaml::shared(old, value)); }
};

/// `old` is what the resource had under the same key, or paired with that element. The result has no type.
[[nodiscard]] Visit visit_child(const Visit& parent, const yaml::MapEntry& now, const yaml::MapEntry& old,
                                std::size_t index = 0);

/// Gives the children that patches wrote or changed, in order, without their types.
[[nodiscard]] std::vector<Visit> touched_children(const Visit& visit);

/// Makes a string that has no place in any file.
[[nodiscard]] yaml::Node made_up_string(std::string_view name);

/// Gives the path of the value, or of its `field`, as people write it. With `hides_values`, elements go by index and
/// not by key.
[[nodiscard]] std::string path_of(const Visit& visit, bool hides_values, std::string_view field = {});

/// Gives the keys on the way to the value and then `fault`, for `Diagnostic::gist`.
[[nodiscard]] std::string gist_of(const Visit& visit, std::string_view fault);

/// Gives a path for `Finding::fault`. An element goes by its first key, and all those without a key look alike.
[[nodiscard]] std::string lasting_path_of(const Visit& visit, std::string_view field = {});

/// Finds the part of a patch that a finding should point at.
class Blame {
 public:
  explicit Blame(const History& history) : history_(history) {}

  [[nodiscard]] const History& history() const { return history_; }

  /// These two are for a value that a patch wrote.
  [[nodiscard]] Location value_place(const Visit& visit) const;
  [[nodiscard]] Location key_place(const Visit& visit) const;

  /// Gives nothing when patches have only removed things there.
  [[nodiscard]] std::optional<Location> first_written_place(const Visit& visit) const;

  /// Finds what wrote, changed or removed the value, or made its map without it. Gives nothing if it is as it came.
  [[nodiscard]] std::optional<Location> cause(const Visit& visit) const;

 private:
  [[nodiscard]] yaml::Node carrier_of(const Visit& visit) const;
  [[nodiscard]] std::optional<Location> cause_of_absence(const Visit& visit) const;

  const History& history_;
};

}  // namespace patchset::schema
