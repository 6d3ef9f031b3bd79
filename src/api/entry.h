// What every entry point does: check its arguments, call an op, and hand out the result.
//
//     af_err af_flat(af_array *out, const af_array in) {
//         GA_BEGIN();
//         ga_array *x = ga_in(in);
//         return ga_return(out, ga_reshape(x, GA_SHAPE(x->count)));
//     }
#pragma once

#include <gpuarray.h>

#include "core/boundary.h"
#include "core/handle.h"
#include "exec/eval.h"
#include "graph/graph.h"
#include "graph/maps.h"
#include "ops/sparse/matrix.h"

#define GA_BEGIN() ga_begin(__func__)

// A function refuses bf16, and more than four dimensions, unless it begins with these. It may then name the
// axes of any argument that it has read so far.
typedef enum { GA_BFLOATS = 1, GA_HIGH_RANK = 2, GA_ANY_ARRAY = GA_BFLOATS | GA_HIGH_RANK } ga_extension;
static inline void ga_begin_taking(const char *function, ga_extension extensions) {
    ga_begin(function);
    ga_call.extensions = (unsigned char)extensions;
}
#define GA_BEGIN_TAKING(extensions) ga_begin_taking(__func__, extensions)
// False, with an error, if the call does not take such an array.
bool ga_check_extensions(const char *name, af_dtype type, int rank);

typedef enum {
    GA_ON_ACTIVE_DEVICE, // to which a dense array is copied if need be
    GA_ON_OWN_DEVICE,
    GA_ON_ANY_BACKEND, // and it may date from before a reset
} ga_whereabouts;

// The dense array or the sparse matrix behind a handle, or the stand-in with the error that names it.
ga_array *ga_argument_array(af_array handle, const char *name, ga_whereabouts where);
ga_sparse *ga_argument_sparse(af_array handle, const char *name, ga_whereabouts where);
#define ga_in(handle) ga_argument_array(handle, #handle, GA_ON_ACTIVE_DEVICE)
#define ga_in_sparse(handle) ga_argument_sparse(handle, #handle, GA_ON_ACTIVE_DEVICE)
// False, with no error, for anything but a live sparse matrix.
static inline bool ga_is_sparse(af_array handle) { return ga_handle_is(handle, ga_sparse_destroy); }

// What both have, for questions. After a failure it describes ga_none().
typedef struct {
    ga_context *context;
    af_dtype type;
    dim_t count;
    GA_SHAPED;
} ga_form;
ga_form ga_argument_form(af_array handle, const char *name, ga_whereabouts where);
#define ga_in_form(handle) ga_argument_form(handle, #handle, GA_ON_OWN_DEVICE)

// Ends a handle to either. False, with no error, if it is none.
bool ga_release_array(af_array handle);

// A known type that the device supports; f32 after a failure.
af_dtype ga_in_type(af_dtype type);
// Pads the user's lengths with ones; ndims 0 gives 0x1x1x1, as does a failure. A length below `least`, or
// ndims 0 when `least` is 1, is AF_ERR_SIZE.
ga_shape ga_in_shape(unsigned ndims, const dim_t *dims, dim_t least);
// A dimension's number, else AF_ERR_ARG and 0.
int ga_in_axis(dim_t dim);

// Writes a handle with this role to each output, even where an array is a view of memory that the user can
// reach. It releases the call's temporaries, and may start work. False, with no handle left, on failure.
bool ga_hand_out(int count, af_array *const *outs, ga_array *const *arrays, ga_role role);
// The end of that, for handles that the caller has made.
bool ga_deliver(int count, af_array *const *outs, const af_array *handles, ga_array *const *arrays);

// These end the call. They write every output or, after a failure, none; a null output is AF_ERR_ARG.
af_err ga_return(af_array *out, ga_array *x);
// Two pending reductions are evaluated together later.
af_err ga_return_pair(af_array *first, ga_array *a, af_array *second, ga_array *b);
af_err ga_return_many(int count, af_array *const *outs, ga_array *const *arrays);
af_err ga_return_sparse(af_array *out, ga_sparse *matrix);
// The first element of x. `imag` may be null.
af_err ga_return_parts(double *real, double *imag, ga_array *x);
// Gives the text to the user, or frees it.
af_err ga_return_text(char **out, ga_text *text);
#define ga_return_value(out, value) (ga_given(out) ? (void)(*(out) = (value)) : (void)0, ga_end())
