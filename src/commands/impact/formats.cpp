#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "patchset/base/text/unicode.hpp"
#include "patchset/commands/report/columns.hpp"
#include "patchset/commands/report/markdown.hpp"
#include "patchset/commands/report/values.hpp"
#include "report.hpp"

namespace patchset::commands::impact {
namespace {

constexpr ReportLimits kTerminalLimits{.blocks = 40, .consumers = 5, .lines = 20, .examples = 3, .width = 240};

class ImpactText {
 public:
  explicit ImpactText(const os::Palette& paint) : paint_(paint) {}

  void add_headline(const Impact& found) {
    std::vector<std::string> upgrades;
    for (const Upgrade& each : found.upgrades)
      upgrades.push_back(fmt::format("{} {} -> {}", each.repository, versions_in_use(each), each.to));
    if (upgrades.empty()) upgrades.push_back(found.base + " -> the working tree");
    text_ += fmt::format("{} {}\n", paint_(os::Colour::Bold, printable(fmt::format("{}:", fmt::join(upgrades, "; ")))),
                         tally_of(found));
  }

  void add_troubles(const TroubleSection& section, std::string_view label, os::Colour colour) {
    for (const TroubleBlock& block : section.blocks) {
      text_ += fmt::format("\n{}  {}\n", paint_(colour, label), paint_(os::Colour::Bold, printable(block.consumer)));
      for (const std::string& line : block.lines) text_ += "  " + printable(line) + "\n";
      if (block.alike.empty()) continue;
      text_ +=
          fmt::format("  and the same in {}:\n", number_of(block.alike.size() + block.more_alike, "more consumer"));
      text_ += wrapped("    ", fmt::format("{}{}", fmt::join(block.alike, ", "), block.more_alike > 0 ? ", ..." : ""));
    }
    if (section.more > 0)
      text_ += fmt::format("\n{}  {}\n", paint_(colour, label), rest(section.more, "more consumer"));
  }

  void add_changes(const ChangeSection& section) {
    for (const ChangeBlock& block : section.blocks) {
      text_ += "\n";
      for (const std::string& line : block.lines) text_ += painted_by_sign(line) + "\n";
      const std::string_view by = block.author.empty() ? "" : block.author_is_past ? ", no longer by " : ", by ";
      text_ += "  " + printable(fmt::format("{}{}{}", block.reach, by, block.author)) + "\n";
      std::vector<Row> rows;
      for (const auto& [consumer, resources] : block.consumers)
        rows.push_back({Cell(consumer), {resources, os::Colour::Dim}});
      text_ += in_columns(rows, "    ", paint_);
      if (block.more_consumers > 0) text_ += "    " + rest(block.more_consumers, "more consumer") + "\n";
    }
    if (section.more > 0) text_ += "\n" + rest(section.more, "more change") + "\n";
  }

  void add_consumers(const ConsumerList& list, const std::string& label) {
    if (!list.paths.empty()) text_ += "\n";
    for (const std::string& path : list.paths) text_ += fmt::format("{}  {}\n", label, printable(path));
    if (list.more > 0) text_ += fmt::format("{}  {}\n", label, rest(list.more, "more consumer"));
  }

  /// The headline has scrolled out of sight by then.
  void repeat_tally_if_long(const Impact& found) {
    constexpr std::ptrdiff_t kLinesOnScreen = 40;
    if (std::ranges::count(text_, '\n') > kLinesOnScreen)
      text_ += "\n" + paint_(os::Colour::Bold, tally_of(found)) + "\n";
  }

  std::string finish() && { return std::move(text_); }

 private:
  [[nodiscard]] std::string rest(std::size_t count, std::string_view noun) const {
    return paint_(os::Colour::Dim, fmt::format("and {}, which -v shows", number_of(count, noun)));
  }

  [[nodiscard]] std::string painted_by_sign(const std::string& line) const {
    if (line.front() == ' ') return printable(line);
    const os::Colour colour = line.front() == '+'   ? os::Colour::Green
                              : line.front() == '-' ? os::Colour::Red
                                                    : os::Colour::Yellow;
    return paint_(colour, printable(line));
  }

  const os::Palette& paint_;
  std::string text_;
};

/// GitHub takes 65,536 characters. The rest is for what a workflow adds.
constexpr std::size_t kMostCommentBytes = 60'000;
constexpr ReportLimits kCommentLimits{.blocks = 64, .consumers = 64, .lines = 32, .examples = 3, .width = 240};

std::string fenced_lines(const std::vector<std::string>& lines, std::string_view language) {
  std::string text;
  for (const std::string& line : lines) text += printable(line) + "\n";
  return markdown_block(text, language);
}

std::string folded(std::string_view summary, const std::string& content) {
  return fmt::format("<details><summary>{}</summary>\n\n{}\n</details>\n", summary, content);
}

std::string left_out(std::size_t count, std::string_view noun) {
  return count == 0 ? "" : fmt::format("\nAnd {}, which `patchset impact -v` shows.\n", number_of(count, noun));
}

std::string markdown_headline(const Impact& found) {
  std::vector<std::string> upgrades;
  for (const Upgrade& each : found.upgrades) {
    upgrades.push_back(fmt::format("{} {} → {}", markdown_text(each.repository), markdown_code(versions_in_use(each)),
                                   markdown_code(each.to)));
  }
  if (upgrades.empty()) upgrades.push_back(markdown_code(found.base) + " → the working tree");
  return fmt::format("## {}\n\n**{}**\n", fmt::join(upgrades, "; "), tally_of(found));
}

std::string markdown_troubles(const TroubleSection& section, std::string_view heading) {
  if (section.blocks.empty()) return "";
  std::string text = fmt::format("\n### {}\n", heading);
  for (const TroubleBlock& block : section.blocks) {
    text += fmt::format("\n{}\n\n{}", markdown_code(block.consumer), fenced_lines(block.lines, "text"));
    if (block.alike.empty()) continue;
    text += "\n" + folded("The same in " + number_of(block.alike.size() + block.more_alike, "more consumer"),
                          fenced_lines(block.alike, "text") + left_out(block.more_alike, "more consumer"));
  }
  return text + left_out(section.more, "more consumer");
}

std::string markdown_consumers(const ConsumerList& list, std::string_view heading) {
  if (list.paths.empty()) return "";
  return fmt::format("\n### {}\n\n{}{}", heading, fenced_lines(list.paths, "text"),
                     left_out(list.more, "more consumer"));
}

std::string table_of_consumers(const ChangeBlock& block) {
  std::string text = "| Consumer | Resources |\n|---|---|\n";
  for (const auto& [consumer, resources] : block.consumers)
    text += fmt::format("| {} | {} |\n", markdown_code_in_cell(consumer), markdown_code_in_cell(resources));
  return text + left_out(block.more_consumers, "more consumer");
}

std::string markdown_changes(const ChangeSection& section) {
  if (section.blocks.empty()) return "";
  std::string text = "\n### Changes\n";
  for (const ChangeBlock& block : section.blocks) {
    const std::string_view by = block.author.empty() ? "" : block.author_is_past ? ", no longer by " : ", by ";
    text += fmt::format("\n{}\n{}{}{}\n\n{}", fenced_lines(block.lines, "diff"), markdown_text(block.reach), by,
                        markdown_code(block.author), folded("Consumers", table_of_consumers(block)));
  }
  return text + left_out(section.more, "more change");
}

std::string markdown_within(const Impact& found, const ReportLimits& limits) {
  using enum Trouble;
  return markdown_headline(found) + markdown_troubles(troubles_of(found, Breaks, limits), "Breaks") +
         markdown_troubles(troubles_of(found, NotCompared, limits), "Not compared") +
         markdown_consumers(consumers_with(found, Status::Added, limits), "Added") +
         markdown_consumers(consumers_with(found, Status::Removed, limits), "Removed") +
         markdown_changes(changes_of(found, limits)) +
         markdown_troubles(troubles_of(found, Warns, limits), "New warnings") +
         markdown_troubles(troubles_of(found, Broken, limits), found.upgrades.empty()
                                                                   ? "Broken, but not by this change"
                                                                   : "Broken, but not by this version");
}

/// Gives up details before whole changes. Returns false once nothing is left to give up.
bool tighten(ReportLimits& limits) {
  constexpr std::size_t kFew = 4;
  if (limits.consumers > kFew) {
    limits.consumers /= 2;
  } else if (limits.lines > kFew) {
    limits.lines /= 2;
  } else if (limits.blocks > 1) {
    limits.blocks = limits.blocks * 3 / 4;
  } else if (limits.examples > 1) {
    limits = {.blocks = 1, .consumers = 1, .lines = 1, .examples = 1, .width = limits.width / 4};
  } else {
    return false;
  }
  return true;
}

using Report = nlohmann::ordered_json;

Report json_of_consumer(const Verdict& verdict) {
  constexpr std::array kStatuses = {"unchanged", "changed", "breaks", "broken", "not-compared", "added", "removed"};
  std::vector<std::string> lines;
  for (const Diagnostic& each : verdict.messages) lines.push_back(message_line(each));
  return {{"path", verdict.path},
          {"status", kStatuses[static_cast<std::size_t>(verdict.status)]},
          {"message", fmt::format("{}", fmt::join(lines, "\n"))}};
}

Report json_of_group(const Group& group) {
  constexpr std::array kOperations = {"add", "replace", "remove", "reorder"};
  Report resources = Report::array();
  for (const auto& [consumer, effect] : group) {
    const ResourceRef& resource = effect->resource;
    resources.push_back(
        {{"consumer", consumer->path}, {"kind", resource.kind}, {"namespace", resource.ns}, {"name", resource.name}});
  }
  const Effect& first = *group.front().effect;
  return {{"op", kOperations[static_cast<std::size_t>(first.op)]},
          {"field", first.field},
          {"old", to_json(first.before)},
          {"new", to_json(first.after)},
          {"resources", std::move(resources)}};
}

}  // namespace

std::string impact_text(const Impact& found, bool in_full, const os::Palette& paint) {
  using enum Trouble;
  const ReportLimits& limits = in_full ? kNoReportLimits : kTerminalLimits;
  ImpactText text(paint);
  text.add_headline(found);
  text.add_troubles(troubles_of(found, Breaks, limits), "breaks", os::Colour::Red);
  text.add_troubles(troubles_of(found, NotCompared, limits), "not compared", os::Colour::Red);
  text.add_consumers(consumers_with(found, Status::Added, limits), paint(os::Colour::Green, "added"));
  text.add_consumers(consumers_with(found, Status::Removed, limits), paint(os::Colour::Red, "removed"));
  text.add_changes(changes_of(found, limits));
  text.add_troubles(troubles_of(found, Warns, limits), "warns", os::Colour::Yellow);
  text.add_troubles(troubles_of(found, Broken, limits), "broken", os::Colour::Cyan);
  if (in_full) text.add_consumers(consumers_with(found, Status::Unchanged, limits), "unchanged");
  text.repeat_tally_if_long(found);
  return std::move(text).finish();
}

std::string impact_markdown(const Impact& found, bool in_full) {
  if (in_full) return markdown_within(found, kNoReportLimits);
  ReportLimits limits = kCommentLimits;
  std::string text = markdown_within(found, limits);
  while (text.size() > kMostCommentBytes && tighten(limits)) text = markdown_within(found, limits);
  return text;
}

std::string impact_json(const Impact& found) {
  Report report = {{"consumers", Report::array()}, {"changes", Report::array()}};
  for (const Verdict& each : found.verdicts) report["consumers"].push_back(json_of_consumer(each));
  const auto key_of = [](const Effect& each) { return key_of_values(each) + "\n" + each.field; };
  for (const Group& each : group_by(occurrences_in(found.verdicts), key_of))
    report["changes"].push_back(json_of_group(each));
  // The text is in ASCII, so that no control character reaches a terminal.
  return report.dump(2, ' ', true, Report::error_handler_t::replace) + "\n";
}

}  // namespace patchset::commands::impact
