// Reads and writes `patchset.dev/applied` (see docs/internals/formats.md), and keeps a Secret's values out of it.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "patchset/engine/record/indexes.hpp"
#include "patchset/engine/record/marks.hpp"

namespace patchset::record {

/// Says what one entry did to one resource.
struct Applied {
  std::string version{};  ///< EntryVersion makes and reads this name.
  Mark marks{};
  /// This has the `selection_digest` of each selector that the resource stopped matching through patches alone.
  std::vector<std::string> selections{};
  /// These are the digests of the operations that would do harm if they ran again.
  std::vector<std::string> ran_once{};
  /// These are the digests of the places that patches changed so that `at` finds them no longer. Older records have
  /// these in `ran_once`.
  std::vector<std::string> kept_places{};
  std::vector<Move> moves{};
  ListOrders list_orders{};
  /// For each `$from`, `copy` or `test` whose source patches have changed for good, this has the digest of what it
  /// read.
  std::map<std::string, std::string> lost_sources{};
};

/// The outer key is the PatchSet, and the inner one the entry.
using Record = std::map<std::string, std::map<std::string, Applied>>;

/// Throws Error at `annotation` for a record that is damaged or from a newer release.
[[nodiscard]] Record decode(const yaml::Node& annotation);

/// Gives an empty text when there is nothing to remember.
[[nodiscard]] std::string encode(const Record& record);

/// Tells whether what lies under this key may be secret, where the kind of the map that has it is not known.
[[nodiscard]] bool is_secret_key(std::string_view key);

/// Tells whether `after` holds a Secret, given that `before`, of which it is an edit, holds none.
[[nodiscard]] bool gains_secret(const yaml::Node& before, const yaml::Node& after);

/// Takes the digests of secret values out of what an entry has recorded of `root`, apart from its version. The elements
/// of secret lists then go by their positions. With `hides_all`, every value of the entry's counts as secret.
void hide_secrets(Applied& applied, const yaml::Node& root, bool hides_all, Locator& locator);

/// Gives hidden marks the addresses and digests of what stands in their places in `root`. A mark whose value is
/// missing, or whose list has grown or shrunk, keeps the digest Mark::kHidden.
void resolve_hidden_marks(Mark& marks, const yaml::Node& root, Locator& locator);

}  // namespace patchset::record
