// Ranks compare their calls. Each reads all the notes in the same order, so all come to the same verdict.
#include <stdio.h>
#include <string.h>

#include "mpi/communicator.h"

static bool hear_from(const ga_communicator *comm, int rank) {
    struct {
        af_err code;
        char text[512];
    } failure = {.code = ga_core->error()};
    if (rank == comm->rank) snprintf(failure.text, sizeof failure.text, "%s", ga_core->message());
    return GA_MPI(MPI_Bcast, &failure, sizeof failure, MPI_BYTE, rank, comm->ranks) &&
           ga_core->fail(failure.code, "rank %d failed in %s", rank, failure.text);
}

bool ga_all_succeeded(const ga_communicator *comm) {
    int first = ga_core->error() ? comm->rank : comm->size;
    return GA_MPI(MPI_Allreduce, MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm->ranks) &&
           (first == comm->size || hear_from(comm, first));
}

static bool numbers_agree(const char *name, int first, int rank, int other) {
    return ga_require(first == other, AF_ERR_ARG, "%s is %d on rank 0 and %d on rank %d; expected the same",
                      name, first, other, rank);
}

static bool notes_agree(const ga_note *first, int rank, const ga_note *other) {
    return ga_require(!strcmp(first->function, other->function), AF_ERR_ARG,
                      "rank 0 called %s, but rank %d called %s", first->function, rank, other->function) &&
           numbers_agree("checks", first->checks, rank, other->checks) &&
           numbers_agree("op", first->op, rank, other->op) &&
           numbers_agree("dim", first->dim, rank, other->dim) &&
           numbers_agree("root", first->root, rank, other->root) &&
           ga_require(first->lengths == other->lengths, AF_ERR_ARG,
                      "lengths differs between rank 0 and rank %d; expected the same", rank);
}

bool ga_all_agree(ga_communicator *comm, ga_note note) {
    note.failed = ga_core->error() != AF_SUCCESS;
    if (!GA_MPI(MPI_Allgather, &note, sizeof note, MPI_BYTE, comm->notes, sizeof note, MPI_BYTE, comm->ranks))
        return false;
    for (int rank = 0; rank < comm->size; rank++)
        if (comm->notes[rank].failed) return hear_from(comm, rank);
    for (int rank = 1; rank < comm->size; rank++)
        if (!notes_agree(&comm->notes[0], rank, &comm->notes[rank])) return false;
    return true;
}

bool ga_forms_agree(const char *name, int rank, ga_parcel_form form, int other_rank, ga_parcel_form other,
                    int axis) {
    bool same = true;
    for (int d = 0; d < AF_MAX_DIMS; d++) same &= d == axis || form.dims[d] == other.dims[d];
    return ga_require(form.type == other.type, AF_ERR_TYPE,
                      "%s is %s on rank %d, but in is %s on rank %d; expected one type", name,
                      ga_core->type_name(form.type), rank, ga_core->type_name(other.type), other_rank) &&
           ga_require(same, AF_ERR_SIZE,
                      "%s is [%lld %lld %lld %lld] on rank %d, but in is [%lld %lld %lld %lld] on rank %d; "
                      "they must match%s",
                      name, form.dims[0], form.dims[1], form.dims[2], form.dims[3], rank, other.dims[0],
                      other.dims[1], other.dims[2], other.dims[3], other_rank,
                      axis < 0 ? "" : " except along dim");
}
