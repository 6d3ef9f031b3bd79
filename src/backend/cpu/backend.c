// The CPU as a device. Work ends before its call returns, so its streams order nothing.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#ifndef GA_ONE_ISA
#include <sys/platform/x86.h>
#endif

#include "backend/cpu/caches.h"
#include "backend/cpu/libraries.h"
#include "backend/cpu/loops.h"
#include "backend/cpu/native/compiler.h"
#include "core/libraries.h"
#include "core/primitives.h"
#include "core/resources.h"
#include "core/team.h"

enum {
    HUGE_PAGE = 2 << 20,
    COPY_TASK = 1 << 20, // bytes that take far longer to copy than a thread does to wake
};

extern const ga_loops ga_loops_baseline, ga_loops_avx2, ga_loops_avx512;

const ga_loops *ga_cpu_loop_set(int level) {
#ifndef GA_ONE_ISA
    // Asking glibc lets GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512F turn a set off.
    if (level == 2 && CPU_FEATURE_ACTIVE(AVX512F) && CPU_FEATURE_ACTIVE(AVX512VL) &&
        CPU_FEATURE_ACTIVE(AVX512DQ) && CPU_FEATURE_ACTIVE(AVX512BW))
        return &ga_loops_avx512;
    if (level == 1 && CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA) && CPU_FEATURE_ACTIVE(F16C))
        return &ga_loops_avx2;
#endif
    return level ? NULL : &ga_loops_baseline;
}

const ga_loops *ga_cpu_loops(void) {
    static _Atomic(const ga_loops *) best;
    if (!best) {
        int level = 0;
        while (ga_cpu_loop_set(level + 1)) level++;
        best = ga_cpu_loop_set(level);
    }
    return best;
}

static void read_model(char name[64]) {
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file) return;
    char line[256];
    while (fgets(line, sizeof line, file) && sscanf(line, "model name : %63[^\n]", name) != 1) continue;
    fclose(file);
}

static int probe(ga_device devices[GA_MAX_DEVICES], ga_text *report) {
    devices[0] = (ga_device){
        .name = "CPU",
        .platform = "CPU",
        .compute = "0.0",
        .memory = ga_host_memory(),
        .units = ga_team_size(),
        .group_size = 1,
        .cache_bytes = 256 << 10,
        .launch_bytes = 32 << 10,
        .operations_per_byte = 8,
        .doubles = true,
        .wide_atomics = true,
        .wide_swaps = true,
        .scatters_in_order = true,
        .addressable = true,
        .host_memory = true,
        .primitives = &ga_cpu_primitives,
    };
    read_model(devices[0].name);
    snprintf(devices[0].toolkit, sizeof devices[0].toolkit, "%s", ga_cpu_loops()->name);
    ga_identify_compiler(&devices[0]);
    ga_printf(report, "%d threads, %s vector loops\n", ga_team_size(), ga_cpu_loops()->name);
    ga_cpu_library_versions(report);
    return 1;
}

static void *open_device(const ga_device *device) { return (void *)device; }
static void *stream_new(void *context) { return context; }

// It can go to free(), as memory that a user hands over does.
static void *allocate(void *context, size_t bytes) {
    (void)context;
    void *memory = NULL;
    bool large = bytes >= 2 * (size_t)HUGE_PAGE;
    if (posix_memalign(&memory, large ? HUGE_PAGE : GA_LINE, bytes)) return NULL;
    if (large) madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

static void release(void *context, void *memory) {
    (void)context;
    free(memory);
}

typedef struct {
    char *to;
    const char *from;
    dim_t bytes;
} transfer;

static void copy_task(void *data, dim_t task, int member) {
    (void)member;
    const transfer *t = data;
    dim_t start = task * COPY_TASK;
    memcpy(t->to + start, t->from + start, (size_t)ga_min(COPY_TASK, t->bytes - start));
}

static bool copy(void *stream, void *to, size_t to_offset, void *from, size_t from_offset, size_t bytes) {
    (void)stream;
    transfer t = {(char *)to + to_offset, (char *)from + from_offset, (dim_t)bytes};
    // A user may copy from an array's own memory.
    if ((uintptr_t)t.to < (uintptr_t)t.from + bytes && (uintptr_t)t.from < (uintptr_t)t.to + bytes)
        memmove(t.to, t.from, bytes);
    else
        ga_parallel(ga_div_up(t.bytes, COPY_TASK), copy_task, &t);
    return true;
}

static bool upload(void *stream, void *memory, size_t offset, const void *from, size_t bytes) {
    return copy(stream, memory, offset, (void *)from, 0, bytes);
}

static bool download(void *stream, void *to, void *memory, size_t offset, size_t bytes) {
    return copy(stream, to, 0, memory, offset, bytes);
}

static const ga_host host = {ga_cpu_run_nests, ga_cpu_run_item, ga_describe_compiler, ga_fftw_drop_plans};

const ga_backend ga_cpu_backend = {
    .id = AF_BACKEND_CPU,
    .name = "CPU",
    .probe = probe,
    .open = open_device,
    .alloc = allocate,
    .free = release,
    .alloc_pinned = allocate,
    .free_pinned = release,
    .stream_new = stream_new,
    .upload = upload,
    .download = download,
    .copy = copy,
    .host = &host,
    .compile = ga_cpu_compile,
    .load = ga_cpu_load,
    .unload = ga_cpu_unload,
    .libraries = &ga_cpu_libraries,
};
