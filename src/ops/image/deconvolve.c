#include "ops/image/deconvolve.h"

#include "ops/data/formula.h"
#include "ops/image/precision.h"
#include "ops/signal/fft.h"

// Transforms wrap round, so they work on an image whose edges are repeated for as far as the blur reaches.
typedef struct {
    ga_array *padded, *response, *adjoint, *power; // the last three are the blur's H, conj(H) and |H|^2
    ga_array *scale;                               // of `padded`, which keeps its transform in range
    dim_t before[GA_RANK];
} problem;

// The padding shows faintly in the result, so this is ArrayFire's: the next length with no factor over 7.
static dim_t padded_length(dim_t least) {
    for (;; least++) {
        dim_t rest = least;
        for (int factor = 2; factor <= 7; factor++)
            while (rest % factor == 0) rest /= factor;
        if (rest == 1) return least;
    }
}

static problem pose(ga_array *x, ga_array *blur) {
    problem p = {.before = {0}};
    ga_shape shape = x->shape;
    dim_t to_origin[GA_RANK] = {0};
    for (int d = 0; d < 2; d++) {
        shape.dims[d] = padded_length(x->dims[d] + blur->dims[d]);
        p.before[d] = (shape.dims[d] - x->dims[d]) / 2;
        to_origin[d] = -(blur->dims[d] / 2);
    }
    x = ga_floats(ga_stored(x));
    p.scale = ga_stored(ga_scale_for_squares(ga_largest_finite(x)));
    p.padded = ga_stored(ga_pad(ga_mul(x, p.scale), shape, p.before, GA_CLAMP));
    blur = ga_shift(ga_fft_resize(ga_cast(blur, p.padded->type), 2, shape.dims), to_origin);
    p.response = ga_fft_from_real(blur, 2);
    p.adjoint = ga_unary(ga_op_conj, p.response);
    p.power =
        ga_add(ga_square(ga_unary(ga_op_real, p.response)), ga_square(ga_unary(ga_op_imag, p.response)));
    return p;
}

static ga_array *filtered(ga_array *x, ga_array *gain) {
    ga_array *unscaled = ga_fft_to_real(ga_mul(ga_fft_from_real(x, 2), gain), 2, x->dims[0]);
    return ga_over(unscaled, (double)x->dims[0] * (double)x->dims[1]);
}

static ga_array *cropped(ga_array *padded, const problem *p, const ga_array *x) {
    if (ga_failed()) return ga_none();
    ga_array *scaled = ga_part(ga_part(padded, 0, p->before[0], x->dims[0]), 1, p->before[1], x->dims[1]);
    return ga_div(scaled, p->scale);
}

ga_array *ga_tikhonov(ga_array *x, ga_array *blur, double gamma) {
    if (!x->count) return ga_floats(x);
    problem p = pose(x, blur);
    ga_array *scale = ga_div(ga_number(p.power->type, 1), ga_plus(p.power, gamma));
    return cropped(filtered(p.padded, ga_mul(p.adjoint, scale)), &p, x);
}

// A round takes X to a X + relax conj(H) Y, so n of them need only a^n and the sum of the powers below it.
// Both come from repeated squaring.
ga_array *ga_landweber(ga_array *x, ga_array *blur, unsigned rounds, double relax) {
    if (!x->count) return ga_floats(x);
    problem p = pose(x, blur);
    ga_array *a = ga_plus(ga_times(p.power, -relax), 1), *power = a, *sum = ga_number(a->type, 1);
    for (int bit = 30 - __builtin_clz(rounds); bit >= 0; bit--) {
        sum = ga_add(sum, ga_mul(sum, power)), power = ga_square(power);
        if (rounds >> bit & 1) sum = ga_add(sum, power), power = ga_mul(power, a);
    }
    return cropped(filtered(p.padded, ga_add(power, ga_mul(p.adjoint, ga_times(sum, relax)))), &p, x);
}

ga_array *ga_richardson_lucy(ga_array *x, ga_array *blur, unsigned rounds) {
    if (!x->count) return ga_floats(x);
    problem p = pose(x, blur);
    ga_array *estimate = p.padded;
    for (size_t mark = ga_scope(); rounds > 0 && !ga_failed(); rounds--) {
        ga_array *blurred = filtered(estimate, p.response);
        ga_array *correction = filtered(ga_only(blurred, ga_div(p.padded, blurred)), p.adjoint);
        estimate = ga_scope_end(mark, ga_stored(ga_mul(estimate, correction)));
    }
    return cropped(estimate, &p, x);
}
