#include "patchset/engine/plan/misfit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/text/suggest.hpp"

namespace patchset::engine {
namespace {

/// Calls `visit` with each patch of the fragment and of those that it uses. It also gets the target of the nearest use
/// on the way that has one, or null.
template <typename Visit>
void for_each_patch(const Fragment& fragment, const FragmentLibrary& library, Visit visit) {
  std::set<std::pair<const Fragment*, const match::Selector*>> seen;
  const auto enter = [&](const auto& self, const Fragment& entered, const match::Selector* outer) -> void {
    if (!seen.emplace(&entered, outer).second) return;
    for (const Fragment::Part& part : entered.parts) {
      if (const Patch* patch = std::get_if<Patch>(&part)) {
        visit(*patch, outer);
        continue;
      }
      const auto& inclusion = std::get<Inclusion>(part);
      if (const Fragment* used = library.find(inclusion.use.name.text()))
        self(self, *used, inclusion.target ? &*inclusion.target : outer);
    }
  };
  enter(enter, fragment, nullptr);
}

bool may_fit(const Fragment& fragment, const FragmentLibrary& library, const krm::Resource& resource) {
  bool fits = false;
  for_each_patch(fragment, library, [&](const Patch& patch, const match::Selector* outer) {
    fits = fits || (patch.selector.matches(resource) && (outer == nullptr || outer->matches(resource)) &&
                    patch.has_place_in(resource.root));
  });
  return fits;
}

/// Spells a field of a target that is made of arguments, with `<NAME>` for each parameter.
std::string spell_field(const yaml::Node& value) {
  if (value["$param"].exists()) return fmt::format("<{}>", value["$param"].text());
  std::string text(value.text());
  for (const yaml::Node& part : value["$join"].items()) text += spell_field(part);
  return text;
}

std::string kind_of(const match::Selector& selector) {
  const bool is_target = selector.form == match::Selector::Form::Target;
  return is_target ? spell_field(selector.written["kind"]) : std::string(selector.identity.kind.text());
}

/// Lists what a selector asks for apart from the kind.
std::vector<std::string> conditions_of(const match::Selector& selector) {
  std::vector<std::string> conditions;
  const auto add = [&](std::string_view lead, std::string_view value) {
    if (!value.empty() && value != "*") conditions.push_back(fmt::format("{}{}", lead, value));
  };
  if (selector.form != match::Selector::Form::Target) {
    add("", selector.identity.group.text());
    add("named ", selector.identity.name.text());
    return conditions;
  }
  add("", spell_field(selector.written["group"]));
  add("version ", spell_field(selector.written["version"]));
  add("named ", spell_field(selector.written["name"]));
  add("in ", spell_field(selector.written["namespace"]));
  add("with the labels ", spell_field(selector.written["labelSelector"]));
  add("with the annotations ", spell_field(selector.written["annotationSelector"]));
  return conditions;
}

std::string describe_by_place(const std::vector<path::Path>& at) {
  if (at.empty()) return "any resource";
  if (std::ranges::all_of(at, &path::Path::starts_in_pod)) return "any workload";
  std::vector<std::string_view> places(at.size());
  std::ranges::transform(at, places.begin(), &path::Path::text);
  return fmt::format("any resource that has {}", fmt::join(places, " or "));
}

std::string describe_selection(const Patch& patch, const match::Selector* outer) {
  std::string kind = kind_of(patch.selector);
  std::vector<std::string> conditions = conditions_of(patch.selector);
  if (outer != nullptr) {
    if (!kind_of(*outer).empty()) kind = kind_of(*outer);
    for (std::string& each : conditions_of(*outer)) {
      if (std::ranges::find(conditions, each) == conditions.end()) conditions.push_back(std::move(each));
    }
  }
  const bool is_any_kind = kind.empty() || kind == "*";
  // Not every resource of the kind has an element that is named, such as a port.
  if (const std::string at = spell_field(patch.declared["at"]); !is_any_kind && at.find('=') != std::string::npos)
    conditions.push_back("that has " + at);
  const std::string what = is_any_kind ? describe_by_place(patch.options.at) : kind;
  return conditions.empty() ? what : fmt::format("{} ({})", what, fmt::join(conditions, ", "));
}

/// A fragment in the short form is for one apiVersion, which may be all that differs.
std::string describe_mismatch(const Fragment& fragment, const krm::Resource& resource) {
  const yaml::Node& document = std::get<Patch>(fragment.parts.front()).document;
  return fmt::format("{} {}, not {} {}", document["apiVersion"].text(), document["kind"].text(),
                     resource.id.api_version, resource.id.kind);
}

}  // namespace

std::vector<std::string> fits_of(const Fragment& fragment, const FragmentLibrary& library) {
  std::vector<std::string> fits;
  std::set<std::string> listed;
  for_each_patch(fragment, library, [&](const Patch& patch, const match::Selector* outer) {
    if (std::string fit = describe_selection(patch, outer); listed.insert(fit).second) fits.push_back(std::move(fit));
  });
  return fits;
}

std::vector<std::string> kinds_created_by(const Fragment& fragment, const FragmentLibrary& library) {
  std::vector<std::string> kinds;
  for_each_patch(fragment, library, [&](const Patch& patch, const match::Selector* /*outer*/) {
    if (!patch.creates) return;
    const krm::Identity id = krm::Identity::of(patch.document);
    std::string kind(id.kind.empty() ? "any kind" : id.kind);
    if (id.api_version.empty() && !id.kind.empty()) kind += " (any group)";
    if (!id.group().empty()) kind += fmt::format(" ({})", id.group());
    if (std::ranges::find(kinds, kind) == kinds.end()) kinds.push_back(std::move(kind));
  });
  return kinds;
}

bool creates_anything(const FragmentLibrary& library) {
  const auto creates = [](const Fragment::Part& part) {
    return std::holds_alternative<Patch>(part) && std::get<Patch>(part).creates;
  };
  return std::ranges::any_of(library.all(),
                             [&](const auto& named) { return std::ranges::any_of(named.second.parts, creates); });
}

std::string describe_fit(const Fragment& fragment, const FragmentLibrary& library) {
  constexpr std::size_t kMostShown = 4;
  std::vector<std::string> fits = fits_of(fragment, library);
  if (fits.size() > kMostShown) {
    fits.resize(kMostShown);
    fits.emplace_back("more");
  }
  return fmt::to_string(fmt::join(fits, " or "));
}

const std::string& Misfits::hint_for(std::string_view name, const krm::Resource& resource) {
  constexpr std::size_t kMostHints = 50;
  const auto [known, is_new] =
      hints_.try_emplace(fmt::format("{} {} {}", name, resource.id.api_version, resource.id.kind));
  std::string& hint = known->second;
  if (!is_new || hints_.size() > kMostHints) return hint;

  std::vector<std::string_view> suitable;
  for (const auto& [each, fragment] : library_.all()) {
    if (each != name && may_fit(fragment, library_, resource)) suitable.push_back(each);
  }
  hint = suggest(name, suitable, "the fragments that fit are");
  if (library_.find(name) != nullptr || !nearest(name, suitable).empty()) return hint;
  const std::vector<std::string_view> all = library_.names();
  if (hint.empty() || !nearest(name, all).empty()) hint = suggest(name, all, "the fragments are");
  return hint;
}

Error Misfits::unknown(std::string_view name, const krm::Resource& resource, const yaml::Node& annotation) {
  return {Code::UnknownFragment, annotation.where(), fmt::format("there is no fragment named {}", name),
          hint_for(name, resource)};
}

Error Misfits::does_not_fit(const Fragment& fragment, const krm::Resource& resource, const yaml::Node& annotation) {
  const std::string& hint = hint_for(fragment.name.text(), resource);
  const bool is_one_patch = fragment.is_short && fragment.parts.size() == 1;
  return {Code::FragmentMisfit, annotation.where(),
          fmt::format("the fragment {} does not fit: it is for {}", fragment.name.text(),
                      is_one_patch ? describe_mismatch(fragment, resource) : describe_fit(fragment, library_)),
          hint.empty() ? "remove the name from patchset.dev/use" : hint};
}

}  // namespace patchset::engine
