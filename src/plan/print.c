// Describes a schedule for people.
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
    int kernels = 0, result = 0;
    for (int i = 0; i < schedule->commands.count; i++) {
        const ga_command *command = &schedule->commands.at[i];
        const ga_array *x = s->states.at[command->node].node;
        bool whole = command->role == GA_CALL ||
                     (command->role == GA_COMPUTE && s->states.at[command->node].kind != GA_JOIN);
        if (command->role == GA_CALL)
            ga_printf(text, "%s gives ", x->opaque->callee->name);
        else
            ga_printf(text, "kernel %d %s ", ++kernels, whole ? "stores" : verbs[command->role]);
        for (int first = result; whole && result < command->result_end; result++) {
            ga_printf(text, "%s", result > first ? ", " : "");
            put_array(text, s->states.at[schedule->results.at[result].node].node);
        }
        if (!whole) put_array(text, x);
        result = command->result_end;
        ga_printf(text, "%s: %s\n", command->overwrites ? " in place" : "", reasons[command->reason]);
        if (command->role != GA_CALL) ga_print_nest(text, &command->nest);
    }
}
