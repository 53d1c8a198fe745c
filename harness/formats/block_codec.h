#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "formats/formats.h"

// Block formats in ggml's byte layout, encoded and decoded by ggml's own library. Spans are whole quantisation blocks.
namespace ffnbench {

void encode_blocks(Format format, std::span<const float> values, std::byte* blocks);
void decode_blocks(Format format, const std::byte* blocks, std::span<float> values);

// What backends pack from: a signed code in one byte for each weight, and an f16 scale for each block. The reference
// takes its weights from `decode_blocks` instead, so a mistake here fails verification.
void read_codes(Format format, const std::byte* blocks, std::span<std::uint8_t> codes, std::uint16_t* scales);

// Packs such codes, a multiple of 8, into 32-bit words as GPUs want them: made unsigned by adding 2^(bits − 1), with
// codes 2i and 2i + 1 of a word at bit i·bits of its low and its high half. One shift and mask then gives two of them.
void pack_in_pairs(Format format, std::span<const std::uint8_t> codes, std::uint32_t* words);

}  // namespace ffnbench
