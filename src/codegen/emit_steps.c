#include <stdio.h>

#include "codegen/writer.h"

static const char *name_of(int type) { return ga_types[type].name; }

static ga_phrase value(const ga_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    ga_phrase p;
    snprintf(p.s, sizeof p.s, "v%d%s%s", index,
             step->lanes            ? "[l]"
             : ga_accumulates(step) ? "[0]"
                                    : "",
             step->action == GA_DO_SEARCH ? ".value" : "");
    return p;
}

// An access's place for lane l, or for the first lane.
static ga_phrase place(const ga_writer *w, int item, bool first) {
    const ga_access *access = &w->nest->accesses[item];
    ga_phrase p;
    char *end = p.s + sprintf(p.s, "base%d", item);
    for (int t = 0; t < access->count; t++) {
        const ga_term *term = &access->terms[t];
        int own = item * GA_RANK + t, shared = access->like * GA_RANK + t;
        end += sprintf(end, " + ");
        if (!ga_is_unit(w->grid, item, term)) end += sprintf(end, "stride%d * ", shared);
        if (term->boundary)
            end += sprintf(end, "ga_%s(",
                           term->boundary == GA_WRAP && w->grid->class.wraps_once
                               ? "wrap_once"
                               : ga_boundary_name(term->boundary));
        end += sprintf(end, ga_is_vector(w->nest, term->axis) && !first ? "GA_LANE(%d)" : "i%d", term->axis);
        if (term->boundary) end += sprintf(end, " + shift%d, period%d)", own, shared);
    }
    return p;
}

// The number of the parameter that has a step's memory.
static int memory_of(const ga_writer *w, const ga_step *step) { return w->nest->accesses[step->item].like; }

static int vector_axis(const ga_writer *w, int loop) {
    while (loop && !ga_is_vector(w->nest, w->nest->loops[loop].axes[0])) loop = w->nest->loops[loop].parent;
    return w->nest->loops[loop].axes[0];
}

static int bytes_of(const ga_writer *w, const ga_step *step) {
    return (int)ga_size(step->type) * w->grid->class.lanes;
}

static bool moves_vector(const ga_writer *w, const ga_step *step, ga_action action) {
    return step->action == action && !w->grid->class.paged && w->grid->class.lanes > 1 &&
           w->grid->patterns[step->item] == GA_ADJACENT && bytes_of(w, step) <= GA_WIDEST_MOVE;
}

static void put_draw(const ga_writer *w, const ga_step *step) {
    static const char *const slots[] = {"", " & ~1", " | 1", " & 1"};
    int size = (int)ga_size(step->type), item = step->item;
    // Written like this, lanes that share a call have one expression for it, which the compiler makes once.
    bool paged = w->grid->patterns[item] == GA_PAGED;
    ga_phrase at = place(w, item, paged);
    put("(ga_%s)(", name_of(step->gives));
    if (step->op != GA_SLOT_PARITY) {
        put("ga_piece(ga_draw_words(%d, %d, seed%d, counter%d", w->nest->accesses[item].draw.threefry, size,
            item, item);
        put(w->nest->repeats ? " + again * advance%d, " : ", ", item);
        put(paged ? "(ga_u64)(%s + (l * %d & 16) * 32)" : "ga_call_of(%s, %d)", at.s, size);
        put("), %d, ", size);
    }
    if (paged)
        put("(l & %d)%s)", 16 / size - 1, slots[step->op]);
    else
        put("ga_slot_of(%s, %d)%s)", at.s, size, slots[step->op]);
    if (step->op != GA_SLOT_PARITY) put(")");
}

static void put_load(const ga_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    int item = step->item;
    put("%s(", ga_widening(step->type));
    if (moves_vector(w, step, GA_DO_LOAD)) {
        put("m%d.lanes[l])", index);
        return;
    }
    put("GA_AT(ga_%s, memory%d)[%s", name_of(step->type), memory_of(w, step), place(w, item, false).s);
    if (step->action == GA_DO_GATHER) {
        ga_phrase at = value(w, step->in[0]);
        put(" + (%s < 0 ? 0 : %s < length%d ? (GA_INDEX)%s : length%d - 1)", at.s, at.s, item, at.s, item);
    }
    put("])");
}

static void put_expression(const ga_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    if (step->action == GA_DO_PLACE) {
        put("(ga_%s)(%s)", name_of(step->gives), place(w, step->item, false).s);
    } else if (step->action == GA_DO_DRAW) {
        put_draw(w, step);
    } else if (step->action == GA_DO_CHECK) {
        ga_phrase checked = value(w, step->in[0]);
        put("%s;\nif (%s < 0) GA_AT(ga_u32, memory%d)[base%d] = %s", checked.s, checked.s, memory_of(w, step),
            step->item, value(w, step->in[1]).s);
    } else if (step->action == GA_DO_FOUND) {
        const char *lane = step->lanes ? "l" : "0";
        put("v%d[%s].place != %uU ? v%d[%s].place : 0", step->in[0], lane,
            ga_no_place(&w->nest->steps[step->in[0]]), step->in[0], lane);
    } else if (step->action == GA_DO_CARRY || step->action == GA_DO_PASS) {
        put("%s", value(w, step->in[0]).s);
    } else if (step->action == GA_DO_CUSTOM) {
        int passes[GA_MAX_CUSTOM_ARRAYS], count = ga_passes_to(w->nest, step, passes);
        put("%s(", ga_custom_of(w->nest, step)->symbol);
        for (int i = 0; i < count; i++) put(i ? ", %s" : "%s", value(w, passes[i]).s);
        put(").out%d", step->op);
    } else if (step->action == GA_DO_APPLY) {
        put("ga_%s_%s(%s", ga_ops[step->op].name, name_of(step->type), value(w, step->in[0]).s);
        for (int i = 1; i < ga_ops[step->op].operands; i++) put(", %s", value(w, step->in[i]).s);
        put(")");
    } else {
        put_load(w, index);
    }
    put(";\n");
}

ga_phrase ga_accumulator_type(const ga_step *step) {
    ga_phrase p;
    sprintf(p.s, "ga_%s%s", step->action == GA_DO_SEARCH ? "found_" : "", name_of(step->type));
    return p;
}

ga_phrase ga_combiner(const ga_step *step) {
    ga_phrase p;
    sprintf(p.s, "ga_%s%s_%s", step->action == GA_DO_SEARCH ? "find_" : "", ga_ops[step->op].name,
            name_of(step->type));
    return p;
}

static void put_accumulation(const ga_writer *w, int index, const char *lane) {
    const ga_step *step = &w->nest->steps[index];
    put("v%d[%s] = %s(v%d[%s], ", index, lane, ga_combiner(step).s, index, lane);
    if (step->action == GA_DO_SEARCH)
        put("ga_find_%s(%s, %s));\n", name_of(step->type), value(w, step->in[0]).s, value(w, step->in[2]).s);
    else if (ga_is_shrunk(step))
        put("%s * %s);\n", value(w, step->in[0]).s, value(w, step->in[2]).s);
    else
        put("%s);\n", value(w, step->in[0]).s);
}

void ga_put_accumulations(const ga_writer *w, int from, int to, int loop) {
    // In a row nest, a top loop's accumulators have lanes even though their results have none.
    if (w->nest->row && ga_is_top(w->nest, loop)) {
        put("GA_EACH if (GA_INSIDE(%d)) {\n", vector_axis(w, loop));
        for (int i = from; i < to; i++) put_accumulation(w, i, "l");
        put("}\n");
        return;
    }
    for (int i = from; i < to; i++) {
        if (w->nest->steps[i].lanes) put("GA_EACH ");
        put_accumulation(w, i, w->nest->steps[i].lanes ? "l" : "0");
    }
}

static void put_scatter(const ga_writer *w, const ga_step *step, int axis) {
    const char *type = name_of(step->type);
    ga_phrase stored = value(w, step->in[0]), at = value(w, step->in[1]);
    if (step->lanes) put("GA_EACH if (GA_INSIDE(%d)) ", axis);
    put("if (%s >= 0 && %s < length%d) {\n", at.s, at.s, step->item);
    put("GA_GLOBAL ga_%s *element = GA_AT(ga_%s, memory%d) + (base%d + (GA_INDEX)%s);\n", type, type,
        memory_of(w, step), step->item, at.s);
    if (step->op == GA_REPLACE)
        put("*element = %s(%s);\n}\n", ga_narrowing(step->type), stored.s);
    else
        put("ga_atomic_%s_%s(element, %s);\n}\n", ga_ops[step->op].name, type, stored.s);
}

void ga_put_stores(const ga_writer *w, int from, int to, int loop) {
    int axis = vector_axis(w, loop);
    put(!w->nest->top_loops ? "{\n" : loop ? "if (live) {\n" : "if (live && !member) {\n");
    for (int i = from; i < to; i++) {
        const ga_step *step = &w->nest->steps[i];
        const char *type = name_of(step->type), *convert = ga_narrowing(step->type);
        ga_phrase stored = value(w, step->in[0]);
        if (ga_scatters(step)) {
            put_scatter(w, step, axis);
            continue;
        }
        if (moves_vector(w, step, GA_DO_STORE)) {
            put("if (GA_WHOLE(%d)) {\nGA_VECTOR(ga_%s, ga_word%d) m;\n", axis, type, bytes_of(w, step));
            put("GA_EACH m.lanes[l] = %s(%s);\n", convert, stored.s);
            put("*GA_AT(ga_word%d, GA_AT(ga_%s, memory%d) + (%s)) = m.word;\n} else ", bytes_of(w, step),
                type, memory_of(w, step), place(w, step->item, true).s);
        }
        put(step->lanes ? "{\nGA_EACH if (GA_INSIDE(%d)) " : "{\n", axis);
        put("GA_AT(ga_%s, memory%d)[%s] = %s(%s);\n}\n", type, memory_of(w, step),
            place(w, step->item, false).s, convert, stored.s);
    }
    put("}\n");
}

void ga_put_next(const ga_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    put("GA_EACH %s = %s;\n", value(w, step->in[1]).s, value(w, step->in[0]).s);
}

typedef enum { SKIP, COMPUTE, RECALL } treatment;

static treatment treatment_of(const ga_writer *w, int index, bool preloading) {
    const ga_step *step = &w->nest->steps[index];
    bool preloaded = w->originals[index] == index && index < w->preloaded && step->action == GA_DO_LOAD;
    if (preloading) return preloaded ? COMPUTE : SKIP;
    if (step->action == GA_DO_VALUE) return SKIP;
    return preloaded || (w->originals[index] >= 0 && w->originals[index] != index) ? RECALL : COMPUTE;
}

// The right side of a step's assignment.
static void put_treated(const ga_writer *w, int index, treatment how, const char *lane) {
    if (w->originals[index] >= 0)
        put(how == RECALL ? "held%d[r][%s];\n" : "held%d[r][%s] = ", w->originals[index], lane);
    if (how == COMPUTE) put_expression(w, index);
}

// All the loads come first and together, so that they are in flight at the same time.
static void put_vector_loads(const ga_writer *w, int from, int to, int axis, bool preloading) {
    const ga_step *steps = w->nest->steps;
    int loads[GA_MAX_ACCESSES], count = 0;
    for (int i = from; i < to; i++)
        if (moves_vector(w, &steps[i], GA_DO_LOAD) && treatment_of(w, i, preloading) == COMPUTE)
            loads[count++] = i;
    if (!count) return;
    for (const int *i = loads; i < loads + count; i++)
        put("GA_VECTOR(ga_%s, ga_word%d) m%d;\n", name_of(steps[*i].type), bytes_of(w, &steps[*i]), *i);
    put("if (GA_WHOLE(%d)) {\n", axis);
    for (const int *i = loads; i < loads + count; i++)
        put("m%d.word = *GA_AT(ga_word%d, GA_AT(ga_%s, memory%d) + (%s));\n", *i, bytes_of(w, &steps[*i]),
            name_of(steps[*i].type), memory_of(w, &steps[*i]), place(w, steps[*i].item, true).s);
    put("} else GA_EACH {\n");
    for (const int *i = loads; i < loads + count; i++)
        put("m%d.lanes[l] = GA_AT(ga_%s, memory%d)[%s];\n", *i, name_of(steps[*i].type),
            memory_of(w, &steps[*i]), place(w, steps[*i].item, false).s);
    put("}\n");
}

void ga_put_values(const ga_writer *w, int from, int to, int loop, bool preloading) {
    bool lanes = false;
    for (int i = from; i < to; i++) {
        const ga_step *step = &w->nest->steps[i];
        treatment how = treatment_of(w, i, preloading);
        if (how == SKIP) continue;
        put("ga_%s v%d%s", name_of(step->gives), i, step->lanes ? "[GA_LANES];\n" : " = ");
        if (!step->lanes) put_treated(w, i, how, "0");
        lanes = lanes || step->lanes;
    }
    if (!lanes) return;
    put_vector_loads(w, from, to, vector_axis(w, loop), preloading);
    put("GA_EACH {\n");
    for (int i = from; i < to; i++) {
        treatment how = w->nest->steps[i].lanes ? treatment_of(w, i, preloading) : SKIP;
        if (how == SKIP) continue;
        put("v%d[l] = ", i);
        put_treated(w, i, how, "l");
    }
    put("}\n");
}
