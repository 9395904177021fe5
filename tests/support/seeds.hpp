#pragma once

#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

namespace lazy::test {

/// The seeds of a random test, unless LAZY_ARRAY_TEST_FIRST_SEED or LAZY_ARRAY_TEST_SEEDS asks for others. A forced
/// schedule gets fewer, since PoCL takes several times longer to compile kernels with barriers.
inline std::vector<unsigned> test_seeds(unsigned usual_count, unsigned count_with_forced_schedule) {
    const auto setting = [](const char* name, unsigned otherwise) {
        const char* const text = std::getenv(name);
        return text != nullptr ? static_cast<unsigned>(std::stoul(text)) : otherwise;
    };
    const bool is_forced = std::getenv("LAZY_ARRAY_SCHEDULE") != nullptr;
    std::vector<unsigned> seeds(setting("LAZY_ARRAY_TEST_SEEDS", is_forced ? count_with_forced_schedule : usual_count));
    std::iota(seeds.begin(), seeds.end(), setting("LAZY_ARRAY_TEST_FIRST_SEED", 0));
    return seeds;
}

}  // namespace lazy::test
