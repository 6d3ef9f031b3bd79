// The program may use the same OpenBLAS, so its settings are left as they are.
#include "backend/cpu/openblas.h"

#include <semaphore.h>
#include <time.h>

#include "core/gate.h"
#include "core/pool.h"
#include "core/resources.h"
#include "core/signals.h"
#include "core/team.h"

enum {
    MAX_CALLERS = 32,       // with the shares of one, these must not outnumber OpenBLAS's work buffers
    MAX_SHARED_LENGTH = 64, // past this, its own threads are at work
    CALL_COST = 512,        // in multiplications
    SHARE_COST = 1 << 17,   // the least that is worth a share
};

// In bytes.
enum {
    WORK_BUFFER = 129 << 20, // it keeps one for each thread inside it, and tries for ever to map a new one
    JOB_TABLE = 1 << 20,     // it allocates this to share a product among its threads, or ends the process
    THREAD_STACK = 9 << 20,  // it ends the process, too, if a thread does not start
};

// Only OpenBLAS's build with threads of its own has the first, and only a process with OpenMP the others.
__attribute__((weak)) int gotoblas_pthread(int threads, void (*run)(void *), void *argument, int stride);
__attribute__((weak)) int omp_in_parallel(void);
__attribute__((weak)) int omp_get_max_threads(void);
__attribute__((weak)) void omp_set_num_threads(int threads);

static sem_t callers;
static atomic_int buffers_wanted; // by the threads that are inside
static atomic_bool has_buffer;    // it is known to have mapped one for us
static atomic_int ready_threads;  // how many it had when they were last prepared; 0 after a fork
static pthread_mutex_t preparing = PTHREAD_MUTEX_INITIALIZER;

static _Thread_local struct {
    int buffers;       // its share of buffers_wanted
    bool lost_openmp;  // this thread called fork(), which left its OpenMP threads behind
    int openmp_before; // its own number of those, while it is inside
} self;

// OpenBLAS's threads.

typedef struct {
    pthread_t caller;
    atomic_int missing;
} roll_call;

static void prepare_thread(void *opaque) {
    roll_call *roll = opaque;
    if (!pthread_equal(pthread_self(), roll->caller)) {
        ga_fp_set_default();
        ga_block_signals();
    }
    // Otherwise a thread could answer twice, and another never.
    for (roll->missing--; roll->missing;) sched_yield();
}

// They inherit the floating-point modes and the signal mask of whichever thread loaded OpenBLAS, or first
// used it after a fork.
static void prepare_threads(int threads) {
    // OpenBLAS would print a warning.
    if (omp_in_parallel && omp_in_parallel()) return;
    if (gotoblas_pthread && threads > 1 && openblas_get_parallel() == OPENBLAS_THREAD)
        gotoblas_pthread(threads, prepare_thread, &(roll_call){pthread_self(), threads}, 0);
    ready_threads = threads;
}

// OpenBLAS ends its threads before a fork, and starts others when they are next needed.
static void after_fork(void) { ready_threads = 0; }

static void after_fork_in_child(void) {
    after_fork();
    self.lost_openmp = omp_set_num_threads && openblas_get_parallel() == OPENBLAS_OPENMP;
}

__attribute__((constructor)) static void on_load(void) {
    sem_init(&callers, 0, MAX_CALLERS);
    pthread_atfork(NULL, after_fork, after_fork_in_child);
    // A thread that is still trying to map its buffer would never answer.
    int threads = openblas_get_num_threads();
    if (ga_has_room((size_t)threads * WORK_BUFFER)) prepare_threads(threads);
}

// Its buffers.

static void prepare(void) {
    pthread_mutex_lock(&preparing);
    int threads = openblas_get_num_threads();
    size_t buffer = has_buffer ? 0 : WORK_BUFFER;
    if (ready_threads != threads && ga_need_room(buffer + (size_t)(threads - 1) * THREAD_STACK, "OpenBLAS"))
        prepare_threads(threads);
    if (buffer && ga_need_room(buffer, "OpenBLAS")) {
        // The smallest routine that always takes one.
        cblas_strsv(CblasColMajor, CblasUpper, CblasNoTrans, CblasUnit, 1, &(float){1}, 1, &(float){1}, 1);
        has_buffer = true;
    }
    pthread_mutex_unlock(&preparing);
}

// Books more buffers for this thread, if OpenBLAS has them or could map them.
static bool book_buffers(int count) {
    int unmapped = atomic_fetch_add(&buffers_wanted, count) + count - 1;
    bool room = !unmapped || ga_has_room((size_t)unmapped * (WORK_BUFFER + ga_thread_footprint()));
    if (room)
        self.buffers += count;
    else
        buffers_wanted -= count;
    return room;
}

void ga_openblas_enter(void) {
    ga_blas_enter();
    while (sem_wait(&callers)) continue; // a signal came
    if (self.lost_openmp) {
        self.openmp_before = omp_get_max_threads();
        omp_set_num_threads(1);
    }
    if (!has_buffer || ready_threads != openblas_get_num_threads()) prepare();
    // With room for one buffer only, callers take turns.
    while (!ga_failed() && !book_buffers(1)) nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

void ga_openblas_leave(void) {
    buffers_wanted -= self.buffers;
    self.buffers = 0;
    if (self.lost_openmp) omp_set_num_threads(self.openmp_before);
    sem_post(&callers);
    ga_blas_leave();
}

// Batches.

int ga_openblas_shares(dim_t batch, dim_t m, dim_t n, dim_t k) {
    if (ga_max(ga_max(m, n), k) > MAX_SHARED_LENGTH) {
        ga_need_room(JOB_TABLE, "OpenBLAS");
        return 1;
    }
    dim_t worth = ga_min(batch, batch * (m * n * k + CALL_COST) / SHARE_COST);
    return (int)ga_max(1, ga_min(worth, ga_min(ga_team_size(), GA_OPENBLAS_SHARES)));
}

typedef struct {
    int shares;
    dim_t batch;
    void (*work)(void *data, int share, dim_t from, dim_t to);
    void *data;
} shared_batch;

static void run_share(void *opaque, dim_t share, int member) {
    (void)member;
    const shared_batch *s = opaque;
    s->work(s->data, (int)share, s->batch * share / s->shares, s->batch * (share + 1) / s->shares);
}

void ga_openblas_run(int shares, dim_t batch, void (*work)(void *data, int share, dim_t from, dim_t to),
                     void *data) {
    if (ga_failed()) return;
    ga_work_alone(shares > 1 && !book_buffers(shares - 1));
    ga_parallel(shares, run_share, &(shared_batch){shares, batch, work, data});
    ga_work_alone(false);
}
