// Rearranging an array's elements.
#include "ops/data/layout.h"
#include "api/checks.h"
#include "api/writes.h"
#include "ops/sparse/sparse.h"

af_err af_diag_create(af_array *out, af_array in, int num) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(in);
    ga_check(ga_ndims(x->shape) <= 2, AF_ERR_SIZE, "in is %s; expected at most two dimensions",
             GA_TEXT_OF(x->shape));
    return ga_return(out, ga_from_diagonal(x, num));
}

af_err af_diag_extract(af_array *out, af_array in, int num) {
    GA_BEGIN_TAKING(GA_BFLOATS);
    if (ga_is_sparse(in)) return ga_return(out, ga_sparse_diagonal(ga_in_sparse(in), num));
    ga_array *x = ga_in(in);
    ga_check(x->count <= 1 || ga_ndims(x->shape) >= 2, AF_ERR_SIZE, "in is a column; expected a matrix");
    return ga_return(out, ga_diagonal(x, num));
}

af_err af_lower(af_array *out, af_array in, bool is_unit_diag) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    return ga_return(out, ga_triangle(ga_in(in), false, is_unit_diag));
}

af_err af_upper(af_array *out, af_array in, bool is_unit_diag) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    return ga_return(out, ga_triangle(ga_in(in), true, is_unit_diag));
}

static ga_array *join(int dim, size_t count, ga_array *const *parts) {
    int axis = ga_in_axis(dim);
    size_t first = 0;
    while (first < count && !parts[first]->count) first++;
    for (size_t i = first + 1; i < count; i++) {
        const ga_array *model = parts[first], *x = parts[i];
        if (!x->count) continue;
        ga_shape expected = ga_shape_with(model->shape, axis, x->dims[axis]);
        ga_check(x->type == model->type, AF_ERR_ARG, "input %zu is %s, but input %zu is %s", i,
                 ga_types[x->type].name, first, ga_types[model->type].name);
        ga_check(ga_same_shape(x->shape, expected), AF_ERR_SIZE,
                 "input %zu is %s and input %zu is %s; they may differ only along dim %d", first,
                 GA_TEXT_OF(model->shape), i, GA_TEXT_OF(x->shape), axis);
    }
    return ga_failed() ? ga_none() : ga_join(axis, count, parts);
}

af_err af_join(af_array *out, int dim, af_array first, af_array second) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *a = ga_in(first), *b = ga_in(second);
    return ga_return(out, join(dim, 2, (ga_array *[]){a, b}));
}

af_err af_join_many(af_array *out, int dim, unsigned n_arrays, const af_array *inputs) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    if (!ga_given(inputs) || !ga_check(n_arrays, AF_ERR_ARG, "n_arrays is 0")) return ga_end();
    ga_array **parts = ga_temp(n_arrays * sizeof(ga_array *));
    if (!parts) return ga_end();
    for (unsigned i = 0; i < n_arrays; i++)
        parts[i] = ga_argument_array(inputs[i], "an element of inputs", GA_ON_ACTIVE_DEVICE);
    return ga_return(out, join(dim, n_arrays, parts));
}

af_err af_tile(af_array *out, af_array in, unsigned x, unsigned y, unsigned z, unsigned w) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *source = ga_in(in);
    ga_check(!source->count || (x && y && z && w), AF_ERR_SIZE,
             "x, y, z and w are %u, %u, %u and %u; expected at least 1", x, y, z, w);
    return ga_return(out, ga_tile(source, GA_SHAPE(x, y, z, w)));
}

af_err af_reorder(af_array *out, af_array in, unsigned x, unsigned y, unsigned z, unsigned w) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *source = ga_in(in);
    if (!ga_check((x | y | z | w) < AF_MAX_DIMS &&
                      (1U << x | 1U << y | 1U << z | 1U << w) == (1U << AF_MAX_DIMS) - 1,
                  AF_ERR_SIZE, "x, y, z and w are %u, %u, %u and %u; expected each of 0 to 3 once", x, y, z,
                  w))
        return ga_end();
    return ga_return(out, ga_permute(source, AF_MAX_DIMS, (const int[]){(int)x, (int)y, (int)z, (int)w}));
}

af_err af_shift(af_array *out, af_array in, int x, int y, int z, int w) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    return ga_return(out, ga_shift(ga_in(in), GA_STEPS(x, y, z, w)));
}

af_err af_flip(af_array *out, af_array in, unsigned dim) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(in);
    return ga_return(out, ga_flip(x, ga_in_axis(dim)));
}

static ga_array *reshaped(ga_array *x, const void *shape) { return ga_reshape(x, *(const ga_shape *)shape); }

af_err af_moddims(af_array *out, af_array in, unsigned ndims, const dim_t *dims) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(in);
    if (!ndims) return ga_return(out, x);
    ga_shape shape = ga_in_shape(ndims, dims, 0);
    ga_check(ga_count(shape) == x->count, AF_ERR_SIZE, "dims is %s, but in has %lld elements",
             GA_TEXT_OF(shape), x->count);
    // A view in another shape is how one fills a part of a larger array with a product.
    bool view = ga_handle_role(in, NULL).view && !ga_same_shape(shape, x->shape);
    return view && x->count ? ga_return_view(out, in, reshaped, &shape)
                            : ga_return(out, ga_reshape(x, shape));
}

af_err af_flat(af_array *out, af_array in) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    return ga_return(out, ga_flat(ga_in(in)));
}

static void read_padding(dim_t padding[GA_RANK], const char *side, unsigned ndims, const dim_t *dims) {
    if (!ga_check(ndims >= 1 && ndims <= GA_RANK, AF_ERR_SIZE, "%s_ndims is %u; expected 1 to %d", side,
                  ndims, GA_RANK) ||
        !ga_check(dims, AF_ERR_ARG, "%s_dims is null", side))
        return;
    for (unsigned d = 0; d < ndims; d++)
        if (ga_check(dims[d] >= 0 && dims[d] <= GA_MAX_ELEMENTS, AF_ERR_SIZE,
                     "%s_dims[%u] is %lld; expected 0 to 2^56", side, d, dims[d]))
            padding[d] = dims[d];
}

af_err af_pad(af_array *out, af_array in, unsigned begin_ndims, const dim_t *begin_dims, unsigned end_ndims,
              const dim_t *end_dims, af_border_type pad_fill_type) {
    static const ga_boundary boundaries[] = {[AF_PAD_ZERO] = GA_STRAIGHT,
                                             [AF_PAD_SYM] = GA_MIRROR,
                                             [AF_PAD_CLAMP_TO_EDGE] = GA_CLAMP,
                                             [AF_PAD_PERIODIC] = GA_WRAP};
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    dim_t before[GA_RANK] = {0}, after[GA_RANK] = {0};
    read_padding(before, "begin", begin_ndims, begin_dims);
    read_padding(after, "end", end_ndims, end_dims);
    if (!ga_check((unsigned)pad_fill_type < GA_LENGTH(boundaries), AF_ERR_ARG,
                  "pad_fill_type is %d, which is no af_border_type", pad_fill_type))
        return ga_end();
    ga_array *x = ga_in(in);
    ga_shape shape = x->shape;
    for (int d = 0; d < GA_RANK; d++) shape.dims[d] += before[d] + after[d];
    ga_check(ga_count(shape) >= 0, AF_ERR_SIZE, "the result would be %s, which is over 2^56 elements",
             GA_TEXT_OF(shape));
    ga_check(x->count || !ga_count(shape) || pad_fill_type == AF_PAD_ZERO, AF_ERR_SIZE,
             "in is empty, so it has no elements to pad with");
    return ga_return(out, ga_pad(x, shape, before, boundaries[pad_fill_type]));
}
