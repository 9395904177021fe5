#pragma once

#include <cstdint>

#include "lib/algorithms/skeleton_call.hpp"

namespace lazy::detail {

/// The rows or columns from `first` up to `last`.
struct index_range {
    std::int64_t first, last;

    std::int64_t size() const { return last - first; }
};

/// Factorises a stack of square matrices of doubles and solves with it, by the kernels of panels.cl and by products.
/// Every stack here has three axes and is row-major from the start of its own memory.
class blocked_matrices {
public:
    /// `matrices` will be overwritten.
    blocked_matrices(executor& place, node_ref matrices);

    /// Cholesky's factors, from the upper triangles. Only their own upper triangles are set.
    node_ref upper_factors();
    /// LU with partial pivoting, in place. Gives the pivots along one axis, each negated if it exchanged two rows.
    node_ref factorise();
    /// After `factorise`, replaces right-hand sides with solutions.
    void solve(const node_ref& sides);
    /// The same for matrices that are triangular.
    void solve_triangular(const node_ref& sides, bool is_upper);
    /// Names the first matrix that was not positive definite, or had a zero to divide by; see solvers.cl.
    const node_ref& failure() const { return failure_; }

    /// The least size at which every kernel is used.
    static std::int64_t size_for_all_kernels();

private:
    struct triangle {
        bool is_upper, has_unit_diagonal;
    };

    index_range first_part(index_range whole) const;
    skeleton_call start(std::string_view kernel) const;
    void subtract_product(const node_ref& a, const node_ref& b, const node_ref& target) const;
    void cholesky(const node_ref& factors, index_range rows);
    void cholesky_panel(const node_ref& factors, index_range rows);
    void eliminate(index_range columns);
    void lu_panel(index_range columns);
    void move_rows(const node_ref& target, index_range panels);
    void substitute(triangle half, index_range rows, const node_ref& sides, index_range columns);
    void substitute_panel(triangle half, index_range rows, const node_ref& sides, index_range columns);

    executor& place_;
    node_ref matrices_;
    std::int64_t count_, size_, group_, block_;
    node_ref failure_;
    /// For each row of each matrix, as in `lu_panel`.
    node_ref sources_, positions_, pivots_;
    node_ref offers_;
};

}  // namespace lazy::detail
