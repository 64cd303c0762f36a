#include "update.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "patchset/base/text/unicode.hpp"
#include "patchset/commands/report/columns.hpp"
#include "patchset/core/source/url.hpp"

namespace patchset::commands::update {
namespace {

constexpr std::size_t kWholeCommit = 64;
constexpr std::size_t kShortCommit = 12;

std::string move_heading(const Update& update, const Move& move, std::size_t commit_length) {
  const std::string refs = move.ref == move.old_ref ? move.ref : fmt::format("{} -> {}", move.old_ref, move.ref);
  const std::string commit = move.commit.substr(0, commit_length);
  const std::string& past = move.repository ? move.old_commit : move.past_commit;
  const std::string old = past.empty() ? "unpinned" : past.substr(0, commit_length);
  if (update.is_left && !move.is_current)
    return printable(fmt::format("{} ({}): not moved, since {} {} break it", move.name, refs, commit,
                                 update.is_untried ? "may" : "would"));
  return printable(move.is_current ? fmt::format("{} ({}): {} is up to date", move.name, refs, commit)
                                   : fmt::format("{} ({}): {} -> {}", move.name, refs, old, commit));
}

std::string changed_files(const Move& move) {
  if (move.past == Move::Past::None) return "";
  if (move.past == Move::Past::CannotFetch) return "  the old commit cannot be fetched, so files were not compared\n";
  constexpr std::array kWords = {"added  ", "changed", "removed"};
  std::string lines;
  for (const FileChange& each : move.comparison->files)
    lines += fmt::format("  {} {}\n", kWords[static_cast<std::size_t>(each.kind)], printable(each.path));
  return lines.empty() ? "  no file that this PatchSet uses has changed\n" : lines;
}

std::string changed_fragments(const Move& move) {
  if (move.comparison == nullptr) return "";
  const auto line = [](std::string_view lead, const library::Names& names) {
    return names.empty() ? "" : wrapped(lead, fmt::to_string(fmt::join(names, ", ")));
  };
  const library::Changes& changes = move.comparison->fragments;
  return line("  fragments added: ", changes.added) + line("  fragments changed: ", changes.changed) +
         line("  fragments deprecated: ", changes.deprecated) + line("  fragments removed: ", changes.removed);
}

std::string newer_versions(const Move& move, const UpdateReport& report) {
  const fleet::Newest newest = move.newest.value_or(fleet::Newest());
  const auto& [own, of_same_major, of_all, is_behind] = newest;
  if (own.empty() && !report.is_latest) return "";
  if (own.empty()) {
    const char* reason = fleet::is_version(move.ref) ? "a branch" : "not a version";
    return printable(fmt::format("  {} is {}, so --latest keeps it", move.ref, reason)) + "\n";
  }
  std::string lines;
  const auto add = [&](const std::string& line) {
    lines += "  " + report.paint(os::Colour::Yellow, printable(line)) + "\n";
  };
  if (source::as_commit_id(move.ref) && of_same_major != own) {
    add(fmt::format("this commit is {1}, and {0} is newer; --to {0} takes it", of_same_major, own));
  } else if (of_same_major != own && of_same_major != move.ref) {
    add(fmt::format("{} is newer; --latest takes it", of_same_major));
  }
  if (of_all != of_same_major) add(fmt::format("{0} is a new major version; --to {0} takes it", of_all));
  return lines;
}

std::string move_details(const Move& move, const UpdateReport& report) {
  return changed_files(move) + changed_fragments(move) + newer_versions(move, report);
}

struct MoveGroup {
  const Move* move = nullptr;
  std::string text{};
  std::vector<std::string_view> labels{};
};

/// The groups that are up to date come first, so that the moves are nearest to the prompt.
std::vector<MoveGroup> group_moves(std::span<const Update> updates, const UpdateReport& report) {
  std::vector<MoveGroup> groups;
  std::map<std::string, std::size_t> positions;
  for (const Update& update : updates) {
    if (update.diagnostics.failed()) continue;
    for (const Move& move : update.moves) {
      std::string text =
          report.paint(os::Colour::Bold, move_heading(update, move, kShortCommit)) + "\n" + move_details(move, report);
      const auto [position, is_new] = positions.try_emplace(text, groups.size());
      if (is_new) groups.push_back({&move, std::move(text)});
      groups[position->second].labels.push_back(update.consumer->label);
    }
  }
  std::ranges::stable_sort(groups, [](const MoveGroup& a, const MoveGroup& b) {
    const auto rank = [](const MoveGroup& each) {
      return std::tuple(!each.move->is_current, std::string_view(each.move->name));
    };
    return rank(a) != rank(b) ? rank(a) < rank(b) : fleet::comes_before(a.move->old_ref, b.move->old_ref);
  });
  return groups;
}

std::string label_lines(const std::vector<std::string_view>& labels, std::string_view indent) {
  std::string lines;
  for (const std::string_view label : labels) lines += fmt::format("{}{}\n", indent, printable(label));
  return lines;
}

using LabelsByDirectory = std::map<std::string_view, std::vector<std::string_view>>;

/// Groups the labels by their first `depth` directories.
LabelsByDirectory labels_by_directory(const std::vector<std::string_view>& labels, std::size_t depth) {
  LabelsByDirectory directories;
  for (const std::string_view label : labels) {
    std::size_t end = 0;
    for (std::size_t level = 0; level < depth && label.find('/', end) != std::string_view::npos; ++level)
      end = label.find('/', end) + 1;
    directories[label.substr(0, end)].push_back(label);
  }
  return directories;
}

/// Hundreds of names would push what changed out of sight, so many are counted by the deepest directories that fit.
std::string labels_in_brief(const std::vector<std::string_view>& labels, const os::Palette& paint) {
  constexpr std::size_t kMostLines = 20;
  if (labels.size() <= kMostLines) return label_lines(labels, "    ");
  std::size_t deepest = 0;
  for (const std::string_view label : labels) deepest = std::max<std::size_t>(deepest, std::ranges::count(label, '/'));
  LabelsByDirectory directories = labels_by_directory(labels, deepest);
  while (directories.size() > kMostLines) directories = labels_by_directory(labels, --deepest);
  std::vector<Row> rows;
  for (const auto& [directory, inside] : directories) {
    if (inside.size() == 1) {
      rows.push_back({Cell(inside.front())});
    } else {
      rows.push_back(
          {Cell(directory.empty() ? "./" : directory), Cell(number_of(inside.size(), "PatchSet"), os::Colour::Dim)});
    }
  }
  return in_columns(rows, "    ", paint);
}

std::string group_as_text(const MoveGroup& group, const UpdateReport& report) {
  constexpr std::size_t kMostCurrentNamed = 5;
  const std::string text = fmt::format("{}  in {}", group.text, number_of(group.labels.size(), "PatchSet"));
  if (report.in_full) return text + ":\n" + label_lines(group.labels, "    ");
  if (group.move->is_current && group.labels.size() > kMostCurrentNamed) return text + "\n";
  return text + ":\n" + labels_in_brief(group.labels, report.paint);
}

}  // namespace

std::string UpdateReport::of_one(const Update& update) const {
  std::string text;
  for (const Move& move : update.moves)
    text += move_heading(update, move, kWholeCommit) + "\n" + move_details(move, *this);
  return update.is_compiled && outcome == Outcome::Written ? text + "It is compiled again.\n" : text;
}

std::string UpdateReport::of_many(std::span<const Update> updates) const {
  std::string text;
  for (const MoveGroup& group : group_moves(updates, *this)) text += group_as_text(group, *this) + "\n";
  std::vector<std::string_view> failed;
  std::size_t moved = 0;
  std::size_t current = 0;
  std::size_t left = 0;
  for (const Update& update : updates) {
    if (update.diagnostics.failed()) {
      failed.push_back(update.consumer->label);
    } else if (!update.moves.empty()) {
      ++(update.is_left ? left : update.changes_file() ? moved : current);
    }
  }
  if (!failed.empty()) text += paint(os::Colour::Red, "errors in:") + "\n" + label_lines(failed, "  ") + "\n";
  if (text.empty()) return text;
  const auto untried = static_cast<std::size_t>(
      std::ranges::count_if(updates, [](const Update& each) { return each.is_untried && !each.diagnostics.failed(); }));
  const auto compiled = outcome == Outcome::Written ? std::ranges::count_if(updates, &Update::is_compiled) : 0;
  return text + fmt::format("{}: {} {}{}, {} up to date{}{}{}{}\n",
                            number_of(moved + current + left + failed.size(), "PatchSet"), moved,
                            outcome == Outcome::Written ? "updated" : "would move",
                            compiled == 0 ? "" : fmt::format(" ({} compiled again)", compiled), current,
                            left == untried ? "" : fmt::format(", {} left that would break", left - untried),
                            untried == 0 ? "" : fmt::format(", {} left that could not be built", untried),
                            failed.empty() ? "" : fmt::format(", {} with errors", failed.size()),
                            outcome == Outcome::Failed ? "; no file was changed" : "");
}

}  // namespace patchset::commands::update
