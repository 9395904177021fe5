// The edges of an elementwise kernel, element by element. They have the loops of the whole array. Loop n has `whole<n>`
// rounds, of which `inner<n>` from `before<n>` on are not in its margins. lib/plan/binding.cpp fills these fields.

//: edges cpu_schedule
// A work-item takes about the rows whose interior it has just had in its cache.
for (index_t row = item * p.edge_share; row < min((item + 1) * p.edge_share, p.edge_units); ++row) {
    index_t rest = row, skipped = p.inner${n};
    ${variables}
    for (index_t round = 0; round < p.whole${n} - skipped; ++round) {
        const index_t column = round < p.before${n} ? round : round + skipped;
        ${body}
    }
}

//: edge_variable cpu_schedule
const index_t ${variable} = rest % p.whole${n};
rest /= p.whole${n};
if (${variable} < p.before${n} || ${variable} >= p.before${n} + p.inner${n}) skipped = 0;

//: edges gpu_schedule
// The first groups take the edges. Face n has the elements in the margins of loop n, and of no earlier one.
if (GROUP_ID < p.edge_share) {
    index_t rest = (index_t)GROUP_ID * GROUP + get_local_id(0);
    if (rest >= p.edge_units) return;
    int face = 0;
    ${faces}
    ${variables}
    ${body}
    return;
}

//: edge_face gpu_schedule
if (face == ${n} && rest >= p.face${n}) rest -= p.face${n}, ++face;

//: edge_variable gpu_schedule
const index_t rounds${n} = face > ${n} ? p.inner${n} : face == ${n} ? p.whole${n} - p.inner${n} : p.whole${n};
index_t ${variable} = rest % rounds${n};
rest /= rounds${n};
${variable} += face > ${n} ? p.before${n} : face == ${n} && ${variable} >= p.before${n} ? p.inner${n} : 0;
