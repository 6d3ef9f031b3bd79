// Keys and selections.
#include "cpp/selection.hpp"

#include <algorithm>
#include <utility>

namespace af {
using namespace detail;

static af_index_t keyOf(const af_seq &range, bool batch = false) {
    af_index_t key = {};
    key.idx.seq = range;
    key.isSeq = true;
    key.isBatch = batch;
    return key;
}

// It has a handle of its own.
static af_index_t keyOf(af_array positions) {
    af_index_t key = {};
    key.idx.arr = ask(af_retain_array, positions);
    return key;
}

static bool isMask(const af_index_t &key) { return !key.isSeq && ask(af_is_bool, key.idx.arr); }

static void refuseInBatch() {
    if (gforGet()) fail(AF_ERR_RUNTIME, "where() and b8 keys cannot be used inside gfor; use select()");
}

array where(const array &in) {
    refuseInBatch();
    return make(af_where, in.get());
}

index::index() : index(af_span) {}
index::index(int idx) : index(af_make_seq(idx, idx, 1)) {}
index::index(const af_seq &s0) : impl(keyOf(s0)) {}
// The C API has no empty sequence.
index::index(const seq &s0) : impl(s0.size || isSpan(s0.s) ? keyOf(s0.s, s0.m_gfor) : keyOf(array().get())) {}
index::index(const index &idx0) : impl(idx0.impl.isSeq ? idx0.impl : keyOf(idx0.impl.idx.arr)) {}
index::index(index &&idx0) noexcept : impl(std::exchange(idx0.impl, keyOf(af_span))) {}

index::index(const array &idx0) {
    if (idx0.isbool()) refuseInBatch();
    impl = keyOf(idx0.get());
}

index::~index() {
    if (!impl.isSeq) af_release_array(impl.idx.arr);
}

index &index::operator=(const index &idx0) {
    if (this != &idx0) *this = index(idx0);
    return *this;
}

index &index::operator=(index &&idx0) noexcept {
    std::swap(impl, idx0.impl);
    return *this;
}

bool index::isspan() const { return impl.isSeq && isSpan(impl.idx.seq); }

const af_index_t &index::get() const {
    if (isMask(impl)) af_release_array(std::exchange(impl.idx.arr, ask(af_where, impl.idx.arr)));
    return impl;
}

void copy(array &dst, const array &src, const index &idx0, const index &idx1, const index &idx2,
          const index &idx3) {
    Selection(idx0, idx1, idx2, idx3).write(dst, src);
}

namespace detail {

// The dimension along which gfor lays its rounds.
static const int batchDim = AF_MAX_DIMS - 1;

static array swappedWithBatch(const array &in, int dim) {
    unsigned order[] = {0, 1, 2, 3};
    std::swap(order[dim], order[batchDim]);
    return reorder(in, order[0], order[1], order[2], order[3]);
}

// The value for a write of `shape`, in which `dim` has gfor's key.
static array unbatched(const array &value, const dim4 &shape, int dim) {
    dim4 oneRound = shape, rounds(1);
    std::swap(oneRound[dim], rounds[dim]);
    if (value.dims() == oneRound) return tile(value, rounds);
    const bool hasRounds = value.dims(batchDim) == shape[dim];
    return value.dims() == shape && !hasRounds ? value : swappedWithBatch(value, dim);
}

static array converted(const array &value, dtype type) {
    if (value.iscomplex() && type != c32 && type != c64)
        fail(AF_ERR_TYPE, "complex values cannot be assigned to part of a real array");
    return value.type() == type ? value : value.as(type);
}

// The keys as the C API takes them for an array of some shape.
struct Selection::Placed {
    af_index_t keys[AF_MAX_DIMS];
    bool flat;
    int batched; // the first dimension with gfor's key, or -1

    dim4 selected(const dim4 &shape) const {
        dim4 lengths = flat ? dim4(shape.elements()) : shape;
        for (int d = 0; d < AF_MAX_DIMS; d++)
            lengths[d] =
                keys[d].isSeq ? calcDim(keys[d].idx.seq, lengths[d]) : ask(af_get_elements, keys[d].idx.arr);
        return lengths;
    }

    // af_assign_gen() refuses sequences for more dimensions than the array has, so those that select the one
    // position there are left out. Any other stays, for it to report.
    int countForWrite(const dim4 &shape) const {
        if (flat) return 1;
        const auto isOnly = [](double bound) { return bound == 0 || bound == -1; };
        const auto isIdle = [&](const af_index_t &key) {
            return key.isSeq &&
                   (isSpan(key.idx.seq) || (isOnly(key.idx.seq.begin) && isOnly(key.idx.seq.end)));
        };
        int count = AF_MAX_DIMS;
        while (count > std::max<dim_t>(shape.ndims(), 1) && isIdle(keys[count - 1])) count--;
        return count;
    }
};

Selection::Selection(const index &only) : keys{only, {}, {}, {}}, single(true) {}
Selection::Selection(const index &k0, const index &k1, const index &k2, const index &k3)
    : keys{k0, k1, k2, k3}, single(false) {}

Selection::Placed Selection::place(const dim4 &shape) const {
    Placed placed = {{keys[0].get(), keys[1].get(), keys[2].get(), keys[3].get()}, single, -1};
    const dim_t last = shape.ndims() - 1;
    if (single && last > 0 && shape[last] == shape.elements()) {
        std::swap(placed.keys[0], placed.keys[last]);
        placed.flat = false;
    }
    for (int d = AF_MAX_DIMS; d--;)
        if (placed.keys[d].isBatch) placed.batched = d;
    return placed;
}

array Selection::read(const array &from) const {
    const Placed placed = place(from.dims());
    array part = make(af_index_gen, from.get(), placed.flat ? 1 : AF_MAX_DIMS, placed.keys);
    if (placed.batched >= 0) part = swappedWithBatch(part, placed.batched);
    return part;
}

void Selection::write(array &to, const array &value) const {
    const dim4 shape = to.dims();
    const Placed placed = place(shape);
    const dim4 selected = placed.selected(shape);
    array fitted = converted(value, to.type());
    if (placed.batched >= 0) fitted = unbatched(fitted, selected, placed.batched);
    if (single && fitted.elements() == selected.elements()) fitted = moddims(fitted, selected);
    // With the same handle as its output, it writes in place.
    af_array handle = to.get();
    check(af_assign_gen(&handle, handle, placed.countForWrite(shape), placed.keys, fitted.get()));
}

void Selection::fill(array &to, const Scalar &value) const {
    const dim4 shape = to.dims();
    if (isMaskOf(to)) return writeMasked(to, constant(value, shape, to.type()));
    write(to, constant(value, place(shape).selected(shape), to.type()));
}

bool Selection::isMaskOf(const array &of) const {
    return single && isMask(keys[0].impl) && ask(af_get_elements, keys[0].impl.idx.arr) == of.elements();
}

void Selection::writeMasked(array &to, const array &values) const {
    const array mask = make(af_moddims, keys[0].impl.idx.arr, AF_MAX_DIMS, to.dims().get());
    replace(to, !mask, converted(values, to.type()));
}

} // namespace detail
} // namespace af
