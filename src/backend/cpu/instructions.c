// Decides, for each step of a nest, its sides, whether its value can be had without computing it, and its
// registers.
#include "backend/cpu/program.h"

enum {
    SPARE_REGISTERS = 2,  // for what a step needs only while it runs: values, and a search's places
    HELD_BYTES = 1 << 19, // held values pay only while the second-level cache has them
};

// Sides.

static bool tests_for_zero(const ga_step *step, int operand) {
    return step->action == GA_DO_APPLY &&
           (step->op == ga_op_is_nonzero || step->op == ga_op_is_zero || step->op == ga_op_both ||
            step->op == ga_op_either || (step->op == ga_op_select && operand == 0));
}

// A b8 in memory may hold any byte. If it is to become 0 or 1, and no step needs the byte, the load does that
// and saves a loop. Otherwise it reads the byte as an s8.
static af_dtype element_type(const ga_nest *nest, int index) {
    const ga_step *load = &nest->steps[index];
    if (!ga_reads_memory(load) || load->type != b8) return load->type;
    bool becomes_truth = false;
    for (const ga_step *step = load + 1; step < nest->steps + nest->step_count; step++)
        for (int k = 0; k < 3 && step->action < GA_DO_OPEN; k++) {
            if (step->in[k] != index) continue;
            if (!tests_for_zero(step, k)) return s8;
            becomes_truth |= step->op == ga_op_is_nonzero;
        }
    return becomes_truth ? b8 : s8;
}

// Passes over a step that changes no bit which `reader` sees in its operand k. A next value must not come
// straight from a carried one, which may have changed already.
static int source_of(const ga_program *p, const ga_step *reader, int k, int index) {
    const ga_nest *nest = p->nest;
    const ga_step *step = &nest->steps[index];
    if (step->action != GA_DO_APPLY || reader->action == GA_DO_NEXT) return index;
    if (step->op == ga_op_is_nonzero && ga_reads_memory(&nest->steps[step->in[0]]) &&
        p->instructions[step->in[0]].element == b8)
        return step->in[0];
    if (step->op < ga_op_to_s32) return index;
    size_t stored = reader->action == GA_DO_STORE && !k ? ga_size(reader->type) : SIZE_MAX;
    bool idle = false;
    switch (step->op) {
    case ga_op_as_s8:
    case ga_op_as_u8: idle = stored == 1; break;
    case ga_op_as_s16:
    case ga_op_as_u16:
    case ga_op_as_f16: idle = stored == 2; break;
    case ga_op_to_s32:
    case ga_op_to_u32:
    case ga_op_to_s64:
    case ga_op_to_u64: idle = ga_is_integer(step->type) && ga_size(step->type) == ga_size(step->gives); break;
    default: break;
    }
    return idle ? source_of(p, reader, k, step->in[0]) : index;
}

static void find_sides(ga_program *p) {
    const ga_nest *nest = p->nest;
    for (int i = 0, loop = 0; i < nest->step_count; i++) {
        const ga_step *step = &nest->steps[i];
        ga_instruction *own = &p->instructions[i];
        *own = (ga_instruction){
            .in = {GA_NONE, GA_NONE, GA_NONE}, .broadcast = GA_NONE, .original = GA_NONE, .store = GA_NONE};
        own->loop = (unsigned char)loop;
        own->element = element_type(nest, i);
        own->live = step->action >= GA_DO_STORE;
        if (step->action == GA_DO_OPEN) loop = step->item;
        if (step->action == GA_DO_CLOSE) loop = nest->loops[loop].parent;
        if (step->action >= GA_DO_OPEN) continue;
        for (int t = 0; ga_has_access(step) && t < nest->accesses[step->item].count; t++)
            own->axes |= 1U << nest->accesses[step->item].terms[t].axis;
        int sides = ga_sides_of(p, own->axes);
        for (int k = 0; k < 3; k++) {
            if (step->in[k] == GA_NONE) continue;
            int in = source_of(p, step, k, step->in[k]);
            own->in[k] = (short)(2 * in);
            own->axes |= p->instructions[in].axes;
            sides |= p->instructions[in].sides;
        }
        bool advances = step->action == GA_DO_DRAW && nest->repeats;
        if (ga_accumulates(step) || step->action == GA_DO_CARRY || advances) own->axes = UINT32_MAX;
        if (step->action == GA_DO_CARRY) sides = p->sides;
        if (ga_accumulates(step) && ga_folded_side(p, step)) sides = p->sides & ~p->folded;
        own->sides = (unsigned char)sides;
        // A custom kernel takes whole blocks of all its operands.
        for (int pass = step->in[0]; step->action == GA_DO_CUSTOM && pass != GA_NONE;
             pass = nest->steps[pass].in[1])
            p->instructions[pass].sides = own->sides, p->instructions[pass].axes = own->axes;
    }
}

// Values that need not be computed again.

// The axis that stands in loop `to` where `axis` does in loop `from`.
static int counterpart(const ga_loop *from, const ga_loop *to, int axis) {
    for (int i = 0; i < from->count; i++)
        if (from->axes[i] == axis) return to->axes[i];
    return axis;
}

static bool same_places(const ga_access *a, const ga_loop *own, const ga_access *b, const ga_loop *other) {
    bool same = ga_in_memory(a) && ga_in_memory(b) && a->buffer == b->buffer && a->formula == b->formula &&
                a->base == b->base && a->count == b->count;
    for (int t = 0; t < a->count && same; t++) {
        ga_term s = a->terms[t], u = b->terms[t];
        same = counterpart(own, other, s.axis) == u.axis && s.boundary == u.boundary &&
               s.stride == u.stride && s.shift == u.shift && s.period == u.period;
    }
    return same;
}

// Whether steps of two top loops give the same values, round for round.
static bool same_values(const ga_program *p, const short *firsts, int i, int j) {
    const ga_nest *nest = p->nest;
    const ga_step *a = &nest->steps[i], *b = &nest->steps[j];
    const ga_loop *own = &nest->loops[p->instructions[i].loop],
                  *other = &nest->loops[p->instructions[j].loop];
    bool same = a->action == b->action && a->op == b->op && a->type == b->type && own != other &&
                ga_is_top(nest, p->instructions[j].loop) && own->count == other->count;
    for (int k = 0; same && k < own->count; k++)
        same = nest->extents[own->axes[k]] == nest->extents[other->axes[k]];
    if (same && a->action == GA_DO_LOAD)
        return p->instructions[i].element == p->instructions[j].element &&
               same_places(&nest->accesses[a->item], own, &nest->accesses[b->item], other);
    for (int k = 0; same && k < 3 && a->in[k] != GA_NONE; k++) same = firsts[a->in[k]] == firsts[b->in[k]];
    return same && a->action == GA_DO_APPLY;
}

// Marks the steps that a later top loop would rather read back than compute.
static void find_originals(ga_program *p) {
    const ga_nest *nest = p->nest;
    short firsts[GA_ALL_STEPS];
    bool worth_holding[GA_ALL_STEPS];
    for (int i = 0; i < nest->step_count; i++) {
        const ga_step *step = &nest->steps[i];
        firsts[i] = (short)i;
        worth_holding[i] = false;
        if (!ga_is_top(nest, p->instructions[i].loop)) continue;
        for (int j = 0; j < i && firsts[i] == i; j++)
            if (same_values(p, firsts, i, j)) firsts[i] = firsts[j];
        if (firsts[i] == i) continue;
        if (step->action == GA_DO_LOAD) {
            const ga_access *access = &nest->accesses[step->item];
            // Rows that lie far apart would also evict each other.
            worth_holding[i] = step->type != step->gives || p->folded != GA_ALONG ||
                               ga_stride_along(access, p->side_axes[0]) != 1;
        } else {
            worth_holding[i] = ga_ops[step->op].costly || step->op == ga_op_div ||
                               step->op == ga_op_over_or_zero || step->op == ga_op_sqrt ||
                               step->op == ga_op_half_power;
            for (int k = 0; k < 3 && step->in[k] != GA_NONE; k++)
                worth_holding[i] |= worth_holding[step->in[k]];
        }
        if (worth_holding[i] && p->instructions[i].sides == p->sides) p->instructions[i].original = firsts[i];
    }
}

static bool hold(ga_program *p, int index) {
    ga_instruction *own = &p->instructions[index];
    dim_t rounds = p->rounds[own->loop],
          bytes = (p->lanes + GA_GROUP_LANES) * (dim_t)ga_size(p->nest->steps[index].gives);
    if (!own->held && rounds <= (HELD_BYTES - p->held_bytes) / bytes) {
        own->held = true;
        own->own = own->second = (short)p->registers;
        p->registers += (int)rounds;
        p->held_bytes += rounds * bytes;
    }
    return own->held;
}

// Works back from the stores, and stops at steps whose original can be held.
static void find_live(ga_program *p) {
    const ga_nest *nest = p->nest;
    uint32_t moving = 0;
    for (const ga_loop *loop = nest->loops; loop < nest->loops + nest->loop_count; loop++)
        for (int i = 0; i < loop->count; i++)
            moving |= (uint32_t)(p->cycles[loop->axes[i]] > 1) << loop->axes[i];
    // The width of a broadcast copy changes with the rows'.
    if (moving & p->side_axes[0]) moving |= p->side_axes[1];
    for (int i = nest->step_count - 1; i >= 0; i--) {
        const ga_step *step = &nest->steps[i];
        ga_instruction *own = &p->instructions[i];
        if (!own->live || step->action >= GA_DO_OPEN) continue;
        own->once = !(own->axes & moving) && own->axes != UINT32_MAX && step->action != GA_DO_STORE;
        int around = nest->loops[own->loop].parent;
        if (around && own->sides && !own->once && step->action != GA_DO_PASS &&
            !(own->axes & ga_axes_of(&nest->loops[around])))
            own->repeated = hold(p, i);
        if (own->original != GA_NONE && hold(p, own->original)) {
            p->instructions[own->original].live = true;
            own->in[0] = own->in[1] = own->in[2] = GA_NONE;
        } else {
            own->original = GA_NONE;
        }
        for (int k = 0; k < 3; k++)
            if (own->in[k] != GA_NONE) p->instructions[own->in[k] / 2].live = true;
    }
}

// Operands.

// A load is usually read where it lies, as late as its last reader, and a value is written for its store at
// once. With several stores, one could then overwrite what another's value has yet to read.
static void find_contested(ga_program *p) {
    const ga_nest *nest = p->nest;
    int end = nest->step_count, first = ga_first_store(nest);
    for (int store = first; store < end && end - first > 1; store++) {
        const ga_access *written = &nest->accesses[nest->steps[store].item];
        for (int load = 0; load < first; load++) {
            const ga_access *read =
                nest->steps[load].action == GA_DO_LOAD ? &nest->accesses[nest->steps[load].item] : NULL;
            if (read && read->buffer == written->buffer && ga_same_terms(read, written))
                p->instructions[load].contested = p->instructions[store].contested = true;
        }
    }
}

static void connect_operands(ga_program *p, int index) {
    const ga_step *step = &p->nest->steps[index];
    ga_instruction *own = &p->instructions[index];
    bool folds = ga_accumulates(step) && ga_folded_side(p, step);
    for (int k = 0; k < 3; k++) {
        // A reduction reads only the first group of its start, and of its factor.
        if (own->in[k] == GA_NONE || (ga_accumulates(step) && k == 1) || (ga_is_shrunk(step) && k == 2) ||
            (step->action == GA_DO_CUSTOM && k == 1))
            continue;
        ga_instruction *in = &p->instructions[own->in[k] / 2];
        if (in->sides == (folds ? p->sides : own->sides)) continue;
        // A search that takes rows one by one has one place for each.
        bool by_row = k == 2 && folds && in->sides == GA_ACROSS && p->folded == GA_ACROSS &&
                      !ga_accumulates_block(p, step);
        if (by_row || (!in->sides && !folds &&
                       (step->action == GA_DO_APPLY || step->action == GA_DO_REDUCE || k == 2))) {
            own->uniform |= 1U << k;
        } else {
            in->broadcast = 0;
            own->in[k]++;
        }
    }
    if (step->action != GA_DO_STORE || ga_scatters(step) || own->contested || own->in[0] & 1) return;
    ga_instruction *value = &p->instructions[own->in[0] / 2];
    if (value->loop == own->loop && !value->held) value->store = (short)index;
}

// Registers.

// The step after which each value is dead. One that a loop reads from outside lives to that loop's end.
static void find_ends(ga_program *p, short ends[GA_ALL_STEPS]) {
    const ga_nest *nest = p->nest;
    int opens[GA_MAX_LOOPS], depth = 0;
    for (int i = 0; i < nest->step_count; i++) {
        const ga_instruction *own = &p->instructions[i];
        ends[i] = (short)(own->once ? nest->step_count : i);
        ga_action action = nest->steps[i].action;
        if (action == GA_DO_OPEN || action == GA_DO_REPEAT) opens[depth++] = i;
        if (action == GA_DO_CLOSE || action == GA_DO_AGAIN) depth--;
        if (!own->live) continue;
        for (int k = 0; k < 3; k++) {
            if (own->in[k] == GA_NONE) continue;
            int in = own->in[k] / 2, outer = 0;
            while (outer < depth && opens[outer] < in) outer++;
            ends[in] = (short)ga_max(ends[in], outer < depth ? nest->steps[opens[outer]].in[0] : i);
        }
    }
    for (int i = nest->step_count - 1; i >= 0; i--) {
        const ga_step *step = &nest->steps[i];
        if (step->action == GA_DO_PASS && step->in[1] != GA_NONE)
            ends[step->in[1]] = (short)ga_max(ends[step->in[1]], ends[i]);
    }
}

typedef struct {
    int first, count;
    short taken_until[3 * GA_ALL_STEPS]; // a step takes at most its own, its second and its broadcast
} register_file;

// A register that is free from step `from` on, and stays taken through `end`.
static short take_register(register_file *file, int from, int end) {
    int number = 0;
    while (number < file->count && file->taken_until[number] >= from) number++;
    if (number == file->count) file->count++;
    file->taken_until[number] = (short)end;
    return (short)(file->first + number);
}

static void assign_registers(ga_program *p) {
    const ga_nest *nest = p->nest;
    short ends[GA_ALL_STEPS];
    int opens[GA_MAX_LOOPS];
    register_file file;
    file.first = p->registers;
    file.count = 0;
    find_ends(p, ends);
    for (int i = 0; i < nest->step_count; i++) {
        const ga_step *step = &nest->steps[i];
        ga_instruction *own = &p->instructions[i];
        if (step->action == GA_DO_OPEN) opens[step->item] = i;
        if (step->action >= GA_DO_STORE || !own->live) continue;
        int from = own->once ? 0 : ga_accumulates(step) ? opens[step->item] : i;
        int end = ga_accumulates(step) ? (int)ga_max(ends[i], nest->steps[from].in[0]) : ends[i];
        if (own->original == GA_NONE && !own->held) own->own = own->second = take_register(&file, from, end);
        if (step->action == GA_DO_SEARCH || ga_is_shrunk(step)) own->second = take_register(&file, from, end);
        if (own->broadcast != GA_NONE) own->broadcast = take_register(&file, from, end);
    }
    p->registers += file.count;
}

// Whether a step between two others reads a value.
static bool is_read_between(const ga_program *p, int value, int after, int before) {
    for (int i = after + 1; i < before; i++)
        for (int k = 0; k < 3; k++)
            if (p->instructions[i].in[k] == 2 * value && !(k && p->nest->steps[i].action == GA_DO_NEXT))
                return true;
    return false;
}

// A carried value's next one is computed straight into its register, if nothing reads it afterwards.
static void coalesce_carried(ga_program *p) {
    const ga_step *steps = p->nest->steps;
    for (int i = 0, repeat = 0; i < p->nest->step_count; i++) {
        if (steps[i].action == GA_DO_REPEAT) repeat = i;
        if (steps[i].action != GA_DO_NEXT) continue;
        int entry = p->instructions[i].in[0], value = entry / 2, carried = steps[i].in[1];
        ga_instruction *next = &p->instructions[value];
        if (entry % 2 == 0 && value > repeat && steps[value].action == GA_DO_APPLY && !next->once &&
            next->own == next->second && !is_read_between(p, carried, value, i))
            next->own = p->instructions[carried].own;
    }
}

int ga_weight_of(const ga_nest *nest, int index) {
    enum { COSTLY = 8 };
    const ga_step *step = &nest->steps[index];
    // A custom kernel seldom becomes vectors.
    if (step->action == GA_DO_CUSTOM) return 1 + GA_GROUP_LANES * ga_custom_of(nest, step)->operations;
    return step->action == GA_DO_DRAW || (step->action == GA_DO_APPLY && ga_ops[step->op].costly) ? COSTLY
                                                                                                  : 1;
}

void ga_make_instructions(ga_program *p) {
    p->registers = SPARE_REGISTERS;
    find_sides(p);
    if (p->nest->top_loops > 1) find_originals(p);
    find_live(p);
    find_contested(p);
    for (int i = 0; i < p->nest->step_count; i++)
        if (p->instructions[i].live) connect_operands(p, i);
    assign_registers(p);
    if (p->nest->repeats) coalesce_carried(p);
}
