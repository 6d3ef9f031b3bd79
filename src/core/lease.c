#include "core/lease.h"

#include <stdlib.h>
#include <string.h>

#include "core/inventory.h"
#include "core/libraries.h"
#include "core/manager.h"
#include "core/settings.h"
#include "core/spin.h"

static ga_lease *_Atomic all_leases;
static pthread_key_t thread_end;

// No vendor is called here. If a later destructor calls in, the key is set again and this runs again.
static void return_leases(void *thread) {
    ga_thread *self = thread;
    while (self->leases) {
        ga_lease *lease = self->leases;
        self->leases = lease->next_of_thread;
        lease->taken = lease->shown;
    }
}

static void make_key(void) { pthread_key_create(&thread_end, return_leases); }

typedef enum { OWN, SHARED, BORROWING } lease_kind;

static ga_lease *new_lease(ga_context *context, lease_kind kind) {
    static atomic_int leases;
    ga_lease *lease = ga_alloc(sizeof *lease);
    struct ga_shelves *shelves = ga_shelves_new();
    void *stream = NULL, *tail = NULL;
    if (!ga_failed() && ga_driver_enter(context)) {
        if (kind == BORROWING) tail = context->backend->event_new(context->driver);
        if (!ga_failed()) stream = context->backend->stream_new(context->driver);
        if (tail && !stream) context->backend->event_free(tail);
        ga_driver_leave(context);
    }
    if (!stream) {
        free(lease);
        free(shelves);
        return NULL;
    }
    *lease = (ga_lease){.context = context,
                        .number = leases++,
                        .taken = true,
                        .shared = kind == SHARED,
                        .tail = tail,
                        .mutex = PTHREAD_MUTEX_INITIALIZER,
                        .stream = stream,
                        .shelves = shelves};
    while (!atomic_compare_exchange_weak(&context->leases, &lease->next, lease)) continue;
    while (!atomic_compare_exchange_weak(&all_leases, &lease->next_of_process, lease)) continue;
    return lease;
}

static ga_lease *take_lease(ga_context *context, lease_kind kind) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    if (!ga_check(!pthread_setspecific(thread_end, &ga_self), AF_ERR_NO_MEM, "cannot register this thread"))
        return NULL;
    ga_lease *lease = context->leases;
    while (lease && (kind != (lease->tail ? BORROWING : OWN) || atomic_exchange(&lease->taken, true)))
        lease = lease->next;
    if (!lease && !(lease = new_lease(context, kind))) return NULL;
    lease->next_of_thread = ga_self.leases;
    return ga_self.leases = lease;
}

static ga_lease *shared_lease(ga_context *context) {
    if (!context->shared) {
        ga_lease *none = NULL, *lease = new_lease(context, SHARED);
        // One that loses the race is still of use to a single thread.
        if (lease && !atomic_compare_exchange_strong(&context->shared, &none, lease)) lease->taken = false;
    }
    return context->shared;
}

// A user's manager hands out memory with no regard to streams. On the host, work ends with its call.
static bool has_one_stream(const ga_context *context) {
    return !context->backend->host &&
           (ga_setting()->single_stream || context->device->one_stream || ga_is_managed(context));
}

// Where the thread's newest lease on a context is linked, or the end of its list.
static ga_lease **link_for(const ga_context *context) {
    ga_lease **link = &ga_self.leases;
    while (*link && (*link)->context != context) link = &(*link)->next_of_thread;
    return link;
}

ga_lease *ga_this_lease(void) {
    ga_context *context = ga_current();
    if (!context) return NULL;
    ga_thread *self = &ga_self;
    if (self->busy && self->busy->context == context) return self->busy;
    if (has_one_stream(context)) return self->busy = shared_lease(context);
    ga_lease *lease = *link_for(context);
    return self->busy = lease ? lease : take_lease(context, OWN);
}

void *ga_show_stream(void) {
    ga_lease *lease = ga_this_lease();
    if (!lease) return NULL;
    if (!lease->tail) lease->shown = true;
    return lease->context->backend->interop->native(lease->stream);
}

void ga_borrow_stream(void *native) {
    ga_context *context = ga_current();
    if (!context ||
        !ga_check(!has_one_stream(context), AF_ERR_NOT_SUPPORTED,
                  "all threads share one stream, because of a memory manager or AF_SINGLE_STREAM"))
        return;
    ga_lease *lease = *link_for(context);
    bool fresh = !lease || !lease->tail, redirected = false;
    if (fresh && !(lease = take_lease(context, BORROWING))) return;
    if (ga_driver_enter(context)) {
        // Marks and cached blocks take a lease to be one line of work, whichever streams it ran on.
        redirected = context->backend->interop->redirect(lease->stream, native) &&
                     context->backend->event_wait(lease->tail, lease->stream);
        ga_driver_leave(context);
    }
    if (fresh && !redirected) ga_return_stream();
}

void ga_return_stream(void) {
    ga_lease **link = link_for(ga_active_context()), *lease = *link;
    if (!lease || !lease->tail) return;
    *link = lease->next_of_thread;
    lease->taken = false;
}

void ga_lease_end_call(void) {
    ga_lease *lease = ga_self.busy;
    ga_self.busy = NULL;
    if (lease->context->backend->host) return;
    lease->issued++;
    if (ga_setting()->synchronous) ga_sync(lease->context);
}

static bool enter(ga_lease *lease) {
    if (!ga_driver_enter(lease->context)) return false;
    if (lease->shared) pthread_mutex_lock(&lease->mutex);
    ga_self.entered = lease;
    return true;
}

static void leave(ga_lease *lease) {
    if (lease->shared) pthread_mutex_unlock(&lease->mutex);
    ga_driver_leave(lease->context);
}

void *ga_enter(void) {
    ga_lease *lease = ga_this_lease();
    if (!lease || !enter(lease)) return NULL;
    const ga_interop *interop = lease->context->backend->interop;
    bool known_to_user = lease->tail || lease->shown;
    if (!known_to_user || !interop->check_open || interop->check_open(lease->stream)) return lease->stream;
    leave(lease);
    return NULL;
}

void ga_leave(void) {
    ga_lease *lease = ga_self.entered;
    if (lease->tail) lease->context->backend->event_record(lease->tail, lease->stream);
    leave(lease);
}

static void follow(ga_lease *own, ga_mark mark) {
    ga_lease *other = mark.lease;
    if (!other || other == own || other->finished >= mark.ticket || !ga_enter()) return;
    ga_mark *seen = &own->seen[other->number % GA_SEEN];
    if (seen->lease != other || seen->ticket < mark.ticket) {
        const ga_backend *backend = own->context->backend;
        // Threads end their calls on a shared lease in any order, so its count proves nothing.
        uint64_t issued = other->shared ? 0 : other->issued;
        if (!own->event) own->event = backend->event_new(own->context->driver);
        if (own->event && (other->tail || backend->event_record(own->event, other->stream)) &&
            backend->event_wait(other->tail ? other->tail : own->event, own->stream))
            *seen = (ga_mark){other, issued};
    }
    ga_leave();
}

static ga_lease *ordered_lease(void) {
    ga_lease *lease = ga_this_lease();
    return lease && !lease->context->backend->host ? lease : NULL;
}

// A write that this thread can know of has ended its call.
static void follow_ended_calls(ga_lease *own) {
    for (ga_lease *other = own->context->leases; other; other = other->next)
        follow(own, (ga_mark){other, other->issued});
}

void ga_order_divide(ga_marks *marks) {
    ga_lock(&marks->lock);
    marks->divided = true;
    ga_unlock(&marks->lock);
}

void ga_order_reunite(ga_marks *marks) {
    marks->crowded |= marks->divided;
    marks->divided = false;
}

void ga_order_read(ga_marks *marks) {
    ga_lease *own = ordered_lease();
    if (!own) return;
    ga_lock(&marks->lock);
    ga_mark writer = marks->writer;
    bool divided = marks->divided;
    int i = 0;
    while (i < GA_READERS && marks->readers[i].lease && marks->readers[i].lease != own) i++;
    if (i < GA_READERS)
        marks->readers[i] = (ga_mark){own, own->issued + 1};
    else
        marks->crowded = true;
    ga_unlock(&marks->lock);
    follow(own, writer);
    if (divided) follow_ended_calls(own);
}

void ga_order_write(ga_marks *marks) {
    ga_lease *own = ordered_lease();
    if (!own) return;
    ga_lock(&marks->lock);
    ga_marks before = *marks;
    ga_unlock(&marks->lock);

    follow(own, before.writer);
    if (before.divided) follow_ended_calls(own);
    for (int i = 0; i < GA_READERS; i++) follow(own, before.readers[i]);
    for (ga_lease *other = own->context->leases; before.crowded && other; other = other->next)
        follow(own, (ga_mark){other, UINT64_MAX});
    if (ga_failed()) return;

    ga_lock(&marks->lock);
    marks->writer = (ga_mark){own, own->issued + 1};
    // Threads may write their own parts of a buffer at once; a reader that came meanwhile stays.
    if (!memcmp(marks->readers, before.readers, sizeof before.readers)) {
        memset(marks->readers, 0, sizeof marks->readers);
        marks->crowded = marks->crowded && !before.crowded;
    }
    ga_unlock(&marks->lock);
}

void ga_order_users_write(ga_marks *marks) {
    ga_lease *own = ordered_lease();
    // Moves the tail behind the user's work. The stream gets none of ours, so it need not be open.
    if (own && own->tail && enter(own)) ga_leave();
    ga_order_write(marks);
}

void ga_sync(ga_context *context) {
    if (!context || context->backend->host || !ga_driver_try_enter(context)) return;
    for (ga_lease *lease = context->leases; lease; lease = lease->next) {
        uint64_t issued = lease->issued;
        bool ended =
            lease->tail ? context->backend->event_sync(lease->tail) : context->backend->sync(lease->stream);
        if (ended && !lease->shared) lease->finished = issued;
    }
    ga_driver_leave(context);
}

static bool is_this_threads(const ga_lease *lease) {
    const ga_lease *own = ga_self.leases;
    while (own && own != lease) own = own->next_of_thread;
    return own;
}

void ga_drop_plans(ga_context *context) {
    const ga_backend *backend = context->backend;
    if (backend->host) backend->host->drop_plans();
    if (!backend->libraries || !backend->libraries->drop_plans || !ga_driver_try_enter(context)) return;
    for (ga_lease *lease = context->leases; lease; lease = lease->next) {
        if (lease->tail || lease->shown) continue;
        bool idle = !lease->shared && !atomic_exchange(&lease->taken, true);
        if (lease->shared) pthread_mutex_lock(&lease->mutex);
        if (idle || lease->shared || is_this_threads(lease)) backend->libraries->drop_plans(lease->stream);
        if (lease->shared) pthread_mutex_unlock(&lease->mutex);
        if (idle) lease->taken = false;
    }
    ga_driver_leave(context);
}

// Only a shared lease has several writers.
static void count(const ga_lease *lease, atomic_ullong *counter, size_t more) {
    if (lease->shared)
        atomic_fetch_add_explicit(counter, more, memory_order_relaxed);
    else
        atomic_store_explicit(counter, *counter + more, memory_order_relaxed);
}

void ga_count_launches(int launches) {
    ga_lease *lease = ga_this_lease();
    if (lease) count(lease, &lease->launches, (size_t)launches);
}

void ga_count_written(size_t bytes) {
    ga_lease *lease = bytes ? ga_this_lease() : NULL;
    if (lease) count(lease, &lease->bytes_written, bytes);
}

ga_lease_counts ga_lease_totals(void) {
    ga_lease_counts totals = {0};
    for (ga_lease *lease = all_leases; lease; lease = lease->next_of_process) {
        totals.streams++;
        totals.launches += lease->launches;
        totals.bytes_written += lease->bytes_written;
    }
    return totals;
}
