// Scientific workloads, written as a user would. sci_peers.py does the same work on the same inputs.
// harness.h says how to run them. The check of heston is the price, 6.8061 exactly.
#include "harness.h"

// D2Q9 flow past a cylinder: BGK, full-way bounce-back, periodic edges. f is n x n x 9.
static const int CX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, CY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int OPPOSITE[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static af_array equilibrium(af_array rho, af_array ux, af_array uy) {
    af_array cu = mul(3, add(mul(k[0], ux), mul(k[1], uy))), uu = mul(1.5, add(SQ(ux), SQ(uy)));
    return mul(mul(rho, k[2]), sub(add(add(1, cu), mul(0.5, SQ(cu))), uu));
}
static void lbm_init(void) {
    n = SIZE(96, 1024, 4096);
    const float w[9] = {4. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 36, 1. / 36, 1. / 36, 1. / 36};
    put(k + 0, afx_cast(afx_create_array(CX, afx_dims(1, 1, 9), s32), f32));
    put(k + 1, afx_cast(afx_create_array(CY, afx_dims(1, 1, 9), s32), f32));
    put(k + 2, afx_create_array(w, afx_dims(1, 1, 9), f32));
    put(k + 3, afx_create_array(OPPOSITE, afx_dims(9), s32));
    af_array x = afx_range(afx_dims(n, n), 0, f32), y = afx_range(afx_dims(n, n), 1, f32);
    put(k + 4, afx_lt(add(SQ(sub(x, n / 4)), SQ(sub(y, n / 2))), (n / 8) * (n / 8)));
    put(s, equilibrium(add(1, mul(0.01, noise(1, afx_dims(n, n)))), fill(0.05, n, n), fill(0, n, n)));
}
static void lbm_step(void) {
    af_array f = s[0], rho = afx_sum(f, 2), moved[9];
    af_array ux = dvd(afx_sum(mul(f, k[0]), 2), rho), uy = dvd(afx_sum(mul(f, k[1]), 2), rho);
    af_array post = sub(f, mul(1.2, sub(f, equilibrium(rho, ux, uy))));
    post = afx_select(k[4], afx_lookup(f, k[3], 2), post);
    for (int q = 0; q < 9; q++) moved[q] = afx_shift(GET(post, ALL, ALL, AT(q)), CX[q], CY[q], 0, 0);
    put(s, afx_join_many(2, 9, moved));
}

// Seven-point heat: B's interior from A, then A's from B. heat3d_self is one sweep from A to A.
static void heat3d_init(void) {
    n = SIZE(40, 204, 512);
    put(s, noise(1, afx_dims(n, n, n)));
    put(s + 1, afx_copy_array(s[0]));
}
static void sweep(af_array to, af_array a) {
    af_array c = GET(a, MID, MID, MID);
    af_array around = add(
        add(add(GET(a, HI, MID, MID), GET(a, LO, MID, MID)), add(GET(a, MID, HI, MID), GET(a, MID, LO, MID))),
        add(GET(a, MID, MID, HI), GET(a, MID, MID, LO)));
    SET(to, add(c, mul(0.125, sub(around, mul(6, c)))), MID, MID, MID);
}
static void heat3d_step(void) { sweep(s[1], s[0]), sweep(s[0], s[1]); }
static void heat3d_self_step(void) { sweep(s[0], s[0]); }

// FDTD on a Yee grid, with slice updates in place.
static void fdtd2d_init(void) {
    n = SIZE(128, 2048, 8192);
    for (int i = 0; i < 3; i++) put(s + i, noise(i + 1, afx_dims(n, n)));
}
static void fdtd2d_step(void) {
    af_array hz = s[0], ex = s[1], ey = s[2];
    af_seq up = R(1, 0), dn = R(0, -1);
    SET(ey, ticks ? add(fill(0, n, 1), afx_sin(mul(0.1, ticks))) : fill(sin(0.1 * tick), n, 1), ALL, AT(0));
    SET(ey, sub(GET(ey, ALL, up), mul(0.5, sub(GET(hz, ALL, up), GET(hz, ALL, dn)))), ALL, up);
    SET(ex, sub(GET(ex, up, ALL), mul(0.5, sub(GET(hz, up, ALL), GET(hz, dn, ALL)))), up, ALL);
    af_array curl = add(sub(GET(ex, up, dn), GET(ex, dn, dn)), sub(GET(ey, dn, up), GET(ey, dn, dn)));
    SET(hz, sub(GET(hz, dn, dn), mul(0.7, curl)), dn, dn);
}

// Lid-driven cavity: 50 Jacobi sweeps for the pressure in each step. Axis 0 is x.
#define C_(a) GET(a, MID, MID)
#define E_(a) GET(a, HI, MID)
#define W_(a) GET(a, LO, MID)
#define N_(a) GET(a, MID, HI)
#define S_(a) GET(a, MID, LO)
static void cavity_init(void) {
    n = SIZE(41, 64, 256);
    for (int i = 0; i < 3; i++) put(s + i, fill(0, n, n));
}
static af_array momentum(af_array q, af_array u, af_array v, af_array dp, double h, double dt, double nu) {
    af_array carried = add(mul(C_(u), sub(C_(q), W_(q))), mul(C_(v), sub(C_(q), S_(q))));
    af_array lap = sub(add(add(E_(q), W_(q)), add(N_(q), S_(q))), mul(4, C_(q)));
    return add(sub(sub(C_(q), mul(dt / h, carried)), mul(dt / (2 * h), dp)), mul(nu * dt / (h * h), lap));
}
static void cavity_step(void) {
    const double h = 2.0 / (n - 1), nu = 0.1, dt = h * h;
    af_array u = s[0], v = s[1], p = s[2];
    af_array ux = dvd(sub(E_(u), W_(u)), 2 * h), uy = dvd(sub(N_(u), S_(u)), 2 * h);
    af_array vx = dvd(sub(E_(v), W_(v)), 2 * h), vy = dvd(sub(N_(v), S_(v)), 2 * h);
    af_array b = sub(sub(sub(dvd(add(ux, vy), dt), SQ(ux)), mul(2, mul(uy, vx))), SQ(vy));
    for (int it = 0; it < 50; it++) {
        afx_begin();
        SET(p, mul(0.25, sub(add(add(E_(p), W_(p)), add(N_(p), S_(p))), mul(h * h, b))), MID, MID);
        SET(p, GET(p, AT(-2), ALL), AT(-1), ALL);
        SET(p, GET(p, ALL, AT(1)), ALL, AT(0));
        SET(p, GET(p, AT(1), ALL), AT(0), ALL);
        SET(p, fill(0, n, 1), ALL, AT(-1));
        afx_end();
    }
    af_array un = momentum(u, u, v, sub(E_(p), W_(p)), h, dt, nu);
    af_array vn = momentum(v, u, v, sub(N_(p), S_(p)), h, dt, nu);
    SET(u, un, MID, MID), SET(v, vn, MID, MID);
    for (int i = 0; i < 2; i++) {
        SET(s[i], fill(0, n, 1), ALL, AT(0));
        SET(s[i], fill(0, 1, n), AT(0), ALL);
        SET(s[i], fill(0, 1, n), AT(-1), ALL);
        SET(s[i], fill(i == 0, n, 1), ALL, AT(-1));
    }
}

// COSMO's horizontal diffusion with a flux limiter. Axis 0 is the height.
static void hdiff_init(void) {
    n = SIZE(32, 192, 768);
    dim_t levels = SIZE(20, 160, 160);
    put(k, noise(1, afx_dims(levels, n + 4, n + 4)));
    put(k + 1, noise(2, afx_dims(levels, n, n)));
    put(s, afx_constant(0, afx_dims(levels, n, n), f32));
}
static af_array limited(af_array flux, af_array slope) {
    return afx_select(afx_gt(mul(flux, slope), 0), 0, flux);
}
static void hdiff_step(void) {
    af_array a = k[0];
    af_seq up = R(1, 0), dn = R(0, -1), in = R(2, -2);
    af_array lap = sub(mul(4, GET(a, ALL, MID, MID)), add(add(GET(a, ALL, MID, HI), GET(a, ALL, MID, LO)),
                                                          add(GET(a, ALL, HI, MID), GET(a, ALL, LO, MID))));
    af_array fx = limited(sub(GET(lap, ALL, MID, up), GET(lap, ALL, MID, dn)),
                          sub(GET(a, ALL, in, R(2, -1)), GET(a, ALL, in, R(1, -2))));
    af_array fy = limited(sub(GET(lap, ALL, up, MID), GET(lap, ALL, dn, MID)),
                          sub(GET(a, ALL, R(2, -1), in), GET(a, ALL, R(1, -2), in)));
    af_array spread = add(sub(GET(fx, ALL, ALL, up), GET(fx, ALL, ALL, dn)),
                          sub(GET(fy, ALL, up, ALL), GET(fy, ALL, dn, ALL)));
    put(s, sub(GET(a, ALL, in, in), mul(k[1], spread)));
}

// Pseudo-spectral vorticity equation: 2/3 rule, Euler for advection, Crank-Nicolson for viscosity.
static void spectral_init(void) {
    n = SIZE(64, 1024, 4096);
    const double half = 0.5 * 1e-2 * 1e-4; // dt nu / 2
    af_array kx = afx_range(afx_dims(n / 2 + 1), 0, f32), ky = afx_range(afx_dims(1, n), 1, f32);
    ky = afx_select(afx_lt(ky, n / 2), ky, sub(ky, n));
    af_array k2 = add(SQ(kx), SQ(ky));
    af_array keep = afx_cast(afx_and(afx_lt(kx, n / 3), afx_lt(afx_abs(ky), n / 3)), f32);
    put(k + 0, afx_cplx2(0, kx));
    put(k + 1, afx_cplx2(0, ky));
    put(k + 2, afx_select(afx_gt(k2, 0), dvd(1, k2), 0));
    put(k + 3, dvd(sub(1, mul(half, k2)), add(1, mul(half, k2))));
    put(k + 4, dvd(mul(1e-2, keep), add(1, mul(half, k2))));
    put(s, mul(keep, afx_fft2_r2c(mul(20, sub(noise(1, afx_dims(n, n)), 0.5)), 1, 0, 0)));
}
static af_array to_grid(af_array a) { return afx_fft2_c2r(a, 1.0 / (n * n), false); }
static void spectral_step(void) {
    af_array w = s[0], psi = mul(w, k[2]);
    af_array advection = sub(mul(to_grid(mul(k[1], psi)), to_grid(mul(k[0], w))),
                             mul(to_grid(mul(k[0], psi)), to_grid(mul(k[1], w))));
    put(s, sub(mul(k[3], w), mul(k[4], afx_fft2_r2c(advection, 1, 0, 0))));
}

// A step is a whole image of 200 iterations.
static void mandelbrot_init(void) {
    n = SIZE(128, 1024, 4096);
    put(k + 0, sub(mul(afx_range(afx_dims(n), 0, f32), 3.0 / n), 2.25));
    put(k + 1, sub(mul(afx_range(afx_dims(1, n), 1, f32), 2.5 / n), 1.25));
}
static void mandelbrot_step(void) {
    af_array x = fill(0, n, n), y = x, count = afx_constant(0, afx_dims(n, n), s32);
    for (int it = 0; it < 200; it++) {
        af_array xx = mul(x, x), yy = mul(y, y), inside = afx_lt(add(xx, yy), 4);
        y = afx_select(inside, add(mul(2, mul(x, y)), k[1]), y);
        x = afx_select(inside, add(sub(xx, yy), k[0]), x);
        count = add(count, inside);
        afx_carry(x, y, count);
    }
    put(s, count);
}

// Particle in cell: a push, then a cloud-in-cell deposit on a periodic grid.
static void deposit_init(void) {
    n = SIZE(32, 128, 512);
    dim_t count = SIZE(20000, 1 << 20, 1 << 24);
    for (int i = 0; i < 2; i++) put(s + 1 + i, mul(n, noise(1 + i, afx_dims(count))));
    for (int i = 0; i < 2; i++) put(k + i, sub(noise(3 + i, afx_dims(count)), 0.5));
    put(k + 2, noise(5, afx_dims(count)));
}
static void push(af_array *cells, af_array *charges) {
    af_array cell[2], part[2], corners[4], shares[4];
    for (int d = 0; d < 2; d++) {
        af_array x = add(s[1 + d], k[d]);
        put(s + 1 + d, x = sub(x, mul(n, afx_floor(dvd(x, n)))));
        cell[d] = afx_cast(afx_floor(x), s32), part[d] = sub(x, afx_floor(x));
    }
    for (int c = 0; c < 4; c++) {
        corners[c] =
            add(afx_bitand(add(cell[0], c & 1), n - 1), mul(afx_bitand(add(cell[1], c >> 1), n - 1), n));
        shares[c] = mul(mul(k[2], c & 1 ? part[0] : sub(1, part[0])), c >> 1 ? part[1] : sub(1, part[1]));
    }
    *cells = afx_join_many(1, 4, corners), *charges = afx_join_many(1, 4, shares);
}
static void deposit_by(afx_scatter_op op) {
    af_array cells, charges, rho = fill(0, n, n);
    push(&cells, &charges);
    SCATTER(rho, cells, charges, op, AFX_FLAT);
    put(s, rho);
}
static void deposit_step(void) { deposit_by(AFX_SCATTER_ADD); }
static void deposit_any_order_step(void) { deposit_by(AFX_SCATTER_ADD_ANY_ORDER); }

// Lloyd's iteration: 16 dimensions, 64 centres.
static void kmeans_full_init(void) {
    n = SIZE(4096, 1 << 17, 1 << 21);
    put(k, noise(1, afx_dims(16, n)));
    put(s, afx_copy_array(GET(k[0], ALL, R(0, 64))));
}
static void kmeans_full_step(void) {
    af_array distance = afx_sum(SQ(sub(afx_moddims(k[0], afx_dims(16, 1, n)), s[0])), 0);
    af_array label = afx_moddims(afx_imin(distance, 1).second, afx_dims(1, n));
    af_array sums = fill(0, 16, 64), sizes = fill(0, 1, 64);
    SCATTER(sums, label, k[0], AFX_SCATTER_ADD, 1);
    SCATTER(sizes, label, fill(1, 1, 1), AFX_SCATTER_ADD, 1);
    put(s, dvd(sums, afx_maxof(sizes, 1)));
}

// A step prices a call by 100 full-truncation Euler steps. Broadie and Kaya's case: 6.8061.
static void heston_init(void) { n = SIZE(1 << 15, 1 << 18, 1 << 22); }
static void heston_step(void) {
    const double kappa = 6.21, theta = 0.019, sigma = 0.61, rho = -0.7, r = 0.0319, dt = 0.01;
    af_array x = fill(0, n, 1), v = fill(0.010201, n, 1);
    for (int t = 0; t < 100; t++) {
        af_array z1 = afx_randn(afx_dims(n), f32);
        af_array z2 = afx_randn(afx_dims(n), f32);
        af_array vp = afx_maxof(v, 0), root = afx_sqrt(mul(vp, dt));
        x = add(add(x, mul(sub(r, mul(0.5, vp)), dt)), mul(root, z1));
        v = add(add(v, mul(kappa * dt, sub(theta, vp))),
                mul(mul(sigma, root), add(mul(rho, z1), mul(sqrt(1 - rho * rho), z2))));
        afx_carry(x, v);
    }
    put(s, mul(exp(-r), afx_mean(afx_maxof(sub(mul(100, afx_exp(x)), 100), 0), 0)));
}

static const workload works[] = {WORK(lbm, lbm),
                                 WORK(heat3d, heat3d),
                                 WORK(heat3d_self, heat3d),
                                 WORK(fdtd2d, fdtd2d),
                                 WORK(cavity, cavity),
                                 WORK(hdiff, hdiff),
                                 WORK(spectral, spectral),
                                 WORK(mandelbrot, mandelbrot),
                                 WORK(deposit, deposit),
                                 WORK(deposit_any_order, deposit),
                                 WORK(kmeans_full, kmeans_full),
                                 WORK(heston, heston)};

int main(int argc, char **argv) { return BENCH(works, argc, argv); }
