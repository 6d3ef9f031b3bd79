// What a backend provides. A backend is a driver: it knows no algorithm.
//
// Contexts, streams, events, memory and kernels are the driver's own objects behind `void *`. Core calls
// these functions inside the gate with the context bound. A failure calls ga_fail() and gives false or NULL.
#pragma once

#include "core/item.h"
#include "core/shape.h"
#include "core/text.h"

enum { GA_MAX_DEVICES = 32 };
// A group's threads, and the bytes of its memory that a kernel may take for each. Together they come to the
// 32 KiB that OpenCL's full profile promises, and to NVIDIA's 48.
enum { GA_MAX_GROUP_SIZE = 256, GA_LOCAL_BYTES = 128, GA_LOCAL_BYTES_WITH_WARPS = 192 };
// For any GPU: a multiprocessor's share of the caches, what a few microseconds move, and a
// little under an H100's 29 * 10^12 operations for its 3 * 10^12 bytes.
enum { GA_GPU_CACHE_BYTES = 64 << 10, GA_GPU_LAUNCH_BYTES = 8 << 20, GA_GPU_OPERATIONS_PER_BYTE = 8 };

typedef struct ga_backend ga_backend;

typedef struct {
    char name[64], platform[64], toolkit[64], compute[10];
    char compiler[256];      // all that a binary depends on but its source: device, versions and options
    size_t memory;           // in bytes
    int units;               // multiprocessors or cores
    int group_size;          // threads in a group of a kernel: a power of two, at most GA_MAX_GROUP_SIZE
    int warp;                // threads that may exchange registers, or 0
    int argument_bytes;      // the most that a kernel takes, or 0 for no limit
    size_t cache_bytes;      // that the threads which share a row can keep near between passes over it
    size_t launch_bytes;     // that it moves in the time of one launch
    int operations_per_byte; // plain ones, that take as long as moving it
    bool gpu, doubles;
    bool bfloats;           // it multiplies matrices of bf16
    bool tensor_cores;      // that its kernels reach as kernels/attention/fragments.h does
    bool wide_atomics;      // a scatter can combine elements of 64 bits, at least by adding integers
    bool wide_swaps;        // and in every other way
    bool scatters_in_order; // so its sums repeat to the bit
    bool coalesces;   // neighbouring threads should take neighbouring elements; else each a run of its own
    bool addressable; // memory is a pointer, not an opaque object
    bool host_memory; // that the host can read and write through, as all work has ended on return
    bool forward_progress;     // a group may wait for one that started earlier
    bool compiles_in_parallel; // so it pays to compile several kernels on threads of their own
    bool one_stream;           // all threads share one, as it is the user's
    int ordinal;               // the driver's number for it
    void *driver;
    // Its own scan and sort, or null if it runs the cooperative kernels: see core/primitives.h.
    const struct ga_host_primitives *primitives;
} ga_device;

// An array as a backend sees it. The offset and strides count elements.
typedef struct {
    void *memory;
    af_dtype type;
    GA_SHAPED;
    dim_t offset, strides[GA_RANK];
} ga_operand;

// A kernel argument. That of a buffer holds its `void *memory`, which may be null.
typedef struct {
    size_t size;
    union {
        void *memory;
        ga_value value;
    };
} ga_argument;

struct ga_nest;

// How a backend that can do without a compiler runs work. All of it has ended on return.
typedef struct {
    void (*run_nests)(const struct ga_nest *nests, int count); // which are independent
    void (*run_item)(const ga_item *item, af_dtype type, dim_t count, void *const *buffers,
                     const dim_t *numbers);
    // A line on whether it compiles, and why not. It tries the compiler, which takes a while.
    void (*describe_compiler)(ga_text *report);
    void (*drop_plans)(void); // those of transforms that are not running
} ga_host;

// What such a backend's load() gives.
typedef struct {
    void (*function)(void); // of whatever type its source gave it
    void *library;
} ga_host_kernel;

// How a GPU backend meets the user's own code. A `native` stream is a CUstream or a cl_command_queue.
typedef struct {
    void *(*native)(void *stream);
    // Optional. Has the stream's later work go to one of the user's.
    bool (*redirect)(void *stream, void *native);
    // Optional. Fails the call unless a stream that the user knows of can take work at present.
    bool (*check_open)(void *stream);

    // Has `stream` wait for what the user has queued, before it uses `bytes` of the user's memory.
    bool (*borrow)(void *stream, void *native, void *memory, size_t bytes);
    // Has the user's stream wait for ours. Later, from any thread, reclaim() waits for the user's work. It
    // is called with no context bound, and fails no call.
    bool (*lend)(void *stream, void *native);
    void (*reclaim)(void *context, void *native);

    // Optional, where memory is counted by references. free() drops one.
    void (*retain)(void *memory);
    // Optional, where the user can add devices. Memory and events may be freed afterwards.
    void (*stream_free)(void *stream);
    void (*close)(void *context);
} ga_interop;

struct ga_backend {
    af_backend id;
    const char *name; // "CUDA"

    // Called once. Fills in the devices, the default first, and returns their number; it never fails the
    // call. `report` gets lines on library versions or, with no device, the reason and the remedy.
    int (*probe)(ga_device devices[GA_MAX_DEVICES], ga_text *report);
    void *(*open)(const ga_device *device);
    // Optional. Makes the context current on this thread; false, with no error, if a reset destroyed it.
    bool (*bind)(void *context);
    // Optional. Set the thread up for the driver's functions, and put back what the program had. They nest.
    void (*enter)(void), (*leave)(void);

    // NULL with no error when memory has run out. Nothing uses memory that is freed.
    void *(*alloc)(void *context, size_t bytes);
    void (*free)(void *context, void *memory);
    void *(*alloc_pinned)(void *context, size_t bytes);
    void (*free_pinned)(void *context, void *memory);

    // A stream carries its library handles and plans, and ends only with its device. One thread at a time
    // gives it work, but any thread may call sync, or record an event on it, meanwhile.
    void *(*stream_new)(void *context);
    // Host memory is free for reuse on return. Offsets count bytes.
    bool (*upload)(void *stream, void *memory, size_t offset, const void *from, size_t bytes);
    bool (*download)(void *stream, void *to, void *memory, size_t offset, size_t bytes);
    bool (*copy)(void *stream, void *to, size_t to_offset, void *from, size_t from_offset, size_t bytes);

    // A backend has either everything down to `launch`, or `host` with `compile`, `load` and `unload`.
    const ga_host *host;
    bool (*clear)(void *stream, void *memory, size_t bytes);

    bool (*sync)(void *stream);
    // An event may be recorded again; waiting for one never recorded does nothing.
    void *(*event_new)(void *context);
    void (*event_free)(void *event);
    bool (*event_record)(void *event, void *stream);
    bool (*event_wait)(void *event, void *stream);
    bool (*event_sync)(void *event);

    // The source is whole, and has one kernel. The binary comes from malloc().
    // Compiling for CUDA needs no context: `context` is null in tests without a GPU.
    void *(*compile)(const ga_device *device, void *context, const char *source, size_t *bytes);
    void *(*load)(void *context, const void *binary, size_t bytes, const char *name);
    // Its launches have ended.
    void (*unload)(void *kernel);
    // Threads may launch one kernel at the same time. A group has the device's group_size.
    bool (*launch)(void *stream, void *kernel, dim_t groups, const ga_argument *arguments, int count);
    // Optional: see core/tape.h.
    const struct ga_graphs *graphs;

    // Vendors' libraries: see core/libraries.h.
    const struct ga_libraries *libraries;
    const ga_interop *interop;
};

extern const ga_backend ga_cpu_backend, ga_opencl_backend, ga_cuda_backend;
