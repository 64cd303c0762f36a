#include "touched.hpp"

#include <utility>

namespace patchset::translate {
namespace {

const Touched& untouched() {
  static const Touched kUntouched;
  return kUntouched;
}

}  // namespace

void Touched::add(const path::Access& access) {
  using Kind = path::Access::Kind;
  Touched* place = this;
  for (const yaml::Step& step : access.trail) {
    place->is_probed = true;
    place = step.in_list ? &place->elements[{step.element.source, step.element.begin}]
                         : &place->fields[std::string(step.key)];
  }
  place->is_probed = place->is_probed || access.kind != Kind::Write;
  place->key_fields.insert(access.fields.begin(), access.fields.end());
  switch (access.kind) {
    case Kind::Presence: place->is_asked_for = true; break;
    case Kind::Members: place->is_listed = true; break;
    case Kind::Search: place->sought.emplace(access.fields.front(), access.text); break;
    case Kind::Value: place->is_read = true; break;
    case Kind::ImageName: place->is_renamed = place->awaits_rename = true; break;
    case Kind::Write: place->is_written = !std::exchange(place->awaits_rename, false) || place->is_written; break;
    case Kind::PutFirst: place->end = End::First; break;
    case Kind::PutLast: place->end = End::Last; break;
  }
}

const Touched& Touched::field(std::string_view key) const {
  const auto found = fields.find(key);
  return found != fields.end() ? found->second : untouched();
}

const Touched& Touched::element(const yaml::Node& any_version) const {
  const auto found = elements.find({any_version.source, any_version.begin});
  return found != elements.end() ? found->second : untouched();
}

Touched Touched::element_with_keys(const yaml::Node& any_version) const {
  Touched keyed = element(any_version);
  for (const std::string& key : key_fields) {
    keyed.is_read = keyed.is_read || !any_version.is_map();
    keyed.add({.kind = path::Access::Kind::Value, .trail = {{.key = key}}});
  }
  return keyed;
}

bool Touched::has_element(const yaml::Node& any_version) const {
  return elements.contains({any_version.source, any_version.begin});
}

}  // namespace patchset::translate
