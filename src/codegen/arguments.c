// One walk gives both the parameters of a nest's kernel and their values, so the two cannot disagree.
#include "codegen/grid.h"

typedef struct {
    const ga_grid *grid;
    ga_argument *list; // or else text
    ga_text *text;
    bool typed;
    int owner; // the number of the nest that a name starts with, or GA_NONE
    int count;
} binder;

// Its name is `name`, followed by `number` unless that is negative.
static void bind(binder *b, const char *type, const char *name, int number, ga_argument argument) {
    if (b->text) {
        ga_printf(b->text, "%s\n    %s ", b->count ? "," : "", b->typed ? type : "");
        if (b->owner != GA_NONE) ga_printf(b->text, "n%d_", b->owner);
        ga_printf(b->text, number < 0 ? "%s" : "%s%d", name, number);
    } else if (b->list && b->count < GA_MAX_ARGUMENTS) {
        b->list[b->count] = argument;
    }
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
    bool first = access->like == step->item;
    if (first && ga_in_memory(access)) bind_memory(b, "memory", step->item, access->memory);
    if (step->action == GA_DO_DRAW) {
        bind(b, "ga_u64", "seed", step->item, (ga_argument){.size = 8, .value.u64 = access->draw.seed});
        bind(b, "ga_u64", "counter", step->item, (ga_argument){.size = 8, .value.u64 = access->draw.counter});
        if (b->grid->nest->repeats)
            bind(b, "ga_u64", "advance", step->item, (ga_argument){.size = 8, .value.u64 = access->advance});
    }
    if (ga_is_indirect(step)) bind_index(b, "length", step->item, access->length);
    bind_index(b, "base", step->item, access->base);
    for (int t = 0; t < access->count && !ga_scatters(step); t++) {
        const ga_term *term = &access->terms[t];
        int number = step->item * GA_RANK + t;
        if (first && !ga_is_unit(b->grid, step->item, term)) bind_index(b, "stride", number, term->stride);
        if (term->boundary) bind_index(b, "shift", number, term->shift);
        if (first && term->boundary) bind_index(b, "period", number, term->period);
    }
}

static void bind_nest(binder *b, const ga_grid *grid) {
    static const char *const types[GA_TYPES] = {
        [s32] = "ga_s32", [u32] = "ga_u32", [s64] = "ga_s64", [u64] = "ga_u64",
        [f32] = "ga_f32", [f64] = "ga_f64", [c32] = "ga_c32", [c64] = "ga_c64"};
    const ga_nest *nest = grid->nest;
    b->grid = grid;
    bind_index(b, "vectors", -1, grid->vectors);
    if (!grid->class.paged) bind_index(b, "gap_bits", -1, __builtin_ctz(grid->gap));
    if (grid->class.across) {
        bind_index(b, "along_bits", -1, __builtin_ctz(grid->along));
        bind_index(b, "across_bits", -1, __builtin_ctz(grid->across));
    }
    if (nest->repeats) bind_index(b, "repeats", -1, nest->repeats);
    if (nest->top_loops) {
        bind_index(b, "team_bits", -1, __builtin_ctz(grid->team));
        bind_index(b, "part_groups", -1, grid->part_groups);
        bind_index(b, "parts", -1, grid->parts);
        bind_index(b, "phase", -1, grid->phase);
    }
    for (int loop = 0; loop < nest->loop_count; loop++) {
        const ga_loop *own = &nest->loops[loop];
        if (!grid->class.unrolled[loop]) bind_index(b, "rounds", loop, grid->rounds[loop]);
        bool tiled = !loop && grid->class.across;
        for (int i = 0; i < own->count; i++) {
            int axis = own->axes[i];
            if (ga_is_vector(nest, axis) || tiled) bind_index(b, "extent", axis, nest->extents[axis]);
            if (i < own->count - 1 || tiled) bind_index(b, "cycle", axis, grid->cycles[axis]);
        }
    }
    for (int i = 0; i < nest->step_count; i++) {
        const ga_step *step = &nest->steps[i];
        if (ga_has_access(step) && !ga_shares_draw(step)) bind_access(b, step);
        if (step->action == GA_DO_VALUE)
            bind(b, types[step->type], "v", i,
                 (ga_argument){.size = ga_size(step->type), .value = nest->values[step->item]});
        if (nest->splits && ga_accumulates(step) && ga_is_top(nest, step->item))
            bind_memory(b, "partial", i, grid->partials[i]);
    }
}

static void bind_kernel(binder *b, const ga_grids *grids) {
    dim_t groups = 0;
    for (int i = 0; i < grids->count; i++) {
        b->owner = grids->count > 1 ? i : GA_NONE;
        bind_nest(b, &grids->of[i]);
        if (i < grids->count - 1) bind_index(b, "end", -1, groups += grids->of[i].part_groups);
    }
}

int ga_kernel_arguments(const ga_grids *grids, ga_argument arguments[GA_MAX_ARGUMENTS]) {
    binder b = {.list = arguments};
    bind_kernel(&b, grids);
    return b.count;
}

void ga_put_kernel_parameters(ga_text *text, const ga_grids *grids) {
    bind_kernel(&(binder){.text = text, .typed = true}, grids);
}

void ga_put_nest_parameters(ga_text *text, const ga_grid *grid) {
    bind_nest(&(binder){.text = text, .typed = true, .owner = GA_NONE}, grid);
}

void ga_put_nest_arguments(ga_text *text, const ga_grids *grids, int index) {
    bind_nest(&(binder){.text = text, .owner = index}, &grids->of[index]);
}
