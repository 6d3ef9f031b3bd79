#include "exec/turns.h"

#include <pthread.h>
#include <stdlib.h>

#include "core/boundary.h"
#include "core/gate.h"
#include "exec/window.h"

struct ga_turn {
    ga_object object;
    ga_buffer *buffer;
    bool filling;
    ga_turn **innermost, *outer; // its thread's turns, as a stack
};

static void end_innermost(ga_turn **innermost) {
    ga_turn *turn = *innermost;
    *innermost = turn->outer;
    if (turn->filling)
        turn->buffer->fills--;
    else
        turn->buffer->separations++;
}

static void destroy(ga_object *object) {
    ga_turn *turn = (ga_turn *)object;
    if (turn->buffer) end_innermost(turn->innermost);
    ga_release(turn->buffer);
    free(turn);
}

ga_turn *ga_try_turn(ga_buffer *buffer) {
    ga_window *window = ga_this_window();
    ga_turn *turn = window ? ga_object_new(sizeof *turn, destroy) : NULL;
    if (!turn || ga_is_separating(atomic_fetch_or(&buffer->separations, 1))) return NULL;
    turn->buffer = ga_retain(buffer);
    turn->innermost = &window->turn;
    turn->outer = window->turn;
    return window->turn = turn;
}

void ga_start_filling(ga_turn *turn) {
    turn->buffer->fills++;
    turn->filling = true;
    turn->buffer->separations++;
}

void ga_wait_for_turn(void) {
    if (ga_check(!ga_in_callback(), AF_ERR_RUNTIME,
                 "a memory manager's callback cannot wait for an array that another call is using"))
        ga_wait_a_little();
}

// The other threads did not come along.
static void after_fork_in_child(void) {
    for (ga_tally *tally = ga_tallies(); tally; tally = ga_next_tally(tally)) {
        ga_window *window = tally == ga_own_tally ? NULL : tally->window;
        while (window && window->turn) end_innermost(&window->turn);
    }
}

__attribute__((constructor)) static void on_load(void) { pthread_atfork(NULL, NULL, after_fork_in_child); }
