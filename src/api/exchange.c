// Arrays to and from other libraries: DLPack tensors and NumPy's files.
#include "api/entry.h"
#include "api/writes.h"
#include "core/lease.h"
#include "io/dlpack.h"
#include "io/npy.h"

// Python's protocol asks with -1 for no ordering, which is what naming our own stream gives.
static void *in_stream(void *stream) {
    const ga_context *context = ga_current();
    const ga_lease *own =
        (intptr_t)stream == -1 && context && context->backend->interop ? ga_this_lease() : NULL;
    return own ? context->backend->interop->native(own->stream) : stream;
}

static af_err return_imported(af_array *out, ga_array *x, ga_dl_managed managed) {
    af_array handle = ga_given(out) ? ga_handle_with_role(x, (ga_role){.anchored = true}) : NULL;
    if (handle) {
        *out = handle;
        ga_take_tensor(x, managed);
    }
    return ga_end();
}

af_err afx_from_dlpack_versioned(af_array *out, ga_dl_versioned *tensor, void *stream) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    if (!ga_given(tensor) || !ga_check(tensor->major == GA_DL_MAJOR, AF_ERR_NOT_SUPPORTED,
                                       "the tensor is of DLPack %u; expected %d", tensor->major, GA_DL_MAJOR))
        return ga_end();
    ga_array *x = ga_import(&tensor->tensor, tensor->flags & GA_DL_READ_ONLY, in_stream(stream));
    return return_imported(out, x, (ga_dl_managed){.versioned = tensor});
}

af_err afx_from_dlpack(af_array *out, ga_dl_plain *tensor, void *stream) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    if (!ga_given(tensor)) return ga_end();
    ga_array *x = ga_import(&tensor->tensor, false, in_stream(stream));
    return return_imported(out, x, (ga_dl_managed){.plain = tensor});
}

static ga_dl_managed export(af_array in, bool versioned, void *stream) {
    ga_array *x = ga_eval(ga_in(in));
    ga_check_untracked(x, GA_WRITES_TO_MEMORY);
    // What shares memory that the user could reach already goes on sharing it.
    if (x->count && !ga_is_exposed_array(x)) x = ga_family_target(in, x);
    ga_dl_managed managed = ga_export(x, versioned, in_stream(stream));
    if (!ga_failed()) ga_anchor(in);
    return managed;
}

af_err afx_to_dlpack_versioned(ga_dl_versioned **out, af_array in, void *stream) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_dl_versioned *tensor = ga_given(out) ? export(in, true, stream).versioned : NULL;
    return ga_return_value(out, tensor);
}

af_err afx_to_dlpack(ga_dl_plain **out, af_array in, void *stream) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_dl_plain *tensor = ga_given(out) ? export(in, false, stream).plain : NULL;
    return ga_return_value(out, tensor);
}

af_err afx_read_npy(af_array *out, const char *path) {
    GA_BEGIN();
    return ga_return(out, ga_given(path) ? ga_read_npy(path) : ga_none());
}

af_err afx_write_npy(af_array in, const char *path) {
    GA_BEGIN_TAKING(GA_HIGH_RANK);
    ga_array *x = ga_in(in);
    if (ga_given(path)) ga_write_npy(x, path);
    return ga_end();
}
