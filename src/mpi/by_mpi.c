// MPI as the transport. Its counts and places are ints, so long blocks go in pieces.
#include <complex.h>
#include <math.h>
#include <string.h>

#include "mpi/communicator.h"

size_t ga_mpi_piece = (size_t)1 << 30;

static int piece_at(size_t done, size_t bytes) {
    return (int)(bytes - done < ga_mpi_piece ? bytes - done : ga_mpi_piece);
}

// MPI's own minimum and maximum take no complex type, and keep or skip a NaN by the order of the ranks.
// Those of MPICH 4.0 compare unsigned integers as signed ones.

// By magnitude, and among equals by the parts, so that the order of the ranks does not count.
static bool beats(double complex a, double complex b, double sign) {
    if (isnan(creal(a)) || isnan(cimag(a))) return false;
    if (isnan(creal(b)) || isnan(cimag(b))) return true;
    double ours[] = {cabs(a), creal(a), cimag(a)}, theirs[] = {cabs(b), creal(b), cimag(b)};
    if (isinf(ours[0]) && isinf(theirs[0])) ours[0] = cabs(a / 2), theirs[0] = cabs(b / 2);
    for (int i = 0; i < 3; i++)
        if (ours[i] != theirs[i]) return sign * ours[i] > sign * theirs[i];
    return false;
}

static void keep_extreme(const void *restrict in, void *restrict kept, int count, MPI_Datatype type,
                         float sign) {
    if (type == MPI_FLOAT) {
        const float *a = in;
        float *b = kept;
        for (int i = 0; i < count; i++) b[i] = (sign * a[i] > sign * b[i]) | isnan(b[i]) ? a[i] : b[i];
    } else if (type == MPI_DOUBLE) {
        const double *a = in;
        double *b = kept;
        for (int i = 0; i < count; i++) b[i] = (sign * a[i] > sign * b[i]) | isnan(b[i]) ? a[i] : b[i];
    } else if (type == MPI_UINT32_T) {
        const uint32_t *a = in;
        uint32_t *b = kept;
        for (int i = 0; i < count; i++) b[i] = (a[i] > b[i]) == (sign > 0) ? a[i] : b[i];
    } else if (type == MPI_UINT64_T) {
        const uint64_t *a = in;
        uint64_t *b = kept;
        for (int i = 0; i < count; i++) b[i] = (a[i] > b[i]) == (sign > 0) ? a[i] : b[i];
    } else if (type == MPI_C_FLOAT_COMPLEX) {
        const float complex *a = in;
        float complex *b = kept;
        for (int i = 0; i < count; i++) b[i] = beats(a[i], b[i], sign) ? a[i] : b[i];
    } else {
        const double complex *a = in;
        double complex *b = kept;
        for (int i = 0; i < count; i++) b[i] = beats(a[i], b[i], sign) ? a[i] : b[i];
    }
}

void ga_keep_least(void *in, void *kept, int *count, MPI_Datatype *type) {
    keep_extreme(in, kept, *count, *type, -1);
}
void ga_keep_greatest(void *in, void *kept, int *count, MPI_Datatype *type) {
    keep_extreme(in, kept, *count, *type, 1);
}

typedef struct {
    MPI_Datatype type;
    MPI_Op op;
    int size;
} terms;

static terms terms_of(const ga_communicator *comm, ga_reduction how) {
    const MPI_Datatype types[] = {
        [f32] = MPI_FLOAT,   [c32] = MPI_C_FLOAT_COMPLEX, [f64] = MPI_DOUBLE,  [c64] = MPI_C_DOUBLE_COMPLEX,
        [s32] = MPI_INT32_T, [u32] = MPI_UINT32_T,        [s64] = MPI_INT64_T, [u64] = MPI_UINT64_T};
    bool signed_integer = how.type == s32 || how.type == s64;
    const MPI_Op ops[] = {[AF_BINARY_ADD] = MPI_SUM,
                          [AF_BINARY_MUL] = MPI_PROD,
                          [AF_BINARY_MIN] = signed_integer ? MPI_MIN : comm->least,
                          [AF_BINARY_MAX] = signed_integer ? MPI_MAX : comm->greatest};
    terms t = {types[how.type], ops[how.op], 1};
    GA_MPI(MPI_Type_size, t.type, &t.size);
    return t;
}

// Fills in the shares' counts and places, in elements of `size` bytes, if all of them fit one call.
static bool fit_one_call(const ga_communicator *comm, size_t size) {
    if (comm->starts[comm->size] > ga_mpi_piece) return false;
    for (int rank = 0; rank < comm->size; rank++) {
        comm->counts[rank] = (int)(ga_share(comm, rank) / size);
        comm->places[rank] = (int)(comm->starts[rank] / size);
    }
    return true;
}

// Each round moves the next piece of every leg that has one.
static void move(ga_communicator *comm, int legs) {
    for (size_t done = 0; !ga_core->error(); done += ga_mpi_piece) {
        int posted = 0;
        for (const ga_leg *leg = comm->legs; leg < comm->legs + legs; leg++) {
            if (leg->bytes <= done) continue;
            char *data = leg->data + done;
            int count = piece_at(done, leg->bytes);
            MPI_Request *request = &comm->requests[posted];
            posted += leg->sending
                          ? GA_MPI(MPI_Isend, data, count, MPI_BYTE, leg->rank, 0, comm->ranks, request)
                          : GA_MPI(MPI_Irecv, data, count, MPI_BYTE, leg->rank, 0, comm->ranks, request);
        }
        if (!posted) return;
        // One by one, since MPI_Waitall would only say that some request has failed.
        for (int i = 0; i < posted; i++) GA_MPI(MPI_Wait, &comm->requests[i], MPI_STATUS_IGNORE);
    }
}

static void broadcast(ga_communicator *comm, char *data, size_t bytes, int root) {
    for (size_t done = 0; done < bytes && !ga_core->error(); done += ga_mpi_piece)
        GA_MPI(MPI_Bcast, data + done, piece_at(done, bytes), MPI_BYTE, root, comm->ranks);
}

static void all_gather(ga_communicator *comm, const char *from, char *to) {
    size_t own = ga_share(comm, comm->rank);
    if (fit_one_call(comm, 1)) {
        GA_MPI(MPI_Allgatherv, from, (int)own, MPI_BYTE, to, comm->counts, comm->places, MPI_BYTE,
               comm->ranks);
        return;
    }
    if (own) memcpy(to + comm->starts[comm->rank], from, own);
    for (int rank = 0; rank < comm->size; rank++)
        broadcast(comm, to + comm->starts[rank], ga_share(comm, rank), rank);
}

static void all_reduce(ga_communicator *comm, const char *from, char *to, size_t bytes, ga_reduction how) {
    terms t = terms_of(comm, how);
    for (size_t done = 0; done < bytes && !ga_core->error(); done += ga_mpi_piece)
        GA_MPI(MPI_Allreduce, from + done, to + done, piece_at(done, bytes) / t.size, t.type, t.op,
               comm->ranks);
}

static void reduce_scatter(ga_communicator *comm, const char *from, char *to, ga_reduction how) {
    terms t = terms_of(comm, how);
    if (fit_one_call(comm, (size_t)t.size)) {
        GA_MPI(MPI_Reduce_scatter, from, to, comm->counts, t.type, t.op, comm->ranks);
        return;
    }
    for (int rank = 0; rank < comm->size; rank++)
        for (size_t done = 0, bytes = ga_share(comm, rank); done < bytes && !ga_core->error();
             done += ga_mpi_piece)
            GA_MPI(MPI_Reduce, from + comm->starts[rank] + done, rank == comm->rank ? to + done : NULL,
                   piece_at(done, bytes) / t.size, t.type, t.op, rank, comm->ranks);
}

const ga_transport ga_by_mpi = {move, broadcast, all_gather, all_reduce, reduce_scatter};
