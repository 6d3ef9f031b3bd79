// Describes a schedule for people.
#include <stdlib.h>

#include "core/settings.h"
#include "graph/opaque.h"
#include "plan/schedule.h"

static const char *const reasons[GA_REASONS] = {
    [GA_ASKED_FOR] = "it was asked for",
    [GA_OWED] = "it does not fuse",
    [GA_OPERAND] = "what follows reads it from memory",
    [GA_SHARED] = "it is needed again",
    [GA_ONE_VALUE] = "it is a sum or product that may be read again, and must round the same",
    [GA_STATE] = "it is kept, and would be dear to compute again",
    [GA_SAVED] = "it reads elements that are about to be overwritten",
    [GA_TOO_LARGE] = "the whole is too large for one kernel",
    [GA_BROADCAST_REDUCTION] = "it holds a reduction that is broadcast, and not along short rows",
    [GA_LONG_REDUCTION] = "it is a long reduction inside or beside another",
    [GA_TWO_BOUNDARIES] = "its shift, tiling or padding does not combine with the one after it",
    [GA_RESHAPED] = "its new shape does not follow from the old coordinates",
};

static void put_array(ga_text *text, const ga_array *x) {
    ga_printf(text, "%s %s", ga_types[x->type].name, GA_TEXT_OF(x->shape));
}

void ga_print_schedule(ga_text *text, const ga_schedule *schedule, const ga_snapshot *s) {
    static const char *const verbs[] = {[GA_COMPUTE] = "stores a part of",
                                        [GA_START] = "fills a new buffer for",
                                        [GA_STAGE] = "computes new elements for",
                                        [GA_WRITE] = "updates"};
    const ga_command *commands = schedule->commands.at;
    for (int first = 0, end = 0, kernels = 0, result = 0; first < schedule->commands.count; first = end) {
        end = ga_launch_end(schedule, first);
        const ga_command *last = &commands[end - 1];
        const ga_array *x = s->states.at[last->node].node;
        bool whole = last->role == GA_CALL || last->result_end - result > (last->role != GA_COMPUTE),
             overwrites = false;
        if (last->role == GA_CALL)
            ga_printf(text, "%s gives ", x->opaque->callee->name);
        else
            ga_printf(text, "kernel %d %s ", ++kernels, whole ? "stores" : verbs[last->role]);
        for (int i = result; whole && i < last->result_end; i++) {
            ga_printf(text, "%s", i > result ? ", " : "");
            put_array(text, s->states.at[schedule->results.at[i].node].node);
        }
        if (!whole) put_array(text, x);
        result = last->result_end;
        for (int i = first; i < end; i++) overwrites |= commands[i].overwrites;
        ga_printf(text, "%s: %s\n", overwrites ? " in place" : "", reasons[last->reason]);
        for (int i = first; i < end && last->role != GA_CALL; i++) ga_print_nest(text, &commands[i].nest);
    }
}

void ga_trace_schedule(const ga_schedule *schedule, const ga_snapshot *s) {
    if (!(ga_setting()->trace & GA_TRACE_JIT)) return;
    ga_text text = {0};
    char *rest = NULL;
    ga_print_schedule(&text, schedule, s);
    ga_trace(GA_TRACE_JIT, "planned %d nodes as %d commands", s->states.count, schedule->commands.count);
    for (char *line = text.data ? strtok_r(text.data, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest))
        ga_trace(GA_TRACE_JIT, "  %s", line);
    free(text.data);
}
