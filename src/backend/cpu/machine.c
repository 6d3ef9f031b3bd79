// Runs a program's loops and reductions on one thread.
#include "backend/cpu/machine.h"

#include <string.h>

enum { GROUP = GA_GROUP_LANES };

// Reductions.

static ga_found found_at(const ga_machine *m, const ga_step *step, int values, int places) {
    return (ga_found){ga_register_at(m, values),
                      step->action == GA_DO_SEARCH ? (uint32_t *)ga_register_at(m, places) : NULL};
}

static ga_found accumulator(const ga_machine *m, int index) {
    const ga_instruction *own = &m->p->instructions[index];
    return found_at(m, &m->p->plan->steps[index], own->own, own->second);
}

static ga_found from_lane(const ga_step *step, ga_found found, int lane) {
    return (ga_found){(char *)found.values + lane * ga_size(step->type),
                      found.places ? found.places + lane : NULL};
}

static void start(const ga_machine *m, int index, ga_found found, int groups) {
    const ga_step *step = &m->p->plan->steps[index];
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
        m->p->loops->folds[step->type]->search(step->op, kept, offered, groups, uniform);
    else
        m->p->loops->ops[step->type][step->op](kept.values, kept.values, offered.values, NULL, groups,
                                               uniform << 1);
}

static void accumulate(ga_machine *m, int index) {
    const ga_step *step = &m->p->plan->steps[index];
    const ga_instruction *own = &m->p->instructions[index];
    ga_found kept = accumulator(m, index),
             offered = {(void *)ga_input_of(m, own, 0), (uint32_t *)ga_input_of(m, own, 2)};
    int side = ga_folded_side(m->p, step), lanes = ga_lanes_of(m, side ? m->p->shape : own->shape);
    if (side == GA_ALONG) {
        m->p->loops->folds[step->type]->rows(step->op, kept, offered, m->count[0],
                                             ga_height_of(m, own->shape), ga_input_of(m, own, 1));
        return;
    }
    if (side && !ga_keeps_block(m->p, step)) {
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
    const ga_step *step = &p->plan->steps[index];
    ga_found kept = accumulator(m, index), rows = found_at(m, step, 0, 1);
    ga_patch transposed = {0, {m->count[0], 1}, {p->tile[1], m->count[0]}, p->tile[1]};
    p->loops->memory[step->type]->load(rows.values, kept.values, &transposed);
    if (kept.places) p->loops->memory[u32]->load(rows.places, kept.places, &transposed);
    start(m, index, kept, ga_groups(m->count[0]));
    p->loops->folds[step->type]->rows(step->op, kept, rows, p->tile[1], m->count[0],
                                      ga_input_of(m, &p->instructions[index], 1));
}

// Saves this part's result or, in the second phase, combines those of all the parts.
static void exchange(const ga_machine *m, int index, int number) {
    const ga_program *p = m->p;
    const ga_step *step = &p->plan->steps[index];
    int groups = ga_groups(ga_lanes_of(m, p->instructions[index].shape));
    ga_found kept = accumulator(m, index);
    for (dim_t part = m->part; part < (p->phase ? p->parts : m->part + 1); part++) {
        char *values = p->partials +
                       ((m->round[0] * p->parts + part) * p->partial_count + number) * 2 * p->partial_bytes;
        ga_found saved = {values, kept.places ? (uint32_t *)(values + p->partial_bytes) : NULL};
        if (p->phase)
            combine(m, step, kept, saved, groups, 0);
        else
            copy(step, saved, kept, groups * GROUP);
    }
}

// Loops.

static void move_to(ga_machine *m, int loop, dim_t round) {
    const ga_program *p = m->p;
    m->round[loop] = round;
    for (int i = 0, count = p->plan->loops[loop].count; i < count; i++) {
        int axis = p->plan->loops[loop].axes[i], side = ga_shape_of(p, 1U << axis);
        m->at[axis] = round;
        if (i < count - 1) {
            m->at[axis] = round % p->cycles[axis];
            round /= p->cycles[axis];
        }
        if (!side) continue;
        m->at[axis] *= p->tile[side - 1];
        m->count[side - 1] = (int)ga_min(p->tile[side - 1], p->plan->extents[axis] - m->at[axis]);
    }
}

static void run_steps(ga_machine *m, int from, int to);

// False if this was only a part of it.
static bool run_loop(ga_machine *m, int open) {
    const ga_program *p = m->p;
    const ga_step *steps = p->plan->steps;
    int loop = steps[open].item, close = steps[open].in[0], first = close,
        side = ga_folded_side(p, &steps[open]);
    while (ga_accumulates(&steps[first - 1])) first--;
    for (int i = first; i < close; i++)
        if (p->instructions[i].live)
            start(m, i, accumulator(m, i),
                  ga_groups(
                      ga_lanes_of(m, ga_keeps_block(p, &steps[i]) ? p->shape : p->instructions[i].shape)));

    bool split = p->parts > 1 && ga_is_top(p->plan, loop);
    dim_t begin = split ? m->part * p->part_rounds : 0, end = p->rounds[loop];
    if (split) end = p->phase ? 0 : ga_min(end, begin + p->part_rounds);
    for (dim_t round = begin; round < end; round++) {
        m->again[loop] = round > begin;
        move_to(m, loop, round);
        run_steps(m, open + 1, close);
    }
    if (side) m->count[side - 1] = p->tile[side - 1];

    for (int i = first; i < close; i++) {
        const ga_instruction *own = &p->instructions[i];
        if (!own->live) continue;
        if (ga_keeps_block(p, &steps[i]) && begin < end) fold_columns(m, i);
        if (split) exchange(m, i, i - first);
        ga_found result = accumulator(m, i);
        if (side && !own->shape) p->loops->memory[steps[i].type]->fill(result.values, result.values, 1);
        if (side && !own->shape && result.places)
            p->loops->memory[u32]->fill(result.places, result.places, 1);
        m->values[2 * i] = result.values;
        if (own->spread >= 0) ga_spread_value(m, i);
    }
    return !split || p->phase;
}

static void run_steps(ga_machine *m, int from, int to) {
    for (int i = from; i < to; i++) {
        const ga_step *step = &m->p->plan->steps[i];
        const ga_instruction *own = &m->p->instructions[i];
        if (!own->live || (own->once && m->again[0])) continue;
        if (own->fetches) ga_expect_next(m, i);
        if (own->lines && own->chain_end < 0) ga_prefetch_lines(&m->ahead, own->lines);
        if (own->chain_end >= 0) {
            ga_extend_chain(m, i);
        } else if (step->action == GA_DO_OPEN) {
            if (!run_loop(m, i)) return;
            i = step->in[0];
        } else if (step->action == GA_DO_STORE) {
            ga_store_value(m, step, own);
        } else if (ga_accumulates(step)) {
            accumulate(m, i);
        } else {
            m->values[2 * i] = ga_compute_value(m, step, own);
            if (own->spread >= 0) ga_spread_value(m, i);
        }
    }
}

void ga_run_rounds(const ga_program *p, char *registers, dim_t first, dim_t end, dim_t part) {
    ga_machine m;
    m.p = p;
    m.registers = registers;
    m.part = part;
    m.ahead.first = m.ahead.end = 0;
    m.chain.count = m.chained = m.fold_count = 0;
    m.count[0] = p->tile[0];
    m.count[1] = p->tile[1];
    for (dim_t round = first; round < end; round++) {
        m.again[0] = round > first;
        move_to(&m, 0, round);
        run_steps(&m, 0, p->plan->step_count);
    }
    if (p->streams) ga_end_streaming();
}
