// A control group's memory limit, read from a mock of /proc and /sys, and what the pool makes of one.
#include <string.h>
#include <sys/stat.h>

#include "core/resources.h"
#include "threads/folder.h"

static void put(const char *name, const char *text) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", in_folder(name));
    for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    fputs(text, file);
    fclose(file);
}

TEST(Cgroup, Version2TakesTheLeastLimitOnThePath) {
    open_folder();
    CHECK(ga_cgroup_memory_limit(folder) == SIZE_MAX);
    put("proc/self/cgroup", "0::/jobs/one\n");
    put("sys/fs/cgroup/jobs/one/memory.max", "max\n");
    put("sys/fs/cgroup/jobs/two/memory.max", "1000\n");
    CHECK(ga_cgroup_memory_limit(folder) == SIZE_MAX);
    put("sys/fs/cgroup/jobs/memory.max", "5000000000\n");
    CHECK(ga_cgroup_memory_limit(folder) == 5000000000);
    put("sys/fs/cgroup/jobs/one/memory.max", "3000\n");
    CHECK(ga_cgroup_memory_limit(folder) == 3000);
    remove_folder();
}

TEST(Cgroup, Version1FindsAContainersLimitAtTheTop) {
    open_folder();
    put("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/docker/abc\n0::/\n");
    put("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1000\n");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "536870912\n");
    CHECK(ga_cgroup_memory_limit(folder) == 536870912);
    remove_folder();
}

enum { LIMIT = 16 << 20 };
size_t __wrap_ga_host_memory(void) { return LIMIT; }

TEST(Cgroup, ThePoolStaysWellInsideTheLimit) {
    OK(af_set_backend(AF_BACKEND_CPU));
    void *block = NULL;
    for (dim_t bytes = 1 << 20; bytes < 2 << 20; bytes += 1 << 15) {
        OK(af_alloc_device_v2(&block, bytes));
        OK(af_free_device_v2(block));
        CHECK(pool_now().bytes <= LIMIT / 2);
    }
    GIVES(AF_ERR_NO_MEM, "cannot allocate", af_alloc_device_v2(&block, LIMIT + 1));
}
