// What the system allows this process: memory, address space and processors.
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>

// The machine's memory, or the limit of the process's control group if that is less. Read once.
size_t ga_host_memory(void);
// The least memory limit of the process's control group, of version 1 or 2, and of those above it; SIZE_MAX
// if there is none. /proc and /sys are looked for under `root`.
size_t ga_cgroup_memory_limit(const char *root);

// Whether this much more host memory could be allocated now. It is asked on behalf of libraries that hang or
// abort when an allocation fails.
bool ga_has_room(size_t bytes);
// The address space that one more working thread may take: its stack, and a heap of its own.
size_t ga_thread_footprint(void);

// The processors that the process was given. False if the system has more than the set holds.
bool ga_given_processors(cpu_set_t *processors);
