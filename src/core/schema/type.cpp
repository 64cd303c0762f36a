#include "patchset/core/schema/type.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "patchset/base/text/words.hpp"

namespace patchset::schema {

const Type* field_type(const Type* object, std::string_view name) {
  if (object == nullptr) return nullptr;
  const std::span<const Field> fields = object->fields;
  // The same few fields are asked for again and again, so the place where a like name was last found is tried first.
  thread_local std::array<std::uint16_t, 256> last_places{};
  std::uint16_t& last = last_places[(likeness_of(name) + fields.size() * 17) % last_places.size()];
  if (last < fields.size() && yaml::same_text(fields[last].name, name)) return fields[last].type;
  const auto field = std::ranges::lower_bound(fields, name, {}, &Field::name);
  if (field == fields.end() || field->name != name) return object->open ? object->element : nullptr;
  last = static_cast<std::uint16_t>(field - fields.begin());
  return field->type;
}

Pattern::Pattern(std::string_view text) : text_(text) {}
Pattern::~Pattern() = default;

const RE2& Pattern::compiled() const {
  std::call_once(once_, [this] { compiled_ = std::make_unique<RE2>(std::string(text_), RE2::Quiet); });
  return *compiled_;
}

bool Pattern::accepts(std::string_view value) const {
  return !compiled().ok() || RE2::PartialMatch({value.data(), value.size()}, compiled());
}

std::string_view Pattern::error() const { return compiled().error(); }

bool looks_around(std::string_view pattern) {
  static const Pattern kOpening(R"(\(\?<?[!=])");
  return kOpening.accepts(pattern);
}

}  // namespace patchset::schema
