// Making and freeing communicators. Only afx_mpi_release() frees one: no exit handler calls MPI or NCCL.
#include "mpi/communicator.h"

#include <stdlib.h>

const ga_bridge *ga_core = &gpuarray_private_2;

bool ga_mpi_check(int result, const char *function) {
    if (result == MPI_SUCCESS) return true;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(result, text, &length);
    return ga_core->fail(AF_ERR_RUNTIME, "%s failed: %s", function, text);
}

static bool has_ended(void) {
    int finalized = 0;
    MPI_Finalized(&finalized);
    return finalized;
}

// Any other MPI call would abort the process.
static bool check_running(void) {
    int initialized = 0;
    MPI_Initialized(&initialized);
    return ga_require(initialized, AF_ERR_RUNTIME, "MPI_Init has not been called") &&
           ga_require(!has_ended(), AF_ERR_RUNTIME, "MPI_Finalize has been called");
}

static ga_communicator *find(afx_mpi_comm handle) {
    ga_communicator *comm = ga_core->find(handle);
    return ga_require(comm, AF_ERR_ARG, "comm is not a live communicator") ? comm : NULL;
}

ga_communicator *ga_communicator_of(afx_mpi_comm comm) { return check_running() ? find(comm) : NULL; }

static void *room(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) ga_core->fail(AF_ERR_NO_MEM, "cannot allocate %zu bytes of host memory", count * size);
    return memory;
}

static void furnish(ga_communicator *comm) {
    size_t count = (size_t)comm->size + 1;
    comm->notes = room(count, sizeof(ga_note));
    comm->starts = room(count, sizeof(size_t));
    comm->legs = room(count, sizeof(ga_leg));
    comm->requests = room(count, sizeof(MPI_Request));
    comm->counts = room(count, sizeof(int));
    comm->places = room(count, sizeof(int));
    GA_MPI(MPI_Op_create, ga_keep_least, true, &comm->least);
    GA_MPI(MPI_Op_create, ga_keep_greatest, true, &comm->greatest);
}

static void dismantle(ga_communicator *comm) {
    // NCCL may wait for the other ranks, and after MPI_Finalize those may be gone.
    if (!has_ended()) {
        ga_nccl_disconnect(comm);
        if (comm->least != MPI_OP_NULL) MPI_Op_free(&comm->least);
        if (comm->greatest != MPI_OP_NULL) MPI_Op_free(&comm->greatest);
        MPI_Comm_free(&comm->ranks);
    }
    free(comm->notes);
    free(comm->starts);
    free(comm->legs);
    free(comm->requests);
    free(comm->counts);
    free(comm->places);
}

static bool duplicate(ga_communicator *comm, MPI_Comm ranks) {
    int two_groups = 0;
    if (!check_running() || !ga_require(ranks != MPI_COMM_NULL, AF_ERR_ARG, "ranks is MPI_COMM_NULL") ||
        !GA_MPI(MPI_Comm_test_inter, ranks, &two_groups) ||
        !ga_require(!two_groups, AF_ERR_ARG, "ranks is an intercommunicator; expected one group") ||
        !GA_MPI(MPI_Comm_dup, ranks, &comm->ranks))
        return false;
    if (GA_MPI(MPI_Comm_set_errhandler, comm->ranks, MPI_ERRORS_RETURN) &&
        GA_MPI(MPI_Comm_rank, comm->ranks, &comm->rank) && GA_MPI(MPI_Comm_size, comm->ranks, &comm->size))
        return true;
    MPI_Comm_free(&comm->ranks);
    return false;
}

static void take_devices(ga_communicator *comm, unsigned flags) {
    MPI_Comm node = MPI_COMM_NULL;
    int turn = 0;
    if (GA_MPI(MPI_Comm_split_type, comm->ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node))
        GA_MPI(MPI_Comm_rank, node, &turn);
    // Meeting first leaves every thread's device as it was if an argument is wrong.
    if (ga_all_succeeded(comm)) {
        if (!(flags & AFX_MPI_KEEP_DEVICE)) ga_core->choose_device(turn);
        comm->context = ga_core->context();
        ga_nccl_connect(comm, node, !(flags & AFX_MPI_NO_NCCL));
    }
    if (node != MPI_COMM_NULL) MPI_Comm_free(&node);
}

af_err afx_mpi_create(afx_mpi_comm *comm, MPI_Comm ranks, unsigned flags) {
    ga_core->begin(__func__);
    ga_communicator made = {.checks = true, .least = MPI_OP_NULL, .greatest = MPI_OP_NULL};
    if (!duplicate(&made, ranks)) return ga_core->end();
    (void)ga_require(comm, AF_ERR_ARG, "comm is null");
    (void)ga_require(flags <= (AFX_MPI_KEEP_DEVICE | AFX_MPI_NO_NCCL), AF_ERR_ARG,
                     "flags is %u; expected a sum of AFX_MPI_KEEP_DEVICE and AFX_MPI_NO_NCCL, or 0", flags);
    furnish(&made);
    take_devices(&made, flags);

    ga_communicator *kept = room(1, sizeof *kept);
    void *handle = ga_core->enrol(kept);
    if (ga_all_succeeded(&made) && kept && comm) {
        *kept = made;
        *comm = handle;
    } else {
        ga_core->forget(handle);
        dismantle(&made);
        free(kept);
    }
    return ga_core->end();
}

af_err afx_mpi_release(afx_mpi_comm comm) {
    ga_core->begin(__func__);
    ga_communicator *found = comm ? find(comm) : NULL;
    if (found) {
        ga_core->forget(comm);
        dismantle(found);
        free(found);
    }
    return ga_core->end();
}

af_err afx_mpi_set_checks(afx_mpi_comm comm, bool checks) {
    ga_core->begin(__func__);
    ga_communicator *found = ga_communicator_of(comm);
    if (found && ga_all_agree(found, (ga_note){"afx_mpi_set_checks", .checks = checks}))
        found->checks = checks;
    return ga_core->end();
}

af_err afx_mpi_uses_nccl(bool *result, afx_mpi_comm comm) {
    ga_core->begin(__func__);
    const ga_communicator *found = ga_communicator_of(comm);
    if (found && ga_require(result, AF_ERR_ARG, "result is null")) *result = found->nccl != NULL;
    return ga_core->end();
}
