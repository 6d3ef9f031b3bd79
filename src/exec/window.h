// A thread's window: the pending arrays that it has handed to the user. It holds their handles, which keep
// nothing alive. It belongs to the thread's tally, and like that it outlives the thread.
#pragma once

#include "exec/cache.h"
#include "exec/habits.h"
#include "exec/snapshot.h"

typedef struct {
    af_array handle;
    uint64_t serial; // of its node, since an assignment gives a handle another
} ga_held;
typedef GA_LIST(ga_held) ga_held_list;

// So many small results of large arrays may be pending at once.
enum { GA_SMALL_RESULTS = 64 };

typedef struct ga_window {
    ga_held_list held;
    int old;      // those that were there at the last trim
    int purge_at; // the length at which those that are dead or evaluated are taken out

    atomic_flag lock; // other threads read these two
    ga_held_list owing;
    ga_held small[GA_SMALL_RESULTS];
    unsigned next_small;

    // exec/trim.c
    long handles, fewest_handles;                     // handed out, less those given up
    long base_nodes, base_orphans, base_orphan_bytes; // what the last trim left
    int height;
    int edges, usual_edges; // small updates since the last large one, and between the two before
    bool rolling;           // the last trim was mostly the rounds of a counted loop

    ga_flush flush, *active;
    struct ga_turn *turn; // the innermost: see exec/turns.h
    ga_schedule_cache cache;
    ga_habits habits;
} ga_window;

// NULL on failure.
ga_window *ga_this_window(void);
// Lends the array if the handle still stands for it, and it is pending.
ga_array *ga_pending_behind(ga_held held);
// The same, if it is on the current device.
ga_array *ga_held_array(ga_held held);
void ga_add_to_window(ga_window *window, af_array handle, const ga_array *x);
// Forgets what was there at the last trim already.
void ga_age_window(ga_window *window);

// For the whole process.
void ga_schedule_totals(unsigned long long *hits, unsigned long long *misses);
