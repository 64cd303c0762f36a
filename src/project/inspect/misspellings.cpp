// Finds slips in the fields and values to which no schema applies, by what is written elsewhere.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <utility>

#include "findings.hpp"
#include "patchset/base/text/suggest.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/core/match/near_miss.hpp"
#include "patchset/core/schema/check.hpp"
#include "patchset/core/schema/formats.hpp"
#include "patchset/core/secret/secret.hpp"
#include "patchset/core/yaml/origin.hpp"
#include "patchset/project/kustomize/last_layer.hpp"

namespace patchset::inspect {
namespace {

using yaml::Node;

/// Two fields may well differ at the edge of a word, as `host` and `hosts` or `httpProxy` and `httpsProxy` do. So a
/// letter that is dropped, added or changed counts only between two small letters.
bool is_slip_within_word(std::string_view written, std::string_view meant) {
  constexpr std::size_t kShortestName = 4;
  constexpr std::size_t kShortestWithChange = 6;
  const auto is_small = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto is_name = [&](std::string_view word) {
    return !word.empty() && is_small(word.front()) &&
           std::ranges::all_of(word, [](char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; });
  };
  if (meant.size() < kShortestName || !is_name(written) || !is_name(meant)) return false;
  const std::size_t distance = edit_distance(written, meant, 2);
  if (distance != 1) return distance == 0;
  if (written.size() == meant.size() && match::is_mistyped(written, meant)) return true;
  if (written.size() == meant.size() && meant.size() < kShortestWithChange) return false;
  const std::string_view longer = written.size() > meant.size() ? written : meant;
  const auto at = static_cast<std::size_t>(std::ranges::mismatch(written, meant).in1 - written.begin());
  const bool is_doubled = at > 0 && written.size() != meant.size() && longer[at] == longer[at - 1];
  return is_doubled || (at > 0 && at + 1 < longer.size() && is_small(longer[at]) && is_small(longer[at + 1]));
}

/// A place is a field of a kind, whatever the list elements on the way.
struct Place {
  std::vector<Node> values{};  ///< The resources of that kind had these there before the patches.
  const schema::Type* type = nullptr;

  [[nodiscard]] Place below(const yaml::Step& step) const {
    Place child{.type = !step.in_list ? schema::field_type(type, step.key) : type != nullptr ? type->element : nullptr};
    for (const Node& value : values) {
      if (step.in_list) child.values.insert(child.values.end(), value.items().begin(), value.items().end());
      if (!step.in_list && value[step.key].exists()) child.values.push_back(value[step.key]);
    }
    return child;
  }
};

bool is_of_replace_operation(const Node& cause, const Node& patch) {
  return std::ranges::any_of(patch.items(), [&](const Node& operation) {
    return operation["op"].text() == "replace" && yaml::originates_in(cause, operation);
  });
}

/// Below these fields, keys and values are the user's own words.
bool leads_to_free_words(const yaml::Step& step) {
  constexpr std::array kFields = {"labels", "annotations", "matchLabels", "nodeSelector", "data", "stringData", "env"};
  return std::ranges::count(kFields, step.key) > 0;
}

/// Gives what a string at the end of this trail was surely meant to be instead, or nothing.
std::string_view kind_of_value_meant(const Node& value, const yaml::Trail& trail, const Place& place) {
  const std::string_view text = value.text();
  const auto had = [&](yaml::Kind kind) { return std::ranges::count(place.values, kind, &Node::kind) > 0; };
  for (const std::string_view word : {"true", "false"}) {
    const bool has_its_letters = text.size() >= word.size() && text.find_first_not_of(word) == std::string_view::npos;
    if (lower_case(text) != word && match::is_mistyped(text, word) && (had(yaml::Kind::Bool) || has_its_letters))
      return word;
  }
  if (schema::quantity_of(value)) return {};
  const std::string_view key = trail.back().key;
  const bool starts_as_number = std::isdigit(static_cast<unsigned char>(text.front())) != 0;
  const bool is_count = key == "replicas" || key == "replicaCount" || key.ends_with("Replicas");
  const bool is_one_word =
      std::ranges::all_of(text, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; });
  if (is_count && is_one_word && place.type == nullptr && (starts_as_number || had(yaml::Kind::Int))) return "a number";
  const std::string_view holder = trail.size() > 1 ? trail[trail.size() - 2].key : "";
  const bool is_amount = (holder == "limits" || holder == "requests") && trail.size() > 2 &&
                         trail[trail.size() - 3].key == "resources" &&
                         (key == "cpu" || key == "memory" || key == "storage");
  return is_amount && starts_as_number && !text.ends_with('%') ? "a quantity, such as 500m or 2Gi" : "";
}

/// Looks at what the patches added to one resource.
class SpellingCheck {
 public:
  SpellingCheck(const krm::Resource& resource, const engine::Result& result, std::span<const Node> built,
                const schema::Catalog& catalog, Vocabulary* vocabulary, std::vector<Diagnostic>& findings)
      : resource_(resource), result_(result), built_(built), vocabulary_(vocabulary), findings_(findings) {
    for (const krm::Resource& each : result.resources) {
      if (each.id.kind == resource.id.kind && each.id.api_version == resource.id.api_version)
        top_.values.push_back(each.original);
    }
    is_built_in_ = schema::built_in_kind(resource.id.api_version, resource.id.kind) != nullptr;
    const schema::KindInfo* kind = catalog.find(resource.id.api_version, resource.id.kind);
    if (kind != nullptr) top_.type = kind->type;
  }

  void look_at(const yaml::Change& change, const Node& patch) {
    if (!change.after.exists() || change.op == yaml::Change::Op::Reorder) return;
    trail_.assign(change.path.begin(), change.path.end() - 1);
    cause_ = change.cause;
    Place place = top_;
    for (const yaml::Step& step : trail_) place = place.below(step);
    const yaml::Step& last = change.path.back();
    const yaml::MapEntry* field = last.in_list ? nullptr : change.parent.find(last.key);
    if (field != nullptr && change.op == yaml::Change::Op::Add)
      judge(field->key, change.parent, place, is_of_replace_operation(change.cause, patch));
    descend(last, change.after, place);
  }

 private:
  void descend(const yaml::Step& step, const Node& value, const Place& parent) {
    const Place place = parent.below(step);
    trail_.push_back(step);
    if (value.is_string()) judge_value(value, place);
    for (std::size_t i = 0; i < value.items().size(); ++i)
      descend(yaml::named_step(i, value.items()[i]), value.items()[i], place);
    for (const auto& [key, child] : value.entries()) {
      judge(key, value, place, false);
      descend({.key = key.text()}, child, place);
    }
    trail_.pop_back();
  }

  /// An operation that replaces a key says that the key is there, so a wider range of slips counts.
  void judge(const Node& key, const Node& map, const Place& place, bool is_replaced) {
    const bool lists_fields = place.type != nullptr && !place.type->fields.empty();
    const bool has_users_keys =
        is_built_in_ || (!trail_.empty() && (trail_.front().key == "metadata" || leads_to_free_words(trail_.back())));
    if (lists_fields || (has_users_keys && !is_replaced)) return;
    if (std::ranges::any_of(place.values, [&](const Node& each) { return each[key.text()].exists(); })) return;
    for (const Node& known : is_replaced ? std::span(&map, 1) : std::span(place.values)) {
      for (const yaml::MapEntry& field : known.entries()) {
        const std::string_view meant = field.key.text();
        // Whoever writes both keys means both.
        if (meant == key.text() || (map[meant].exists() && map[meant].source != resource_.original.source)) continue;
        const bool is_slip = is_slip_within_word(key.text(), meant) && (is_replaced || !is_word_too(key, meant));
        if (is_slip || (is_replaced && match::is_mistyped(key.text(), meant)))
          return report_key(key, "the resources of this kind have", meant);
      }
    }
    if (const std::string_view meant = meant_by_vocabulary(key); !meant.empty() && !is_in_patch(map[meant]))
      report_key(key, "other manifests have", meant);
  }

  void judge_value(const Node& value, const Place& place) {
    const std::string_view text = value.text();
    if (text.empty() || !is_unknown_to_schemas() || schema::is_placeholder(text) || schema::asks_to_be_replaced(text))
      return;
    if (std::ranges::count(place.values, text, &Node::text) > 0) return;
    std::string_view meant = kind_of_value_meant(value, trail_, place);
    if (meant.empty() && std::isupper(static_cast<unsigned char>(text.front())) != 0)
      meant = meant_by_vocabulary(value);
    const auto still_has_it = [&](const Node& each) { return value_at(each, trail_).text() == text; };
    if (meant.empty() ||
        std::ranges::none_of(kustomize::successors_of(resource_, result_.resources, built_), still_has_it))
      return;
    report(value, fmt::format("the patch sets {} to the string {}", yaml::to_string(trail_), schema::shown(value)),
           meant);
  }

  /// Two real words may differ by one letter, as `path` and `patch` do. Swapped letters are a slip even if copied
  /// about.
  [[nodiscard]] bool is_word_too(const Node& key, std::string_view meant) const {
    return vocabulary_ != nullptr && !std::ranges::is_permutation(key.text(), meant) &&
           vocabulary_->has_beyond(key.text(), place_of(key).file);
  }

  [[nodiscard]] bool is_unknown_to_schemas() const {
    return !is_built_in_ && (trail_.empty() || trail_.front().key != "metadata") &&
           std::ranges::none_of(trail_, leads_to_free_words);
  }

  [[nodiscard]] bool is_in_patch(const Node& node) const {
    return node.source != nullptr && node.source != resource_.original.source;
  }

  [[nodiscard]] Location place_of(const Node& word) const { return (is_in_patch(word) ? word : cause_).where(); }

  /// A word that a patch has only moved or copied is not the patch's own.
  [[nodiscard]] std::string_view meant_by_vocabulary(const Node& word) const {
    if (vocabulary_ == nullptr || !is_unknown_to_schemas() || word.source == resource_.original.source) return {};
    return vocabulary_->meant_by(word.text(), place_of(word).file);
  }

  void report_key(const Node& key, std::string_view evidence, std::string_view meant) {
    yaml::Trail trail = trail_;
    trail.push_back({.key = key.text()});
    report(key, fmt::format("the patch adds {}, where {} {}", yaml::to_string(trail), evidence, meant), meant);
  }

  void report(const Node& word, std::string message, std::string_view meant) {
    findings_.push_back({Severity::Warning, Code::Validation, place_of(word), std::move(message),
                         fmt::format("did you mean {}?", meant), resource_.id.ref()});
    std::string& gist = findings_.back().gist;
    for (const yaml::Step& step : trail_) gist.append(step.key).append(" ");
    gist.append(word.text()).append(" for ").append(meant);
  }

  const krm::Resource& resource_;
  const engine::Result& result_;
  std::span<const Node> built_;
  Vocabulary* vocabulary_;
  std::vector<Diagnostic>& findings_;
  bool is_built_in_ = false;
  Place top_;
  yaml::Trail trail_;
  Node cause_;
};

}  // namespace

std::vector<Diagnostic> misspellings_in(const PatchRun& done, std::span<const Node> built,
                                        const schema::Catalog& catalog, Vocabulary* vocabulary) {
  const engine::Result& result = done.run.result;
  std::vector<Diagnostic> findings;
  for (const auto& [position, report] : result.reports) {
    const krm::Resource& resource = result.resources[position];
    if (resource.deleted() || secret::contains_secret(resource.root)) continue;
    SpellingCheck check(resource, result, built, catalog, vocabulary, findings);
    for (const engine::Application& application : report.applications) {
      for (const yaml::Change& change : std::span(report.changes).subspan(application.first, application.count))
        check.look_at(change, application.patch);
    }
  }
  return findings;
}

}  // namespace patchset::inspect
