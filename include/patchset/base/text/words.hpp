// Changes the case and the number of English words, splits names into words, and quotes text for a shell or a pattern.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace patchset {

/// Changes only the letters of ASCII.
[[nodiscard]] std::string lower_case(std::string_view text);

/// Gives `Policies` for `Policy` and `Ingresses` for `Ingress`, as Kubernetes names the resources of a kind.
[[nodiscard]] std::string plural_of(std::string_view noun);

/// Gives `1 fragment` or `2 fragments`.
[[nodiscard]] std::string number_of(std::size_t count, std::string_view noun);

/// Gives the text as one word of a POSIX shell, in quotes unless it needs none.
[[nodiscard]] std::string shell_word(std::string_view text);

/// Gives the lower-case words of a name in any style: `kmsKeyID` and `kms_key-id` both give kms, key and id.
[[nodiscard]] std::vector<std::string> words_of(std::string_view name);
[[nodiscard]] std::string kebab_case(std::string_view name);

/// Gives a regular expression that matches only this text.
[[nodiscard]] std::string literal_pattern(std::string_view text);
/// Gives the same for a field of a `target`, where an empty pattern would match everything.
[[nodiscard]] std::string exact_pattern(std::string_view text);

/// `old` must not be empty.
void replace_all(std::string& text, std::string_view old, std::string_view now);

/// Gives a hash of a word's length and ends, which takes next to no time and tells most names apart.
[[nodiscard]] constexpr std::uint8_t likeness_of(std::string_view word) {
  if (word.empty()) return 0;
  return static_cast<std::uint8_t>(word.size() * 41 + static_cast<std::size_t>(word.front()) * 7 + word.back());
}

}  // namespace patchset
