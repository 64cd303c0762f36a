#include "plan_file.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "fragment_text.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/core/config/section.hpp"
#include "patchset/core/yaml/spell.hpp"
#include "patchset/engine/record/address.hpp"

namespace patchset::commands::migrate {
namespace {

using yaml::Node;

constexpr std::string_view kPlanHead =
    R"(# These are the fragments that `patchset migrate --share` would write, the best first.
# Change any name, description or parameter's name, and delete the fragments and users that you do not want.
# Then run the same command again, with --from-plan in the place of --plan.
)";
constexpr const char* kPlanAgain = "delete this plan, and run the same command with --plan";

/// The id depends on what the fragment says, and on none of its names.
std::string id_of(const Draft& draft) {
  std::string text = draft.known != nullptr ? draft.name : "";
  for (const Member& member : draft.members) {
    for (const auto& [field, value] : member.target.value_or(Target())) text += field + yaml::quoted(value);
    for (const Node& patch : member.patches) text += yaml::canonical_json(patch);
    text += yaml::canonical_json(member.options) + (member.must_match ? "!" : "");
  }
  return record::digest(text);
}

std::string name_of(const PatchListFile& user) {
  const std::string& path = user.is_kustomization() ? user.directory->path : user.file->path;
  return std::filesystem::path(path).lexically_relative(std::filesystem::current_path());
}

std::set<std::string> user_names(const Draft& draft) {
  std::set<std::string> names;
  for (const PatchListFile* user : draft.users()) names.insert(name_of(*user));
  return names;
}

std::string checked_name(const Node& name, const RE2& pattern, const char* rule, std::set<std::string>& taken) {
  std::string text(name.text());
  if (!RE2::FullMatch(text, pattern))
    throw Error(Code::InvalidConfig, name.where(), fmt::format("`{}` cannot be a name here", text), rule);
  if (!taken.insert(text).second)
    throw Error(Code::InvalidConfig, name.where(), fmt::format("the name {} is taken", text), "choose another");
  return text;
}

void rename(Draft& draft, const config::Section& entry, std::set<std::string>& taken) {
  static const RE2 kFragmentName("[a-z0-9]([-a-z0-9.]{0,61}[a-z0-9])?");
  static const RE2 kParameterName(R"([A-Za-z][\w-]*)");
  draft.name = checked_name(entry.required("name"), kFragmentName, "use lower-case letters, digits and `-`", taken);
  draft.description = entry.scalar("description").text();
  draft.description.erase(draft.description.find_last_not_of('\n') + 1);
  if (!entry["parameters"].exists()) return;
  if (entry.list("parameters").size() != draft.parameters.size()) {
    throw Error(Code::InvalidConfig, entry["parameters"].where(),
                fmt::format("the fragment has {}", number_of(draft.parameters.size(), "parameter")),
                "rename each in its place, and add or delete none");
  }
  std::set<std::string> names;
  const std::vector<std::string> proposed = std::exchange(draft.parameters, {});
  for (const Node& name : entry.list("parameters")) {
    const auto place = std::ranges::find(proposed, name.text());
    if (place != proposed.end() && place - proposed.begin() != std::ssize(draft.parameters)) {
      throw Error(Code::InvalidConfig, name.where(), fmt::format("{} was the name of another parameter", name.text()),
                  "the parameters go by their order, so rename each in its place");
    }
    draft.parameters.push_back(checked_name(name, kParameterName, "start with a letter, and use no spaces", names));
  }
}

void keep_listed_users(Draft& draft, const config::Section& entry) {
  if (!entry["users"].exists()) return;
  const std::set<std::string> proposed = user_names(draft);
  std::set<std::string> listed;
  for (const Node& user : entry.list("users")) {
    if (!proposed.contains(*listed.emplace(user.text()).first))
      throw Error(Code::InvalidConfig, user.where(), "this is no user of the fragment, as seen from here", kPlanAgain);
  }
  std::erase_if(draft.uses, [&](const Use& use) { return !listed.contains(name_of(*use.user())); });
}

}  // namespace

std::string plan_text(std::span<const Draft> drafts) {
  std::string text = fmt::format("{}fragments:{}\n", kPlanHead, drafts.empty() ? " []" : "");
  for (const Draft& draft : drafts) {
    std::vector<std::string> parameters;
    for (const std::string& each : draft.parameters) parameters.push_back(scalar_text(each));
    std::string fields = draft.description.empty() ? "description: \"\"\n" : description_field(draft.description);
    fields += fmt::format("parameters: [{}]\nsaves: {}\nusers:\n", fmt::join(parameters, ", "), draft.saves);
    for (const std::string& user : user_names(draft)) fields += "- " + scalar_text(user) + "\n";
    text += fmt::format("- name: {}{}\n{}  id: {}\n", scalar_text(draft.name),
                        draft.known != nullptr ? "  # The library has it already." : "", indented(fields, 2),
                        yaml::quoted(id_of(draft)));
  }
  return text;
}

std::vector<Draft> follow_plan(const kustomize::File& plan, std::span<const Draft> drafts,
                               std::set<std::string> taken) {
  static constexpr std::array<std::string_view, 6> kFields = {"name",  "description", "parameters",
                                                              "saves", "users",       "id"};
  const std::vector<Node> roots = roots_of(plan.stream);
  if (roots.size() != 1 || roots[0].size != 1 || !roots[0]["fragments"].exists())
    throw Error(Code::InvalidConfig, {.file = kustomize::display_path(plan.path)}, "this is no plan", kPlanAgain);
  yaml::reject_duplicate_keys(roots[0]);
  static constexpr std::array<std::string_view, 1> kTopFields = {"fragments"};
  std::vector<Draft> open(drafts.begin(), drafts.end());
  std::vector<Draft> kept;
  for (const Node& node : config::Section(roots[0], "a plan", kTopFields).list("fragments")) {
    const config::Section entry(node, "a fragment of a plan", kFields);
    const auto found = std::ranges::find(open, entry.required("id").text(), id_of);
    if (found == open.end()) {
      throw Error(Code::InvalidConfig, node.where(),
                  "this fragment is listed twice, or is not proposed for these files as they are now", kPlanAgain);
    }
    Draft& draft = kept.emplace_back(std::move(*found));
    open.erase(found);
    keep_listed_users(draft, entry);
    if (draft.known == nullptr) {
      rename(draft, entry, taken);
    } else if (entry.required("name").text() != draft.name) {
      throw Error(Code::InvalidConfig, node.where(), "the library has this fragment as " + draft.name,
                  "keep that name");
    }
  }
  std::erase_if(kept, [](const Draft& draft) { return draft.uses.empty(); });
  return kept;
}

}  // namespace patchset::commands::migrate
