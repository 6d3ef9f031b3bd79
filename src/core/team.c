// The caller opens a job and starts on it at once. Workers that arrive while it is open help, and the caller
// waits only for those, so a job never waits for a thread to wake. Workers are never joined or stopped.
#include "core/team.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/resources.h"
#include "core/settings.h"
#include "core/signals.h"

enum { MAX_TEAM = 256, OPEN = 1 << 30 };
// Long enough to bridge the gap between a loop's kernels, where waking from sleep would take longer than they
// do.
enum { SPIN_NANOSECONDS = 100000 };

// A word that threads wait on. Counting the sleepers spares most changes a system call.
typedef struct {
    _Alignas(128) atomic_uint value;
    atomic_int sleepers;
} signal_word;

// Each member starts on its own share of the tasks, which keeps its data in its cache from job to job.
typedef struct {
    _Alignas(128) _Atomic dim_t next;
    dim_t end;
} share;

static struct {
    void (*task)(void *data, dim_t i, int member);
    void *data;
    int share_count;
    signal_word number; // of the latest job
    signal_word inside; // workers in the job, plus OPEN while more may come in
    share shares[MAX_TEAM];
} job;

static atomic_bool busy;
static bool started; // under `busy`
static atomic_int members;
static int size;
static cpu_set_t cores;
static atomic_int core_of[MAX_TEAM]; // each member, when it last began a job
static _Thread_local bool alone;

// Yielding, rather than pausing, leaves the core to any thread that has work for it.
static void wait_for_change(signal_word *word, unsigned old) {
    int64_t deadline = ga_nanoseconds() + SPIN_NANOSECONDS;
    while (word->value == old && ga_nanoseconds() < deadline) sched_yield();
    while (word->value == old) {
        word->sleepers++;
        syscall(SYS_futex, &word->value, FUTEX_WAIT_PRIVATE, old, NULL, NULL, 0);
        word->sleepers--;
    }
}

static void wake(signal_word *word, int threads) {
    if (word->sleepers) syscall(SYS_futex, &word->value, FUTEX_WAKE_PRIVATE, threads, NULL, NULL, 0);
}

static void run_tasks(int member) {
    for (int k = 0; k < job.share_count; k++) {
        share *own = &job.shares[(member + k) % job.share_count];
        for (dim_t i; own->next < own->end && (i = own->next++) < own->end;) job.task(job.data, i, member);
    }
}

static bool join_job(void) {
    for (unsigned inside = job.inside.value; inside & OPEN;)
        if (atomic_compare_exchange_weak(&job.inside.value, &inside, inside + 1)) return true;
    return false;
}

static int note_core(int member) {
    int core = sched_getcpu();
    if (core_of[member] != core) core_of[member] = core;
    return core;
}

// OpenBLAS's threads spin for some time after each of its calls, and yield. The system takes their cores to
// be busy, so it leaves two members on one core for as long as that lasts. Then the later one moves.
static void find_own_core(int member) {
    int core = note_core(member), other = 0;
    while (core_of[other] != core) other++;
    if (other == member || core < 0 || size > CPU_COUNT(&cores)) return;
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed)) return;
    cpu_set_t vacant = allowed;
    for (int i = 0; i <= members; i++) CPU_CLR((size_t)core_of[i], &vacant);
    if (!CPU_COUNT(&vacant) || sched_setaffinity(0, sizeof vacant, &vacant)) return;
    sched_setaffinity(0, sizeof allowed, &allowed);
    note_core(member);
}

static void *work(void *unused) {
    int member = ++members;
    pthread_setname_np(pthread_self(), "gpuarray");
    // The thread that started the team may have been pinned to one core.
    sched_setaffinity(0, sizeof cores, &cores);
    for (;;) {
        unsigned number = job.number.value;
        find_own_core(member);
        if (join_job()) {
            run_tasks(member);
            if (!--job.inside.value) wake(&job.inside, 1);
        }
        wait_for_change(&job.number, number);
    }
    return unused;
}

static void start_team(void) {
    started = true;
    pthread_t thread;
    for (int i = 1; i < size && !ga_start_thread(&thread, work, NULL); i++) pthread_detach(thread);
}

static void forget_team(void) {
    busy = started = false;
    members = job.number.sleepers = job.inside.sleepers = 0;
    job.inside.value = 0;
}

static void measure(void) {
    long count = ga_given_processors(&cores) ? CPU_COUNT(&cores) : MAX_TEAM;
    size = (int)ga_min(ga_env_number("AF_CPU_THREADS", 1, count), MAX_TEAM);
    if (pthread_atfork(NULL, NULL, forget_team)) size = 1;
}

int ga_team_size(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, measure);
    return size;
}

dim_t ga_task_size(dim_t count, double work) {
    enum {
        TASK_WORK = 1 << 17, // below which another thread is not worth waking
        // Long runs of memory stream better, as long as there are enough tasks to even out the threads.
        TASKS_EACH = 16,
        LONGEST_TASK = 32, // times TASK_WORK; a longer one streams no better
    };
    dim_t least = work >= TASK_WORK ? 1 : (dim_t)(TASK_WORK / work) + 1;
    return ga_max(least, ga_min(count / (TASKS_EACH * (dim_t)ga_team_size()), LONGEST_TASK * least));
}

void ga_work_alone(bool on) { alone = on; }

void ga_parallel(dim_t count, void (*task)(void *data, dim_t i, int member), void *data) {
    int shares = (int)ga_min(count, ga_team_size());
    if (shares < 2 || alone || busy || atomic_exchange(&busy, true)) {
        for (dim_t i = 0; i < count; i++) task(data, i, 0);
        return;
    }
    if (!started) start_team();
    note_core(0);
    job.task = task;
    job.data = data;
    job.share_count = shares;
    dim_t next = 0;
    for (int k = 0; k < shares; k++) {
        atomic_store_explicit(&job.shares[k].next, next, memory_order_relaxed);
        next += count / shares + (k < count % shares);
        job.shares[k].end = next;
    }
    job.inside.value = OPEN;
    job.number.value++;
    wake(&job.number, shares - 1);

    run_tasks(0);
    for (unsigned inside = atomic_fetch_sub(&job.inside.value, OPEN) - OPEN; inside;
         inside = job.inside.value)
        wait_for_change(&job.inside, inside);
    busy = false;
}
