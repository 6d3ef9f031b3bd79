#include "stand_ins.h"

#include "mpi/communicator.h"

size_t set_piece_bytes(size_t bytes) {
    size_t before = ga_mpi_piece;
    ga_mpi_piece = bytes;
    return before;
}

// Every MPI gets the fault of MPICH 4.0.2, through the standard's profiling interface.
static MPI_Datatype as_in_mpich(MPI_Datatype type, MPI_Op op) {
    if (op != MPI_MIN && op != MPI_MAX) return type;
    return type == MPI_UINT32_T ? MPI_INT32_T : type == MPI_UINT64_T ? MPI_INT64_T : type;
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm) {
    return PMPI_Allreduce(sendbuf, recvbuf, count, as_in_mpich(datatype, op), op, comm);
}

int MPI_Reduce_scatter(const void *sendbuf, void *recvbuf, const int recvcounts[], MPI_Datatype datatype,
                       MPI_Op op, MPI_Comm comm) {
    return PMPI_Reduce_scatter(sendbuf, recvbuf, recvcounts, as_in_mpich(datatype, op), op, comm);
}

static int communicators;

int open_nccl_communicators(void) { return communicators; }

#ifndef GA_WITH_NCCL

bool pretend_gpu(int address) { return address < 0; }
void pretend_trouble(gpu_trouble what) { (void)what; }

#else

#include <cuda.h>
#include <nccl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/c_test.h"

struct ncclComm {
    MPI_Comm ranks;
    int rank;
    MPI_Op least, greatest;
};

static int own_address, entered, groups, posted;
static MPI_Request requests[64];
static gpu_trouble trouble;

void pretend_trouble(gpu_trouble what) { trouble = what; }

static void *the_stream(void) {
    static char own;
    return trouble == ON_THE_LEGACY_STREAM ? NULL : &own;
}

CUresult cuCtxGetDevice(CUdevice *device) {
    *device = 0;
    return entered ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuDeviceGetPCIBusId(char *pciBusId, int len, CUdevice dev) {
    snprintf(pciBusId, (size_t)len, "0000:%02x:%02x.0", own_address, dev);
    return CUDA_SUCCESS;
}

const char *ncclGetErrorString(ncclResult_t result) { return result ? "an error" : "no error"; }

ncclResult_t ncclGetUniqueId(ncclUniqueId *uniqueId) {
    memset(uniqueId, 7, sizeof *uniqueId);
    return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t *comm, int nranks, ncclUniqueId commId, int rank) {
    CHECK(entered && commId.internal[NCCL_UNIQUE_ID_BYTES - 1] == 7 && rank < nranks);
    if (!(*comm = malloc(sizeof **comm))) return ncclSystemError;
    (*comm)->rank = rank;
    MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &(*comm)->ranks);
    MPI_Op_create(ga_keep_least, true, &(*comm)->least);
    MPI_Op_create(ga_keep_greatest, true, &(*comm)->greatest);
    communicators++;
    return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
    MPI_Comm_free(&comm->ranks);
    MPI_Op_free(&comm->least);
    MPI_Op_free(&comm->greatest);
    free(comm);
    communicators--;
    return ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t *asyncError) {
    *asyncError = trouble == NETWORK_FAULT ? ncclSystemError : ncclSuccess;
    return comm ? ncclSuccess : ncclInvalidArgument;
}

ncclResult_t ncclGroupStart(void) { return groups++ ? ncclInvalidUsage : ncclSuccess; }

ncclResult_t ncclGroupEnd(void) {
    for (int i = 0; i < posted; i++) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    posted = 0;
    return --groups ? ncclInvalidUsage : ncclSuccess;
}

// As in NCCL, nothing need have moved before the group ends.
static MPI_Request *request(cudaStream_t stream) {
    CHECK(entered && groups && stream == the_stream());
    return &requests[posted++];
}

static MPI_Datatype type_of(ncclDataType_t type) {
    const MPI_Datatype types[ncclNumTypes] = {
        [ncclUint8] = MPI_UINT8_T, [ncclInt32] = MPI_INT32_T,   [ncclUint32] = MPI_UINT32_T,
        [ncclInt64] = MPI_INT64_T, [ncclUint64] = MPI_UINT64_T, [ncclFloat32] = MPI_FLOAT,
        [ncclFloat64] = MPI_DOUBLE};
    return types[type];
}

static MPI_Op op_of(ncclComm_t comm, ncclRedOp_t op, ncclDataType_t type) {
    if (op == ncclSum || op == ncclProd) return op == ncclSum ? MPI_SUM : MPI_PROD;
    if (type == ncclInt32 || type == ncclInt64) return op == ncclMin ? MPI_MIN : MPI_MAX;
    return op == ncclMin ? comm->least : comm->greatest;
}

static ncclResult_t result_of(int result) { return result == MPI_SUCCESS ? ncclSuccess : ncclInternalError; }

ncclResult_t ncclSend(const void *sendbuff, size_t count, ncclDataType_t datatype, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
    return result_of(
        MPI_Isend(sendbuff, (int)count, type_of(datatype), peer, 0, comm->ranks, request(stream)));
}

ncclResult_t ncclRecv(void *recvbuff, size_t count, ncclDataType_t datatype, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
    return result_of(
        MPI_Irecv(recvbuff, (int)count, type_of(datatype), peer, 0, comm->ranks, request(stream)));
}

ncclResult_t ncclBroadcast(const void *sendbuff, void *recvbuff, size_t count, ncclDataType_t datatype,
                           int root, ncclComm_t comm, cudaStream_t stream) {
    CHECK(datatype == ncclUint8);
    if (root == comm->rank) memmove(recvbuff, sendbuff, count);
    return result_of(MPI_Ibcast(recvbuff, (int)count, MPI_BYTE, root, comm->ranks, request(stream)));
}

ncclResult_t ncclAllGather(const void *sendbuff, void *recvbuff, size_t sendcount, ncclDataType_t datatype,
                           ncclComm_t comm, cudaStream_t stream) {
    return result_of(MPI_Iallgather(sendbuff, (int)sendcount, type_of(datatype), recvbuff, (int)sendcount,
                                    type_of(datatype), comm->ranks, request(stream)));
}

ncclResult_t ncclAllReduce(const void *sendbuff, void *recvbuff, size_t count, ncclDataType_t datatype,
                           ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream) {
    return result_of(MPI_Iallreduce(sendbuff, recvbuff, (int)count, type_of(datatype),
                                    op_of(comm, op, datatype), comm->ranks, request(stream)));
}

ncclResult_t ncclReduce(const void *sendbuff, void *recvbuff, size_t count, ncclDataType_t datatype,
                        ncclRedOp_t op, int root, ncclComm_t comm, cudaStream_t stream) {
    return result_of(MPI_Ireduce(sendbuff, recvbuff, (int)count, type_of(datatype), op_of(comm, op, datatype),
                                 root, comm->ranks, request(stream)));
}

ncclResult_t ncclReduceScatter(const void *sendbuff, void *recvbuff, size_t recvcount,
                               ncclDataType_t datatype, ncclRedOp_t op, ncclComm_t comm,
                               cudaStream_t stream) {
    return result_of(MPI_Ireduce_scatter_block(sendbuff, recvbuff, (int)recvcount, type_of(datatype),
                                               op_of(comm, op, datatype), comm->ranks, request(stream)));
}

// The program exports the functions above, so no vendor's library is opened.
static bool open_program(const char *file, const char *const *names, void *pointers) {
    (void)file;
    return gpuarray_private_2.open("", names, pointers);
}

static af_backend cuda(void) { return AF_BACKEND_CUDA; }

static bool enter(void **stream) {
    if (!ga_require(trouble != STREAM_CAPTURED, AF_ERR_NOT_SUPPORTED, "the stream is being captured"))
        return false;
    CHECK(!entered++);
    *stream = the_stream();
    return true;
}

static void leave(void) { CHECK(!--entered); }

bool pretend_gpu(int address) {
    static ga_bridge pretence;
    pretence = gpuarray_private_2;
    pretence.backend = cuda;
    pretence.open = open_program;
    pretence.enter = enter;
    pretence.leave = leave;
    own_address = address;
    trouble = NO_TROUBLE;
    ga_core = address < 0 ? &gpuarray_private_2 : &pretence;
    return CHECK(!entered && !groups);
}

#endif
