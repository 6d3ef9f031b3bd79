// The steps that load, compute and store a block.
#include "backend/cpu/machine.h"

#include <stdlib.h>

#include "backend/cpu/caches.h"

#define GA_INDEX dim_t
#include "kernels/prelude.h"

#include "kernels/boundaries.h"

enum { GROUP = GA_GROUP_LANES };

// Places.

// Makes one row of a patch whose rows follow each other evenly, both in memory and in the register.
static void join_rows(ga_patch *patch) {
    if (patch->count[1] == 1 || patch->count[0] != patch->pitch) return;
    if (patch->pitch == 1) patch->stride[0] = patch->stride[1];
    if (patch->stride[1] == patch->stride[0] * patch->pitch)
        patch->pitch = patch->count[0] *= patch->count[1], patch->count[1] = 1;
}

// The largest patch of an access that starts at a lane.
static void find_patch(ga_patch *patch, const ga_machine *m, const ga_access *access, int sides, int x,
                       int y) {
    *patch = (ga_patch){
        access->base, {0, 0}, {ga_width_of(m, sides) - x, ga_height_of(m, sides) - y}, ga_width_of(m, sides)};
    for (const ga_term *term = access->terms; term < access->terms + access->count; term++) {
        int side = ga_sides_of(m->p, 1U << term->axis);
        dim_t i = m->at[term->axis] +
                  (side == GA_ALONG ? x
                   : side           ? y
                                    : 0) +
                  term->shift,
              period = term->period;
        dim_t at = i, direction = 1, left = INT32_MAX;
        if (term->boundary == GA_WRAP) {
            at = ga_wrap(i, period);
            left = period - at;
        } else if (term->boundary == GA_CLAMP) {
            at = ga_clamp(i, period);
            direction = at == i;
            left = i < 0 ? -i : i < period ? period - i : left;
        } else if (term->boundary == GA_MIRROR) {
            at = ga_mirror(i, period);
            direction = ga_wrap(i, 2 * period) < period ? 1 : -1;
            left = direction > 0 ? period - at : at + 1;
        }
        patch->first += term->stride * at;
        if (!side) continue;
        patch->stride[side - 1] += term->stride * direction;
        if (left < patch->count[side - 1]) patch->count[side - 1] = (int)left;
    }
}

static char *address(const ga_access *access, af_dtype type, dim_t place) {
    return (char *)access->memory + place * (dim_t)ga_size(type);
}

// Whether arithmetic can use a joined patch where it lies.
static bool is_direct(const ga_step *step, const ga_patch *patch, int lanes) {
    return patch->stride[0] == 1 && patch->count[0] == lanes && lanes % GROUP == 0 &&
           step->type == step->gives;
}

// A narrow type that lies across the rows changes its size and its order apart, so that both take vectors.
static bool needs_two_moves(const ga_step *step, const ga_patch *patch) {
    return ga_size(step->type) < ga_size(step->gives) && patch->stride[1] == 1 && patch->count[1] > 1 &&
           llabs(patch->stride[0]) > 1;
}

// The two moves meet in a spare register, where the patch lies in the array's order.
static void split_move(const ga_patch *patch, ga_patch *in_array, ga_patch *in_spare) {
    int width = patch->count[0], height = patch->count[1];
    *in_array = (ga_patch){patch->first, {1, patch->stride[0]}, {height, width}, height};
    *in_spare = (ga_patch){0, {height, 1}, {width, height}, patch->pitch};
    join_rows(in_array);
}

// The processor's own prefetching cannot follow the short runs of a transposed block, so this asks for those
// of the next block along the rows.
static void prefetch_next(const ga_machine *m, const ga_step *step, const ga_patch *patch) {
    const ga_access *access = &m->p->nest->accesses[step->item];
    dim_t size = (dim_t)ga_size(step->type);
    int along = llabs(patch->stride[0]) != 1;
    if (!m->p->transposed || patch->stride[along] != 1 || access->length * size < GA_UNCACHED_BYTES ||
        llabs(patch->stride[!along]) <= patch->count[along])
        return;
    // It may lie past the array.
    uintptr_t run =
        (uintptr_t)address(access, step->type, patch->first) + patch->stride[0] * m->p->tile[0] * size;
    for (int k = 0; k < patch->count[!along]; k++, run += patch->stride[!along] * size)
        for (dim_t at = 0; at < patch->count[along] * size; at += GA_LINE)
            __builtin_prefetch((const void *)(run + at), 0, 2); // NOLINT(performance-no-int-to-ptr)
}

// Values.

static void fetch_patch(const ga_machine *m, const ga_step *step, af_dtype element, char *out,
                        const ga_patch *patch) {
    const ga_access *access = &m->p->nest->accesses[step->item];
    const ga_loops *loops = m->p->loops;
    size_t size = ga_size(step->gives);
    ga_draw draw = ga_draw_in_round(access, m->counted_round);
    if (step->action == GA_DO_LOAD) prefetch_next(m, step, patch);
    if (step->action == GA_DO_LOAD && needs_two_moves(step, patch)) {
        ga_patch in_array, in_spare;
        split_move(patch, &in_array, &in_spare);
        loops->memory[element]->load(ga_register_at(m, 0), access->memory, &in_array);
        loops->memory[step->gives]->load(out, ga_register_at(m, 0), &in_spare);
    } else if (step->action == GA_DO_LOAD) {
        loops->memory[element]->load(out, access->memory, patch);
    }
    for (int y = 0; y < patch->count[1] && step->action != GA_DO_LOAD; y++, out += patch->pitch * size) {
        dim_t first = patch->first + y * patch->stride[1];
        if (step->action == GA_DO_PLACE)
            loops->sources->count(out, size == 8, first, patch->stride[0], patch->count[0]);
        else
            loops->sources->draw(out, step, &draw, first, patch->stride[0], patch->count[0]);
    }
}

static const char *fetch(ga_machine *m, const ga_step *step, const ga_instruction *own, char *out) {
    const ga_access *access = &m->p->nest->accesses[step->item];
    int width = ga_width_of(m, own->sides), height = ga_height_of(m, own->sides);
    ga_patch patch;
    if (!own->sides && step->action == GA_DO_LOAD) {
        find_patch(&patch, m, access, 0, 0, 0);
        m->p->loops->memory[own->element]->fill(out, address(access, step->type, patch.first), 1);
        return out;
    }
    for (int y = 0, rows = 0; y < height; y += rows)
        for (int x = 0, columns = 0; x < width; x += columns) {
            find_patch(&patch, m, access, own->sides, x, y);
            columns = patch.count[0], rows = patch.count[1];
            join_rows(&patch);
            if (step->action == GA_DO_LOAD && !own->held && !own->contested &&
                is_direct(step, &patch, width * height))
                return address(access, step->type, patch.first);
            fetch_patch(m, step, own->element, out + (x + y * width) * ga_size(step->gives), &patch);
        }
    ga_pad(m->p->loops, step->gives, out, width * height);
    return out;
}

static const char *apply(ga_machine *m, const ga_step *step, const ga_instruction *own, char *out) {
    const ga_nest *nest = m->p->nest;
    int lanes = ga_lanes_of(m, own->sides);
    if (own->store >= 0) {
        const ga_step *store = &nest->steps[own->store];
        const ga_access *access = &nest->accesses[store->item];
        ga_patch patch;
        find_patch(&patch, m, access, own->sides, 0, 0);
        join_rows(&patch);
        if (is_direct(store, &patch, lanes)) out = address(access, store->type, patch.first);
    }
    m->p->loops->ops[step->type][step->op](out, ga_input_of(m, own, 0), ga_input_of(m, own, 1),
                                           ga_input_of(m, own, 2), ga_groups(lanes), own->uniform);
    return out;
}

// One group at a time, which the compiler does in vectors.
static void copy_found(uint32_t *restrict out, const uint32_t *restrict places, uint32_t none) {
    for (int i = 0; i < GROUP; i++) out[i] = places[i] == none ? 0 : places[i];
}

static void check(const ga_machine *m, const ga_step *step, const ga_instruction *own, char *out) {
    const ga_access *entry = &m->p->nest->accesses[step->item];
    size_t size = ga_size(step->gives), lanes = (size_t)ga_lanes_of(m, own->sides);
    memmove(out, ga_input_of(m, own, 0), GROUP * ga_groups((dim_t)lanes) * size);
    int64_t signs = 0;
    for (size_t i = 0; i < lanes && size == sizeof(int32_t); i++) signs |= ((const int32_t *)out)[i];
    for (size_t i = 0; i < lanes && size == sizeof(int64_t); i++) signs |= ((const int64_t *)out)[i];
    if (signs < 0)
        *(_Atomic uint32_t *)address(entry, u32, entry->base) = *(const uint32_t *)ga_input_of(m, own, 1);
}

// A value with no side is a whole group.
static void apply_custom(const ga_machine *m, const ga_step *step, const ga_instruction *own, char *out) {
    int passes[GA_MAX_CUSTOM_ARRAYS], count = ga_passes_to(m->p->nest, step, passes);
    int lanes = own->sides ? ga_lanes_of(m, own->sides) : GROUP;
    void *arrays[1 + GA_MAX_CUSTOM_ARRAYS] = {out};
    for (int k = 0; k < count; k++) arrays[1 + k] = (void *)m->values[2 * passes[k]];
    ga_apply_custom_step(m->p->nest, step, arrays, lanes);
    ga_pad(m->p->loops, step->gives, out, lanes);
}

const char *ga_compute_value(ga_machine *m, const ga_step *step, const ga_instruction *own) {
    const ga_program *p = m->p;
    if (own->original >= 0)
        return ga_register_at(m, p->instructions[own->original].own + m->round[own->loop]);
    char *out = ga_register_at(m, own->own + (own->held ? m->round[own->loop] : 0));
    if (own->repeated && m->again[p->nest->loops[own->loop].parent]) return out;
    if (step->action == GA_DO_APPLY) return apply(m, step, own, out);
    int padded = GROUP * ga_groups(ga_lanes_of(m, own->sides));
    if (step->action == GA_DO_VALUE) {
        p->loops->memory[step->gives]->fill(out, &p->nest->values[step->item], 1);
    } else if (step->action == GA_DO_FOUND) {
        const uint32_t *places = (uint32_t *)ga_register_at(m, p->instructions[step->in[0]].second);
        for (int first = 0; first < padded; first += GROUP)
            copy_found((uint32_t *)out + first, places + first, ga_no_place(&p->nest->steps[step->in[0]]));
    } else if (step->action == GA_DO_PASS) {
        memcpy(out, ga_input_of(m, own, 0), padded * ga_size(step->gives));
    } else if (step->action == GA_DO_CUSTOM) {
        apply_custom(m, step, own, out);
    } else if (step->action == GA_DO_CHECK) {
        check(m, step, own, out);
    } else if (step->action == GA_DO_GATHER) {
        const ga_access *access = &p->nest->accesses[step->item];
        p->loops->memory[own->element]->gather(out, address(access, step->type, access->base), access->length,
                                               ga_input_of(m, own, 0),
                                               p->nest->steps[step->in[0]].gives == s64, padded);
    } else {
        return fetch(m, step, own, out);
    }
    return out;
}

void ga_broadcast_value(ga_machine *m, int index) {
    const ga_program *p = m->p;
    const ga_instruction *own = &p->instructions[index];
    af_dtype type = p->nest->steps[index].gives;
    const char *value = m->values[2 * index];
    char *out = ga_register_at(m, own->broadcast);
    m->values[2 * index + 1] = out;
    if (!own->sides) {
        p->loops->memory[type]->fill(out, value, p->lanes / GROUP);
        return;
    }
    bool along = own->sides == GA_ALONG;
    ga_patch patch = {
        0, {along, !along}, {m->count[0], along && own->once ? p->tile[1] : m->count[1]}, m->count[0]};
    p->loops->memory[type]->load(out, value, &patch);
    ga_pad(m->p->loops, type, out, patch.count[0] * patch.count[1]);
}

// Whether a transposed block fills whole lines of an array that no cache would keep.
static bool can_stream(const ga_machine *m, const ga_step *step, const ga_patch *patch) {
    const ga_access *access = &m->p->nest->accesses[step->item];
    dim_t size = (dim_t)ga_size(step->type);
    dim_t bytes = (dim_t)(uintptr_t)address(access, step->type, patch->first) | patch->count[0] * size |
                  (patch->count[1] > 1 ? patch->stride[1] * size : 0);
    return m->p->transposed && step->type == step->gives && patch->stride[0] == 1 && bytes % GA_LINE == 0 &&
           access->length * size >= GA_STREAMED_BYTES;
}

static void store_patch(const ga_machine *m, const ga_step *step, const char *values, const ga_patch *patch) {
    const ga_access *access = &m->p->nest->accesses[step->item];
    if (can_stream(m, step, patch)) {
        size_t size = ga_size(step->type);
        for (int y = 0; y < patch->count[1]; y++)
            m->p->loops->stream(address(access, step->type, patch->first + y * patch->stride[1]),
                                values + (size_t)y * patch->pitch * size, patch->count[0] * size);
        return;
    }
    prefetch_next(m, step, patch);
    if (needs_two_moves(step, patch)) {
        ga_patch in_array, in_spare;
        split_move(patch, &in_array, &in_spare);
        m->p->loops->memory[step->gives]->store(ga_register_at(m, 0), values, &in_spare);
        m->p->loops->memory[step->type]->store(access->memory, ga_register_at(m, 0), &in_array);
    } else {
        m->p->loops->memory[step->type]->store(access->memory, values, patch);
    }
}

void ga_store_value(ga_machine *m, const ga_step *step, const ga_instruction *own) {
    const ga_access *access = &m->p->nest->accesses[step->item];
    const char *values = ga_input_of(m, own, 0);
    int width = ga_width_of(m, own->sides), height = ga_height_of(m, own->sides);
    for (int y = 0, rows = 0; y < height; y += rows)
        for (int x = 0, columns = 0; x < width; x += columns) {
            ga_patch patch;
            find_patch(&patch, m, access, own->sides, x, y);
            columns = patch.count[0], rows = patch.count[1];
            join_rows(&patch);
            // The value's own step may have written it.
            if (address(access, step->type, patch.first) == values && is_direct(step, &patch, width * height))
                return;
            store_patch(m, step, values + (x + y * width) * ga_size(step->gives), &patch);
        }
}
