// What every program starts with.

//: header
$if general
// A general kernel, for any size.
$end
#pragma OPENCL FP_CONTRACT OFF
$if float64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
$end
${foreign}
#define INLINE static inline __attribute__((always_inline))
#define LANES ${lanes}
typedef ${index} index_t;
typedef ${index_lanes} index_lanes;

typedef struct {
    ${fields}
} arguments;

$if spilled
#define PARAMETERS ${parameters}constant arguments* spilled
#define ARGUMENTS ${arguments}spilled
$else
#define PARAMETERS ${parameters}const arguments p
#define ARGUMENTS ${arguments}p
$end

$if !gpu
#define SPOOLED (16 * LANES)
#ifdef __clang__
#define USUALLY(condition) __builtin_expect(condition, 1)
#else
#define USUALLY(condition) (condition)
#endif
// PoCL compiles a kernel's own body three times, but a function that it calls only once. Inlining the body into that
// function copies the arguments to registers, where no store can seem to change them.
#define KERNEL(name) \
    INLINE void name##_body(index_t item, PARAMETERS); \
    static __attribute__((noinline)) void name##_item(index_t item, PARAMETERS) { name##_body(item, ARGUMENTS); } \
    kernel __attribute__((reqd_work_group_size(1, 1, 1))) void name(PARAMETERS) { name##_item(get_group_id(0), ARGUMENTS); } \
    INLINE void name##_body(index_t item, PARAMETERS)
$else
#define GROUP ${group}
$if nvidia
#define GROUP_ID get_group_id(0)
$else
// Very many groups take several launches, whose offsets only the global id includes.
#define GROUP_ID (get_global_id(0) / GROUP)
$end
#define KERNEL(name) kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void name(PARAMETERS)
// Ends every kernel that has barriers. PoCL gives each edge from a barrier's blocks into a shared exit its own copy of
// that exit, and then sends the whole group down the first work-item's edge. A last barrier leaves only one such edge.
#ifdef POCL_DEVICE_ADDRESS_BITS
#define CONVERGE() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define CONVERGE()
#endif
// A slot is one work-item's lanes of a row.
$if interleaved
#define LANE_STEP (1 << p.lane_shift)
#define COLUMN_OF(slot) (((slot) >> p.lane_shift << p.lane_shift) * LANES + ((slot) & (LANE_STEP - 1)))
#define COUNT_AT(column) (int)min((index_t)LANES, (p.columns - (column) + LANE_STEP - 1) >> p.lane_shift)
$else
#define COLUMN_OF(slot) ((slot) * LANES)
#define COUNT_AT(column) (int)min((index_t)LANES, p.columns - (column))
$end
$end

// It follows the prelude, whose functions have variables of this name.
//: spilled_arguments
#define p (*spilled)
