// Each collective packs its input, makes room for its result, meets the other ranks, and only then moves
// data. So whatever can fail on one rank does so before any rank waits for that data.
#include <string.h>

#include "mpi/communicator.h"

// The root of an all-gather.
enum { EVERY_RANK = -1 };
// No array has so many elements.
#define TOO_LONG (((dim_t)1 << 56) + 1)

typedef struct {
    ga_communicator *comm;
    const ga_transport *transport;
    ga_note note;
    ga_parcel sent, received;
    // Compares the forms in the notes. Null if only the root's counts.
    bool (*compare)(const ga_communicator *comm);
    bool met;
} call;

static bool same_inputs_but_along(const ga_communicator *comm, int axis) {
    for (int rank = 1; rank < comm->size; rank++)
        if (!ga_forms_agree("in", 0, comm->notes[0].in, rank, comm->notes[rank].in, axis)) return false;
    return true;
}

static bool same_inputs(const ga_communicator *comm) { return same_inputs_but_along(comm, -1); }
static bool joinable_inputs(const ga_communicator *comm) {
    return same_inputs_but_along(comm, comm->notes->dim);
}

static bool paired_neighbours(const ga_communicator *comm) {
    for (int rank = 0; rank < comm->size; rank++) {
        const ga_note *own = &comm->notes[rank];
        if (!ga_require(own->to == MPI_PROC_NULL || comm->notes[own->to].from == rank, AF_ERR_ARG,
                        "to is %d on rank %d, but that rank does not receive from it", own->to, rank))
            return false;
        if (own->from == MPI_PROC_NULL) continue;
        if (!ga_require(comm->notes[own->from].to == rank, AF_ERR_ARG,
                        "from is %d on rank %d, but that rank does not send to it", own->from, rank) ||
            !ga_forms_agree("like", rank, own->like, own->from, comm->notes[own->from].in, -1))
            return false;
    }
    return true;
}

static void carry_by(call *c, bool nccl) {
    c->transport = nccl ? &ga_by_nccl : &ga_by_mpi;
    c->sent.on_device = nccl;
}

// False if there are no ranks to tell of the failure.
static bool start(call *c, const char *function, afx_mpi_comm comm, const af_array *out) {
    ga_core->begin(function);
    c->comm = ga_communicator_of(comm);
    if (!c->comm) return false;
    strncpy(c->note.function, function, sizeof c->note.function - 1);
    c->sent.axis = AF_MAX_DIMS - 1;
    carry_by(c, c->comm->nccl != NULL);
    (void)ga_require(out, AF_ERR_ARG, "out is null");
    (void)ga_require(ga_core->context() == c->comm->context, AF_ERR_DEVICE,
                     "comm was made on another device than this thread's active one, or before a reset");
    // The others must hear of a stream that takes no work before they wait for this rank in NCCL.
    if (c->comm->nccl && ga_core->enter(&(void *){NULL})) ga_core->leave();
    return true;
}

static bool meet(call *c) {
    c->met = true;
    return ga_all_agree(c->comm, c->note) && (!c->compare || c->compare(c->comm));
}

// The last meeting before data moves.
static bool all_ready(call *c) {
    return c->met ? ga_all_succeeded(c->comm) : c->comm->checks ? meet(c) : !ga_core->error();
}

// Arguments. A wrong number becomes 0, which is safe to go on with.

static int in_rank(const call *c, int rank, const char *name) {
    return ga_require(rank >= 0 && rank < c->comm->size, AF_ERR_ARG, "%s is %d; expected 0 to %d", name, rank,
                      c->comm->size - 1)
               ? rank
               : 0;
}

static void in_shares(call *c, int dim, const dim_t *lengths) {
    bool valid = ga_require(dim >= 0 && dim < AF_MAX_DIMS, AF_ERR_ARG, "dim is %d; expected 0 to %d", dim,
                            AF_MAX_DIMS - 1);
    c->note.dim = c->sent.axis = valid ? dim : 0;
    if (!lengths) return;
    uint64_t hash = 0;
    for (int rank = 0; rank < c->comm->size; rank++) {
        (void)ga_require(lengths[rank] >= 0 && lengths[rank] < TOO_LONG, AF_ERR_SIZE,
                         "lengths[%d] is %lld; expected 0 to 2^56", rank, lengths[rank]);
        hash = (hash ^ hash >> 29 ^ (uint64_t)lengths[rank]) * 0x9e3779b97f4a7c15;
    }
    c->note.lengths = hash | 1;
}

static void in_array(call *c, af_array in) {
    ga_core->describe(&c->sent, in, "in");
    c->note.in = c->sent.form;
}

// Packs the input for it too.
static ga_reduction in_reduction(call *c, af_binary_op op) {
    (void)ga_require((unsigned)op <= AF_BINARY_MAX, AF_ERR_ARG, "op is %d; expected an af_binary_op", op);
    c->note.op = (int)op;
    af_dtype type = c->sent.form.type;
    bool complex_type = type == c32 || type == c64;
    if (complex_type && op != AF_BINARY_ADD) carry_by(c, false);
    // NCCL has no 16-bit integers, MPI has no f16, and some releases of Open MPI saturate narrow sums.
    c->sent.widened = true;
    ga_core->pack(&c->sent);
    if (complex_type && op == AF_BINARY_ADD) return (ga_reduction){type == c32 ? f32 : f64, op};
    return (ga_reduction){c->sent.carried, op};
}

// Shares.

static void expect(call *c, ga_parcel_form form) {
    c->received = c->sent;
    c->received.form = form;
    ga_core->reserve(&c->received);
}

static void expect_length(call *c, ga_parcel_form form, dim_t length) {
    form.dims[c->note.dim] = length;
    expect(c, form);
}

// Without `lengths`, shares are even parts of `whole` or, if that is negative, as the notes say.
static dim_t length_of(const call *c, const dim_t *lengths, dim_t whole, int rank) {
    int size = c->comm->size;
    if (lengths) return lengths[rank];
    return whole < 0 ? c->comm->notes[rank].in.dims[c->note.dim] : whole / size + (rank < whole % size);
}

static dim_t total_of(const call *c, const dim_t *lengths, dim_t whole) {
    dim_t total = 0;
    for (int rank = 0; rank < c->comm->size && total < TOO_LONG && !ga_core->error(); rank++)
        total += length_of(c, lengths, whole, rank);
    return total;
}

// False if all the shares are empty.
static bool place_shares(const call *c, const dim_t *lengths, dim_t whole) {
    size_t *starts = c->comm->starts;
    for (int rank = 0; rank < c->comm->size; rank++)
        starts[rank + 1] = starts[rank] + (size_t)length_of(c, lengths, whole, rank) * c->received.slice;
    return starts[c->comm->size] > 0;
}

static void expect_share_of(call *c, ga_parcel_form form, const dim_t *lengths) {
    dim_t whole = form.dims[c->note.dim], total = total_of(c, lengths, whole);
    if (ga_require(total == whole, AF_ERR_SIZE, "lengths add up to %lld, but in has %lld along dim", total,
                   whole))
        expect_length(c, form, length_of(c, lengths, whole, c->comm->rank));
}

static int add_leg(const call *c, int legs, ga_leg leg) {
    if (leg.bytes && leg.rank != MPI_PROC_NULL) c->comm->legs[legs++] = leg;
    return legs;
}

// Between each rank's own share and its place in the root's whole.
static void move_shares(const call *c, bool to_root) {
    const ga_parcel *own = to_root ? &c->sent : &c->received, *whole = to_root ? &c->received : &c->sent;
    ga_communicator *comm = c->comm;
    int legs = add_leg(c, 0, (ga_leg){own->data, own->bytes, c->note.root, to_root});
    for (int rank = 0; rank < comm->size && comm->rank == c->note.root; rank++)
        legs = add_leg(c, legs,
                       (ga_leg){whole->data + comm->starts[rank], ga_share(comm, rank), rank, !to_root});
    c->transport->move(comm, legs);
}

// The collectives.

af_err afx_mpi_all_reduce(af_array *out, af_array in, af_binary_op op, afx_mpi_comm comm) {
    call c = {.compare = same_inputs};
    if (!start(&c, __func__, comm, out)) return ga_core->end();
    in_array(&c, in);
    ga_reduction how = in_reduction(&c, op);
    expect(&c, c.sent.form);
    if (all_ready(&c) && c.sent.bytes)
        c.transport->all_reduce(c.comm, c.sent.data, c.received.data, c.sent.bytes, how);
    return ga_core->deliver(out, &c.received);
}

af_err afx_mpi_reduce_scatter(af_array *out, af_array in, af_binary_op op, int dim, const dim_t *lengths,
                              afx_mpi_comm comm) {
    call c = {.compare = same_inputs};
    if (!start(&c, __func__, comm, out)) return ga_core->end();
    in_shares(&c, dim, lengths);
    in_array(&c, in);
    ga_reduction how = in_reduction(&c, op);
    expect_share_of(&c, c.sent.form, lengths);
    if (all_ready(&c) && place_shares(&c, lengths, c.sent.form.dims[dim]))
        c.transport->reduce_scatter(c.comm, c.sent.data, c.received.data, how);
    return ga_core->deliver(out, &c.received);
}

// Afterwards every rank knows the form of the root's array.
static bool meet_root(call *c, af_array in, int root) {
    c->note.root = in_rank(c, root, "root");
    if (c->comm->rank == root) {
        in_array(c, in);
        ga_core->pack(&c->sent);
    }
    return meet(c);
}

af_err afx_mpi_broadcast(af_array *out, af_array in, int root, afx_mpi_comm comm) {
    call c = {0};
    if (!start(&c, __func__, comm, out) || !meet_root(&c, in, root)) return ga_core->end();
    bool sending = c.comm->rank == root;
    if (!sending) expect(&c, c.comm->notes[root].in);
    const ga_parcel *own = sending ? &c.sent : &c.received;
    if (all_ready(&c) && own->bytes) c.transport->broadcast(c.comm, own->data, own->bytes, root);
    return (sending ? ga_core->give_back : ga_core->deliver)(out, own);
}

af_err afx_mpi_scatter(af_array *out, af_array in, int dim, const dim_t *lengths, int root,
                       afx_mpi_comm comm) {
    call c = {0};
    if (!start(&c, __func__, comm, out)) return ga_core->end();
    in_shares(&c, dim, lengths);
    if (!meet_root(&c, in, root)) return ga_core->end();
    ga_parcel_form whole = c.comm->notes[root].in;
    expect_share_of(&c, whole, lengths);
    if (all_ready(&c) && place_shares(&c, lengths, whole.dims[dim])) move_shares(&c, false);
    return ga_core->deliver(out, &c.received);
}

static af_err gather(call *c, af_array *out, af_array in, int dim, const dim_t *lengths) {
    int rank = c->comm->rank, root = c->note.root;
    c->compare = joinable_inputs;
    in_shares(c, dim, lengths);
    in_array(c, in);
    dim_t own = c->sent.form.dims[c->note.dim];
    (void)ga_require(!lengths || lengths[rank] == own, AF_ERR_SIZE,
                     "lengths[%d] is %lld, but in has %lld along dim", rank, lengths[rank], own);
    ga_core->pack(&c->sent);
    if (!lengths && !meet(c)) return ga_core->end();
    expect_length(c, c->sent.form, root == EVERY_RANK || root == rank ? total_of(c, lengths, -1) : 0);
    if (all_ready(c) && place_shares(c, lengths, -1)) {
        if (root == EVERY_RANK)
            c->transport->all_gather(c->comm, c->sent.data, c->received.data);
        else
            move_shares(c, true);
    }
    return ga_core->deliver(out, &c->received);
}

af_err afx_mpi_all_gather(af_array *out, af_array in, int dim, const dim_t *lengths, afx_mpi_comm comm) {
    call c = {.note.root = EVERY_RANK};
    return start(&c, __func__, comm, out) ? gather(&c, out, in, dim, lengths) : ga_core->end();
}

af_err afx_mpi_gather(af_array *out, af_array in, int dim, const dim_t *lengths, int root,
                      afx_mpi_comm comm) {
    call c = {0};
    if (!start(&c, __func__, comm, out)) return ga_core->end();
    c.note.root = in_rank(&c, root, "root");
    return gather(&c, out, in, dim, lengths);
}

af_err afx_mpi_exchange(af_array *out, af_array in, int to, af_array like, int from, afx_mpi_comm comm) {
    call c = {.compare = paired_neighbours};
    if (!start(&c, __func__, comm, out)) return ga_core->end();
    bool sending = to != MPI_PROC_NULL, receiving = from != MPI_PROC_NULL;
    c.note.to = sending ? in_rank(&c, to, "to") : to;
    c.note.from = receiving ? in_rank(&c, from, "from") : from;
    in_array(&c, in);
    ga_core->describe(&c.received, like, "like");
    c.note.like = c.received.form;
    if (sending) ga_core->pack(&c.sent);
    if (receiving) expect(&c, c.note.like);
    if (all_ready(&c)) {
        int legs = add_leg(&c, 0, (ga_leg){c.received.data, c.received.bytes, from, false});
        c.transport->move(c.comm, add_leg(&c, legs, (ga_leg){c.sent.data, c.sent.bytes, to, true}));
    }
    return (receiving ? ga_core->deliver : ga_core->give_back)(out, &c.received);
}
