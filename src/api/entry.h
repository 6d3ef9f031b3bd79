// What every entry point does: check its arguments, call an op, and hand out the result.
//
//     af_err af_flat(af_array *out, const af_array in) {
//         GA_BEGIN();
//         ga_array *x = ga_in(in);
//         return ga_return(out, ga_reshape(x, GA_COLUMN(x->count)));
//     }
#pragma once

#include <gpuarray.h>

#include "jit/eval.h"
#include "jit/graph.h"

#define GA_BEGIN() ga_begin(__func__)

typedef enum {
    GA_IN_DENSE = 1,
    GA_IN_SPARSE = 2,
    GA_IN_PLACE = 4,       // stays on its device, instead of being copied to the active one
    GA_IN_ANY_BACKEND = 8, // and may date from before a reset
} ga_accepts;

// The array behind a handle, or ga_none() with the error that names it.
ga_array *ga_argument_array(af_array handle, const char *name, unsigned accepts);
#define ga_in(handle) ga_argument_array(handle, #handle, GA_IN_DENSE)
#define ga_in_sparse(handle) ga_argument_array(handle, #handle, GA_IN_SPARSE)
#define ga_in_either(handle) ga_argument_array(handle, #handle, GA_IN_DENSE | GA_IN_SPARSE)
// For questions about type and shape.
#define ga_peek(handle) ga_argument_array(handle, #handle, GA_IN_DENSE | GA_IN_SPARSE | GA_IN_PLACE)

// A known type that the device supports; f32 after a failure.
af_dtype ga_in_type(af_dtype type);
// Pads the user's lengths with ones; ndims 0 gives 0x1x1x1, as does a failure. A length below `least`, or
// ndims 0 when `least` is 1, is AF_ERR_SIZE.
void ga_in_dims(dim_t shape[GA_RANK], unsigned ndims, const dim_t *dims, dim_t least);
// A dimension's number, else AF_ERR_ARG and 0.
int ga_in_axis(dim_t dim);

// Writes a handle to each output, even where an array is a view of memory that the user can reach. False,
// with no handle left, on failure.
bool ga_hand_out(int count, af_array *const *outs, ga_array *const *arrays);

// These end the call. They write every output or, after a failure, none; a null output is AF_ERR_ARG.
af_err ga_return(af_array *out, ga_array *x);
// Two pending results of one shape are evaluated together later.
af_err ga_return_pair(af_array *first, ga_array *a, af_array *second, ga_array *b);
af_err ga_return_many(int count, af_array *const *outs, ga_array *const *arrays);
// The first element of x. `imag` may be null.
af_err ga_return_parts(double *real, double *imag, ga_array *x);
// Gives the text to the user, or frees it.
af_err ga_return_text(char **out, ga_text *text);
#define ga_return_value(out, value) (ga_given(out) ? (void)(*(out) = (value)) : (void)0, ga_end())
