// One program for each of ten common kinds of array code, written as a user would. kinds_peers.py does the
// same work on the same inputs. harness.h says how to run them.
#include "harness.h"

// Coupled fields stepped together: Gray-Scott reaction and diffusion, periodic, 4 time steps.
static void gray_scott_init(void) {
    n = SIZE(96, 1024, 4096);
    put(s, mul(0.5, noise(1, afx_dims(n, n))));
    put(s + 1, sub(1, mul(0.5, noise(2, afx_dims(n, n)))));
}
static af_array periodic_laplacian(af_array a) {
    af_array across = add(afx_shift(a, 1, 0, 0, 0), afx_shift(a, -1, 0, 0, 0));
    af_array along = add(afx_shift(a, 0, 1, 0, 0), afx_shift(a, 0, -1, 0, 0));
    return sub(add(across, along), mul(4, a));
}
static void gray_scott_step(void) {
    const double feed = 0.035, kill = 0.065;
    af_array v = s[0], u = s[1];
    for (int t = 0; t < 4; t++) {
        af_array reaction = mul(u, mul(v, v));
        u = add(u, add(sub(mul(0.16, periodic_laplacian(u)), reaction), mul(feed, sub(1, u))));
        v = add(v, sub(add(mul(0.08, periodic_laplacian(v)), reaction), mul(feed + kill, v)));
        afx_carry(u, v);
    }
    put(s, v), put(s + 1, u);
}

// Time levels rotated, with edges assigned from neighbours: leapfrog waves in a medium whose speed varies,
// between reflecting walls. The state is the present level, the last, and room for the next.
static void wave_init(void) {
    n = SIZE(128, 2048, 8192);
    put(k, add(0.1, mul(0.3, noise(2, afx_dims(n - 2, n - 2)))));
    put(s, sub(noise(1, afx_dims(n, n)), 0.5));
    put(s + 1, afx_copy_array(s[0]));
    put(s + 2, fill(0, n, n));
}
static af_array neighbours(af_array a) {
    return add(add(GET(a, HI, MID), GET(a, LO, MID)), add(GET(a, MID, HI), GET(a, MID, LO)));
}
static void wave_step(void) {
    af_array u = s[0], last = s[1], next = s[2], centre = GET(u, MID, MID);
    af_array laplacian = sub(neighbours(u), mul(4, centre));
    SET(next, add(sub(mul(2, centre), GET(last, MID, MID)), mul(k[0], laplacian)), MID, MID);
    SET(next, GET(next, AT(1), ALL), AT(0), ALL);
    SET(next, GET(next, AT(-2), ALL), AT(-1), ALL);
    SET(next, GET(next, ALL, AT(1)), ALL, AT(0));
    SET(next, GET(next, ALL, AT(-2)), ALL, AT(-1));
    s[0] = next, s[1] = u, s[2] = last;
}

// Updates through stepped slices: 4 red-black sweeps of successive over-relaxation for Poisson's equation.
static void sor_init(void) {
    n = SIZE(66, 1026, 4098);
    put(k, sub(noise(2, afx_dims(n, n)), 0.5));
    put(s, noise(1, afx_dims(n, n)));
}
static af_seq every_other(dim_t first, dim_t count) { return af_make_seq(first, first + 2 * (count - 1), 2); }
static void relax(af_array u, int i, int j) {
    const double omega = 1.5;
    dim_t count = n / 2 - 1;
    af_seq x = every_other(i, count), y = every_other(j, count);
    af_array around = add(add(GET(u, every_other(i + 1, count), y), GET(u, every_other(i - 1, count), y)),
                          add(GET(u, x, every_other(j + 1, count)), GET(u, x, every_other(j - 1, count))));
    SET(u, add(mul(1 - omega, GET(u, x, y)), mul(omega / 4, add(around, GET(k[0], x, y)))), x, y);
}
static void sor_step(void) {
    for (int sweep = 0; sweep < 4; sweep++) {
        afx_begin();
        relax(s[0], 1, 1), relax(s[0], 2, 2);
        relax(s[0], 2, 1), relax(s[0], 1, 2);
        afx_end();
    }
}

// Grids of many sizes in one step: a V-cycle for Poisson's equation, with weighted Jacobi, full weighting and
// bilinear interpolation. f includes the square of the spacing.
static void multigrid_init(void) {
    n = SIZE(33, 1025, 4097);
    put(k, sub(noise(1, afx_dims(n, n)), 0.5));
    put(s, fill(0, n, n));
}
static af_array residual(af_array u, af_array f) {
    return add(GET(f, MID, MID), sub(neighbours(u), mul(4, GET(u, MID, MID))));
}
static void smooth(af_array u, af_array f) {
    for (int sweep = 0; sweep < 2; sweep++) SET(u, add(GET(u, MID, MID), mul(0.2, residual(u, f))), MID, MID);
}
static af_array coarsen(af_array r, dim_t coarse) { // from a grid's interior
    af_seq lo = every_other(0, coarse - 2), on = every_other(1, coarse - 2), hi = every_other(2, coarse - 2);
    af_array sides = add(add(GET(r, lo, on), GET(r, hi, on)), add(GET(r, on, lo), GET(r, on, hi)));
    af_array corners = add(add(GET(r, lo, lo), GET(r, hi, lo)), add(GET(r, lo, hi), GET(r, hi, hi)));
    af_array f = fill(0, coarse, coarse);
    SET(f, add(add(GET(r, on, on), mul(0.5, sides)), mul(0.25, corners)), MID, MID);
    return f;
}
static af_array refine(af_array e, dim_t coarse) {
    af_seq even = every_other(0, coarse), odd = every_other(1, coarse - 1), up = R(1, 0), dn = R(0, -1);
    af_array fine = fill(0, 2 * coarse - 1, 2 * coarse - 1);
    SET(fine, e, even, even);
    SET(fine, mul(0.5, add(GET(e, dn, ALL), GET(e, up, ALL))), odd, even);
    SET(fine, mul(0.5, add(GET(e, ALL, dn), GET(e, ALL, up))), even, odd);
    SET(fine, mul(0.25, add(add(GET(e, dn, dn), GET(e, up, dn)), add(GET(e, dn, up), GET(e, up, up)))), odd,
        odd);
    return fine;
}
static af_array v_cycle(af_array u, af_array f, dim_t side) {
    smooth(u, f);
    if (side > 3) {
        dim_t coarse = side / 2 + 1;
        af_array error = v_cycle(fill(0, coarse, coarse), coarsen(residual(u, f), coarse), coarse);
        u = add(u, refine(error, coarse));
    }
    smooth(u, f);
    return u;
}
static void multigrid_step(void) { put(s, v_cycle(s[0], k[0], n)); }

// Slices that shrink each round: a step is a whole LU factorisation, without pivoting.
static void lu_init(void) {
    n = SIZE(24, 512, 2048);
    put(k, add(sub(noise(1, afx_dims(n, n)), 0.5), mul(0.5 * sqrt(n), afx_identity(afx_dims(n, n), f32))));
}
static void lu_step(void) {
    af_array a = afx_copy_array(k[0]);
    for (dim_t p = 0; p < n - 1; p++) {
        afx_begin();
        af_seq rest = R(p + 1, 0);
        SET(a, dvd(GET(a, rest, AT(p)), GET(a, AT(p), AT(p))), rest, AT(p));
        SET(a, sub(GET(a, rest, rest), mul(GET(a, rest, AT(p)), GET(a, AT(p), rest))), rest, rest);
        afx_end();
    }
    put(s, a);
}

// Recurrences over columns: implicit diffusion by the Thomas algorithm. Each row is a tridiagonal system.
#define COLUMN(a, j) GET(a, ALL, AT(j))
static void thomas_init(void) {
    n = SIZE(16, 128, 256);
    dim_t systems = SIZE(256, 1 << 14, 1 << 17);
    put(k, mul(-1, noise(2, afx_dims(systems, n))));
    put(k + 2, mul(-1, noise(3, afx_dims(systems, n))));
    put(k + 1, sub(sub(1, k[0]), k[2]));
    put(s, noise(1, afx_dims(systems, n)));
}
static void thomas_step(void) {
    af_array below = k[0], diagonal = k[1], above = k[2], d = s[0];
    dim_t systems = afx_get_elements(d) / n;
    af_array c = fill(0, systems, n), x = fill(0, systems, n);
    SET(c, dvd(COLUMN(above, 0), COLUMN(diagonal, 0)), ALL, AT(0));
    SET(x, dvd(COLUMN(d, 0), COLUMN(diagonal, 0)), ALL, AT(0));
    for (dim_t j = 1; j < n; j++) {
        afx_begin();
        af_array pivot = sub(COLUMN(diagonal, j), mul(COLUMN(below, j), COLUMN(c, j - 1)));
        SET(c, dvd(COLUMN(above, j), pivot), ALL, AT(j));
        SET(x, dvd(sub(COLUMN(d, j), mul(COLUMN(below, j), COLUMN(x, j - 1))), pivot), ALL, AT(j));
        afx_end();
    }
    for (dim_t j = n - 2; j >= 0; j--) {
        afx_begin();
        SET(x, sub(COLUMN(x, j), mul(COLUMN(c, j), COLUMN(x, j + 1))), ALL, AT(j));
        afx_end();
    }
    put(s, x);
}

// Runge-Kutta on many small systems: 50 classical steps of an ensemble of Lorenz systems.
typedef struct {
    af_array x, y, z;
} point;
static void lorenz_init(void) {
    n = SIZE(4096, 1 << 18, 1 << 22);
    for (int i = 0; i < 3; i++) put(s + i, mul(20, sub(noise(1 + i, afx_dims(n)), 0.5)));
}
static point slope(point p) {
    point d = {mul(10, sub(p.y, p.x)), sub(mul(p.x, sub(28, p.z)), p.y),
               sub(mul(p.x, p.y), mul(8.0 / 3, p.z))};
    return d;
}
static point moved(point p, double h, point d) {
    point q = {add(p.x, mul(h, d.x)), add(p.y, mul(h, d.y)), add(p.z, mul(h, d.z))};
    return q;
}
static void lorenz_step(void) {
    const double h = 0.005;
    point p = {s[0], s[1], s[2]};
    for (int t = 0; t < 50; t++) {
        point k1 = slope(p), k2 = slope(moved(p, h / 2, k1));
        point k3 = slope(moved(p, h / 2, k2)), k4 = slope(moved(p, h, k3));
        p = moved(moved(moved(moved(p, h / 6, k1), h / 3, k2), h / 3, k3), h / 6, k4);
        afx_carry(p.x, p.y, p.z);
    }
    put(s, p.x), put(s + 1, p.y), put(s + 2, p.z);
}

// All pairs of 3 x N points: softened gravity, by symplectic Euler. The state is velocities and positions.
static void nbody_init(void) {
    n = SIZE(256, 4096, 16384);
    put(k, dvd(noise(2, afx_dims(1, n)), n));
    put(s, fill(0, 3, n));
    put(s + 1, noise(1, afx_dims(3, n)));
}
static void nbody_step(void) {
    const double dt = 0.01, softening = 1e-3;
    af_array apart = sub(s[1], afx_moddims(s[1], afx_dims(3, 1, n)));
    af_array inverse = afx_rsqrt(add(afx_sum(mul(apart, apart), 0), softening));
    af_array pull = afx_sum(mul(apart, mul(k[0], mul(inverse, mul(inverse, inverse)))), 1);
    put(s, add(s[0], mul(dt, afx_moddims(pull, afx_dims(3, n)))));
    put(s + 1, add(s[1], mul(dt, s[0])));
}

// Small products in a recurrence: an Elman network reads a batch of sequences of n inputs.
static void rnn_init(void) {
    n = SIZE(20, 200, 200);
    dim_t hidden = SIZE(16, 64, 128), inputs = hidden / 2, batch = SIZE(4, 16, 64);
    put(k, mul(2 / sqrt(hidden), sub(noise(1, afx_dims(hidden, hidden)), 0.5)));
    put(k + 1, mul(4 / sqrt(inputs), sub(noise(2, afx_dims(hidden, inputs)), 0.5)));
    put(k + 2, mul(0.2, sub(noise(3, afx_dims(hidden)), 0.5)));
    put(k + 3, sub(noise(4, afx_dims(inputs, batch, n)), 0.5));
    put(s, fill(0, hidden, batch));
}
static af_array product(af_array a, af_array b) { return afx_matmul(a, b, AF_MAT_NONE, AF_MAT_NONE); }
static void rnn_step(void) {
    af_array h = s[0];
    for (dim_t t = 0; t < n; t++) {
        h = afx_tanh(add(add(product(k[0], h), product(k[1], GET(k[3], ALL, ALL, AT(t)))), k[2]));
        afx_carry(h);
    }
    put(s, h);
}

// An array updated from its own row and column, at a pivot that moves: a step is all of Floyd-Warshall.
static void floyd_init(void) {
    n = SIZE(48, 512, 2048);
    put(k, mul(add(0.01, noise(1, afx_dims(n, n))), sub(1, afx_identity(afx_dims(n, n), f32))));
}
static void floyd_step(void) {
    af_array d = k[0];
    for (dim_t p = 0; p < n; p++) {
        d = afx_minof(d, add(GET(d, ALL, AT(p)), GET(d, AT(p), ALL)));
        afx_carry(d);
    }
    put(s, d);
}

static const workload works[] = {WORK(gray_scott, gray_scott),
                                 WORK(wave, wave),
                                 WORK(sor, sor),
                                 WORK(multigrid, multigrid),
                                 WORK(lu, lu),
                                 WORK(thomas, thomas),
                                 WORK(lorenz, lorenz),
                                 WORK(nbody, nbody),
                                 WORK(rnn, rnn),
                                 WORK(floyd, floyd)};

int main(int argc, char **argv) { return BENCH(works, argc, argv); }
