// Decides, for each step of a plan, its shape, whether its value can be had without computing it, its chain
// and its registers.
#include "backend/cpu/program.h"

enum { NONE = -1, SPARE_REGISTERS = 2, KEPT_BYTES = 1 << 19 };

// Shapes.

// Passes over a step that changes no bit which `reader` sees.
static int source_of(const ga_plan *plan, const ga_step *reader, int index) {
    const ga_step *step = &plan->steps[index];
    if (step->action != GA_DO_APPLY || step->op < ga_op_to_s32) return index;
    size_t stored = reader->action == GA_DO_STORE ? ga_size(reader->type) : SIZE_MAX;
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
    return idle ? source_of(plan, reader, step->in[0]) : index;
}

static void find_shapes(ga_program *p) {
    const ga_plan *plan = p->plan;
    for (int i = 0, loop = 0; i < plan->step_count; i++) {
        const ga_step *step = &plan->steps[i];
        ga_instruction *own = &p->instructions[i];
        *own = (ga_instruction){
            .in = {NONE, NONE, NONE}, .spread = NONE, .twin = NONE, .store = NONE, .chain_end = NONE};
        own->loop = (unsigned char)loop;
        own->live = step->action >= GA_DO_STORE;
        if (step->action == GA_DO_OPEN) loop = step->item;
        if (step->action == GA_DO_CLOSE) loop = plan->loops[loop].parent;
        if (step->action >= GA_DO_OPEN) continue;
        for (int t = 0; ga_has_access(step) && t < plan->accesses[step->item].count; t++)
            own->axes |= 1U << plan->accesses[step->item].terms[t].axis;
        int shape = ga_shape_of(p, own->axes);
        for (int k = 0; k < 3; k++) {
            if (step->in[k] == NONE) continue;
            int in = source_of(plan, step, step->in[k]);
            own->in[k] = (short)(2 * in);
            own->axes |= p->instructions[in].axes;
            shape |= p->instructions[in].shape;
        }
        if (ga_accumulates(step)) own->axes = UINT32_MAX;
        if (ga_accumulates(step) && ga_folded_side(p, step)) shape = p->shape & ~p->folded;
        own->shape = (unsigned char)shape;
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
    bool same = a->array && b->array && a->memory == b->memory && a->base == b->base && a->count == b->count;
    for (int t = 0; t < a->count && same; t++) {
        ga_term s = a->terms[t], u = b->terms[t];
        same = counterpart(own, other, s.axis) == u.axis && s.fold == u.fold && s.stride == u.stride &&
               s.shift == u.shift && s.period == u.period;
    }
    return same;
}

// Whether steps of two top loops give the same values, round for round.
static bool same_values(const ga_program *p, const short *firsts, int i, int j) {
    const ga_plan *plan = p->plan;
    const ga_step *a = &plan->steps[i], *b = &plan->steps[j];
    const ga_loop *own = &plan->loops[p->instructions[i].loop],
                  *other = &plan->loops[p->instructions[j].loop];
    bool same = a->action == b->action && a->op == b->op && a->type == b->type && own != other &&
                ga_is_top(plan, p->instructions[j].loop) && own->count == other->count;
    for (int k = 0; same && k < own->count; k++)
        same = plan->extents[own->axes[k]] == plan->extents[other->axes[k]];
    if (same && a->action == GA_DO_LOAD)
        return same_places(&plan->accesses[a->item], own, &plan->accesses[b->item], other);
    for (int k = 0; same && k < 3 && a->in[k] != NONE; k++) same = firsts[a->in[k]] == firsts[b->in[k]];
    return same && a->action == GA_DO_APPLY;
}

// Marks the steps that a later top loop would rather read back than compute.
static void find_twins(ga_program *p) {
    const ga_plan *plan = p->plan;
    short firsts[GA_ALL_STEPS];
    bool dear[GA_ALL_STEPS];
    for (int i = 0; i < plan->step_count; i++) {
        const ga_step *step = &plan->steps[i];
        firsts[i] = (short)i;
        dear[i] = false;
        if (!ga_is_top(plan, p->instructions[i].loop)) continue;
        for (int j = 0; j < i && firsts[i] == i; j++)
            if (same_values(p, firsts, i, j)) firsts[i] = firsts[j];
        if (firsts[i] == i) continue;
        if (step->action == GA_DO_LOAD) {
            const ga_access *access = &plan->accesses[step->item];
            // Rows that lie far apart would also evict each other.
            dear[i] = step->type != step->gives || p->folded != GA_ALONG ||
                      ga_stride_along(access, p->sides[0]) != 1;
        } else {
            dear[i] = ga_ops[step->op].costly || step->op == ga_op_div || step->op == ga_op_sqrt ||
                      step->op == ga_op_half_power;
            for (int k = 0; k < 3 && step->in[k] != NONE; k++) dear[i] |= dear[step->in[k]];
        }
        if (dear[i] && p->instructions[i].shape == p->shape) p->instructions[i].twin = firsts[i];
    }
}

static bool keep(ga_program *p, int index) {
    ga_instruction *own = &p->instructions[index];
    dim_t rounds = p->rounds[own->loop],
          bytes = (p->lanes + GA_GROUP_LANES) * (dim_t)ga_size(p->plan->steps[index].gives);
    if (!own->kept && rounds <= (KEPT_BYTES - p->kept_bytes) / bytes) {
        own->kept = true;
        own->own = own->second = (short)p->registers;
        p->registers += (int)rounds;
        p->kept_bytes += rounds * bytes;
    }
    return own->kept;
}

// Works back from the stores, and stops at twins.
static void find_live(ga_program *p) {
    const ga_plan *plan = p->plan;
    uint32_t moving = 0;
    for (const ga_loop *loop = plan->loops; loop < plan->loops + plan->loop_count; loop++)
        for (int i = 0; i < loop->count; i++)
            moving |= (uint32_t)(p->cycles[loop->axes[i]] > 1) << loop->axes[i];
    // The width of a spread copy changes with the rows'.
    if (moving & p->sides[0]) moving |= p->sides[1];
    for (int i = plan->step_count - 1; i >= 0; i--) {
        const ga_step *step = &plan->steps[i];
        ga_instruction *own = &p->instructions[i];
        if (!own->live || step->action >= GA_DO_OPEN) continue;
        own->once = !(own->axes & moving) && own->axes != UINT32_MAX && step->action != GA_DO_STORE;
        int around = plan->loops[own->loop].parent;
        if (around && own->shape && !own->once && !(own->axes & ga_axes_of(&plan->loops[around])))
            own->repeated = keep(p, i);
        if (own->twin != NONE && keep(p, own->twin)) {
            p->instructions[own->twin].live = true;
            own->in[0] = own->in[1] = own->in[2] = NONE;
        } else {
            own->twin = NONE;
        }
        for (int k = 0; k < 3; k++)
            if (own->in[k] != NONE) p->instructions[own->in[k] / 2].live = true;
    }
}

// Operands.

static void link_operands(ga_program *p, int index) {
    const ga_step *step = &p->plan->steps[index];
    ga_instruction *own = &p->instructions[index];
    bool folds = ga_accumulates(step) && ga_folded_side(p, step);
    for (int k = 0; k < 3; k++) {
        // A reduction reads only the first lane of its start.
        if (own->in[k] == NONE || (ga_accumulates(step) && k == 1)) continue;
        ga_instruction *in = &p->instructions[own->in[k] / 2];
        if (in->shape == (folds ? p->shape : own->shape)) continue;
        // A search that takes rows one by one has one place for each.
        bool by_row =
            k == 2 && folds && in->shape == GA_ACROSS && p->folded == GA_ACROSS && !ga_keeps_block(p, step);
        if (by_row ||
            (!in->shape && !folds && (step->action == GA_DO_APPLY || step->action == GA_DO_FOLD || k == 2))) {
            own->uniform |= 1U << k;
        } else {
            in->spread = 0;
            own->in[k]++;
        }
    }
    if (step->action != GA_DO_STORE || own->in[0] & 1) return;
    ga_instruction *value = &p->instructions[own->in[0] / 2];
    if (value->loop == own->loop && !value->kept) value->store = (short)index;
}

// Registers.

// The step after which each value is dead. One that a loop reads from outside lives to that loop's end.
static void find_ends(ga_program *p, short ends[GA_ALL_STEPS]) {
    const ga_plan *plan = p->plan;
    int opens[GA_MAX_LOOPS], depth = 0;
    for (int i = 0; i < plan->step_count; i++) {
        const ga_instruction *own = &p->instructions[i];
        ends[i] = (short)(own->once ? plan->step_count : i);
        if (plan->steps[i].action == GA_DO_OPEN) opens[depth++] = i;
        if (plan->steps[i].action == GA_DO_CLOSE) depth--;
        if (!own->live) continue;
        for (int k = 0; k < 3; k++) {
            if (own->in[k] == NONE) continue;
            int in = own->in[k] / 2, outer = 0;
            while (outer < depth && opens[outer] < in) outer++;
            ends[in] = (short)ga_max(ends[in], outer < depth ? plan->steps[opens[outer]].in[0]
                                                             : ga_max(i, own->chain_end));
        }
    }
}

typedef struct {
    int first, count;
    short taken_until[3 * GA_ALL_STEPS]; // a step takes at most its own, its second and its spread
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
    const ga_plan *plan = p->plan;
    short ends[GA_ALL_STEPS];
    int opens[GA_MAX_LOOPS];
    register_file file;
    file.first = p->registers;
    file.count = 0;
    find_ends(p, ends);
    for (int i = 0; i < plan->step_count; i++) {
        const ga_step *step = &plan->steps[i];
        ga_instruction *own = &p->instructions[i];
        if (step->action == GA_DO_OPEN) opens[step->item] = i;
        if (step->action >= GA_DO_STORE || !own->live) continue;
        int from = own->once ? 0 : ga_accumulates(step) ? opens[step->item] : i;
        int end = ga_accumulates(step) ? (int)ga_max(ends[i], plan->steps[from].in[0]) : ends[i];
        if (own->twin == NONE && !own->kept && !own->unwritten)
            own->own = own->second = take_register(&file, from, end);
        if (step->action == GA_DO_SEARCH || (step->action == GA_DO_FOLD && own->chain_end != NONE))
            own->second = take_register(&file, from, end);
        if (own->spread != NONE) own->spread = take_register(&file, from, end);
    }
    p->registers += file.count;
}

void ga_make_instructions(ga_program *p) {
    p->registers = SPARE_REGISTERS;
    p->kept_bytes = 0;
    find_shapes(p);
    if (p->plan->top_loops > 1) find_twins(p);
    find_live(p);
    for (int i = 0; i < p->plan->step_count; i++)
        if (p->instructions[i].live) link_operands(p, i);
    ga_find_chains(p);
    assign_registers(p);
}
