// Reductions along a dimension and over everything, and differences.
#include "ops/reduce/reduce.h"
#include "api/checks.h"
#include "ops/data/layout.h"
#include "ops/reduce/total.h"
#include "ops/sparse/sparse.h"

static bool is_extreme(ga_reduction kind) { return kind == GA_LEAST || kind == GA_GREATEST; }

static ga_array *without_nan(af_array in, const double *nanval) {
    ga_array *x = ga_in(in);
    return nanval ? ga_replace_nan(x, *nanval) : x;
}

static af_err along(const char *function, af_array *out, ga_reduction kind, af_array in, int dim,
                    const double *nanval) {
    ga_begin_taking(function, GA_ANY_ARRAY);
    if (kind == GA_SUM && !nanval && ga_is_sparse(in)) {
        ga_check(dim == 0 || dim == 1, AF_ERR_ARG, "dim is %d; expected 0 or 1 for a sparse matrix", dim);
        return ga_return(out, ga_sparse_sum_along(ga_in_sparse(in), dim == 1));
    }
    ga_array *x = without_nan(in, nanval);
    return ga_return(out, ga_reduce_as(kind, x, 1U << ga_in_axis(dim)));
}

static ga_array *whole(ga_reduction kind, ga_array *x) {
    if (is_extreme(kind)) ga_check(x->count, AF_ERR_ARG, "in is empty");
    return ga_reduce_as(kind, x, GA_ALL_AXES);
}

static af_err to_array(const char *function, af_array *out, ga_reduction kind, af_array in,
                       const double *nanval) {
    ga_begin_taking(function, GA_ANY_ARRAY);
    return ga_return(out, whole(kind, without_nan(in, nanval)));
}

static af_err to_host(const char *function, double *real, double *imag, ga_reduction kind, af_array in,
                      const double *nanval) {
    ga_begin_taking(function, GA_ANY_ARRAY);
    ga_array *x = without_nan(in, nanval);
    // A double holds a count that u32 cannot.
    if (kind == GA_COUNT && x->count > UINT32_MAX) kind = GA_SUM, x = ga_unary(ga_op_is_nonzero, x);
    if (kind != GA_SUM && kind != GA_PRODUCT) return ga_return_parts(real, imag, whole(kind, x));
    double parts[2];
    (kind == GA_SUM ? ga_total_sum : ga_total_product)(x, parts);
    return ga_return_number(real, imag, parts);
}

static ga_array *search(ga_op op, ga_array *x, unsigned axes, ga_array **index) {
    ga_check(ga_reduced_length(x, axes), AF_ERR_ARG, "in is empty");
    return ga_reduce_indexed(op, x, axes, index);
}

static af_err search_along(const char *function, af_array *out, af_array *idx, ga_op op, af_array in,
                           int dim) {
    ga_begin_taking(function, GA_ANY_ARRAY);
    ga_array *x = ga_in(in), *index;
    int axis = ga_in_axis(dim);
    ga_array *value = search(op, x, 1U << axis, &index);
    return ga_return_pair(out, value, idx, index);
}

af_err af_max_ragged(af_array *val, af_array *idx, af_array in, af_array ragged_len, int dim) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(in), *lengths = ga_in(ragged_len), *index;
    int axis = ga_in_axis(dim);
    ga_shape shape = ga_shape_with(x->shape, axis, 1);
    ga_check(x->dims[axis], AF_ERR_ARG, "in is empty");
    ga_check(ga_same_shape(lengths->shape, shape), AF_ERR_ARG, "ragged_len is %s; expected %s",
             GA_TEXT_OF(lengths->shape), GA_TEXT_OF(shape));
    ga_in_takes(lengths, "ragged_len", lengths->type == u32, "u32");
    ga_fits_u32(x->dims[axis] - 1);
    ga_array *value = ga_ragged_max(x, lengths, axis, &index);
    return ga_return_pair(val, value, idx, index);
}

static af_err search_all(const char *function, double *real, double *imag, unsigned *idx, ga_op op,
                         af_array in) {
    ga_begin_taking(function, GA_ANY_ARRAY);
    if (!ga_given(idx)) return ga_end();
    ga_array *results[2];
    results[0] = search(op, ga_in(in), GA_ALL_AXES, &results[1]);
    ga_eval_many(2, results);
    unsigned place = (unsigned)ga_first_integer(results[1]);
    af_err error = ga_return_parts(real, imag, results[0]);
    if (!error) *idx = place;
    return error;
}

static af_err difference(const char *function, af_array *out, af_array in, int dim, int order) {
    ga_begin_taking(function, GA_ANY_ARRAY);
    ga_array *x = ga_in(in);
    return ga_return(out, ga_difference(x, ga_in_axis(dim), order));
}

af_err af_sum(af_array *out, af_array in, int dim) { return along(__func__, out, GA_SUM, in, dim, NULL); }

af_err af_sum_nan(af_array *out, af_array in, int dim, double nanval) {
    return along(__func__, out, GA_SUM, in, dim, &nanval);
}

af_err af_product(af_array *out, af_array in, int dim) {
    return along(__func__, out, GA_PRODUCT, in, dim, NULL);
}

af_err af_product_nan(af_array *out, af_array in, int dim, double nanval) {
    return along(__func__, out, GA_PRODUCT, in, dim, &nanval);
}

af_err af_min(af_array *out, af_array in, int dim) { return along(__func__, out, GA_LEAST, in, dim, NULL); }

af_err af_max(af_array *out, af_array in, int dim) {
    return along(__func__, out, GA_GREATEST, in, dim, NULL);
}

af_err af_count(af_array *out, af_array in, int dim) { return along(__func__, out, GA_COUNT, in, dim, NULL); }

af_err af_all_true(af_array *out, af_array in, int dim) {
    return along(__func__, out, GA_ALL, in, dim, NULL);
}

af_err af_any_true(af_array *out, af_array in, int dim) {
    return along(__func__, out, GA_ANY, in, dim, NULL);
}

af_err af_sum_all_array(af_array *out, af_array in) { return to_array(__func__, out, GA_SUM, in, NULL); }

af_err af_sum_nan_all_array(af_array *out, af_array in, double nanval) {
    return to_array(__func__, out, GA_SUM, in, &nanval);
}

af_err af_product_all_array(af_array *out, af_array in) {
    return to_array(__func__, out, GA_PRODUCT, in, NULL);
}

af_err af_product_nan_all_array(af_array *out, af_array in, double nanval) {
    return to_array(__func__, out, GA_PRODUCT, in, &nanval);
}

af_err af_min_all_array(af_array *out, af_array in) { return to_array(__func__, out, GA_LEAST, in, NULL); }

af_err af_max_all_array(af_array *out, af_array in) { return to_array(__func__, out, GA_GREATEST, in, NULL); }

af_err af_count_all_array(af_array *out, af_array in) { return to_array(__func__, out, GA_COUNT, in, NULL); }

af_err af_all_true_all_array(af_array *out, af_array in) { return to_array(__func__, out, GA_ALL, in, NULL); }

af_err af_any_true_all_array(af_array *out, af_array in) { return to_array(__func__, out, GA_ANY, in, NULL); }

af_err af_sum_all(double *real, double *imag, af_array in) {
    return to_host(__func__, real, imag, GA_SUM, in, NULL);
}

af_err af_sum_nan_all(double *real, double *imag, af_array in, double nanval) {
    return to_host(__func__, real, imag, GA_SUM, in, &nanval);
}

af_err af_product_all(double *real, double *imag, af_array in) {
    return to_host(__func__, real, imag, GA_PRODUCT, in, NULL);
}

af_err af_product_nan_all(double *real, double *imag, af_array in, double nanval) {
    return to_host(__func__, real, imag, GA_PRODUCT, in, &nanval);
}

af_err af_min_all(double *real, double *imag, af_array in) {
    return to_host(__func__, real, imag, GA_LEAST, in, NULL);
}

af_err af_max_all(double *real, double *imag, af_array in) {
    return to_host(__func__, real, imag, GA_GREATEST, in, NULL);
}

af_err af_count_all(double *real, double *imag, af_array in) {
    return to_host(__func__, real, imag, GA_COUNT, in, NULL);
}

af_err af_all_true_all(double *real, double *imag, af_array in) {
    return to_host(__func__, real, imag, GA_ALL, in, NULL);
}

af_err af_any_true_all(double *real, double *imag, af_array in) {
    return to_host(__func__, real, imag, GA_ANY, in, NULL);
}

af_err af_imin(af_array *out, af_array *idx, af_array in, int dim) {
    return search_along(__func__, out, idx, ga_op_min, in, dim);
}

af_err af_imin_all(double *real, double *imag, unsigned *idx, af_array in) {
    return search_all(__func__, real, imag, idx, ga_op_min, in);
}

af_err af_imax(af_array *out, af_array *idx, af_array in, int dim) {
    return search_along(__func__, out, idx, ga_op_max, in, dim);
}

af_err af_imax_all(double *real, double *imag, unsigned *idx, af_array in) {
    return search_all(__func__, real, imag, idx, ga_op_max, in);
}

af_err af_diff1(af_array *out, af_array in, int dim) { return difference(__func__, out, in, dim, 1); }
af_err af_diff2(af_array *out, af_array in, int dim) { return difference(__func__, out, in, dim, 2); }
