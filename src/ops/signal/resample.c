#include "ops/signal/resample.h"

#include <math.h>

#include "exec/item.h"
#include "ops/data/formula.h"
#include "ops/signal/kernels/items.def"
#include "ops/signal/tapers.h"

// SciPy's filter: a sinc with so many zeros on each side, under a Kaiser window.
enum { ZEROS = 10, BETA = 5 };

// Its taps add up to 1.
static ga_array *low_pass(dim_t rate) {
    dim_t half = ZEROS * rate;
    ga_array *window = ga_taper(AFX_WINDOW_KAISER, BETA, 2 * half + 1, false);
    ga_array *angle = ga_times(ga_cast(ga_steps(0, -half, 2 * half + 1), window->type), M_PI / (double)rate);
    ga_array *sinc = ga_select(angle, ga_div(ga_unary(ga_op_sin, angle), angle), ga_number(angle->type, 1));
    ga_array *taps = ga_stored(ga_mul(sinc, window));
    return ga_div(taps, ga_reduce(ga_op_add, taps, 1));
}

ga_array *ga_resample(ga_array *x, dim_t up, dim_t down) {
    dim_t common = ga_gcd(up, down), length = x->dims[0];
    up /= common, down /= common;
    if (up == down || !ga_assert(up > 0 && down > 0)) return x;
    if (!ga_check(length <= GA_MAX_ELEMENTS / up, AF_ERR_SIZE, "up times the length is more than 2^56"))
        return x;
    dim_t rate = ga_max(up, down), each = ga_div_up(2 * rate * ZEROS + 1, up),
          results = ga_div_up(length * up, down);
    ga_array *taps =
        ga_pad(ga_times(low_pass(rate), (double)up), GA_SHAPE(up * each), GA_STEPS(0), GA_STRAIGHT);
    ga_array *phases = ga_flip(ga_swap_axes(ga_reshape(taps, GA_SHAPE(up, each)), 0, 1), 0);
    ga_array *arrays[] = {ga_new(x->type, GA_SHAPE(results, x->dims[1])), x, ga_cast(phases, x->type)};
    ga_call_item(&ga_item_polyphase, x->type, arrays[0]->count, arrays,
                 (dim_t[]){length, results, up, down, each, rate * ZEROS});
    return arrays[0];
}
