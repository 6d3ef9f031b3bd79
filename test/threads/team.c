// The CPU backend's team of threads.
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/team.h"
#include "threads/support.h"

enum { TEAM = 5, MOST_TASKS = 100 };

__attribute__((constructor)) static void size_the_team(void) { setenv("AF_CPU_THREADS", "5", 1); }

// Plain memory, so that TSan checks that the team orders every access.
typedef struct {
    int runs[MOST_TASKS], by_member[TEAM];
} tally;

static void count_run(void *data, dim_t i, int member) {
    tally *t = data;
    t->runs[i]++;
    t->by_member[member]++;
}

static void run_jobs(int index) {
    uint64_t seed = (uint64_t)index;
    for (int job = 0; job < 2000; job++) {
        tally t = {0};
        int count = (int)draw(&seed, MOST_TASKS), wrong = 0, total = 0;
        ga_parallel(count, count_run, &t);
        for (int i = 0; i < MOST_TASKS; i++) wrong += t.runs[i] != (i < count);
        for (int i = 0; i < TEAM; i++) total += t.by_member[i];
        REQUIRE(!wrong && total == count);
    }
}

TEST(Team, RunsEachTaskOnce) { run_threads(1, run_jobs); }
TEST(Team, ServesManyCallers) { run_threads(32, run_jobs); }

static _Atomic pid_t members[TEAM];

// No task ends before all have begun, so each is on a thread of its own.
static void wait_for_all(void *arrived, dim_t i, int member) {
    pid_t before = atomic_exchange(&members[member], gettid());
    CHECK_THAT(!member || !before || before == gettid(), "task %lld ran on a second team", i);
    for (++*(atomic_int *)arrived; *(atomic_int *)arrived < TEAM;) usleep(100);
}

static void gather(int index) {
    (void)index;
    atomic_int arrived = 0;
    ga_parallel(TEAM, wait_for_all, &arrived);
}

TEST(Team, IsOneForAllCallersAndWakesFromSleep) {
    REQUIRE(ga_team_size() == TEAM);
    for (int round = 0; round < 10; round++) {
        usleep(2000);
        run_threads(1, gather);
    }
}
