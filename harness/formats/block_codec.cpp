#include "formats/block_codec.h"

#include <fmt/format.h>
#include <ggml.h>

#include <array>
#include <cstring>
#include <stdexcept>

#include "support/enum_name.h"

namespace ffnbench {
namespace {

static_assert(kFormatCount == magic_enum::enum_count<Format>());

const ggml_type_traits& ggml_traits(Format format) {
  static const auto kByFormat = [] {
    std::array<const ggml_type_traits*, kFormatCount> found{};
    for (int type = 0; type < GGML_TYPE_COUNT; ++type) {
      const ggml_type_traits* traits = ggml_get_type_traits(static_cast<ggml_type>(type));
      const auto ours = magic_enum::enum_cast<Format>(traits->type_name != nullptr ? traits->type_name : "",
                                                      magic_enum::case_insensitive);
      if (ours && traits->blck_size == kQuantBlockSize && std::cmp_equal(traits->type_size, quant_block_bytes(*ours)))
        found.at(static_cast<std::size_t>(*ours)) = traits;
    }
    return found;
  }();
  const ggml_type_traits* traits = kByFormat.at(static_cast<std::size_t>(format));
  if (traits == nullptr) throw std::logic_error(fmt::format("ggml has no {} like ours", name_of(format)));
  return *traits;
}

// The readers, one for each format. `stored` follows the block's scale.
using Reader = void (*)(const std::uint8_t* stored, std::uint8_t* codes);

void read_q8_0(const std::uint8_t* stored, std::uint8_t* codes) { std::memcpy(codes, stored, kQuantBlockSize); }

void read_q4_0(const std::uint8_t* __restrict stored, std::uint8_t* __restrict codes) {
  constexpr int kHalf = kQuantBlockSize / 2;
  for (int i = 0; i < kHalf; ++i) {
    codes[i] = (stored[i] & 0x0F) - 8;
    codes[kHalf + i] = (stored[i] >> 4) - 8;
  }
}

Reader reader_of(Format format) {
  switch (format) {
    case Format::q8_0: return read_q8_0;
    case Format::q4_0: return read_q4_0;
    default: throw std::logic_error(fmt::format("{} has no reader of codes", name_of(format)));
  }
}

template <int kBits>
void pack_words(std::span<const std::uint8_t> codes, std::uint32_t* words) {
  constexpr int kPerWord = 32 / kBits;
  for (std::size_t first = 0; first < codes.size(); first += kPerWord) {
    std::uint32_t word = 0;
    for (int i = 0; i < kPerWord; ++i) {
      word |= ((codes[first + i] + (1U << (kBits - 1))) & ((1U << kBits) - 1)) << (i / 2 * kBits + i % 2 * 16);
    }
    words[first / kPerWord] = word;
  }
}

}  // namespace

void encode_blocks(Format format, std::span<const float> values, std::byte* blocks) {
  ggml_traits(format).from_float_ref(values.data(), blocks, std::ssize(values));
}

void decode_blocks(Format format, const std::byte* blocks, std::span<float> values) {
  ggml_traits(format).to_float(blocks, values.data(), std::ssize(values));
}

void read_codes(Format format, const std::byte* blocks, std::span<std::uint8_t> codes, std::uint16_t* scales) {
  const Reader read = reader_of(format);
  for (std::size_t first = 0; first < codes.size(); first += kQuantBlockSize, blocks += quant_block_bytes(format)) {
    std::memcpy(scales++, blocks, sizeof(*scales));
    read(reinterpret_cast<const std::uint8_t*>(blocks) + sizeof(*scales), &codes[first]);
  }
}

void pack_in_pairs(Format format, std::span<const std::uint8_t> codes, std::uint32_t* words) {
  (bits_of(format) == 4 ? pack_words<4> : pack_words<8>)(codes, words);
}

}  // namespace ffnbench
