#include "core/array.h"

#include <stdlib.h>
#include <string.h>

#include "core/buffer.h"
#include "core/spin.h"

bool ga_is_packed(const ga_array *x) {
    dim_t stride = 1;
    for (int d = 0; d < GA_RANK && x->count; stride *= x->dims[d++])
        if (x->dims[d] > 1 && x->strides[d] != stride) return false;
    return true;
}

ga_region ga_region_of(const ga_array *x) {
    ga_region region = {.size = (int)ga_size(x->type), .rank = GA_RANK, .offset = x->offset};
    memcpy(region.lengths, x->dims, sizeof x->dims);
    memcpy(region.strides, x->strides, sizeof x->strides);
    return region;
}

ga_array *ga_none(void) {
    static ga_array none = {
        .object = {1, 0, ga_array_destroy}, .type = f32, .dims = {0, 1, 1, 1}, .strides = {1}};
    return &none;
}

// Limits on the height of graphs keep this recursion short.
void ga_array_destroy(ga_object *object) {
    ga_array *x = (ga_array *)object;
    for (int i = 0; i < 3; i++) ga_release(x->inputs[i]);
    for (int i = 0; i < 2 && x->kind == GA_SPARSE; i++) ga_release(x->prepared[i]);
    ga_release(x->buffer);
    ga_release(x->reserved);
    free(x);
}

ga_array *ga_node(ga_kind kind, af_dtype type, const dim_t dims[GA_RANK], int count,
                  ga_array *const *inputs) {
    dim_t elements = ga_count(dims);
    if (elements < 0)
        return ga_reject(AF_ERR_SIZE,
                         "the shape " GA_SHAPE " has a negative length or more than 2^56 elements",
                         GA_SHAPE_OF(dims));
    ga_context *context = ga_current();
    if (context && ga_types[type].part == f64 && !context->device->doubles)
        return ga_reject(AF_ERR_NO_DBL, "%s has no double precision", context->device->name);
    ga_array *x = ga_object_new(sizeof *x, ga_array_destroy);
    if (!x) return ga_none();
    x->context = context;
    x->type = type;
    x->count = elements;
    memcpy(x->dims, dims, sizeof x->dims);
    if (!elements) ga_packed_strides(x->strides, dims);
    if (!elements && kind != GA_SPARSE) return x;
    x->kind = kind;
    for (int i = 0; i < count; i++) x->inputs[i] = ga_retain(inputs[i]);
    return x;
}

bool ga_inputs(ga_array *x, ga_array *inputs[3]) {
    ga_lock(&x->lock);
    bool pending = !x->buffer;
    for (int i = 0; i < 3; i++) inputs[i] = ga_retain(x->inputs[i]);
    ga_unlock(&x->lock);
    for (int i = 0; i < 3 && inputs[i]; i++)
        if (!ga_defer(inputs[i])) inputs[i] = ga_none();
    return pending;
}

void ga_publish(ga_array *x, const ga_array *result) {
    if (ga_failed()) return;
    void *dropped[4] = {0};
    ga_lock(&x->lock);
    if (!x->buffer) {
        x->offset = result->offset;
        x->view = result->view;
        memcpy(x->strides, result->strides, sizeof x->strides);
        for (int i = 0; i < 3; i++) dropped[i] = x->inputs[i], x->inputs[i] = NULL;
        dropped[3] = x->reserved;
        x->reserved = NULL;
        x->buffer = ga_retain(result->buffer);
    }
    ga_unlock(&x->lock);
    for (int i = 0; i < GA_LENGTH(dropped); i++) ga_release(dropped[i]);
}

ga_array *ga_on_buffer(ga_buffer *buffer, af_dtype type, const dim_t dims[GA_RANK]) {
    ga_array *x = ga_node(GA_DATA, type, dims, 0, NULL);
    if (!x->count || !buffer) {
        ga_release(buffer);
        return x;
    }
    ga_packed_strides(x->strides, dims);
    x->context = buffer->context;
    atomic_init(&x->buffer, buffer);
    return x;
}

static ga_array *allocate(ga_pool pool, af_dtype type, const dim_t dims[GA_RANK]) {
    dim_t count = ga_count(dims);
    return ga_on_buffer(count > 0 ? ga_buffer_new(pool, count, ga_size(type)) : NULL, type, dims);
}

ga_array *ga_new(af_dtype type, const dim_t dims[GA_RANK]) { return allocate(GA_ARRAYS, type, dims); }
ga_array *ga_workspace(af_dtype type, dim_t count) { return allocate(GA_WORK, type, GA_COLUMN(count)); }

ga_array *ga_from_host(af_dtype type, const dim_t dims[GA_RANK], const void *data) {
    ga_array *x = ga_new(type, dims);
    ga_write_bytes(x, data, (size_t)x->count * ga_size(type), afHost);
    return ga_failed() ? ga_none() : x;
}

ga_array *ga_view(ga_array *x, dim_t offset, const dim_t dims[GA_RANK], const dim_t strides[GA_RANK]) {
    if (!x->buffer) return ga_new(x->type, dims);
    ga_array *view = ga_on_buffer(ga_retain(x->buffer), x->type, dims);
    if (!view->count) return view;
    view->offset = x->offset + offset;
    view->view = true;
    memcpy(view->strides, strides, sizeof view->strides);
    return view;
}

ga_array *ga_reinterpret(ga_array *x, af_dtype type) {
    dim_t from = (dim_t)ga_size(x->type), to = (dim_t)ga_size(type);
    ga_array *other = ga_on_buffer(ga_retain(x->buffer), type, GA_COLUMN(x->count * from / to));
    if (!other->count) return other;
    other->offset = x->offset * from / to;
    other->view = x->view;
    return other;
}

static ga_operand operand_of(const ga_array *x, void (*order)(ga_marks *)) {
    ga_buffer *buffer = x->buffer;
    if (buffer) order(&buffer->marks);
    ga_operand operand = {.memory = buffer ? buffer->memory : NULL, .type = x->type, .offset = x->offset};
    memcpy(operand.dims, x->dims, sizeof x->dims);
    memcpy(operand.strides, x->strides, sizeof x->strides);
    return operand;
}

ga_operand ga_reads(const ga_array *x) { return operand_of(x, ga_order_read); }
ga_operand ga_writes(const ga_array *x) { return operand_of(x, ga_order_write); }

void ga_write_bytes(ga_array *x, const void *data, size_t bytes, af_source source) {
    if (!bytes || ga_failed()) return;
    // If the source is one of our buffers, its writer comes first.
    bool known = false;
    ga_buffer *from = source == afDevice ? ga_pool_find(x->context, GA_ARRAYS, (void *)data, &known) : NULL;
    if (from) ga_order_read(&from->marks);
    ga_operand to = ga_writes(x);
    size_t offset = (size_t)to.offset * ga_size(x->type);
    void *stream = ga_enter();
    if (!stream) return;
    if (source == afHost)
        x->context->backend->upload(stream, to.memory, offset, data, bytes);
    else
        x->context->backend->copy(stream, to.memory, offset, (void *)data, 0, bytes);
    ga_leave();
}

void ga_read_bytes(void *data, const ga_array *x) {
    if (!x->count || ga_failed()) return;
    ga_context *outer = ga_switch(x->context);
    ga_operand from = ga_reads(x);
    size_t size = ga_size(x->type);
    void *stream = ga_enter();
    if (stream) {
        x->context->backend->download(stream, data, from.memory, (size_t)from.offset * size,
                                      (size_t)x->count * size);
        ga_leave();
    }
    ga_switch(outer);
}

int ga_sharers(const ga_array *x) {
    // In this order, or another thread could trade its reference for a view between the two, and be missed.
    int holders = x->object.refs - ga_deferred(x);
    return x->buffer ? ga_buffer_users(x->buffer) - 1 + holders : 0;
}
