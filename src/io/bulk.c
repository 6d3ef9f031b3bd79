#include "io/bulk.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/resources.h"
#include "core/settings.h"
#include "core/signals.h"

enum {
    MOST_THREADS = 8, // with more, they would wait for the one that reads the file
    HUGE_PAGE = 2 << 20,
};

typedef struct {
    void (*work)(void *data, int index);
    void *data;
    int count;
    atomic_int next;
} job;

static void *take_turns(void *data) {
    job *j = data;
    for (int index; (index = j->next++) < j->count;) j->work(j->data, index);
    return NULL;
}

static int usable_threads(void) {
    cpu_set_t processors;
    long given = ga_given_processors(&processors) ? CPU_COUNT(&processors) : MOST_THREADS;
    return (int)ga_min(ga_env_number("AF_CPU_THREADS", 1, given), MOST_THREADS);
}

void ga_share_out(int count, void (*work)(void *data, int index), void *data) {
    job j = {work, data, count, 0};
    pthread_t others[MOST_THREADS];
    int wanted = count > 1 ? (int)ga_min(count, usable_threads()) - 1 : 0, started = 0;
    while (started < wanted && !ga_start_thread(&others[started], take_turns, &j)) started++;
    take_turns(&j);
    while (started) pthread_join(others[--started], NULL);
}

void ga_expect_bytes(ga_text *list, size_t bytes) {
    list->data = malloc(bytes + 1);
    if (!list->data) return;
    list->capacity = bytes + 1;
    size_t page = (size_t)getpagesize(), skew = (uintptr_t)list->data % page;
    if (bytes >= 2 * HUGE_PAGE) madvise(list->data - skew, bytes + skew, MADV_HUGEPAGE);
}
