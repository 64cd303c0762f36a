#include "patchset/engine/record/record.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/base/diag/limits.hpp"
#include "patchset/core/secret/secret.hpp"
#include "patchset/engine/record/address.hpp"

namespace patchset::record {
namespace {

using nlohmann::json;

constexpr int kFormatVersion = 1;

json encode_mark(const Mark& mark) {
  const std::string state(1, static_cast<char>(mark.state));
  if (mark.is_leaf())
    return state + mark.digest + (mark.unit.empty() ? "" : "@" + mark.unit) +
           (mark.former.empty() ? "" : ":" + mark.former);
  json object = json::object();
  if (mark.state != Mark::State::Passed) object[state] = 1;
  for (const auto& [address, child] : mark.children) object[address] = encode_mark(child);
  return object;
}

Mark decode_mark(const json& value, std::size_t depth) {
  Mark mark;
  if (value.is_string() && depth > 0) {
    const auto& text = value.get_ref<const std::string&>();
    const std::size_t colon = std::min(text.find(':'), text.size());
    const std::size_t unit = std::min(text.find('@'), colon);
    if (unit < 2 || text.find_first_of("+~=") != 0) throw std::invalid_argument("mark");
    mark = {static_cast<Mark::State>(text[0]), text.substr(1, unit - 1), text.substr(std::min(colon + 1, text.size()))};
    if (unit < colon) mark.unit = text.substr(unit + 1, colon - unit - 1);
    return mark;
  }
  if (depth > kMaxDepth) throw std::invalid_argument("depth");
  for (const auto& [key, child] : value.get_ref<const json::object_t&>()) {
    if (key == "+" || key == "~") {
      mark.state = static_cast<Mark::State>(key[0]);
    } else if (key.find_first_of(".[*#") == 0) {
      mark.children.emplace_hint(mark.children.end(), key, decode_mark(child, depth + 1));
    } else {
      throw std::invalid_argument("address");
    }
  }
  return mark;
}

json encode_route(const Route& route) {
  json addresses = json::array();
  for (const Hop& hop : route) addresses.push_back(hop.address);
  return addresses;
}

Route decode_route(const json& addresses) {
  Route route;
  for (const json& address : addresses.get_ref<const json::array_t&>()) route.push_back({address.get<std::string>()});
  if (route.empty() || route.size() > kMaxDepth || !route.back().is_key()) throw std::invalid_argument("route");
  return route;
}

Applied decode_entry(const json& entry) {
  Applied applied{.version = entry.at("d").get<std::string>(),
                  .marks = decode_mark(entry.at("f"), 0),
                  .selections = entry.value("h", std::vector<std::string>()),
                  .ran_once = entry.value("x", std::vector<std::string>()),
                  .kept_places = entry.value("p", std::vector<std::string>()),
                  .list_orders = entry.value("l", ListOrders()),
                  .lost_sources = entry.value("s", std::map<std::string, std::string>())};
  for (const json& move : entry.value("m", json::array()))
    applied.moves.push_back({decode_route(move.at(0)), decode_route(move.at(1))});
  return applied;
}

Record decode_sets(const json& sets) {
  Record record;
  for (const auto& [set, entries] : sets.get_ref<const json::object_t&>()) {
    for (const auto& [name, entry] : entries.get_ref<const json::object_t&>()) record[set][name] = decode_entry(entry);
  }
  return record;
}

using secret::Zone;
using yaml::Node;

/// This stands in the place of a secret value's digest, if the value is known to have been edited by hand.
constexpr std::string_view kHiddenAndEdited = "!";

/// A hidden address keeps its form, and has `#INDEX/LENGTH` in the place of the digest.
bool is_hidden_address(std::string_view address) {
  return address.starts_with("*#") ||
         (address.starts_with('[') && address.substr(address.rfind(']') + 1).starts_with('#'));
}

std::string hidden_address(const Hop& hop, std::size_t position, const Node& list) {
  const std::string form = hop.by_value() ? "*" : hop.address.substr(0, hop.address.rfind(']') + 1);
  return fmt::format("{}#{}/{}", form, position, list.size);
}

/// Gives the ordinary address of the element; empty if the list no longer has the length that was recorded.
std::string resolved_address(const std::string& hidden, const Node& list, Locator& locator) {
  const std::size_t position = locator.find(list, {hidden.substr(hidden.rfind('#'))});
  if (position == Locator::kMissing || !hidden.ends_with(fmt::format("/{}", list.size))) return "";
  const std::vector<std::string_view> keys = key_fields(hidden);
  return locator.address(list, {.in_list = true, .index = position, .element = list.items()[position], .keys = keys},
                         keys.empty());
}

void hide_marks(Mark& marks, const Node& node, Zone zone, bool hides_all, Locator& locator) {
  const Node parent = locator.contents(node);
  for (auto& [address, mark] : std::exchange(marks.children, {})) {
    const Hop hop{address};
    const std::size_t position = locator.find(parent, hop);
    const Node value = child_at(parent, position);
    const Zone below = secret::zone_below(zone, hop.key(), value);
    // What is missing may have been a Secret, or have held one.
    const bool may_be_secret = hides_all || mark.was_hidden || below >= Zone::Data || !value.exists();
    const bool is_secret = mark.is_leaf() && (may_be_secret || secret::contains_secret(value));
    const bool hides_address = !is_hidden_address(address) && ((hop.by_value() && (is_secret || may_be_secret)) ||
                                                               (hop.by_key_fields() && zone >= Zone::Data));
    if (hides_address && !value.exists()) continue;
    if (is_secret && mark.digest != Mark::kDeleted && mark.digest != Mark::kHidden) {
      const bool is_intact = mark.was_hidden || (value.exists() && mark.digest == digest_of(value));
      mark = {mark.state, std::string(is_intact ? Mark::kHidden : kHiddenAndEdited)};
    }
    if (!mark.is_leaf()) hide_marks(mark, value, below, hides_all, locator);
    marks.children[hides_address ? hidden_address(hop, position, parent) : address] = std::move(mark);
  }
}

/// Maps the address of each list element that is secret, or that goes by a value with a secret in it, to its index.
void collect_secret_addresses(const Node& node, Zone zone, Locator& locator,
                              std::map<std::string, std::string>& found) {
  const Node parent = locator.contents(node);
  for (const auto& [key, value] : parent.entries())
    collect_secret_addresses(value, secret::zone_below(zone, key.text(), value), locator, found);
  for (std::size_t i = 0; i < parent.items().size(); ++i) {
    const Node& item = parent.items()[i];
    const Zone below = secret::zone_below(zone, "", item);
    if (below >= Zone::Data || secret::contains_secret(item)) {
      std::string address = locator.address_of_child(parent, i);
      if (below >= Zone::Data || address.starts_with('*')) found[std::move(address)] = fmt::format("#{}", i);
    }
    collect_secret_addresses(item, below, locator, found);
  }
}

}  // namespace

Record decode(const yaml::Node& annotation) {
  int version = 0;
  try {
    const json document = json::parse(annotation.text());
    version = document.at("v").get<int>();
    if (version == kFormatVersion) return decode_sets(document.at("sets"));
  } catch (const json::exception&) {
    version = 0;
  } catch (const std::invalid_argument&) {
    version = 0;
  }
  if (version > kFormatVersion) {
    throw Error(Code::InvalidRecord, annotation.where(),
                fmt::format("patchset.dev/applied has format {}, which a newer release wrote", version),
                "upgrade patchset");
  }
  throw Error(Code::InvalidRecord, annotation.where(), "patchset.dev/applied is damaged",
              "restore it from version control, or remove it so that every entry with a mode applies afresh");
}

std::string encode(const Record& record) {
  json sets = json::object();
  for (const auto& [set, entries] : record) {
    for (const auto& [name, applied] : entries) {
      json& entry = sets[set][name];
      entry["d"] = applied.version;
      entry["f"] = encode_mark(applied.marks);
      if (!applied.selections.empty()) entry["h"] = applied.selections;
      if (!applied.ran_once.empty()) entry["x"] = applied.ran_once;
      if (!applied.kept_places.empty()) entry["p"] = applied.kept_places;
      for (const Move& move : applied.moves)
        entry["m"].push_back(json::array({encode_route(move.from), encode_route(move.to)}));
      if (!applied.list_orders.empty()) entry["l"] = applied.list_orders;
      if (!applied.lost_sources.empty()) entry["s"] = applied.lost_sources;
    }
  }
  return sets.empty() ? ""
                      : fmt::format(R"({{"v":{},"sets":{}}})", kFormatVersion,
                                    sets.dump(-1, ' ', false, json::error_handler_t::replace));
}

bool is_secret_key(std::string_view key) {
  return secret::zone_below(Zone::Secret, key, {}) >= Zone::Data ||
         secret::zone_below(Zone::Annotations, key, {}) >= Zone::Data;
}

bool gains_secret(const Node& before, const Node& after) {
  if (yaml::shared(before, after)) return false;
  if (secret::is_secret(after)) return true;
  const std::span<const Node> old_items = before.items();
  const std::span<const Node> items = after.items();
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (gains_secret(i < old_items.size() ? old_items[i] : Node(), items[i])) return true;
  }
  const std::span<const yaml::MapEntry> old = before.entries();
  const std::span<const yaml::MapEntry> now = after.entries();
  for (std::size_t i = 0; i < now.size(); ++i) {
    const Node& value = now[i].value;
    if (i < old.size() && yaml::shared(old[i].value, value)) continue;
    if (value.is_collection() ? gains_secret(i < old.size() ? old[i].value : Node(), value) : secret::is_secret(value))
      return true;
  }
  return false;
}

void hide_secrets(Applied& applied, const Node& root, bool hides_all, Locator& locator) {
  hide_marks(applied.marks, root, secret::zone_of(root), hides_all, locator);
  for (auto& [source, reading] : applied.lost_sources) reading = Mark::kHidden;
  if (applied.list_orders.empty()) return;
  std::map<std::string, std::string> indexes;
  collect_secret_addresses(root, secret::zone_of(root), locator, indexes);
  for (auto& [name, order] : applied.list_orders) {
    for (std::string& address : order) {
      if (const auto index = indexes.find(address); index != indexes.end()) address = index->second;
      if (address.starts_with('-')) address.resize(address.starts_with("-+") ? 2 : 1);
    }
  }
}

void resolve_hidden_marks(Mark& marks, const Node& root, Locator& locator) {
  const Node parent = locator.contents(root);
  std::vector<std::string> hidden;
  for (const auto& [address, mark] : marks.children) {
    if (is_hidden_address(address)) hidden.push_back(address);
  }
  for (const std::string& address : hidden) {
    auto child = marks.children.extract(address);
    if (std::string resolved = resolved_address(address, parent, locator); !resolved.empty()) {
      child.key() = std::move(resolved);
    } else {
      child.mapped() = {Mark::State::Created, std::string(Mark::kHidden)};
    }
    marks.children.insert(std::move(child));
  }
  for (auto& [address, mark] : marks.children) {
    if (mark.is_leaf() && mark.digest != Mark::kHidden) continue;
    const Node value = locator.child(parent, {address});
    if (!mark.is_leaf()) {
      resolve_hidden_marks(mark, value, locator);
    } else if (value.exists()) {
      mark.digest = digest_of(value);
      mark.was_hidden = true;
    }
  }
}

}  // namespace patchset::record
