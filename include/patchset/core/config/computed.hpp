// Works out the parts of a Fragment, other than its patches, that are made of its parameters: defaults, `target` and
// `at`.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "patchset/core/config/fragment.hpp"
#include "patchset/core/patch/value.hpp"

namespace patchset::config {

/// Gives the parameters whose default `is_computed`, each after those that it is made of. Throws Error for a cycle.
[[nodiscard]] std::vector<const DeclaredParameter*> order_computed_defaults(
    std::span<const DeclaredParameter> parameters);

/// Gives an entry of a Fragment as far as it is known without arguments. Its `target` lacks the fields that are values,
/// and its `at` has each parameter's default, or else `*`. Throws Error for a value that cannot stand there.
[[nodiscard]] yaml::Node without_arguments(const yaml::Node& entry, std::span<const DeclaredParameter> parameters,
                                           yaml::Arena& arena);

/// Gives nothing unless a field of `target` is a value. Such a field matches only its own text, and the selector's
/// `written` has it as a pattern that does the same. Throws Error.
[[nodiscard]] std::optional<match::Selector> bind_target(const yaml::Node& target, const patch::Arguments& arguments,
                                                         yaml::Arena& arena);

/// Gives nothing unless a path of `at` is a value. An argument stays within one token of it. Throws Error.
[[nodiscard]] std::optional<std::vector<path::Path>> bind_at(const yaml::Node& at, const patch::Arguments& arguments,
                                                             yaml::Arena& arena);

}  // namespace patchset::config
