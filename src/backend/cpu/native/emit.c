#include "backend/cpu/native/writer.h"
#include "backend/cpu/scatter.h"

static const char *name_of(int type) { return ga_types[type].name; }

// Arguments. The kernel reads them from the bound nest's own tables.

static void put_field(const ga_c_writer *w, const char *name, int number, const void *field) {
    put("const ga_s64 %s%d = GA_FIELD(ga_s64, accesses, %td);\n", name, number,
        (const char *)field - (const char *)w->nest->accesses);
}

static void put_access(const ga_c_writer *w, int item) {
    const ga_access *access = &w->nest->accesses[item];
    put_field(w, "base", item, &access->base);
    if (access->like == item && ga_in_memory(access))
        put("void *const memory%d = GA_FIELD(void *, accesses, %zu);\n", item,
            item * sizeof *access + offsetof(ga_access, memory));
    for (int t = 0; t < access->count; t++) {
        const ga_term *term = &access->terms[t];
        if (term->boundary) put_field(w, "shift", item * GA_RANK + t, &term->shift);
        if (access->like != item) continue;
        if (term->boundary) put_field(w, "period", item * GA_RANK + t, &term->period);
        if (!ga_is_constant_stride(w->form, term)) put_field(w, "stride", item * GA_RANK + t, &term->stride);
    }
}

static void put_room(const ga_c_writer *w, const char *name, int index, int type, int second) {
    put("ga_%s *const %s%d = call->library->room(call, %d, %d);\n", name_of(type), name, index, index,
        second);
}

static void put_arguments_of(const ga_c_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    if (step->action == GA_DO_VALUE)
        put("const ga_%s v%d = GA_FIELD(ga_%s, values, %zu);\n", name_of(step->gives), index,
            name_of(step->gives), step->item * sizeof(ga_value));
    if (step->action == GA_DO_GATHER) {
        put_field(w, "length", index, &w->nest->accesses[step->item].length);
        put(w->nest->steps[step->in[0]].gives == s64
                ? "const ga_s64 last%d = length%d - 1;\n"
                : "const ga_s32 last%d = ga_least(length%d - 1, 0x7fffffff);\n",
            index, index);
    }
    if (w->form->steps[index].held) put_room(w, "held", index, step->gives, 0);
    bool saved = w->form->splits && ga_accumulates(step) && ga_is_top(w->nest, step->item);
    if (saved || ga_scatters(step)) put_room(w, "values", index, step->gives, 0);
    if (saved && step->action == GA_DO_SEARCH) put_room(w, "places", index, u32, 1);
    if (ga_scatters(step)) put_room(w, "places", index, w->nest->steps[step->in[1]].gives, 1);
}

// Strips.

// Opens a loop over the strips of an axis, from begin to end, for the steps in a range.
static void put_strips(const ga_c_writer *w, int axis, char lane, int lanes, int from, int to) {
    put("for (ga_s64 i%d = begin%d, count%d; i%d < end%d; i%d += count%d) {\n", axis, axis, axis, axis, axis,
        axis, axis);
    put("count%d = ga_least(end%d - i%d, %d);\n", axis, axis, axis, lanes);
    bool aligned = false;
    for (int i = from; i < to; i++) {
        const ga_step *step = &w->nest->steps[i];
        const ga_native_step *own = &w->form->steps[i];
        if (!own->live || !ga_has_access(step)) continue;
        const ga_access *access = &w->nest->accesses[step->item];
        for (int t = 0; t < access->count; t++)
            if (access->terms[t].axis == axis && access->terms[t].boundary)
                put("count%d = ga_least(count%d, ga_straight_%s(i%d + shift%d, period%d));\n", axis, axis,
                    ga_boundary_name(access->terms[t].boundary), axis, step->item * GA_RANK + t,
                    access->like * GA_RANK + t);
        // A line that is only partly written cannot be streamed.
        if (aligned || !own->streams || own->folded != (lane == 'l') ||
            (lane == 'x' && (own->loop || w->form->row_axis != GA_NONE)))
            continue;
        put("if (count%d == %d) count%d -= ga_past_line(", axis, lanes, axis);
        ga_put_address(w, i);
        put(" + %d, %zu) %% %d;\n", lanes, ga_size(step->type), lanes);
        aligned = true;
    }
    put("const int %cs = count%d;\n", lane, axis);
}

// Loops.

static void put_body(ga_c_writer *w, int from, int to);

static void put_axis(const ga_c_writer *w, int axis) {
    put("for (ga_s64 i%d = begin%d; i%d < end%d; i%d++)\n", axis, axis, axis, axis, axis);
}

// Writes something for each live accumulation of the loop that a step closes.
static void put_each(const ga_c_writer *w, int close, void (*write)(const ga_c_writer *w, int index)) {
    for (int i = ga_first_accumulation(w->nest, close); i < close; i++)
        if (w->form->steps[i].live) write(w, i);
}

// Each output has a row of terms for the library to fold: a short row itself, or one group of a long row's.

static void put_rows(const ga_c_writer *w, int index) {
    int lanes = GA_GROUP_LANES * (w->form->has_short_rows ? GA_FOLDED_LANES : GA_GROUP_LANES);
    put("ga_%s terms%d[%d] GA_ALIGNED;\n", name_of(w->nest->steps[index].type), index, lanes);
    if (w->nest->steps[index].action == GA_DO_SEARCH) put("ga_u32 spots%d[%d] GA_ALIGNED;\n", index, lanes);
}

static void put_row(const ga_c_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    bool search = step->action == GA_DO_SEARCH;
    if (w->form->has_short_rows) {
        put("ga_%s *const t%d = terms%d + x * width;\n", name_of(step->type), index, index);
        if (search) put("ga_u32 *const u%d = spots%d + x * width;\n", index, index);
        return;
    }
    af_dtype type = ga_row_type(w, index);
    put("ga_%s t%d[%d] GA_ALIGNED;\n", name_of(type), index, GA_FOLDED_LANES);
    if (search) put("ga_u32 u%d[%d] GA_ALIGNED;\n", index, GA_FOLDED_LANES);
    put("GA_IN_REGISTERS for (int k = 0; k < %d; k++) t%d[k] = ", GA_FOLDED_LANES, index);
    if (type == step->type)
        put("v%d", step->in[1]);
    else
        put("%d", ga_identity(step->op, type).s32);
    put(search ? ", u%d[k] = %uU;\n" : ";\n", index, ga_no_place(step));
}

// Merges a long row's groups in the interpreter's order: see isa/reductions.h.
static void put_group(const ga_c_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    const char *type = name_of(step->type), *op = ga_ops[step->op].name;
    bool search = step->action == GA_DO_SEARCH;
    put("GA_IN_REGISTERS for (int k = 0; k < %d; k++) {\n", GA_GROUP_LANES);
    put(search ? "ga_found_%s all = {t%d[k], u%d[k]};\n" : "ga_%s all = t%d[k];\n", type, index, index);
    for (int first = GA_GROUP_LANES; first < GA_FOLDED_LANES; first += GA_GROUP_LANES)
        if (search)
            put("all = ga_find_%s_%s(all, ga_find_%s(t%d[k + %d], u%d[k + %d]));\n", op, type, type, index,
                first, index, first);
        else
            put("all = ga_%s_%s(all, t%d[k + %d]);\n", op, type, index, first);
    put(search ? "terms%d[x * width + k] = all.value, spots%d[x * width + k] = all.place;\n}\n"
               : "terms%d[x * width + k] = all;\n}\n",
        index, index);
}

static void put_fold(const ga_c_writer *w, int index) {
    if (w->nest->steps[index].action == GA_DO_SEARCH)
        put("call->library->fold(call, %d, a%d, b%d, terms%d, spots%d, width, xs);\n", index, index, index,
            index, index);
    else
        put("call->library->fold(call, %d, a%d, 0, terms%d, 0, width, xs);\n", index, index, index);
}

// One round of a folded loop: a piece of each output's row.
static void put_folded_round(ga_c_writer *w, int open, int axis) {
    int loop = w->nest->steps[open].item, close = w->nest->steps[open].in[0];
    if (w->form->has_short_rows)
        put("const int width = end%d - begin%d;\n", axis, axis);
    else
        put("const int width = %d;\n", GA_GROUP_LANES);
    put_each(w, close, put_rows);
    put("for (int x = 0; x < xs; x++) {\n");
    put_each(w, close, put_row);
    put_strips(w, axis, 'l', w->form->folded_lanes, open, close);
    put_body(w, open + 1, close);
    put("passed%d += ls;\n}\n", loop);
    if (!w->form->has_short_rows) put_each(w, close, put_group);
    put("}\n");
    put_each(w, close, put_fold);
}

// Opens the loop over the interpreter's rounds. Returns the tiled axis, or GA_NONE.
static int put_rounds(const ga_c_writer *w, int loop) {
    const ga_loop *own = &w->nest->loops[loop];
    int tiled = GA_NONE;
    put("ga_s64 passed%d = 0;\n", loop);
    put(ga_is_top(w->nest, loop)
            ? "for (ga_s64 round = call->first_round, end = ga_least(call->end_round, call->rounds[%d]); "
            : "for (ga_s64 round = 0, end = call->rounds[%d]; ",
        loop);
    put("round < end; round++) {\nga_s64 rest = round;\n");
    for (int i = 0; i < own->count; i++) {
        int axis = own->axes[i];
        if (w->form->tiled_axes >> axis & 1) tiled = axis;
        put(tiled == axis ? "const ga_s64 begin%d = call->tile * (rest" : "const ga_s64 i%d = (rest", axis);
        put(i < own->count - 1 ? " %% call->cycles[%d]);\nrest /= call->cycles[%d];\n" : ");\n", axis, axis);
    }
    if (tiled != GA_NONE)
        put("const ga_s64 end%d = ga_least(begin%d + call->tile, call->extents[%d]);\n", tiled, tiled, tiled);
    return tiled;
}

static void put_saving(const ga_c_writer *w, int index) {
    put("values%d[at + x] = %s;\n", index, ga_value_name(w, index).s);
    if (w->nest->steps[index].action == GA_DO_SEARCH)
        put("places%d[at + x] = %s;\n", index, ga_place_name(w, index).s);
}

static void put_rolled_loop(ga_c_writer *w, int open) {
    int loop = w->nest->steps[open].item, close = w->nest->steps[open].in[0];
    bool top = ga_is_top(w->nest, loop), folds = top && w->form->folds;
    char lane = w->form->folds && !top ? 'l' : 'x';
    put_each(w, close, ga_put_arrays);
    // A fold takes a whole group.
    if (folds)
        put("GA_IN_LANES for (int x = 0; x < %d; x++) {\n", GA_GROUP_LANES);
    else
        put("GA_IN_LANES for (int %c = 0; %c < %cs; %c++) {\n", lane, lane, lane, lane);
    put_each(w, close, ga_put_start);
    put("}\n");
    if (top) ga_put_preloads(w, open);

    int tiled = put_rounds(w, loop);
    if (folds) {
        put_folded_round(w, open, tiled);
    } else {
        if (tiled != GA_NONE) put_axis(w, tiled);
        put("{\n");
        put_body(w, open + 1, close);
        put("passed%d += %cs;\n}\n", loop, lane);
    }
    put("}\nGA_IN_LANES for (int %c = 0; %c < %cs; %c++) {\n", lane, lane, lane, lane);
    put_each(w, close, ga_put_finish);
    if (top && w->form->splits) put_each(w, close, put_saving);
    put("}\n");
}

static void put_body(ga_c_writer *w, int from, int to) {
    for (int i = from; i <= to; i++) {
        if (i < to && !(ga_ends_run(w->form, i) && ga_is_written(w, i))) continue;
        if (from < to) ga_put_run(w, from, i);
        if (i == to) break;
        const ga_step *step = &w->nest->steps[i];
        if (step->action == GA_DO_OPEN) {
            put_rolled_loop(w, i);
        } else if (step->action == GA_DO_REPEAT) {
            put("for (int again = 0, repeats = call->repeats; again < repeats; again++) {\n");
            w->repeating = true;
            put_body(w, i + 1, step->in[0]);
            w->repeating = false;
            put("}\n");
        } else {
            ga_put_call(w, i);
        }
        if (step->action >= GA_DO_OPEN) i = step->in[0];
        from = i + 1;
    }
}

static void put_box(ga_c_writer *w) {
    const ga_native_form *form = w->form;
    const ga_loop *loop = &w->nest->loops[0];
    for (int i = 0; i < loop->count; i++)
        put("const ga_s64 begin%d = call->begin[%d], end%d = call->end[%d];\n", loop->axes[i], i,
            loop->axes[i], i);
    for (int i = loop->count - 1; i >= 0; i--) {
        int axis = loop->axes[i];
        if (axis != form->lane_axis && axis != form->row_axis && !(form->unrolled_axes >> axis & 1))
            put_axis(w, axis);
    }
    put_strips(w, form->lane_axis, 'x', form->lanes, 0, w->nest->step_count);
    if (form->row_axis != GA_NONE) {
        w->hoisting = true;
        put_body(w, 0, w->nest->step_count);
        w->hoisting = false;
        put_axis(w, form->row_axis);
    }
    put("{\n");
    if (form->splits || ga_scatter_of(w->nest)) {
        put("const ga_s64 at = 0");
        for (int i = 0; i < loop->count; i++)
            put(" + (i%d - begin%d) * call->pitches[%d]", loop->axes[i], loop->axes[i], i);
        put(";\n");
    }
    put_body(w, 0, w->nest->step_count);
    put("}\n}\n");
}

void ga_name_native(ga_text *name, const void *form) {
    const ga_nest *nest = ((const ga_native_form *)form)->nest;
    ga_printf(name, "%s",
              !nest->top_loops                        ? "map"
              : ((const ga_native_form *)form)->folds ? "rows"
                                                      : "columns");
    ga_name_operations(name, nest);
}

void ga_emit_native(ga_text *text, const void *data) {
    const ga_native_form *form = data;
    const ga_nest *nest = form->nest;
    ga_c_writer state = {text, form, nest, false, false}, *w = &state;
    unsigned used = 0;
    for (const ga_step *step = nest->steps; step < nest->steps + nest->step_count; step++)
        used |= step->action == GA_DO_GATHER                          ? 1U << s32 | 1U << s64
                : step->action == GA_DO_APPLY || ga_accumulates(step) ? 1U << step->type
                                                                      : 0;
    put("#define GA_USED %u\n#include \"kernels/strips.h\"\nvoid ga_main(const ga_box_call *call) {\n", used);
    put("GA_BEGIN_KERNEL(ga_u%d);\n", 8 * form->widest / 4);
    for (int item = 0; item < nest->access_count; item++) put_access(w, item);
    for (int i = 0; i < nest->step_count; i++)
        if (form->steps[i].live) put_arguments_of(w, i);
    put_box(w);
    put("GA_END_KERNEL;\n}\n");
}
