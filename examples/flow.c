// Simulates flow past a cylinder by the lattice Boltzmann method (D2Q9, BGK), and draws the vortex street
// behind it: red where the fluid turns anticlockwise, and blue where it turns clockwise.

#include <gpuarray.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// Lengths are in cells, and times in steps. Axis 0 is y, which points down the picture, and axis 1 is x.
enum { HEIGHT = 120, WIDTH = 400, BAND = 50, RADIUS = 9, STEPS = 4000, ZOOM = 2 };
#define SPEED 0.1 // of the stream; well under that of sound, 0.577
#define REYNOLDS 110

// A cell holds a population of particles for each of these velocities.
enum { Q = 9 };
static const int CX[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, CY[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int OPPOSITE[Q] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const double WEIGHT[Q] = {4. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 36, 1. / 36, 1. / 36, 1. / 36};

typedef struct {
    af_array density, ux, uy;
} fluid;

static fluid moments(const af_array f[Q]) {
    af_array density = f[0], px = afx_mul(f[0], 0), py = px;
    for (int q = 1; q < Q; q++) {
        density = afx_add(density, f[q]);
        if (CX[q]) px = afx_add(px, afx_mul(CX[q], f[q]));
        if (CY[q]) py = afx_add(py, afx_mul(CY[q], f[q]));
    }
    return (fluid){density, afx_div(px, density), afx_div(py, density)};
}

static af_array equilibrium(fluid m, int q) {
    af_array cu = afx_add(afx_mul(3 * CX[q], m.ux), afx_mul(3 * CY[q], m.uy));
    af_array uu = afx_add(afx_mul(m.ux, m.ux), afx_mul(m.uy, m.uy));
    af_array series = afx_add(afx_sub(1, afx_mul(1.5, uu)), afx_mul(cu, afx_add(1, afx_mul(0.5, cu))));
    return afx_mul(afx_mul(WEIGHT[q], m.density), series);
}

// Particles collide, or bounce back inside the cylinder, and then move one cell. The edges wrap round, so
// a band at the far end, which is not drawn, absorbs the wake, and returns the fluid to a uniform stream.
static void step(af_array f[Q], af_array solid, af_array absorbed) {
    const double viscosity = SPEED * 2 * RADIUS / REYNOLDS, rate = 1 / (3 * viscosity + 0.5);
    fluid m = moments(f);
    af_array next[Q];
    for (int q = 0; q < Q; q++) {
        double cu = 3 * CX[q] * SPEED, stream = WEIGHT[q] * (1 - 1.5 * SPEED * SPEED + cu * (1 + 0.5 * cu));
        af_array g = afx_add(f[q], afx_mul(rate, afx_sub(equilibrium(m, q), f[q])));
        g = afx_add(g, afx_mul(absorbed, afx_sub(stream, g)));
        next[q] = afx_shift(afx_select(solid, f[OPPOSITE[q]], g), CY[q], CX[q], 0, 0);
    }
    for (int q = 0; q < Q; q++) f[q] = next[q];
}

static af_array vorticity(fluid m) {
    af_array dux_dy = afx_sub(afx_shift(m.ux, -1, 0, 0, 0), afx_shift(m.ux, 1, 0, 0, 0));
    af_array duy_dx = afx_sub(afx_shift(m.uy, 0, -1, 0, 0), afx_shift(m.uy, 0, 1, 0, 0));
    return afx_mul(0.5, afx_sub(dux_dy, duy_dx));
}

static af_array colour(float red, float green, float blue) {
    return afx_create_array((float[]){red, green, blue}, afx_dims(1, 1, 3), f32);
}
static af_array blend(af_array from, af_array to, af_array share) {
    return afx_add(from, afx_mul(share, afx_sub(to, from)));
}
static af_array draw(af_array spin, af_array from_centre) {
    af_array level = afx_tanh(afx_mul(spin, RADIUS / SPEED));
    af_array picture = blend(colour(255, 255, 255), colour(190, 25, 40), afx_maxof(level, 0));
    picture = blend(picture, colour(25, 90, 180), afx_maxof(afx_mul(level, -1), 0));
    picture = blend(picture, colour(50, 50, 50), afx_clamp(afx_sub(RADIUS + 1, from_centre), 0, 1));
    picture = afx_get(picture, AFX_ALL, afx_slice(0, -BAND));
    return afx_resize(picture, ZOOM * HEIGHT, ZOOM * (WIDTH - BAND), AF_INTERP_BILINEAR);
}

int main(int argc, char **argv) {
    char *end = "";
    long steps = argc > 2 ? strtol(argv[2], &end, 10) : STEPS;
    if (argc > 3 || (argc > 1 && argv[1][0] == '-') || steps < 1 || *end) {
        fprintf(stderr, "usage: %s [PICTURE [STEPS]]\n", argv[0]);
        return 2;
    }
    const char *output = argc > 1 ? argv[1] : "flow.png";

    afx_begin();
    af_array y = afx_range(afx_dims(HEIGHT, WIDTH), 0, f32), x = afx_range(afx_dims(HEIGHT, WIDTH), 1, f32);
    af_array from_centre = afx_hypot(afx_sub(x, WIDTH / 8), afx_sub(y, HEIGHT / 2));
    af_array solid = afx_lt(from_centre, RADIUS);
    af_array absorbed = afx_mul(0.2, afx_pow(afx_maxof(afx_div(afx_sub(x, WIDTH - BAND), BAND), 0), 2));

    // A sideways gust behind the cylinder breaks the symmetry, so that vortices are shed from the start.
    af_array from_gust = afx_hypot(afx_sub(x, WIDTH / 8 + 3 * RADIUS), afx_sub(y, HEIGHT / 2));
    af_array gust = afx_mul(SPEED, afx_exp(afx_mul(-1, afx_pow(afx_div(from_gust, 2 * RADIUS), 2))));
    af_array ones = afx_constant(1, afx_dims(HEIGHT, WIDTH), f32), f[Q];
    for (int q = 0; q < Q; q++) f[q] = equilibrium((fluid){ones, afx_mul(SPEED, ones), gust}, q);

    afx_begin();
    for (long t = 0; t < steps && !afx_error(); t++) {
        step(f, solid, absorbed);
        afx_carry_arrays(Q, f);
    }
    fluid m = moments(f);
    m.ux = afx_select(solid, 0, m.ux), m.uy = afx_select(solid, 0, m.uy);
    afx_save_image(output, draw(vorticity(m), from_centre));
    double density = afx_mean_all(m.density);
    double fastest = afx_max_all(afx_hypot(m.ux, m.uy));
    afx_end();

    if (afx_end()) {
        fprintf(stderr, "flow: %s\n", afx_error_message());
        return 1;
    }
    printf("after %ld steps the mean density is %.3f, and the top speed %.2f times the stream's; wrote %s\n",
           steps, density, fastest / SPEED, output);
    return 0;
}
