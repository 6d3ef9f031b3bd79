// Compiles the generated CUDA for every operation, type and kind of plan, with no GPU.
#include <stdlib.h>

#include "core/gate.h"
#include "jit/draft.h"
#include "jit/graph.h"
#include "jit/grid.h"
#include "ops/data/layout.h"
#include "support/c_test.h"

#ifdef GA_WITH_CUDA
#include "backend/cuda/cuda.h"

enum { ROWS = 24, COLUMNS = 20 };

static void begin(void) {
    ga_begin("generated");
    ga_choose_backend(AF_BACKEND_CPU);
}

static ga_array *input(af_dtype type) { return ga_new(type, GA_DIMS(ROWS, COLUMNS, 1, 1)); }

// Plans one kernel for the values, compiles it and ends the call. False if the test should stop.
static bool compile(int count, ga_array *const *values, const char *what) {
    ga_array *targets[GA_MAX_OUTPUTS];
    for (int i = 0; i < count; i++) targets[i] = ga_new(values[i]->type, values[0]->dims);
    ga_draft *draft = ga_temp(sizeof *draft);
    ga_text source = {0};
    size_t bytes = 0;
    if (!ga_failed() &&
        CHECK_THAT(!ga_lower(draft, count, values, targets) && !draft->full, "%s was cut", what)) {
        ga_schedule(draft);
        ga_plan_source(&source, &ga_cuda_offline_device, &draft->plan);
    }
    if (source.data && ga_vendor_enter()) {
        free(ga_cuda_backend.compile(&ga_cuda_offline_device, NULL, source.data, &bytes));
        ga_vendor_leave();
    }
    free(source.data);
    af_err error = ga_end();
    if (error == AF_ERR_LOAD_LIB) {
        test_skip(ga_last_error());
        return false;
    }
    return CHECK_THAT(!error && bytes, "%s: %s", what, ga_last_error());
}

static ga_array *applied(ga_op op, ga_array *a, ga_array *b) {
    int operands = ga_ops[op].operands;
    return operands == 1 ? ga_unary(op, a) : operands == 2 ? ga_binary(op, a, b) : ga_select(a, a, b);
}

TEST(Nvrtc, CompilesEveryOperation) {
    for (af_dtype type = 0; type < GA_TYPES; type++)
        for (ga_op op = 0; op < GA_OPS && type == ga_types[type].compute;) {
            begin();
            ga_array *a = input(type), *b = input(type), *values[GA_MAX_OUTPUTS] = {a};
            int count = 1;
            for (; op < GA_OPS && count < GA_MAX_OUTPUTS; op++)
                if (ga_op_takes(op, type)) values[count++] = applied(op, a, b);
            if (!compile(count, values, ga_types[type].name)) return;
        }
}

TEST(Nvrtc, CompilesEveryCast) {
    for (af_dtype from = 0; from < GA_TYPES; from++) {
        begin();
        ga_array *x = input(from), *values[GA_TYPES];
        for (af_dtype to = 0; to < GA_TYPES; to++) values[to] = ga_cast(x, to);
        if (!compile(GA_TYPES, values, ga_types[from].name)) return;
    }
}

TEST(Nvrtc, CompilesEveryDraw) {
    for (af_dtype type = 0; type < GA_TYPES; type++) {
        begin();
        ga_array *values[2];
        for (int i = 0; i < 2; i++)
            values[i] = ga_random(type, GA_COLUMN(ROWS), (ga_draw){.threefry = (type + i) % 2, .normal = i});
        if (!compile(2, values, ga_types[type].name)) return;
    }
}

TEST(Nvrtc, CompilesEveryReductionAlongEitherAxis) {
    static const ga_op ops[] = {ga_op_add, ga_op_mul, ga_op_min, ga_op_max};
    for (af_dtype type = 0; type < GA_TYPES; type++)
        for (unsigned axes = 1; axes <= 2 && (type == ga_types[type].compute || type == f16); axes++) {
            begin();
            ga_array *x = input(type), *values[8];
            for (int i = 0; i < 4; i++) values[i] = ga_reduce(ops[i], x, axes);
            values[4] = ga_reduce_indexed(ga_op_min, x, axes, &values[5]);
            values[6] = ga_reduce_indexed(ga_op_max, x, axes, &values[7]);
            if (!compile(8, values, ga_types[type].name)) return;
        }
}

static ga_array *shaped(int kind) {
    ga_array *x = input(f32);
    const dim_t larger[GA_RANK] = {40, 40, 1, 1}, before[GA_RANK] = {3, 5, 0, 0};
    switch (kind) {
    case 0:
        return ga_binary(ga_op_add, ga_pad(x, larger, before, GA_MIRROR),
                         ga_pad(x, larger, before, GA_STRAIGHT));
    case 1: return ga_binary(ga_op_add, ga_shift(x, before), ga_gather(x, input(s64)));
    case 2: return ga_swap_axes(ga_new(u8, GA_DIMS(5, 6, 7, 1)), 0, 2);
    case 3: return ga_binary(ga_op_div, x, ga_reduce(ga_op_add, x, 1));
    case 4: return ga_binary(ga_op_div, x, ga_reduce(ga_op_add, x, 2));
    case 5: return ga_reduce(ga_op_max, ga_reduce(ga_op_add, x, 1), 2);
    default: return ga_reduce(ga_op_add, ga_range(GA_DIMS(1 << 20, 1 << 20, 1, 1), 1), GA_ALL_AXES);
    }
}

TEST(Nvrtc, CompilesEveryKindOfPlan) {
    static const char *const names[] = {"padding", "gather", "tiles", "rows", "columns", "nested", "wide"};
    for (int kind = 0; kind < GA_LENGTH(names); kind++) {
        begin();
        if (!compile(1, (ga_array *[]){shaped(kind)}, names[kind])) return;
    }
}

#else
TEST(Nvrtc, CompilesGeneratedKernels) { SKIP("the library was built without CUDA"); }
#endif
