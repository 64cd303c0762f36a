// Puts the result of `impact` into words, cuts it to a readable length, and prints it in three formats.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "impact.hpp"
#include "patchset/base/os/terminal.hpp"
#include "patchset/commands/impact/verdict.hpp"

namespace patchset::commands::impact {

/// The limits say how much a report shows before it only counts the rest.
struct ReportLimits {
  std::size_t blocks = 0;     ///< This limits the blocks of each section.
  std::size_t consumers = 0;  ///< This limits the consumers of one change.
  std::size_t lines = 0;      ///< This limits the lines of one value.
  std::size_t examples = 0;   ///< This limits things that are alike.
  std::size_t width = 0;      ///< This is in characters.
};

enum class Trouble { Breaks, NotCompared, Warns, Broken };

/// A block has the consumers that fail, or get a warning, for one cause.
struct TroubleBlock {
  std::string consumer{};
  std::vector<std::string> lines{};  ///< These are that consumer's messages.
  std::vector<std::string> alike{};  ///< These are the other consumers, less `more_alike` of them.
  std::size_t more_alike = 0;
};

struct TroubleSection {
  std::vector<TroubleBlock> blocks{};
  std::size_t more = 0;  ///< This counts the consumers that no block names or counts.
};

struct ChangeBlock {
  std::vector<std::string> lines{};  ///< Each starts with `+`, `-`, `~` or a blank.
  std::string reach{};               ///< It reads like `212 ApplicationSets in 11 consumers`.
  std::string author{};              ///< This is a file and line, or empty if none is known.
  bool author_is_past = false;
  std::vector<std::pair<std::string, std::string>> consumers{};  ///< Each comes with its resources.
  std::size_t more_consumers = 0;
};

struct ChangeSection {
  std::vector<ChangeBlock> blocks{};
  std::size_t more = 0;
};

struct ConsumerList {
  std::vector<std::string> paths{};
  std::size_t more = 0;
};

// The text in all of these is the users', and not yet fit to print.
[[nodiscard]] TroubleSection troubles_of(const Impact& found, Trouble trouble, const ReportLimits& limits);
[[nodiscard]] ChangeSection changes_of(const Impact& found, const ReportLimits& limits);
[[nodiscard]] ConsumerList consumers_with(const Impact& found, Status status, const ReportLimits& limits);
/// Gives a list such as `v1, v2`.
[[nodiscard]] std::string versions_in_use(const Upgrade& upgrade);
/// Gives a line such as `14 consumers, 11 change, 1 breaks, 2 unchanged`.
[[nodiscard]] std::string tally_of(const Impact& found);
/// Gives the message as it would be printed, without its hint.
[[nodiscard]] std::string message_line(const Diagnostic& message);
[[nodiscard]] std::string cut_to(std::size_t width, std::string text);

[[nodiscard]] std::string impact_text(const Impact& found, bool in_full, const os::Palette& paint);
/// Unless `in_full`, it fits into a comment on GitHub.
[[nodiscard]] std::string impact_markdown(const Impact& found, bool in_full);
[[nodiscard]] std::string impact_json(const Impact& found);

inline constexpr ReportLimits kNoReportLimits{SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX};

struct Occurrence {
  const Verdict* consumer = nullptr;
  const Effect* effect = nullptr;
};

/// A group is never empty, and is in the order of the consumers.
using Group = std::vector<Occurrence>;

[[nodiscard]] std::vector<Occurrence> occurrences_in(std::span<const Verdict> verdicts);

/// Gives the largest group first, and those of one size as they first occur.
[[nodiscard]] std::vector<Group> group_by(std::span<const Occurrence> occurrences,
                                          const std::function<std::string(const Effect&)>& key_of);

}  // namespace patchset::commands::impact
