#include <stdio.h>

#include "codegen/writer.h"
#include "kernels/counter.h"

enum {
    SUM_BLOCK = 32,   // rounds: the square root of the most in a part, which makes the rounding error least
    SHORT_ROUND = 24, // steps of a counted loop, up to which the compiler may unroll it
};

static void put_coordinates(const ga_writer *w, int loop) {
    const ga_loop *own = &w->nest->loops[loop];
    put("GA_UINDEX rest%d = round%d;\n", loop, loop);
    for (int i = 0; i < own->count; i++) {
        int axis = own->axes[i];
        bool last = i == own->count - 1;
        put("GA_INDEX i%d = %s(rest%d", axis, ga_is_vector(w->nest, axis) ? "GA_FIRST_LANE" : "", loop);
        put(last ? ");\n" : " %% (GA_UINDEX)cycle%d);\n", axis);
        if (!last) put("rest%d /= (GA_UINDEX)cycle%d;\n", loop, axis);
    }
}

static void put_tiles(const ga_writer *w) {
    const ga_loop *own = &w->nest->loops[0];
    int along = own->axes[0], across = own->axes[w->grid->class.across];
    put("GA_IN_TILES(%d, %d)\n", along, across);
    for (int i = 1; i < own->count; i++)
        if (own->axes[i] != across)
            put("GA_INDEX i%d = GA_NEXT_COORDINATE(%d);\n", own->axes[i], own->axes[i]);
}

static ga_phrase partial(const ga_writer *w, int index, const char *part) {
    const ga_step *step = &w->nest->steps[index];
    ga_phrase p;
    int start = sprintf(p.s, "GA_AT(%.40s, partial%d)", ga_accumulator_type(step).s, index);
    sprintf(p.s + start, step->lanes ? "[(%s * rounds0 + round0) * GA_LANES + l]" : "[%s + round0 * parts]",
            part);
    return p;
}

// A lone thread would add up all of a long sum in a row, and lose digits that a team keeps.
static bool sums_in_blocks(const ga_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    return w->grid->solitary && !w->nest->in_order && ga_is_top(w->nest, step->item) &&
           step->op == ga_op_add && ga_is_floating(step->type);
}

// Moves a running sum into the sum of the earlier blocks.
static void put_end_of_block(const ga_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    put("if (round%d %% %d == %d) GA_EACH { ", step->item, SUM_BLOCK, SUM_BLOCK - 1);
    put("earlier%d[l] = %s(earlier%d[l], v%d[l]); v%d[l] = v%d; }\n", index, ga_combiner(step).s, index,
        index, index, step->in[1]);
}

// Adds up the parts in pairs, into the first.
static void put_pairwise_parts(const ga_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    ga_phrase own = partial(w, index, "p");
    put("for (GA_INDEX reach = 1; live && reach < parts * phase; reach *= 2)\n");
    put("for (GA_INDEX p = 0; p + reach < parts; p += 2 * reach) ");
    put("{ %s%s = %s(%s, %s); }\n", step->lanes ? "GA_EACH " : "", own.s, ga_combiner(step).s, own.s,
        partial(w, index, "(p + reach)").s);
}

// Brings together the results of an accumulation's lanes, team and parts.
static void put_total(const ga_writer *w, int i) {
    const ga_nest *nest = w->nest;
    const ga_step *step = &nest->steps[i];
    const char *lane = step->lanes ? "l" : "0", *each = step->lanes ? "GA_EACH " : "";
    ga_phrase combine = ga_combiner(step);
    bool blocks = sums_in_blocks(w, i);
    if (blocks) put("GA_EACH v%d[l] = %s(earlier%d[l], v%d[l]);\n", i, combine.s, i, i);
    if (nest->row) put("GA_EACH if (l) v%d[0] = %s(v%d[0], v%d[l]);\n", i, combine.s, i, i);
    if (nest->splits) {
        if (blocks) put_pairwise_parts(w, i);
        put("for (GA_INDEX p = member; p < %sphase; p += team) ", blocks ? "" : "parts * ");
        put("{ %sv%d[%s] = %s(v%d[%s], %s); }\n", each, i, lane, combine.s, i, lane, partial(w, i, "p").s);
    }
    put("ga_team%d(v%d, %s, room, member, team, spacing);\n", i, i, step->lanes ? "GA_LANES" : "1");
}

// Combines the accumulations of a top loop. A shrunk sum follows from a plain one that is finite.
static void put_combining(const ga_writer *w, int from, int to) {
    const ga_nest *nest = w->nest;
    for (int i = from; i < to; i++)
        if (!nest->row || ga_plain_sum_of(nest, i) == GA_NONE) put_total(w, i);
    for (int i = from; i < to && nest->row; i++) {
        int plain = ga_plain_sum_of(nest, i);
        if (plain == GA_NONE) continue;
        put("if (ga_anyone(v%d[0] * 0 != 0, team)) {\n", plain);
        put_total(w, i);
        put("} else v%d[0] = v%d[0] * v%d;\n", i, plain, nest->steps[i].in[2]);
    }
    if (!nest->splits) return;
    put("if (parts > 1 && !phase) {\n");
    for (int i = from; i < to; i++) {
        bool lanes = nest->steps[i].lanes;
        put("if (live && !member) { %s%s = v%d[%s]; }\n", lanes ? "GA_EACH " : "", partial(w, i, "part").s, i,
            lanes ? "l" : "0");
    }
    put("return;\n}\n");
}

static void put_body(const ga_writer *w, int from, int to, int loop);

static void put_loop(const ga_writer *w, int open) {
    const ga_nest *nest = w->nest;
    int loop = nest->steps[open].item, close = nest->steps[open].in[0],
        first = ga_first_accumulation(nest, close);
    for (int i = first; i < close; i++) {
        const ga_step *step = &nest->steps[i];
        put("%s v%d[GA_LANES];\nGA_EACH v%d[l] = ", ga_accumulator_type(step).s, i, i);
        if (step->action == GA_DO_SEARCH)
            put("ga_find_%s(v%d, %uU);\n", ga_types[step->type].name, step->in[1], ga_no_place(step));
        else
            put("v%d;\n", step->in[1]);
        if (sums_in_blocks(w, i))
            put("%s earlier%d[GA_LANES];\nGA_EACH earlier%d[l] = v%d[l];\n", ga_accumulator_type(step).s, i,
                i, i);
    }
    bool top = ga_is_top(nest, loop);
    if (w->grid->class.batched) put("GA_BATCHES(%d) {\n", loop);
    if (top && close == w->preloaded) {
        put(w->grid->class.batched ? "GA_BATCH_LOOP(%d) {\n" : "GA_HELD_LOOP(%d) {\n", loop);
        put_coordinates(w, loop);
        ga_put_values(w, open + 1, close, loop, true);
        put("}\n");
    }
    if (top)
        put(w->grid->class.held ? "GA_HELD_LOOP(%d) {\n" : "GA_SHARED_LOOP(%d) {\n", loop);
    else if (w->grid->class.unrolled[loop])
        put("GA_UNROLL for (int round%d = 0; round%d < %d; round%d++) {\n", loop, loop,
            w->grid->class.unrolled[loop], loop);
    else
        put("for (GA_INDEX round%d = 0; round%d < rounds%d; round%d++) {\n", loop, loop, loop, loop);
    put_coordinates(w, loop);
    put_body(w, open + 1, close, loop);
    for (int i = first; i < close; i++)
        if (sums_in_blocks(w, i)) put_end_of_block(w, i);
    put(w->grid->class.batched ? "}\n}\n" : "}\n");
    if (top) put_combining(w, first, close);
}

static void put_body(const ga_writer *w, int from, int to, int loop) {
    const ga_step *steps = w->nest->steps;
    for (int i = from, end = 0; i < to; i = end) {
        end = i + 1;
        if (steps[i].action == GA_DO_OPEN) {
            put_loop(w, i);
            end = steps[i].in[0] + 1;
        } else if (steps[i].action == GA_DO_STORE) {
            ga_put_stores(w, i, end = to, loop);
        } else if (steps[i].action == GA_DO_REPEAT) {
            put("%s for (; again < (ga_u32)repeats; again++) {\n",
                steps[i].in[0] - i > SHORT_ROUND ? "GA_ROLLED" : "");
            put_body(w, i + 1, steps[i].in[0], loop);
            put("}\n");
            end = steps[i].in[0] + 1;
        } else if (steps[i].action == GA_DO_NEXT) {
            ga_put_next(w, i);
        } else if (ga_accumulates(&steps[i])) {
            ga_put_accumulations(w, i, end = to, loop);
        } else {
            while (end < to && (steps[end].action <= GA_DO_CARRY || steps[end].action == GA_DO_FOUND)) end++;
            ga_put_values(w, i, end, loop, false);
        }
    }
}

// Each operation and type once, given a bit for each type that an operation has had already.
static void put_atomics(ga_text *text, const ga_nest *nest, unsigned known[GA_OPS]) {
    for (const ga_step *step = nest->steps; step < nest->steps + nest->step_count; step++) {
        if (!ga_scatters(step) || step->op == GA_REPLACE || known[step->op] >> step->type & 1) continue;
        known[step->op] |= 1U << step->type;
        ga_printf(text,
                  "#define GA_TYPE %s\n#define GA_BITS %d\n#define GA_OPERATION _%s\n#define GA_SUM %d\n",
                  ga_types[step->type].name, 8 * (int)ga_size(step->type), ga_ops[step->op].name,
                  step->op != ga_op_add ? 0 : 1 + ga_is_floating(step->type));
        ga_printf(text, "#include \"kernels/atomic.h\"\n");
    }
}

static void put_common_definitions(ga_text *text, const ga_grids *grids) {
    unsigned used = 0, atomics[GA_OPS] = {0};
    bool draws = false;
    for (const ga_grid *grid = grids->of; grid < grids->of + grids->count; grid++)
        for (const ga_step *step = grid->nest->steps; step < grid->nest->steps + grid->nest->step_count;
             step++) {
            if (step->action == GA_DO_APPLY || ga_accumulates(step) || ga_scatters(step))
                used |= 1U << step->type;
            draws = draws || step->action == GA_DO_DRAW;
        }
    const ga_class *class = &grids->of->class;
    int bits = class->wide ? 64 : 32;
    ga_printf(text,
              "#define GA_USED %u\n#define GA_INDEX ga_s%d\n#define GA_UINDEX ga_u%d\n#define GA_ROW %d\n",
              used, bits, bits, class->row);
    if (class->held)
        ga_printf(text, "#define GA_HELD %d\n#define GA_HELD_WHOLE %d\n", class->held, class->whole);
    ga_printf(text, "#include \"kernels/fused.h\"\n%s", draws ? "#include \"kernels/counter.h\"\n" : "");
    for (int i = 0; i < grids->count; i++) {
        const ga_nest *nest = grids->of[i].nest;
        put_atomics(text, nest, atomics);
        for (const ga_step *step = nest->steps; step < nest->steps + nest->step_count; step++)
            if (step->action == GA_DO_CUSTOM) ga_printf(text, "%s", ga_custom_of(nest, step)->text);
    }
}

static void put_definitions(const ga_writer *w) {
    const ga_nest *nest = w->nest;
    const ga_class *class = &w->grid->class;
    _Static_assert(GA_PAGE_CALLS == 1 << 8, "the gap of paged lanes");
    put("#define GA_LANES %d\n#define GA_GAP_BITS %s\n", class->lanes,
        class->paged   ? "8"
        : class->whole ? "0"
                       : "gap_bits");
    for (int i = 0; i < nest->step_count; i++) {
        const ga_step *step = &nest->steps[i];
        if (!ga_accumulates(step) || !ga_is_top(nest, step->item)) continue;
        put("#define GA_TEAM ga_team%d\n#define GA_ACCUMULATOR %s\n#define GA_COMBINE %s\n", i,
            ga_accumulator_type(step).s, ga_combiner(step).s);
        put("#include \"kernels/team.cl\"\n");
    }
}

// The 8-byte words that a thread's largest accumulator takes.
static int room_words(const ga_writer *w) {
    dim_t bytes = 1;
    for (const ga_step *step = w->nest->steps; step < w->nest->steps + w->nest->step_count; step++) {
        if (!ga_accumulates(step) || !ga_is_top(w->nest, step->item)) continue;
        bytes = ga_max(bytes, (dim_t)ga_accumulator_size(step) * (step->lanes ? w->grid->class.lanes : 1));
    }
    return (int)ga_div_up(bytes, 8);
}

static bool computes_the_same(const ga_writer *w, const ga_step *a, const ga_step *b) {
    if (a->action != b->action || a->op != b->op || a->type != b->type) return false;
    if (a->action == GA_DO_LOAD)
        return w->grid->original_accesses[a->item] == w->grid->original_accesses[b->item];
    for (int k = 0; k < 3; k++)
        if (a->in[k] != b->in[k] &&
            (w->originals[a->in[k]] < 0 || w->originals[a->in[k]] != w->originals[b->in[k]]))
            return false;
    return true;
}

// Finds what the top loops have in common. The compiler drops what is held and never recalled.
static void find_originals(ga_writer *w) {
    const ga_step *steps = w->nest->steps;
    for (int i = 0, depth = 0; i < w->nest->step_count; i++) {
        depth += (steps[i].action == GA_DO_OPEN) - (steps[i].action == GA_DO_CLOSE);
        w->originals[i] = GA_NONE;
        if (!w->grid->class.held) continue;
        if (steps[i].action == GA_DO_CLOSE && !depth && !w->preloaded) w->preloaded = i;
        if (depth != 1 || (!steps[i].lanes && !w->grid->class.batched) ||
            (steps[i].action != GA_DO_LOAD && steps[i].action != GA_DO_APPLY))
            continue;
        int first = 0;
        while (first < i && (w->originals[first] != first || !computes_the_same(w, &steps[first], &steps[i])))
            first++;
        w->originals[i] = (short)first;
    }
}

void ga_name_kernel(ga_text *name, const void *data) {
    const ga_grids *grids = data;
    const ga_nest *nest = grids->of->nest;
    ga_printf(name, "%s",
              grids->count > 1   ? "maps"
              : !nest->top_loops ? "map"
              : nest->row        ? "rows"
                                 : "columns");
    ga_name_operations(name, nest);
}

// The body of a function whose threads are those of group number `group`.
static void put_nest(const ga_writer *w, const char *group) {
    if (w->nest->top_loops)
        put(") {\nGA_IN_TEAMS(%d)\n", room_words(w));
    else
        put(") {\nGA_ALONE(%s)\n", group);
    for (int i = 0; i < w->nest->step_count; i++)
        if (w->originals[i] == i)
            put("ga_%s held%d[GA_HELD][GA_LANES];\n", ga_types[w->nest->steps[i].gives].name, i);
    if (w->grid->class.across)
        put_tiles(w);
    else
        put_coordinates(w, 0);
    if (!w->nest->top_loops && !w->grid->class.across) put("GA_UNLESS_IDLE(%d)\n", w->nest->loops[0].axes[0]);
    put("GA_AWAIT();\n");
    if (w->nest->repeats) put("ga_u32 again = 0;\n");
    put_body(w, 0, w->nest->step_count, 0);
    put("}\n");
}

// The kernel that shares its groups among the nests' functions.
static void put_dispatch(ga_text *text, const ga_grids *grids) {
    ga_printf(text, "GA_KERNEL(");
    ga_put_kernel_parameters(text, grids);
    ga_printf(text, ") {\n");
    for (int i = 0; i < grids->count; i++) {
        if (i < grids->count - 1) ga_printf(text, "if (GA_GROUP < n%d_end) ", i);
        ga_printf(text, i ? "ga_nest%d(GA_GROUP - n%d_end," : "ga_nest%d(GA_GROUP,", i, i - 1);
        ga_put_nest_arguments(text, grids, i);
        ga_printf(text, i < grids->count - 1 ? ");\nelse " : ");\n}\n");
    }
}

void ga_emit(ga_text *text, const void *data) {
    const ga_grids *grids = data;
    put_common_definitions(text, grids);
    for (int i = 0; i < grids->count; i++) {
        ga_writer state = {.text = text, .grid = &grids->of[i], .nest = grids->of[i].nest}, *w = &state;
        find_originals(w);
        put_definitions(w);
        // A batch needs its registers more than a multiprocessor needs a third group.
        const char *kernel = w->grid->class.batched ? "GA_KERNEL_FOR(2)(" : "GA_KERNEL(";
        put(grids->count > 1 ? "GA_FN void ga_nest%d(ga_s64 group," : kernel, i);
        ga_put_nest_parameters(text, w->grid);
        put_nest(w, grids->count > 1 ? "group" : "GA_GROUP");
        put("#undef GA_LANES\n#undef GA_GAP_BITS\n");
    }
    if (grids->count > 1) put_dispatch(text, grids);
}
