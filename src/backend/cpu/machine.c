// Runs a program's loops and reductions on one thread.
#include "backend/cpu/machine.h"

#include <string.h>

#include "backend/cpu/caches.h"
#include "backend/cpu/scatter.h"

enum { GROUP = GA_GROUP_LANES };

// Reductions.

static ga_found found_at(const ga_machine *m, const ga_step *step, int values, int places) {
    return (ga_found){ga_register_at(m, values),
                      step->action == GA_DO_SEARCH ? (uint32_t *)ga_register_at(m, places) : NULL};
}

static ga_found accumulator(const ga_machine *m, int index) {
    const ga_instruction *own = &m->p->instructions[index];
    return found_at(m, &m->p->nest->steps[index], own->own, own->second);
}

static ga_found from_lane(const ga_step *step, ga_found found, int lane) {
    return (ga_found){(char *)found.values + lane * ga_size(step->type),
                      found.places ? found.places + lane : NULL};
}

static void start(const ga_machine *m, int index, ga_found found, int groups) {
    const ga_step *step = &m->p->nest->steps[index];
    const ga_memory_loops *const *memory = m->p->loops->memory;
    memory[step->type]->fill(found.values, ga_input_of(m, &m->p->instructions[index], 1), groups);
    if (found.places) memory[u32]->fill(found.places, &(uint32_t){ga_no_place(step)}, groups);
}

static void copy(const ga_step *step, ga_found to, ga_found from, int lanes) {
    memcpy(to.values, from.values, lanes * ga_size(step->type));
    if (to.places && from.places) memcpy(to.places, from.places, lanes * sizeof *to.places);
}

static void combine(const ga_machine *m, const ga_step *step, ga_found kept, ga_found offered, int groups,
                    unsigned uniform) {
    if (kept.places)
        m->p->loops->reductions[step->type]->search(step->op, kept, offered, groups, uniform);
    else
        m->p->loops->ops[step->type][step->op](kept.values, kept.values, offered.values, NULL, groups,
                                               uniform << 1);
}

// Multiplies lanes by the factor of a shrunk sum, into a register.
static void *shrink(const ga_machine *m, int index, int to, const void *values, int lanes) {
    const ga_step *step = &m->p->nest->steps[index];
    char *out = ga_register_at(m, to);
    m->p->loops->ops[step->type][ga_op_mul](out, values, ga_input_of(m, &m->p->instructions[index], 2), NULL,
                                            ga_groups(lanes), 1U << 1);
    return out;
}

static void accumulate(ga_machine *m, int index) {
    const ga_step *step = &m->p->nest->steps[index];
    const ga_instruction *own = &m->p->instructions[index];
    ga_found kept = accumulator(m, index),
             offered = {(void *)ga_input_of(m, own, 0), (uint32_t *)ga_input_of(m, own, 2)};
    int side = ga_folded_side(m->p, step), lanes = ga_lanes_of(m, side ? m->p->sides : own->sides);
    if (ga_is_shrunk(step)) {
        if (!m->shrinks[step->item]) return;
        offered = (ga_found){shrink(m, index, own->second, offered.values, own->uniform ? 1 : lanes), NULL};
    }
    if (side == GA_ALONG) {
        m->p->loops->reductions[step->type]->fold(step->op, kept, offered, m->count[0],
                                                  ga_height_of(m, own->sides), ga_input_of(m, own, 1));
        return;
    }
    if (side && !ga_accumulates_block(m->p, step)) {
        for (int y = 0; y < m->count[1]; y++) {
            ga_found row = from_lane(step, offered, y * m->count[0]);
            if (y == m->count[1] - 1 && m->count[0] % GROUP) {
                // The rest of its last group may lie past the end of an array.
                ga_found spare = found_at(m, step, 1, 0);
                copy(step, spare, (ga_found){row.values, own->uniform ? NULL : row.places}, m->count[0]);
                row = spare;
            }
            if (own->uniform) {
                row.places = (uint32_t *)ga_register_at(m, 0);
                m->p->loops->memory[u32]->fill(row.places, offered.places + y, 1);
            }
            combine(m, step, kept, row, ga_groups(m->count[0]), own->uniform != 0);
        }
        return;
    }
    int groups = side ? lanes / GROUP : ga_groups(lanes), whole = groups * GROUP;
    combine(m, step, kept, offered, groups, own->uniform != 0);
    if (whole >= lanes) return;
    ga_found rest = found_at(m, step, 0, 1);
    start(m, index, rest, 1);
    copy(step, rest, from_lane(step, offered, whole), lanes - whole);
    combine(m, step, from_lane(step, kept, whole), rest, 1, 0);
}

static void fold_columns(const ga_machine *m, int index) {
    const ga_program *p = m->p;
    const ga_step *step = &p->nest->steps[index];
    ga_found kept = accumulator(m, index), rows = found_at(m, step, 0, 1);
    ga_patch transposed = {0, {m->count[0], 1}, {p->tile[1], m->count[0]}, p->tile[1]};
    p->loops->memory[step->type]->load(rows.values, kept.values, &transposed);
    if (kept.places) p->loops->memory[u32]->load(rows.places, kept.places, &transposed);
    start(m, index, kept, ga_groups(m->count[0]));
    p->loops->reductions[step->type]->fold(step->op, kept, rows, p->tile[1], m->count[0],
                                           ga_input_of(m, &p->instructions[index], 1));
}

// Saves this part's result or, in the second phase, combines those of all the parts.
static void exchange(const ga_machine *m, int index, int number) {
    const ga_program *p = m->p;
    const ga_step *step = &p->nest->steps[index];
    int groups = ga_groups(ga_lanes_of(m, p->instructions[index].sides));
    ga_found kept = accumulator(m, index);
    for (dim_t part = m->task->part; part < (p->phase ? p->parts : m->task->part + 1); part++) {
        char *values = ga_partial(p, m->round[0], part, number);
        ga_found saved = {values, kept.places ? (uint32_t *)(values + p->partial_bytes) : NULL};
        if (p->phase)
            combine(m, step, kept, saved, groups, 0);
        else
            copy(step, saved, kept, groups * GROUP);
    }
}

// Makes a shrunk sum's results of the plain one's, wherever those are finite. False unless all are.
static bool follow_plain_sum(const ga_machine *m, int index) {
    int plain = ga_plain_sum_of(m->p->nest, index);
    if (plain == GA_NONE || !m->p->instructions[plain].live) return false;
    const ga_instruction *own = &m->p->instructions[index];
    af_dtype type = m->p->nest->steps[index].type;
    int lanes = ga_lanes_of(m, own->sides);
    ga_op_loop *const *ops = m->p->loops->ops[type];
    void *sums = shrink(m, index, own->second, accumulator(m, plain).values, lanes);
    void *kept = ga_register_at(m, own->own), *zeros = ga_register_at(m, 0);
    int *lost = (int *)ga_register_at(m, 1), any = 0;
    ops[ga_op_sub](zeros, sums, sums, NULL, ga_groups(lanes), 0);
    ops[ga_op_is_nan](lost, zeros, NULL, NULL, ga_groups(lanes), 0);
    ops[ga_op_select](kept, lost, kept, sums, ga_groups(lanes), 0);
    for (int i = 0; i < lanes; i++) any |= lost[i];
    return !any;
}

// Whether all of a loop's shrunk sums, among the accumulations from `first` on, follow from plain ones.
static bool follow_plain_sums(const ga_machine *m, int first) {
    bool all = true;
    for (int i = first; ga_accumulates(&m->p->nest->steps[i]); i++)
        if (ga_is_shrunk(&m->p->nest->steps[i]) && m->p->instructions[i].live) all &= follow_plain_sum(m, i);
    return all;
}

// Loops.

static void move_to(ga_machine *m, int loop, dim_t round) {
    const ga_program *p = m->p;
    m->round[loop] = round;
    for (int i = 0, count = p->nest->loops[loop].count; i < count; i++) {
        int axis = p->nest->loops[loop].axes[i], side = ga_sides_of(p, 1U << axis);
        m->at[axis] = round;
        if (i < count - 1) {
            m->at[axis] = round % p->cycles[axis];
            round /= p->cycles[axis];
        }
        if (!side) continue;
        m->at[axis] *= p->tile[side - 1];
        m->count[side - 1] = (int)ga_min(p->tile[side - 1], p->nest->extents[axis] - m->at[axis]);
    }
}

static void run_steps(ga_machine *m, int from, int to);

// Runs some rounds of a loop, whose accumulations begin with step `first`.
static void run_rounds(ga_machine *m, int open, int first, dim_t begin, dim_t end) {
    const ga_program *p = m->p;
    const ga_step *steps = p->nest->steps;
    int loop = steps[open].item, close = steps[open].in[0], side = ga_folded_side(p, &steps[open]);
    for (int i = first; i < close; i++)
        if (p->instructions[i].live)
            start(m, i, accumulator(m, i),
                  ga_groups(ga_lanes_of(m, ga_accumulates_block(p, &steps[i]) ? p->sides
                                                                              : p->instructions[i].sides)));
    for (dim_t round = begin; round < end; round++) {
        m->again[loop] = round > begin;
        move_to(m, loop, round);
        run_steps(m, open + 1, close);
    }
    if (side) m->count[side - 1] = p->tile[side - 1];
    for (int i = first; i < close && begin < end; i++)
        if (p->instructions[i].live && ga_accumulates_block(p, &steps[i])) fold_columns(m, i);
}

// False if this was only a part of it.
static bool run_loop(ga_machine *m, int open) {
    const ga_program *p = m->p;
    const ga_step *steps = p->nest->steps;
    int loop = steps[open].item, close = steps[open].in[0], first = ga_first_accumulation(p->nest, close),
        side = ga_folded_side(p, &steps[open]);
    bool split = p->parts > 1 && ga_is_top(p->nest, loop);
    dim_t begin = split ? m->task->part * p->part_rounds : 0, end = p->rounds[loop];
    if (split) end = p->phase ? 0 : ga_min(end, begin + p->part_rounds);

    m->shrinks[loop] = false;
    run_rounds(m, open, first, begin, end);
    // A shrunk sum nearly always has a plain one beside it, which is finite.
    m->shrinks[loop] = !follow_plain_sums(m, first);
    if (m->shrinks[loop]) {
        run_rounds(m, open, first, begin, end);
        follow_plain_sums(m, first);
    }

    for (int i = first; i < close; i++) {
        const ga_instruction *own = &p->instructions[i];
        if (!own->live) continue;
        if (split) exchange(m, i, i - first);
        ga_found result = accumulator(m, i);
        if (side && !own->sides) p->loops->memory[steps[i].type]->fill(result.values, result.values, 1);
        if (side && !own->sides && result.places)
            p->loops->memory[u32]->fill(result.places, result.places, 1);
        m->values[2 * i] = result.values;
        if (own->broadcast >= 0) ga_broadcast_value(m, i);
    }
    return !split || p->phase;
}

// Sets the carried value of step `carried` to a step's first operand.
static void carry(ga_machine *m, int carried, const ga_instruction *from) {
    const ga_instruction *own = &m->p->instructions[carried];
    size_t lanes = (size_t)GROUP * ga_groups(ga_lanes_of(m, own->sides));
    char *out = ga_register_at(m, own->own);
    if (ga_input_of(m, from, 0) != out)
        memcpy(out, ga_input_of(m, from, 0), lanes * ga_size(m->p->nest->steps[carried].gives));
    m->values[2 * carried] = out;
}

static void run_steps(ga_machine *m, int from, int to) {
    for (int i = from; i < to; i++) {
        const ga_step *step = &m->p->nest->steps[i];
        const ga_instruction *own = &m->p->instructions[i];
        if (!own->live || (own->once && m->again[0])) continue;
        if (step->action == GA_DO_OPEN) {
            if (!run_loop(m, i)) return;
            i = step->in[0];
        } else if (step->action == GA_DO_REPEAT) {
            for (m->counted_round = 0; m->counted_round < m->p->nest->repeats; m->counted_round++)
                run_steps(m, i + 1, step->in[0]);
            i = step->in[0];
        } else if (step->action == GA_DO_CARRY || step->action == GA_DO_NEXT) {
            carry(m, step->action == GA_DO_CARRY ? i : step->in[1], own);
        } else if (ga_scatters(step)) {
            ga_scatter_block(m->p, step,
                             (ga_scattered){m->task->scattered, ga_input_of(m, own, 1),
                                            ga_input_of(m, own, 0), ga_lanes_of(m, own->sides),
                                            ga_register_at(m, 0)});
        } else if (step->action == GA_DO_STORE) {
            ga_store_value(m, step, own);
        } else if (ga_accumulates(step)) {
            accumulate(m, i);
        } else {
            m->values[2 * i] = ga_compute_value(m, step, own);
            if (own->broadcast >= 0) ga_broadcast_value(m, i);
        }
    }
}

// The registers come first, and then the table of values.
size_t ga_machine_bytes(const ga_program *p) {
    dim_t table = p->nest->step_count * (dim_t)(2 * sizeof(char *));
    return p->registers * p->register_bytes + (size_t)ga_div_up(table, GA_LINE) * GA_LINE;
}

void ga_interpret(const ga_program *p, const ga_task *task) {
    ga_machine m;
    m.p = p;
    m.task = task;
    m.values = (const char **)ga_register_at(&m, p->registers);
    m.counted_round = 0;
    m.count[0] = p->tile[0];
    m.count[1] = p->tile[1];
    for (dim_t round = task->first; round < task->end; round++) {
        m.again[0] = round > task->first;
        move_to(&m, 0, round);
        run_steps(&m, 0, p->nest->step_count);
    }
    if (p->transposed) ga_end_streaming();
}
