#include "lib/host/tiles.hpp"

#include <bit>
#include <cstring>
#include <utility>

#include "lib/host/loops.hpp"

namespace lazy::detail::host {
namespace {

/// Shorter runs are copied faster by a loop than by a call.
constexpr std::int64_t least_run = 8;

template <class Bits>
struct [[gnu::may_alias]] word {
    Bits bits;
};

template <class Visit>
auto with_word(std::size_t size, const Visit& visit) {
    if (size == 4) return visit(word<std::uint32_t>{});
    if (size == 8) return visit(word<std::uint64_t>{});
    return size == 1 ? visit(word<std::uint8_t>{}) : visit(word<std::uint16_t>{});
}

}  // namespace

void copy_tile(std::size_t size, strided<std::byte> to, strided<const std::byte> from, std::int64_t rows,
               std::int64_t columns) {
    if (columns < least_run && rows > columns) {
        std::swap(rows, columns);
        std::swap(to.row_stride, to.column_stride);
        std::swap(from.row_stride, from.column_stride);
    }
    best_planes().copy[std::countr_zero(size)](
        {to.first, to.row_stride, to.column_stride},
        {const_cast<std::byte*>(from.first), from.row_stride, from.column_stride}, rows, columns);
}

void copy_dense(std::size_t size, std::byte* to, const std::byte* from, std::int64_t count) {
    std::memmove(to, from, size * count);
}

void fill(std::size_t size, std::byte* to, const void* element, std::int64_t count) {
    best_planes().copy[std::countr_zero(size)]({to, 0, 1}, {const_cast<void*>(element), 0, 0}, 1, count);
}

void gather(std::size_t size, std::byte* to, const std::byte* from, const std::int64_t* positions, std::int64_t count) {
    with_word(size, [=]<class Word>(Word /*unused*/) {
        auto* const target = reinterpret_cast<Word*>(to);
        const auto* const source = reinterpret_cast<const Word*>(from);
        const std::int64_t* const places = positions;
        for (std::int64_t i = 0, end = count; i < end; ++i) target[i].bits = source[places[i]].bits;
    });
}

void scatter(std::size_t size, std::byte* to, const std::int64_t* positions, const std::byte* from,
             std::int64_t count) {
    with_word(size, [=]<class Word>(Word /*unused*/) {
        auto* const target = reinterpret_cast<Word*>(to);
        const auto* const source = reinterpret_cast<const Word*>(from);
        const std::int64_t* const places = positions;
        for (std::int64_t i = 0, end = count; i < end; ++i) target[places[i]].bits = source[i].bits;
    });
}

std::int64_t compress(std::size_t size, std::byte* to, const std::byte* from, const std::byte* flags,
                      std::int64_t count) {
    return with_word(size, [=]<class Word>(Word /*unused*/) {
        auto* const target = reinterpret_cast<Word*>(to);
        const auto* const source = reinterpret_cast<const Word*>(from);
        const std::byte* const is_kept = flags;
        std::int64_t kept = 0;
        for (std::int64_t i = 0, end = count; i < end; ++i) {
            target[kept].bits = source[i].bits;
            kept += static_cast<std::int64_t>(is_kept[i]);
        }
        return kept;
    });
}

void widen(std::size_t size, std::int64_t* to, const std::byte* from, std::int64_t count) {
    if (size == sizeof *to) return copy_dense(size, reinterpret_cast<std::byte*>(to), from, count);
    for (std::int64_t i = 0; i < count; ++i) to[i] = reinterpret_cast<const word<std::int32_t>*>(from)[i].bits;
}

}  // namespace lazy::detail::host
