#include "graph/tally.h"

_Thread_local ga_tally *ga_own_tally;

static void leave_tally(void *tally) {
    ga_own_tally = NULL;
    ga_leave_record(tally);
}

static ga_thread_records tallies = {.bytes = sizeof(ga_tally), .leave = leave_tally};

ga_tally *ga_take_tally(void) { return ga_own_tally = ga_take_record(&tallies); }
ga_tally *ga_tallies(void) { return (ga_tally *)tallies.first; }
