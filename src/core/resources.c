#include "core/resources.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/stack.h"

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

// One of the kernel's small files, as a string. It is empty if the file cannot be read.
static void read_text(char *text, size_t room, const char *folder, const char *name) {
    char path[PATH_MAX];
    bool fits = snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path;
    int descriptor = fits ? TEMP_FAILURE_RETRY(open(path, O_RDONLY | O_CLOEXEC)) : -1;
    ssize_t length = descriptor < 0 ? 0 : TEMP_FAILURE_RETRY(read(descriptor, text, room - 1));
    text[length > 0 ? length : 0] = 0;
    if (descriptor >= 0) close(descriptor);
}

// `otherwise` also stands for a word, such as "max".
static size_t read_number(const char *folder, const char *name, size_t otherwise) {
    char text[32], *end = NULL;
    read_text(text, sizeof text, folder, name);
    size_t number = strtoull(text, &end, 10);
    return end == text ? otherwise : number;
}

// Memory.

// A container may have its own group mounted as the top one, so folders that are missing are passed over.
static size_t least_limit(const char *root, const char *mount, const char *group, const char *name) {
    char folder[PATH_MAX];
    size_t limit = SIZE_MAX, top = strlen(root) + strlen(mount);
    if (snprintf(folder, sizeof folder, "%s%s%s/", root, mount, group) >= (int)sizeof folder) return limit;
    for (char *slash; (slash = strrchr(folder + top, '/'));) {
        *slash = 0;
        limit = least(limit, read_number(folder, name, SIZE_MAX));
    }
    return limit;
}

size_t ga_cgroup_memory_limit(const char *root) {
    char lines[4096], *rest = lines;
    read_text(lines, sizeof lines, root, "proc/self/cgroup");
    size_t limit = SIZE_MAX;
    // A line is NUMBER:CONTROLLERS:GROUP, with no controllers in version 2.
    for (char *group; (group = strsep(&rest, "\n"));) {
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (!group) continue;
        if (!*controllers) {
            limit = least(limit, least_limit(root, "/sys/fs/cgroup", group, "memory.max"));
        } else if (strstr(controllers, "memory")) {
            limit = least(limit, least_limit(root, "/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
        }
    }
    return limit;
}

static size_t host_memory;
static bool strict_commit; // the kernel promises no more memory than it has

static void measure_memory(void) {
    enum { NEVER_OVERCOMMIT = 2 };
    size_t physical = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    host_memory = least(physical, ga_cgroup_memory_limit(""));
    strict_commit = read_number("/proc/sys/vm", "overcommit_memory", 0) == NEVER_OVERCOMMIT;
}

static pthread_once_t measured = PTHREAD_ONCE_INIT;

size_t ga_host_memory(void) {
    pthread_once(&measured, measure_memory);
    return host_memory;
}

// Address space.

static bool is_limited(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

bool ga_has_room(size_t bytes) {
    enum { FROM_HEAP = 1 << 20 }; // up to here, malloc() mostly answers without a system call
    if (bytes <= FROM_HEAP) {
        void *volatile trial = malloc(bytes);
        bool given = trial != NULL;
        free(trial);
        return given;
    }
    pthread_once(&measured, measure_memory);
    if (!strict_commit && !is_limited(RLIMIT_AS) && !is_limited(RLIMIT_DATA)) return true;
    void *trial =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return trial != MAP_FAILED && munmap(trial, bytes) == 0;
}

size_t ga_thread_footprint(void) {
    enum { HEAP = 128 << 20 }; // what glibc maps in order to align a thread's heap of half that size
    pthread_attr_t attributes;
    size_t stack = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &stack);
    pthread_attr_destroy(&attributes);
    return (stack > GA_VENDOR_STACK ? stack : GA_VENDOR_STACK) + HEAP;
}

// Processors.

static void add_places(cpu_set_t *processors, void *openmp) {
    int (*places)(void) = dlsym(openmp, "omp_get_num_places");
    int (*size_of)(int place) = dlsym(openmp, "omp_get_place_num_procs");
    void (*list)(int place, int *numbers) = dlsym(openmp, "omp_get_place_proc_ids");
    for (int place = 0; places && size_of && list && place < places(); place++) {
        int numbers[CPU_SETSIZE], count = size_of(place);
        if (count > CPU_SETSIZE) continue;
        list(place, numbers);
        for (int i = 0; i < count; i++) CPU_SET(numbers[i], processors);
    }
}

bool ga_given_processors(cpu_set_t *processors) {
    if (sched_getaffinity(getpid(), sizeof *processors, processors) != 0) return false;
    // These have OpenMP bind the main thread to the first of its places, and only it knows the others.
    if (!getenv("OMP_PROC_BIND") && !getenv("OMP_PLACES") && !getenv("GOMP_CPU_AFFINITY")) return true;
    // A plug-in may have loaded it for itself.
    void *openmp = dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);
    add_places(processors, openmp ? openmp : RTLD_DEFAULT);
    if (openmp) dlclose(openmp);
    return true;
}
