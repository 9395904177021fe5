// Reductions whose lanes run along the reduced axis. A row is all that goes into one result: lines of columns, the
// lines being the outer reduced loops. When rows are too few to fill the device, each is split: a first launch
// stores a partial state for each split, and a second one, with `finishing` set, merges those.

//: rows cpu_schedule
KERNEL(reduce_rows) {
    const index_t first_unit = item * p.units_per_item;
    const index_t last_unit = min(first_unit + p.units_per_item, p.units);
    ${spools}
    for (index_t unit = first_unit; unit < last_unit; ++unit) {
$if splits
        const index_t split = unit < p.rows ? 0 : unit / p.rows;
        const index_t row = unit - split * p.rows;
        const index_t first_block = split * p.blocks_per_split;
        const index_t blocks = min(p.blocks_per_split, p.blocks - first_block);
$else
        const index_t row = unit, first_block = 0, blocks = p.blocks;
$end
        ${row}
        ${passes}
        ${results}
    }
    ${empty_spools}
}

//: short_rows_pass
${before}
$if reduces
state${n} total${n};
$end
{
$if reduces
    state${n} sum = identity${n}(ARGUMENTS);
$end
    ${line}
    ${column_loop}
$if reduces
    total${n} = sum;
$end
}
$if reduces
const scalar_state${n} result${n} = fold_lanes${n}(total${n}, ARGUMENTS);
$end

//: rows_pass cpu_schedule
${before}
$if reduces
// Blocks are merged pairwise, like carries in a binary counter, so rounding errors grow only with log(blocks).
state${n} waiting${n}[8 * sizeof(index_t)], total${n};
int height${n} = 0;
$end
for (index_t block = 0; block < blocks; ++block) {
$if reduces
    state${n} sum = identity${n}(ARGUMENTS);
$end
$if splits
    if (p.finishing) {
        sum = ((global const state${n}*)partials)[block * p.rows + row];
    } else
$end
$if runs
    // A block takes a run of columns from each of several parts of the split, so that memory serves them side by side.
    for (index_t run = 0; run < p.runs; ++run) {
        const index_t first_column = (first_block * p.runs + run * blocks + block) * p.run_columns;
        const index_t last_column = min(first_column + p.run_columns, p.columns);
        if (first_column >= last_column) break;
$else
    {
$if lines
        const index_t line = (first_block + block) / p.blocks_per_line;
        const index_t first_column = (first_block + block) % p.blocks_per_line * (${block_vectors} * LANES);
$else
        const index_t first_column = (first_block + block) * (${block_vectors} * LANES);
$end
        const index_t last_column = min(first_column + ${block_vectors} * LANES, p.columns);
$end
        ${line}
        ${column_loop}
    }
$if reduces
    for (index_t carry = block + 1 < blocks ? block : -1; height${n} > 0 && (carry & 1); carry >>= 1) {
        sum = merge${n}(waiting${n}[--height${n}], sum, ARGUMENTS);
    }
    waiting${n}[height${n}++] = total${n} = sum;
$end
}
$if splits
if (p.splits > 1 && !p.finishing) {
    ((global state${n}*)partials)[unit] = total${n};
    continue;
}
$end
$if reduces
const scalar_state${n} result${n} = fold_lanes${n}(total${n}, ARGUMENTS);
$end

//: rows gpu_schedule
KERNEL(reduce_rows) {
    local ulong scratch[GROUP];
    if (p.units == 0) return;
    // A team of work-items takes one unit. Teams past the last unit do no work, but keep the barriers whole.
    const int id = get_local_id(0), team = 1 << p.team_shift, thread = id & (team - 1);
    const index_t wanted = ((index_t)GROUP_ID * (GROUP >> p.team_shift)) + (id >> p.team_shift);
    const bool active = wanted < p.units;
    const index_t unit = active ? wanted : p.units - 1;
$if splits
    const bool is_partial = p.splits > 1 && !p.finishing;
    const index_t row = is_partial ? unit / p.splits : unit;
    const index_t first_slot = is_partial ? (unit - row * p.splits) * p.slots_per_split : 0;
    const index_t last_slot = active ? min(first_slot + p.slots_per_split, p.slots) : 0;
$else
    const index_t row = unit, first_slot = 0, last_slot = active ? p.slots : 0;
$end
    ${row}
    ${passes}
    if (active && thread == 0) {
$if splits
        if (is_partial) {
            ((global scalar_state0*)partials)[unit] = result0;
        } else
$end
        {
            ${results}
        }
    }
    CONVERGE();
}

//: rows_pass gpu_schedule
${before}
$if reduces
scalar_state${n} result${n};
$end
{
$if reduces
    state${n} sum = identity${n}(ARGUMENTS);
$end
$if lines
    for (index_t slot = first_slot + thread; slot < last_slot; slot += team) {
        const index_t line = slot / p.slots_per_line, column = COLUMN_OF(slot - line * p.slots_per_line);
        const int count = COUNT_AT(column);
        if (count <= 0) continue;
        ${line}
        ${body}
    }
$else
    index_t slot = first_slot + thread;
    // Whole vectors go ${unroll} at a time with no test between them, so that their loads overlap.
$if keeps
    if (slot + (${unroll} - 1) * team < min(last_slot, p.whole_slots)) {
$else
    for (; slot + (${unroll} - 1) * team < min(last_slot, p.whole_slots); slot += ${unroll} * team) {
$end
#pragma unroll
        for (int k = 0; k < ${unroll}; ++k) {
            const index_t column = COLUMN_OF(slot + k * team);
            const int count = LANES;
            ${body}
        }
$if keeps
    } else {
#pragma unroll
        for (int k = 0; k < ${unroll}; ++k) {
            const index_t own = COLUMN_OF(slot + k * team);
            const bool is_live = slot + k * team < last_slot && own < p.columns;
            const index_t column = is_live ? own : 0;
            const int count = ${kept_count};
$if only_loads
            // Slots past the end read the row's start and drop it, since a branch would keep the loads apart.
            const state${n} before = sum;
            ${body}
            if (!is_live) sum = before;
$else
            if (!is_live) continue;
            ${body}
$end
$else
    }
    {
#pragma unroll 1
        for (; slot < last_slot; slot += team) {
            const index_t column = COLUMN_OF(slot);
            const int count = COUNT_AT(column);
            if (count <= 0) continue;
            ${body}
$end
        }
    }
$end
$if reduces
    scalar_state${n} total = fold_lanes${n}(sum, ARGUMENTS);
$if splits
    for (index_t split = thread; p.finishing && split < p.splits; split += team) {
        total = merge_scalars${n}(total, ((global const scalar_state${n}*)partials)[row * p.splits + split], ARGUMENTS);
    }
$end
$if warps
    for (int distance = 1; distance < min(team, 32); distance *= 2) {
        total = merge_scalars${n}(total, warp_exchange${n}(total, id ^ distance), ARGUMENTS);
    }
    if (team > 32) {
        total = exchange${n}(total, id - thread + (id * 32 & (team - 1)), scratch);
        for (int distance = 1; distance < team / 32; distance *= 2) {
            total = merge_scalars${n}(total, warp_exchange${n}(total, id ^ distance), ARGUMENTS);
        }
    }
$if broadcasts
    total = warp_exchange${n}(total, id - (thread & 31));
$end
$else
    // A loop that cannot be skipped: PoCL copies the rest of the kernel for each way past a barrier.
    int distance = 1;
    do {
        const scalar_state${n} other = exchange${n}(total, id ^ distance, scratch);
        if (distance < team) total = merge_scalars${n}(total, other, ARGUMENTS);
    } while ((distance *= 2) < team);
$if broadcasts
    total = exchange${n}(total, id - thread, scratch);
$end
$end
    result${n} = total;
$end
}
