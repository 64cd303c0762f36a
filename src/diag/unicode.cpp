#include "patchset/diag/unicode.hpp"

#include <algorithm>
#include <array>

namespace patchset {
namespace {

constexpr char32_t kHighSurrogate = 0xD800;
constexpr char32_t kLowSurrogate = 0xDC00;
constexpr char32_t kPastSurrogates = 0xE000;
constexpr char32_t kFirstAstral = 0x10000;

void append_utf8(std::string& out, char32_t character) {
  constexpr std::array<char32_t, 4> kLead = {0x00, 0xC0, 0xE0, 0xF0};
  const int extra = character < 0x80 ? 0 : character < 0x800 ? 1 : character < kFirstAstral ? 2 : 3;
  out += static_cast<char>(kLead[extra] | (character >> (6 * extra)));
  for (int i = extra - 1; i >= 0; --i) out += static_cast<char>(0x80U | ((character >> (6 * i)) & 0x3FU));
}

}  // namespace

std::size_t count_characters(std::string_view utf8) {
  return utf8.size() - std::count_if(utf8.begin(), utf8.end(), is_continuation);
}

char32_t next_character(std::string_view utf8, std::size_t& position) {
  constexpr std::array<char32_t, 4> kLeast = {0, 0x80, 0x800, kFirstAstral};
  const auto lead = static_cast<unsigned char>(utf8[position++]);
  if (lead < 0x80) return lead;
  const std::size_t extra = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
  if (lead < 0xC0 || lead > 0xF4 || position + extra > utf8.size()) return kInvalidCharacter;
  char32_t character = lead & (0x3FU >> extra);
  for (const char byte : utf8.substr(position, extra)) {
    if (!is_continuation(byte)) return kInvalidCharacter;
    character = (character << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  if (character < kLeast[extra] || character > 0x10FFFF) return kInvalidCharacter;
  if (character >= kHighSurrogate && character < kPastSurrogates) return kInvalidCharacter;
  position += extra;
  return character;
}

std::string printable(std::string_view text) {
  std::string out;
  for (std::size_t i = 0; i < text.size();) {
    const char32_t character = next_character(text, i);
    if (character == '\t' || character == '\n' || character == '\r') {
      out += ' ';
    } else {
      const bool control = character < ' ' || (character >= 0x7F && character < 0xA0);
      append_utf8(out, control || character == kInvalidCharacter ? 0xFFFD : character);
    }
  }
  return out;
}

std::optional<std::string> from_utf16(std::string_view bytes, bool big_endian) {
  if (bytes.size() % 2 != 0) return std::nullopt;
  const auto unit = [&](std::size_t i) {
    const char32_t first = static_cast<unsigned char>(bytes[i]);
    const char32_t second = static_cast<unsigned char>(bytes[i + 1]);
    return big_endian ? (first << 8U) | second : (second << 8U) | first;
  };
  std::string out;
  for (std::size_t i = 0; i < bytes.size(); i += 2) {
    char32_t character = unit(i);
    if (character >= kHighSurrogate && character < kPastSurrogates) {
      i += 2;
      const char32_t low = i < bytes.size() ? unit(i) : 0;
      if (character >= kLowSurrogate || low < kLowSurrogate || low >= kPastSurrogates) return std::nullopt;
      character = kFirstAstral + ((character - kHighSurrogate) << 10U) + (low - kLowSurrogate);
    }
    append_utf8(out, character);
  }
  return out;
}

std::string to_utf16(std::string_view utf8, bool big_endian) {
  std::string out;
  const auto put = [&](char32_t unit) {
    out += static_cast<char>(big_endian ? unit >> 8U : unit & 0xFFU);
    out += static_cast<char>(big_endian ? unit & 0xFFU : unit >> 8U);
  };
  for (std::size_t i = 0; i < utf8.size();) {
    const char32_t character = next_character(utf8, i);
    if (character >= kFirstAstral) put(kHighSurrogate + ((character - kFirstAstral) >> 10U));
    put(character >= kFirstAstral ? kLowSurrogate + (character & 0x3FFU) : character);
  }
  return out;
}

}  // namespace patchset
