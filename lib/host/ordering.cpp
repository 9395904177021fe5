// Sorting and selecting, by the standard library.
#include <algorithm>
#include <numeric>

#include "lib/host/schedules.hpp"
#include "lib/host/skeleton.hpp"

namespace lazy::detail::host {
namespace {

std::uint64_t word_at(const std::byte* words, std::size_t size, std::int64_t position) {
    return size == sizeof(std::uint64_t) ? reinterpret_cast<const std::uint64_t*>(words)[position]
                                         : reinterpret_cast<const std::uint32_t*>(words)[position];
}

/// Puts the right items at the ranks from `first` up to `end`. No two are equal.
template <class Item, class Less = std::less<>>
void sort_ranks(std::vector<Item>& items, std::int64_t first, std::int64_t end, const Less& less = {}) {
    if (end < std::ssize(items)) std::nth_element(items.begin(), items.begin() + end, items.end(), less);
    if (first > 0) std::nth_element(items.begin(), items.begin() + first, items.begin() + end, less);
    std::sort(items.begin() + first, items.begin() + end, less);
}

/// Orders the lines of one length, one after another.
class line_sorter {
public:
    line_sorter(machine& runner, const function& load, std::int64_t length, std::int64_t first, std::int64_t count)
        : runner_(runner), load_(load), length_(length), first_(first), count_(count), keys_(load.sizes, length) {}

    /// Writes the row-major positions of the wanted ranks of the line that begins at `start`.
    void order(std::int64_t start, const function* less, std::int64_t* result) {
        for (std::int64_t done = 0; done < length_; done += tile_elements) {
            const std::int64_t part = std::min(tile_elements, length_ - done);
            keys_.put(done, load_at(runner_, load_, start + done, part), part);
        }
        if (less != nullptr) {
            by_function(*less, result);
        } else if (keys_.member_count() > 1) {
            by_words(result);
        } else {
            by_one_word(result);
        }
        for (std::int64_t i = 0; i < count_; ++i) result[i] += start;
    }

private:
    /// A key and its position are one number, of 64 bits if the keys span few enough values.
    void by_one_word(std::int64_t* result) {
        const std::byte* const words = keys_.at(0)[0];
        const std::size_t size = keys_.size_of(0);
        std::uint64_t least = UINT64_MAX;
        std::uint64_t most = 0;
        for (std::int64_t i = 0; i < length_; ++i) {
            least = std::min(least, word_at(words, size, i));
            most = std::max(most, word_at(words, size, i));
        }
        const auto shift = static_cast<int>(std::bit_width<std::uint64_t>(length_));
        const auto sort_as = [&]<class Item>(std::vector<Item>& items) {
            items.resize(length_);
            for (std::int64_t i = 0; i < length_; ++i)
                items[i] = Item{word_at(words, size, i) - least} << shift | Item(i);
            sort_ranks(items, first_, first_ + count_);
            for (std::int64_t i = 0; i < count_; ++i)
                result[i] = static_cast<std::int64_t>(items[first_ + i] & ((Item{1} << shift) - 1));
        };
        static_cast<int>(std::bit_width(most - least)) + shift <= 64 ? sort_as(narrow_) : sort_as(wide_);
    }

    void by_words(std::int64_t* result) {
        const members words = keys_.at(0);
        start_positions();
        sort_ranks(positions_, first_, first_ + count_, [&](std::int64_t a, std::int64_t b) {
            for (std::size_t key = 0; key < words.size(); ++key) {
                const std::uint64_t left = word_at(words[key], keys_.size_of(key), a);
                const std::uint64_t right = word_at(words[key], keys_.size_of(key), b);
                if (left != right) return left < right;
            }
            return a < b;
        });
        std::copy_n(positions_.begin() + first_, count_, result);
    }

    /// A merge sort, which unlike the others stays within its range whatever the function answers.
    void by_function(const function& less, std::int64_t* result) {
        start_positions();
        std::byte answer{};
        const members answers{&answer};
        std::ranges::stable_sort(positions_, [&](std::int64_t a, std::int64_t b) {
            combine(runner_, less, 1, keys_.at(a), keys_.at(b), answers);
            return answer != std::byte{};
        });
        std::copy_n(positions_.begin() + first_, count_, result);
    }

    void start_positions() {
        positions_.resize(length_);
        std::iota(positions_.begin(), positions_.end(), 0);
    }

    machine& runner_;
    const function& load_;
    std::int64_t length_, first_, count_;
    records keys_;
    std::vector<std::int64_t> positions_;
    std::vector<std::uint64_t> narrow_;
    std::vector<__uint128_t> wide_;
};

}  // namespace

launcher order_launcher(routine_builder& builder) {
    const step_parts parts(builder);
    return
        [load = parts.build("load"), less = parts.has("less") ? std::optional(parts.build("less")) : std::nullopt,
         order = parts.buffer("order"), size = builder.number("size"), length = builder.number("length"),
         first = builder.number("first"), count = builder.number("count")](machine& runner, std::int64_t /*groups*/) {
            line_sorter sorter(runner, load, runner.number(length), runner.number(first), runner.number(count));
            auto* result = reinterpret_cast<std::int64_t*>(runner.buffer(order));
            for (std::int64_t start = 0; start < runner.number(size); start += runner.number(length)) {
                sorter.order(start, less ? &*less : nullptr, result);
                result += runner.number(count);
            }
        };
}

}  // namespace lazy::detail::host
