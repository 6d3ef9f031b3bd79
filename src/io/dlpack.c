#include "io/dlpack.h"

#include <stdlib.h>
#include <string.h>

#include "core/boundary.h"
#include "core/buffer.h"
#include "core/gate.h"

static uint8_t code_of(af_dtype type) {
    enum { BFLOAT = 4 };
    static const uint8_t codes[] = {
        [GA_SIGNED] = 0, [GA_UNSIGNED] = 1, [GA_REAL] = 2, [GA_COMPLEX] = 5, [GA_BOOLEAN] = 6};
    return type == afx_bf16 ? BFLOAT : codes[ga_types[type].family];
}

// Import.

// It stays out of the pool's records, as it may be another name for memory that is in them.
typedef struct {
    ga_buffer buffer;
    ga_dl_managed managed;
} borrowed;

static void call_deleter(ga_dl_managed managed) {
    // It may call back in, and would inherit this call's device.
    ga_context *context = ga_switch(NULL);
    if (managed.plain && managed.plain->deleter) GA_CALL_BACK(managed.plain->deleter(managed.plain));
    if (managed.versioned && managed.versioned->deleter)
        GA_CALL_BACK(managed.versioned->deleter(managed.versioned));
    ga_switch(context);
}

// The owner may reuse the memory at once. After exit began, a fork or a reset, it is abandoned.
static void destroy_borrowed(ga_object *object) {
    borrowed *b = (borrowed *)object;
    ga_context *context = b->buffer.context;
    if (ga_driver_enter_to_free(context)) {
        ga_sync(context);
        ga_driver_leave(context);
        call_deleter(b->managed);
    }
    free(b);
}

static void check_device(const ga_dl_tensor *t, const ga_context *context) {
    int type = t->device_type;
    af_backend id = type == GA_DL_CPU || type == GA_DL_CUDA_HOST       ? AF_BACKEND_CPU
                    : type == GA_DL_CUDA || type == GA_DL_CUDA_MANAGED ? AF_BACKEND_CUDA
                    : type == GA_DL_OPENCL                             ? AF_BACKEND_OPENCL
                                                                       : AF_BACKEND_DEFAULT;
    ga_check(id, AF_ERR_NOT_SUPPORTED, "the tensor's device type is %d; expected CPU, CUDA or OpenCL", type);
    ga_check(id == context->backend->id, AF_ERR_ARR_BKND_MISMATCH,
             "the tensor is for the %s backend, but %s is active",
             id == AF_BACKEND_CPU    ? "CPU"
             : id == AF_BACKEND_CUDA ? "CUDA"
                                     : "OpenCL",
             context->backend->name);
    ga_check(type != GA_DL_CUDA || t->device_id == context->device->ordinal, AF_ERR_DEVICE,
             "the tensor is on CUDA's device %d, but %d is active", t->device_id, context->device->ordinal);
}

static af_dtype type_of(const ga_dl_tensor *t) {
    for (af_dtype type = 0; type < GA_TYPES; type++)
        if (code_of(type) == t->code && 8 * ga_size(type) == t->bits && t->lanes == 1) return type;
    ga_fail(AF_ERR_TYPE, "the tensor's type (code %d, %d bits, %d lanes) matches no af_dtype", t->code,
            t->bits, t->lanes);
    return f32;
}

// The array reaches from `before` its first element to `after` it, in elements.
typedef struct {
    GA_SHAPED;
    dim_t strides[GA_RANK], before, after;
} layout;

// CuPy 14 divides a negative stride in bytes by the element's size as if it were unsigned.
static dim_t signed_stride(dim_t stride, uint64_t size) {
    bool wrapped = size > 1 && (uint64_t)stride > INT64_MAX / size && (uint64_t)stride <= UINT64_MAX / size;
    return wrapped ? (dim_t)((uint64_t)stride * size) / (dim_t)size : stride;
}

static layout layout_of(const ga_dl_tensor *t) {
    layout l = {.shape = GA_SHAPE(1)};
    if (!ga_check(t->ndim >= 0 && t->ndim <= GA_RANK, AF_ERR_SIZE,
                  "the tensor has %d dimensions; expected 0 to %d", t->ndim, GA_RANK) ||
        !ga_check(t->shape || !t->ndim, AF_ERR_ARG, "the tensor's shape is null"))
        return l;
    for (int d = 0; d < t->ndim; d++) l.dims[d] = t->shape[d];
    if (ga_count(l.shape) <= 0) return l;
    // The stride of a length of 1 may be anything, so it becomes what the rest of the library expects.
    ga_packed_strides(l.strides, l.shape);
    for (dim_t d = t->ndim - 1, row_major = 1; d >= 0; row_major *= l.dims[d--]) {
        if (l.dims[d] == 1) continue;
        dim_t stride = l.strides[d] = t->strides ? signed_stride(t->strides[d], t->bits / 8) : row_major;
        dim_t most = GA_MAX_ELEMENTS / GA_RANK / (l.dims[d] - 1);
        if (!ga_check(stride >= -most && stride <= most, AF_ERR_SIZE, "the tensor's strides reach too far"))
            break;
        *(stride < 0 ? &l.before : &l.after) += llabs(stride) * (l.dims[d] - 1);
    }
    return l;
}

// False if each stride clears all that the shorter ones reach.
static bool may_overlap(const layout *l) {
    for (int d = 0; d < GA_RANK; d++) {
        dim_t reach = 0, stride = llabs(l->strides[d]);
        for (int e = 0; e < GA_RANK; e++)
            if (e != d && llabs(l->strides[e]) <= stride) reach += llabs(l->strides[e]) * (l->dims[e] - 1);
        if (l->dims[d] > 1 && stride <= reach) return true;
    }
    return false;
}

// Sets the buffer's memory, and returns the offset of the first element in it.
static dim_t place(ga_buffer *buffer, const ga_dl_tensor *t, af_dtype type, const layout *l) {
    enum { VECTOR = 16 }; // GPU libraries take a buffer's start to be aligned for any type
    const ga_device *device = buffer->context->device;
    size_t size = ga_size(type),
           alignment = device->gpu || !device->addressable ? size : ga_size(ga_types[type].part);
    uintptr_t first = (device->addressable ? (uintptr_t)t->data : 0) + t->byte_offset;
    if (!ga_check(t->data, AF_ERR_ARG, "the tensor's data is null") ||
        !ga_check(first % alignment == 0, AF_ERR_ARG, "the tensor is not aligned for %s",
                  ga_types[type].name) ||
        !ga_check(first >= l->before * size && t->byte_offset <= GA_MAX_ELEMENTS, AF_ERR_SIZE,
                  "the tensor reaches outside its memory"))
        return 0;
    uintptr_t start = device->addressable ? first - l->before * size : 0;
    if (device->gpu) start -= start % VECTOR;
    buffer->memory = device->addressable ? (void *)start : t->data;
    buffer->bytes = first - start + (l->after + 1) * size;
    return (dim_t)((first - start) / size);
}

ga_array *ga_import(const ga_dl_tensor *tensor, bool read_only, void *stream) {
    ga_context *context = ga_current();
    if (!context) return ga_none();
    check_device(tensor, context);
    af_dtype type = type_of(tensor);
    layout l = layout_of(tensor);
    ga_buffer *buffer = ga_count(l.shape) > 0 ? ga_object_new(sizeof(borrowed), destroy_borrowed) : NULL;
    if (!buffer) return ga_allocate(type, l.shape);
    buffer->context = context;
    buffer->loans = 1;
    buffer->read_only = read_only || may_overlap(&l);
    ga_region region = ga_packed_region(type, l.shape);
    region.offset = place(buffer, tensor, type, &l);
    memcpy(region.strides, l.strides, sizeof region.strides);
    ga_array *x = ga_on_buffer(buffer, type, &region, region.offset || !ga_is_packed(&region));

    void *own = context->backend->interop ? ga_enter() : NULL;
    if (own) {
        context->backend->interop->borrow(own, stream, buffer->memory, buffer->bytes);
        ga_leave();
    }
    // Other threads follow this one.
    ga_order_write(&buffer->marks);
    return x;
}

void ga_take_tensor(ga_array *imported, ga_dl_managed managed) {
    const ga_view *view = imported->view;
    if (view)
        ((borrowed *)view->buffer)->managed = managed;
    else
        call_deleter(managed);
}

// Export.

typedef struct {
    ga_dl_plain plain;
    ga_dl_versioned versioned;
    int64_t shape[GA_RANK], strides[GA_RANK];
    ga_buffer *buffer;
    void *stream;
} loan;

static void end_loan(loan *l) {
    // Tensors may be made of tensors to a greater depth than calls may nest.
    bool outermost = !ga_call.function;
    if (outermost) ga_begin("a DLPack tensor's deleter");
    const ga_context *context = l->buffer ? l->buffer->context : NULL;
    if (context && context->backend->interop && ga_vendor_try_enter()) {
        context->backend->interop->reclaim(context->driver, l->stream);
        ga_vendor_leave();
    }
    if (l->buffer) l->buffer->loans--;
    ga_release(l->buffer);
    free(l);
    if (outermost) ga_end();
}

static void delete_plain(ga_dl_plain *self) { end_loan(self->owner); }
static void delete_versioned(ga_dl_versioned *self) { end_loan(self->owner); }

static ga_dl_tensor describe(const ga_array *x, const ga_view *view, loan *l) {
    ga_region region = view ? view->region : ga_packed_region(x->type, x->shape);
    const ga_context *context = x->context;
    af_backend id = context->backend->id;
    ga_dl_tensor t = {.data = view ? view->buffer->memory : NULL,
                      .device_type = id == AF_BACKEND_CUDA     ? GA_DL_CUDA
                                     : id == AF_BACKEND_OPENCL ? GA_DL_OPENCL
                                                               : GA_DL_CPU,
                      .device_id = id == AF_BACKEND_CUDA ? context->device->ordinal : context->number,
                      .ndim = 1,
                      .code = code_of(x->type),
                      .bits = (uint8_t)(8 * ga_size(x->type)),
                      .lanes = 1,
                      .shape = l->shape,
                      .strides = l->strides};
    for (int d = 0; d < GA_RANK; d++) {
        l->shape[d] = x->dims[d];
        l->strides[d] = region.strides[d];
        if (x->dims[d] != 1) t.ndim = d + 1;
    }
    // Some libraries ignore byte_offset, so it is used only where memory has no address.
    size_t offset = t.data ? (size_t)region.offset * ga_size(x->type) : 0;
    if (context->device->addressable && offset)
        t.data = (char *)t.data + offset;
    else
        t.byte_offset = offset;
    return t;
}

ga_dl_managed ga_export(ga_array *x, bool versioned, void *stream) {
    const ga_view *view = ga_pin(x);
    bool read_only = view && view->buffer->read_only;
    ga_check(versioned || !read_only, AF_ERR_ARG, "in is read-only, which only a versioned tensor can say");
    if (view) ga_order_write(&view->buffer->marks);
    loan *l = ga_failed() ? NULL : ga_alloc(sizeof *l);
    void *own = view && x->context->backend->interop ? ga_enter() : NULL;
    if (own) {
        x->context->backend->interop->lend(own, stream);
        ga_leave();
    }
    if (!l || ga_failed()) {
        free(l);
        return (ga_dl_managed){NULL, NULL};
    }
    l->buffer = view ? ga_retain(view->buffer) : NULL;
    l->stream = stream;
    if (l->buffer) l->buffer->loans++;
    l->plain = (ga_dl_plain){describe(x, view, l), l, delete_plain};
    l->versioned = (ga_dl_versioned){GA_DL_MAJOR,    0, l, delete_versioned, read_only ? GA_DL_READ_ONLY : 0,
                                     l->plain.tensor};
    return versioned ? (ga_dl_managed){.versioned = &l->versioned} : (ga_dl_managed){.plain = &l->plain};
}
