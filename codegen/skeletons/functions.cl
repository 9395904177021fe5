// The frame around an algorithm's kernel: its records, and the functions generated from its operands.
// In a skeleton, each `${name}` is the template of that name.

//: skeleton_header
// A work-item's lanes are always neighbours; interleaved only means that they are not aligned.
#undef LANE_STEP
#define LANE_STEP 1
${skeleton_unroll}
#define SCALAR_MEMBER(m, S, T, I) S m;
#define VECTOR_MEMBER(m, S, T, I) T m;
#define GET_LANE(m, S, T, I) one.m = ((const S*)&all->m)[lane];
#define SET_LANE(m, S, T, I) ((S*)&all->m)[lane] = one.m;

//: skeleton_unroll nvidia
// Private arrays stay in registers only if the loops over them are unrolled.
#define UNROLL _Pragma("unroll")

//: skeleton_unroll cpu
// Between barriers, PoCL can take minutes to compile what it has unrolled.
#define UNROLL _Pragma("nounroll")

//: skeleton_unroll
#define UNROLL

//: skeleton_record
// For each member: its name, scalar type, vector type and mask type.
#define ${name}_MEMBERS(X)${members}
typedef struct { ${name}_MEMBERS(SCALAR_MEMBER) } ${name};
$if lanes
typedef struct { ${name}_MEMBERS(VECTOR_MEMBER) } ${name}_lanes;
INLINE ${name} ${name}_at(const ${name}_lanes* all, int lane) {
    ${name} one = {0};
    ${name}_MEMBERS(GET_LANE)
    return one;
}
INLINE void ${name}_put(${name}_lanes* all, int lane, ${name} one) { ${name}_MEMBERS(SET_LANE) }
$end

//: skeleton_function
INLINE ${result} ${name}_with(${parameters}PARAMETERS) {
$if count
    const int count = ${count};
$end
    ${body}
}
#define ${name}(${names}) ${name}_with(${names}, ARGUMENTS)
