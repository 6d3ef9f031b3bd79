// Choosing a backend, and asking about it.
#include <stdlib.h>
#include <string.h>

#include "api/entry.h"
#include "core/disk_cache.h"
#include "core/handle.h"
#include "core/lease.h"
#include "core/settings.h"
#include "exec/recording.h"
#include "exec/takes.h"
#include "exec/window.h"

af_err af_set_backend(af_backend bknd) {
    GA_BEGIN();
    ga_choose_backend(bknd);
    return ga_end();
}

af_err af_setBackend(af_backend bknd) { return af_set_backend(bknd); }

af_backend afx_confine_backend(af_backend backend) {
    af_backend before = ga_self.only;
    ga_self.only = backend;
    return before;
}

af_err af_get_active_backend(af_backend *backend) {
    GA_BEGIN();
    const ga_platform *platform = ga_active_platform();
    return platform ? ga_return_value(backend, platform->backend->id) : ga_end();
}

static int available_backends(void) {
    int backends = 0;
    for (int i = 0; i < GA_PLATFORMS; i++) {
        const ga_backend *backend = ga_platforms[i].backend;
        if (!backend || (ga_self.only && ga_self.only != backend->id)) continue;
        const ga_platform *platform = ga_platform_of(backend->id);
        if (platform && platform->count) backends |= backend->id;
    }
    return backends;
}

af_err af_get_backend_count(unsigned *num_backends) {
    GA_BEGIN();
    int backends = available_backends();
    return ga_return_value(num_backends, (unsigned)__builtin_popcount(backends));
}

af_err af_get_available_backends(int *backends) {
    GA_BEGIN();
    int available = available_backends();
    return ga_return_value(backends, available);
}

af_err af_get_backend_id(af_backend *backend, af_array in) {
    GA_BEGIN();
    ga_form x = ga_argument_form(in, "in", GA_ON_ANY_BACKEND);
    return ga_return_value(backend, x.context->backend->id);
}

af_err af_get_device_id(int *device, af_array in) {
    GA_BEGIN();
    ga_form x = ga_in_form(in);
    return ga_return_value(device, x.context->number);
}

static void add_indented(ga_text *report, const char *lines) {
    for (const char *line = lines; line && *line; line += strspn(line, "\n")) {
        int length = (int)strcspn(line, "\n");
        ga_printf(report, "  %.*s\n", length, line);
        line += length;
    }
}

af_err afx_backend_report(char **text, af_backend backend) {
    GA_BEGIN();
    const ga_platform *platform =
        backend == AF_BACKEND_DEFAULT ? ga_active_platform() : ga_platform_of(backend);
    if (!platform || !ga_given(text)) return ga_end();
    ga_text report = {0};
    ga_printf(&report, "%s: %s\n", platform->backend ? platform->backend->name : platform->name,
              platform->count ? "available" : "absent");
    for (int i = 0; i < platform->count; i++) {
        const ga_device *device = ga_device_of(platform, i);
        if (device) ga_printf(&report, "  device %d: %s, %zu MiB\n", i, device->name, device->memory >> 20);
    }
    add_indented(&report, platform->report.data);
    if (platform->backend && platform->backend->host) {
        ga_text tier = {0};
        platform->backend->host->describe_compiler(&tier);
        add_indented(&report, tier.data);
        free(tier.data);
    }
    if (platform->count) {
        ga_printf(&report, "  kernel cache: ");
        size_t start = report.length;
        ga_disk_folder(&report);
        ga_printf(&report, "%s\n", report.length == start ? "none" : "");
    }
    return ga_return_text(text, &report);
}

af_err afx_get_stats(afx_stats *stats) {
    GA_BEGIN();
    if (!ga_given(stats) || !ga_check(stats->size > sizeof stats->size, AF_ERR_ARG,
                                      "stats->size is %zu; start from AFX_STATS_INIT", stats->size))
        return ga_end();
    ga_lease_counts leases = ga_lease_totals();
    afx_stats now = {.size = stats->size,
                     .kernels_compiled = ga_kernels.compiled,
                     .kernels_loaded = ga_kernels.loaded,
                     .kernels_launched = leases.launches,
                     .kernels_evicted = ga_kernels.evicted,
                     .streams = leases.streams,
                     .handles = ga_handle_count(ga_array_destroy) + ga_handle_count(ga_sparse_destroy),
                     .bytes_written = leases.bytes_written,
                     .recordings = ga_recordings.made,
                     .recorded_bytes = ga_recordings.bytes + ga_bytes_of_takes()};
    ga_schedule_totals(&now.schedule_hits, &now.schedule_misses);
    memcpy(stats, &now, stats->size < sizeof now ? stats->size : sizeof now);
    return ga_end();
}
