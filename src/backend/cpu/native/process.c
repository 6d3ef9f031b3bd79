#include "backend/cpu/native/process.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/call.h"
#include "core/clock.h"
#include "core/gate.h"

// The program's files, by their numbers there.
enum { INPUT, MESSAGES, ERRORS, RESULT, FILES };
enum { MOST_LISTED = 64 };         // programs at once, that exit ends; any more end by themselves
enum { MOST_BYTES = 64 << 20 };    // that are read of a file, which is far more than any kernel has
#define SECOND INT64_C(1000000000) // in nanoseconds

// A compiler needs these to find its parts. Others, such as CPATH, could change what it makes.
static const char *const variables[] = {"PATH", "LD_LIBRARY_PATH", "TMPDIR", "HOME"};
static char *environment[GA_LENGTH(variables) + 1];

// Each leads a group of processes.
static _Atomic pid_t running[MOST_LISTED];
static atomic_int unlisted; // programs that are being started, and may run already

static void forget_programs(void) {
    for (int i = 0; i < MOST_LISTED; i++) running[i] = 0;
    unlisted = 0;
}

// A compiler removes its temporary files on this signal.
__attribute__((destructor)) static void end_programs(void) {
    for (int64_t start = ga_nanoseconds(); unlisted && ga_nanoseconds() - start < SECOND;) sched_yield();
    for (int i = 0; i < MOST_LISTED; i++) {
        pid_t leader = running[i];
        if (leader) kill(-leader, SIGTERM);
    }
}

void ga_keep_environment(void) {
    static atomic_flag kept;
    if (atomic_flag_test_and_set(&kept)) return;
    pthread_atfork(NULL, NULL, forget_programs);
    for (int i = 0, count = 0; i < GA_LENGTH(variables); i++) {
        const char *value = secure_getenv(variables[i]);
        char *setting = NULL;
        if (value && asprintf(&setting, "%s=%s", variables[i], value) >= 0) environment[count++] = setting;
    }
}

int ga_memory_file(const void *data, size_t bytes) {
    // Writing past the process's limit on file size would end it with SIGXFSZ.
    struct rlimit allowed;
    bool fits = !getrlimit(RLIMIT_FSIZE, &allowed) && bytes <= allowed.rlim_cur;
    errno = EFBIG;
    int first = fits ? memfd_create("gpuarray-kernel", MFD_CLOEXEC) : -1;
    // Its number must not be one that another file is about to take in the program.
    int file = first < 0 ? -1 : fcntl(first, F_DUPFD_CLOEXEC, FILES);
    bool written = file >= 0 && pwrite(file, data, bytes, 0) == (ssize_t)bytes;
    if (!written) ga_fail(AF_ERR_RUNTIME, "cannot make a file in memory for a kernel: %s", strerror(errno));
    if (first >= 0) close(first);
    if (file >= 0 && !written) close(file);
    return written ? file : -1;
}

static void read_all(ga_text *text, int file) {
    char piece[4096];
    for (ssize_t got = 0; text->length < MOST_BYTES && !ga_failed() &&
                          (got = pread(file, piece, sizeof piece, (off_t)text->length)) > 0;)
        ga_append(text, piece, (size_t)got);
}

// Returns an error number. Whatever this process blocks or ignores, the program starts with the defaults.
static int start(pid_t *leader, char *const *words, const int files[FILES]) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
    int error = 0;
    for (int i = 0; i < FILES && !error; i++) error = posix_spawn_file_actions_adddup2(&actions, files[i], i);
    if (!error) error = posix_spawn_file_actions_addclosefrom_np(&actions, FILES);
    if (!error) error = posix_spawn(leader, words[0], &actions, &attributes, words, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

// Polling needs no signal, and lets a fork go ahead. False if the time ran out.
static bool wait_for(pid_t leader, int64_t nanoseconds, int *status) {
    for (int64_t start = ga_nanoseconds(); !waitpid(leader, status, WNOHANG); ga_wait_for_compiler())
        if (ga_nanoseconds() - start > nanoseconds) return false;
    return true;
}

// Returns its place in `running`, or MOST_LISTED.
static int enlist(pid_t leader) {
    int slot = 0;
    while (slot < MOST_LISTED && !atomic_compare_exchange_strong(&running[slot], &(pid_t){0}, leader)) slot++;
    return slot;
}

static void supervise(ga_outcome *outcome, pid_t leader, long seconds) {
    int status = 0;
    outcome->timed_out = !wait_for(leader, ga_min(seconds, INT32_MAX) * SECOND, &status);
    if (outcome->timed_out && !kill(-leader, SIGTERM) && !wait_for(leader, SECOND, &status)) {
        kill(-leader, SIGKILL);
        wait_for(leader, SECOND, &status);
    }
    outcome->failed = outcome->timed_out || status;
}

void ga_run_process(ga_outcome *outcome, char *const *words, const char *input, long seconds) {
    int files[FILES] = {[INPUT] = ga_memory_file(input, strlen(input))};
    files[MESSAGES] = files[ERRORS] = ga_memory_file("", 0);
    files[RESULT] = ga_memory_file("", 0);
    pid_t leader = 0;
    unlisted++;
    int error = ga_failed() ? 0 : start(&leader, words, files);
    int slot = ga_failed() || error ? MOST_LISTED : enlist(leader);
    unlisted--;
    if (ga_check(!error, AF_ERR_RUNTIME, "cannot start %s: %s", words[0], strerror(error))) {
        supervise(outcome, leader, seconds);
        if (slot < MOST_LISTED) running[slot] = 0;
        read_all(&outcome->result, files[RESULT]);
        read_all(&outcome->messages, files[MESSAGES]);
    }
    for (int i = 0; i < FILES; i++)
        if (files[i] >= 0 && i != ERRORS) close(files[i]);
}
