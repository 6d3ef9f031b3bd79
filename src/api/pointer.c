// An array's memory and layout, as users see them.
#include "api/entry.h"
#include "api/writes.h"
#include "core/buffer.h"
#include "core/handle.h"

// An array over `elements` of the user's device memory. They stay the user's if the call fails.
static af_err return_adopted(af_array *out, void *data, af_dtype type, dim_t elements, dim_t offset,
                             const dim_t dims[GA_RANK], const dim_t strides[GA_RANK]) {
    size_t start = 0, size = ga_size(type), alignment = ga_size(ga_types[type].part);
    bool usable = ga_given(out) && ga_given(data) &&
                  ga_check(!ga_this_device()->addressable || (uintptr_t)data % alignment == 0, AF_ERR_ARG,
                           "data is not aligned for %s", ga_types[type].name);
    ga_buffer *buffer = usable ? ga_buffer_around(data, (size_t)elements * size, &start) : NULL;
    if (!buffer) return ga_end();
    size_t mark = ga_scope();
    (void)ga_check(start % size == 0, AF_ERR_ARG,
                   "data does not start a whole number of elements into its buffer");
    ga_array *x = ga_on_buffer(ga_retain(buffer), type, dims);
    af_array handle = NULL;
    if (x->count) {
        x->offset = (dim_t)(start / size) + offset;
        for (int d = 0; d < GA_RANK; d++) x->strides[d] = strides[d];
        x->view = x->offset || !ga_is_packed(x);
        // What the user has queued on this thread's stream counts as a write.
        ga_order_users_write(&buffer->marks);
        handle = ga_handle_new(x);
    }
    ga_scope_end(mark, NULL);
    if (handle) {
        ga_anchor(handle);
        ga_release(buffer);
    } else {
        ga_buffer_hand_back(buffer);
    }
    return ga_return_value(out, handle);
}

af_err af_device_array(af_array *arr, void *data, unsigned ndims, const dim_t *dims, af_dtype type) {
    GA_BEGIN();
    dim_t shape[GA_RANK], strides[GA_RANK];
    ga_in_dims(shape, ndims, dims, 1);
    ga_packed_strides(strides, shape);
    return return_adopted(arr, data, ga_in_type(type), ga_count(shape), 0, shape, strides);
}

// The elements from the buffer's start through the last one. Strides that are not given follow the last that
// is.
static dim_t in_strides(dim_t steps[GA_RANK], const dim_t *strides, unsigned ndims, const dim_t dims[GA_RANK],
                        dim_t offset) {
    double reach = (double)offset + 1;
    dim_t elements = offset;
    for (unsigned d = 0; d < GA_RANK; d++) {
        steps[d] = d < ndims ? strides[d] : d ? steps[d - 1] * dims[d - 1] : 1;
        reach += (double)steps[d] * (double)dims[d];
        if (!ga_check(d ? steps[d] > 0 : steps[d] == 1, AF_ERR_ARG, "strides[%u] is %lld; expected %s", d,
                      steps[d], d ? "more than 0" : "1") ||
            !ga_check(reach <= (double)GA_MAX_ELEMENTS, AF_ERR_SIZE,
                      "offset and strides reach past 2^56 elements"))
            return 0;
        elements += steps[d] * (dims[d] - 1);
    }
    return elements + 1;
}

af_err af_create_strided_array(af_array *arr, const void *data, dim_t offset, unsigned ndims,
                               const dim_t *dims, const dim_t *strides, af_dtype ty, af_source location) {
    GA_BEGIN();
    dim_t shape[GA_RANK], steps[GA_RANK] = {0};
    ga_in_dims(shape, ndims, dims, 1);
    ty = ga_in_type(ty);
    if (!ga_given(data) || !ga_given(strides) ||
        !ga_check(offset >= 0, AF_ERR_ARG, "offset is %lld; expected 0 or more", offset) ||
        !ga_check(location == afHost || location == afDevice, AF_ERR_ARG,
                  "location is %d; expected afHost or afDevice", location))
        return ga_end();
    dim_t elements = in_strides(steps, strides, ndims, shape, offset);
    if (location == afDevice) return return_adopted(arr, (void *)data, ty, elements, offset, shape, steps);
    ga_array *x = ga_view(ga_from_host(ty, GA_COLUMN(elements), data), offset, shape, steps);
    if (x->count) x->view = offset || !ga_is_packed(x);
    return ga_return(arr, x);
}

af_err af_get_device_ptr(void **ptr, af_array arr) {
    GA_BEGIN();
    ga_array *x = ga_in(arr);
    if (!ga_given(ptr) || !x->count) return ga_return_value(ptr, NULL);
    x = ga_is_anchored(arr, x) && !x->view ? ga_family_target(arr, x) : ga_writable(x);
    if (x->view || x->offset || !ga_is_packed(x)) x = ga_copy(x);
    if (ga_failed()) return ga_end();
    ga_buffer_lock(x->buffer);
    if (ga_failed()) return ga_end();
    ga_handle_set(arr, x);
    ga_anchor(arr);
    return ga_return_value(ptr, x->buffer->memory);
}

af_err af_get_raw_ptr(void **ptr, af_array arr) {
    GA_BEGIN();
    ga_array *x = ga_writable_shared(ga_in(arr));
    void *memory = ga_writes(x).memory;
    if (memory && ga_given(ptr)) {
        x->buffer->lent = true;
        ga_anchor(arr);
    }
    return ga_return_value(ptr, memory);
}

static af_err lock(const char *function, af_array arr) {
    ga_begin(function);
    ga_array *x = ga_writable_shared(ga_in(arr));
    if (x->buffer) ga_buffer_lock(x->buffer);
    if (!ga_failed()) ga_anchor(arr);
    return ga_end();
}

// It works whatever has become of the array's device.
static af_err unlock(const char *function, af_array arr) {
    ga_begin(function);
    ga_array *x = ga_argument_array(arr, "arr", GA_IN_DENSE | GA_IN_ANY_BACKEND);
    if (x->buffer) ga_buffer_unlock(x->buffer);
    return ga_end();
}

af_err af_lock_array(af_array arr) { return lock(__func__, arr); }
af_err af_lock_device_ptr(af_array arr) { return lock(__func__, arr); }
af_err af_unlock_array(af_array arr) { return unlock(__func__, arr); }
af_err af_unlock_device_ptr(af_array arr) { return unlock(__func__, arr); }

af_err af_is_locked_array(bool *res, af_array arr) {
    GA_BEGIN();
    ga_array *x = ga_argument_array(arr, "arr", GA_IN_DENSE | GA_IN_PLACE);
    bool locked = x->buffer && ga_buffer_is_locked(x->buffer);
    return ga_return_value(res, locked);
}

static const ga_array *laid_out(af_array arr) {
    return ga_eval(ga_argument_array(arr, "arr", GA_IN_DENSE | GA_IN_PLACE));
}

af_err af_get_strides(dim_t *s0, dim_t *s1, dim_t *s2, dim_t *s3, af_array arr) {
    GA_BEGIN();
    const ga_array *x = laid_out(arr);
    if (ga_given(s0) && ga_given(s1) && ga_given(s2) && ga_given(s3))
        *s0 = x->strides[0], *s1 = x->strides[1], *s2 = x->strides[2], *s3 = x->strides[3];
    return ga_end();
}

af_err af_get_offset(dim_t *offset, af_array arr) {
    GA_BEGIN();
    const ga_array *x = laid_out(arr);
    return ga_return_value(offset, x->offset);
}

af_err af_is_linear(bool *result, af_array arr) {
    GA_BEGIN();
    const ga_array *x = laid_out(arr);
    return ga_return_value(result, ga_is_packed(x));
}

af_err af_is_owner(bool *result, af_array arr) {
    GA_BEGIN();
    const ga_array *x = laid_out(arr);
    return ga_return_value(result, !x->view);
}

af_err af_get_allocated_bytes(size_t *bytes, af_array arr) {
    GA_BEGIN();
    const ga_array *x = laid_out(arr);
    size_t size = x->buffer ? ga_buffer_size(x->buffer) : 0;
    return ga_return_value(bytes, size);
}
