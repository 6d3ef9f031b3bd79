// Five programs of sci.c in ordinary C++, on the same inputs. harness.h says how to run them.
#define WITH_CPP_LAYER
#include "harness.h"

using af::array;
using af::end;
using af::seq;
using af::span;

namespace {

// The harness's handles, as arrays for the length of one call.
struct Arrays {
    std::vector<array> state, constants;
    Arrays() : state(std::begin(s), std::end(s)), constants(std::begin(k), std::end(k)) {}
    ~Arrays() {
        keep(state, s);
        keep(constants, k);
    }
    static void keep(const std::vector<array> &arrays, af_array *handles) {
        for (size_t i = 0; i < arrays.size(); i++)
            handles[i] = arrays[i].get() ? afx_keep(arrays[i].get()) : nullptr;
    }
};

template <void (*function)(array *, array *)> void onArrays() {
    Arrays arrays;
    function(arrays.state.data(), arrays.constants.data());
}

array noise(unsigned seed, const af::dim4 &dims) {
    return array(afx_keep(::noise(seed, AF_MAX_DIMS, dims.get())));
}

const int CX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, CY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
const int OPPOSITE[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};

array equilibrium(const array *c, const array &rho, const array &ux, const array &uy) {
    const array cu = 3 * (c[0] * ux + c[1] * uy), uu = 1.5 * (pow(ux, 2) + pow(uy, 2));
    return rho * c[2] * (1 + cu + 0.5 * pow(cu, 2) - uu);
}

void lbmInit(array *f, array *c) {
    n = SIZE(96, 1024, 4096);
    const float w[9] = {4. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 36, 1. / 36, 1. / 36, 1. / 36};
    c[0] = array(1, 1, 9, CX).as(f32);
    c[1] = array(1, 1, 9, CY).as(f32);
    c[2] = array(1, 1, 9, w);
    c[3] = array(9, OPPOSITE);
    const array x = af::range(af::dim4(n, n), 0), y = af::range(af::dim4(n, n), 1);
    c[4] = pow(x - n / 4, 2) + pow(y - n / 2, 2) < (n / 8) * (n / 8);
    *f = equilibrium(c, 1 + 0.01 * noise(1, {n, n}), af::constant(0.05, n, n), af::constant(0, n, n));
}

void lbmStep(array *state, array *c) {
    array &f = *state;
    const array rho = sum(f, 2), ux = sum(f * c[0], 2) / rho, uy = sum(f * c[1], 2) / rho;
    const array post = select(c[4], lookup(f, c[3], 2), f - 1.2 * (f - equilibrium(c, rho, ux, uy)));
    const auto moved = [&](int q) { return shift(post.slice(q), CX[q], CY[q]); };
    const auto three = [&](int q) { return join(2, moved(q), moved(q + 1), moved(q + 2)); };
    f = join(2, three(0), three(3), three(6));
}

const seq mid(1, end - 1), hi(2, end), lo(0, end - 2);

void heat3dInit(array *grids, array *) {
    n = SIZE(40, 204, 512);
    grids[0] = noise(1, {n, n, n});
    grids[1] = grids[0].copy();
}

void sweep(array &to, const array &a) {
    const array c = a(mid, mid, mid);
    const array around = (a(hi, mid, mid) + a(lo, mid, mid)) + (a(mid, hi, mid) + a(mid, lo, mid)) +
                         (a(mid, mid, hi) + a(mid, mid, lo));
    to(mid, mid, mid) = c + 0.125 * (around - 6 * c);
}

void heat3dStep(array *grids, array *) {
    sweep(grids[1], grids[0]);
    sweep(grids[0], grids[1]);
}

void fdtd2dInit(array *fields, array *) {
    n = SIZE(128, 2048, 8192);
    for (int i = 0; i < 3; i++) fields[i] = noise(i + 1, {n, n});
}

void fdtd2dStep(array *fields, array *) {
    array &hz = fields[0], &ex = fields[1], &ey = fields[2];
    const seq up(1, end), dn(0, end - 1);
    ey.col(0) = sin(0.1 * tick);
    ey(span, up) -= 0.5 * (hz(span, up) - hz(span, dn));
    ex(up, span) -= 0.5 * (hz(up, span) - hz(dn, span));
    hz(dn, dn) -= 0.7 * ((ex(up, dn) - ex(dn, dn)) + (ey(dn, up) - ey(dn, dn)));
}

array centre(const array &a) { return a(mid, mid); }
array east(const array &a) { return a(hi, mid); }
array west(const array &a) { return a(lo, mid); }
array north(const array &a) { return a(mid, hi); }
array south(const array &a) { return a(mid, lo); }
array around(const array &a) { return (east(a) + west(a)) + (north(a) + south(a)); }

void cavityInit(array *fields, array *) {
    n = SIZE(41, 64, 256);
    for (int i = 0; i < 3; i++) fields[i] = af::constant(0, n, n);
}

void cavityStep(array *fields, array *) {
    const double h = 2.0 / (n - 1), nu = 0.1, dt = h * h;
    array &u = fields[0], &v = fields[1], &p = fields[2];
    const array ux = (east(u) - west(u)) / (2 * h), uy = (north(u) - south(u)) / (2 * h);
    const array vx = (east(v) - west(v)) / (2 * h), vy = (north(v) - south(v)) / (2 * h);
    const array b = (ux + vy) / dt - pow(ux, 2) - 2 * (uy * vx) - pow(vy, 2);
    for (int it = 0; it < 50; it++) {
        p(mid, mid) = 0.25 * (around(p) - h * h * b);
        p.row(end) = p.row(end - 1);
        p.col(0) = p.col(1);
        p.row(0) = p.row(1);
        p.col(end) = 0;
    }
    const auto momentum = [&](const array &q, const array &dp) {
        const array carried = centre(u) * (centre(q) - west(q)) + centre(v) * (centre(q) - south(q));
        return centre(q) - dt / h * carried - dt / (2 * h) * dp +
               nu * dt / (h * h) * (around(q) - 4 * centre(q));
    };
    const array un = momentum(u, east(p) - west(p)), vn = momentum(v, north(p) - south(p));
    u(mid, mid) = un;
    v(mid, mid) = vn;
    for (int i = 0; i < 2; i++) {
        fields[i].col(0) = 0;
        fields[i].row(0) = 0;
        fields[i].row(end) = 0;
        fields[i].col(end) = i == 0;
    }
}

void hdiffInit(array *out, array *c) {
    n = SIZE(32, 192, 768);
    const dim_t levels = SIZE(20, 160, 160);
    c[0] = noise(1, {levels, n + 4, n + 4});
    c[1] = noise(2, {levels, n, n});
    *out = af::constant(0, levels, n, n);
}

array limited(const array &flux, const array &slope) { return select(flux * slope > 0, 0.0, flux); }

void hdiffStep(array *out, array *c) {
    const array &a = c[0];
    const seq up(1, end), dn(0, end - 1), in(2, end - 2), after(2, end - 1), before(1, end - 2);
    const array lap = 4 * a(span, mid, mid) -
                      ((a(span, mid, hi) + a(span, mid, lo)) + (a(span, hi, mid) + a(span, lo, mid)));
    const array fx =
        limited(lap(span, mid, up) - lap(span, mid, dn), a(span, in, after) - a(span, in, before));
    const array fy =
        limited(lap(span, up, mid) - lap(span, dn, mid), a(span, after, in) - a(span, before, in));
    *out =
        a(span, in, in) - c[1] * ((fx(span, span, up) - fx(span, span, dn)) + (fy(span, up) - fy(span, dn)));
}

const workload works[] = {{"lbm", onArrays<lbmInit>, onArrays<lbmStep>},
                          {"heat3d", onArrays<heat3dInit>, onArrays<heat3dStep>},
                          {"fdtd2d", onArrays<fdtd2dInit>, onArrays<fdtd2dStep>},
                          {"cavity", onArrays<cavityInit>, onArrays<cavityStep>},
                          {"hdiff", onArrays<hdiffInit>, onArrays<hdiffStep>}};

} // namespace

int main(int argc, char **argv) { return BENCH(works, argc, argv); }
