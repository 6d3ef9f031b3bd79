// The index is an interval tree: a treap ordered by each view's first byte, whose depth is logarithmic.
#include "core/view.h"

#include <stdlib.h>

#include "core/buffer.h"
#include "core/spin.h"
#include "core/tape.h"

enum { LEFT, RIGHT };

static uint64_t priority_of(const ga_view *view) {
    uint64_t bits = (uintptr_t)view * 0x9e3779b97f4a7c15;
    return (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
}

static int side_for(const ga_view *view, const ga_view *root) {
    dim_t begin = view->interval.begin, other = root->interval.begin;
    return begin != other ? begin > other : (uintptr_t)view > (uintptr_t)root;
}

static ga_view *with_child(ga_view *root, int side, ga_view *child) {
    root->children[side] = child;
    root->reach = root->interval.end;
    root->cover = root->stripes;
    for (int s = LEFT; s <= RIGHT; s++) {
        if (!root->children[s]) continue;
        root->reach = ga_max(root->reach, root->children[s]->reach);
        root->cover = ga_joined_stripes(root->cover, root->children[s]->cover);
    }
    return root;
}

static ga_view *inserted(ga_view *root, ga_view *view) {
    if (!root) return with_child(view, LEFT, NULL);
    int side = side_for(view, root);
    ga_view *child = inserted(root->children[side], view);
    if (priority_of(child) <= priority_of(root)) return with_child(root, side, child);
    return with_child(child, !side, with_child(root, side, child->children[!side]));
}

static ga_view *merged(ga_view *left, ga_view *right) {
    if (!left || !right) return left ? left : right;
    if (priority_of(left) > priority_of(right))
        return with_child(left, RIGHT, merged(left->children[RIGHT], right));
    return with_child(right, LEFT, merged(left, right->children[LEFT]));
}

static ga_view *without(ga_view *root, const ga_view *view) {
    if (root == view) return merged(root->children[LEFT], root->children[RIGHT]);
    int side = side_for(view, root);
    return with_child(root, side, without(root->children[side], view));
}

static void unlist(ga_view *view) {
    ga_buffer *buffer = view->buffer;
    if (!view->listed) return;
    ga_lock(&buffer->object.lock);
    buffer->views = without(buffer->views, view);
    ga_unlock(&buffer->object.lock);
}

static void destroy(ga_object *object) {
    ga_view *view = (ga_view *)object;
    unlist(view);
    ga_release(view->buffer);
    free(view);
}

ga_view *ga_view_new(ga_buffer *buffer, const ga_region *region, bool part) {
    if (!buffer || ga_failed()) return NULL;
    ga_view *view = ga_malloc(sizeof *view);
    if (!view) return NULL;
    *view = (ga_view){.object = GA_OBJECT(destroy),
                      .buffer = ga_retain(buffer),
                      .region = *region,
                      .part = part,
                      .interval = ga_interval_of(region),
                      .stripes = ga_stripes_of(region)};
    return view;
}

void ga_view_list(ga_view *view, ga_object *owner) {
    ga_buffer *buffer = view->buffer;
    ga_lock(&buffer->object.lock);
    view->owner = owner;
    view->listed = true;
    buffer->views = inserted(buffer->views, view);
    ga_unlock(&buffer->object.lock);
}

void ga_view_disown(ga_view *view) {
    if (view->object.refs > 1) {
        ga_lock(&view->buffer->object.lock);
        view->owner = NULL;
        ga_unlock(&view->buffer->object.lock);
    }
    ga_release(view);
}

void ga_view_abandon_pin(ga_view *view) {
    if (!--view->object.refs) unlist(view);
}

typedef struct {
    ga_owners *owners;
    const ga_region *region;
    ga_interval interval;
    ga_stripes stripes;
    dim_t most;
    long most_refs;
} search;

static bool collect(search *s, ga_view *root) {
    for (; root && root->reach > s->interval.begin && ga_stripes_meet(root->cover, s->stripes);
         root = root->children[RIGHT]) {
        if (!collect(s, root->children[LEFT])) return false;
        if (root->interval.begin >= s->interval.end) break;
        if (root->interval.end <= s->interval.begin || !ga_regions_meet(&root->region, s->region)) continue;
        // A thread that makes a view of this one lists it, under this lock, before it drops its pin.
        if (root->object.refs > s->most_refs) return false;
        if (s->most-- <= 0 || !root->owner || !ga_reserve(*s->owners, 1) || !ga_try_retain(root->owner))
            return false;
        s->owners->at[s->owners->count++] = root->owner;
    }
    return true;
}

bool ga_owners_meeting(ga_owners *owners, ga_buffer *buffer, const ga_region *region, dim_t most,
                       long most_refs) {
    search s = {owners, region, ga_interval_of(region), ga_stripes_of(region), most, most_refs};
    owners->count = 0;
    ga_lock(&buffer->object.lock);
    bool all = collect(&s, buffer->views);
    ga_unlock(&buffer->object.lock);
    for (int i = 0; i < owners->count; i++) ga_defer(owners->at[i]);
    if (ga_failed()) owners->count = 0;
    return all && !ga_failed();
}

static size_t first_byte(const ga_view *view) { return (size_t)view->region.offset * view->region.size; }

void ga_write_bytes(const ga_view *view, const void *data, size_t bytes, af_source source) {
    if (!bytes || ga_failed()) return;
    ga_buffer *to = view->buffer;
    // If the source is one of our buffers, its writer comes first.
    bool known = false;
    ga_buffer *from = source == afDevice ? ga_pool_find(to->context, GA_ARRAYS, (void *)data, &known) : NULL;
    if (from) ga_order_read(&from->marks);
    ga_order_write(&to->marks);
    void *stream = ga_enter();
    if (!stream) return;
    if (source == afHost)
        to->context->backend->upload(stream, to->memory, first_byte(view), data, bytes);
    else
        to->context->backend->copy(stream, to->memory, first_byte(view), (void *)data, 0, bytes);
    ga_leave();
}

void ga_read_bytes(void *data, const ga_view *view, size_t bytes) {
    if (!bytes || ga_failed()) return;
    ga_buffer *from = view->buffer;
    ga_context *outer = ga_switch(from->context);
    ga_order_read(&from->marks);
    void *stream = ga_enter();
    if (stream) {
        from->context->backend->download(stream, data, from->memory, first_byte(view), bytes);
        ga_leave();
    }
    ga_switch(outer);
}

void *ga_address_to_read(const ga_view *view) {
    ga_order_read(&view->buffer->marks);
    return (char *)view->buffer->memory + first_byte(view);
}

void *ga_address_to_write(const ga_view *view) {
    ga_order_write(&view->buffer->marks);
    return (char *)view->buffer->memory + first_byte(view);
}

void *ga_device_scratch(size_t bytes) {
    ga_buffer *buffer = ga_defer(ga_buffer_new(GA_WORK, (dim_t)bytes, 1));
    if (!buffer) return NULL;
    ga_order_write(&buffer->marks);
    ga_tape_scratch(buffer, bytes);
    return buffer->memory;
}
