#include "patchset/schema/catalog.hpp"

#include "patchset/schema/built_in.hpp"

namespace patchset::schema {

struct Catalog::Supplied {};

Catalog::Catalog() = default;
Catalog::~Catalog() = default;

const KindInfo* Catalog::find(std::string_view api_version, std::string_view kind) const {
  return built_in_kind(api_version, kind);
}

}  // namespace patchset::schema
