// Attention and its gradients against plain loops in f64, on the default backend.
#include <gpuarray.h>
#include <math.h>
#include <stdlib.h>

#include "api/expression.h"
#include "ops/network/attention.h"
#include "ops/network/passes.h"
#include "support/c_test.h"

enum { OUT, LOG_SUMS, TO_Q, TO_K, TO_V, RESULTS };
enum { UNMASKED = -1 };

typedef struct {
    af_dtype type;
    dim_t features, value_features, queries, keys, heads, key_heads, batch, key_batch;
    bool causal;
    int mask;      // its type, or UNMASKED
    int mask_axes; // a bit for each along which it is not broadcast
    int margin;    // the inputs are views, which start this far into longer axes
    double spread; // of the keys, which grow to this size
    bool gradients;
} example;

// An array and its values.
typedef struct {
    af_array array;
    dim_t dims[AF_MAX_DIMS], count;
    double *at;
} tensor;

static double *element(const tensor *x, dim_t i, dim_t j, dim_t k, dim_t l) {
    const dim_t *n = x->dims;
    return x->at + i % n[0] + n[0] * (j % n[1] + n[1] * (k % n[2] + n[2] * (l % n[3])));
}

static tensor zeros(dim_t a, dim_t b, dim_t c, dim_t d) {
    return (tensor){NULL, {a, b, c, d}, a * b * c * d, calloc(a * b * c * d, sizeof(double))};
}

static uint64_t state;

static double uniform(void) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (double)(state >> 11) * 0x1p-52 - 1;
}

// Conversions are done on the host, since each kernel takes PoCL half a second.
static void put(af_dtype type, void *elements, dim_t i, double x) {
    if (type == f64) ((double *)elements)[i] = x;
    if (type == f32) ((float *)elements)[i] = (float)x;
    if (type == f16) ((ga_f16 *)elements)[i] = ga_float_to_half((float)x);
    if (type == afx_bf16) ((ga_bf16 *)elements)[i] = ga_float_to_bfloat((float)x);
    if (type == b8) ((char *)elements)[i] = (char)x;
}

static double get(af_dtype type, const void *elements, dim_t i) {
    double parts[2];
    ga_value_parts(type, ga_value_load(type, (const char *)elements + i * ga_size(type)), parts);
    return parts[0];
}

// Rounds the values to the type, and puts them amid NaNs.
static void upload(tensor *x, af_dtype type, dim_t margin) {
    dim_t rows = x->dims[0] + margin, columns = x->dims[1] + margin, planes = x->dims[2] * x->dims[3];
    void *elements = malloc(rows * columns * planes * ga_size(type));
    double *next = x->at;
    for (dim_t i = 0; i < rows * columns * planes; i++) {
        bool inside = i % rows >= margin && i / rows % columns < x->dims[1];
        put(type, elements, i, inside ? *next : NAN);
        if (inside) *next++ = get(type, elements, i);
    }
    x->array = afx_index(afx_create_array(elements, afx_dims(rows, columns, x->dims[2], x->dims[3]), type),
                         afx_seqs(af_make_seq((double)margin, -1, 1),
                                  af_make_seq(0, (double)x->dims[1] - 1, 1), af_span, af_span));
    free(elements);
}

// Later tokens are larger, so that a running maximum keeps rising.
static tensor drawn(const example *e, tensor x, double spread) {
    for (dim_t i = 0; i < x.count; i++)
        x.at[i] = uniform() * (1 + (spread - 1) * (double)(i / x.dims[0] % x.dims[1]) / (double)x.dims[1]);
    upload(&x, e->type, e->margin);
    return x;
}

// It hides a third of the pairs and, if it has queries, all from the second of those.
static tensor drawn_mask(const example *e) {
    dim_t dims[] = {e->keys, e->queries, e->heads, e->batch};
    for (int d = 0; d < AF_MAX_DIMS; d++) dims[d] = e->mask_axes >> d & 1 ? dims[d] : 1;
    tensor mask = zeros(dims[0], dims[1], dims[2], dims[3]);
    if (e->mask == UNMASKED) return mask;
    for (dim_t i = 0; i < mask.count; i++) {
        bool seen = uniform() > -1.0 / 3 && i / dims[0] % dims[1] != 1;
        mask.at[i] = e->mask == b8 ? seen : seen ? 2 * uniform() : -INFINITY;
    }
    upload(&mask, (af_dtype)e->mask, 0);
    for (dim_t i = 0; i < mask.count && e->mask == b8; i++) mask.at[i] = mask.at[i] ? 0 : -INFINITY;
    return mask;
}

typedef struct {
    tensor q, k, v, mask, cotangent;
    double scale;
} inputs;

static double dot(const double *a, const double *b, dim_t count) {
    double sum = 0;
    for (dim_t i = 0; i < count; i++) sum += a[i] * b[i];
    return sum;
}

static void add_scaled(double *to, double scale, const double *x, dim_t count) {
    for (dim_t i = 0; i < count; i++) to[i] += scale * x[i];
}

// Adds what query i of head h and batch b gives. `p` has room for its weights.
static void attend(tensor *expected, const example *e, const inputs *in, dim_t i, dim_t h, dim_t b,
                   double *p) {
    dim_t shared = h / (e->heads / e->key_heads), seen = e->causal ? i + e->keys - e->queries + 1 : e->keys;
    const double *q = element(&in->q, 0, i, h, b), *cotangent = element(&in->cotangent, 0, i, h, b);
    double top = -INFINITY, total = 0, *out = element(&expected[OUT], 0, i, h, b);
    for (dim_t j = 0; j < seen; j++) {
        p[j] = in->scale * dot(q, element(&in->k, 0, j, shared, b), e->features) +
               *element(&in->mask, j, i, h, b);
        top = fmax(top, p[j]);
    }
    if (top == -INFINITY) seen = 0;
    for (dim_t j = 0; j < seen; j++) total += p[j] = exp(p[j] - top);
    *element(&expected[LOG_SUMS], 0, i, h, b) = top + log(total);
    for (dim_t j = 0; j < seen; j++)
        add_scaled(out, p[j] /= total, element(&in->v, 0, j, shared, b), e->value_features);
    double mean = dot(out, cotangent, e->value_features);
    for (dim_t j = 0; j < seen && e->gradients; j++) {
        double slope =
            in->scale * p[j] * (dot(cotangent, element(&in->v, 0, j, shared, b), e->value_features) - mean);
        add_scaled(element(&expected[TO_Q], 0, i, h, b), slope, element(&in->k, 0, j, shared, b),
                   e->features);
        add_scaled(element(&expected[TO_K], 0, j, shared, b), slope, q, e->features);
        add_scaled(element(&expected[TO_V], 0, j, shared, b), p[j], cotangent, e->value_features);
    }
}

static void compute(af_array results[RESULTS], const example *e, const inputs *in) {
    GA_BEGIN_EXPRESSION();
    ga_attention_inputs given = {ga_in(in->q.array), ga_in(in->k.array),
                                 ga_in(in->v.array), ga_in_optional(in->mask.array),
                                 e->causal,          in->scale};
    ga_array *all[RESULTS];
    all[OUT] = ga_attention(&given, &all[LOG_SUMS]);
    ga_attention_gradients(all + TO_Q, &given, all[OUT], all[LOG_SUMS], ga_in(in->cotangent.array));
    ga_give_many(e->gradients ? RESULTS : TO_Q,
                 (af_array *[]){results, results + 1, results + 2, results + 3, results + 4}, all);
}

// The greatest error, beside the greatest element. Infinities must match.
static double error_of(const tensor *expected, af_dtype type, const void *elements) {
    double error = 0, size = 0;
    for (dim_t i = 0; i < expected->count; i++) {
        double found = get(type, elements, i),
               miss = found == expected->at[i] ? 0 : fabs(found - expected->at[i]);
        error = isnan(miss) ? INFINITY : fmax(error, miss);
        if (isfinite(expected->at[i])) size = fmax(size, fabs(expected->at[i]));
    }
    return error == 0 ? 0 : error / size;
}

// Halves round three times: the weights, the result, and what a gradient makes of that. The wider types round
// each term of long sums, and a score's error grows with its size.
static double tolerance(af_dtype type) {
    return type == f16        ? 4 * 0x1p-11
           : type == afx_bf16 ? 4 * 0x1p-8
           : type == f32      ? 128 * 0x1p-24
                              : 128 * 0x1p-53;
}

// The elements, from malloc().
static char *checked(af_array x, const tensor *expected, af_dtype type, const char *name) {
    char *elements = calloc(expected->count, ga_size(type));
    af_dtype found = b8;
    dim_t dims[AF_MAX_DIMS] = {0};
    afx_check(af_get_type(&found, x));
    afx_check(af_get_dims(dims, dims + 1, dims + 2, dims + 3, x));
    if (!CHECK(found == type && !memcmp(dims, expected->dims, sizeof dims))) return elements;
    afx_check(af_get_data_ptr(elements, x));
    double error = error_of(expected, type, elements);
    CHECK_THAT(error <= tolerance(type), "%s is off by %g: %s, %lld x %lld x %lld x %lld", name, error,
               ga_types[type].name, dims[0], dims[1], dims[2], dims[3]);
    return elements;
}

static void check(example e) {
    static const char *const names[] = {"result", "log-sums", "dq", "dk", "dv"};
    afx_begin();
    state = (uint64_t)(e.features * e.queries + e.keys);
    inputs in = {.scale = 1.5 / sqrt((double)e.features)};
    in.q = drawn(&e, zeros(e.features, e.queries, e.heads, e.batch), 1);
    in.k = drawn(&e, zeros(e.features, e.keys, e.key_heads, e.key_batch), e.spread);
    in.v = drawn(&e, zeros(e.value_features, e.keys, e.key_heads, e.key_batch), 1);
    in.cotangent = drawn(&e, zeros(e.value_features, e.queries, e.heads, e.batch), 1);
    in.mask = drawn_mask(&e);
    tensor expected[] = {
        zeros(e.value_features, e.queries, e.heads, e.batch), zeros(1, e.queries, e.heads, e.batch),
        zeros(e.features, e.queries, e.heads, e.batch), zeros(e.features, e.keys, e.key_heads, e.key_batch),
        zeros(e.value_features, e.keys, e.key_heads, e.key_batch)};
    double *weights = malloc(e.keys * sizeof *weights);
    for (dim_t n = 0; n < e.queries * e.heads * e.batch; n++)
        attend(expected, &e, &in, n % e.queries, n / e.queries % e.heads, n / e.queries / e.heads, weights);
    free(weights);

    af_array results[RESULTS], again[RESULTS];
    compute(results, &e, &in);
    compute(again, &e, &in);
    for (int r = 0; r < (e.gradients ? RESULTS : TO_Q); r++) {
        af_dtype type = r == LOG_SUMS ? ga_types[e.type].compute : e.type;
        char *first = checked(results[r], &expected[r], type, names[r]);
        char *second = checked(again[r], &expected[r], type, names[r]);
        CHECK_THAT(!memcmp(first, second, expected[r].count * ga_size(type)), "%s does not repeat", names[r]);
        free(first), free(second);
    }
    free(checked(afx_attention(in.q.array, in.k.array, in.v.array, in.mask.array, e.causal, in.scale),
                 &expected[OUT], e.type, "afx_attention"));
    CHECK_THAT(!afx_end(), "%s", afx_error_message());
    tensor *all[] = {&in.q, &in.k, &in.v, &in.cotangent, &in.mask};
    for (int i = 0; i < RESULTS; i++) free(all[i]->at), free(expected[i].at);
}

static ga_device this_device(void) {
    ga_begin(__func__);
    ga_device device = *ga_this_device();
    ga_end();
    return device;
}

// clang-format off
static const example examples[] = {
    // type  features  tokens     heads  batch  causal mask      axes margin spread gradients
    {f32,      20, 70,  70, 133,  4, 2,  2, 1,  true,  b8,       11,  3,     4,     true},
    // The rest are left out where kernels are dear.
    {f16,      64, 64,  150, 150, 2, 2,  1, 1,  true,  UNMASKED, 0,   0,     16,    false},
    {f32,      8,  300, 1, 1100,  2, 1,  1, 1,  true,  f32,      1,   0,     4,     false},
    {f64,      33, 5,   90, 40,   1, 1,  2, 2,  true,  UNMASKED, 0,   1,     4,     false},
    {f16,      64, 64,  300, 300, 3, 3,  2, 2,  true,  UNMASKED, 0,   0,     16,    true},
    {afx_bf16, 64, 64,  129, 257, 2, 1,  1, 1,  false, UNMASKED, 0,   8,     4,     true},
    {f16,      128, 128, 140, 200, 2, 2, 1, 1,  true,  f16,      15,  0,     4,     true},
    {afx_bf16, 80, 40,  33, 70,   35, 7, 2, 1,  false, b8,       9,   8,     4,     true},
    {f16,      21, 67,  200, 75,  1, 1,  1, 1,  true,  f32,      3,   1,     4,     true},
    {f16,      256, 192, 40, 50,  1, 1,  1, 1,  false, afx_bf16, 6,   0,     4,     true},
    {f16,      264, 8,  20, 70,   1, 1,  1, 1,  true,  UNMASKED, 0,   0,     4,     false},
    {f16,      64, 64,  3, 2100,  4, 2,  1, 1,  true,  b8,       3,   0,     4,     true},
    {f32,      64, 64,  900, 5,   1, 1,  1, 1,  false, f64,      3,   0,     4,     true},
    {f64,      64, 100, 100, 100, 2, 1,  1, 1,  true,  f32,      7,   0,     16,    true},
    {f32,      1,  1,   1, 1,     1, 1,  1, 1,  true,  UNMASKED, 0,   0,     1,     false},
};
// clang-format on
enum { FEW_EXAMPLES = 1 };

TEST(Attention, AgreesWithPlainLoops) {
    ga_device device = this_device();
    bool all = device.primitives || device.warp || test_thorough();
    for (int i = 0; i < (all ? GA_LENGTH(examples) : FEW_EXAMPLES); i++)
        if (device.doubles || (examples[i].type != f64 && examples[i].mask != f64)) check(examples[i]);
}

static af_array ones(af_dtype type, dim_t a, dim_t b, dim_t c, dim_t d) {
    return afx_constant(1, afx_dims(a, b, c, d), type);
}

TEST(Attention, TakesMemoryInProportionToItsInputs) {
    enum { FEATURES = 8, TOKENS = 2048, MOST_COPIES = 64 };
    if (!this_device().primitives && !this_device().warp) SKIP("it is slow on this device");
    size_t before = 0, after = 0, unused = 0;
    afx_begin();
    inputs in = {.scale = 1};
    in.q.array = in.k.array = in.v.array = in.cotangent.array = afx_eval(ones(f32, FEATURES, TOKENS, 1, 1));
    af_array results[RESULTS];
    afx_check(af_device_gc());
    afx_check(af_device_mem_info(&before, &unused, &unused, &unused));
    compute(results, &(example){.causal = true, .gradients = true}, &in);
    for (int r = 0; r < RESULTS; r++) afx_eval(results[r]);
    afx_check(af_device_mem_info(&after, &unused, &unused, &unused));
    CHECK(fabs(afx_mean_all(results[TO_V]) - 1) < 1e-5);
    CHECK_THAT(!afx_end(), "%s", afx_error_message());
    // The scores would take 256.
    CHECK_THAT(after - before <= sizeof(float) * MOST_COPIES * FEATURES * TOKENS, "%zu bytes",
               after - before);
}

TEST(Attention, ScalesByTheRootOfTheFeaturesUnlessTold) {
    const float q[] = {2, 0, 0, 0}, k[] = {0, 0, 0, 0, 1, 0, 0, 0}, v[] = {0, 1};
    float mean = 0;
    afx_begin();
    afx_check(af_get_data_ptr(
        &mean, afx_attention(afx_create_array(q, afx_dims(4), f32), afx_create_array(k, afx_dims(4, 2), f32),
                             afx_create_array(v, afx_dims(1, 2), f32), NULL, false, 0)));
    CHECK_THAT(!afx_end(), "%s", afx_error_message());
    CHECK(fabs(mean - 1 / (1 + exp(-1))) < 1e-6);
}

TEST(Attention, TakesEmptyArrays) {
    afx_begin();
    af_array some = ones(f32, 4, 3, 2, 1), none = ones(f32, 4, 0, 2, 1);
    af_array unseeing = afx_attention(some, none, none, NULL, true, 0);
    CHECK(afx_length(unseeing, 1) == 3 && afx_count_all(unseeing) == 0);
    af_array unasked = afx_attention(none, some, some, NULL, true, 0);
    CHECK(afx_length(unasked, 1) == 0 && afx_length(unasked, 2) == 2);
    CHECK_THAT(!afx_end(), "%s", afx_error_message());
}

static void check_refused(af_array result, af_err code, const char *words) {
    CHECK_THAT(!result && afx_error() == code && strstr(afx_error_message(), words),
               "expected '%s', got %d: %s", words, afx_error(), afx_error_message());
    afx_clear_error();
}

TEST(Attention, RefusesBadInput) {
    afx_begin();
    af_array q = ones(f32, 4, 3, 6, 2), k = ones(f32, 4, 5, 3, 2), odd = NULL;
    check_refused(afx_attention(q, NULL, k, NULL, false, 0), AF_ERR_ARG, "k is");
    odd = ones(s32, 4, 3, 1, 1);
    check_refused(afx_attention(odd, odd, odd, NULL, false, 0), AF_ERR_TYPE, "q is s32");
    check_refused(afx_attention(q, k, ones(f16, 4, 5, 3, 2), NULL, false, 0), AF_ERR_ARG, "v is f16");
    check_refused(afx_attention(q, ones(f32, 2, 5, 3, 2), k, NULL, false, 0), AF_ERR_SIZE, "features");
    check_refused(afx_attention(q, k, ones(f32, 4, 6, 3, 2), NULL, false, 0), AF_ERR_SIZE,
                  "only their first");
    odd = ones(f32, 4, 5, 4, 2);
    check_refused(afx_attention(q, odd, odd, NULL, false, 0), AF_ERR_SIZE, "heads");
    odd = ones(f32, 4, 5, 3, 3);
    check_refused(afx_attention(q, odd, odd, NULL, false, 0), AF_ERR_SIZE, "batch");
    odd = afx_constant(1, afx_dims(4, 3, 1, 1, 2), f32);
    check_refused(afx_attention(odd, odd, odd, NULL, false, 0), AF_ERR_SIZE, "tokens x heads x batch");
    odd = ones(f32, 1, GA_LONGEST_ATTENTION + 1, 1, 1);
    check_refused(afx_attention(odd, odd, odd, NULL, false, 0), AF_ERR_SIZE, "2^28");
    check_refused(afx_attention(q, k, k, ones(b8, 3, 5, 1, 1), false, 0), AF_ERR_SIZE, "mask is");
    check_refused(afx_attention(q, k, k, ones(s32, 5, 3, 1, 1), false, 0), AF_ERR_TYPE, "mask is s32");
    const double scales[] = {-1, NAN, INFINITY, 1e300};
    for (int i = 0; i < GA_LENGTH(scales); i++)
        check_refused(afx_attention(q, k, k, NULL, false, scales[i]), AF_ERR_ARG, "scale is");
    afx_end();
}

#ifdef GA_WITH_CUDA
#include "core/kernel_cache.h"
#include "support/offline.h"

static const ga_cuda_target before_hopper = {80, .ptx = true};

// A later GPU runs the PTX of an earlier one.
TEST(Attention, AgreesOnEarlierTensorCores) {
    if (!this_device().tensor_cores) SKIP("the device has no tensor cores");
    ga_begin(__func__);
    ga_device *device = (ga_device *)ga_this_device(), as_it_was = *device;
    ga_context *context = ga_current();
    ga_cuda_device earlier = *(ga_cuda_device *)device->driver;
    earlier.target = before_hopper;
    device->driver = &earlier;
    device->compiler[0]++; // which keeps their kernels apart on the disk
    ga_drop_kernels(context);
    REQUIRE(!ga_end());
    for (int i = 0; i < GA_LENGTH(examples); i++)
        if (ga_is_half(examples[i].type)) check(examples[i]);
    *device = as_it_was;
}

TEST(Nvrtc, CompilesAttention) {
    static const ga_attention_form forms[] = {
        {GA_TO_RESULT, GA_NO_MASK, f16, f16, 64, 64, 4096},
        {GA_TO_KEYS, GA_MASK_OF_TRUTHS, afx_bf16, f32, 21, 128, 4096},
        {GA_TO_RESULT, GA_MASK_OF_HALVES, f32, f32, 64, 64, 1},
    };
    if (this_device().gpu || !this_device().primitives) SKIP("the run on the CPU does this");
    for (int i = 0; i < GA_LENGTH(forms); i++) {
        ga_text source = {0};
        size_t bytes = 0;
        ga_begin(__func__);
        ga_attention_kernel chosen = ga_attention_kernel_for(&ga_cuda_offline_device, &forms[i]);
        ga_primitive_source(&source, &ga_cuda_offline_device, &chosen.kernel);
        if (test_cubin_bytes(source.data) && !i) free(test_compile_for(before_hopper, source.data, &bytes));
        free(source.data);
        af_err error = ga_end();
        if (error == AF_ERR_LOAD_LIB) SKIP(ga_last_error());
        CHECK_THAT(!error, "%s", ga_last_error());
    }
}
#endif
