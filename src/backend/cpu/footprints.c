// Decides what each access asks for ahead of time, and which steps spend the time to ask.
// A store that streams asks for nothing.
#include "backend/cpu/machine.h"

enum {
    UNCACHED_BYTES = 1 << 21, // a smaller array is likely to be in a cache already
    NEAR_BYTES = 4096,        // accesses that start within a page share most of their lines
    SPARSEST = 2 * GA_LINE,   // a longer stride skips so many lines that asking for all would waste time
    LEAD_EIGHTHS = 9,         // steps ask for an eighth more than is due, so that the queue never backs up
};

// Rough times of steps, where an addition takes 1.
enum { DIVISION_TIME = 3, COSTLY_TIME = 8 };
// A chain asks as it goes, and can so take a larger share than other steps, which ask all at once.
enum { CHAIN_WEIGHT = 2 };

// Where an access starts, leaving out its boundaries. A shift that wraps is taken the short way round.
static dim_t start_of(const ga_access *access) {
    dim_t place = access->base;
    for (const ga_term *t = access->terms; t < access->terms + access->count; t++)
        place += t->stride *
                 (t->boundary == GA_WRAP && 2 * t->shift > t->period ? t->shift - t->period : t->shift);
    return place;
}

// Whether an earlier access brings the same lines, as in a stencil or a second pass.
static bool is_covered(const ga_program *p, int item, dim_t size) {
    const ga_access *own = &p->nest->accesses[item];
    for (int a = 0; a < p->nest->access_count; a++) {
        const ga_access *other = &p->nest->accesses[a];
        bool same = p->footprints[a].runs && other->memory == own->memory && other->count == own->count &&
                    llabs(start_of(other) - start_of(own)) * size < NEAR_BYTES;
        for (int t = 0; same && t < own->count; t++) same = own->terms[t].stride == other->terms[t].stride;
        if (same) return true;
    }
    return false;
}

static ga_footprint footprint_of(const ga_program *p, const ga_access *access, dim_t size) {
    dim_t strides[2], counts[2], start = start_of(access) * size;
    for (int side = 0; side < 2; side++) {
        dim_t stride = ga_stride_along(access, p->side_axes[side]) * size;
        strides[side] = llabs(stride), counts[side] = stride ? p->tile[side] : 1;
        start += ga_min(0, stride * (counts[side] - 1));
    }
    int along = !strides[0] || (strides[1] && strides[1] < strides[0]);
    ga_footprint f = {start, strides[along] * counts[along], strides[!along], (int)counts[!along]};
    if (strides[along] > SPARSEST) return (ga_footprint){0};
    if (f.pitch < f.bytes + GA_LINE) f.bytes += (f.runs - 1) * f.pitch, f.runs = 1;
    return f.bytes < GA_LINE ? (ga_footprint){0} : f;
}

// Whether an access keeps to the same lines all along an axis.
static bool stays(const ga_program *p, dim_t stride_bytes, int axis) {
    return llabs(stride_bytes) * p->nest->extents[axis] <= GA_LINE;
}

// The nearest loop with several rounds.
static int repeating_loop(const ga_program *p, int loop) {
    while (loop && p->rounds[loop] == 1) loop = p->nest->loops[loop].parent;
    return loop;
}

// Whether a store fills whole lines that no cache would keep. Streaming spares reading them first.
static bool can_stream(const ga_program *p, const ga_step *step, const ga_instruction *own) {
    const ga_access *access = &p->nest->accesses[step->item];
    dim_t size = (dim_t)ga_size(step->type);
    bool whole = own->chain_end >= 0 && step->type == step->gives && own->sides & GA_ALONG &&
                 access->length * size >= GA_STREAMED_BYTES &&
                 ((uintptr_t)access->memory + start_of(access) * size) % GA_LINE == 0;
    for (const ga_term *t = access->terms; t < access->terms + access->count; t++) {
        // Every row of every block starts on a line.
        if (ga_sides_of(p, 1U << t->axis) != GA_ALONG)
            whole &= t->stride * size % GA_LINE == 0;
        else if (p->cycles[t->axis] > 1)
            whole &= p->tile[0] * size % GA_LINE == 0;
    }
    for (const ga_access *other = p->nest->accesses; other < p->nest->accesses + p->nest->access_count;
         other++)
        whole &= other == access || !ga_in_memory(other) || other->memory != access->memory;
    return whole;
}

// Sets a step's footprint, and returns the lines that it asks for in an average round.
static dim_t set_footprint(ga_program *p, int index) {
    const ga_step *step = &p->nest->steps[index];
    if (step->action != GA_DO_LOAD && step->action != GA_DO_STORE) return 0;
    const ga_access *access = &p->nest->accesses[step->item];
    dim_t size = (dim_t)ga_size(step->type);
    if (step->action == GA_DO_STORE && can_stream(p, step, &p->instructions[index])) {
        p->streams = p->instructions[index].streams = true;
        return 0;
    }
    if (access->length * size < UNCACHED_BYTES || is_covered(p, step->item, size)) return 0;
    ga_footprint f = p->footprints[step->item] = footprint_of(p, access, size);
    p->instructions[index].prefetches = f.runs;
    dim_t lines = f.runs * (f.bytes / GA_LINE + 1);
    const ga_loop *loop = &p->nest->loops[repeating_loop(p, p->instructions[index].loop)];
    for (const int *axis = loop->axes; axis < loop->axes + loop->count; axis++) {
        if (p->cycles[*axis] > 1 && !stays(p, ga_stride_along(access, 1U << *axis) * size, *axis)) break;
        lines = ga_div_up(lines, p->cycles[*axis]);
    }
    return lines;
}

// A step's share of the asking goes by its time.
static int weight_of(const ga_program *p, int index) {
    const ga_step *step = &p->nest->steps[index];
    const ga_instruction *own = &p->instructions[index];
    if (!own->live || own->once || own->original >= 0 || ga_operand_sides(p, index) != p->sides) return 0;
    // A shrunk sum seldom runs.
    if (ga_is_shrunk(step) || (own->unpacked && !ga_fills_register(p, index))) return 0;
    int weight = step->action != GA_DO_APPLY ? 1
                 : ga_ops[step->op].costly   ? COSTLY_TIME
                 : step->op == ga_op_div     ? DIVISION_TIME
                                             : 1;
    return own->chain_end >= 0 ? CHAIN_WEIGHT * weight : weight;
}

void ga_arrange_prefetching(ga_program *p) {
    const ga_nest *nest = p->nest;
    dim_t lines[GA_MAX_LOOPS] = {0}, weights[GA_MAX_LOOPS] = {0};
    p->streams = false;
    if (p->rounds[0] == 1 && nest->loop_count == 1) return;
    for (int a = 0; a < nest->access_count; a++) p->footprints[a].runs = 0;
    for (int i = 0; i < nest->step_count; i++) {
        const ga_instruction *own = &p->instructions[i];
        if (own->live && !own->once && own->original < 0)
            lines[repeating_loop(p, own->loop)] += set_footprint(p, i);
        weights[repeating_loop(p, own->loop)] += weight_of(p, i);
    }
    for (int i = 0; i < nest->step_count; i++) {
        int loop = repeating_loop(p, p->instructions[i].loop);
        // What an outer loop asks for is shared among the rounds of the inner.
        dim_t due =
            lines[loop] +
            (loop ? ga_div_up(lines[repeating_loop(p, nest->loops[loop].parent)], p->rounds[loop]) : 0);
        if (due && weights[loop])
            p->instructions[i].lines =
                (int)ga_div_up(due * weight_of(p, i) * LEAD_EIGHTHS / 8, weights[loop]);
    }
}

// Counts on from this block as the loops will. False if the next lies in the same lines, or is asked for
// already.
static bool step_to_next(const ga_machine *m, int loop, const ga_access *access, dim_t size, dim_t *bytes) {
    const ga_program *p = m->p;
    for (;; loop = p->nest->loops[loop].parent) {
        for (int i = 0; i < p->nest->loops[loop].count; i++) {
            int axis = p->nest->loops[loop].axes[i], side = ga_sides_of(p, 1U << axis);
            if (p->cycles[axis] == 1) continue;
            dim_t stride = ga_stride_along(access, 1U << axis) * size, step = side ? p->tile[side - 1] : 1;
            if (stays(p, stride, axis)) {
                if (m->at[axis]) return false;
            } else if (m->at[axis] + step < p->nest->extents[axis]) {
                *bytes += stride * step;
                return llabs(stride * step) >= GA_LINE;
            }
            *bytes -= stride * m->at[axis];
        }
        if (!loop) return false;
    }
}

void ga_expect_next(ga_machine *m, int index) {
    const ga_step *step = &m->p->nest->steps[index];
    const ga_access *access = &m->p->nest->accesses[step->item];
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
