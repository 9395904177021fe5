// What the kernels of products share: a group multiplies one tile of the result, which its work-items hold in registers.
// The operands pass through registers and then local memory, DEPTH at a time, so any expression can feed them.
//
// A warp is 8 work-items high and 4 wide, a group is DOWN warps high, and a work-item has ROWS by COLUMNS elements.
// WIDE says that they are doubles, and TENSOR that tensor cores multiply them. An operand's SEGMENT is how many
// neighbouring work-items read along the sum. It is 1 if memory runs the other way, and its load then takes the position
// in the sum before the other.

//: product_tiles
#if WIDE
#define REAL double
#else
#define REAL float
#endif
#define JOIN(a, b) a##b
#define RUN_OF(type, count) JOIN(type, count)
typedef REAL real;
#define ROLLED _Pragma("nounroll")

// A work-item's rows and columns come in runs, which one access to local memory takes, or as tensor cores deal them.
// NVIDIA serves a wide access in half the time if either of the two lowest bits of the work-item has no say in it.
#if TENSOR
#define ROW_RUN 2
#define COLUMN_RUN 2
#define PLACE_DOWN (ID / 4 % 8)
#define PLACE_ACROSS (ID % 4)
#else
#if WIDE || ROWS == 2
#define ROW_RUN 2
#else
#define ROW_RUN 4
#endif
#if WIDE || COLUMNS == 2
#define COLUMN_RUN 2
#else
#define COLUMN_RUN 4
#endif
#define PLACE_DOWN (ID / 8 % 4 * 2 + ID % 2)
#define PLACE_ACROSS (ID / 2 % 4)
#endif

#define ID ((int)get_local_id(0) & (GROUP - 1))
#define ACROSS (GROUP / 32 / DOWN)
#define TILE_ROWS (DOWN * 8 * ROWS)
#define TILE_COLUMNS (ACROSS * 4 * COLUMNS)
#define WARP_ROW (ID / 32 / ACROSS * 8 * ROWS)
#define WARP_COLUMN (ID / 32 % ACROSS * 4 * COLUMNS)
#define OWN_ROW(i) (WARP_ROW + PLACE_DOWN * ROW_RUN + ((i) / ROW_RUN * 8 * ROW_RUN + (i) % ROW_RUN))
#define OWN_COLUMN(j) (WARP_COLUMN + PLACE_ACROSS * COLUMN_RUN + ((j) / COLUMN_RUN * 4 * COLUMN_RUN + (j) % COLUMN_RUN))
#define FOR_EACH_OWN(i, j) UNROLL for (int i = 0; i < ROWS; ++i) UNROLL for (int j = 0; j < COLUMNS; ++j)

// A stage holds DEPTH lines of the left operand and then of the right one. The padding spreads them over the banks.
#define PADDING (TENSOR && !WIDE ? 8 : 4)
#define LEFT_PITCH (TILE_ROWS + PADDING)
#define RIGHT_PITCH (TILE_COLUMNS + PADDING)
#define RIGHT_START (DEPTH * LEFT_PITCH)
#define STAGE (DEPTH * (LEFT_PITCH + RIGHT_PITCH))
#define DECLARE_STAGES(name) local real name[2 * STAGE] __attribute__((aligned(16)))

// Where a work-item's element `e` of an operand's part of a stage lies, across the sum and along it.
#define SHARE_OF(extent) ((extent) * DEPTH / GROUP)
#define PLACE_IN(extent, segment, e) (ID / (segment) % (extent) + (e) * GROUP / (segment) % (extent))
#define DEPTH_IN(extent, segment, e) \
    (ID % (segment) + ID / ((segment) * (extent)) * (segment) + (e) * GROUP / ((segment) * (extent)) * (segment))

// Loads the lines from `k` on. Places past the matrix repeat its last, and if `is_ragged`, lines from `end` on are 0.
#define FETCH(to, load, extent, segment, batch, first, count, k, end, is_ragged) \
    UNROLL for (int e = 0; e < SHARE_OF(extent); ++e) { \
        const index_t across = min((first) + PLACE_IN(extent, segment, e), (count) - 1); \
        const index_t line = (k) + DEPTH_IN(extent, segment, e), along = (is_ragged) ? min(line, (end) - 1) : line; \
        const real loaded = load(batch, (segment) > 1 ? across : along, (segment) > 1 ? along : across).m0; \
        to[e] = along == line ? loaded : 0; \
    }
#define PUT(to, from, extent, segment) \
    UNROLL for (int e = 0; e < SHARE_OF(extent); ++e) \
        (to)[DEPTH_IN(extent, segment, e) * ((extent) + PADDING) + PLACE_IN(extent, segment, e)] = as_factor(from[e]);

INLINE real as_factor(real x) {
#if TENSOR && !WIDE
    // Tensor cores would cut the low bits off.
    uint rounded;
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(x));
    return as_float(rounded);
#else
    return x;
#endif
}

typedef RUN_OF(REAL, ROW_RUN) row_run;
typedef RUN_OF(REAL, COLUMN_RUN) column_run;

#if TENSOR
// A warp adds the product of 16 by 8 and 8 by 8 elements to two columns in two rows of each work-item.
INLINE void multiply_in_warp(real* upper, real* lower, const real* a, const real* b) {
#if WIDE
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
        : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else
    asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(upper[0]), "+f"(upper[1]), "+f"(lower[0]), "+f"(lower[1])
        : "r"(as_uint(a[0])), "r"(as_uint(a[1])), "r"(as_uint(a[2])), "r"(as_uint(a[3])), "r"(as_uint(b[0])),
          "r"(as_uint(b[1])));
#endif
}

INLINE void multiply_lines(real sums[ROWS][COLUMNS], local const real* stage, int first, int last) {
    local const row_run* left = (local const row_run*)(stage + PLACE_ACROSS * LEFT_PITCH + OWN_ROW(0));
    local const real* right = stage + RIGHT_START + PLACE_ACROSS * RIGHT_PITCH + WARP_COLUMN + PLACE_DOWN;
    UNROLL for (int k = first; k < last; k += 8) {
        real b[COLUMNS];
        UNROLL for (int j = 0; j < COLUMNS; ++j) b[j] = right[(k + j % 2 * 4) * RIGHT_PITCH + j / 2 * 8];
        UNROLL for (int i = 0; i < ROWS; i += 2) {
            const row_run early = left[k * (LEFT_PITCH / 2) + 4 * i], late = left[(k + 4) * (LEFT_PITCH / 2) + 4 * i];
            const real a[4] = {early.x, early.y, late.x, late.y};
            UNROLL for (int j = 0; j < COLUMNS; j += 2) multiply_in_warp(&sums[i][j], &sums[i + 1][j], a, &b[j]);
        }
    }
}
#else
INLINE void multiply_lines(real sums[ROWS][COLUMNS], local const real* stage, int first, int last) {
    local const row_run* left = (local const row_run*)(stage + OWN_ROW(0));
    local const column_run* right = (local const column_run*)(stage + RIGHT_START + OWN_COLUMN(0));
    UNROLL for (int k = first; k < last; ++k) {
        row_run a[ROWS / ROW_RUN];
        column_run b[COLUMNS / COLUMN_RUN];
        UNROLL for (int i = 0; i < ROWS / ROW_RUN; ++i) a[i] = left[k * (LEFT_PITCH / ROW_RUN) + 8 * i];
        UNROLL for (int j = 0; j < COLUMNS / COLUMN_RUN; ++j) b[j] = right[k * (RIGHT_PITCH / COLUMN_RUN) + 4 * j];
        FOR_EACH_OWN(i, j) sums[i][j] = fma(((const real*)a)[i], ((const real*)b)[j], sums[i][j]);
    }
}
#endif

typedef struct {
    index_t batch, row, column;
} corner;

// One tile of the product, summed from `k` up to `end`, which is further. The first round takes what is left over, so
// that the others test nothing. The stages are free again afterwards.
INLINE void multiply_tile(real sums[ROWS][COLUMNS], local real* stages, corner at, index_t k, index_t end, PARAMETERS) {
    real left[SHARE_OF(TILE_ROWS)], right[SHARE_OF(TILE_COLUMNS)];
#define FETCH_BOTH(end, is_ragged) \
    FETCH(left, load_left, TILE_ROWS, LEFT_SEGMENT, at.batch, at.row, p.rows, k, end, is_ragged) \
    FETCH(right, load_right, TILE_COLUMNS, RIGHT_SEGMENT, at.batch, at.column, p.columns, k, end, is_ragged)
#define PUT_BOTH(stage) \
    PUT(stages + (stage), left, TILE_ROWS, LEFT_SEGMENT) \
    PUT(stages + (stage) + RIGHT_START, right, TILE_COLUMNS, RIGHT_SEGMENT)
    const index_t first_end = k + (end - k - 1) % DEPTH + 1;
    FETCH_BOTH(first_end, true)
    PUT_BOTH(0)
    FOR_EACH_OWN(i, j) sums[i][j] = 0;
    k = first_end;
    int current = 0;
#if TENSOR
    // Tensor cores work on by themselves while the next stage is filled, and the one after it fetched.
    if (k < end) {
        FETCH_BOTH(end, false)
    }
    ROLLED for (; k <= end; current = STAGE - current) {
        barrier(CLK_LOCAL_MEM_FENCE);
        multiply_lines(sums, stages + current, 0, 8);
        PUT_BOTH(STAGE - current)
        k += DEPTH;
        if (k < end) {
            FETCH_BOTH(end, false)
        }
        multiply_lines(sums, stages + current, 8, DEPTH);
    }
#else
    // With no branch in a round, the compiler can spread its loads and stores among the multiplications.
    barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED for (; k < end; k += DEPTH) {
        FETCH_BOTH(end, false)
        multiply_lines(sums, stages + current, 0, DEPTH);
        current = STAGE - current;
        PUT_BOTH(current)
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    multiply_lines(sums, stages + current, 0, DEPTH);
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
}
