// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel Random Numbers: As Easy as 1, 2, 3", 2011). $T is ulong.

//: philox cpu_schedule
// The lower or upper half of a block. Each word has a 64-bit lane, whose top is ignored, so that a round needs no shuffles.
INLINE $T @philox($T counter, $T stream, $T key, bool upper) {
    const ulong word = 0xffffffff;
    $T a = counter, b = counter >> 32, c = stream, d = stream >> 32;
#pragma unroll
    for (ulong round = 0; round < 10; ++round) {
        const $T first = (a & word) * 0xd2511f53ul, second = (c & word) * 0xcd9e8d57ul;
        a = second >> 32 ^ b ^ (key + round * 0x9e3779b9ul);
        c = first >> 32 ^ d ^ ((key >> 32) + round * 0xbb67ae85ul);
        b = second;
        d = first;
    }
    return upper ? (c & word) | d << 32 : (a & word) | b << 32;
}

//: philox
// The lower or upper half of a block.
INLINE $T @philox($T counter, $T stream, $T key, bool upper) {
    uint$N a = convert_uint$N(counter), b = convert_uint$N(counter >> 32);
    uint$N c = convert_uint$N(stream), d = convert_uint$N(stream >> 32);
#pragma unroll
    for (uint round = 0; round < 10; ++round) {
        const $T first = convert_$T(a) * 0xd2511f53ul, second = convert_$T(c) * 0xcd9e8d57ul;
        a = convert_uint$N(second >> 32) ^ b ^ (convert_uint$N(key) + round * 0x9e3779b9u);
        c = convert_uint$N(first >> 32) ^ d ^ (convert_uint$N(key >> 32) + round * 0xbb67ae85u);
        b = convert_uint$N(second);
        d = convert_uint$N(first);
    }
    return upper ? upsample(d, c) : upsample(b, a);
}

//: scale_fraction
// The whole part of `count` times the 128-bit fraction 0.high low. A count of 0 stands for 2^64.
INLINE $T @scale_fraction($T high, $T low, $T count) {
    const $T middle = high * count, whole = mul_hi(high, count);
    return count == 0 ? high : middle + mul_hi(low, count) < middle ? whole + 1 : whole;
}

//: scale_fraction_narrow
// The same for a count below 2^32, with products of 32-bit words only.
INLINE $T @scale_fraction_narrow($T high, $T low, $T count) {
    const ulong word = 0xffffffff;
    const $T factor = count & word;
    $T carry = (low & word) * factor >> 32;
    carry = ((low >> 32) * factor + carry) >> 32;
    carry = ((high & word) * factor + carry) >> 32;
    return ((high >> 32) * factor + carry) >> 32;
}
