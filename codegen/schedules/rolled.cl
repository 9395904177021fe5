// A rolled kernel: other kernels as functions, under a loop over a table of their launches.
// lib/core/rolled_table.hpp describes the table.

//: rolled_body
// Body ${n} is the kernel ${name}. Its names get a suffix, and its macros end with it.
${renames}
${front}
#undef KERNEL
$if gpu
#define KERNEL(name) INLINE void body${n}(size_t rolled_group, local void* rolled_scratch, PARAMETERS)
$else
#define KERNEL(name) INLINE void body${n}(index_t item, PARAMETERS)
$end
${body}

$if gpu
INLINE void run${n}(global const uchar* given, global uchar* local* buffers, uint group, local void* scratch) {
    global const uchar* const picks = given + sizeof(arguments);
    body${n}(group, scratch, ${buffers}*(global const arguments*)given);
}
$else
static __attribute__((noinline)) void run${n}(global const uchar* given, global uchar* private* buffers, int groups) {
    global const uchar* const picks = given + sizeof(arguments);
    const arguments own = *(global const arguments*)given;
    for (int item = 0; item < groups; ++item) body${n}(item, ${buffers}own);
}
$end
${endings}

//: rolled_front
typedef struct {
    ushort body, groups;
    uint first_ticket, awaited, place;
} rolled_command;

typedef struct {
    uint commands, count, tickets, counters;
} rolled_arguments;

typedef struct {
    uint offset, bytes, clears;
} filling_arguments;

static void fill(global const uchar* given, global uchar* ${space}* buffers, uint first, uint step) {
    const filling_arguments own = *(global const filling_arguments*)given;
    global const uchar* const picks = given + sizeof own;
    for (uint i = first; i < own.bytes; i += step) {
        buffers[picks[0]][own.offset + i] = own.clears ? 0 : buffers[picks[1]][i];
    }
}

//: rolled_case cpu_schedule
case ${n}: run${n}(given, buffers, command.groups); break;

//: rolled cpu_schedule
static __attribute__((noinline)) void run_all(global uchar* table, global uchar* private* buffers, rolled_arguments all) {
    for (uint at = 0; at < all.count; ++at) {
        const rolled_command command = ((global const rolled_command*)(table + all.commands))[at];
        global const uchar* const given = table + command.place;
        switch (command.body) {
            ${cases}
            default: fill(given, buffers, 0, 1);
        }
    }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void ${name}(global uchar* table,
    ${parameters}
    const rolled_arguments all) {
    global uchar* buffers[${count}];
    ${list}
    run_all(table, buffers, all);
}

//: rolled_case gpu_schedule
case ${n}: run${n}(given, buffers, group, scratch); break;

//: rolled nvidia gpu_schedule
// Groups take tickets in order. One that waits thus waits only for groups that are running, however few are resident.
kernel __attribute__((reqd_work_group_size(${group}, 1, 1))) void ${name}(global uchar* table,
    ${parameters}
    const rolled_arguments all) {
    global uchar* local buffers[${count}];
    local ulong4 scratch[${group}];
    local uint taken;
    const bool leads = get_local_id(0) == 0, is_alone = get_num_groups(0) == 1;
    if (leads) {
        ${list}
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    global const rolled_command* const commands = (global const rolled_command*)(table + all.commands);
    volatile global uint* const next = (global uint*)(table + all.counters);
    volatile global uint* const done = (global uint*)(table + all.counters + ${counter_line});
    for (uint turn = 0, at = 0;; ++turn) {
        if (!is_alone) {
            if (leads) taken = atomic_inc(next);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        const uint ticket = is_alone ? turn : taken;
        if (ticket >= all.tickets) return;
        for (uint end = is_alone ? min(at + 2, all.count) : all.count; at + 1 < end;) {
            const uint middle = (at + end) / 2;
            if (commands[middle].first_ticket <= ticket) {
                at = middle;
            } else {
                end = middle;
            }
        }
        const rolled_command command = commands[at];
        if (!is_alone) {
            if (leads) {
                while (*done < command.awaited) continue;
                asm volatile("membar.gl;" ::: "memory");
            }
            barrier(CLK_GLOBAL_MEM_FENCE);
        }
        global const uchar* const given = table + command.place;
        const uint group = ticket - command.first_ticket;
        switch (command.body) {
            ${cases}
            default: fill(given, buffers, get_local_id(0), ${group});
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (leads && !is_alone) {
            asm volatile("membar.gl;" ::: "memory");
            atomic_inc(done);
        }
    }
}

//: rolled gpu_schedule
// One group takes the place of all, in turn.
kernel __attribute__((reqd_work_group_size(${group}, 1, 1))) void ${name}(global uchar* table,
    ${parameters}
    const rolled_arguments all) {
    global uchar* local buffers[${count}];
    local ulong4 scratch[${group}];
    if (all.tickets == 0) return;
    if (get_local_id(0) == 0) {
        ${list}
    }
    uint ticket = 0, at = 0;
    do {
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        const rolled_command command = ((global const rolled_command*)(table + all.commands))[at];
        global const uchar* const given = table + command.place;
        const uint group = ticket - command.first_ticket;
        switch (command.body) {
            ${cases}
            default: fill(given, buffers, get_local_id(0), ${group});
        }
        at += group + 1 == command.groups;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    } while (++ticket < all.tickets);
}
