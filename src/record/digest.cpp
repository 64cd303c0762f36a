#include "patchset/record/digest.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include "patchset/yaml/spell.hpp"

namespace patchset::record {

std::string digest(std::string_view text) {
  return fmt::format("{:012x}", XXH3_64bits(text.data(), text.size()) >> 16U);
}

std::string digest_of(const yaml::Node& node) { return digest(yaml::canonical_json(node)); }

}  // namespace patchset::record
