// Most sums fit a float. For the others each operand is split into digits, whose sums of products do, and
// those are put together as in long multiplication.
#include "ops/signal/exact.h"

#include <float.h>
#include <math.h>

#include "ops/data/formula.h"
#include "ops/data/mixed.h"

enum {
    FRACTION_BITS = 12, // that are kept after the point where an operand has fractions
    WIDEST_DIGIT = 30,  // which leaves room for carries
};

typedef struct {
    double largest, total; // of the magnitudes; NaN counts as infinite
    bool whole;
} extent;

// What any array of x's type and size keeps to.
static extent extent_by_type(const ga_array *x) {
    if (ga_is_floating(x->type)) return (extent){INFINITY, INFINITY, false};
    double largest = ldexp(1, 8 * (int)ga_size(x->type) - (ga_types[x->type].family == GA_SIGNED));
    return (extent){largest, largest * (double)x->count, true};
}

// Narrows the extents to the operands' values. The first is often large, so only its largest magnitude is
// taken, and not even that of bytes.
static void measure(extent *extents, const ga_multilinear *f) {
    enum { LARGEST, TOTAL, FRACTION, MEASURES };
    ga_array *found[GA_MOST_FACTORS * MEASURES];
    size_t mark = ga_scope();
    int count = 0, first = ga_size(f->operands[0]->type) == 1;
    for (int i = first; i < f->count; i++) {
        ga_array *size = ga_unary(ga_op_abs, ga_floats(f->operands[i]));
        if (i) size = ga_with(ga_op_min, size, INFINITY);
        found[count++] = ga_reduce(ga_op_max, size, GA_ALL_AXES);
        if (!i) continue;
        found[count++] = ga_reduce(ga_op_add, size, GA_ALL_AXES);
        found[count++] = ga_reduce(ga_op_max, ga_sub(size, ga_unary(ga_op_floor, size)), GA_ALL_AXES);
    }
    ga_eval_many(count, found);
    ga_array **next = found;
    for (int i = first; i < f->count; next += i++ ? MEASURES : 1) {
        extents[i].largest = ga_first_real(next[LARGEST]);
        if (!i) continue;
        extents[i].total = ga_first_real(next[TOTAL]);
        extents[i].whole = ga_first_real(next[FRACTION]) == 0;
    }
    ga_scope_end(mark, NULL);
}

static int precision_of(af_dtype type) { return type == f64 ? DBL_MANT_DIG : FLT_MANT_DIG; }

// The least e for which the value is below 2^e.
static int bits_in(double value) { return value > 0 ? ilogb(value) + 1 : 0; }

static bool fits(const ga_multilinear *f, const extent *extents, af_dtype type) {
    // The magnitudes were themselves rounded, and summed in f32.
    const double margin = 1.001;
    double by_totals = extents[0].largest, by_terms = (double)f->terms, largest = 0;
    bool whole = true;
    for (int i = 0; i < f->count; i++) {
        if (i) by_totals *= extents[i].total;
        by_terms *= extents[i].largest;
        largest = fmax(largest, extents[i].largest);
        whole &= extents[i].whole;
    }
    double bound = f->count > 1 ? fmin(by_totals, by_terms) : by_terms;
    return margin * fmax(bound, largest) <=
           ldexp(1, precision_of(type) - (whole ? f->lost_bits : FRACTION_BITS));
}

static ga_array *in_floats(const ga_multilinear *f, af_dtype type, bool finite) {
    ga_array *operands[GA_MOST_FACTORS];
    for (int i = 0; i < f->count; i++) operands[i] = ga_cast(f->operands[i], type);
    return ga_failed() ? ga_none() : f->apply(f->data, operands, finite);
}

// Long multiplication.

// Digit k of an operand counts in units of 2^(k * width). Those from lowest to highest matter.
typedef struct {
    const ga_multilinear *f;
    af_dtype type;
    int width, lowest[GA_MOST_FACTORS], highest[GA_MOST_FACTORS];
} digits;

static int digit_holding(int bit, int width) { return (int)floor((double)bit / width); }

static digits digits_of(const ga_multilinear *f, const extent *extents) {
    digits d = {.f = f, .type = ga_widest_real()};
    int term_bits = bits_in((double)f->terms), all_bits = term_bits;
    d.width = (int)ga_min((precision_of(d.type) - f->lost_bits - term_bits) / f->count, WIDEST_DIGIT);
    if (!ga_check(d.width > 0, AF_ERR_NO_DBL,
                  "exact sums of %lld products need double precision, which %s lacks", f->terms,
                  ga_this_device()->name))
        return d;
    for (int i = 0; i < f->count; i++) all_bits += (int)ga_max(bits_in(extents[i].largest), 0);
    for (int i = 0; i < f->count; i++) {
        int bits = bits_in(extents[i].largest), least_normal = d.type == f64 ? DBL_MIN_EXP : FLT_MIN_EXP;
        // Lower bits stay negligible even when multiplied by the other operands and added up.
        dim_t last = ga_max(ga_max(bits, 0) - all_bits - FRACTION_BITS, least_normal + d.width);
        d.lowest[i] = extents[i].whole ? 0 : digit_holding((int)last, d.width);
        d.highest[i] = (int)ga_max(digit_holding(bits - 1, d.width), d.lowest[i]);
    }
    return d;
}

static ga_array *shifted(ga_op op, ga_array *x, int bits) { return ga_with(op, x, bits); }
static ga_array *low_bits(ga_array *x, int bits) { return ga_with(ga_op_bit_and, x, ldexp(1, bits) - 1); }

// Every digit of a float has its sign, and only the highest of an integer does.
static ga_array *digit(const digits *d, int operand, int k) {
    ga_array *x = d->f->operands[operand];
    if (ga_is_floating(x->type)) {
        ga_array *rest = ga_with(ga_op_mod, ga_cast(x, d->type), ldexp(1, (k + 1) * d->width));
        return ga_unary(ga_op_trunc, ga_over(rest, ldexp(1, k * d->width)));
    }
    x = shifted(ga_op_shift_right, ga_cast(x, x->type == u64 ? u64 : s64), k * d->width);
    return ga_cast(k < d->highest[operand] ? low_bits(x, d->width) : x, d->type);
}

// Adds the function of each choice of digits, from `operand` on, whose numbers add up to `column`.
static ga_array *add_column(ga_array *total, const digits *d, ga_array **chosen, int operand, int column) {
    if (operand == d->f->count)
        return ga_stored(
            ga_add(total, ga_cast(ga_unary(ga_op_round, d->f->apply(d->f->data, chosen, true)), s64)));
    size_t mark = ga_scope();
    for (int k = d->lowest[operand]; k <= d->highest[operand] && !ga_failed(); k++) {
        if (operand == d->f->count - 1 && k != column) continue;
        chosen[operand] = digit(d, operand, k);
        if (ga_failed()) break;
        total = ga_scope_end(mark, add_column(total, d, chosen, operand + 1, column - k));
    }
    return total;
}

static ga_array *both(ga_array *a, ga_array *b) { return ga_binary(ga_op_both, a, b); }
static ga_array *either(ga_array *a, ga_array *b) { return ga_binary(ga_op_either, a, b); }

// The columns are carried from the lowest up, which gives the result's floor in two's complement. It fits the
// type if all its bits above the type's are zeros or, for a signed type, ones.
static ga_array *by_digits(const ga_multilinear *f, const extent *extents, af_dtype type) {
    digits d = digits_of(f, extents);
    bool is_signed = ga_types[type].family == GA_SIGNED;
    int lowest = 0, highest = 0, value_bits = 8 * (int)ga_size(type) - is_signed;
    for (int i = 0; i < f->count; i++) lowest += d.lowest[i], highest += d.highest[i];
    // The last column takes all that is carried into it, and with that the sign.
    highest = (int)ga_max(highest, 0);

    ga_array *carry = ga_integer(s64, 0), *wrapped = carry, *fraction = carry, *chosen[GA_MOST_FACTORS];
    ga_array *zeros = ga_number(b8, 1), *ones = ga_number(b8, is_signed), *more_fraction = ga_number(b8, 0);
    for (int k = lowest; k <= highest && !ga_failed(); k++) {
        ga_array *total = add_column(carry, &d, chosen, 0, k);
        ga_array *value = k < highest ? low_bits(total, d.width) : total;
        carry = shifted(ga_op_shift_right, total, d.width);
        if (k < 0) {
            more_fraction = either(more_fraction, fraction);
            fraction = value;
            continue;
        }
        int inside = (int)ga_max(value_bits - k * d.width, 0);
        ga_array *above = shifted(ga_op_shift_right, value, inside);
        dim_t filled = k == highest ? -1 : inside < d.width ? (1 << (d.width - inside)) - 1 : 0;
        zeros = both(zeros, ga_unary(ga_op_is_zero, above));
        ones = both(ones, ga_binary(ga_op_eq, above, ga_integer(s64, filled)));
        wrapped = ga_add(wrapped, shifted(ga_op_shift_left, value, k * d.width));
    }

    dim_t most = (dim_t)(UINT64_MAX >> (64 - value_bits));
    ga_array *greatest = ga_integer(s64, most), *least = ga_integer(s64, is_signed ? ~most : 0);
    ga_array *positive = ga_with(ga_op_ge, carry, 0),
             *past_half = ga_cast(either(more_fraction, positive), s64);
    ga_array *up = ga_with(ga_op_gt, ga_add(fraction, past_half), ldexp(1, d.width - 1));
    ga_array *rounded = ga_add(wrapped, ga_cast(both(up, ga_binary(ga_op_ne, wrapped, greatest)), s64));
    return ga_cast(ga_select(either(zeros, ones), rounded, ga_select(positive, greatest, least)), type);
}

// The results that a NaN or an infinity reaches come from floats.
static ga_array *around_the_infinite(const ga_multilinear *f) {
    ga_multilinear finite = *f;
    for (int i = 1; i < f->count; i++)
        finite.operands[i] = ga_only(ga_finite(f->operands[i]), f->operands[i]);
    ga_array *rough = in_floats(f, ga_widest_real(), false), *exact = ga_sums_of_products(&finite);
    ga_array *limit = ga_only(ga_unary(ga_op_is_inf, rough), rough);
    return ga_select(ga_finite(rough), exact, ga_cast(limit, exact->type));
}

ga_array *ga_sums_of_products(const ga_multilinear *given) {
    ga_multilinear f = *given;
    af_dtype type = f.operands[0]->type;
    if (ga_is_floating(type)) return ga_cast(in_floats(&f, ga_promote(type, f32), false), type);
    extent extents[GA_MOST_FACTORS] = {0};
    for (int i = 0; i < f.count; i++) {
        if (type == b8) f.operands[i] = ga_truth(f.operands[i]);
        extents[i] = extent_by_type(f.operands[i]);
    }
    if (!fits(&f, extents, f32)) {
        for (int i = 0; i < f.count; i++) ga_stored(f.operands[i]);
        measure(extents, &f);
    }
    bool finite = true;
    for (int i = 0; i < f.count; i++) finite &= isfinite(extents[i].largest) != 0;
    if (ga_failed()) return ga_none();
    if (!finite) return around_the_infinite(&f);
    af_dtype narrowest = fits(&f, extents, f32) ? f32 : ga_widest_real();
    if (fits(&f, extents, narrowest))
        return ga_cast(ga_unary(ga_op_round, in_floats(&f, narrowest, true)), type);
    return ga_cast(by_digits(&f, extents, type == b8 ? s8 : type), type);
}
