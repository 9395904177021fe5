// Reads arbitrary text as a manifest of either format.
// A line that is accepted must survive being written and read again, and planning.
#include <algorithm>
#include <cstdlib>
#include <random>
#include <stdexcept>

#include <lazy_array/error.hpp>

#include "codegen/rolled_kernel.hpp"
#include "lib/prewarm/kind_names.hpp"
#include "lib/prewarm/lines.hpp"
#include "lib/prewarm/prewarming.hpp"

namespace {

using namespace lazy::detail;

void plan_for_a_device(const manifest_entry& entry) {
    if (entry.graph.nodes.empty() && entry.loop.empty()) return;
    const device_traits device{.gpu_schedule = entry.graph.nodes.size() % 2 == 0};
    const prewarm_work work = work_to_prewarm(entry, device);
    for (const prewarmed_kernel& each : work.kernels) generate_kernel(each.spec, device);
    if (!work.loop.empty()) generate_roll(work.loop, device);
}

void check(std::string_view line) {
    split_expression_line(line);
    const manifest_entry entry = read_entry(line);
    const std::string written = write_entry(entry);
    try {
        if (write_entry(read_entry(written)) != written) std::abort();
    } catch (const lazy::error&) {
        std::abort();
    }
    try {
        plan_for_a_device(entry);
    } catch (const std::logic_error&) {  // NOLINT(bugprone-empty-catch): a text that names no template, or the like
    }
}

/// Another value of the same sort as `old`, which is a number or a name.
std::string stand_in_for(std::string_view old, std::minstd_rand& random) {
    const auto pick = [&](const auto& choices) { return choices[random() % std::size(choices)]; };
    if (old.find_first_not_of("-0123456789") == std::string_view::npos) {
        constexpr std::int64_t edges[] = {-1, 16, 17, 65536, INT32_MAX, std::int64_t{1} << 40, INT64_MAX, INT64_MIN};
        return std::to_string(random() % 4 == 0 ? pick(edges) : static_cast<std::int64_t>(random() % 9));
    }
    if (std::ranges::count(kind_names, old, &named_kind::name) > 0) return std::string(pick(kind_names).name);
    if (std::ranges::count(op_table, old, &op_info::name) > 0) return std::string(pick(op_table).name);
    return lazy::dtype(static_cast<lazy::type_id>(random() % static_cast<int>(lazy::type_id::vector))).name();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

/// Nearly every change of bytes breaks the JSON, so half the changes replace one value, and reach the checks behind it.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
    constexpr std::string_view letters = "-0123456789_abcdefghijklmnopqrstuvwxyz";
    std::minstd_rand random(seed);
    std::string text(reinterpret_cast<const char*>(data), size);
    const std::size_t start = text.find_first_of(letters, text.find_first_of(":,[", random() % (size + 1)));
    const std::size_t end = text.find_first_not_of(letters, start);
    if (random() % 2 == 0 || end == std::string::npos || text.compare(end, 2, "\":") == 0) {
        return LLVMFuzzerMutate(data, size, room);
    }
    text.replace(start, end - start, stand_in_for(text.substr(start, end - start), random));
    return std::copy_n(text.begin(), std::min(text.size(), room), data) - data;
}
// NOLINTEND(readability-identifier-naming)

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) {  // NOLINT(readability-identifier-naming)
    try {
        for (const manifest_line& line : lines_of({reinterpret_cast<const char*>(data), size})) check(line.text);
    } catch (const lazy::error&) {  // NOLINT(bugprone-empty-catch): a refusal is a correct outcome
    }
    return 0;
}
