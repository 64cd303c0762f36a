#include "patchset/engine/plan/use.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/text/suggest.hpp"
#include "patchset/core/config/computed.hpp"
#include "patchset/core/patch/value.hpp"
#include "patchset/core/yaml/origin.hpp"

namespace patchset::engine {
namespace {

using yaml::Node;

const config::DeclaredParameter& find_parameter(const Fragment& fragment, const Node& name) {
  std::vector<std::string_view> names;
  for (const config::DeclaredParameter& parameter : fragment.parameters) {
    if (parameter.name.text() == name.text()) return parameter;
    names.push_back(parameter.name.text());
  }
  throw Error(Code::InvalidArgument, name.where(),
              fmt::format("the fragment {} has no parameter {}", fragment.name.text(), name.text()),
              names.empty() ? "it takes no arguments" : suggest(name.text(), names, "its parameters are"));
}

void check_value(const Fragment& fragment, const config::DeclaredParameter& parameter, const Node& value,
                 bool is_secret) {
  patch::check_argument(value);
  if (value.is_null() && !parameter.takes_null()) {
    throw Error(Code::InvalidArgument, value.where(),
                fmt::format("the parameter {} of the fragment {} is required, and this is null", parameter.name.text(),
                            fragment.name.text()),
                "give it a value");
  }
  std::vector<Diagnostic> faults = parameter.rules.check(parameter.name.text(), value);
  if (faults.empty()) return;
  Diagnostic& fault = faults.front();
  if (is_secret) {
    fault.message = fmt::format("the argument {} does not fit its parameter", parameter.name.text());
    fault.hint.clear();
    fault.where.excerpt.clear();
  }
  const std::string declared =
      fmt::format("the fragment {} declares it at {}", fragment.name.text(), to_string(parameter.name.where()));
  fault.hint = fault.hint.empty() ? declared : fmt::format("{} ({})", fault.hint, declared);
  throw Error(std::move(fault));
}

Error missing_argument(const Use& use, const config::DeclaredParameter& parameter) {
  const std::string_view fragment = use.fragment->name.text();
  const std::string_view name = parameter.name.text();
  const bool is_opt_in = use.outer == nullptr && !use.written.exists();
  const std::string how =
      is_opt_in ? fmt::format("add the annotation patchset.dev/with.{}: \"{{{}: VALUE}}\"", fragment, name)
                : fmt::format("give it in an entry with `use: {}` and `with: {{{}: VALUE}}`", fragment, name);
  return {Code::InvalidArgument, use.name.where(),
          fmt::format("the parameter {} of the fragment {} is required", name, fragment),
          parameter.description.empty() ? how : fmt::format("{}; it is described as: {}", how, parameter.description)};
}

void check_inclusion(const Inclusion& inclusion, const Fragment& includer, const Fragment& used) {
  const Node& given = inclusion.use.with;
  if (patch::is_expression(given)) return;
  yaml::Arena scratch;
  for (const auto& [name, value] : given.entries()) {
    const config::DeclaredParameter& parameter = find_parameter(used, name);
    const bool is_literal = patch::read_value(value, patch::Values::AreRead, scratch).is_literal();
    if (is_literal) check_value(used, parameter, parameter.with_inner_defaults(value, scratch), false);
  }
  const Use outer{.fragment = &includer};
  for (const config::DeclaredParameter& parameter : used.parameters) {
    if (!parameter.default_value.exists() && !given[parameter.name.text()].exists())
      throw missing_argument({.fragment = &used, .outer = &outer, .name = inclusion.use.name}, parameter);
  }
}

/// Gives the arguments in the map `given`, with defaults for the rest. `budget` counts what computed defaults copy.
/// Throws Error at the one that is wrong.
patch::Arguments complete_arguments(const Use& use, const Node& given, yaml::Arena& arena, yaml::Arena& budget) {
  patch::Arguments arguments;
  for (const auto& [name, value] : given.entries()) {
    const config::DeclaredParameter& parameter = find_parameter(*use.fragment, name);
    const Node whole = parameter.with_inner_defaults(value, arena);
    check_value(*use.fragment, parameter, whole, use.is_secret);
    arguments[name.text()] = whole;
  }
  for (const config::DeclaredParameter& parameter : use.fragment->parameters) {
    const bool took_default = arguments.try_emplace(parameter.name.text(), parameter.default_value).second;
    if (took_default && !parameter.default_value.exists()) throw missing_argument(use, parameter);
  }
  for (const config::DeclaredParameter* parameter : config::order_computed_defaults(use.fragment->parameters)) {
    if (given[parameter->name.text()].exists()) continue;
    const Node& written = parameter->default_value;
    const Node value = patch::bind_argument(written, arguments, arena);
    budget.charge_expansion(patch::measure(value, 0, written), written);
    const Node whole = value.exists() ? parameter->with_inner_defaults(value, arena)
                                      : yaml::in_place_of(written, {.kind = yaml::Kind::Null});
    check_value(*use.fragment, *parameter, whole, use.is_secret);
    arguments[parameter->name.text()] = whole;
  }
  return arguments;
}

using BoundsList = std::vector<const match::Bounds*>;

BoundsList joined(BoundsList bounds, const BoundsList& more) {
  for (const match::Bounds* each : more) {
    if (std::ranges::find(bounds, each) == bounds.end()) bounds.push_back(each);
  }
  return bounds;
}

class Unfolder {
 public:
  /// `asking` is the entry with `use`, or for an opt-in the entry that loads the fragment.
  Unfolder(const FragmentLibrary& library, const config::Entry& asking, yaml::Arena& arena)
      : library_(library), asking_(asking), arena_(arena) {}

  void enter(Use entered, const Node& given, const BoundsList& bounds, std::size_t depth) {
    Use& use = unfolded_.uses.emplace_back(std::move(entered));
    check_limits(depth);
    use.arguments = complete_arguments(use, given, arena_, passed_on_);
    for (const Fragment::Part& part : use.fragment->parts) {
      if (const Patch* patch = std::get_if<Patch>(&part)) {
        add_patch(*patch, use, bounds);
      } else {
        include(std::get<Inclusion>(part), use, bounds, depth);
      }
    }
    check_limits(depth);
  }

  [[nodiscard]] UnfoldedUse finish() && { return std::move(unfolded_); }

 private:
  void add_patch(const Patch& patch, const Use& use, const BoundsList& bounds) {
    if (patch.creates && asking_.mode) {
      throw Error(Code::InvalidConfig, asking_.written["mode"].where(),
                  fmt::format("mode does not go with the {}, which creates a resource at {}", use.label(),
                              to_string(patch.document.where())),
                  "remove the mode, or keep that fragment apart from those that have one");
    }
    Patch& bound = unfolded_.patches.emplace_back(patch);
    if (asking_.options.if_exists) bound.options.if_exists = asking_.options.if_exists;
    if (!use.arguments.empty()) bound.body = patch::bind(patch.body, use.arguments, arena_);
    if (auto target = config::bind_target(patch.declared["target"], use.arguments, arena_))
      bound.selector = std::move(*target);
    if (auto at = config::bind_at(patch.declared["at"], use.arguments, arena_)) {
      for (std::size_t i = 0; i < at->size(); ++i) (*at)[i].pod_templates = patch.options.at[i].pod_templates;
      bound.options.at = std::move(*at);
    }
    bound.bounds = joined(bounds, patch.bounds);
    bound.via = &use;
    bound.has_mode = asking_.mode.has_value();
  }

  void include(const Inclusion& inclusion, const Use& outer, const BoundsList& bounds, std::size_t depth) {
    const Fragment* fragment = library_.find(inclusion.use.name.text());
    if (fragment == nullptr) throw unknown_fragment(inclusion.use.name, library_);
    const Node given = patch::bind_argument(inclusion.use.with, outer.arguments, arena_);
    if (given.is_set() && !given.is_map()) {
      throw Error(Code::InvalidArgument, given.where(), fmt::format("with must be a map, not {}", describe(given.kind)),
                  "write it like {name: value}");
    }
    // An argument that is passed on twice over doubles at each step.
    passed_on_.charge_expansion(patch::measure(given, 0, inclusion.use.name), inclusion.use.name);
    Use use{.fragment = fragment,
            .outer = &outer,
            .name = inclusion.use.name,
            .written = inclusion.written,
            .target = inclusion.target ? &*inclusion.target : nullptr,
            .is_secret = outer.is_secret};
    if (auto target = config::bind_target(inclusion.written["target"], outer.arguments, arena_)) {
      use.bound_target = std::make_shared<const match::Selector>(std::move(*target));
      use.target = use.bound_target.get();
    }
    enter(std::move(use), given, joined(bounds, inclusion.bounds), depth + 1);
  }

  void check_limits(std::size_t depth) const {
    const bool too_many = unfolded_.uses.size() + unfolded_.patches.size() > kMaxUnfolded;
    if (!too_many && depth <= kMaxUseDepth) return;
    const Use& outermost = unfolded_.uses.front();
    throw Error(
        Code::Limit, outermost.name.where(),
        too_many ? fmt::format("the {} unfolds into more than the limit of 10,000 patches and uses", outermost.label())
                 : fmt::format("the {} nests uses deeper than the limit of {}", outermost.label(), kMaxUseDepth),
        "look for fragments that use others many times over");
  }

  const FragmentLibrary& library_;
  const config::Entry& asking_;
  yaml::Arena& arena_;
  yaml::Arena passed_on_;
  UnfoldedUse unfolded_;
};

}  // namespace

void check_inclusions(const FragmentLibrary& library, Diagnostics& diagnostics) {
  for (const auto& named : library.all()) {
    for (const Fragment::Part& part : named.second.parts) {
      const Inclusion* inclusion = std::get_if<Inclusion>(&part);
      const Fragment* used = inclusion != nullptr ? library.find(inclusion->use.name.text()) : nullptr;
      if (used != nullptr) diagnostics.attempt([&] { check_inclusion(*inclusion, named.second, *used); });
    }
  }
}

UnfoldedUse unfold(const UseRequest& request, const FragmentLibrary& library, const config::PatchSet& patch_set,
                   yaml::Arena& arena) {
  Use use{.fragment = &request.fragment, .name = request.use.name, .is_secret = request.is_secret};
  BoundsList bounds;
  if (request.entry != nullptr) {
    use.written = request.entry->written;
    use.target = request.entry->target ? &*request.entry->target : nullptr;
    bounds = bounds_of(*request.entry, patch_set);
  }
  Unfolder unfolder(library, request.entry != nullptr ? *request.entry : *request.fragment.entry, arena);
  unfolder.enter(std::move(use), request.use.with, bounds, 1);
  return std::move(unfolder).finish();
}

std::string Use::label() const { return fmt::format("fragment {}", fragment->name.text()); }

bool comes_from_opt_in(const Patch& patch) {
  const Use* use = patch.via;
  while (use != nullptr && use->outer != nullptr) use = use->outer;
  return use != nullptr && !use->written.exists();
}

bool sees_everything(const Patch& patch) {
  for (const Use* use = patch.via; use != nullptr; use = use->outer) {
    if (use->target != nullptr) return false;
  }
  return true;
}

Error unknown_fragment(const yaml::Node& name, const FragmentLibrary& library) {
  return {Code::UnknownFragment, name.where(), fmt::format("there is no fragment named {}", name.text()),
          library.all().empty() ? "load it with an entry of `fragments`"
                                : suggest(name.text(), library.names(), "the fragments are")};
}

Diagnostic deprecation(const Fragment& fragment, const yaml::Node& asked_for) {
  return {Severity::Warning, Code::Deprecated, asked_for.where(),
          fmt::format("the fragment {} is deprecated: {}", fragment.name.text(), fragment.deprecated)};
}

Diagnostic with_chain(Diagnostic diagnostic, const Patch& patch) {
  if (patch.via == nullptr) return diagnostic;
  std::vector<std::string> links;
  for (const Use* use = patch.via; use != nullptr; use = use->outer) {
    const std::string place = use->name.exists() ? "at " + to_string(use->name.where()) : "by patchset.dev/use";
    links.push_back(fmt::format("{}, used {}", use->label(), place));
  }
  std::string chain =
      fmt::format("the patch at {} is in {}", to_string(patch.document.where()), fmt::join(links, " in "));
  for (const auto& [name, value] : patch.via->arguments) {
    const auto is_this = [&value = value](const yaml::Node& bound) { return same_origin(bound, value); };
    if (std::ranges::any_of(patch.body.arguments, is_this))
      chain += fmt::format("; {} is from {}", name, to_string(value.where()));
  }
  diagnostic.hint = diagnostic.hint.empty() ? chain : fmt::format("{} ({})", diagnostic.hint, chain);
  return diagnostic;
}

bool UseScope::in_scope(const Use& use, const krm::Resource& resource) {
  if (use.outer == nullptr) return true;
  if (const auto known = in_scope_.find(&use); known != in_scope_.end()) return known->second;
  const bool inside = in_scope(*use.outer, resource) && (use.target == nullptr || use.target->matches(resource));
  return in_scope_[&use] = inside;
}

void UseScope::enter(const Use& innermost) {
  for (const Use* use = &innermost; use != nullptr; use = use->outer) in_scope_[use] = true;
}

bool UseScope::selects(const Patch& patch, const krm::Resource& resource) {
  return (patch.via == nullptr || in_scope(*patch.via, resource)) && patch.selector.matches(resource) &&
         patch.has_place_in(resource.root);
}

}  // namespace patchset::engine
