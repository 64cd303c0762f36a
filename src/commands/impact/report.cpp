#include "report.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "patchset/base/diag/fold.hpp"
#include "patchset/base/text/unicode.hpp"
#include "patchset/commands/report/columns.hpp"
#include "patchset/commands/report/values.hpp"
#include "patchset/core/yaml/spell.hpp"

namespace patchset::commands::impact {
namespace {

using Verdicts = std::vector<const Verdict*>;

Trouble trouble_of(const Verdict& verdict) {
  if (verdict.status == Status::NotCompared) return Trouble::NotCompared;
  if (verdict.status == Status::Breaks) return Trouble::Breaks;
  return verdict.status == Status::Broken ? Trouble::Broken : Trouble::Warns;
}

/// Groups the verdicts whose messages differ only in their places and resources, with the most common cause first.
std::vector<Verdicts> by_cause(const Impact& found, Trouble trouble) {
  std::vector<Verdicts> groups = group_in_order(found.verdicts, [](const Verdict& verdict) {
    std::set<std::string> cause;
    for (const Diagnostic& each : verdict.messages) cause.insert(each.message);
    return std::pair(trouble_of(verdict), cause);
  });
  std::erase_if(groups, [&](const Verdicts& each) {
    return each.front()->messages.empty() || trouble_of(*each.front()) != trouble;
  });
  std::ranges::stable_sort(groups, std::greater(), &Verdicts::size);
  return groups;
}

TroubleBlock block_of_messages(const Verdict& verdict, const ReportLimits& limits) {
  // kustomize tells the whole way to a fault before the fault itself.
  constexpr std::size_t kLongestMessage = 1000;
  const std::size_t width = std::max(limits.width, kLongestMessage);
  TroubleBlock block{cut_to(limits.width, verdict.path)};
  const std::size_t shown = std::min(verdict.messages.size(), limits.examples);
  for (std::size_t i = 0; i < shown; ++i) {
    const Diagnostic& message = verdict.messages[i];
    block.lines.push_back(cut_to(width, message_line(message)));
    const bool next_has_hint = i + 1 < shown && verdict.messages[i + 1].hint == message.hint;
    if (!message.hint.empty() && !next_has_hint) block.lines.push_back(cut_to(width, "  hint: " + message.hint));
  }
  if (shown < verdict.messages.size())
    block.lines.push_back("and " + number_of(verdict.messages.size() - shown, "more message"));
  return block;
}

void add_those_alike(std::span<const Verdict* const> others, const ReportLimits& limits, TroubleBlock& block) {
  // Each of these needs somebody's attention, so more are named than for a change.
  constexpr std::size_t kTimesAsMany = 6;
  for (const Verdict* each : others) {
    if (block.alike.size() / kTimesAsMany < limits.consumers) block.alike.push_back(cut_to(limits.width, each->path));
  }
  block.more_alike = others.size() - block.alike.size();
}

using Lines = std::vector<std::string>;
using Operation = yaml::Change::Op;

char sign_of(const Effect& effect) {
  return effect.op == Operation::Add ? '+' : effect.op == Operation::Remove ? '-' : '~';
}

/// The heading has `*` for the elements' keys, unless all have the same.
std::string heading_of(const Group& group) {
  const Effect& first = *group.front().effect;
  if (first.field.empty()) return fmt::format("{} the whole resource", sign_of(first));
  const auto has_same_field = [&](const Occurrence& each) { return each.effect->field == first.field; };
  return fmt::format("{} {}{}", sign_of(first),
                     std::ranges::all_of(group, has_same_field) ? first.field : first.general_field,
                     first.op == Operation::Reorder ? " (order)" : "");
}

std::string values_in_one_line(const Effect& effect) {
  if (!effect.before.exists()) return value_in_one_line(effect.after);
  if (!effect.after.exists()) return value_in_one_line(effect.before);
  return fmt::format("{} -> {}", value_in_one_line(effect.before), value_in_one_line(effect.after));
}

/// Of two long texts, only the stretch that differs is of interest.
void drop_common_ends(Lines& before, Lines& after) {
  if (before == after) return;
  const auto [old_start, new_start] = std::ranges::mismatch(before, after);
  before.erase(before.begin(), old_start);
  after.erase(after.begin(), new_start);
  for (; !before.empty() && !after.empty() && before.back() == after.back(); after.pop_back()) before.pop_back();
}

void add_value_lines(const Lines& value, char sign, const ReportLimits& limits, Lines& lines) {
  const std::size_t shown = std::min(value.size(), limits.lines);
  for (const std::string& line : std::span(value).first(shown)) lines.push_back(fmt::format("{}   {}", sign, line));
  if (shown < value.size()) lines.push_back("    and " + number_of(value.size() - shown, "more line"));
}

Lines lines_of_one_change(const Group& group, const ReportLimits& limits) {
  constexpr std::size_t kWidestInOneLine = 110;
  constexpr std::size_t kAlwaysInOneLine = 30;
  const Effect& effect = *group.front().effect;
  if (effect.field.empty()) {
    Lines lines = {heading_of(group)};
    add_value_lines(value_in_lines(effect.new_resource), '+', limits, lines);
    return lines;
  }
  const std::string heading = heading_of(group);
  const std::string values = values_in_one_line(effect);
  if (values.size() <= kAlwaysInOneLine || heading.size() + values.size() <= kWidestInOneLine)
    return {heading + ": " + values};

  Lines before = value_in_lines(effect.before);
  Lines after = value_in_lines(effect.after);
  drop_common_ends(before, after);
  Lines lines = {heading + ":"};
  add_value_lines(before, '-', limits, lines);
  add_value_lines(after, '+', limits, lines);
  return lines;
}

Lines lines_of_many_changes(const Group& whole, std::span<const Group> changes, const ReportLimits& limits) {
  if (whole.front().effect->field.empty()) return {heading_of(whole)};
  Lines lines = {fmt::format("{}: {} different values, such as", heading_of(whole), changes.size())};
  for (const Group& each : changes.first(limits.examples))
    lines.push_back("    " + values_in_one_line(*each.front().effect));
  return lines;
}

using Resources = std::map<std::string, const ResourceRef*>;  ///< By their whole names.

/// Gives as many bare names as fit beside the consumer's or, without a limit, all with their kinds and namespaces.
std::string names_of(const Resources& resources, const ReportLimits& limits) {
  constexpr std::size_t kWidestNames = 60;
  const bool in_full = limits.examples == kNoReportLimits.examples;
  Lines names;
  std::size_t width = 0;
  std::size_t fitting = 0;
  for (const auto& [whole_name, resource] : resources) {
    width += names.emplace_back(in_full ? whole_name : resource->name).size() + 2;
    if (in_full || fitting == 0 || width <= kWidestNames) ++fitting;
  }
  return cut_to(limits.width, first_few(names, fitting));
}

/// Says which resources and consumers the group has.
void add_reach(const Group& group, const ReportLimits& limits, ChangeBlock& block) {
  std::map<std::string, Resources> resources_by_consumer;
  std::map<std::string, std::size_t> kinds;
  std::size_t total = 0;
  for (const auto& [consumer, effect] : group) {
    if (!resources_by_consumer[consumer->path].emplace(to_string(effect->resource), &effect->resource).second) continue;
    ++kinds[effect->resource.kind];
    ++total;
  }
  Lines counts;
  for (const auto& [kind, count] : kinds) counts.push_back(number_of(count, cut_to(limits.width, kind)));
  if (counts.size() > 2) counts = {fmt::format("{} resources of {} kinds", total, kinds.size())};
  block.reach =
      fmt::format("{} in {}", fmt::join(counts, " and "), number_of(resources_by_consumer.size(), "consumer"));

  for (const auto& [consumer, resources] : resources_by_consumer) {
    if (block.consumers.size() == limits.consumers) break;
    block.consumers.emplace_back(cut_to(limits.width, consumer), names_of(resources, limits));
  }
  block.more_consumers = resources_by_consumer.size() - block.consumers.size();
}

/// A line of an old version would mislead, so only its file is named.
void add_author(const Group& group, const ReportLimits& limits, ChangeBlock& block) {
  block.author_is_past = group.front().effect->op == Operation::Remove;
  std::set<std::string> places;
  for (const auto& [consumer, effect] : group) {
    if (effect->author) places.insert(block.author_is_past ? effect->author->file : to_string(*effect->author));
  }
  block.author = cut_to(limits.width, first_few(Lines(places.begin(), places.end()), limits.examples));
}

std::string key_of_content(const Effect& effect) {
  return effect.new_resource.exists() ? yaml::canonical_json(effect.new_resource) : key_of_values(effect);
}

std::string key_of_field(const Effect& effect) {
  // Each kind's new resources are shown apart, so that a few of one kind can be shown in full.
  const bool is_new_resource = effect.field.empty() && effect.op == Operation::Add;
  return fmt::format("{} {} {}", static_cast<int>(effect.op), effect.general_field,
                     is_new_resource ? effect.resource.kind : "");
}

}  // namespace

TroubleSection troubles_of(const Impact& found, Trouble trouble, const ReportLimits& limits) {
  TroubleSection section;
  for (const Verdicts& group : by_cause(found, trouble)) {
    if (section.blocks.size() >= limits.blocks) {
      section.more += group.size();
    } else if (group.size() <= limits.examples) {
      for (const Verdict* each : group) section.blocks.push_back(block_of_messages(*each, limits));
    } else {
      TroubleBlock& block = section.blocks.emplace_back(block_of_messages(*group.front(), limits));
      add_those_alike(std::span(group).subspan(1), limits, block);
    }
  }
  return section;
}

ConsumerList consumers_with(const Impact& found, Status status, const ReportLimits& limits) {
  ConsumerList list;
  for (const Verdict& each : found.verdicts) {
    if (each.status != status) continue;
    if (list.paths.size() < limits.blocks) {
      list.paths.push_back(cut_to(limits.width, each.path));
    } else {
      ++list.more;
    }
  }
  return list;
}

std::string versions_in_use(const Upgrade& upgrade) {
  constexpr std::size_t kMostVersions = 4;
  constexpr std::size_t kWidest = 200;
  return cut_to(kWidest, first_few(upgrade.from, kMostVersions));
}

std::string tally_of(const Impact& found) {
  std::string text = number_of(found.verdicts.size(), "consumer");
  const auto add = [&](std::ptrdiff_t count, std::string_view of_one, std::string_view of_many) {
    if (count > 0) text += fmt::format(", {} {}", count, count == 1 ? of_one : of_many);
  };
  add(std::ranges::count(found.verdicts, Status::Changed, &Verdict::status), "changes", "change");
  add(std::ranges::count(found.verdicts, Status::Added, &Verdict::status), "added", "added");
  add(std::ranges::count(found.verdicts, Status::Removed, &Verdict::status), "removed", "removed");
  add(std::ranges::count(found.verdicts, Trouble::Breaks, trouble_of), "breaks", "break");
  add(std::ranges::count(found.verdicts, Trouble::NotCompared, trouble_of), "not compared", "not compared");
  add(std::ranges::count(found.verdicts, Trouble::Broken, trouble_of), "broken", "broken");
  add(std::ranges::count(found.verdicts, Status::Unchanged, &Verdict::status), "unchanged", "unchanged");
  if (found.excluded > 0) text += fmt::format("; {} excluded", found.excluded);
  return text;
}

std::string message_line(const Diagnostic& message) {
  return fmt::format("{}{}: {}", place_prefix(message), to_string(message.severity), message_with_resource(message));
}

std::string cut_to(std::size_t width, std::string text) {
  std::size_t end = 0;
  for (std::size_t count = 0; count < width && end < text.size(); ++count) next_character(text, end);
  return end < text.size() ? text.substr(0, end) + "..." : std::move(text);
}

std::vector<Occurrence> occurrences_in(std::span<const Verdict> verdicts) {
  std::vector<Occurrence> all;
  for (const Verdict& verdict : verdicts) {
    for (const Effect& effect : verdict.effects) all.push_back({&verdict, &effect});
  }
  return all;
}

std::vector<Group> group_by(std::span<const Occurrence> occurrences,
                            const std::function<std::string(const Effect&)>& key_of) {
  std::vector<Group> groups;
  for (const auto& alike : group_in_order(occurrences, [&](const Occurrence& each) { return key_of(*each.effect); })) {
    Group& group = groups.emplace_back();
    for (const Occurrence* each : alike) group.push_back(*each);
  }
  std::ranges::stable_sort(groups, std::greater(), &Group::size);
  return groups;
}

ChangeSection changes_of(const Impact& found, const ReportLimits& limits) {
  ChangeSection section;
  const auto add = [&](const Group& group, Lines lines) {
    if (section.blocks.size() == limits.blocks) {
      ++section.more;
      return;
    }
    ChangeBlock& block = section.blocks.emplace_back(ChangeBlock{std::move(lines)});
    for (std::string& line : block.lines) line = cut_to(limits.width, line);
    add_reach(group, limits, block);
    add_author(group, limits, block);
  };
  for (const Group& field : group_by(occurrences_in(found.verdicts), key_of_field)) {
    if (field.front().effect->is_record) {
      add(field, {heading_of(field) + ": the record of what a mode wrote"});
      continue;
    }
    const std::vector<Group> changes = group_by(field, key_of_content);
    if (changes.size() > limits.examples) {
      add(field, lines_of_many_changes(field, changes, limits));
      continue;
    }
    for (const Group& each : changes) add(each, lines_of_one_change(each, limits));
  }
  return section;
}

}  // namespace patchset::commands::impact
