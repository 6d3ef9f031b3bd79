// Arrays whose elements follow from their positions.
#include "api/checks.h"
#include "ops/data/layout.h"

static af_err constant(af_array *arr, af_dtype type, ga_value value, unsigned ndims, const dim_t *dims) {
    ga_shape shape = ga_in_shape(ndims, dims, 0);
    return ga_return(arr, ga_constant(type, shape, value));
}

static af_dtype counting_type(af_dtype type) {
    type = ga_in_type(type);
    ga_check(type != b8 && !ga_is_complex(type), AF_ERR_TYPE,
             "type is %s; expected an integer or real floating type", ga_types[type].name);
    return type;
}

af_err af_constant(af_array *arr, double val, unsigned ndims, const dim_t *dims, af_dtype type) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    type = ga_in_type(type);
    return constant(arr, type, ga_in_value(type, val), ndims, dims);
}

af_err af_constant_complex(af_array *arr, double real, double imag, unsigned ndims, const dim_t *dims,
                           af_dtype type) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    type = ga_in_type(type);
    ga_check(ga_is_complex(type), AF_ERR_TYPE, "type is %s; expected c32 or c64", ga_types[type].name);
    return constant(arr, type, ga_value_from(type, real, imag), ndims, dims);
}

af_err af_constant_long(af_array *arr, long long val, unsigned ndims, const dim_t *dims) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    return constant(arr, s64, (ga_value){.s64 = val}, ndims, dims);
}

af_err af_constant_ulong(af_array *arr, unsigned long long val, unsigned ndims, const dim_t *dims) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    return constant(arr, u64, (ga_value){.u64 = val}, ndims, dims);
}

af_err af_range(af_array *out, unsigned ndims, const dim_t *dims, int seq_dim, af_dtype type) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_shape shape = ga_in_shape(ndims, dims, 0);
    // ArrayFire's C++ layer passes -1 for the default.
    int axis = ga_in_axis(ga_max(seq_dim, 0));
    return ga_return(out, ga_cast(ga_range(shape, axis), counting_type(type)));
}

af_err af_iota(af_array *out, unsigned ndims, const dim_t *dims, unsigned t_ndims, const dim_t *tdims,
               af_dtype type) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_shape shape = ga_in_shape(ndims, dims, 0),
             times = ndims ? ga_in_shape(t_ndims, tdims, 1) : GA_SHAPE(1);
    dim_t steps[GA_RANK];
    ga_packed_strides(steps, shape);
    return ga_return(out, ga_tile(ga_cast(ga_position(shape, 0, steps), counting_type(type)), times));
}

af_err af_identity(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_shape shape = ga_in_shape(ndims, dims, 0);
    return ga_return(out, ga_eye(ga_in_type(type), shape));
}
