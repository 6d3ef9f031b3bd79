#include "codegen/grid.h"

#include <stdlib.h>
#include <string.h>

#include "core/view.h"
#include "kernels/counter.h"

enum {
    // Groups per multiprocessor. It divides by every likely number that run at once, so no wave is ragged.
    GROUPS_PER_UNIT = 24,
    BUSY_THREADS = 1024, // for each multiprocessor
    LEAST_ROUNDS = 8,    // for a thread, below which splitting costs more than it gains
    MOST_ROUNDS = 1024,  // that a thread adds up in a row, which bounds the rounding error
    ROW_ROUNDS = 4,      // that a thread takes of a row, to pay for its share of the combining
    COALESCED = 32,      // threads whose accesses are served together

    // A nest with fewer terms waits for each load more than for the memory as a whole. So it has larger
    // teams, as long as neighbours still fill a line of the cache with their vectors.
    FEW_TERMS = 1 << 22,
    FEW_ROUNDS = 4,
    LINE_VECTORS = 8,

    IDLE_SHARE = 4,  // spaced lanes may lengthen an axis by this part, since their last run is partly idle
    COLUMN_FILL = 3, // a column nest may fill only this part of the device: see form_teams()

    TILE_ROUNDS = 1024, // of a transposed tile, whose lines then stay in the cache until they are used up
    TILE_ACROSS = 64,   // rounds across it, which span several lines of the transposed array
    TILE_GAP = 8,       // lanes that fill a sector
};

static dim_t idle_lanes(dim_t extent, int run) { return (run - extent % run) % run; }

// Without vectors, lanes lie a warp apart, so that neighbouring threads still touch neighbouring elements.
static void space_lanes(ga_grid *grid) {
    const ga_nest *nest = grid->nest;
    int lanes = grid->class.lanes;
    grid->gap = grid->vectors ? 1 : grid->class.across ? TILE_GAP : COALESCED;
    for (int axis = 0; axis < nest->axis_count; axis++) {
        dim_t extent = nest->extents[axis];
        while (ga_is_vector(nest, axis) && grid->gap > 1 &&
               idle_lanes(extent, lanes * grid->gap) > extent / IDLE_SHARE)
            grid->gap /= 2;
    }
    if (grid->class.paged) grid->gap = GA_PAGE_CALLS;
}

static void count_rounds(ga_grid *grid) {
    const ga_nest *nest = grid->nest;
    for (int axis = 0; axis < nest->axis_count; axis++) {
        dim_t extent = nest->extents[axis];
        grid->cycles[axis] = ga_is_vector(nest, axis)
                                 ? ga_div_up(extent, (dim_t)grid->class.lanes * grid->gap) * grid->gap
                                 : extent;
    }
    grid->along = grid->across = 1;
    if (grid->class.across) {
        dim_t *along = &grid->cycles[nest->loops[0].axes[0]],
              *across = &grid->cycles[nest->loops[0].axes[grid->class.across]];
        grid->across =
            ga_power_of_two(*across, ga_max(TILE_ACROSS, TILE_ROUNDS / ga_power_of_two(*along, TILE_ROUNDS)));
        grid->along = ga_power_of_two(*along, TILE_ROUNDS / grid->across);
        *along = ga_div_up(*along, grid->along);
        *across = ga_div_up(*across, grid->across);
    }
    for (int loop = 0; loop < nest->loop_count; loop++) {
        grid->rounds[loop] = (dim_t)grid->along * grid->across;
        for (int i = 0; i < nest->loops[loop].count; i++)
            grid->rounds[loop] *= grid->cycles[nest->loops[loop].axes[i]];
    }
}

static void form_teams(ga_grid *grid, const ga_device *device) {
    const ga_nest *nest = grid->nest;
    int group = device->group_size;
    dim_t outer = grid->rounds[0], inner = 1, wanted = ga_div_up((dim_t)device->units * BUSY_THREADS, outer);
    for (int loop = 1; loop < nest->loop_count; loop++)
        if (ga_is_top(nest, loop)) inner = ga_max(inner, grid->rounds[loop]);
    bool small = grid->vectors && inner <= FEW_TERMS / grid->class.lanes / outer;
    grid->solitary = !device->gpu;
    if (grid->solitary || nest->in_order)
        grid->team = 1;
    else if (grid->class.batched)
        grid->team =
            ga_power_of_two(ga_max(ga_batched_team(grid, device), ga_div_up(inner, MOST_ROUNDS)), group);
    else if (nest->row)
        grid->team = ga_power_of_two(
            ga_max(ga_div_up(inner, ROW_ROUNDS), ga_min(inner, ga_max(wanted, ROW_ROUNDS))), group);
    else
        grid->team =
            ga_power_of_two(ga_min(wanted, ga_div_up(inner, small ? FEW_ROUNDS : LEAST_ROUNDS)),
                            group / ga_power_of_two(outer, ga_min(small ? LINE_VECTORS : COALESCED, group)));
    if (grid->class.held && !grid->class.batched)
        grid->team = (int)ga_max(grid->team, ga_power_of_two(ga_div_up(inner, grid->class.held), group));
    grid->part_groups = ga_div_up(outer, group / grid->team);
    dim_t each = ga_div_up(inner, grid->team),
          fill = (dim_t)device->units * GROUPS_PER_UNIT / grid->part_groups;
    // In a column nest a small team combines the parts, so many of them would take longer than they saved.
    if (!nest->row) fill = ga_min(fill, ga_max(fill / COLUMN_FILL, 2 * (dim_t)grid->team));
    if (wanted == 1) fill = 1;
    grid->parts = nest->splits && !grid->class.batched
                      ? ga_max(ga_min(fill, each / LEAST_ROUNDS), ga_div_up(each, MOST_ROUNDS))
                      : 1;
    grid->phase = 0;
}

static void lay_out(ga_grid *grid, const ga_nest *nest, const ga_device *device) {
    ga_classify(grid, nest, device);
    space_lanes(grid);
    count_rounds(grid);
    form_teams(grid, device);
    memset(grid->partials, 0, nest->step_count * sizeof *grid->partials);
}

// Launching.

enum { HEADER_WORDS = 4, ACCESS_BYTES = 3 }; // of a key

static size_t most_key_bytes(const ga_nest *nest) {
    return HEADER_WORDS * sizeof(int) + sizeof(ga_class) + nest->step_count * sizeof(ga_step) +
           nest->value_count * sizeof(uint64_t) + nest->loop_count * sizeof(ga_loop) +
           (size_t)nest->access_count * (ACCESS_BYTES + GA_RANK);
}

static unsigned char *add_to_key(unsigned char *key, const void *bytes, size_t length) {
    return (unsigned char *)memcpy(key, bytes, length) + length;
}

// Returns its end.
static unsigned char *make_key(unsigned char *key, const ga_grid *grid) {
    const ga_nest *nest = grid->nest;
    int header[HEADER_WORDS] = {nest->step_count, nest->loop_count, (int)nest->vector,
                                nest->splits << 1 | nest->in_order};
    key = add_to_key(key, header, sizeof header);
    key = add_to_key(key, &grid->class, sizeof grid->class);
    key = add_to_key(key, nest->steps, nest->step_count * sizeof *nest->steps);
    key = add_to_key(key, nest->loops, nest->loop_count * sizeof *nest->loops);
    for (const ga_step *step = nest->steps; step < nest->steps + nest->step_count; step++)
        if (step->action == GA_DO_CUSTOM)
            key = add_to_key(key, &ga_custom_of(nest, step)->serial, sizeof(uint64_t));
    for (int a = 0; a < nest->access_count; a++) {
        const ga_access *access = &nest->accesses[a];
        *key++ = (unsigned char)(access->count << 3 | grid->patterns[a] << 1 | access->draw.threefry);
        *key++ = grid->original_accesses[a];
        *key++ = (unsigned char)access->like;
        for (int t = 0; t < access->count; t++)
            *key++ = (unsigned char)(access->terms[t].axis << 2 | access->terms[t].boundary);
    }
    return key;
}

// The second launch combines the parts.
struct ga_launches {
    void *kernel;
    int count, argument_count;
    dim_t groups[2];
    ga_argument arguments[];
};

// Too large for the stack. The key follows the grids.
typedef struct {
    ga_recipe recipe;
    ga_grids grids;
    dim_t groups;
    ga_argument arguments[GA_MAX_ARGUMENTS];
    ga_grid of[];
} preparation;

// For free(); NULL on failure.
static preparation *prepare(const ga_nest *nests, int count, const ga_device *device) {
    size_t bytes = sizeof(preparation);
    for (int i = 0; i < count; i++) bytes += sizeof(ga_grid) + most_key_bytes(&nests[i]);
    preparation *p = ga_malloc(bytes);
    if (!p) return NULL;
    p->grids = (ga_grids){count, p->of};
    p->groups = 0;
    bool wide = false;
    for (int i = 0; i < count; i++) {
        lay_out(&p->of[i], &nests[i], device);
        p->groups += p->of[i].part_groups;
        wide |= p->of[i].class.wide;
    }
    unsigned char *key = (unsigned char *)(p->of + count), *end = key;
    for (int i = 0; i < count; i++) {
        p->of[i].class.wide = wide;
        end = make_key(end, &p->of[i]);
    }
    p->recipe = (ga_recipe){key, (size_t)(end - key), ga_name_kernel, ga_emit, &p->grids};
    return p;
}

void ga_order_nests(ga_orders *orders, const ga_nest *nests, int count) {
    preparation *p = prepare(nests, count, ga_this_device());
    if (p) ga_order_kernel(orders, &p->recipe);
    free(p);
}

static void allocate_partials(ga_grid *grid) {
    const ga_nest *nest = grid->nest;
    for (int i = 0; i < nest->step_count && grid->parts > 1; i++) {
        const ga_step *step = &nest->steps[i];
        if (!ga_accumulates(step) || !ga_is_top(nest, step->item)) continue;
        dim_t results = grid->parts * grid->rounds[0] * (step->lanes ? grid->class.lanes : 1);
        grid->partials[i] = ga_device_scratch((size_t)results * ga_accumulator_size(step));
    }
}

// Only a nest that has its kernel to itself has parts.
ga_launches *ga_prepare_launches(const ga_nest *nests, int count) {
    preparation *p = prepare(nests, count, ga_this_device());
    if (!p) return NULL;
    ga_grid *first = p->of;
    allocate_partials(first);
    void *kernel = ga_kernel_for(&p->recipe);
    int phases = first->parts > 1 ? 2 : 1, arguments = ga_kernel_arguments(&p->grids, p->arguments);
    size_t bytes = arguments * sizeof(ga_argument);
    ga_launches *launches =
        ga_assert(arguments <= GA_MAX_ARGUMENTS) ? ga_scratch(sizeof *launches + phases * bytes) : NULL;
    if (launches) {
        *launches = (ga_launches){kernel, phases, arguments, {p->groups * first->parts, p->groups}};
        memcpy(launches->arguments, p->arguments, bytes);
        first->phase = 1;
        if (phases > 1) ga_kernel_arguments(&p->grids, launches->arguments + arguments);
    }
    free(p);
    return launches;
}

void ga_issue_launches(const ga_launches *launches) {
    for (int i = 0; i < launches->count; i++)
        ga_launch((ga_kernel_launch){launches->kernel, launches->groups[i],
                                     launches->arguments + (ptrdiff_t)i * launches->argument_count,
                                     launches->argument_count, .awaits = true});
}

void ga_nest_source(ga_text *source, const ga_device *device, const ga_nest *nests, int count) {
    preparation *p = prepare(nests, count, device);
    if (p) ga_recipe_source(source, device, &p->recipe);
    free(p);
}
