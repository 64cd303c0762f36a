// Writes the results of some patches as a person would have, with no guards.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "outcome.hpp"
#include "writing.hpp"

namespace patchset::translate {

/// `after` has all resources as the patches left them. Throws a refusal.
void write_ejected(std::span<const Outcome> outcomes, std::span<const krm::Resource> after,
                   const schema::Catalog& catalog, std::string_view name, Transformers& out);

}  // namespace patchset::translate
