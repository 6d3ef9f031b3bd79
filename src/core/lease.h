// A thread's lease of a stream, and the order of work between streams.
//
// Each call on a stream has a ticket, and a buffer is marked with the tickets that last wrote and read it. A
// stream that meets another's mark waits behind an event. Work on one stream costs no event at all.
#pragma once

#include "core/context.h"

typedef struct {
    ga_lease *lease;
    uint64_t ticket;
} ga_mark;

enum { GA_READERS = 4, GA_SEEN = 16 };

typedef struct {
    atomic_flag lock;
    bool crowded; // it has had more readers than fit
    bool divided; // threads may write their own parts of it at once, so the last writer is not the only one
    ga_mark writer, readers[GA_READERS];
} ga_marks;

struct ga_lease {
    ga_context *context;
    ga_lease *next, *next_of_thread, *next_of_process;
    int number;
    atomic_bool taken;
    bool shared;
    atomic_bool shown;     // to the user, who may keep it, so no other thread gets it
    void *tail;            // on a user's stream: an event after our work, all that other threads touch
    pthread_mutex_t mutex; // of a shared lease, while a thread gives it work
    void *stream, *event;
    _Atomic uint64_t issued, finished; // tickets
    ga_mark seen[GA_SEEN];             // what this stream has waited for already
    struct ga_shelves *shelves;        // core/inventory.h
    atomic_ullong launches, bytes_written;
};

// The thread's lease on the current context; NULL on failure.
ga_lease *ga_this_lease(void);
void ga_lease_end_call(void);
// The driver's own stream behind the thread's lease, for the user.
void *ga_show_stream(void);
// Has the thread's work on the current context go to a stream of the user's, and back to its own.
void ga_borrow_stream(void *native);
void ga_return_stream(void);

// Around work for the current context's stream, which it returns; NULL once the call has failed. Take
// operands first, since that may evaluate:
//     ga_operand a = ga_reads(x), c = ga_writes(y);
//     void *stream = ga_enter();
//     if (stream) { ga_current()->backend->...(stream, &c, &a); ga_leave(); }
void *ga_enter(void);
void ga_leave(void);

// Make the current stream follow what it must, before it reads or writes a buffer.
void ga_order_read(ga_marks *marks);
void ga_order_write(ga_marks *marks);
// The same for what the user has queued on that stream, or is about to.
void ga_order_users_write(ga_marks *marks);
// Before a write through one of a buffer's views, and once the buffer has no user left.
void ga_order_divide(ga_marks *marks);
void ga_order_reunite(ga_marks *marks);

// Waits for every stream. It does nothing after exit began, a fork or a reset.
void ga_sync(ga_context *context);

// Frees the FFT plans of every stream that no other thread holds, and that the user cannot be capturing.
void ga_drop_plans(ga_context *context);

void ga_count_launches(int launches);
void ga_count_written(size_t bytes);

typedef struct {
    unsigned long long streams, launches, bytes_written;
} ga_lease_counts;
// For the whole process.
ga_lease_counts ga_lease_totals(void);
