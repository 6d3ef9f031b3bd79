// What the files of libgpuarray_mpi share.
//
// A rank whose call has failed still goes to the next meeting, where the others hear of it. So, unlike the
// core's functions, those that talk to other ranks go on after a failure.
#pragma once

#include <af/mpi.h>
#include <stdint.h>

#include "api/bridge.h"

// These two are variables for the tests, which put a stand-in for NCCL behind the one and lower the other.
extern const ga_bridge *ga_core;
// The most bytes for one MPI call, whose counts are ints. A multiple of every element's size.
extern size_t ga_mpi_piece;

#define ga_require(condition, ...) ((condition) ? !ga_core->error() : (ga_core->fail(__VA_ARGS__), false))
// Calls MPI; false, having failed the call, unless that succeeds.
#define GA_MPI(function, ...) ga_mpi_check(function(__VA_ARGS__), #function)
bool ga_mpi_check(int result, const char *function);

// What a rank tells the others of its call. Fields that the call lacks are 0.
typedef struct {
    char function[24];
    int failed, checks, op, dim, root, to, from;
    uint64_t lengths; // a hash; 0 if they are null
    ga_parcel_form in, like;
} ga_note;

// Bytes to send to a rank, or room for those that it sends.
typedef struct {
    char *data;
    size_t bytes;
    int rank;
    bool sending;
} ga_leg;

typedef struct {
    MPI_Comm ranks;
    int rank, size;
    bool checks;
    struct ga_context *context;
    MPI_Op least, greatest;
    struct ncclComm *nccl;
    bool nccl_has_run;

    // Room for each rank and one more, made once so that no lack of memory keeps a rank from a meeting.
    ga_note *notes;
    size_t *starts; // of the shares, in bytes
    ga_leg *legs;
    MPI_Request *requests;
    int *counts, *places;
} ga_communicator;

// NULL on failure, which the other ranks cannot be told of.
ga_communicator *ga_communicator_of(afx_mpi_comm comm);

// Meetings. Each gives all ranks the same answer, and with false an error.
bool ga_all_succeeded(const ga_communicator *comm);
// Also fills in the notes, and compares all of them but the forms.
bool ga_all_agree(ga_communicator *comm, ga_note note);
// Whether an argument of one rank has the form of another's, except along `axis`, which may be -1.
bool ga_forms_agree(const char *name, int rank, ga_parcel_form form, int other_rank, ga_parcel_form other,
                    int axis);

// Elements of a type that arithmetic runs in.
typedef struct {
    af_dtype type;
    af_binary_op op;
} ga_reduction;

// Moves bytes between the ranks. Shares lie at comm->starts, and not all of them are empty.
typedef struct {
    void (*move)(ga_communicator *comm, int legs);
    void (*broadcast)(ga_communicator *comm, char *data, size_t bytes, int root);
    void (*all_gather)(ga_communicator *comm, const char *from, char *to);
    void (*all_reduce)(ga_communicator *comm, const char *from, char *to, size_t bytes, ga_reduction how);
    void (*reduce_scatter)(ga_communicator *comm, const char *from, char *to, ga_reduction how);
} ga_transport;

static inline size_t ga_share(const ga_communicator *comm, int rank) {
    return comm->starts[rank + 1] - comm->starts[rank];
}

// On host memory, which is free again on return.
extern const ga_transport ga_by_mpi;
// For comm->least and comm->greatest.
MPI_User_function ga_keep_least, ga_keep_greatest;

// On device memory and the thread's stream. It takes no complex type.
extern const ga_transport ga_by_nccl;
// Sets comm->nccl if every rank wants NCCL, has it, and has a CUDA device to itself on its node.
void ga_nccl_connect(ga_communicator *comm, MPI_Comm node, bool wanted);
void ga_nccl_disconnect(ga_communicator *comm);
