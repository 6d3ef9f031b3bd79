// All that libgpuarray_mpi sees of the core. It is private, and the table's name holds its version: raise
// that with any change here, and the loader will refuse two libraries that do not match.
#pragma once

#include <af/defines.h>

typedef struct {
    af_dtype type;
    dim_t dims[AF_MAX_DIMS];
} ga_parcel_form;

// An array as one block of memory, which lasts until the call ends.
typedef struct {
    ga_parcel_form form;
    int axis;       // varies slowest in the block, so that each share along it is one run of bytes
    bool widened;   // the block has the type that arithmetic runs in
    bool on_device; // else on the host: the array's own memory on the CPU, and page-locked memory elsewhere

    // The core fills these in.
    af_dtype carried;
    size_t bytes, slice; // of the block, and of one position along the axis
    char *data;
    struct ga_array *array;
} ga_parcel;

struct ga_context;

typedef struct {
    // As in core/call.h: the first error sticks, and then the functions that make or move things do nothing.
    void (*begin)(const char *function);
    af_err (*end)(void);
    __attribute__((format(printf, 2, 3))) bool (*fail)(af_err code, const char *format, ...);
    af_err (*error)(void);
    char *(*message)(void);

    // Handles in the core's table. `find` gives NULL, with no error, for one that is not live.
    void *(*enrol)(void *object);
    void *(*find)(void *handle);
    void (*forget)(void *handle);

    // Makes the turn-th device of the default one's kind active, counting round from that one.
    void (*choose_device)(int turn);
    // The active device's present life; NULL on failure.
    struct ga_context *(*context)(void);
    af_backend (*backend)(void);

    // Around work for a vendor's library, inside the exit gate. `enter` gives the thread's CUDA stream, where
    // NULL is the legacy one. The other pair is for clean-ups, as in core/context.h. Leave only after true.
    bool (*enter)(void **stream);
    void (*leave)(void);
    bool (*try_enter)(struct ga_context *context);
    void (*try_leave)(struct ga_context *context);
    // Inside the gate. Fills in a pointer for each name, up to a null; false, with no error, if it cannot.
    bool (*open)(const char *file, const char *const *names, void *pointers);
    // After a library may have registered exit handlers: has the gate close before they run.
    void (*guard_exit)(void);

    const char *(*type_name)(af_dtype type);
    // Takes the form and the array from a user's handle.
    void (*describe)(ga_parcel *parcel, af_array handle, const char *name);
    // Makes the block: of a described array's elements, or as room for those of a new array.
    void (*pack)(ga_parcel *parcel);
    void (*reserve)(ga_parcel *parcel);
    // End the call. The result is what was received into the room, or has a described array's values.
    af_err (*deliver)(af_array *out, const ga_parcel *parcel);
    af_err (*give_back)(af_array *out, const ga_parcel *parcel);
} ga_bridge;

__attribute__((visibility("default"))) extern const ga_bridge gpuarray_private_2;
