#include "graph/node.h"

#include <stdlib.h>

#include "core/buffer.h"
#include "core/gate.h"
#include "core/spin.h"
#include "graph/ports.h"

// A larger array would hold memory that fusion may never need.
enum { MOST_RESERVED_BYTES = 256 << 10 };

// A trim frees hundreds of nodes at once, and malloc's own cache keeps only a few. A sanitizer must see each
// go.
#ifdef GA_SANITIZED
enum { MOST_SPARE_BYTES = 0 };
#else
enum { MOST_SPARE_BYTES = 512 << 10 };
#endif

// Lends a zeroed block; NULL on failure.
static ga_array *new_block(ga_tally *tally, size_t bytes) {
    size_t steps = (bytes + GA_NODE_STEP - 1) / GA_NODE_STEP;
    ga_array *x = tally && steps < GA_NODE_SIZES && !ga_failed() ? tally->spares[steps] : NULL;
    if (x) {
        tally->spares[steps] = x->next_dead;
        tally->spare_bytes -= steps * GA_NODE_STEP;
        memset(x, 0, bytes);
        x->object = (ga_object)GA_OBJECT(ga_array_destroy);
    }
    x = x ? ga_defer(x) : ga_object_new(steps * GA_NODE_STEP, ga_array_destroy);
    if (x) x->block_steps = steps < GA_NODE_SIZES ? (unsigned char)steps : 0;
    return x;
}

static void free_block(ga_tally *tally, ga_array *x) {
    size_t bytes = (size_t)x->block_steps * GA_NODE_STEP;
    if (!tally || !bytes || tally->spare_bytes + bytes > MOST_SPARE_BYTES) {
        free(x);
        return;
    }
    x->next_dead = tally->spares[x->block_steps];
    tally->spares[x->block_steps] = x;
    tally->spare_bytes += bytes;
}

ga_array *ga_none(void) {
    static ga_array none = {
        .object = GA_OBJECT(ga_array_destroy), .rank = 1, .dims = {0, 1, 1, 1, 1, 1, 1, 1}};
    _Static_assert(GA_RANK == 8 && f32 == 0, "the stand-in is written out");
    return &none;
}

static void finish(ga_array *x) {
    if (!x->tally) return;
    if (x->tally == ga_own_tally)
        x->tally->built--;
    else
        atomic_fetch_add_explicit(&x->tally->finished, 1, memory_order_relaxed);
    x->tally = NULL;
}

static bool is_known_to_input(ga_kind kind) {
    return kind == GA_OUTPUT || kind == GA_SLICE || kind == GA_RESHAPE;
}

// Takes out the weak reference that a pending node's input may have to it.
static void leave_input(ga_array *x) {
    if (!is_known_to_input(x->kind)) return;
    ga_array *input = x->inputs[0];
    ga_lock(&input->object.lock);
    if (x->kind == GA_OUTPUT) input->opaque->ports[x->op].node = NULL;
    if (x->alias_link) *x->alias_link = x->next_alias;
    if (x->alias_link && x->next_alias) x->next_alias->alias_link = x->alias_link;
    ga_unlock(&input->object.lock);
}

ga_array *ga_list_alias(ga_array *x) {
    if (!x->count) return x;
    ga_array *input = x->inputs[0];
    ga_lock(&input->object.lock);
    x->alias_link = &input->first_alias;
    x->next_alias = input->first_alias;
    if (x->next_alias) x->next_alias->alias_link = &x->next_alias;
    input->first_alias = x;
    ga_unlock(&input->object.lock);
    return x;
}

void ga_aliases_of(ga_owners *aliases, ga_array *x) {
    int first = aliases->count;
    ga_lock(&x->object.lock);
    for (ga_array *alias = x->first_alias; alias && ga_reserve(*aliases, 1); alias = alias->next_alias)
        if (ga_try_retain(&alias->object)) aliases->at[aliases->count++] = &alias->object;
    ga_unlock(&x->object.lock);
    for (int i = first; i < aliases->count; i++) ga_defer(aliases->at[i]);
    if (ga_failed()) aliases->count = 0;
}

// A graph may be far deeper than the stack, so its dead nodes wait in a list.
void ga_array_destroy(ga_object *object) {
    for (ga_array *x = (ga_array *)object, *next = NULL; x; x = next) {
        next = x->next_dead;
        ga_view *view = x->view;
        if (view) ga_view_disown(view);
        if (!view) leave_input(x);
        for (int i = 0; i < x->input_count && !view; i++) {
            ga_array *input = x->inputs[i];
            if (!ga_drop_references(&input->object, GA_EDGE)) continue;
            input->next_dead = next;
            next = input;
        }
        ga_tally *orphaned_by = atomic_load_explicit(&x->orphaned_by, memory_order_relaxed);
        if (orphaned_by) {
            orphaned_by->orphans--;
            orphaned_by->orphan_bytes -= (long)x->orphan_bytes;
        }
        finish(x);
        if (x->kind == GA_CUSTOM) ga_release(x->custom);
        if (x->kind == GA_OPAQUE) ga_release(x->opaque->kept);
        ga_release(x->reserved);
        ga_release(x->history);
        free_block(ga_own_tally, x);
    }
}

void ga_add_checks(ga_checks *checks, ga_checks more) {
    // The numbers wrap round.
    if (!checks->residues || (int32_t)(more.oldest - checks->oldest) < 0) checks->oldest = more.oldest;
    if (!checks->residues || (int32_t)(more.newest - checks->newest) > 0) checks->newest = more.newest;
    checks->residues |= more.residues;
}

void ga_refresh(ga_array *x, int count, ga_array *const *inputs) {
    bool owes = ga_waits_for_sync(x), urgent = x->kind == GA_OPAQUE && x->opaque->urgent;
    dim_t height = count > 0;
    for (int i = 0; i < count; i++) {
        if (inputs[i]->view) continue;
        owes |= inputs[i]->owes;
        urgent |= inputs[i]->urgent;
        height = ga_max(height, inputs[i]->height + 1);
    }
    atomic_store_explicit(&x->owes, owes, memory_order_relaxed);
    atomic_store_explicit(&x->urgent, urgent, memory_order_relaxed);
    atomic_store_explicit(&x->height, (int)height, memory_order_relaxed);
}

static void add_input(ga_array *x, ga_array *input) {
    x->inputs[x->input_count++] = input;
    atomic_fetch_add_explicit(&input->object.refs, GA_EDGE, memory_order_relaxed);
    size_t bytes = input->input_bytes;
    if (input->view) {
        ga_lock(&input->object.lock);
        const ga_buffer *buffer = input->view->buffer;
        bytes = buffer->bytes;
        x->exposed |= ga_is_exposed(buffer);
        ga_unlock(&input->object.lock);
    } else {
        x->exposed |= input->exposed;
    }
    if (bytes > x->input_bytes) x->input_bytes = bytes;
    if (input->recorder) x->recorder = input->recorder;
    if (input->serial >= x->serial) x->serial = input->serial + 1;
    if (input->checks.residues && !input->checked) ga_add_checks(&x->checks, input->checks);
}

ga_array *ga_node(ga_kind kind, af_dtype type, const ga_shape *shape, int count, ga_array *const *inputs,
                  size_t detail_bytes) {
    const ga_array *model = count && !memcmp(shape, &inputs[0]->shape, sizeof *shape) ? inputs[0] : NULL;
    dim_t elements = model ? model->count : ga_count(*shape);
    if (elements < 0)
        return ga_reject(AF_ERR_SIZE, "the shape %s has a negative length or more than 2^56 elements",
                         GA_TEXT_OF(*shape));
    ga_context *context = ga_current();
    if (context && ga_types[type].part == f64 && !context->device->doubles)
        return ga_reject(AF_ERR_NO_DBL, "%s has no double precision", context->device->name);
    if (!elements) count = 0, detail_bytes = 0;
    for (int i = 0; i < count; i++)
        if (!ga_assert(inputs[i]->count)) return ga_none();
    ga_tally *tally = ga_this_tally();
    ga_array *x = new_block(tally, sizeof *x + count * sizeof(ga_array *) + detail_bytes);
    if (!x) return ga_none();
    x->context = context;
    x->type = type;
    x->rank = model ? model->rank : ga_rank(*shape);
    x->count = elements;
    x->shape = *shape;
    if (!elements) return x;

    x->kind = kind;
    // An evaluated node is known to its view.
    atomic_init(&x->object.strongly_held, kind != GA_DATA && !is_known_to_input(kind));
    x->serial = tally->clock + 1;
    x->inputs = (ga_array **)(x + 1);
    x->detail = detail_bytes ? x->inputs + count : NULL;
    for (int i = 0; i < count; i++) add_input(x, inputs[i]);
    ga_refresh(x, count, inputs);
    tally->clock = x->serial;
    if (kind != GA_DATA && !x->recorder) {
        x->tally = tally;
        tally->built++;
    }
    return x;
}

// Other threads can find it as soon as its view is listed, so that comes last.
ga_array *ga_on_checked_buffer(ga_buffer *buffer, af_dtype type, const ga_region *region, bool part,
                               ga_checks checks) {
    ga_array *x = ga_node(GA_DATA, type, &region->shape, 0, NULL, 0);
    ga_view *view = x->count ? ga_view_new(buffer, region, part) : NULL;
    if (!view) return x->count ? ga_none() : x;
    x->context = buffer->context;
    x->checks = checks;
    atomic_init(&x->view, view);
    ga_view_list(view, &x->object);
    return x;
}

ga_array *ga_on_buffer(ga_buffer *buffer, af_dtype type, const ga_region *region, bool part) {
    return ga_on_checked_buffer(buffer, type, region, part, (ga_checks){0});
}

ga_array *ga_beside(const ga_array *x, const ga_view *view, af_dtype type, const ga_region *region,
                    bool part) {
    return ga_on_checked_buffer(view->buffer, type, region, part, x->checked ? (ga_checks){0} : x->checks);
}

ga_array *ga_allocate(af_dtype type, ga_shape shape) {
    dim_t count = ga_count(shape);
    if (count <= 0) return ga_node(GA_DATA, type, &shape, 0, NULL, 0);
    ga_buffer *buffer = ga_buffer_new(GA_ARRAYS, count, ga_size(type));
    ga_region region = ga_packed_region(type, shape);
    ga_array *x = ga_on_buffer(buffer, type, &region, false);
    ga_release(buffer);
    return x;
}

ga_array *ga_from_host(af_dtype type, ga_shape shape, const void *data) {
    ga_array *x = ga_allocate(type, shape);
    ga_write_bytes(x->view, data, ga_bytes(x), afHost);
    return ga_failed() ? ga_none() : x;
}

ga_view *ga_pin(ga_array *x) {
    if (!x->view) return NULL;
    for (;; ga_wait_a_little()) {
        ga_lock(&x->object.lock);
        ga_view *view = x->view;
        view->object.refs++; // sequentially consistent, so whoever claims x afterwards sees the pin
        ga_unlock(&x->object.lock);
        if (!x->claimed && x->view == view) return ga_defer(view);
        ga_release(view);
    }
}

bool ga_is_exposed_array(ga_array *x) {
    if (!x->view) return x->exposed;
    ga_lock(&x->object.lock);
    bool exposed = ga_is_exposed(x->view->buffer);
    ga_unlock(&x->object.lock);
    return exposed;
}

void ga_publish(ga_array *x, ga_view *view) {
    atomic_store_explicit(&x->object.strongly_held, false, memory_order_relaxed);
    ga_view_list(view, &x->object);
    ga_lock(&x->object.lock);
    ga_view *former = x->view;
    ga_buffer *reserved = x->reserved;
    if (reserved) x->reserved = NULL;
    atomic_store_explicit(&x->view, view, memory_order_release);
    ga_unlock(&x->object.lock);
    if (former) {
        ga_view_disown(former);
        return;
    }
    leave_input(x);
    for (int i = 0; i < x->input_count; i++) x->inputs[i]->object.refs -= GA_EDGE;
    ga_release(reserved);
    finish(x);
}

ga_array *ga_peek_input(ga_array *x, int k) {
    ga_lock(&x->object.lock);
    ga_array *input = x->view || x->sealed || k >= x->input_count ? NULL : x->inputs[k];
    if (input) {
        input->peeked = true;
        input->object.refs++; // as in ga_pin()
    }
    ga_unlock(&x->object.lock);
    if (!x->claimed && !x->view) return ga_defer(input);
    ga_release(input);
    return NULL;
}

ga_array *ga_reserve_buffer(ga_array *x) {
    if (!ga_is_pending(x) || x->recorder || ga_bytes(x) > MOST_RESERVED_BYTES) return x;
    x->reserved = ga_buffer_new(GA_ARRAYS, x->count, ga_size(x->type));
    return x->reserved ? x : ga_none();
}

void ga_orphan(ga_array *x) {
    ga_tally *tally = ga_own_tally;
    if (!tally) return;
    ga_lock(&x->object.lock);
    const ga_buffer *buffer = x->view->buffer;
    // Only a buffer's last view keeps it alive.
    if (!x->orphaned_by && buffer->object.refs == 1) {
        x->orphaned_by = tally;
        x->orphan_bytes = buffer->bytes;
        tally->orphans++;
        tally->orphan_bytes += (long)buffer->bytes;
    }
    ga_unlock(&x->object.lock);
}
