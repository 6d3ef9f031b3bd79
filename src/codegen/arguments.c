// One walk gives both the parameters of a nest's kernel and their values, so the two cannot disagree.
#include "codegen/grid.h"

typedef struct {
    const ga_grid *grid;
    ga_argument *list;
    ga_text *text;
    int count;
} binder;

// Its name is `name`, followed by `number` unless that is negative.
static void bind(binder *b, const char *type, const char *name, int number, ga_argument argument) {
    if (b->text) ga_printf(b->text, "%s\n    %s %s", b->count ? "," : "", type, name);
    if (b->text && number >= 0) ga_printf(b->text, "%d", number);
    if (b->list && b->count < GA_MAX_ARGUMENTS) b->list[b->count] = argument;
    b->count++;
}

// The devices are little-endian, so a narrow number is the start of a wide one.
static void bind_index(binder *b, const char *name, int number, dim_t value) {
    bind(b, "GA_INDEX", name, number, (ga_argument){.size = b->grid->class.wide ? 8 : 4, .value.s64 = value});
}

static void bind_memory(binder *b, const char *name, int number, void *memory) {
    bind(b, "GA_GLOBAL char *", name, number, (ga_argument){.size = sizeof memory, .memory = memory});
}

static void bind_access(binder *b, const ga_step *step) {
    const ga_access *access = &b->grid->nest->accesses[step->item];
    if (ga_in_memory(access)) bind_memory(b, "memory", step->item, access->memory);
    if (step->action == GA_DO_DRAW) {
        bind(b, "ga_u64", "seed", step->item, (ga_argument){.size = 8, .value.u64 = access->draw.seed});
        bind(b, "ga_u64", "counter", step->item, (ga_argument){.size = 8, .value.u64 = access->draw.counter});
    }
    if (step->action == GA_DO_GATHER) bind_index(b, "length", step->item, access->length);
    bind_index(b, "base", step->item, access->base);
    for (int t = 0; t < access->count; t++) {
        const ga_term *term = &access->terms[t];
        int number = step->item * GA_RANK + t;
        if (!ga_is_unit(b->grid, step->item, term)) bind_index(b, "stride", number, term->stride);
        if (term->boundary) bind_index(b, "shift", number, term->shift);
        if (term->boundary) bind_index(b, "period", number, term->period);
    }
}

int ga_grid_arguments(const ga_grid *grid, ga_argument arguments[GA_MAX_ARGUMENTS], ga_text *text) {
    static const char *const types[GA_TYPES] = {
        [s32] = "ga_s32", [u32] = "ga_u32", [s64] = "ga_s64", [u64] = "ga_u64",
        [f32] = "ga_f32", [f64] = "ga_f64", [c32] = "ga_c32", [c64] = "ga_c64"};
    const ga_nest *nest = grid->nest;
    binder b = {grid, arguments, text, 0};
    bind_index(&b, "vectors", -1, grid->vectors);
    if (!grid->class.paged) bind_index(&b, "gap_bits", -1, __builtin_ctz(grid->gap));
    if (grid->class.across) {
        bind_index(&b, "along_bits", -1, __builtin_ctz(grid->along));
        bind_index(&b, "across_bits", -1, __builtin_ctz(grid->across));
    }
    if (nest->top_loops) {
        bind_index(&b, "team_bits", -1, __builtin_ctz(grid->team));
        bind_index(&b, "part_groups", -1, grid->part_groups);
        bind_index(&b, "parts", -1, grid->parts);
        bind_index(&b, "phase", -1, grid->phase);
    }
    for (int loop = 0; loop < nest->loop_count; loop++) {
        const ga_loop *own = &nest->loops[loop];
        if (!grid->class.unrolled[loop]) bind_index(&b, "rounds", loop, grid->rounds[loop]);
        bool tiled = !loop && grid->class.across;
        for (int i = 0; i < own->count; i++) {
            int axis = own->axes[i];
            if (ga_is_vector(nest, axis) || tiled) bind_index(&b, "extent", axis, nest->extents[axis]);
            if (i < own->count - 1 || tiled) bind_index(&b, "cycle", axis, grid->cycles[axis]);
        }
    }
    for (int i = 0; i < nest->step_count; i++) {
        const ga_step *step = &nest->steps[i];
        if (ga_has_access(step)) bind_access(&b, step);
        if (step->action == GA_DO_VALUE)
            bind(&b, types[step->type], "v", i,
                 (ga_argument){.size = ga_size(step->type), .value = nest->values[step->item]});
        if (nest->splits && ga_accumulates(step) && ga_is_top(nest, step->item))
            bind_memory(&b, "partial", i, grid->partials[i]);
    }
    return b.count;
}
