// Decides which entries a fragment is to stand for, and which fragments are worth having.
#pragma once

#include <functional>

#include "draft.hpp"

namespace patchset::commands::migrate {

/// Gives a draft for each of these fragments that stands for some entries. Only fragments of plain patches count.
[[nodiscard]] std::vector<Draft> find_uses(std::span<const Occurrences> lists,
                                           std::vector<const engine::Fragment*> fragments, yaml::Arena& arena);

/// For each entry that cannot be lifted, this holds the earlier one that stays and that it would have to pass.
using Obstacles = std::map<const PatchOccurrence*, const PatchOccurrence*>;

/// This is what a proposal needs to know beside the entries.
struct ProposalContext {
  std::vector<const engine::Fragment*> known{};  ///< The library has these fragments.
  std::ptrdiff_t lines_of_library = 0;           ///< A library needs this many new lines before its first fragment.
  std::function<std::ptrdiff_t(const PatchListFile&)> lines_to_link{};  ///< A file needs these before its first use.
  std::function<void(std::span<Draft>)> name{};
  std::function<bool(const Draft&)> is_unwanted{};
};

/// Sets what each draft saves, and gives the lines that each user gains.
std::map<const PatchListFile*, std::ptrdiff_t> count_savings(std::span<Draft> drafts, const ProposalContext& context);

/// Gives the drafts that make the repository shorter, the best first, each with its name.
[[nodiscard]] std::vector<Draft> propose(std::span<const Occurrences> lists, const ProposalContext& context,
                                         Obstacles& obstacles, yaml::Arena& arena);

/// Takes away the uses whose entries are no longer shareable, or would pass an entry that stays, and drafts without
/// any.
void drop_impossible_uses(std::vector<Draft>& drafts, std::span<const Occurrences> lists, Obstacles& obstacles);

[[nodiscard]] std::set<const PatchOccurrence*> lifted_by(std::span<const Draft> drafts);

}  // namespace patchset::commands::migrate
