#include "exec/window.h"

#include <pthread.h>

#include "core/handle.h"
#include "core/spin.h"

// Purging a window this short would find little.
enum { SHORTEST_PURGE = 128 };

static void after_fork_in_child(void) {
    for (ga_tally *tally = ga_tallies(); tally; tally = ga_next_tally(tally)) {
        ga_window *window = tally == ga_own_tally ? NULL : tally->window;
        for (; window && window->active; window->active = window->active->outer)
            ga_abandon_flush(window->active);
    }
}

__attribute__((constructor)) static void on_load(void) { pthread_atfork(NULL, NULL, after_fork_in_child); }

ga_window *ga_this_window(void) {
    ga_tally *tally = ga_this_tally();
    if (!tally || tally->window) return tally ? tally->window : NULL;
    ga_window *window = ga_alloc(sizeof *window);
    tally->window = window;
    return window;
}

ga_array *ga_pending_behind(ga_held held) {
    ga_array *x = ga_is_live(held.handle) ? ga_handle_get(held.handle, ga_array_destroy) : NULL;
    return x && x->serial == held.serial && ga_is_pending(x) && !x->context->stale ? x : NULL;
}

ga_array *ga_held_array(ga_held held) {
    ga_array *x = ga_pending_behind(held);
    return x && x->context == ga_current() ? x : NULL;
}

// Returns how many of the first `old` are left.
static int purge(ga_held_list *list, int old, bool owing) {
    int kept = 0, old_kept = 0;
    for (int i = 0; i < list->count; i++) {
        const ga_array *x = ga_pending_behind(list->at[i]);
        if (!x || (owing && !x->owes)) continue;
        list->at[kept++] = list->at[i];
        old_kept += i < old;
    }
    list->count = kept;
    return old_kept;
}

static void purge_window(ga_window *window) {
    size_t mark = ga_scope();
    window->old = purge(&window->held, window->old, false);
    ga_lock(&window->lock);
    purge(&window->owing, 0, true);
    window->purge_at = 2 * (int)ga_max(window->held.count, window->owing.count) + SHORTEST_PURGE;
    ga_unlock(&window->lock);
    ga_scope_end(mark, NULL);
}

void ga_add_to_window(ga_window *window, af_array handle, const ga_array *x) {
    if (window->held.count >= window->purge_at) purge_window(window);
    if (!ga_push(window->held, (ga_held){handle, x->serial}) || !x->owes) return;
    ga_lock(&window->lock);
    (void)ga_push(window->owing, ga_last(window->held));
    ga_unlock(&window->lock);
}

void ga_age_window(ga_window *window) {
    window->held.count -= window->old;
    if (window->old)
        memmove(window->held.at, window->held.at + window->old, window->held.count * sizeof(ga_held));
    window->old = window->held.count;
    purge_window(window);
}

void ga_schedule_totals(unsigned long long *hits, unsigned long long *misses) {
    *hits = *misses = 0;
    for (const ga_tally *tally = ga_tallies(); tally; tally = ga_next_tally(tally)) {
        const ga_window *window = tally->window;
        *hits += window ? window->cache.hits : 0;
        *misses += window ? window->cache.misses : 0;
    }
}
