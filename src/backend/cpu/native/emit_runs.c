#include <stdio.h>

#include "backend/cpu/native/writer.h"

static const char *name_of(int type) { return ga_types[type].name; }
static char lane_of(const ga_native_step *own) { return own->folded ? 'l' : 'x'; }

// `letters` has that of the scalar, and that of the array.
static ga_c_name variable(const ga_c_writer *w, int index, const char *letters) {
    const ga_native_step *own = &w->form->steps[index];
    ga_c_name name;
    snprintf(name.s, sizeof name.s, own->array ? "%c%d[%c]" : "%c%d", letters[own->array], index,
             lane_of(own));
    return name;
}

ga_c_name ga_value_name(const ga_c_writer *w, int index) { return variable(w, index, "va"); }
ga_c_name ga_place_name(const ga_c_writer *w, int index) { return variable(w, index, "wb"); }
static ga_c_name operand(const ga_c_writer *w, int index, int k) {
    return ga_value_name(w, w->form->steps[index].in[k]);
}

// Places.

static const ga_access *access_of(const ga_c_writer *w, int index) {
    return &w->nest->accesses[w->nest->steps[index].item];
}

static ga_c_name stride_of(const ga_c_writer *w, const ga_access *access, int t) {
    ga_c_name name;
    if (ga_is_constant_stride(w->form, &access->terms[t]))
        snprintf(name.s, sizeof name.s, "%d", (int)access->terms[t].stride);
    else
        snprintf(name.s, sizeof name.s, "stride%d", access->like * GA_RANK + t);
    return name;
}

static bool is_unrolled(const ga_c_writer *w, int axis) { return w->form->unrolled_axes >> axis & 1; }
static bool has_lanes(const ga_c_writer *w, int index, int axis) {
    return w->form->steps[index].folded ? w->form->tiled_axes >> axis & 1 : axis == w->form->lane_axis;
}

void ga_put_address(const ga_c_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    const ga_access *access = access_of(w, index);
    if (ga_in_memory(access)) put("(ga_%s *)memory%d + ", name_of(step->type), access->like);
    put("(base%d", step->item);
    for (int t = 0; t < access->count; t++) {
        const ga_term *term = &access->terms[t];
        if (is_unrolled(w, term->axis)) continue;
        put(" + %s * (", stride_of(w, access, t).s);
        if (term->boundary)
            put("ga_%s(i%d + shift%d, period%d)", ga_boundary_name(term->boundary), term->axis,
                step->item * GA_RANK + t, access->like * GA_RANK + t);
        else
            put("i%d", term->axis);
        put(w->form->steps[index].folded && term->axis == w->form->lane_axis ? " + x)" : ")");
    }
    put(")");
}

static void put_lane_stride(const ga_c_writer *w, int index) {
    const ga_access *access = access_of(w, index);
    put("0");
    for (int t = 0; t < access->count; t++)
        if (has_lanes(w, index, access->terms[t].axis)) put(" + %s", stride_of(w, access, t).s);
}

// How far a lane's place lies from the address.
static void put_offset(const ga_c_writer *w, int index) {
    const ga_access *access = access_of(w, index);
    put("0");
    for (int t = 0; t < access->count; t++) {
        int axis = access->terms[t].axis;
        if (is_unrolled(w, axis)) put(" + %s * (ga_s64)i%d", stride_of(w, access, t).s, axis);
        if (has_lanes(w, index, axis))
            put(" + %s * (ga_s64)%c", stride_of(w, access, t).s, lane_of(&w->form->steps[index]));
    }
}

// Values.

static void put_load(const ga_c_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    put("%s(p%d[", ga_widening(step->type), index);
    put_offset(w, index);
    if (step->action == GA_DO_GATHER) {
        const char *type = name_of(w->nest->steps[step->in[0]].gives == s64 ? s64 : s32);
        put(" + ga_max_%s(ga_min_%s(%s, last%d), 0)", type, type, operand(w, index, 0).s, index);
    }
    put("])");
}

static void put_expression(const ga_c_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    const ga_native_step *own = &w->form->steps[index];
    if (own->original != GA_NONE) {
        put("held%d[passed%d + %c]", own->original, own->loop, lane_of(own));
    } else if (own->preloaded) {
        put("preloaded%d[i%d][x]", index, w->nest->loops[own->loop].axes[0]);
    } else if (step->action == GA_DO_PLACE) {
        put("(ga_%s)(p%d + ", name_of(step->gives), index);
        put_offset(w, index);
        put(")");
    } else if (step->action == GA_DO_FOUND) {
        ga_c_name place = ga_place_name(w, step->in[0]);
        put("%s != %uU ? %s : 0", place.s, ga_no_place(&w->nest->steps[step->in[0]]), place.s);
    } else if (step->action == GA_DO_APPLY) {
        put("ga_%s_%s(", ga_ops[step->op].name, name_of(step->type));
        for (int k = 0; k < ga_ops[step->op].operands; k++) put(k ? ", %s" : "%s", operand(w, index, k).s);
        put(")");
    } else if (ga_reads_memory(step)) {
        put_load(w, index);
    } else {
        put("%s", operand(w, index, 0).s);
    }
}

// What comes before the name of a variable that is being given its first value.
static void put_type(const ga_c_writer *w, int index, int type) {
    if (!w->form->steps[index].array) put("ga_%s ", name_of(type));
}

static void put_value(const ga_c_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    put_type(w, index, step->gives);
    put("%s = ", ga_value_name(w, index).s);
    put_expression(w, index);
    put(";\n");
    if (step->action == GA_DO_CHECK) put("faulty%d |= %s < 0;\n", index, ga_value_name(w, index).s);
}

static void put_array(const ga_c_writer *w, int index, int type, char letter) {
    const ga_native_form *form = w->form;
    int lanes = form->steps[index].folded ? form->folded_lanes : form->lanes;
    // The counted loop then takes all the lanes, which must hold numbers.
    put("ga_%s %c%d[%d] GA_ALIGNED%s;\n", name_of(type), letter, index,
        form->keeps_state && !form->calls ? lanes : lanes + GA_GROUP_LANES,
        form->keeps_state ? " = {0}" : "");
}

void ga_put_arrays(const ga_c_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    if (!w->form->steps[index].array) return;
    put_array(w, index, step->gives, 'a');
    if (step->action == GA_DO_SEARCH) put_array(w, index, u32, 'b');
}

void ga_put_call(const ga_c_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    const ga_native_step *own = &w->form->steps[index];
    unsigned lanes = 0;
    ga_put_arrays(w, index);
    if (!own->varies) put("ga_%s a%d[%d];\n", name_of(step->gives), index, GA_GROUP_LANES);
    put("call->library->apply(call, %d, a%d, (void *[]){", index, index);
    int operands[GA_MAX_CUSTOM_ARRAYS] = {own->in[0], own->in[1], own->in[2]};
    int count =
        step->action == GA_DO_CUSTOM ? ga_passes_to(w->nest, step, operands) : ga_ops[step->op].operands;
    for (int k = 0; k < count; k++) {
        const ga_native_step *in = &w->form->steps[operands[k]];
        bool whole = in->array && in->folded == own->folded;
        lanes |= (unsigned)whole << k;
        // The address of a copy, so that the value itself may stay in a register.
        if (whole)
            put("a%d, ", operands[k]);
        else
            put("(ga_%s[]){%s}, ", name_of(w->nest->steps[operands[k]].gives),
                ga_value_name(w, operands[k]).s);
    }
    put(own->varies ? "}, %u, %cs);\n" : "}, %u, 1);\n", lanes, lane_of(own));
    if (!own->varies) put("ga_%s v%d = a%d[0];\n", name_of(step->gives), index, index);
}

// Accumulations.

void ga_put_start(const ga_c_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    put_type(w, index, step->gives);
    put("%s = v%d;\n", ga_value_name(w, index).s, step->in[1]);
    if (step->action != GA_DO_SEARCH) return;
    put_type(w, index, u32);
    put("%s = %uU;\n", ga_place_name(w, index).s, ga_no_place(step));
}

void ga_put_finish(const ga_c_writer *w, int index) {
    int plain = ga_plain_sum_of(w->nest, index);
    if (plain == GA_NONE || !w->form->steps[plain].live) return;
    ga_c_name own = ga_value_name(w, index);
    put("{\nga_%s sum = %s * %s;\n", name_of(w->nest->steps[index].type), ga_value_name(w, plain).s,
        operand(w, index, 2).s);
    put("%s = sum - sum == 0 ? sum : %s;\n}\n", own.s, own.s);
}

// Extremes of narrow integers as they are loaded fit their type. Any reduction of tests of those fits a byte,
// as a lane gets at most one term for each GA_FOLDED_LANES of a tile.
af_dtype ga_row_type(const ga_c_writer *w, int index) {
    const ga_step *steps = w->nest->steps, *step = &steps[index];
    if (w->form->has_short_rows || step->action == GA_DO_SEARCH || ga_is_floating(step->type))
        return step->type;
    const ga_step *term = &steps[step->in[0]];
    if (term->action == GA_DO_APPLY && term->op == ga_op_to_u32) term = &steps[term->in[0]];
    bool tests = term->action == GA_DO_APPLY && term->op == ga_op_is_nonzero;
    const ga_step *source = tests ? &steps[term->in[0]] : &steps[step->in[0]];
    if (source->action != GA_DO_LOAD || ga_is_floating(source->type) ||
        ga_size(source->type) >= sizeof(int32_t))
        return step->type;
    ga_assert(w->form->p->tile[0] <= UINT8_MAX * GA_FOLDED_LANES);
    if (tests) return u8;
    return (step->op == ga_op_min || step->op == ga_op_max) && source->gives == step->type ? source->type
                                                                                           : step->type;
}

// A folded loop's terms go into rows, tN and uN, which the library folds.
static void put_accumulation(const ga_c_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    const char *type = name_of(step->type), *op = ga_ops[step->op].name;
    bool in_rows = w->form->folds && ga_is_top(w->nest, step->item);
    ga_c_name kept = ga_value_name(w, index), place = ga_place_name(w, index);
    if (in_rows) {
        char lane = w->form->has_short_rows ? 'l' : 'k';
        snprintf(kept.s, sizeof kept.s, "t%d[%c]", index, lane);
        snprintf(place.s, sizeof place.s, "u%d[%c]", index, lane);
    }
    bool first = in_rows && w->form->has_short_rows;
    if (step->action == GA_DO_SEARCH) {
        put("{\nga_found_%s found = ga_find_%s(%s, %s);\n", type, type, operand(w, index, 0).s,
            operand(w, index, 2).s);
        if (!first)
            put("found = ga_find_%s_%s(ga_find_%s(%s, %s), found);\n", op, type, type, kept.s, place.s);
        put("%s = found.value, %s = found.place;\n}\n", kept.s, place.s);
        return;
    }
    // Narrow factors are 0 or 1, and there is no vector product of bytes.
    if (in_rows && step->op == ga_op_mul && ga_row_type(w, index) != step->type) op = "bit_and";
    put("%s = ", kept.s);
    if (!first) put("ga_%s_%s(%s, ", op, type, kept.s);
    put("%s", operand(w, index, 0).s);
    if (ga_is_shrunk(step)) put(" * %s", operand(w, index, 2).s);
    put(first ? ";\n" : ");\n");
}

// Stores. One that the library makes goes through an array, oN.

static bool is_staged(const ga_native_step *own) { return own->by_library || own->streams; }

static void put_store(const ga_c_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    const ga_native_step *own = &w->form->steps[index];
    ga_c_name value = operand(w, index, 0);
    if (ga_scatters(step)) {
        put("values%d[at + x] = %s, places%d[at + x] = %s;\n", index, value.s, index, operand(w, index, 1).s);
    } else if (is_staged(own)) {
        put("o%d[%c] = %s;\n", index, lane_of(own), value.s);
    } else {
        put("p%d[", index);
        put_offset(w, index);
        put("] = %s(%s);\n", ga_narrowing(step->type), value.s);
    }
}

// Runs.

static bool is_fetched(const ga_c_writer *w, int index) {
    return w->form->steps[index].by_library && w->nest->steps[index].action < GA_DO_APPLY;
}

// Whether a step has a statement in its run's loop.
static bool is_in_lanes(const ga_c_writer *w, int index) {
    const ga_native_step *own = &w->form->steps[index];
    return ga_is_written(w, index) && (own->varies || own->unrolled) && !is_fetched(w, index);
}

static void put_fetch(const ga_c_writer *w, int index) {
    bool draws = w->nest->steps[index].action == GA_DO_DRAW;
    put("call->library->%s(call, %d, a%d, p%d, ", draws ? "draw" : "load", index, index, index);
    put_lane_stride(w, index);
    if (draws) put(w->repeating ? ", again" : ", 0");
    put(", %cs);\n", lane_of(&w->form->steps[index]));
}

static void put_pointer(const ga_c_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    put(ga_in_memory(access_of(w, index)) ? "ga_%s *" : "ga_s64 ", name_of(step->type));
    put("const p%d = ", index);
    ga_put_address(w, index);
    put(";\n");
}

// Where a load will be in a while: in later rounds of its loop, further along its row, or in the next strip's
// rows if those are passed over several times.
static void put_ahead(const ga_c_writer *w, int index) {
    const ga_native_form *form = w->form;
    const ga_access *access = access_of(w, index);
    const ga_loop *loop = &w->nest->loops[form->steps[index].loop];
    uint32_t tiled = ga_axes_of(loop) & form->tiled_axes;
    int axis = form->folds ? form->lane_axis : tiled ? __builtin_ctz(tiled) : loop->axes[0];
    put("const void *const ahead%d = p%d + ", index, index);
    if (form->folds && w->nest->top_loops == 1) {
        put("GA_AHEAD / sizeof *p%d;\n", index);
        return;
    }
    put(form->folds ? "xs * (0" : "(ga_s64)(1 + GA_AHEAD / (xs * sizeof *p%d + 1)) * (0", index);
    for (int t = 0; t < access->count; t++)
        if (access->terms[t].axis == axis) put(" + %s", stride_of(w, access, t).s);
    put(");\n");
}

static void put_before_lanes(const ga_c_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    const ga_native_step *own = &w->form->steps[index];
    if (!ga_is_written(w, index) || step->action == GA_DO_VALUE || (ga_accumulates(step) && !own->unrolled))
        return;
    if (ga_has_access(step) && !ga_scatters(step) && !own->preloaded) put_pointer(w, index);
    if (own->prefetches) put_ahead(w, index);
    if (step->action == GA_DO_CHECK) put("int faulty%d = 0;\n", index);
    if (step->action == GA_DO_STORE && is_staged(own))
        put_array(w, index, own->streams ? step->type : f32, 'o');
    ga_put_arrays(w, index);
    if (is_fetched(w, index))
        put_fetch(w, index);
    else if (!is_in_lanes(w, index))
        (own->by_library ? ga_put_call : put_value)(w, index);
}

static void put_after_lanes(const ga_c_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    const ga_native_step *own = &w->form->steps[index];
    if (!ga_is_written(w, index)) return;
    if (step->action == GA_DO_CHECK)
        put("if (faulty%d) GA_ATOMIC_STORE(p%d, %s);\n", index, index, operand(w, index, 1).s);
    if (own->streams)
        put("call->library->stream(p%d, o%d, %cs * sizeof *p%d);\n", index, index, lane_of(own), index);
    if (step->action != GA_DO_STORE || !own->by_library) return;
    put("call->library->store_halves(p%d, o%d, ", index, index);
    put_lane_stride(w, index);
    put(", %cs);\n", lane_of(own));
}

static void put_unrolled_axis(const ga_c_writer *w, int axis) {
    put("GA_WRITTEN_OUT for (int i%d = 0; i%d < %d; i%d++)\n", axis, axis, (int)w->nest->extents[axis], axis);
}

// The interpreter's blocks lie along the tiled axis, so that is the fastest.
static void put_unrolled_loop(const ga_c_writer *w, int open) {
    const ga_loop *loop = &w->nest->loops[w->nest->steps[open].item];
    int close = w->nest->steps[open].in[0];
    for (int i = ga_first_accumulation(w->nest, close); i < close; i++)
        if (w->form->steps[i].live) ga_put_start(w, i);
    for (uint32_t tiled = 0; tiled < 2; tiled++)
        for (int i = loop->count - 1; i >= 0; i--)
            if ((w->form->tiled_axes >> loop->axes[i] & 1) == tiled) put_unrolled_axis(w, loop->axes[i]);
    put("{\n");
}

static void put_in_lanes(const ga_c_writer *w, int index) {
    const ga_step *step = &w->nest->steps[index];
    if (step->action == GA_DO_OPEN) {
        put_unrolled_loop(w, index);
    } else if (step->action == GA_DO_CLOSE) {
        put("}\n");
        for (int i = ga_first_accumulation(w->nest, index); i < index; i++)
            if (w->form->steps[i].live) ga_put_finish(w, i);
    } else if (step->action == GA_DO_NEXT) {
        put("%s = %s;\n", operand(w, index, 1).s, operand(w, index, 0).s);
    } else if (step->action == GA_DO_STORE) {
        put_store(w, index);
    } else if (ga_accumulates(step)) {
        put_accumulation(w, index);
    } else {
        put_value(w, index);
    }
}

enum { CHUNK = GA_FOLDED_LANES, SHORT_RUN = 48 }; // lanes, and steps

// The steps of a run, after the one that ended the last, whose value may be one to hold.
typedef struct {
    int before, from, to;
    char lane;
} run;

static void put_statements(const ga_c_writer *w, const run *r) {
    for (int i = r->before; i < r->to; i++) {
        const ga_native_step *own = &w->form->steps[i];
        if (i >= r->from && is_in_lanes(w, i)) put_in_lanes(w, i);
        if (own->held) put("held%d[passed%d + %c] = %s;\n", i, own->loop, r->lane, ga_value_name(w, i).s);
    }
    put("}\n");
}

// Takes the lanes in chunks: lane k of the chunk at g. Whole chunks have a loop of their own, in which a
// folded loop's accumulators stay in registers, unless compiling the steps twice would take long.
static void put_chunks(const ga_c_writer *w, const run *r) {
    bool twice = r->to - r->from <= SHORT_RUN;
    put("{\nint g = 0;\nfor (; g + %d <= %cs; g += %d) {\n", twice ? CHUNK : 1, r->lane, CHUNK);
    for (int i = r->from; i < r->to; i++) {
        if (!w->form->steps[i].prefetches) continue;
        put("ga_prefetch(ahead%d, g, %d, sizeof *p%d * (", i, CHUNK, i);
        put_lane_stride(w, i);
        put("));\n");
    }
    if (twice) {
        put("GA_IN_REGISTERS for (int k = 0; k < %d; k++) {\nGA_INTERLEAVE(k);\nconst int %c = g + k;\n",
            CHUNK, r->lane);
        put_statements(w, r);
        put("}\n{\n");
    }
    put("const int count = ga_least(%cs - g, %d);\n", r->lane, CHUNK);
    put("GA_IN_LANES for (int k = 0; k < count; k++) {\nconst int %c = g + k;\n", r->lane);
    put_statements(w, r);
    put("}\n}\n");
}

void ga_put_run(const ga_c_writer *w, int from, int to) {
    const ga_native_form *form = w->form;
    run r = {from && w->nest->steps[from - 1].action == GA_DO_APPLY ? from - 1 : from, from, to, 'x'};
    if (form->folds && form->steps[r.before].loop) r.lane = 'l';
    bool lanes = form->steps[r.before].held, chunks = false;
    for (int i = from; i < to; i++) {
        const ga_step *step = &w->nest->steps[i];
        put_before_lanes(w, i);
        lanes |= is_in_lanes(w, i) || form->steps[i].held;
        chunks |= form->steps[i].prefetches ||
                  (form->folds && ga_accumulates(step) && ga_is_top(w->nest, step->item));
    }
    // Such a function is a long chain of operations.
    for (int i = from;
         i < to && to - from <= SHORT_RUN && !form->keeps_state && !is_unrolled(w, w->nest->loops[0].axes[0]);
         i++)
        chunks |= is_in_lanes(w, i) && !form->steps[i].unrolled && w->nest->steps[i].action == GA_DO_APPLY &&
                  ga_ops[w->nest->steps[i].op].costly;
    if (chunks && !form->has_short_rows) {
        put_chunks(w, &r);
    } else if (lanes) {
        if (w->repeating && form->keeps_state)
            put("GA_IN_REGISTERS for (int x = 0; x < %d; x++)\n", form->lanes);
        else
            put("GA_IN_LANES for (int %c = 0; %c < %cs; %c++)\n", r.lane, r.lane, r.lane, r.lane);
        if (is_unrolled(w, w->nest->loops[0].axes[0])) put_unrolled_axis(w, w->nest->loops[0].axes[0]);
        put(w->repeating && form->keeps_state ? "{\nGA_INTERLEAVE(x);\n" : "{\n");
        put_statements(w, &r);
    }
    for (int i = from; i < to; i++) put_after_lanes(w, i);
}

void ga_put_preloads(const ga_c_writer *w, int open) {
    for (int i = open; i < w->nest->steps[open].in[0]; i++) {
        if (!w->form->steps[i].preloaded) continue;
        int axis = w->nest->loops[w->form->steps[i].loop].axes[0];
        put("ga_%s preloaded%d[%d][%d] GA_ALIGNED;\n", name_of(w->nest->steps[i].gives), i,
            (int)w->nest->extents[axis], w->form->lanes);
        put_pointer(w, i);
        put("GA_IN_LANES for (int x = 0; x < xs; x++)\n");
        put_unrolled_axis(w, axis);
        put("preloaded%d[i%d][x] = ", i, axis);
        put_load(w, i);
        put(";\n");
    }
}
