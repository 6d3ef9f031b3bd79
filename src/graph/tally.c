#include "graph/tally.h"

#include <pthread.h>

_Thread_local ga_tally *ga_own_tally;
static ga_tally *_Atomic tallies;
static pthread_key_t thread_end;

// If a later destructor calls in, the thread takes a tally again and this runs again.
static void leave_tally(void *tally) {
    ga_own_tally = NULL;
    ((ga_tally *)tally)->taken = false;
}

static void make_key(void) { pthread_key_create(&thread_end, leave_tally); }

ga_tally *ga_take_tally(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    ga_tally *tally = tallies;
    while (tally && atomic_exchange(&tally->taken, true)) tally = tally->next;
    if (!tally && (tally = ga_alloc_apart(sizeof *tally))) {
        tally->taken = true;
        while (!atomic_compare_exchange_weak(&tallies, &tally->next, tally)) continue;
    }
    if (tally && pthread_setspecific(thread_end, tally)) {
        tally->taken = false;
        ga_fail(AF_ERR_NO_MEM, "cannot register this thread");
        return NULL;
    }
    return ga_own_tally = tally;
}

ga_tally *ga_tallies(void) { return tallies; }
