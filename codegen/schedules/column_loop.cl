// The CPU schedule's innermost loop, which runs a step with each `column` and its `count` of live lanes.

//: column_loop
$if one_vector
{
    const int column = 0, count = p.columns;
    ${step}
}
$else
$if cheap
{
    index_t column = ${first};
    for (; column <= ${last} - LANES; column += LANES) {
        const int count = LANES;
        ${step}
    }
    if (column < ${last}) {
        const int count = (${last} - column) & (LANES - 1);
        ${step}
    }
}
$else
for (index_t column = ${first}; column < ${last}; column += LANES) {
    const int count = min((index_t)LANES, ${last} - column);
    ${step}
}
$end
$end

//: column_step
${look_ahead}
$if keeps
const size_t k = (size_t)column / LANES;
$end
${body}
