// Reductions whose lanes run along the reduced axis. A row is all that goes into one result: lines of columns, the
// lines being the outer reduced loops. When rows are too few to fill the device, each is split: a first launch
// stores a partial state for each split, and a second one, with `finishing` set, merges those.
//
// A kernel makes one or more passes over each row. A pass reduces, and may store elements too; a storing pass only
// stores. Only kernels of one pass are split. The fields of `p` are declared in codegen/schedule_arguments.hpp.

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

//: rows_pass cpu_schedule
${before}
// Blocks are merged pairwise, like carries in a binary counter, so rounding errors grow only with log(blocks).
// A split of 2^k blocks is a subtree of those merges, so a result has the same bits however its row is split.
state${n} waiting${n}[8 * sizeof(index_t)], total${n};
int height${n} = 0;
for (index_t block = 0; block < blocks; ++block) {
    state${n} sum = identity${n}(ARGUMENTS);
$if splits
    if (p.finishing) {
        sum = ((global const state${n}*)partials)[block * p.rows + row];
    } else {
        ${elements}
    }
$else
    ${elements}
$end
    for (index_t carry = block + 1 < blocks ? block : -1; height${n} > 0 && (carry & 1); carry >>= 1) {
        sum = merge${n}(waiting${n}[--height${n}], sum, ARGUMENTS);
    }
    waiting${n}[height${n}++] = total${n} = sum;
}
$if splits
if (p.splits > 1 && !p.finishing) {
    ((global state${n}*)partials)[unit] = total${n};
    continue;
}
$end
const scalar_state${n} result${n} = fold_lanes${n}(total${n}, ARGUMENTS);

//: rows_storing_pass cpu_schedule
${before}
for (index_t block = 0; block < blocks; ++block) {
    ${elements}
}

//: short_rows_pass cpu_schedule
${before}
state${n} total${n};
{
    state${n} sum = identity${n}(ARGUMENTS);
    ${elements}
    total${n} = sum;
}
const scalar_state${n} result${n} = fold_lanes${n}(total${n}, ARGUMENTS);

//: short_rows_storing_pass cpu_schedule
${before}
{
    ${elements}
}

//: whole_row cpu_schedule
${line}
${column_loop}

//: block_of_row cpu_schedule
$if lines
const index_t line = (first_block + block) / p.blocks_per_line;
const index_t first_column = (first_block + block) % p.blocks_per_line * (${block_vectors} * LANES);
$else
const index_t first_column = (first_block + block) * (${block_vectors} * LANES);
$end
const index_t last_column = min(first_column + ${block_vectors} * LANES, p.columns);
${line}
${column_loop}

//: block_of_runs cpu_schedule
// A block takes a run of columns from each of several parts of the row, so that memory serves them side by side.
for (index_t run = 0; run < p.runs; ++run) {
    const index_t first_column = (run * p.blocks + first_block + block) * p.run_columns;
    const index_t last_column = min(first_column + p.run_columns, p.columns);
    if (first_column >= last_column) break;
    ${line}
    ${column_loop}
}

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
        } else {
            ${results}
        }
$else
        ${results}
$end
    }
    CONVERGE();
}

//: rows_pass gpu_schedule
${before}
scalar_state${n} result${n};
{
    state${n} sum = identity${n}(ARGUMENTS);
    ${elements}
    scalar_state${n} total = fold_lanes${n}(sum, ARGUMENTS);
$if splits
    for (index_t split = thread; p.finishing && split < p.splits; split += team) {
        total = merge_scalars${n}(total, ((global const scalar_state${n}*)partials)[row * p.splits + split], ARGUMENTS);
    }
$end
    ${team_merge}
    result${n} = total;
}

//: rows_storing_pass gpu_schedule
${before}
{
    ${elements}
}

//: slots_of_row gpu_schedule
index_t slot = first_slot + thread;
// Whole vectors go ${unroll} at a time with no test between them, so that their loads overlap.
for (; slot + (${unroll} - 1) * team < min(last_slot, p.whole_slots); slot += ${unroll} * team) {
#pragma unroll
    for (int k = 0; k < ${unroll}; ++k) {
        const index_t column = COLUMN_OF(slot + k * team);
        const int count = LANES;
        ${body}
    }
}
#pragma unroll 1
for (; slot < last_slot; slot += team) {
    const index_t column = COLUMN_OF(slot);
    const int count = COUNT_AT(column);
    if (count <= 0) continue;
    ${body}
}

//: slots_of_lines gpu_schedule
for (index_t slot = first_slot + thread; slot < last_slot; slot += team) {
    const index_t line = slot / p.slots_per_line, column = COLUMN_OF(slot - line * p.slots_per_line);
    const int count = COUNT_AT(column);
    if (count <= 0) continue;
    ${line}
    ${body}
}

//: kept_slots gpu_schedule
// A work-item has at most ${unroll} slots, and keeps their values in registers from one pass to the next.
index_t slot = first_slot + thread;
if (slot + (${unroll} - 1) * team < min(last_slot, p.whole_slots)) {
#pragma unroll
    for (int k = 0; k < ${unroll}; ++k) {
        const index_t column = COLUMN_OF(slot + k * team);
        const int count = LANES;
        ${body}
    }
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
    }
}

//: team_merge nvidia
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

//: team_merge
// A loop that cannot be skipped: PoCL copies the rest of the kernel for each way past a barrier.
int distance = 1;
do {
    const scalar_state${n} other = exchange${n}(total, id ^ distance, scratch);
    if (distance < team) total = merge_scalars${n}(total, other, ARGUMENTS);
} while ((distance *= 2) < team);
$if broadcasts
total = exchange${n}(total, id - thread, scratch);
$end
