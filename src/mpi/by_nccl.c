// NCCL as the transport. Its calls only put work on the thread's stream, where the core has ordered the
// buffers.
#include "mpi/communicator.h"

static bool on_all_ranks(const ga_communicator *comm, bool condition) {
    int all = condition;
    return GA_MPI(MPI_Allreduce, MPI_IN_PLACE, &all, 1, MPI_INT, MPI_MIN, comm->ranks) && all;
}

#ifndef GA_WITH_NCCL

const ga_transport ga_by_nccl;

// The other ranks may have a build with NCCL.
void ga_nccl_connect(ga_communicator *comm, MPI_Comm node, bool wanted) {
    (void)node, (void)wanted;
    on_all_ranks(comm, false);
}

void ga_nccl_disconnect(ga_communicator *comm) { (void)comm; }

#else

#include <cuda.h>
#include <nccl.h>
#include <pthread.h>
#include <string.h>

// clang-format off
#define DRIVER_SYMBOLS(X) X(cuCtxGetDevice) X(cuDeviceGetPCIBusId)
#define NCCL_SYMBOLS(X) \
    X(ncclGetUniqueId) X(ncclCommInitRank) X(ncclCommDestroy) X(ncclGetErrorString) \
    X(ncclCommGetAsyncError) \
    X(ncclGroupStart) X(ncclGroupEnd) X(ncclSend) X(ncclRecv) X(ncclBroadcast) X(ncclAllGather) \
    X(ncclAllReduce) X(ncclReduce) X(ncclReduceScatter)
// clang-format on
#define FIELD(name) __typeof__(name) *name;
#define QUOTE(name) #name,
// Through a second macro, because a header may map a name to that of a later version.
#define NAME(name) QUOTE(name)

static struct { DRIVER_SYMBOLS(FIELD) } driver;
static struct { NCCL_SYMBOLS(FIELD) } nccl;
static bool opened;

#define NCCL(function, ...) check(nccl.function(__VA_ARGS__), #function)

static bool check(ncclResult_t result, const char *function) {
    return result == ncclSuccess ||
           ga_core->fail(AF_ERR_RUNTIME,
                         "%s failed: %s; NCCL_DEBUG=WARN says more, and AFX_MPI_NO_NCCL does without",
                         function, nccl.ncclGetErrorString(result));
}

static void open_libraries(void) {
    opened = ga_core->open("libcuda.so.1", (const char *const[]){DRIVER_SYMBOLS(NAME) NULL}, &driver) &&
             ga_core->open("libnccl.so.2", (const char *const[]){NCCL_SYMBOLS(NAME) NULL}, &nccl);
}

enum { ADDRESS_BYTES = 32 };

// A device's number means little, as each rank may see its own list of them. False if NCCL is missing.
static bool find_address(char address[ADDRESS_BYTES]) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!ga_core->enter(&(void *){NULL})) return false;
    pthread_once(&once, open_libraries);
    CUdevice device = 0;
    bool found = opened && driver.cuCtxGetDevice(&device) == CUDA_SUCCESS &&
                 driver.cuDeviceGetPCIBusId(address, ADDRESS_BYTES, device) == CUDA_SUCCESS;
    ga_core->leave();
    return found;
}

static bool has_own_device(MPI_Comm node) {
    char own[ADDRESS_BYTES] = "", other[ADDRESS_BYTES];
    bool alone = find_address(own);
    int rank = 0, size = 0;
    alone &= GA_MPI(MPI_Comm_rank, node, &rank) && GA_MPI(MPI_Comm_size, node, &size);
    for (int i = 0; i < size; i++) {
        memcpy(other, own, sizeof own);
        alone &= GA_MPI(MPI_Bcast, other, sizeof other, MPI_CHAR, i, node) &&
                 (i == rank || strcmp(own, other) != 0);
    }
    return alone;
}

void ga_nccl_connect(ga_communicator *comm, MPI_Comm node, bool wanted) {
    if (!on_all_ranks(comm, wanted && ga_core->backend() == AF_BACKEND_CUDA) ||
        !on_all_ranks(comm, has_own_device(node)))
        return;
    ncclUniqueId id = {0};
    bool entered = ga_core->enter(&(void *){NULL});
    if (entered && comm->rank == 0) NCCL(ncclGetUniqueId, &id);
    // NCCL takes the device from the context that entering made current.
    ncclComm_t made = NULL;
    if (ga_all_succeeded(comm) && GA_MPI(MPI_Bcast, &id, sizeof id, MPI_BYTE, 0, comm->ranks) &&
        NCCL(ncclCommInitRank, &made, comm->size, id, comm->rank))
        comm->nccl = made;
    if (!entered) return;
    ga_core->guard_exit();
    ga_core->leave();
}

// After exit began, a fork or a reset, it is abandoned like the core's own objects.
void ga_nccl_disconnect(ga_communicator *comm) {
    if (!comm->nccl || !ga_core->try_enter(comm->context)) return;
    NCCL(ncclCommDestroy, comm->nccl);
    ga_core->try_leave(comm->context);
}

// The calls between these two start together, so that sends and receives cannot wait for each other.
static bool begin_group(void **stream) {
    if (!ga_core->enter(stream)) return false;
    if (check(nccl.ncclGroupStart(), "ncclGroupStart")) return true;
    ga_core->leave();
    return false;
}

static void end_group(ga_communicator *comm) {
    check(nccl.ncclGroupEnd(), "ncclGroupEnd");
    // A fault of the network is met on NCCL's own threads, after the call that it belongs to has returned.
    ncclResult_t late = ncclSuccess;
    if (NCCL(ncclCommGetAsyncError, comm->nccl, &late)) check(late, "NCCL's work on this communicator");
    if (!comm->nccl_has_run) ga_core->guard_exit();
    comm->nccl_has_run = true;
    ga_core->leave();
}

static bool shares_are_equal(const ga_communicator *comm) {
    for (int rank = 1; rank < comm->size; rank++)
        if (ga_share(comm, rank) != ga_share(comm, 0)) return false;
    return true;
}

static void move(ga_communicator *comm, int legs) {
    void *stream = NULL;
    if (!begin_group(&stream)) return;
    for (const ga_leg *leg = comm->legs; leg < comm->legs + legs; leg++)
        if (leg->sending)
            NCCL(ncclSend, leg->data, leg->bytes, ncclUint8, leg->rank, comm->nccl, stream);
        else
            NCCL(ncclRecv, leg->data, leg->bytes, ncclUint8, leg->rank, comm->nccl, stream);
    end_group(comm);
}

static void broadcast(ga_communicator *comm, char *data, size_t bytes, int root) {
    void *stream = NULL;
    if (!begin_group(&stream)) return;
    NCCL(ncclBroadcast, data, data, bytes, ncclUint8, root, comm->nccl, stream);
    end_group(comm);
}

static void all_gather(ga_communicator *comm, const char *from, char *to) {
    void *stream = NULL;
    if (!begin_group(&stream)) return;
    bool equal = shares_are_equal(comm);
    if (equal) NCCL(ncclAllGather, from, to, ga_share(comm, 0), ncclUint8, comm->nccl, stream);
    for (int rank = 0; rank < comm->size && !equal; rank++) {
        char *place = to + comm->starts[rank];
        if (ga_share(comm, rank))
            NCCL(ncclBroadcast, rank == comm->rank ? from : place, place, ga_share(comm, rank), ncclUint8,
                 rank, comm->nccl, stream);
    }
    end_group(comm);
}

static const struct {
    ncclDataType_t id;
    size_t size;
} types[] = {[f32] = {ncclFloat32, 4}, [f64] = {ncclFloat64, 8}, [s32] = {ncclInt32, 4},
             [u32] = {ncclUint32, 4},  [s64] = {ncclInt64, 8},   [u64] = {ncclUint64, 8}};

static const ncclRedOp_t ops[] = {[AF_BINARY_ADD] = ncclSum,
                                  [AF_BINARY_MUL] = ncclProd,
                                  [AF_BINARY_MIN] = ncclMin,
                                  [AF_BINARY_MAX] = ncclMax};

static void all_reduce(ga_communicator *comm, const char *from, char *to, size_t bytes, ga_reduction how) {
    void *stream = NULL;
    if (!begin_group(&stream)) return;
    NCCL(ncclAllReduce, from, to, bytes / types[how.type].size, types[how.type].id, ops[how.op], comm->nccl,
         stream);
    end_group(comm);
}

static void reduce_scatter(ga_communicator *comm, const char *from, char *to, ga_reduction how) {
    void *stream = NULL;
    if (!begin_group(&stream)) return;
    bool equal = shares_are_equal(comm);
    size_t size = types[how.type].size;
    ncclDataType_t type = types[how.type].id;
    if (equal)
        NCCL(ncclReduceScatter, from, to, ga_share(comm, 0) / size, type, ops[how.op], comm->nccl, stream);
    for (int rank = 0; rank < comm->size && !equal; rank++)
        if (ga_share(comm, rank))
            NCCL(ncclReduce, from + comm->starts[rank], rank == comm->rank ? to : NULL,
                 ga_share(comm, rank) / size, type, ops[how.op], rank, comm->nccl, stream);
    end_group(comm);
}

const ga_transport ga_by_nccl = {move, broadcast, all_gather, all_reduce, reduce_scatter};

#endif
