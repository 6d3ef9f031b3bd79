// Habits: flushes that keep coming back with the same schedule, buffers, offsets and constants, as the rounds
// of a loop do once the pool has settled. Where the backend has graphs, each gets a take, as a replay does,
// and is then issued in one call.
#pragma once

#include "exec/takes.h"

enum { GA_HABIT_SETS = 32, GA_HABIT_WAYS = 4 };

// A thread's. Start from zeros.
typedef struct {
    struct ga_habit {
        uint64_t hash, last_seen;
        int sightings;
        ga_take *take;
    } of[GA_HABIT_SETS][GA_HABIT_WAYS];
    uint64_t clock;
    GA_LIST(uint64_t) key;
} ga_habits;

// Notes a flush whose memory has been filled in. Returns its take if it is a habit, and else NULL. That lasts
// until the next call of this. It never fails the call.
ga_take *ga_take_of_habit(ga_habits *habits, const ga_issuer *issuer, const ga_snapshot *s);
