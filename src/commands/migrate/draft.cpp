#include "draft.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>

#include "names.hpp"
#include "patchset/core/yaml/edit.hpp"

namespace patchset::commands::migrate {
namespace {

using yaml::Node;
/// A column holds what each copy has in one place.
using Column = std::vector<Node>;

/// With more parameters, a use is no easier to read than the patch was.
constexpr std::size_t kMostParameters = 6;
constexpr std::string_view kPlaceholder = "PATCHSET_PARAMETER_";

template <typename Part>
Column parts_of(const Column& column, Part part) {
  Column parts;
  for (const Node& each : column) parts.push_back(part(each));
  return parts;
}

bool is_uniform(const Column& column) {
  return std::ranges::all_of(column, [&](const Node& each) { return yaml::interchangeable(each, column.front()); });
}

std::size_t count_settings(const Node& node, const KeyTrail& trail) {
  if (node.is_string()) return std::max<std::size_t>(1, std::ranges::count(node.text(), '\n'));
  std::size_t count = 0;
  for (const Node& item : node.items()) count += count_settings(item, extended(trail, item["name"].text()));
  for (const yaml::MapEntry& field : node.entries()) {
    if (field.key.text() != "name" && !is_structural(trail, field))
      count += count_settings(field.value, extended(trail, field.key.text()));
  }
  return node.is_map() && trail == KeyTrail{"metadata"} ? count : std::max<std::size_t>(count, 1);
}

/// Finds what copies have in common, and makes a parameter of each value in which they differ.
class Generaliser {
 public:
  explicit Generaliser(yaml::Arena& arena) : arena_(arena) {}

  [[nodiscard]] const std::vector<Column>& arguments() const { return arguments_; }
  [[nodiscard]] const std::vector<KeyTrail>& places() const { return places_; }

  /// The result is Absent if the copies differ in more than values. It has the layout of the first copy.
  Node patch(const Column& column) {
    if (!column.front().is_list()) return common(column, {});
    return with_common_items(column, [&](const Column& operations) {
      const Column values = parts_of(operations, [](const Node& each) { return each["value"]; });
      if (is_uniform(values)) return operations.front();
      const Node value = common(values, pointer_tokens(operations.front()["path"].text()));
      return value.exists() ? yaml::set(arena_, operations.front(), "value", value) : value;
    });
  }

  /// Only the name and the namespace may differ, and only as plain text.
  std::optional<Target> target(std::span<const PatchOccurrence* const> copies) {
    Target target = copies.front()->target;
    for (auto& field : target) {
      const auto agrees = [&](const PatchOccurrence* each) {
        return field_of(each->target, field.first) == field.second;
      };
      if (std::ranges::all_of(copies, agrees)) continue;
      Column column;
      for (const PatchOccurrence* each : copies)
        column.push_back(yaml::make_string(arena_, literal_of(each->target, field.first)));
      if (std::ranges::count(column, "", &Node::text) > 0) return std::nullopt;
      field.second = parameter(column, {field.first}).text();
    }
    return target;
  }

 private:
  Node common(const Column& column, const KeyTrail& trail) {
    const Node& first = column.front();
    if (is_uniform(column)) return first;
    const bool is_same_size = std::ranges::all_of(
        column, [&](const Node& each) { return each.kind == first.kind && each.size == first.size; });
    if (first.is_map()) return is_same_size ? common_map(column, trail) : Node();
    // Only elements that have a name, or are alone, can be told apart without counting.
    const auto is_known = [&](const Node& item) { return item.is_map() && (first.size == 1 || item["name"].is_set()); };
    if (first.is_list() && is_same_size && std::ranges::all_of(first.items(), is_known)) {
      const std::size_t known = arguments_.size();
      const Node list = with_common_items(column, [&](const Column& items) {
        const Column names = parts_of(items, [](const Node& each) { return each["name"]; });
        return common(items, extended(trail, is_uniform(names) ? names.front().text() : "container"));
      });
      if (list.exists()) return list;
      arguments_.resize(known);
      places_.resize(known);
    }
    return std::ranges::all_of(column, can_be_argument) ? parameter(column, trail) : Node();
  }

  Node common_map(const Column& column, const KeyTrail& trail) {
    std::vector<yaml::MapEntry> entries;
    for (const yaml::MapEntry& field : column.front().entries()) {
      const Column values = parts_of(column, [&](const Node& each) { return each[field.key.text()]; });
      const bool names_element = field.key.text() == "name" && trail.size() > 1 && trail.back() == "container";
      const bool is_fixed = names_element ? !is_container_list(trail[trail.size() - 2]) : is_structural(trail, field);
      if (is_fixed && !is_uniform(values)) return {};
      entries.push_back({field.key, common(values, names_element ? trail : extended(trail, field.key.text()))});
      if (!entries.back().value.exists()) return {};
    }
    return yaml::with_entries(arena_, column.front(), entries);
  }

  template <typename Common>
  Node with_common_items(const Column& column, Common common_item) {
    std::vector<Node> items;
    for (std::size_t i = 0; i < column.front().size; ++i) {
      items.push_back(common_item(parts_of(column, [&](const Node& each) { return each.items()[i]; })));
      if (!items.back().exists()) return {};
    }
    return yaml::with_items(arena_, column.front(), items);
  }

  /// A name that recurs in every copy is one parameter. Numbers that agree may do so by chance, and stay apart.
  Node parameter(const Column& column, const KeyTrail& trail) {
    const bool is_name = std::ranges::all_of(column, [](const Node& each) {
      return each.is_string() && each.size > 0 && std::isalpha(static_cast<unsigned char>(each.text()[0])) != 0;
    });
    const auto is_same = [&](const Column& other) { return is_name && std::ranges::equal(column, other, yaml::equal); };
    const std::size_t position = std::ranges::find_if(arguments_, is_same) - arguments_.begin();
    if (position == arguments_.size()) {
      arguments_.push_back(column);
      places_.push_back(trail);
    }
    return yaml::make_string(arena_, placeholder_for(position), column.front().is_list() ? Node() : column.front());
  }

  yaml::Arena& arena_;
  std::vector<Column> arguments_;
  std::vector<KeyTrail> places_;
};

/// A comment holds for all if most copies have it and none says something else. Any other stays with its user.
std::vector<std::string> common_comments(std::span<const Copy> copies, std::size_t member) {
  std::vector<std::vector<std::string>> lists;
  std::map<std::string, std::size_t> votes;
  for (const Copy& copy : copies) {
    const std::vector<std::string>& comments = lists.emplace_back(comments_of(copy, member));
    for (const std::string& comment : std::set(comments.begin(), comments.end())) ++votes[comment];
  }
  const auto is_usual = [&](const std::string& comment) { return 2 * votes[comment] > copies.size(); };
  std::vector<std::string> common = *std::ranges::max_element(
      lists, {}, [&](const std::vector<std::string>& each) { return std::ranges::count_if(each, is_usual); });
  std::erase_if(common, [&](const std::string& comment) {
    return !is_usual(comment) || std::ranges::any_of(lists, [&](const std::vector<std::string>& each) {
      return std::ranges::count(each, comment) == 0 && !std::ranges::all_of(each, is_usual);
    });
  });
  return common;
}

/// Tells whether a comment quotes one user's argument, or a version, which is that of an argument if there are any.
bool is_about_arguments(const std::string& comment, std::span<const Column> arguments) {
  static const RE2 kVersion(R"(\d\.\d)", RE2::Latin1);
  const auto is_quoted = [&](const Node& value) {
    return value.is_scalar() &&
           RE2::PartialMatch(comment, RE2("\\b" + RE2::QuoteMeta(std::string(value.text())) + "\\b", RE2::Latin1));
  };
  return std::ranges::any_of(arguments, [&](const Column& column) {
    return RE2::PartialMatch(comment, kVersion) || std::ranges::any_of(column, is_quoted);
  });
}

std::optional<Member> member_of(std::span<const Copy> copies, std::size_t position, Generaliser& generaliser) {
  std::vector<const PatchOccurrence*> entries;
  for (const Copy& copy : copies) entries.push_back(copy[position]);
  const PatchOccurrence& first = *entries.front();
  const bool names_one_resource = std::ranges::all_of(entries, [&](const PatchOccurrence* each) {
    return !each->has_target() && each->target == first.target &&
           each->documents[0]["apiVersion"].text() == first.documents[0]["apiVersion"].text();
  });
  Member member{.options = first.options(), .source = &first.source, .comments = common_comments(copies, position)};
  if (!names_one_resource) {
    member.target = generaliser.target(entries);
    member.must_match = std::ranges::all_of(entries, &PatchOccurrence::is_named);
    if (!member.target) return std::nullopt;
  }
  for (std::size_t i = 0; i < first.documents.size(); ++i) {
    Column column;
    for (const PatchOccurrence* each : entries) column.push_back(member.target ? each->bodies[i] : each->documents[i]);
    if (!member.patches.emplace_back(generaliser.patch(column)).exists()) return std::nullopt;
  }
  // A heading is about several entries, so it is wrong in a fragment that has one.
  std::erase_if(member.comments, [&](const std::string& comment) {
    return is_about_arguments(comment, generaliser.arguments()) ||
           (copies.front().size() == 1 && std::ranges::count(entries, comment, &PatchOccurrence::heading) > 0);
  });
  return member;
}

}  // namespace

std::set<const PatchListFile*> Draft::users() const {
  std::set<const PatchListFile*> users;
  for (const Use& use : uses) users.insert(use.user());
  return users;
}

std::string placeholder_for(std::size_t parameter) { return fmt::format("{}{}_", kPlaceholder, parameter); }

bool is_placeholder(std::string_view text) { return text.starts_with(kPlaceholder); }

std::vector<std::string> comments_of(const Copy& copy, std::size_t member) {
  std::vector<std::string> comments = copy[member]->comments;
  if (member == 0 && !copy[0]->heading.empty()) comments.insert(comments.begin(), copy[0]->heading);
  return comments;
}

std::optional<Draft> draft_of(std::span<const Copy> copies, yaml::Arena& arena) {
  Draft draft;
  for (const Copy& copy : copies) draft.uses.push_back({copy});
  if (draft.users().size() < 2) return std::nullopt;
  Generaliser generaliser(arena);
  for (std::size_t i = 0; i < copies.front().size(); ++i) {
    std::optional<Member> member = member_of(copies, i, generaliser);
    if (!member) return std::nullopt;
    for (const Node& patch : member->patches) {
      if (patch.is_map()) draft.settings += count_settings(patch, {});
      for (const Node& operation : patch.items()) draft.settings += count_settings(operation["value"], {"value"});
    }
    draft.members.push_back(std::move(*member));
  }
  draft.places = generaliser.places();
  draft.parameters = parameter_names(draft.places);
  if (draft.parameters.size() > kMostParameters ||
      std::set(draft.parameters.begin(), draft.parameters.end()).size() < draft.parameters.size())
    return std::nullopt;
  for (const Column& column : generaliser.arguments()) {
    for (std::size_t i = 0; i < column.size(); ++i) draft.uses[i].arguments.push_back(column[i]);
  }
  draft.description = describe(draft);
  return draft;
}

}  // namespace patchset::commands::migrate
