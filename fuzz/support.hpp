// What the fuzz targets share: their entry point and their way to fail.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <string_view>
#include <vector>

namespace patchset::fuzz {

/// Each target defines this.
void run(std::string_view input);

/// Aborts unless the property holds, which makes libFuzzer keep the input.
inline void expect(bool holds, const char* property, std::initializer_list<std::string_view> evidence = {}) {
  if (holds) return;
  std::fprintf(stderr, "BROKEN PROPERTY: %s\n", property);
  for (const std::string_view text : evidence) {
    std::fprintf(stderr, "--------\n%.*s\n", static_cast<int>(text.size()), text.data());
  }
  std::abort();
}

/// The parts of `text` between separators; at least one.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

}  // namespace patchset::fuzz

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers): libFuzzer's name, once in each program.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  patchset::fuzz::run({static_cast<const char*>(static_cast<const void*>(data)), size});
  return 0;
}
