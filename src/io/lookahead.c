#include "io/lookahead.h"

#include <stdlib.h>
#include <string.h>

#include "core/team.h"
#include "io/bulk.h"

enum {
    PART_BYTES = 1 << 17, // takes several times as long to parse as a thread to wake
    PARTS = GA_LOOKAHEAD_BYTES / PART_BYTES,
    GROWTH = 4, // a digit and its separator become a double
};

typedef struct {
    const char *text;
    dim_t start, end; // in the whole
    ga_scanned scanned;
} part;

struct ga_lookahead {
    ga_object object;
    ga_line_scanner *scan;
    const void *reader;
    size_t line_bytes;
    int next, count;
    part parts[PARTS];
};

static void destroy(ga_object *object) {
    ga_lookahead *ahead = (ga_lookahead *)object;
    for (int i = 0; i < PARTS; i++) free(ahead->parts[i].scanned.out.data);
    free(ahead);
}

ga_lookahead *ga_lookahead_new(ga_line_scanner *scan, const void *reader, size_t line_bytes) {
    ga_lookahead *ahead = ga_object_new(sizeof *ahead, destroy);
    if (!ahead) return NULL;
    ahead->scan = scan;
    ahead->reader = reader;
    ahead->line_bytes = line_bytes;
    return ahead;
}

// It stops before the output could have to grow.
static void scan_part(const ga_lookahead *ahead, part *p) {
    const char *at = p->text, *end = at + (p->end - p->start);
    ga_text out = {p->scanned.out.data, 0, p->scanned.out.capacity};
    dim_t lines = 0;
    for (; at < end && out.length + ahead->line_bytes < out.capacity; lines++) {
        size_t before = out.length;
        const char *next = ahead->scan(ahead->reader, at, &out);
        if (!next) {
            out.length = before;
            break;
        }
        at = next;
    }
    p->scanned = (ga_scanned){lines, at - p->text, out};
}

static void scan_task(void *data, dim_t index, int member) {
    (void)member;
    scan_part(data, &((ga_lookahead *)data)->parts[index]);
}

static void divide(ga_lookahead *ahead, const char *text, size_t length, dim_t position) {
    ahead->next = ahead->count = 0;
    for (size_t start = 0, end; start < length && ahead->count < PARTS; start = end) {
        end = (size_t)ga_min((dim_t)start + PART_BYTES, (dim_t)length);
        end += strcspn(text + end, "\r\n");
        end += strspn(text + end, "\r\n");
        part *p = &ahead->parts[ahead->count++];
        *p = (part){text + start, position + (dim_t)start, position + (dim_t)end, p->scanned};
        // Without this memory it scans nothing.
        if (!p->scanned.out.data)
            ga_expect_bytes(&p->scanned.out, GROWTH * PART_BYTES + 2 * ahead->line_bytes);
    }
}

ga_scanned ga_scan_ahead(ga_lookahead *ahead, const char *text, size_t length, dim_t position) {
    if (!length) return (ga_scanned){0};
    while (ahead->next < ahead->count && ahead->parts[ahead->next].end <= position) ahead->next++;
    if (ahead->next == ahead->count) {
        divide(ahead, text, length, position);
        ga_parallel(ahead->count, scan_task, ahead);
    }
    part *p = &ahead->parts[ahead->next];
    if (p->start != position) {
        p->text = text;
        p->start = position;
        scan_part(ahead, p);
    }
    return p->scanned;
}
