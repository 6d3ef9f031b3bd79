// An array's memory and layout, as users see them.
#include "api/entry.h"
#include "api/writes.h"
#include "core/buffer.h"

static bool is_part(const ga_region *region) { return region->offset || !ga_is_packed(region); }

// An array over the first `elements` of the user's device memory. They stay the user's if the call fails.
static af_err return_adopted(af_array *out, void *data, af_dtype type, dim_t elements, ga_region region) {
    size_t start = 0, size = ga_size(type), alignment = ga_size(ga_types[type].part);
    bool usable = ga_given(out) && ga_given(data) &&
                  ga_check(!ga_this_device()->addressable || (uintptr_t)data % alignment == 0, AF_ERR_ARG,
                           "data is not aligned for %s", ga_types[type].name);
    ga_buffer *buffer = usable ? ga_buffer_around(data, (size_t)elements * size, &start) : NULL;
    if (!buffer) return ga_end();
    size_t mark = ga_scope();
    (void)ga_check(start % size == 0, AF_ERR_ARG,
                   "data does not start a whole number of elements into its buffer");
    region.offset += (dim_t)(start / size);
    ga_array *x = ga_on_buffer(buffer, type, &region, is_part(&region));
    // What the user has queued on this thread's stream counts as a write.
    ga_order_users_write(&buffer->marks);
    af_array handle = ga_handle_with_role(x, (ga_role){.anchored = true});
    ga_scope_end(mark, NULL);
    if (handle)
        ga_release(buffer);
    else
        ga_buffer_hand_back(buffer);
    return ga_return_value(out, handle);
}

af_err af_device_array(af_array *arr, void *data, unsigned ndims, const dim_t *dims, af_dtype type) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_shape shape = ga_in_shape(ndims, dims, 1);
    type = ga_in_type(type);
    return return_adopted(arr, data, type, ga_count(shape), ga_packed_region(type, shape));
}

// The elements from the buffer's start through the last one. Missing strides follow the last one given.
static dim_t in_strides(ga_region *region, const dim_t *strides, unsigned ndims) {
    dim_t offset = region->offset, *steps = region->strides;
    const dim_t *dims = region->dims;
    double reach = (double)offset + 1;
    dim_t elements = offset;
    for (unsigned d = 0; d < AF_MAX_DIMS; d++) {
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
    ga_shape shape = ga_in_shape(ndims, dims, 1);
    ty = ga_in_type(ty);
    if (!ga_given(data) || !ga_given(strides) ||
        !ga_check(offset >= 0, AF_ERR_ARG, "offset is %lld; expected 0 or more", offset) ||
        !ga_check(location == afHost || location == afDevice, AF_ERR_ARG,
                  "location is %d; expected afHost or afDevice", location))
        return ga_end();
    ga_region region = ga_packed_region(ty, shape);
    region.offset = offset;
    dim_t elements = in_strides(&region, strides, ndims);
    if (location == afDevice) return return_adopted(arr, (void *)data, ty, elements, region);
    const ga_view *all = ga_pin(ga_from_host(ty, GA_SHAPE(elements), data));
    return ga_return(arr, all ? ga_on_buffer(all->buffer, ty, &region, is_part(&region)) : ga_none());
}

// An array with x's values that is the whole of its buffer, and which no other handle shares. If a retained
// handle shares memory that is locked already, that one keeps it, as ArrayFire's tests require.
static ga_array *with_own_buffer(af_array arr, ga_array *x) {
    bool whole = !ga_may_be_part(x) && x->object.handles == 1;
    if (whole && ga_is_anchored(arr, x))
        x = ga_family_target(arr, x);
    else if (!whole || !ga_is_unshared(ga_eval(x)))
        x = ga_eval(ga_copy(x));
    const ga_view *view = ga_pin(x);
    return view && (view->part || is_part(&view->region)) ? ga_eval(ga_copy(x)) : x;
}

af_err af_get_device_ptr(void **ptr, af_array arr) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(arr);
    if (!ga_given(ptr) || !x->count || !ga_check_untracked(x, GA_WRITES_TO_MEMORY))
        return ga_return_value(ptr, NULL);
    x = with_own_buffer(arr, x);
    const ga_view *view = ga_pin(x);
    if (view) ga_buffer_lock(view->buffer);
    if (!view || ga_failed()) return ga_end();
    ga_handle_set(arr, x);
    ga_anchor(arr);
    return ga_return_value(ptr, view->buffer->memory);
}

af_err af_get_raw_ptr(void **ptr, af_array arr) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    const ga_view *view = ga_pin(ga_exposed_target(arr, ga_in(arr)));
    if (view) ga_order_write(&view->buffer->marks);
    if (view && ga_given(ptr)) {
        view->buffer->lent = true;
        ga_anchor(arr);
    }
    return ga_return_value(ptr, view ? view->buffer->memory : NULL);
}

static af_err lock(const char *function, af_array arr) {
    ga_begin(function);
    const ga_view *view = ga_pin(ga_exposed_target(arr, ga_in(arr)));
    if (view) ga_buffer_lock(view->buffer);
    if (!ga_failed()) ga_anchor(arr);
    return ga_end();
}

// It works whatever has become of the array's device.
static af_err unlock(const char *function, af_array arr) {
    ga_begin(function);
    const ga_view *view = ga_pin(ga_argument_array(arr, "arr", GA_ON_ANY_BACKEND));
    if (view) ga_buffer_unlock(view->buffer);
    return ga_end();
}

af_err af_lock_array(af_array arr) { return lock(__func__, arr); }
af_err af_lock_device_ptr(af_array arr) { return lock(__func__, arr); }
af_err af_unlock_array(af_array arr) { return unlock(__func__, arr); }
af_err af_unlock_device_ptr(af_array arr) { return unlock(__func__, arr); }

af_err af_is_locked_array(bool *res, af_array arr) {
    GA_BEGIN();
    const ga_view *view = ga_pin(ga_argument_array(arr, "arr", GA_ON_OWN_DEVICE));
    bool locked = view && ga_buffer_is_locked(view->buffer);
    return ga_return_value(res, locked);
}

// A question about layout evaluates first. An empty array is described as packed, with no buffer.
static ga_view layout_of(af_array arr) {
    ga_array *x = ga_eval(ga_argument_array(arr, "arr", GA_ON_OWN_DEVICE));
    const ga_view *view = ga_pin(x);
    if (!view) return (ga_view){.region = ga_packed_region(x->type, x->shape)};
    return (ga_view){.buffer = view->buffer, .region = view->region, .part = view->part};
}

af_err af_get_strides(dim_t *s0, dim_t *s1, dim_t *s2, dim_t *s3, af_array arr) {
    GA_BEGIN();
    ga_region region = layout_of(arr).region;
    ga_check_extensions("arr", f32, region.rank);
    if (ga_given(s0) && ga_given(s1) && ga_given(s2) && ga_given(s3))
        *s0 = region.strides[0], *s1 = region.strides[1], *s2 = region.strides[2], *s3 = region.strides[3];
    return ga_end();
}

af_err af_get_offset(dim_t *offset, af_array arr) {
    GA_BEGIN();
    ga_region region = layout_of(arr).region;
    return ga_return_value(offset, region.offset);
}

af_err af_is_linear(bool *result, af_array arr) {
    GA_BEGIN();
    ga_region region = layout_of(arr).region;
    return ga_return_value(result, ga_is_packed(&region));
}

af_err af_is_owner(bool *result, af_array arr) {
    GA_BEGIN();
    bool part = layout_of(arr).part;
    return ga_return_value(result, !part);
}

af_err af_get_allocated_bytes(size_t *bytes, af_array arr) {
    GA_BEGIN();
    ga_buffer *buffer = layout_of(arr).buffer;
    size_t size = buffer ? ga_buffer_size(buffer) : 0;
    return ga_return_value(bytes, size);
}
