#include "patchset/diag/suggest.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

namespace patchset {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  constexpr std::size_t kLongestName = 256;
  a = a.substr(0, kLongestName);
  b = b.substr(0, kLongestName);
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) == std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates) {
  std::string_view best;
  std::size_t least = std::max<std::size_t>(2, word.size() / 3) + 1;
  for (const std::string_view candidate : candidates) {
    const std::size_t distance = edit_distance(word, candidate);
    if (distance < least && distance < std::max(word.size(), candidate.size())) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

std::string suggest(std::string_view word, std::span<const std::string_view> candidates, std::string_view what) {
  if (const std::string_view best = nearest(word, candidates); !best.empty()) {
    return "did you mean " + std::string(best) + "?";
  }
  constexpr std::size_t kShown = 12;
  std::string hint;
  for (const std::string_view candidate : candidates.first(std::min(kShown, candidates.size()))) {
    hint += hint.empty() ? std::string(what) + ": " : ", ";
    hint += candidate;
  }
  return candidates.size() > kShown ? hint + ", ..." : hint;
}

}  // namespace patchset
