// Reductions whose lanes run along a kept axis, so that each lane has its own result. The rows are the reduced
// loops, and the lines are the outer kept ones. The rows are split as in rows.cl, and stay in order.
// The fields of `p` are declared in codegen/schedule_arguments.hpp.

//: columns cpu_schedule
KERNEL(reduce_columns) {
    const index_t first_unit = item * p.units_per_item;
    const index_t last_unit = min(first_unit + p.units_per_item, p.units);
    for (index_t unit = first_unit; unit < last_unit; ++unit) {
        // A panel is as many columns as stream well from memory while their states stay in the first cache.
        const index_t panel = unit % p.panels, line = unit / p.panels % p.lines, split = unit / p.panels / p.lines;
        const index_t first_slot = panel * p.panel_vectors;
        const int vectors = min(p.panel_vectors, p.slots - first_slot);
        const index_t first_row = split * p.rows_per_split, last_row = min(first_row + p.rows_per_split, p.rows);
        ${line}
        ${passes}
        for (int vector = 0; vector < vectors; ++vector) {
            const index_t column = (first_slot + vector) * LANES;
            const int count = min((index_t)LANES, p.columns - column);
$if splits
            if (p.splits > 1 && !p.finishing) {
                ((global state0*)partials)[(split * p.lines + line) * p.slots + first_slot + vector] = result0[vector];
                continue;
            }
$end
            ${results}
        }
    }
}

//: columns_pass cpu_schedule
$if reduces
state${n} result${n}[${panel_vectors}];
$end
for (index_t block = first_row; block < last_row; block += p.block_rows) {
    const index_t block_end = min(block + p.block_rows, last_row);
    int vector = 0;
$if light
    // Counting rows and lanes would be most of such work, so whole blocks of whole vectors have a loop without it.
    if (!p.finishing && block > first_row && block_end - block == ${light_rows}) {
        const int whole = min((index_t)vectors, p.columns / LANES - first_slot);
        for (; vector < whole; ++vector) {
            const index_t column = (first_slot + vector) * LANES;
            const int count = LANES;
            state${n} sum = identity${n}(ARGUMENTS);
            ${before}
            #pragma unroll
            for (int nth = 0; nth < ${light_rows}; ++nth) {
                const index_t row = block + nth;
                ${row}
                ${body}
            }
            result${n}[vector] = merge${n}(result${n}[vector], sum, ARGUMENTS);
        }
    }
$end
    for (; vector < vectors; ++vector) {
        const index_t column = (first_slot + vector) * LANES;
        const int count = min((index_t)LANES, p.columns - column);
$if reduces
        state${n} sum = identity${n}(ARGUMENTS);
$end
$if splits
        if (p.finishing) {
            for (index_t row = block; row < block_end; ++row) {
                const index_t at = (row * p.lines + line) * p.slots + first_slot + vector;
                sum = merge${n}(sum, ((global const state${n}*)partials)[at], ARGUMENTS);
            }
        } else {
            ${elements}
        }
$else
        ${elements}
$end
$if reduces
        result${n}[vector] = block == first_row ? sum : merge${n}(result${n}[vector], sum, ARGUMENTS);
$end
    }
}

//: column_elements cpu_schedule
${before}
for (index_t row = block; row < block_end; ++row) {
    ${row}
    ${body}
}

//: columns gpu_schedule
KERNEL(reduce_columns) {
    local ulong4 scratch[GROUP];
    if (p.units == 0) return;
    // A team of width by height work-items takes one unit: that many slots, and the rows of one split.
    const int id = get_local_id(0), height = 1 << p.height_shift, team_shift = p.width_shift + p.height_shift;
    const int x = id & ((1 << p.width_shift) - 1), y = id >> p.width_shift & (height - 1);
    const index_t unit = (index_t)GROUP_ID * (GROUP >> team_shift) + (id >> team_shift);
    const index_t slot = (unit % p.panels << p.width_shift) + x, column = COLUMN_OF(slot);
    const index_t line = unit / p.panels % p.lines, split = unit / p.panels / p.lines;
    const int count = unit < p.units ? COUNT_AT(column) : 0;
    const index_t first_row = split * p.rows_per_split, last_row = min(first_row + p.rows_per_split, p.rows);
    ${line}
    ${passes}
    if (count > 0 && y == 0) {
$if splits
        if (p.splits > 1 && !p.finishing) {
            ((global state0*)partials)[(split * p.lines + line) * p.slots + slot] = result0;
        } else {
            ${results}
        }
$else
        ${results}
$end
    }
    CONVERGE();
}

//: columns_pass gpu_schedule
$if reduces
state${n} result${n};
$end
{
$if reduces
    state${n} sum = identity${n}(ARGUMENTS);
$end
$if ordered
    const index_t share = (p.rows_per_split + height - 1) >> p.height_shift;
    const index_t first = first_row + y * share, last = min(first + share, last_row), stride = 1;
$else
    const index_t first = first_row + y, last = last_row, stride = height;
$end
$if splits
    if (p.finishing) {
        for (index_t row = first; count > 0 && row < last; row += stride) {
            sum = merge${n}(sum, ((global const state${n}*)partials)[(row * p.lines + line) * p.slots + slot], ARGUMENTS);
        }
    } else if (count > 0) {
        ${elements}
    }
$else
    if (count > 0) {
        ${elements}
    }
$end
$if reduces
    for (int distance = 1; distance < height; distance *= 2) {
        sum = merge${n}(sum, exchange${n}(sum, id ^ (distance << p.width_shift), scratch), ARGUMENTS);
    }
$if broadcasts
    sum = exchange${n}(sum, id - (y << p.width_shift), scratch);
$end
    result${n} = sum;
$end
}

//: column_elements gpu_schedule
${before}
index_t next = first;
// Rows go ${unroll} at a time with no test between them, so that their loads overlap.
for (; ${is_whole}next + (${unroll} - 1) * stride < last; next += ${unroll} * stride) {
#pragma unroll
    for (int k = 0; k < ${unroll}; ++k) {
        const index_t row = next + k * stride;
$if is_whole
        const int count = LANES;
$end
        ${row}
        ${body}
    }
}
#pragma unroll 1
for (index_t row = next; row < last; row += stride) {
    ${row}
    ${body}
}
