// Compiles the generated CUDA for every operation, type and kind of nest, with no GPU.
#include <stdlib.h>

#include "codegen/grid.h"
#include "codegen/handwritten.h"
#include "core/boundary.h"
#include "exec/eval.h"
#include "graph/gather.h"
#include "graph/opaque.h"
#include "graph/updates.h"
#include "ops/custom/custom.h"
#include "ops/data/index.h"
#include "ops/data/layout.h"
#include "ops/reduce/statistics.h"
#include "support/c_test.h"
#include "support/kernels.h"
#include "support/planning.h"

#ifdef GA_WITH_CUDA
#include "support/offline.h"

enum { ROWS = 24, COLUMNS = 20 };

static void begin(void) {
    ga_begin("generated");
    ga_choose_backend(AF_BACKEND_CPU);
}

static ga_array *stored(af_dtype type, ga_shape shape) { return ga_eval(ga_new(type, shape)); }
static ga_array *input(af_dtype type) { return stored(type, GA_SHAPE(ROWS, COLUMNS)); }

// Frees the source.
static size_t bytes_from(ga_text *source) {
    size_t bytes = test_cubin_bytes(source->data);
    free(source->data);
    return bytes;
}

static size_t compiled_bytes(const ga_nest *nests, int count) {
    ga_text source = {0};
    ga_nest_source(&source, &ga_cuda_offline_device, nests, count);
    return bytes_from(&source);
}

// A custom step's kernel is one of them.
static void bind_values(ga_nest *nest, const ga_snapshot *s) {
    for (int i = 0; i < nest->value_count; i++)
        if (nest->value_sources[i] != GA_NONE)
            nest->values[i] = s->states.at[nest->value_sources[i]].node->value;
}

// Of the kernels that compile_such() has compiled last.
static int most_nests;

// Plans the values, compiles their kernels and ends the call. One nest must be as `expected`, unless that is
// null. False if the test should stop.
static bool compile_such(int count, ga_array *const *values, const char *what,
                         bool (*expected)(const ga_nest *)) {
    static ga_nest nests[GA_MAX_NESTS];
    ga_array *pending[GA_MAX_OUTPUTS];
    for (int i = 0; i < count; i++) pending[i] = ga_is_pending(values[i]) ? values[i] : ga_copy(values[i]);
    test_plan plan;
    size_t bytes = 0;
    bool found = !expected;
    most_nests = 0;
    test_plan_values(&plan, &ga_cuda_offline_device, count, pending);
    for (int first = 0, end = 0; !ga_failed() && first < plan.schedule->commands.count; first = end) {
        end = ga_launch_end(plan.schedule, first);
        for (int i = first; i < end; i++) {
            nests[i - first] = plan.schedule->commands.at[i].nest;
            bind_values(&nests[i - first], &plan.flush.snapshot);
            found = found || expected(&nests[i - first]);
        }
        bytes += compiled_bytes(nests, end - first);
        most_nests = (int)ga_max(most_nests, end - first);
    }
    CHECK_THAT(found || ga_failed(), "no kernel has %s", what);
    test_drop_plan(&plan);
    af_err error = ga_end();
    if (error == AF_ERR_LOAD_LIB) {
        test_skip(ga_last_error());
        return false;
    }
    return CHECK_THAT(!error && bytes, "%s: %s", what, ga_last_error());
}

static bool compile(int count, ga_array *const *values, const char *what) {
    return compile_such(count, values, what, NULL);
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
            values[i] = ga_random(type, GA_SHAPE(ROWS), (ga_draw){.threefry = (type + i) % 2, .normal = i});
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

// The first output of a user's kernel on x. Its item is compiled too.
static ga_array *by_user(const char *parameters, const char *body, ga_array *x) {
    ga_user_kernel *kernel = ga_user_kernel_new("mine", parameters, body);
    ga_array *out[2] = {ga_none()};
    if (kernel)
        ga_run_user_kernel(kernel, out, (ga_kernel_argument[]){{.array = x}, {.type = s64, .number.s64 = 3}});
    if (ga_failed()) return x;
    const ga_custom *custom = out[0]->kind == GA_CUSTOM ? out[0]->custom : out[0]->opaque->kept;
    ga_text source = {0};
    ga_item_source(&source, &ga_cuda_offline_device, &custom->item, f32);
    bytes_from(&source);
    return out[0];
}

TEST(Nvrtc, CompilesUsersKernels) {
    begin();
    ga_array *values[3];
    for (int i = 0; i < 2; i++)
        values[i] =
            ga_reduce(ga_op_add, by_user(EVERY_FUNCTION_PARAMETERS, EVERY_FUNCTION, input(i ? f64 : f32)), 1);
    values[2] = by_user("in T x, u8 k, out c32 z, out T y", "z.im = k, y = x;", input(s16));
    by_user("in T x[m, n], T k, out T y[n, m], each i < m, each j < n", "y(j, i) = min(k, x(i, j));",
            input(f32));
    compile(3, values, "users' kernels");
}

// Kinds of nest: a function that builds one, and another that recognises it.

static bool any_step(const ga_nest *nest, ga_action action) {
    for (int i = 0; i < nest->step_count; i++)
        if (nest->steps[i].action == action) return true;
    return false;
}

static ga_array *padding(ga_array *x) {
    return ga_binary(ga_op_add, ga_pad(x, GA_SHAPE(40, 40), GA_STEPS(3, 5), GA_MIRROR),
                     ga_pad(x, GA_SHAPE(40, 40), GA_STEPS(3, 5), GA_STRAIGHT));
}

static ga_array *gather(ga_array *x) {
    return ga_binary(ga_op_add, ga_shift(x, GA_STEPS(3, 5)), ga_gather(x, input(s64)));
}
static bool gathers(const ga_nest *nest) { return any_step(nest, GA_DO_GATHER); }

static ga_array *checked(ga_array *x, ga_array *positions) {
    ga_keys keys = ga_whole_keys(x->shape);
    keys.of[0] = (ga_key){.array = positions, .length = positions->count};
    return ga_index(x, &keys);
}
static ga_array *narrow_check(ga_array *x) { return checked(x, stored(s32, GA_SHAPE(ROWS))); }
static ga_array *wide_check(ga_array *x) { return checked(x, stored(u64, GA_SHAPE(ROWS))); }
static ga_array *lone_check(ga_array *x) { return checked(x, stored(s32, GA_SHAPE(1))); }
static bool checks(const ga_nest *nest) { return any_step(nest, GA_DO_CHECK); }

static ga_array *tiles(ga_array *x) { return ga_swap_axes(ga_eval(ga_cast(x, u8)), 0, 1); }

static ga_array *rows(ga_array *x) { return ga_binary(ga_op_div, x, ga_reduce(ga_op_add, x, 1)); }
static bool is_row(const ga_nest *nest) { return nest->row && nest->top_loops == 2; }

static ga_array *columns(ga_array *x) { return ga_binary(ga_op_div, x, ga_reduce(ga_op_add, x, 2)); }
static bool is_column(const ga_nest *nest) { return !nest->row && nest->top_loops == 2; }

static ga_array *nested(ga_array *x) { return ga_reduce(ga_op_max, ga_reduce(ga_op_add, x, 1), 2); }

static ga_array *wide(ga_array *x) {
    return ga_reduce(ga_op_add, ga_cast(ga_range(GA_SHAPE(1 << 20, 1 << 20), 1), x->type), GA_ALL_AXES);
}

// As if an inner loop had computed it before.
static ga_array *in_order(ga_array *x) {
    ga_array *sum = ga_reduce(ga_op_add, x, 1);
    sum->in_order = true;
    return sum;
}
static bool is_in_order(const ga_nest *nest) { return nest->in_order; }

// Every axis wraps, so none merges with the next, and each term has its longest text.
static ga_array *eight_axes(ga_array *x) {
    ga_array *all = stored(x->type, GA_SHAPE(3, 3, 3, 3, 3, 3, 3, 3));
    return ga_shift(ga_swap_axes(all, 0, GA_RANK - 1), GA_STEPS(1, 1, 1, 1, 1, 1, 1, 1));
}
static ga_array *eight_reduced(ga_array *x) { return ga_reduce(ga_op_add, eight_axes(x), GA_ALL_AXES); }
static bool has_eight_axes(const ga_nest *nest) {
    for (int a = 0; a < nest->access_count; a++)
        if (nest->accesses[a].count == GA_RANK) return true;
    return false;
}

static ga_array *long_lines(af_dtype type) { return stored(type, GA_SHAPE(1000, 1100)); }
static ga_class class_of(const ga_nest *nest) {
    ga_grid grid;
    ga_classify(&grid, nest, &ga_cuda_offline_device);
    return grid.class;
}

static ga_array *variances(ga_array *x) { return ga_variance(long_lines(x->type), NULL, 1, false); }
static ga_array *shrunk_sums(ga_array *x) { return ga_mean(long_lines(ga_promote(x->type, f64)), NULL, 1); }
static bool holds_one_pass(const ga_nest *nest) { return nest->top_loops == 1 && class_of(nest).held; }

static ga_array *wide_sums(ga_array *x) { return ga_reduce(ga_op_add, ga_cast(long_lines(x->type), f64), 2); }
static bool has_four_lanes(const ga_nest *nest) { return class_of(nest).lanes == 4; }

TEST(Nvrtc, CompilesEveryKindOfNest) {
    static const struct {
        const char *name;
        ga_array *(*build)(ga_array *x);
        bool (*expected)(const ga_nest *nest);
    } kinds[] = {{"padding", padding, NULL},
                 {"a gather", gather, gathers},
                 {"a narrow check", narrow_check, checks},
                 {"a wide check", wide_check, checks},
                 {"a check with no lanes", lone_check, checks},
                 {"tiles", tiles, NULL},
                 {"rows", rows, is_row},
                 {"columns", columns, is_column},
                 {"an inner loop", nested, ga_has_inner_loops},
                 {"wide places", wide, NULL},
                 {"rounds in order", in_order, is_in_order},
                 {"a held pass", variances, holds_one_pass},
                 {"shrunk sums", shrunk_sums, holds_one_pass},
                 {"sums wider than their terms", wide_sums, has_four_lanes},
                 {"eight axes", eight_axes, has_eight_axes},
                 {"eight reduced axes", eight_reduced, has_eight_axes}};
    for (int k = 0; k < GA_LENGTH(kinds); k++) {
        begin();
        if (!compile_such(1, (ga_array *[]){kinds[k].build(input(f32))}, kinds[k].name, kinds[k].expected))
            return;
    }
}

static bool stores_in_both_loops(const ga_nest *nest) {
    bool stores[2] = {false, false};
    for (int i = 0, depth = 0; i < nest->step_count; i++) {
        depth += (nest->steps[i].action == GA_DO_OPEN) - (nest->steps[i].action == GA_DO_CLOSE);
        stores[depth > 0] |= nest->steps[i].action == GA_DO_STORE;
    }
    return nest->row && stores[0] && stores[1];
}

// The larger holds its rows in registers.
TEST(Nvrtc, CompilesRowsThatAlsoStoreTheirReduction) {
    for (dim_t length = 64; length <= 1024; length *= 16) {
        begin();
        ga_array *x = stored(f32, GA_SHAPE(length, length)), *sums = ga_reduce(ga_op_add, x, 1);
        // The sums may be read later, and must have the values that the quotients used.
        if (!compile_such(1, (ga_array *[]){ga_binary(ga_op_div, x, sums)}, "stores in both loops",
                          stores_in_both_loops))
            return;
    }
}

// The call holds every array that it has built, which would keep them from fusing as a program's do.
static bool compile_alone(size_t mark, int count, ga_array *const *values, const char *what,
                          bool (*expected)(const ga_nest *)) {
    ga_scope_end_many(mark, count, (void *const *)values);
    return compile_such(count, values, what, expected);
}

// The nests differ in their types, their lanes and the way that their threads are laid out.
TEST(Nvrtc, CompilesSeveralNestsAsOneKernel) {
    begin();
    size_t mark = ga_scope();
    ga_array *values[] = {
        ga_swap_axes(stored(u8, GA_SHAPE(64, 48)), 0, 1), ga_unary(ga_op_sqrt, stored(f16, GA_SHAPE(ROWS))),
        ga_random(f32, GA_SHAPE(4096), (ga_draw){.normal = true}), narrow_check(input(c64))};
    if (compile_alone(mark, GA_LENGTH(values), values, "several nests", checks))
        CHECK_THAT(most_nests == GA_LENGTH(values), "%d nests", most_nests);
}

static bool shifts_stores(const ga_nest *nest) {
    for (const ga_step *step = nest->steps; step < nest->steps + nest->step_count; step++)
        if (step->action == GA_DO_STORE && nest->accesses[step->item].terms[0].boundary) return true;
    return false;
}

TEST(Nvrtc, CompilesShiftedStores) {
    begin();
    size_t mark = ga_scope();
    ga_array *a = input(f32), *b = input(f32), *shared = ga_binary(ga_op_mul, a, b);
    ga_array *values[] = {ga_shift(ga_binary(ga_op_add, a, shared), GA_STEPS(1, 0)),
                          ga_shift(ga_binary(ga_op_add, b, shared), GA_STEPS(-1, 1))};
    compile_alone(mark, GA_LENGTH(values), values, "shifted stores", shifts_stores);
}

static bool repeats(const ga_nest *nest) { return nest->repeats; }

TEST(Nvrtc, CompilesACountedLoop) {
    begin();
    size_t mark = ga_scope();
    ga_array *x = input(f32), *count = input(u8);
    for (unsigned round = 0; round < 16; round++) {
        x = ga_binary(ga_op_add, x, ga_random(f32, x->shape, (ga_draw){.counter = round, .normal = true}));
        count = ga_binary(ga_op_add, count, ga_cast(x, u8));
    }
    compile_alone(mark, 2, (ga_array *[]){x, count}, "a counted loop", repeats);
}

static bool scatters(const ga_nest *nest) { return ga_scatters(&nest->steps[nest->step_count - 1]); }

// Those of one type share a kernel. Only setting takes the narrow and the complex types.
TEST(Nvrtc, CompilesEveryScatter) {
    static const int ops[] = {GA_REPLACE, ga_op_add, ga_op_min, ga_op_max};
    for (af_dtype type = 0; type < GA_TYPES; type++) {
        begin();
        size_t mark = ga_scope();
        ga_array *values[GA_LENGTH(ops)];
        int count = ga_can_combine(ga_op_max, type) ? GA_LENGTH(ops) : 1;
        for (int i = 0; i < count; i++)
            values[i] = ga_scatter(ops[i], input(type), input(i % 2 ? s32 : s64), input(f32));
        if (!compile_alone(mark, count, values, ga_types[type].name, scatters)) return;
    }
}

#else
TEST(Nvrtc, CompilesGeneratedKernels) { SKIP("the library was built without CUDA"); }
#endif
