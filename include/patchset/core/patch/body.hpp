// Reads a patch file into bodies. A body is a merge patch or a JSON patch (RFC 6902), checked once and ready to apply.
#pragma once

#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/core/patch/value.hpp"
#include "patchset/core/path/path.hpp"
#include "patchset/core/yaml/arena.hpp"
#include "patchset/core/yaml/parse.hpp"

namespace patchset::patch {

/// Holds what says where a patch applies, apart from its own text.
struct Aim {
  bool has_target = false;
  bool has_at = false;
  bool in_fragment =
      false;  ///< It is an entry of a `kind: Fragment`, or is written as YAML and so follows those rules.
};

/// Gives the patches in a file, in the order in which they apply: maps that are merge patches, or one list that is a
/// JSON patch. Blank documents are skipped and Lists unpacked. Documents that break a rule are reported and left out.
[[nodiscard]] std::vector<yaml::Node> sort_documents(std::span<const yaml::Document> documents, const Aim& aim,
                                                     Diagnostics& diagnostics);

struct Operation {
  enum class Op { Add, Remove, Replace, Move, Copy, Test };
  Op op = Op::Add;
  path::Path path{};
  path::Path from{};
  Value value{};  ///< YAML 1.1's booleans are resolved in it.
  yaml::Node written{};
};

struct Merge {
  Value patch;
};
using Operations = std::vector<Operation>;

struct Body {
  yaml::Node written{};
  std::variant<Merge, Operations> form{};
  Values values = Values::AreData;
  std::vector<yaml::Node> arguments{};  ///< The body was bound to these.

  [[nodiscard]] bool is_json() const { return std::holds_alternative<Operations>(form); }
};

/// `parsed` comes from `sort_documents`, and its `<<` is read as kustomize reads it.
/// Throws Error for an operation or value that is malformed.
[[nodiscard]] Body load_body(const yaml::Node& parsed, Values values, yaml::Arena& arena);

/// Gives the NAME of each `{$param: NAME}` in it.
[[nodiscard]] std::vector<yaml::Node> parameters_used(const Body& body);

/// Gives `body` with its arguments, which have passed `check_argument`, in place. They keep their origins. Throws
/// Error.
[[nodiscard]] Body bind(const Body& body, const Arguments& arguments, yaml::Arena& arena);

/// Has all of its paths find pods by these too.
void set_pod_templates(Body& body, const std::shared_ptr<const path::PodTemplates>& declared);

/// Warns of each `$1` in the `with` of a `$replace` whose pattern has groups.
void check_literal_groups(const Body& body, Diagnostics& diagnostics);

/// Throws Error if the map `written_options` has an option that is only for the other form of patch.
void check_options(const Body& body, const yaml::Node& written_options);

}  // namespace patchset::patch
