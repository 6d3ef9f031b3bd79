// A pass of a scan. A unit of work is one chunk of up to BAND lines that lie side by side.
#include <stdlib.h>
#include <string.h>

#include "backend/cpu/caches.h"
#include "backend/cpu/primitives.h"
#include "core/call.h"
#include "core/team.h"
#include "kernels/scalars.h"

enum {
    BAND = 1024,             // lines whose running results fit the first-level cache
    SHORT_LINE = 32,         // below which finding a unit would take longer than scanning it
    STRIDE = 8,              // elements that are scanned apart from the others, or lines that make a vector
    TASK_ELEMENTS = 1 << 15, // below which another thread is not worth waking
    VANISHED = -12,          // the place of a partial product from which even two safe sizes together give 0
    FADED = -5,              // the same for a value below 2
};

typedef struct {
    const ga_scan_job *job;
    char *memory; // for each member: the carries, running results and marks of a band
    size_t member_bytes;
} pass;

typedef struct {
    dim_t first, rows, columns;
    dim_t total; // the place of the first line's, among the chunks
    bool carried;
    dim_t lines; // if not 0, the unit is this many short lines instead
} unit;

static dim_t chunks_of(const ga_scan_job *job) { return ga_div_up(job->lines.length, job->chunk); }
static dim_t bands_of(const ga_scan_job *job) { return ga_div_up(job->lines.width, BAND); }
static dim_t units_of(const ga_scan_job *job) { return bands_of(job) * chunks_of(job) * job->lines.count; }

static dim_t units_in_task(const ga_scan_job *job) {
    return ga_div_up(TASK_ELEMENTS, ga_min(job->lines.width, BAND) * ga_min(job->lines.length, job->chunk));
}

static unit find_unit(const ga_scan_job *job, dim_t number) {
    ga_lines lines = job->lines;
    // Lines of a few elements cannot afford the divisions.
    if (lines.width <= BAND && lines.length <= job->chunk)
        return (unit){
            number * lines.width * lines.length, lines.length, lines.width, number * lines.width, false, 0};
    dim_t row = number / bands_of(job), column = number % bands_of(job) * BAND;
    dim_t slab = row / chunks_of(job), begin = row % chunks_of(job) * job->chunk;
    return (unit){.first = column + lines.width * (begin + lines.length * slab),
                  .rows = ga_min(lines.length - begin, job->chunk),
                  .columns = ga_min(lines.width - column, BAND),
                  .total = column + lines.width * row,
                  .carried = begin && job->carries.memory};
}

#define FLOATING 0
#define GA_TYPE s32
#include "backend/cpu/scan_loops.h"
#define GA_TYPE u32
#include "backend/cpu/scan_loops.h"
#define GA_TYPE s64
#include "backend/cpu/scan_loops.h"
#define GA_TYPE u64
#include "backend/cpu/scan_loops.h"
#undef FLOATING
#define FLOATING 1
#define GA_TYPE f32
#include "backend/cpu/scan_loops.h"
#define GA_TYPE f64
#include "backend/cpu/scan_loops.h"
#define GA_TYPE c32
#include "backend/cpu/scan_loops.h"
#define GA_TYPE c64
#include "backend/cpu/scan_loops.h"

static void scan_units(void *data, dim_t task, int member) {
    static void (*const loops[GA_TYPES])(const ga_scan_job *, unit, void *) = {
        [s32] = ga_scan_unit_s32, [u32] = ga_scan_unit_u32, [s64] = ga_scan_unit_s64,
        [u64] = ga_scan_unit_u64, [f32] = ga_scan_unit_f32, [f64] = ga_scan_unit_f64,
        [c32] = ga_scan_unit_c32, [c64] = ga_scan_unit_c64};
    const pass *p = data;
    const ga_scan_job *job = p->job;
    char *band = p->memory ? p->memory + member * p->member_bytes : NULL;
    dim_t begin = task * units_in_task(job), end = ga_min(begin + units_in_task(job), units_of(job));
    dim_t length = job->lines.length;
    if (job->lines.width == 1 && length < SHORT_LINE && job->output != GA_SCAN_TOTALS && !job->heads.memory)
        loops[job->in.type](job, (unit){.first = begin * length, .rows = length, .lines = end - begin}, NULL);
    else
        for (dim_t number = begin; number < end; number++)
            loops[job->in.type](job, find_unit(job, number), band);
}

void ga_cpu_scan(const ga_scan_job *job) {
    dim_t tasks = ga_div_up(units_of(job), units_in_task(job));
    dim_t bytes = ga_min(job->lines.width, BAND) * (dim_t)(2 * ga_size(job->in.type) + sizeof(bool));
    pass p = {job, NULL, (size_t)ga_div_up(bytes, GA_LINE) * GA_LINE};
    char *memory = NULL;
    if (job->lines.width > 1) {
        memory = ga_malloc(GA_LINE + (tasks > 1 ? ga_team_size() : 1) * p.member_bytes);
        if (!memory) return;
        p.memory = ga_next_line(memory);
    }
    ga_parallel(tasks, scan_units, &p);
    free(memory);
}
