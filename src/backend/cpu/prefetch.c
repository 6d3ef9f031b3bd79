// Decides what each access asks for ahead of time, and which steps spend the time to ask.
// A store that streams asks for nothing.
#include "backend/cpu/machine.h"

enum { UNCACHED_BYTES = 1 << 21, NEAR_BYTES = 4096 };

// Where an access starts, if nothing folded. A shift that wraps is taken the short way round.
static dim_t origin_of(const ga_access *access) {
    dim_t place = access->base;
    for (const ga_term *t = access->terms; t < access->terms + access->count; t++)
        place +=
            t->stride * (t->fold == GA_WRAP && 2 * t->shift > t->period ? t->shift - t->period : t->shift);
    return place;
}

// Whether an earlier access brings the same lines, as in a stencil or a second pass.
static bool is_covered(const ga_program *p, int item, dim_t size) {
    const ga_access *own = &p->plan->accesses[item];
    for (int a = 0; a < p->plan->access_count; a++) {
        const ga_access *other = &p->plan->accesses[a];
        bool same = p->footprints[a].runs && other->memory == own->memory && other->count == own->count &&
                    llabs(origin_of(other) - origin_of(own)) * size < NEAR_BYTES;
        for (int t = 0; same && t < own->count; t++) same = own->terms[t].stride == other->terms[t].stride;
        if (same) return true;
    }
    return false;
}

static ga_footprint footprint_of(const ga_program *p, const ga_access *access, dim_t size) {
    dim_t strides[2], counts[2], start = origin_of(access) * size;
    for (int side = 0; side < 2; side++) {
        dim_t stride = ga_stride_along(access, p->sides[side]) * size;
        strides[side] = llabs(stride), counts[side] = stride ? p->tile[side] : 1;
        start += ga_min(0, stride * (counts[side] - 1));
    }
    int along = !strides[0] || (strides[1] && strides[1] < strides[0]);
    ga_footprint f = {start, strides[along] * counts[along], strides[!along], (int)counts[!along]};
    if (strides[along] > 2 * GA_LINE) return (ga_footprint){0};
    if (f.pitch < f.bytes + GA_LINE) f.bytes += (f.runs - 1) * f.pitch, f.runs = 1;
    return f.bytes < GA_LINE ? (ga_footprint){0} : f;
}

// Whether an access keeps to the same lines all along an axis.
static bool stays(const ga_program *p, dim_t stride_bytes, int axis) {
    return llabs(stride_bytes) * p->plan->extents[axis] <= GA_LINE;
}

// The nearest loop with several rounds.
static int cycle_of(const ga_program *p, int loop) {
    while (loop && p->rounds[loop] == 1) loop = p->plan->loops[loop].parent;
    return loop;
}

// Whether a store fills whole lines that no cache would keep. Streaming spares reading them first.
static bool can_stream(const ga_program *p, const ga_step *step, const ga_instruction *own) {
    const ga_access *access = &p->plan->accesses[step->item];
    dim_t size = (dim_t)ga_size(step->type);
    bool whole = own->chain_end >= 0 && step->type == step->gives && own->shape & GA_ALONG &&
                 access->array->count * size >= GA_STREAMED_BYTES &&
                 ((uintptr_t)access->memory + origin_of(access) * size) % GA_LINE == 0;
    for (const ga_term *t = access->terms; t < access->terms + access->count; t++) {
        // Every row of every block starts on a line.
        if (ga_shape_of(p, 1U << t->axis) != GA_ALONG)
            whole &= t->stride * size % GA_LINE == 0;
        else if (p->cycles[t->axis] > 1)
            whole &= p->tile[0] * size % GA_LINE == 0;
    }
    for (const ga_access *other = p->plan->accesses; other < p->plan->accesses + p->plan->access_count;
         other++)
        whole &= other == access || !other->array || other->memory != access->memory;
    return whole;
}

// Sets a step's footprint, and returns the lines that it asks for in an average round.
static dim_t plan_access(ga_program *p, int index) {
    const ga_step *step = &p->plan->steps[index];
    if (step->action != GA_DO_LOAD && step->action != GA_DO_STORE) return 0;
    const ga_access *access = &p->plan->accesses[step->item];
    dim_t size = (dim_t)ga_size(step->type);
    if (step->action == GA_DO_STORE && can_stream(p, step, &p->instructions[index])) {
        p->streams = p->instructions[index].streams = true;
        return 0;
    }
    if (access->array->count * size < UNCACHED_BYTES || is_covered(p, step->item, size)) return 0;
    ga_footprint f = p->footprints[step->item] = footprint_of(p, access, size);
    p->instructions[index].fetches = f.runs;
    dim_t lines = f.runs * (f.bytes / GA_LINE + 1);
    const ga_loop *loop = &p->plan->loops[cycle_of(p, p->instructions[index].loop)];
    for (const int *axis = loop->axes; axis < loop->axes + loop->count; axis++) {
        if (p->cycles[*axis] > 1 && !stays(p, ga_stride_along(access, 1U << *axis) * size, *axis)) break;
        lines = ga_div_up(lines, p->cycles[*axis]);
    }
    return lines;
}

// A rough measure of a step's time. A chain asks as it goes, and other steps all at once.
static int weight_of(const ga_program *p, int index) {
    const ga_step *step = &p->plan->steps[index];
    const ga_instruction *own = &p->instructions[index];
    if (!own->live || own->once || own->twin >= 0 || ga_shape_taken(p, index) != p->shape) return 0;
    if (own->loose && !ga_fills_register(p, index)) return 0;
    int weight = step->action != GA_DO_APPLY ? 1
                 : ga_ops[step->op].costly   ? 8
                 : step->op == ga_op_div     ? 3
                                             : 1;
    return own->chain_end >= 0 ? 2 * weight : weight;
}

void ga_plan_prefetching(ga_program *p) {
    const ga_plan *plan = p->plan;
    dim_t lines[GA_MAX_LOOPS] = {0}, weights[GA_MAX_LOOPS] = {0};
    p->streams = false;
    if (p->rounds[0] == 1 && plan->loop_count == 1) return;
    for (int a = 0; a < plan->access_count; a++) p->footprints[a].runs = 0;
    for (int i = 0; i < plan->step_count; i++) {
        const ga_instruction *own = &p->instructions[i];
        if (own->live && !own->once && own->twin < 0) lines[cycle_of(p, own->loop)] += plan_access(p, i);
        weights[cycle_of(p, own->loop)] += weight_of(p, i);
    }
    for (int i = 0; i < plan->step_count; i++) {
        int loop = cycle_of(p, p->instructions[i].loop);
        // What an outer loop asks for is spread over the rounds of the inner.
        dim_t due = lines[loop] +
                    (loop ? ga_div_up(lines[cycle_of(p, plan->loops[loop].parent)], p->rounds[loop]) : 0);
        if (due && weights[loop])
            p->instructions[i].lines = (int)ga_div_up(due * weight_of(p, i) * 9 / 8, weights[loop]);
    }
}

// Counts on from this block as the loops will. False if the next lies in the same lines, or is asked for
// already.
static bool step_to_next(const ga_machine *m, int loop, const ga_access *access, dim_t size, dim_t *bytes) {
    const ga_program *p = m->p;
    for (;; loop = p->plan->loops[loop].parent) {
        for (int i = 0; i < p->plan->loops[loop].count; i++) {
            int axis = p->plan->loops[loop].axes[i], side = ga_shape_of(p, 1U << axis);
            if (p->cycles[axis] == 1) continue;
            dim_t stride = ga_stride_along(access, 1U << axis) * size, step = side ? p->tile[side - 1] : 1;
            if (stays(p, stride, axis)) {
                if (m->at[axis]) return false;
            } else if (m->at[axis] + step < p->plan->extents[axis]) {
                *bytes += stride * step;
                return llabs(stride * step) >= GA_LINE;
            }
            *bytes -= stride * m->at[axis];
        }
        if (!loop) return false;
    }
}

void ga_expect_next(ga_machine *m, int index) {
    const ga_step *step = &m->p->plan->steps[index];
    const ga_access *access = &m->p->plan->accesses[step->item];
    const ga_footprint *f = &m->p->footprints[step->item];
    dim_t size = (dim_t)ga_size(step->type), bytes = f->start;
    if (!step_to_next(m, m->p->instructions[index].loop, access, size, &bytes)) return;
    for (int t = 0; t < access->count; t++)
        bytes += access->terms[t].stride * m->at[access->terms[t].axis] * size;
    ga_prefetcher *ahead = &m->ahead;
    if (ahead->end - ahead->first == GA_PREFETCH_BLOCKS) return;
    uintptr_t at = (uintptr_t)access->memory + (uintptr_t)bytes;
    int lines = (int)((at % GA_LINE + f->bytes + GA_LINE - 1) / GA_LINE);
    ahead->blocks[ahead->end++ % GA_PREFETCH_BLOCKS] = (ga_wanted){at, f->pitch, lines, f->runs, 0};
}
