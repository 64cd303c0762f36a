// Reads and computes the values `$param`, `$from`, `$join` and `$replace`, and limits how much they may grow a
// resource.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "patchset/core/path/path.hpp"
#include "patchset/core/yaml/arena.hpp"

namespace re2 {
class RE2;
}  // namespace re2

namespace patchset::patch {

/// `$param`, `$from`, `$join` and `$replace` are read in a Fragment, in an entry with `at` and in a `patch` that is
/// written as YAML. They are data anywhere else.
enum class Values : bool { AreData, AreRead };

/// Arguments go by the names of their parameters, and include the defaults. One that is null or missing is left out.
using Arguments = std::map<std::string_view, yaml::Node>;

/// A value is a part of a patch. All that is known without the resource is one Literal, so nothing looks into it again.
struct Value {
  enum class Form : std::uint8_t { Literal, Map, List, Param, From, Join, Replace };
  Form form = Form::Literal;
  yaml::Node node{};  ///< This is the value as written. A Literal's is Absent where it is left out.
  /// A Map, List or Join has one for each child. A From has its default, if any, and a Replace has `pattern` and
  /// then `with` or `expand`.
  std::vector<Value> parts{};
  std::shared_ptr<const path::Path> path{};   ///< Only a From has one.
  std::shared_ptr<const re2::RE2> pattern{};  ///< A Replace has one once its text is known.

  [[nodiscard]] bool is_literal() const { return form == Form::Literal; }
  /// Tells whether it is a Replace with `expand`, whose text refers to the pattern's groups.
  [[nodiscard]] bool expands() const { return form == Form::Replace && node["$replace"]["expand"].exists(); }
};

/// Tells whether `node` is a map with one of the four keys.
[[nodiscard]] bool is_expression(const yaml::Node& node);

/// Throws Error for a value that is wrong whatever it is applied to.
[[nodiscard]] Value read_value(const yaml::Node& written, Values values, yaml::Arena& arena);

/// Gives the NAME of each `{$param: NAME}` on or below `written`.
[[nodiscard]] std::vector<yaml::Node> parameters_in(const yaml::Node& written);

/// Gives `value` with each `$param` replaced. Throws Error for an argument that does not fit a `$join` or `$replace`.
[[nodiscard]] Value bind(const Value& value, const Arguments& arguments, yaml::Arena& arena);

/// Replaces each `$param` in an argument that a fragment gives to another, or in whatever else `what` names. Gives
/// Absent if all of it is left out. Throws Error for a `$from` or `$replace`, which have no resource to look at here.
[[nodiscard]] yaml::Node bind_argument(const yaml::Node& written, const Arguments& arguments, yaml::Arena& arena,
                                       std::string_view what = "an argument");

/// Has the path of each `$from` find pods by these too.
void set_pod_templates(Value& value, const std::shared_ptr<const path::PodTemplates>& declared);

/// Warns of each `with` that seems to mean a group of its pattern. What arguments would add to either is left out.
void check_literal_groups(const Value& value, Diagnostics& diagnostics);

/// Throws Error if the argument holds a merge patch's directive.
void check_argument(const yaml::Node& argument);

/// Builds a Map, List or Join from a node for each of its parts. Absent ones are left out. Throws Error.
[[nodiscard]] yaml::Node assemble(const Value& value, std::span<const yaml::Node> parts, yaml::Arena& arena);

/// Throws Error unless `part` of a `$join` or `$replace` is a scalar, or is left out. `owner` names which.
void check_text_part(const yaml::Node& part, std::string_view owner);

/// Throws Error unless `text` is an RE2 pattern.
[[nodiscard]] std::shared_ptr<const re2::RE2> compile_pattern(const yaml::Node& text);

/// Gives data as a merge patch can hold it: without null fields, which would delete.
[[nodiscard]] yaml::Node without_null_fields(const yaml::Node& data, yaml::Arena& arena);

/// So many places in one resource may get the same value before each further one counts as a copy.
inline constexpr std::size_t kFreeRepeats = 1000;

/// Counts what `value` holds. Throws Error at `cause` if it would be nested too deep when written `depth` levels down.
[[nodiscard]] yaml::Extent measure(const yaml::Node& value, std::size_t depth, const yaml::Node& cause);

/// Tells whether a copy is too small to count against the run's limit, so that every resource of a large run may make
/// one.
[[nodiscard]] bool is_small(const yaml::Extent& extent);

}  // namespace patchset::patch
