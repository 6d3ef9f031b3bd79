// Recovers a picture from how bright its diffraction patterns are, by gradient descent. A detector records no
// phases, so no transform undoes the measurement (Candes, Li and Soltanolkotabi, 2015). The result has one of
// the patterns, and then the guess as it improves.

#include <gpuarray.h>

#include <math.h>
#include <stdio.h>

enum { SIDE = 256, PLATES = 4, STEPS = 120 };

typedef struct {
    af_array plates; // each shifts the light's phase at random, along axis 2
    af_array seen;   // the amplitudes at the detector
} experiment;

static af_array amplitudes(af_array picture, af_array plates) {
    return afx_abs(afx_fft2(afx_mul(picture, plates), 1.0 / SIDE, 0, 0));
}

static af_err misfit(af_array *out, const af_array *in, void *user) {
    const experiment *e = user;
    *out = afx_div(afx_sum_all_array(afx_pow(afx_sub(amplitudes(in[0], e->plates), e->seen), 2)), PLATES);
    return AF_SUCCESS;
}

// Takes the guess and its velocity, and gives the next of each and the misfit. No brightness is negative.
static af_err descend(af_array *out, const af_array *in, void *user) {
    const double rate = 0.4, momentum = 0.8;
    af_array gradient = NULL;
    af_err error = afx_value_and_grad(&out[2], &gradient, misfit, user, 1, in);
    out[1] = afx_sub(afx_mul(momentum, in[1]), afx_mul(rate, afx_take(error, &gradient)));
    out[0] = afx_maxof(afx_add(in[0], out[1]), 0);
    return error;
}

// Rings that narrow outwards, inside a disc.
static af_array rings(void) {
    af_array y = afx_linspace(-1, 1, SIDE, f32), radius = afx_hypot(y, afx_get(y, AFX_NEW));
    return afx_select(afx_lt(radius, 0.95), afx_pow(afx_cos(afx_mul(20, afx_pow(radius, 2))), 2), 0.2F);
}

static af_array from_file(const char *path) {
    return afx_div(afx_resize(afx_load_image(path, false), SIDE, SIDE, AF_INTERP_BILINEAR), 255);
}

int main(int argc, char **argv) {
    if (argc > 3 || (argc > 1 && argv[1][0] == '-'))
        return fprintf(stderr, "usage: %s [RESULT [PICTURE]]\n", argv[0]), 2;
    const char *output = argc > 1 ? argv[1] : "phases.png";

    afx_begin();
    af_array picture = argc > 2 ? from_file(argv[2]) : rings();
    af_array turn = afx_mul(2 * M_PI, afx_randu(afx_dims(SIDE, SIDE, PLATES), f32));
    experiment e = {afx_eval(afx_cplx2(afx_cos(turn), afx_sin(turn))), NULL};
    e.seen = afx_eval(amplitudes(picture, e.plates));

    afx_function step = NULL;
    afx_check(afx_create_function(&step, descend, &e, 2, 3));
    af_array guess = afx_randu(afx_dims(SIDE, SIDE), f32),
             velocity = afx_constant(0, afx_dims(SIDE, SIDE), f32);
    af_array panels = afx_div(afx_get(e.seen, AFX_ALL, AFX_ALL, 0), 2);
    for (int i = 1, shown = 1; i <= STEPS && !afx_error(); i++) {
        af_array state[] = {guess, velocity, NULL};
        af_array loss = afx_take(afx_call(step, state, 2, state), &state[2]);
        if (i < shown && i < STEPS) continue;
        printf("step %3d: the misfit is %.3g\n", i, afx_value(loss));
        panels = afx_join(1, panels, guess);
        shown *= 4;
    }
    afx_release_function(step);

    afx_save_image(output, afx_mul(255, afx_clamp(panels, 0, 1)));
    double error = afx_mean_all(afx_abs(afx_sub(guess, picture)));
    if (afx_end()) return fprintf(stderr, "phases: %s\n", afx_error_message()), 1;
    printf("the mean error is %.4f of white; wrote %s\n", error, output);
    return 0;
}
