// The gradient of 200 steps of the wave equation, with respect to the speed at each point, as in seismic
// inversion. gradients_peers.py has the same work.
#include "harness.h"

enum { STEPS = 200, BLOCK = 10 };

typedef af_array scheme(af_array u, af_array last, af_array courant2);

// The edges stay as they are.
static af_array fixed_edges(af_array u, af_array last, af_array courant2) {
    af_array inside = GET(u, MID, MID);
    af_array around = add(add(GET(u, HI, MID), GET(u, LO, MID)), add(GET(u, MID, HI), GET(u, MID, LO)));
    af_array next = afx_retain_array(u), pull = mul(GET(courant2, MID, MID), sub(around, mul(4, inside)));
    return SET(next, add(sub(mul(2, inside), GET(last, MID, MID)), pull), MID, MID);
}

static af_array periodic(af_array u, af_array last, af_array courant2) {
    af_array around = add(add(afx_shift(u, 1, 0, 0, 0), afx_shift(u, -1, 0, 0, 0)),
                          add(afx_shift(u, 0, 1, 0, 0), afx_shift(u, 0, -1, 0, 0)));
    return add(sub(mul(2, u), last), mul(courant2, sub(around, mul(4, u))));
}

// `state` has the field now and a step ago.
static void advance(af_array state[2], af_array courant2, scheme *step, int steps) {
    af_array u = state[0], last = state[1];
    afx_begin();
    for (int t = 0; t < steps; t++) {
        af_array next = step(u, last, courant2);
        last = u, u = next;
        afx_carry(u, last);
    }
    state[0] = afx_keep(u), state[1] = afx_keep(last);
    afx_end();
    afx_take(AF_SUCCESS, state), afx_take(AF_SUCCESS, state + 1);
}

static af_err misfit(af_array *out, const af_array *in, void *step) {
    af_array state[] = {k[0], k[0]};
    advance(state, in[0], *(scheme **)step, STEPS);
    *out = afx_sum_all_array(SQ(sub(state[0], k[1])));
    return AF_SUCCESS;
}

static af_err block_of_steps(af_array *out, const af_array *in, void *user) {
    (void)user;
    out[0] = in[0], out[1] = in[1];
    advance(out, in[2], fixed_edges, BLOCK);
    return AF_SUCCESS;
}

static af_err recomputed_misfit(af_array *out, const af_array *in, void *block) {
    af_array state[] = {afx_retain_array(k[0]), afx_retain_array(k[0]), in[0]};
    for (int t = 0; t < STEPS; t += BLOCK) afx_check(afx_call(block, state, 3, state));
    *out = afx_sum_all_array(SQ(sub(state[0], k[1])));
    return AF_SUCCESS;
}

static void differentiate(afx_body body, void *user) {
    af_array value = NULL, gradient = NULL;
    put(s, fill(0, 1, 1)); // the last gradient has been used
    af_err error = afx_value_and_grad(&value, &gradient, body, user, 1, k + 2);
    afx_take(error, &value);
    put(s, afx_take(error, &gradient));
}

static void field_init(void) {
    n = SIZE(48, 512, 2048);
    put(k, sub(noise(1, afx_dims(n, n)), 0.5));
    put(k + 1, sub(noise(2, afx_dims(n, n)), 0.5));
    put(k + 2, add(0.1, mul(0.3, noise(3, afx_dims(n, n)))));
    put(s, fill(0, n, n));
}

static void wave_gradient_step(void) { differentiate(misfit, &(scheme *){fixed_edges}); }
static void torus_gradient_step(void) { differentiate(misfit, &(scheme *){periodic}); }

static afx_function block;
static void wave_recomputed_step(void) { differentiate(recomputed_misfit, block); }

static const workload works[] = {WORK(wave_gradient, field), WORK(torus_gradient, field),
                                 WORK(wave_recomputed, field)};

int main(int argc, char **argv) {
    if (afx_create_function(&block, block_of_steps, NULL, 3, 2) || afx_set_recomputed(block, true)) return 1;
    int failed = BENCH(works, argc, argv);
    afx_release_function(block);
    return failed;
}
