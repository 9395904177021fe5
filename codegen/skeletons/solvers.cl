// Solvers for stacks of small matrices, in one launch, and what they share with the blocked ones in panels.cl.
// All work is in double. METHOD says what is computed.

//: solver_failure
// Leaves the count less the position of the first matrix that fails.
#define REPORT_FAILURE(which) atomic_max(failure, (int)(p.count - (which)))

//: determinant_parts
// For `real`, a double or a vector of them, and `whole`, the integers of that shape. A determinant is kept as a
// fraction from 1 up to 2 and a power of two, so that it cannot overflow on the way.
typedef struct { real fraction; whole exponent, is_zero; } determinant;

INLINE real normalised(real x, whole* exponent) {
    const whole is_tiny = fabs(x) < 0x1p-1022;
    x = is_tiny ? x * 0x1p64 : x;
    const whole power = (AS_WHOLE(x) >> 52 & 0x7ff) - 1023;
    const whole shift = power == -1023 || power == 1024 ? (whole)0 : power;
    *exponent += is_tiny ? shift - 64 : shift;
    return AS_REAL(AS_WHOLE(x) - shift * (1L << 52));
}

INLINE void take_pivot(determinant* found, real pivot) {
    found->is_zero |= pivot == 0;
    const real product = found->fraction * normalised(pivot, &found->exponent);
    found->fraction = normalised(product, &found->exponent);
}

INLINE void store_determinant(index_t which, double fraction, long exponent, long is_zero, PARAMETERS) {
    if (is_zero) fraction = 0;
    const long power = clamp(exponent, -2000L, 2000L), part = power / 2;
    const double value = fraction * as_double((part + 1023) << 52) * as_double((power - part + 1023) << 52);
    const outcome parts = {value, fraction, (double)exponent};
    store(which, parts);
}

//: scalar_determinant
typedef double real;
typedef long whole;
#define AS_REAL as_double
#define AS_WHOLE as_long
${determinant_parts}

//: small_methods
#define SOLVES 0
#define INVERTS 1
#define FINDS_DETERMINANT 2
#define FINDS_CHOLESKY 3
#define HAS_SIDES (METHOD == SOLVES || METHOD == INVERTS)
${solver_failure}

// For Cholesky's upper factor, the steps exchange rows and columns.
#define PLACE(which, row, column) ((which) * n * n + (row) * p.down + (column) * p.across)
#define SIDE_PLACE(which, row, column) (((which) * n + (row)) * p.sides + (column))
#if METHOD == INVERTS
#define SIDE(which, row, column) ((row) == (column) ? 1.0 : 0.0)
#else
#define SIDE(which, row, column) load_side(SIDE_PLACE(which, row, column)).m0
#endif
#define STORE(place, value) { const number stored = {value}; store(place, stored); }

// A vector's lanes take one matrix each, and exchange rows by selection. A unit is eight matrices. The last repeats its
// last matrix, and does not store the repeats.
//: small_solver cpu_schedule
${small_methods}

#if METHOD == FINDS_DETERMINANT
typedef double8 real;
typedef long8 whole;
#define AS_REAL as_double8
#define AS_WHOLE as_long8
${determinant_parts}
#endif

typedef double8 row_of_cells[2 * LONGEST];
#define LANE(vector) ((double*)&(vector))[lane]

// Clears column `j` below the diagonal, and gives the pivot, negated if rows were exchanged.
INLINE double8 eliminate(row_of_cells* a, int j, int n, int width) {
    long8 largest = as_long8(fabs(a[j][j])), chosen = j;
    for (int i = j + 1; i < n; ++i) {
        const long8 size = as_long8(fabs(a[i][j]));
        chosen = size > largest ? (long8)i : chosen;
        largest = size > largest ? size : largest;
    }
    for (int i = j + 1; i < n; ++i) {
        const long8 swaps = chosen == i;
        for (int c = j; c < width; ++c) {
            const double8 upper = a[j][c], lower = a[i][c];
            a[j][c] = swaps ? lower : upper;
            a[i][c] = swaps ? upper : lower;
        }
    }
    const double8 pivot = a[j][j], divisor = pivot == 0 ? (double8)1 : pivot;
    for (int i = j + 1; i < n; ++i) {
        const double8 factor = -a[i][j] / divisor;
        for (int c = j + 1; c < width; ++c) a[i][c] = fma(factor, a[j][c], a[i][c]);
    }
    return chosen == j ? pivot : -pivot;
}

INLINE void substitute_back(row_of_cells* a, int n, int width) {
    for (int j = n - 1; j >= 0; --j) {
        for (int c = n; c < width; ++c) {
            const double8 x = a[j][c] /= a[j][j];
            for (int i = 0; i < j; ++i) a[i][c] = fma(-a[i][j], x, a[i][c]);
        }
    }
}

// Gives the lanes that are not positive definite.
INLINE long8 factorise_symmetric(row_of_cells* a, int n) {
    long8 fails = 0;
    for (int j = 0; j < n; ++j) {
        fails |= a[j][j] <= 0;
        const double8 root = a[j][j] = sqrt(a[j][j]);
        for (int i = j + 1; i < n; ++i) {
            const double8 factor = a[i][j] /= root;
            for (int c = j + 1; c <= i; ++c) a[i][c] = fma(-factor, a[c][j], a[i][c]);
        }
    }
    return fails;
}

// Takes `live` matrices from `first` on, with `sides` of their right-hand sides from `start` on.
INLINE void solve_lanes(index_t first, int live, index_t start, int sides, PARAMETERS) {
    row_of_cells a[LONGEST];
    const int n = p.size;
    for (int i = 0; i < n; ++i) {
        for (int c = 0; c < (METHOD == FINDS_CHOLESKY ? i + 1 : n); ++c) {
#pragma unroll
            for (int lane = 0; lane < 8; ++lane) LANE(a[i][c]) = load(PLACE(first + min(lane, live - 1), i, c)).m0;
        }
#if HAS_SIDES
        for (int c = 0; c < sides; ++c) {
#pragma unroll
            for (int lane = 0; lane < 8; ++lane) LANE(a[i][n + c]) = SIDE(first + min(lane, live - 1), i, start + c);
        }
#endif
    }
#if METHOD == FINDS_DETERMINANT
    determinant found = {(real)1, (whole)0, (whole)0};
    for (int j = 0; j < n; ++j) take_pivot(&found, eliminate(a, j, n, n));
    for (int lane = 0; lane < live; ++lane) {
        store_determinant(first + lane, LANE(found.fraction), ((long*)&found.exponent)[lane], ((long*)&found.is_zero)[lane], ARGUMENTS);
    }
#else
#if HAS_SIDES
    long8 fails = 0;
    for (int j = 0; j < n; ++j) fails |= eliminate(a, j, n, n + sides) == 0;
    substitute_back(a, n, n + sides);
#else
    const long8 fails = factorise_symmetric(a, n);
#endif
    for (int lane = 0; lane < live; ++lane) {
        if (((const long*)&fails)[lane]) REPORT_FAILURE(first + lane);
        for (int i = 0; i < n; ++i) {
#if HAS_SIDES
            for (int c = 0; c < sides; ++c) STORE(SIDE_PLACE(first + lane, i, start + c), LANE(a[i][n + c]))
#else
            for (int c = 0; c < n; ++c) STORE(PLACE(first + lane, i, c), c <= i ? LANE(a[i][c]) : 0.0)
#endif
        }
    }
#endif
}

KERNEL(small_solver) {
    for (index_t unit = item * p.share; unit < min((item + 1) * p.share, p.units); ++unit) {
        for (index_t start = 0; start < max(p.sides, (index_t)1); start += LONGEST) {
            solve_lanes(8 * unit, min((index_t)8, p.count - 8 * unit), start, min((index_t)LONGEST, p.sides - start), ARGUMENTS);
        }
    }
}

// A team of one work-item for each row holds a matrix in local memory, with `p.chunk` of its right-hand sides.
//: small_solver gpu_schedule
${small_methods}

#if METHOD == FINDS_DETERMINANT
${scalar_determinant}
#endif

#define A(row, column) own[(row) * lead + (column)]

KERNEL(small_solver) {
    local double cells[CELLS];
    if (p.size == 0) return;
    const int team = (int)get_local_id(0) / (int)p.size, t = (int)get_local_id(0) % (int)p.size;
    const index_t unit = (index_t)GROUP_ID * p.teams + team, which = unit / p.chunks, start = unit % p.chunks * p.chunk;
    // For a work-item without a matrix, every loop but the one with the barriers is empty.
    const bool is_live = team < p.teams && which < p.count;
    const int n = is_live ? p.size : 0, width = is_live ? n + min(p.chunk, p.sides - start) : 0, lead = p.lead;
    local double* const own = cells + (is_live ? team * n * lead : 0);
    for (int i = 0; i < n; ++i) A(i, t) = load(PLACE(which, i, t)).m0;
#if HAS_SIDES
    for (int c = n + t; c < width; c += n) {
        for (int i = 0; i < n; ++i) A(i, c) = SIDE(which, i, start + c - n);
    }
#endif
    bool fails = false;
#if METHOD == FINDS_DETERMINANT
    determinant found = {1, 0, 0};
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < p.size; ++j) {
#if METHOD == FINDS_CHOLESKY
        const double pivot = is_live ? A(j, j) : 1;
        fails |= pivot <= 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (is_live && t >= j) A(t, j) = t == j ? sqrt(pivot) : A(t, j) / sqrt(pivot);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (is_live && t > j) {
            const double factor = -A(t, j);
            for (int c = j + 1; c <= t; ++c) A(t, c) = fma(factor, A(c, j), A(t, c));
        }
#else
        int chosen = j;
        double pivot = 0;
        for (int i = j; i < n; ++i) {
            const double x = A(i, j);
            if (as_long(fabs(x)) > as_long(fabs(pivot))) pivot = x, chosen = i;
        }
        fails |= pivot == 0;
#if METHOD == FINDS_DETERMINANT
        if (t == 0) take_pivot(&found, chosen == j ? pivot : -pivot);
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int c = j + t; c < width; c += n) {
            const double upper = A(j, c);
            A(j, c) = A(chosen, c);
            A(chosen, c) = upper;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t > j && pivot != 0) {
            const double factor = -A(t, j) / pivot;
            for (int c = j + 1; c < width; ++c) A(t, c) = fma(factor, A(j, c), A(t, c));
        }
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#if METHOD == FINDS_DETERMINANT
    if (is_live && t == 0) store_determinant(which, found.fraction, found.exponent, found.is_zero, ARGUMENTS);
#else
    if (is_live && t == 0 && fails) REPORT_FAILURE(which);
#endif
#if HAS_SIDES
    for (int c = n + t; c < width; c += n) {
        for (int i = n - 1; i >= 0; --i) {
            double x = A(i, c);
            for (int j = n - 1; j > i; --j) x = fma(-A(i, j), A(j, c), x);
            A(i, c) = x /= A(i, i);
            STORE(SIDE_PLACE(which, i, start + c - n), x)
        }
    }
#elif METHOD == FINDS_CHOLESKY
    for (int i = 0; i < n; ++i) STORE(PLACE(which, i, t), t <= i ? A(i, t) : 0.0)
#endif
    CONVERGE();
}
