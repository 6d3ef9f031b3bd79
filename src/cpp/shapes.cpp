// dim4, seq and batch mode.
#include <algorithm>
#include <cmath>

#include "cpp/support.hpp"

namespace af {
using namespace detail;

dim4::dim4() : dims{0, 0, 0, 0} {}
dim4::dim4(dim_t first, dim_t second, dim_t third, dim_t fourth) : dims{first, second, third, fourth} {}
dim4::dim4(const dim4 &other) = default;

dim4::dim4(unsigned ndims, const dim_t *lengths) : dim4(1) {
    std::copy_n(lengths, std::min<unsigned>(ndims, AF_MAX_DIMS), dims);
}

dim4 &dim4::operator=(dim4 other) noexcept {
    std::copy_n(other.dims, AF_MAX_DIMS, dims);
    return *this;
}

dim_t dim4::elements() const { return dims[0] * dims[1] * dims[2] * dims[3]; }
dim_t dim4::elements() { return static_cast<const dim4 *>(this)->elements(); }

dim_t dim4::ndims() const {
    if (std::count(dims, dims + AF_MAX_DIMS, 0)) return 0;
    dim_t count = AF_MAX_DIMS;
    while (count > 1 && dims[count - 1] == 1) count--;
    return count;
}
dim_t dim4::ndims() { return static_cast<const dim4 *>(this)->ndims(); }

bool dim4::operator==(const dim4 &other) const { return std::equal(dims, dims + AF_MAX_DIMS, other.dims); }
bool dim4::operator!=(const dim4 &other) const { return !(*this == other); }
dim_t &dim4::operator[](unsigned dim) { return dims[dim]; }
const dim_t &dim4::operator[](unsigned dim) const { return dims[dim]; }

#define DEFINE(op, assignment)                                                                               \
    dim4 operator op(const dim4 &first, const dim4 &second) {                                                \
        return {first[0] op second[0], first[1] op second[1], first[2] op second[2], first[3] op second[3]}; \
    }                                                                                                        \
    dim4 &dim4::operator assignment(const dim4 &other) { return *this = *this op other; }
DEFINE(+, +=)
DEFINE(-, -=)
DEFINE(*, *=)
#undef DEFINE

int detail::chooseDim(const array &in, dim_t dim) {
    if (dim != static_cast<int>(dim))
        fail(AF_ERR_ARG, "dim is " + std::to_string(dim) + "; expected -1 to 3");
    if (dim != -1) return static_cast<int>(dim);
    const dim4 shape = in.dims();
    for (int d = 0; d < AF_MAX_DIMS; d++)
        if (shape[d] > 1) return d;
    return 0;
}

bool isSpan(const af_seq &seq) {
    return seq.begin == af_span.begin && seq.end == af_span.end && seq.step == af_span.step;
}

size_t seqElements(const af_seq &seq) {
    if (seq.begin == seq.end) return isSpan(seq) ? 0 : 1;
    // So that 0 to 0.3 in steps of 0.1 has its last number, though the quotient rounds to just under 3.
    const double rounding = 1e-9;
    // No array is longer.
    const double most = std::ldexp(1, 56);
    const double steps = std::fabs((seq.end - seq.begin) / seq.step) + rounding;
    return steps < most ? static_cast<size_t>(steps) + 1 : static_cast<size_t>(most);
}

dim_t calcDim(const af_seq &seq, const dim_t &parentDim) {
    if (isSpan(seq)) return parentDim;
    const auto position = [&](double bound) { return bound < 0 ? bound + parentDim : bound; };
    return seqElements({position(seq.begin), position(seq.end), seq.step ? seq.step : 1});
}

int end = -1;
seq span(af_span);

seq::seq(const af_seq &bounds) : s(bounds), size(seqElements(bounds)), m_gfor(false) {}
seq::seq(seq other, bool is_gfor) : s(other.s), size(other.size), m_gfor(is_gfor) {}
seq::~seq() = default;
seq &seq::operator=(const af_seq &bounds) { return *this = seq(bounds); }

// Only the size tells seq(0), which is empty, from seq(end), which is everything.
seq::seq(double length) : seq(af_seq{0, length < 0 ? length : length - 1, 1}) {
    if (length >= 0 && length < 1) size = 0;
}

seq::seq(double begin, double end, double step) : seq(af_seq{begin, end, step}) {
    // Bounds of different signs count from different ends, so their order is not yet known.
    const bool ordered = (begin < 0) == (end < 0);
    if (begin != end && (step == 0 || (ordered && (end - begin) * step < 0)))
        fail(AF_ERR_ARG, "the step of a seq does not lead from its beginning to its end");
}

seq seq::mapped(double factor, double offset) const {
    if (isSpan(s)) fail(AF_ERR_ARG, "span has no numbers to do arithmetic on");
    if (!size) return *this;
    seq result(s.begin * factor + offset, s.end * factor + offset, s.step * factor);
    result.size = size;
    result.m_gfor = m_gfor;
    return result;
}

seq::operator array() const {
    if (size ? (s.end - s.begin) * s.step < 0 : isSpan(s))
        fail(AF_ERR_SIZE, "a seq that depends on an array's length cannot become an array");
    const dim_t count = size;
    const array steps = m_gfor ? range(dim4(1, 1, 1, count), 3) : range(dim4(count), 0);
    return s.begin == 0 && s.step == 1 ? steps : s.begin + s.step * steps;
}

static thread_local bool batchMode = false;

bool gforGet() { return batchMode; }
void gforSet(bool val) { batchMode = val; }
bool gforToggle() { return batchMode = !batchMode; }

Batch::Batch() {
    if (batchMode) fail(AF_ERR_ARG, "gfor and batchFunc cannot be used inside one another");
    batchMode = true;
}

Batch::~Batch() { batchMode = false; }

array batchFunc(const array &lhs, const array &rhs, batchFunc_t func) {
    const Batch batch;
    return func(lhs, rhs);
}

} // namespace af
