// Casts and random numbers are built from the table's operations, so that no backend needs to know them.
#include <math.h>

#include "ir/builder.h"

void ga_start_nest(ga_builder *builder) {
    ga_nest *nest = &builder->nest;
    *nest = (ga_nest){.steps = builder->steps,
                      .accesses = builder->accesses,
                      .values = builder->values,
                      .value_sources = builder->value_sources};
    builder->full = false;
    builder->added_count = builder->store_loop = 0;
    ga_add_loop(builder, 0, 0);
}

void ga_start_map_like(ga_builder *builder, const ga_nest *model) {
    ga_start_nest(builder);
    builder->nest.axis_count = model->axis_count;
    builder->nest.loops[0] = model->loops[0];
    memcpy(builder->nest.extents, model->extents, sizeof model->extents);
    memset(builder->loop_of, 0, sizeof builder->loop_of);
}

int ga_add_loop(ga_builder *builder, int parent, int stage) {
    ga_nest *nest = &builder->nest;
    int loop = nest->loop_count++;
    nest->loops[loop].parent = parent;
    nest->top_loops += ga_is_top(nest, loop);
    builder->stages[loop] = stage;
    builder->depths[loop] = loop ? builder->depths[parent] + 1 : 0;
    return loop;
}

int ga_add_axis(ga_builder *builder, int loop, dim_t extent) {
    ga_nest *nest = &builder->nest;
    int axis = nest->axis_count++;
    nest->extents[axis] = extent;
    nest->loops[loop].axes[nest->loops[loop].count++] = axis;
    builder->loop_of[axis] = loop;
    return axis;
}

int ga_innermost_loop(const ga_builder *builder, uint32_t axes) {
    int innermost = 0;
    for (; axes; axes &= axes - 1) {
        int loop = builder->loop_of[__builtin_ctz(axes)];
        if (builder->depths[loop] > builder->depths[innermost]) innermost = loop;
    }
    return innermost;
}

int ga_add_step(ga_builder *builder, ga_step step, uint32_t axes) {
    builder->full |= builder->added_count == GA_MAX_STEPS;
    if (builder->full) return 0;
    ga_added_step added = {step, axes, 0};
    for (int i = 0; i < 3; i++) {
        if (step.in[i] == GA_NONE) continue;
        added.axes |= builder->added[step.in[i]].axes;
        added.stage = (int)ga_max(added.stage, builder->added[step.in[i]].stage);
    }
    if (ga_accumulates(&step)) added.axes = axes, added.stage = builder->stages[step.item];
    builder->added[builder->added_count] = added;
    return builder->added_count++;
}

static ga_step step_of(ga_action action, af_dtype type, int input, int item) {
    return (ga_step){.action = action,
                     .type = type,
                     .gives = ga_types[type].compute,
                     .in = {(short)input, GA_NONE, GA_NONE},
                     .item = (short)item};
}

int ga_add_value(ga_builder *builder, af_dtype type, ga_value value) {
    ga_nest *nest = &builder->nest;
    builder->full |= nest->value_count == GA_LENGTH(builder->values);
    if (builder->full) return 0;
    nest->values[nest->value_count] = value;
    nest->value_sources[nest->value_count] = GA_NONE;
    return ga_add_step(builder, step_of(GA_DO_VALUE, ga_types[type].compute, GA_NONE, nest->value_count++),
                       0);
}

int ga_add_parameter(ga_builder *builder, af_dtype type, int source) {
    int step = ga_add_value(builder, type, (ga_value){.c64 = {0, 0}});
    if (!builder->full) builder->value_sources[builder->nest.value_count - 1] = source;
    return step;
}

static int add_with_access(ga_builder *builder, ga_step step, const ga_access *access) {
    ga_nest *nest = &builder->nest;
    builder->full |= nest->access_count == GA_MAX_ACCESSES;
    if (builder->full) return 0;
    uint32_t axes = 0;
    for (int t = 0; t < access->count; t++) axes |= 1U << access->terms[t].axis;
    step.item = (short)nest->access_count;
    nest->accesses[nest->access_count++] = *access;
    return ga_add_step(builder, step, axes);
}

// It has the access of the latest draw.
static int add_sharing_draw(ga_builder *builder, ga_step step) {
    int odd = builder->added_count;
    while (odd-- > 0 && builder->added[odd].step.action != GA_DO_DRAW) continue;
    if (builder->full) return 0;
    step.item = builder->added[odd].step.item;
    return ga_add_step(builder, step, builder->added[odd].axes);
}

int ga_add_access(ga_builder *builder, ga_action action, af_dtype type, const ga_access *access, int input) {
    return add_with_access(builder, step_of(action, type, input, GA_NONE), access);
}

int ga_add_copy(ga_builder *builder, const ga_nest *nest, const ga_step *step, const short *numbers) {
    if (step->action == GA_DO_VALUE)
        return nest->value_sources[step->item] == GA_NONE
                   ? ga_add_value(builder, step->type, nest->values[step->item])
                   : ga_add_parameter(builder, step->type, nest->value_sources[step->item]);
    ga_step copy = *step;
    for (int k = 0; k < 3; k++)
        if (copy.in[k] != GA_NONE) copy.in[k] = numbers[copy.in[k]];
    if (ga_shares_draw(step)) return add_sharing_draw(builder, copy);
    return ga_has_access(step) ? add_with_access(builder, copy, &nest->accesses[step->item])
                               : ga_add_step(builder, copy, 0);
}

int ga_add_scatter(ga_builder *builder, int op, af_dtype type, const ga_access *access, int value,
                   int place) {
    ga_step step = step_of(GA_DO_STORE, type, value, GA_NONE);
    step.op = (unsigned char)op;
    step.in[1] = (short)place;
    return add_with_access(builder, step, access);
}

static int apply(ga_builder *builder, ga_op op, af_dtype type, int a, int b, int c) {
    af_dtype compute = ga_types[type].compute;
    ga_step step = {.action = GA_DO_APPLY,
                    .op = op,
                    .type = compute,
                    .gives = ga_types[ga_op_result(op, compute)].compute,
                    .in = {(short)a, (short)b, (short)c},
                    .item = GA_NONE};
    return ga_add_step(builder, step, 0);
}

// Each pass has all the axes, so that it runs beside the step that it is for.
int ga_add_custom(ga_builder *builder, int source, int output, af_dtype type, int count,
                  const int *operands) {
    uint32_t axes = 0;
    int last = GA_NONE;
    for (int k = 0; k < count; k++) axes |= builder->added[operands[k]].axes;
    for (int k = 0; k < count; k++) {
        ga_step pass = step_of(GA_DO_PASS, builder->added[operands[k]].step.gives, operands[k], GA_NONE);
        pass.in[1] = (short)last;
        last = ga_add_step(builder, pass, axes);
    }
    ga_step step = step_of(GA_DO_CUSTOM, ga_types[type].compute, last, GA_NONE);
    step.op = (unsigned char)output;
    step.in[1] = (short)ga_add_parameter(builder, u64, source);
    return ga_add_step(builder, step, axes);
}

static int unary(ga_builder *builder, ga_op op, af_dtype type, int x) {
    return apply(builder, op, type, x, GA_NONE, GA_NONE);
}

int ga_add_rounding(ga_builder *builder, af_dtype type, int step) {
    static const ga_op roundings[GA_TYPES] = {
        [b8] = ga_op_as_s8,   [s8] = ga_op_as_s8,   [u8] = ga_op_as_u8,        [s16] = ga_op_as_s16,
        [u16] = ga_op_as_u16, [f16] = ga_op_as_f16, [afx_bf16] = ga_op_as_bf16};
    return type == ga_types[type].compute ? step : unary(builder, roundings[type], type, step);
}

int ga_add_op(ga_builder *builder, ga_op op, af_dtype type, int a, int b, int c) {
    int step = apply(builder, op, type, a, b, c);
    bool exact = op == ga_op_select || op == ga_op_min || op == ga_op_max || ga_op_result(op, f32) == b8;
    return exact ? step : ga_add_rounding(builder, ga_op_result(op, type), step);
}

int ga_add_cast(ga_builder *builder, af_dtype from, af_dtype to, int step) {
    static const ga_op conversions[GA_TYPES] = {
        [s32] = ga_op_to_s32, [u32] = ga_op_to_u32, [s64] = ga_op_to_s64,
        [u64] = ga_op_to_u64, [f32] = ga_op_to_f32, [f64] = ga_op_to_f64};
    af_dtype from_part = ga_types[from].part, to_part = ga_types[to].part;
    if (from == to) return step;
    if (to == b8) return unary(builder, ga_op_is_nonzero, from, step);
    if (ga_is_complex(from) && ga_is_complex(to)) {
        int re = ga_add_cast(builder, from_part, to_part, unary(builder, ga_op_real, from, step));
        int im = ga_add_cast(builder, from_part, to_part, unary(builder, ga_op_imag, from, step));
        return apply(builder, ga_op_complex, to_part, re, im, GA_NONE);
    }
    if (ga_is_complex(from))
        return ga_add_cast(builder, from_part, to, unary(builder, ga_op_abs, from, step));
    if (ga_is_complex(to))
        return unary(builder, ga_op_to_pair, to_part, ga_add_cast(builder, from, to_part, step));
    if (from == f64 && ga_is_half(to))
        step = unary(builder, ga_op_to_odd_f32, from, step);
    else if (ga_types[from].compute != ga_types[to].compute)
        step = unary(builder, conversions[ga_types[to].compute], from, step);
    return ga_add_rounding(builder, to, step);
}

static int number(ga_builder *builder, af_dtype type, double value) {
    return ga_add_value(builder, type, ga_value_from(ga_types[type].compute, value, 0));
}

static int with_number(ga_builder *builder, ga_op op, af_dtype type, int step, double value) {
    return apply(builder, op, type, step, number(builder, type, value), GA_NONE);
}

// The bits for one element, as u32 or u64. Above a narrow piece lie other pieces.
static int bits(ga_builder *builder, af_dtype type, const ga_access *access, ga_slot slot) {
    size_t size = ga_size(type);
    ga_step step = step_of(GA_DO_DRAW,
                           size == 1   ? u8
                           : size == 2 ? u16
                           : size == 4 ? u32
                                       : u64,
                           GA_NONE, GA_NONE);
    step.op = slot;
    step.gives = size == 8 ? u64 : u32;
    return ga_shares_draw(&step) ? add_sharing_draw(builder, step) : add_with_access(builder, step, access);
}

// A number in (0, 1]. Scaling by a power of two is exact, so the sum rounds as a fused multiply-add would.
static int fraction(ga_builder *builder, af_dtype type, const ga_access *access, ga_slot slot) {
    int step = bits(builder, type, access, slot), width = 8 * (int)ga_size(type);
    if (type == f16)
        step = with_number(builder, ga_op_min, u32, with_number(builder, ga_op_bit_and, u32, step, 65535),
                           65504);
    if (type == f64) {
        int high = with_number(builder, ga_op_shift_left, u64, step, 32);
        step = apply(builder, ga_op_bit_or, u64, high, with_number(builder, ga_op_shift_right, u64, step, 32),
                     GA_NONE);
    }
    step = with_number(builder, ga_op_mul, type, ga_add_cast(builder, type == f64 ? u64 : u32, type, step),
                       ldexp(1, -width));
    return ga_add_rounding(builder, type, with_number(builder, ga_op_add, type, step, ldexp(1, -width - 1)));
}

// Box and Muller's transform.
static int normal(ga_builder *builder, af_dtype type, const ga_access *access) {
    int logarithm = unary(builder, ga_op_log, type, fraction(builder, type, access, GA_ODD_SLOT));
    int radius = unary(builder, ga_op_sqrt, type, with_number(builder, ga_op_mul, type, logarithm, -2));
    int turns = fraction(builder, type, access, GA_EVEN_SLOT);
    // An odd element has the cosine, which is the sine of a quarter of a turn more.
    int odd = ga_add_cast(builder, ga_size(type) == 8 ? u64 : u32, type,
                          bits(builder, type, access, GA_SLOT_PARITY));
    turns = apply(builder, ga_op_add, type, turns, with_number(builder, ga_op_mul, type, odd, 0.25), GA_NONE);
    return ga_add_op(builder, ga_op_mul, type, radius, unary(builder, ga_op_sin_turns, type, turns), GA_NONE);
}

int ga_add_random(ga_builder *builder, af_dtype type, const ga_access *access) {
    if (ga_is_complex(type)) {
        ga_access part = *access;
        int re = ga_add_random(builder, ga_types[type].part, &part);
        part.base++;
        return apply(builder, ga_op_complex, ga_types[type].part, re,
                     ga_add_random(builder, ga_types[type].part, &part), GA_NONE);
    }
    if (ga_is_floating(type) && access->draw.normal) return normal(builder, type, access);
    if (ga_is_floating(type)) {
        int one = number(builder, type, 1);
        return ga_add_op(builder, ga_op_sub, type, one, fraction(builder, type, access, GA_OWN_SLOT),
                         GA_NONE);
    }
    int step = bits(builder, type, access, GA_OWN_SLOT);
    if (type == b8) step = with_number(builder, ga_op_bit_and, u32, step, 1);
    return ga_add_cast(builder, ga_size(type) == 8 ? u64 : u32, type, step);
}

// The counted loop.

int ga_add_carried(ga_builder *builder, af_dtype type, int start) {
    uint32_t axes = 0;
    for (int i = 0; i < builder->nest.loops[0].count; i++) axes |= 1U << builder->nest.loops[0].axes[i];
    return ga_add_step(builder, step_of(GA_DO_CARRY, ga_types[type].compute, start, GA_NONE), axes);
}

void ga_start_repeating(ga_builder *builder, int rounds) {
    builder->nest.repeats = rounds;
    ga_add_step(builder, step_of(GA_DO_REPEAT, u32, GA_NONE, GA_NONE), 0);
}

int ga_apart_from_carried(ga_builder *builder, int step) {
    const ga_step *own = &builder->added[step].step;
    if (own->action != GA_DO_CARRY) return step;
    return apply(builder, ga_op_select, own->gives, number(builder, s32, 1), step, step);
}

void ga_add_next(ga_builder *builder, int carried, int value) {
    ga_step step = step_of(GA_DO_NEXT, builder->added[carried].step.gives, value, GA_NONE);
    step.in[1] = (short)carried;
    ga_add_step(builder, step, 0);
}

void ga_end_repeating(ga_builder *builder) {
    ga_add_step(builder, step_of(GA_DO_AGAIN, u32, GA_NONE, GA_NONE), 0);
}
