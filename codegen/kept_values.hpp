#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "codegen/reduction_pass.hpp"

namespace lazy::detail {

/// The vectors that a work-item keeps from one pass over a row for a later one, in arrays indexed by `k`.
/// On a GPU these are registers, and spare even a load; on a CPU they are stack, and spare only costly work.
class kept_values {
public:
    kept_values(const kernel_context& kernel, const std::vector<reduction_pass>& passes);

    std::string declarations() const;
    /// Names in `body` the values that passes before `pass` have kept.
    void recall(std::size_t pass, scope& body) const;
    /// The statements that keep what `pass` has computed in `body`.
    std::string save(std::size_t pass, const scope& body) const;

private:
    struct entry {
        int id;
        std::size_t pass;
    };

    const kernel_spec& spec_;
    std::vector<entry> kept_;
};

}  // namespace lazy::detail
