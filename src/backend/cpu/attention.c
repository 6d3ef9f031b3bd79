// Shares a pass of attention out among the team.
#include "backend/cpu/attention.h"

#include <stdlib.h>

#include "backend/cpu/caches.h"
#include "backend/cpu/loops.h"
#include "backend/cpu/primitives.h"
#include "core/call.h"
#include "core/team.h"
#include "kernels/attention/pass.h"

typedef struct {
    const ga_attention_job *job;
    const ga_attention_loops *loops;
    bool many;
    dim_t shares, each;
    char *room;
    size_t member_bytes;
} pass;

static void run_shares(void *data, dim_t task, int member) {
    const pass *p = data;
    for (dim_t share = task * p->each; share < ga_min(p->shares, (task + 1) * p->each); share++)
        p->loops->run(p->job, share, p->many, p->room + member * p->member_bytes);
}

void ga_cpu_attend(const ga_attention_job *job) {
    const ga_attention_sizes *n = job->sizes;
    pass p = {.job = job, .loops = ga_cpu_loops()->attention[job->own.type]};
    p.many = 2 * n->owns > p.loops->lanes[true];
    int lanes = p.loops->lanes[p.many];
    p.shares = ga_count_shares(n, lanes);
    p.each = ga_task_size(p.shares, (double)(lanes * n->others) * (double)(n->features + n->second_features));
    dim_t bytes = ga_attention_rows(n->features, n->second_features) * lanes * (dim_t)ga_size(job->own.type);
    p.member_bytes = (size_t)ga_div_up(bytes, GA_LINE) * GA_LINE;
    char *memory = ga_malloc(GA_LINE + ga_team_size() * p.member_bytes);
    if (!memory) return;
    p.room = ga_next_line(memory);
    ga_parallel(ga_div_up(p.shares, p.each), run_shares, &p);
    free(memory);
}
