// Each instruction set that the processor has, against the baseline or plain loops. The API only reaches the
// best.
#include <float.h>
#include <math.h>
#include <string.h>

#include "backend/cpu/loops.h"
#include "graph/graph.h"
#include "support/c_test.h"

enum { LANES = 4096, GROUPS = 40, MIDDLE = LANES / 2 };

typedef struct {
    ga_value values[LANES];
    uint32_t places[LANES];
} block;

static block in[3], expected, actual;
static const ga_loops *baseline, *other;

static uint64_t random_bits(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return (state ^ state >> 32) * 0x9e3779b97f4a7c15;
}

static double random_real(bool special) {
    static const double specials[] = {0,    -0.0,  1,      -1,     2,        0.5,       2.5, 65520,
                                      1e-7, 1e-40, 0x1p31, 0x1p63, INFINITY, -INFINITY, NAN};
    uint64_t bits = random_bits();
    return special && bits >> 62 == 0 ? specials[(bits >> 32) % GA_LENGTH(specials)]
                                      : (double)(bits >> 11) * 0x1p-51 - 2;
}

static void randomise(block *b, af_dtype type, bool special) {
    af_dtype part = ga_types[type].part;
    for (int i = 0; i < LANES * (int)(ga_size(type) / ga_size(part)); i++) {
        ga_value value = {.u64 = random_bits() >> (i % 2 ? 0 : 59)};
        if (part == f32 || part == f64) value = ga_value_from(part, random_real(special), 0);
        memcpy((char *)b->values + i * ga_size(part), &value, ga_size(part));
    }
    for (int i = 0; i < LANES; i++) b->places[i] = (uint32_t)(random_bits() >> 40);
}

// To the bit, but for the payload of a NaN, or within some units in the last place of the magnitude.
static bool agree(af_dtype type, int count, double units) {
    for (size_t i = 0, size = ga_size(type); i < count * size; i += size) {
        const char *a = (char *)expected.values + i, *b = (char *)actual.values + i;
        if (!memcmp(a, b, size)) continue;
        if (!ga_is_floating(type)) return false;
        double x[2], y[2];
        ga_value_parts(type, ga_value_load(type, a), x);
        ga_value_parts(type, ga_value_load(type, b), y);
        bool single = ga_types[type].part == f32;
        double bound = units * fmax(hypot(x[0], x[1]) * (single ? FLT_EPSILON : DBL_EPSILON), FLT_TRUE_MIN);
        for (int k = 0; k < 2; k++) {
            bool same = (isnan(x[k]) && isnan(y[k])) || (x[k] == y[k] && signbit(x[k]) == signbit(y[k]));
            if (!same && !(fabs(x[k] - y[k]) < bound)) return false;
        }
    }
    return true;
}

static void for_each_set(void (*compare)(af_dtype type)) {
    baseline = ga_cpu_loop_set(0);
    if (!ga_cpu_loop_set(1)) SKIP("this build, on this processor, has only the baseline loops");
    for (int level = 1; (other = ga_cpu_loop_set(level)); level++)
        for (af_dtype type = 0; type < GA_TYPES; type++) compare(type);
}

static void compare_operations(af_dtype type) {
    if (type != ga_types[type].compute) return;
    for (int k = 0; k < 3; k++) randomise(&in[k], type, true);
    for (int i = 0; i < LANES; i++) in[0].places[i] &= 1;
    for (ga_op op = 0; op < GA_OPS; op++) {
        if (!ga_op_takes(op, type)) continue;
        const void *first = op == ga_op_select ? (void *)in[0].places : in[0].values;
        for (unsigned uniform = 0; uniform < (1U << ga_ops[op].operands) - 1; uniform++) {
            baseline->ops[type][op](expected.values, first, in[1].values, in[2].values, GROUPS, uniform);
            other->ops[type][op](actual.values, first, in[1].values, in[2].values, GROUPS, uniform);
            // glibc promises 4 units for each vector function.
            CHECK_THAT(agree(ga_types[ga_op_result(op, type)].compute, GROUPS * GA_GROUP_LANES,
                             ga_ops[op].costly ? 8 : 0),
                       "%s of %s with %s", ga_ops[op].name, ga_types[type].name, other->name);
        }
    }
}

static void compare_reduction(af_dtype type, ga_op op, bool search, int width) {
    enum { HEIGHT = 37 };
    int height = (int)ga_min(HEIGHT, LANES / width);
    ga_value identity = ga_identity(op, type);
    expected = actual = in[1];
    for (int k = 0; k < 2; k++) {
        const ga_reduction_loops *loops = (k ? other : baseline)->reductions[type];
        block *out = k ? &actual : &expected;
        ga_found kept = {out->values, search ? out->places : NULL}, offered = {in[0].values, in[0].places};
        loops->fold(op, kept, offered, width, height, &identity);
        if (search) loops->search(op, kept, (ga_found){in[2].values, in[2].places}, GROUPS, width % 2);
    }
    CHECK_THAT(agree(type, LANES, 0) && !memcmp(expected.places, actual.places, sizeof actual.places),
               "%s of rows of %d %s with %s", ga_ops[op].name, width, ga_types[type].name, other->name);
}

static void compare_reductions(af_dtype type) {
    static const ga_op ops[] = {ga_op_add, ga_op_mul, ga_op_min, ga_op_max, ga_op_min, ga_op_max};
    static const int widths[] = {1, 7, 16, 33, 128, 1001};
    for (int o = 0; o < GA_LENGTH(ops) && type == ga_types[type].compute; o++) {
        for (int k = 0; k < 3; k++) randomise(&in[k], type, o >= 2);
        for (int w = 0; w < GA_LENGTH(widths); w++) compare_reduction(type, ops[o], o >= 4, widths[w]);
    }
}

// The baseline moves one element at a time for `expected`.
static bool moves_agree(af_dtype type, ga_patch patch, bool loads) {
    const ga_memory_loops *plain = baseline->memory[type];
    af_dtype compute = ga_types[type].compute;
    int count = patch.count[0] * patch.count[1];
    expected = actual = in[0];
    for (int i = 0; i < count; i++) {
        dim_t place = patch.first + i % patch.pitch * patch.stride[0] + i / patch.pitch * patch.stride[1];
        ga_patch one = {place, {1, 1}, {1, 1}, 1};
        if (loads)
            plain->load((char *)expected.values + i * ga_size(compute), in[0].values, &one);
        else
            plain->store(expected.values, (char *)in[1].values + i * ga_size(compute), &one);
    }
    if (loads)
        other->memory[type]->load(actual.values, in[0].values, &patch);
    else
        other->memory[type]->store(actual.values, in[1].values, &patch);
    return loads ? agree(compute, count, 0) : agree(type, LANES, 0);
}

static void compare_moves(af_dtype type) {
    static const int counts[][2] = {{41, 1}, {1, 41}, {2, 35}, {3, 11},  {35, 2},
                                    {35, 3}, {5, 7},  {8, 8},  {13, 37}, {41, 11}};
    randomise(&in[0], type, true);
    randomise(&in[1], ga_types[type].compute, true);
    for (int c = 0; c < GA_LENGTH(counts); c++) {
        int width = counts[c][0], height = counts[c][1];
        // The last two read an element several times, so they cannot store.
        const dim_t strides[][2] = {{1, width},       {1, width + 9},  {-1, width + 4}, {2, 2L * width},
                                    {3, -3L * width}, {4, 4L * width}, {height, 1},     {height + 2, 1},
                                    {-height, 1},     {0, 1},          {1, 0}};
        for (int s = 0; s < GA_LENGTH(strides); s++) {
            ga_patch patch = {MIDDLE, {strides[s][0], strides[s][1]}, {width, height}, width};
            for (int loads = s >= GA_LENGTH(strides) - 2; loads < 2; loads++)
                CHECK_THAT(moves_agree(type, patch, loads), "%s of %s with %s: strides %d, counts %d",
                           loads ? "load" : "store", ga_types[type].name, other->name, s, c);
        }
    }
}

// Every 1,021st float, and the edges of overflow and underflow.
static void check_exponentials(af_dtype type) {
    static const float edges[] = {0,       -0.0F,   88.72283F, 88.72284F, -87.3366F,
                                  -103.9F, -104.1F, INFINITY,  -INFINITY};
    float *x = (float *)in[0].values, *y = (float *)actual.values;
    for (uint64_t bits = 0; type == f32 && bits >> 32 == 0;) {
        for (int i = 0; i < LANES; i++, bits += 1021) memcpy(&x[i], &(uint32_t){(uint32_t)bits}, sizeof *x);
        memcpy(x, edges, sizeof edges);
        other->ops[f32][ga_op_exp](y, x, NULL, NULL, LANES / GA_GROUP_LANES, 0);
        for (int i = 0; i < LANES; i++) {
            float nearest = (float)exp((double)x[i]);
            bool near = isfinite(nearest)
                            ? y[i] >= nextafterf(nearest, 0) && y[i] <= nextafterf(nearest, FLT_MAX)
                            : y[i] == nearest || (isnan(y[i]) && isnan(nearest));
            CHECK_THAT(near, "exp(%a) with %s is %a, not %a", x[i], other->name, y[i], nearest);
        }
    }
}

static void compare_draws(af_dtype type) {
    enum { COUNT = 1500 };
    if (ga_types[type].family != GA_UNSIGNED) return;
    // Counters that carry into the second word, and the third, within a page.
    static const uint64_t counters[] = {5, UINT32_MAX - 100, UINT64_MAX - 100};
    for (int i = 0; i < 2 * GA_LENGTH(counters); i++)
        for (int slot = GA_OWN_SLOT; slot <= GA_SLOT_PARITY; slot++)
            for (dim_t stride = 1; stride <= 3; stride++) {
                ga_draw draw = {.seed = random_bits(), .counter = counters[i / 2], .threefry = i % 2};
                ga_step step = {.op = slot, .type = type};
                baseline->sources->draw(expected.values, &step, &draw, 3, stride, COUNT);
                other->sources->draw(actual.values, &step, &draw, 3, stride, COUNT);
                CHECK_THAT(agree(type == u64 ? u64 : u32, COUNT, 0),
                           "draw %d of %s with %s: slot %d, stride %lld", i, ga_types[type].name, other->name,
                           slot, stride);
            }
}

TEST(Loops, OperationsAgreeWithTheBaseline) { for_each_set(compare_operations); }
TEST(Loops, ReductionsAgreeWithTheBaseline) { for_each_set(compare_reductions); }
TEST(Loops, ExpIsAtMostOneFloatFromTheNearest) { for_each_set(check_exponentials); }
TEST(Loops, DrawsAgreeWithTheBaseline) { for_each_set(compare_draws); }

TEST(Loops, MovesAgreeWithPlainLoops) {
    baseline = ga_cpu_loop_set(0);
    for (int level = 0; (other = ga_cpu_loop_set(level)); level++)
        for (af_dtype type = 0; type < GA_TYPES; type++) compare_moves(type);
}
