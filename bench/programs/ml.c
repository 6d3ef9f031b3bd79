/* ML workloads in gpuarray, written as a user would.
 *   programs_ml [small|full] [workload...] [recorded]
 * With "recorded", gpt2_decode and mlp_train are recorded functions, whose position and step count are arrays
 * that advance. They must still agree with the plain calls after LATE_STEP steps.
 * Weights come from the same hash as in ml_torch.py and ml_numpy.py, so "check" (taken from the first step)
 * should agree. "launched" is afx_get_stats' count, which leaves out BLAS calls. For cold first calls set
 * AF_JIT_MAX_CACHE_MB=0. */
#include <gpuarray.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define N AF_MAT_NONE
#define T_ AF_MAT_TRANS
enum { LATE_STEP = 40 };
static bool small;
static uint32_t seed;
static af_array result; /* of the latest step, for the check */

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}
static af_seq span(dim_t first, dim_t count) { return af_make_seq(first, first + count - 1, 1); }
static void hold(af_array *slot, af_array value) { /* state that outlives a step's scope */
    af_array kept = afx_keep(value);
    if (*slot) af_release_array(*slot);
    *slot = kept;
}
/* Uniform, with mean `mean` and standard deviation `sd`. */
static af_array rnd(double mean, double sd, dim_t a, dim_t b, dim_t c, dim_t d) {
    size_t n = a * b * c * d;
    float *h = malloc(n * sizeof *h);
    if (!h) exit(2);
    seed++;
    for (size_t i = 0; i < n; i++) {
        uint32_t x = (uint32_t)i + seed * 0x9e3779b9u;
        x = (x ^ x >> 16) * 0x45d9f3bu, x = (x ^ x >> 16) * 0x45d9f3bu, x ^= x >> 16;
        h[i] = (float)((x / 4294967296.0 - 0.5) * sqrt(12.0) * sd + mean);
    }
    af_array out = afx_create_array(h, afx_dims(a, b, c, d), f32);
    free(h);
    return out;
}
static af_array linear(af_array w, af_array b, af_array x) { return afx_add(afx_matmul(w, x, N, N), b); }
static af_array softmax(af_array x) {
    af_array e = afx_exp(afx_sub(x, afx_max(x, 0)));
    return afx_div(e, afx_sum(e, 0));
}

/* ---- GPT-2: activations are features x tokens ---- */
static struct {
    int L, D, H, V, ctx, tokens;
    af_array wte, wpe, gf, bf, prompt;
    struct {
        af_array g1, b1, wqkv, bqkv, wo, bo, g2, b2, wfc, bfc, wpr, bpr, K, V;
    } l[12];
} g;

static af_array layer_norm(af_array x, af_array gain, af_array bias) {
    af_array c = afx_sub(x, afx_mean(x, 0));
    return afx_add(afx_mul(afx_mul(c, afx_rsqrt(afx_add(afx_mean(afx_mul(c, c), 0), 1e-5))), gain), bias);
}
static af_array gelu(af_array x) {
    af_array u = afx_mul(0.7978845608028654, afx_add(x, afx_mul(0.044715, afx_mul(x, afx_mul(x, x)))));
    return afx_mul(afx_mul(0.5, x), afx_add(1, afx_tanh(u)));
}
static af_array heads(af_array qkv, int which, dim_t T) { /* head size x tokens x heads */
    af_array part = afx_index(qkv, afx_seqs(span(which * g.D, g.D), af_span));
    return afx_reorder(afx_moddims(part, afx_dims(g.D / g.H, g.H, T)), 0, 2, 1, 3);
}
/* A recorded step has its position in an array, and masks the part of the cache that lies after it. */
static af_array position;
static af_array places(af_array table, dim_t pos, dim_t T) {
    af_array part = NULL;
    if (position) return afx_take(afx_slice_at(&part, table, position, T, 1), &part);
    return afx_index(table, afx_seqs(af_span, span(pos, T)));
}
static af_array cached(af_array cache, af_array new, dim_t pos, dim_t T) {
    if (position) return afx_check(afx_assign_at(&cache, cache, position, new, 1)) ? cache : NULL;
    afx_assign_seq(cache, afx_seqs(af_span, span(pos, T), af_span), new);
    return afx_index(cache, afx_seqs(af_span, span(0, pos + T), af_span));
}
/* As in ml_torch.py, a prompt takes the fused call and one token the formula. */
static af_array attend(af_array q, af_array K, af_array V, dim_t T) {
    if (T > 1) return afx_attention(q, K, V, NULL, true, 0);
    af_array s = afx_mul(afx_matmul(K, q, T_, N), 1 / sqrt((double)g.D / g.H));
    if (position) s = afx_select(afx_le(afx_range(afx_dims(g.ctx), 0, s32), position), s, -INFINITY);
    return afx_matmul(V, softmax(s), N, N);
}
static af_array gpt2(af_array tokens, dim_t pos, dim_t T) { /* the last token's logits */
    afx_begin();
    af_array x = afx_add(afx_lookup(g.wte, tokens, 1), places(g.wpe, pos, T));
    for (int i = 0; i < g.L; i++) {
        __typeof__(&g.l[0]) l = &g.l[i];
        af_array qkv = linear(l->wqkv, l->bqkv, layer_norm(x, l->g1, l->b1));
        af_array K = cached(l->K, heads(qkv, 1, T), pos, T), V = cached(l->V, heads(qkv, 2, T), pos, T);
        af_array y =
            afx_moddims(afx_reorder(attend(heads(qkv, 0, T), K, V, T), 0, 2, 1, 3), afx_dims(g.D, T));
        x = afx_add(x, linear(l->wo, l->bo, y));
        x = afx_add(x, linear(l->wpr, l->bpr, gelu(linear(l->wfc, l->bfc, layer_norm(x, l->g2, l->b2)))));
        afx_carry(x);
    }
    x = layer_norm(afx_index(x, afx_seqs(af_span, span(T - 1, 1))), g.gf, g.bf);
    return afx_return(afx_matmul(g.wte, x, T_, N));
}
static void gpt2_setup(int ctx) {
    g.L = 12, g.D = small ? 64 : 768, g.H = small ? 4 : 12, g.V = small ? 1000 : 50257, g.ctx = ctx;
    int D = g.D;
    g.wte = rnd(0, .02, D, g.V, 1, 1), g.wpe = rnd(0, .02, D, 1024, 1, 1);
    g.gf = rnd(1, .02, D, 1, 1, 1), g.bf = rnd(0, .02, D, 1, 1, 1);
    for (int i = 0; i < g.L; i++) {
        __typeof__(&g.l[0]) l = &g.l[i];
        l->g1 = rnd(1, .02, D, 1, 1, 1), l->b1 = rnd(0, .02, D, 1, 1, 1);
        l->wqkv = rnd(0, .02, 3 * D, D, 1, 1), l->bqkv = rnd(0, .02, 3 * D, 1, 1, 1);
        l->wo = rnd(0, .02, D, D, 1, 1), l->bo = rnd(0, .02, D, 1, 1, 1);
        l->g2 = rnd(1, .02, D, 1, 1, 1), l->b2 = rnd(0, .02, D, 1, 1, 1);
        l->wfc = rnd(0, .02, 4 * D, D, 1, 1), l->bfc = rnd(0, .02, 4 * D, 1, 1, 1);
        l->wpr = rnd(0, .02, D, 4 * D, 1, 1), l->bpr = rnd(0, .02, D, 1, 1, 1);
        l->K = rnd(0, .5, D / g.H, ctx, g.H, 1), l->V = rnd(0, .5, D / g.H, ctx, g.H, 1);
    }
    g.prompt = afx_eval(afx_mod(afx_mul(afx_range(afx_dims(ctx), 0, s32), 37), g.V));
}
static unsigned token;
static void decode_setup(void) { gpt2_setup(small ? 32 : 256), token = 7; }
static void decode_step(void) { /* the cache holds 255 tokens, and this is the 256th */
    hold(&result, gpt2(afx_create_array(&token, afx_dims(1), u32), g.ctx - 1, 1));
    afx_imax_all(&token, result);
}

/* The recorded steps update these arrays in place, and the first is their result. */
static afx_function recorded;
static af_array state[3 + 2 * 12];
static unsigned state_count;
static void record(afx_body body, unsigned count) {
    afx_check(afx_release_function(recorded));
    afx_check(afx_create_function(&recorded, body, NULL, state_count = count, count));
}
static void replay(void) {
    if (!afx_error()) afx_check(afx_call(recorded, state, state_count, state));
    hold(&result, state[0]);
}

static int next_position; /* it starts at the last, like decode_step's, and wraps round */
static void advancing_setup(void) { decode_setup(), next_position = g.ctx - 1; }
static void advancing_step(void) {
    hold(&result, gpt2(afx_create_array(&token, afx_dims(1), u32), next_position, 1));
    afx_imax_all(&token, result);
    next_position = (next_position + 1) % g.ctx;
}
static af_err decode_body(af_array *out, const af_array *in, void *user) {
    (void)user;
    for (int i = 0; i < g.L; i++)
        g.l[i].K = out[3 + 2 * i] = in[3 + 2 * i], g.l[i].V = out[4 + 2 * i] = in[4 + 2 * i];
    position = in[2];
    out[0] = gpt2(in[1], 0, 1);
    out[1] = afx_imax(out[0], 0).second;
    out[2] = afx_mod(afx_add(position, 1), g.ctx);
    position = NULL;
    return AF_SUCCESS;
}
static void recorded_decode_setup(void) {
    advancing_setup();
    state[0] = afx_constant(0, afx_dims(g.V), f32), state[1] = afx_create_array(&token, afx_dims(1), u32);
    state[2] = afx_create_array(&next_position, afx_dims(1), s32);
    for (int i = 0; i < g.L; i++) state[3 + 2 * i] = g.l[i].K, state[4 + 2 * i] = g.l[i].V;
    record(decode_body, 3 + 2 * g.L);
}
static void recorded_decode_step(void) { replay(), afx_get_scalar(&token, state[1]); }

static void prefill_setup(void) { gpt2_setup(small ? 64 : 1024); }
static void prefill_step(void) { /* fills the cache; logits and argmax of the last token only */
    hold(&result, gpt2(g.prompt, 0, g.ctx));
    afx_imax_all(&token, result);
}

/* ---- causal attention in f16 ---- */
static af_array aq, ak, av;
static void attention_setup(void) {
    dim_t H = small ? 4 : 16, an = small ? 128 : 4096;
    aq = afx_eval(afx_cast(rnd(0, 1, 64, an, H, 1), f16));
    ak = afx_eval(afx_cast(rnd(0, 1, 64, an, H, 1), f16));
    av = afx_eval(afx_cast(rnd(0, 1, 64, an, H, 1), f16));
}
static void attention_step(void) { hold(&result, afx_eval(afx_attention(aq, ak, av, NULL, true, 0))); }

/* ---- an MLP's training step ---- */
static af_array P[6], M[6], S[6], mx, my;
static int steps, batch;
static bool automatic; /* its gradients */
static void mlp_setup(void) {
    automatic = false;
    dim_t n[] = {784, small ? 64 : 1024, small ? 64 : 1024, 10};
    batch = small ? 32 : 256, steps = 0;
    for (int i = 0; i < 3; i++) {
        hold(&P[2 * i], rnd(0, 1 / sqrt(n[i]), n[i + 1], n[i], 1, 1));
        hold(&P[2 * i + 1], rnd(0, .02, n[i + 1], 1, 1, 1));
        for (int j = 2 * i; j < 2 * i + 2; j++) {
            hold(&M[j], afx_eval(afx_constant(0, afx_dims(n[i + 1], j % 2 ? 1 : n[i]), f32)));
            hold(&S[j], afx_eval(afx_constant(0, afx_dims(n[i + 1], j % 2 ? 1 : n[i]), f32)));
        }
    }
    mx = rnd(0, 1, 784, batch, 1, 1);
    my = afx_eval(afx_mod(afx_range(afx_dims(1, batch), 1, s32), 10));
}
static af_array step_count; /* of a recorded step */
static af_array unbiased(af_array moment, double decay) {
    if (step_count) return afx_div(moment, afx_cast(afx_sub(1, afx_pow(decay, step_count)), f32));
    return afx_div(moment, 1 - pow(decay, steps));
}
typedef struct {
    af_array h1, h2, hot, logp, loss;
} activations;
static activations forward(const af_array *p) {
    af_array h1 = afx_maxof(linear(p[0], p[1], mx), 0), h2 = afx_maxof(linear(p[2], p[3], h1), 0);
    af_array z = linear(p[4], p[5], h2), hot = afx_eq(afx_range(afx_dims(10, batch), 0, s32), my);
    z = afx_sub(z, afx_max(z, 0));
    af_array logp = afx_sub(z, afx_log(afx_sum(afx_exp(z), 0)));
    return (activations){h1, h2, hot, logp, afx_div(afx_sum_all_array(afx_select(hot, logp, 0)), -batch)};
}
/* These two give the loss, and the parameters' gradients in G. */
static af_array by_hand(af_array *G) {
    activations a = forward(P);
    af_array d3 = afx_div(afx_sub(afx_exp(a.logp), a.hot), batch);
    af_array d2 = afx_select(afx_gt(a.h2, 0), afx_matmul(P[4], d3, T_, N), 0);
    af_array d1 = afx_select(afx_gt(a.h1, 0), afx_matmul(P[2], d2, T_, N), 0);
    af_array found[] = {afx_matmul(d1, mx, N, T_),   afx_sum(d1, 1),
                        afx_matmul(d2, a.h1, N, T_), afx_sum(d2, 1),
                        afx_matmul(d3, a.h2, N, T_), afx_sum(d3, 1)};
    memcpy(G, found, sizeof found);
    return a.loss;
}
static af_err loss_of(af_array *out, const af_array *in, void *user) {
    (void)user;
    *out = forward(in).loss;
    return AF_SUCCESS;
}
static af_array automatically(af_array *G) {
    af_array loss = NULL;
    af_err error = afx_value_and_grad(&loss, G, loss_of, NULL, 6, P);
    for (int i = 0; i < 6; i++) G[i] = afx_take(error, G + i);
    return afx_take(error, &loss);
}
static void mlp_step(void) {
    af_array G[6] = {NULL}, loss = (automatic ? automatically : by_hand)(G);
    steps++;
    for (int i = 0; i < 6; i++) {
        af_array m = afx_add(afx_mul(0.9, M[i]), afx_mul(0.1, G[i]));
        af_array s = afx_add(afx_mul(0.999, S[i]), afx_mul(0.001, afx_mul(G[i], G[i])));
        af_array u = afx_div(unbiased(m, 0.9), afx_add(afx_sqrt(unbiased(s, 0.999)), 1e-8));
        hold(&P[i], afx_sub(P[i], afx_mul(1e-3, u))), hold(&M[i], m), hold(&S[i], s);
        afx_check(
            af_eval_multiple(3, (af_array[]){P[i], M[i], S[i]})); /* or the update would be left pending */
    }
    hold(&result, afx_eval(loss));
}

static af_array *parameter(int i) { return (af_array *[]){P, M, S}[i / 6] + i % 6; }
static af_err mlp_body(af_array *out, const af_array *in, void *user) {
    (void)user;
    for (int i = 0; i < 18; i++) hold(parameter(i), in[2 + i]);
    out[1] = step_count = afx_add(in[1], 1);
    mlp_step();
    for (int i = 0; i < 18; i++) out[2 + i] = *parameter(i), *parameter(i) = NULL;
    out[0] = result, result = step_count = NULL;
    return AF_SUCCESS;
}
static void recorded_mlp_setup(void) {
    mlp_setup();
    state[0] = afx_constant(0, afx_dims(1), f32), state[1] = afx_constant(0, afx_dims(1), f64);
    for (int i = 0; i < 18; i++) state[2 + i] = afx_take(AF_SUCCESS, parameter(i)), *parameter(i) = NULL;
    record(mlp_body, 20);
}
static void automatic_setup(void) { mlp_setup(), automatic = true; }
static void recorded_automatic_setup(void) { recorded_mlp_setup(), automatic = true; }

/* ---- a convolution ---- */
static af_array cx, cw;
static void conv_setup(void) {
    dim_t C = small ? 8 : 64, n = small ? 14 : 56, B = small ? 4 : 64;
    cx = rnd(0, 1, n, n, C, B), cw = rnd(0, .05, 3, 3, C, C);
}
static void conv_step(void) {
    hold(&result, afx_eval(afx_convolve2_nn(cx, cw, afx_dims(1, 1), afx_dims(1, 1), afx_dims(1, 1))));
}

static int by_value(const void *a, const void *b) {
    return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}
static afx_stats stats(void) {
    afx_stats s = AFX_STATS_INIT;
    afx_get_stats(&s);
    return s;
}
static double timed(void (*step)(void)) {
    double t = now();
    afx_begin();
    step();
    afx_end();
    afx_check(af_sync(-1));
    return now() - t;
}
static double rms(af_array x) {
    af_array wide = afx_cast(x, f32);
    return sqrt(afx_mean_all(afx_mul(wide, wide)));
}
static double late_check(void (*setup)(void), void (*step)(void)) {
    afx_begin();
    seed = 0;
    setup();
    for (int i = 0; i < LATE_STEP; i++) timed(step);
    double check = rms(result);
    af_release_array(result), result = NULL;
    return afx_end() ? NAN : check;
}
static int run(const char *name, void (*setup)(void), void (*step)(void)) {
    double t[200], began;
    size_t before, after, unused;
    int n = 0;
    afx_begin();
    seed = 0;
    setup();
    af_sync(-1), af_device_gc(), af_device_mem_info(&before, &unused, &unused, &unused);
    afx_stats s0 = stats();
    double first = timed(step);
    af_array r = afx_keep(result);
    for (int i = 0; i < 4 && (i < 1 || first < 2); i++) timed(step);
    afx_stats s1 = stats();
    for (began = now(); n < 200 && (n < 3 || now() - began < 0.2); n++) t[n] = timed(step);
    afx_stats s2 = stats();
    af_device_mem_info(&after, &unused, &unused, &unused);
    double check = rms(r);
    af_release_array(r), af_release_array(result), result = NULL;
    if (afx_end()) return printf("%-16s FAILED: %s\n", name, afx_error_message()), 1;
    qsort(t, n, sizeof *t, by_value);
    printf("%-16s %10.1f us/step  first %8.1f ms  launched/step %6.1f  compiled %llu (+%llu from disk)  pool "
           "+%.0f MiB  check %.5g\n",
           name, 1e6 * t[n / 2], 1e3 * first, (double)(s2.kernels_launched - s1.kernels_launched) / n,
           s2.kernels_compiled - s0.kernels_compiled, s2.kernels_loaded - s0.kernels_loaded,
           ((double)after - (double)before) / 1048576, check);
    fflush(stdout);
    return 0;
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        struct form {
            void (*setup)(void), (*step)(void);
        } plain, recorded, advancing;
    } all[] = {{"gpt2_decode",
                {decode_setup, decode_step},
                {recorded_decode_setup, recorded_decode_step},
                {advancing_setup, advancing_step}},
               {"gpt2_prefill", .plain = {prefill_setup, prefill_step}},
               {"attention", .plain = {attention_setup, attention_step}},
               {"mlp_train", {mlp_setup, mlp_step}, {recorded_mlp_setup, replay}, {mlp_setup, mlp_step}},
               {"mlp_automatic",
                {automatic_setup, mlp_step},
                {recorded_automatic_setup, replay},
                {mlp_setup, mlp_step}},
               {"conv_layer", .plain = {conv_setup, conv_step}}};
    small = argc > 1 && !strcmp(argv[1], "small");
    bool records = argc > 1 && !strcmp(argv[argc - 1], "recorded");
    int from = 1 + (small || (argc > 1 && !strcmp(argv[1], "full"))), end = argc - records, failed = 0;
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        struct form form = records ? all[i].recorded : all[i].plain;
        bool wanted = from >= end;
        for (int a = from; a < end; a++) wanted |= !strcmp(argv[a], all[i].name);
        if (!wanted || !form.step) continue;
        failed |= run(all[i].name, form.setup, form.step);
        if (!records) continue;
        double late = late_check(form.setup, form.step);
        double expected = late_check(all[i].advancing.setup, all[i].advancing.step);
        printf("after %d steps: %.6g, and %.6g from plain calls\n", LATE_STEP, late, expected);
        failed |= !(fabs(late / expected - 1) < 1e-3);
    }
    afx_release_function(recorded);
    return failed;
}
