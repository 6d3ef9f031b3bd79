// Proxies: a link to an array, and the selections that lead from it to a part.
#include <utility>

#include "cpp/link.hpp"
#include "cpp/selection.hpp"

namespace af {
using namespace detail;
typedef array::array_proxy Proxy;

struct Proxy::array_proxy_impl {
    Link parent;
    std::vector<Selection> steps; // a.row(0).col(1) has two
    array lent{static_cast<af_array>(nullptr)};

    array_proxy_impl(const array &from, std::vector<Selection> &&path)
        : parent(from), steps(std::move(path)) {}

    array read(const array &from) const {
        array part = steps[0].read(from);
        for (size_t i = 1; i < steps.size(); i++) part = steps[i].read(part);
        return part;
    }

    // Calls change(array, selection) for the last step, and writes the result back through the earlier ones.
    template <typename Change> void modify(array &to, size_t step, const Change &change) {
        if (step + 1 == steps.size()) return change(to, steps[step]);
        array part = steps[step].read(to);
        modify(part, step + 1, change);
        steps[step].write(to, part);
    }

    void assign(const array &value) {
        modify(parent.get(), 0, [&](array &to, const Selection &last) { last.write(to, value); });
    }

    void assign(const Scalar &value) {
        modify(parent.get(), 0, [&](array &to, const Selection &last) { last.fill(to, value); });
    }

    // The part that is read is released before the write, which can then be in place.
    template <typename Value> void update(Binary op, const Value &value) {
        modify(parent.get(), 0, [&](array &to, const Selection &last) {
            if (std::is_same<Value, Scalar>::value && last.isMaskOf(to))
                return last.writeMasked(to, compound(op, to, value));
            const array result = compound(op, last.read(to), value);
            last.write(to, result);
        });
    }
};

static std::vector<Selection> extended(std::vector<Selection> steps, Selection &&last) {
    steps.push_back(std::move(last));
    return steps;
}

static index indexOf(const af_index_t &key) {
    if (key.isSeq) return seq(seq(key.idx.seq), key.isBatch);
    return make(af_retain_array, key.idx.arr);
}

Proxy::array_proxy(const array &parent, Selection &&selection)
    : impl(new array_proxy_impl(parent, extended({}, std::move(selection)))) {}

Proxy::array_proxy(const Proxy &outer, Selection &&selection)
    : impl(new array_proxy_impl(outer.impl->parent.get(),
                                extended(outer.impl->steps, std::move(selection)))) {}

Proxy::array_proxy(array &parent, af_index_t *keys, bool linear)
    : Proxy(parent,
            linear ? Selection(indexOf(keys[0]))
                   : Selection(indexOf(keys[0]), indexOf(keys[1]), indexOf(keys[2]), indexOf(keys[3]))) {}

Proxy::array_proxy(const Proxy &other)
    : impl(new array_proxy_impl(other.impl->parent.get(), std::vector<Selection>(other.impl->steps))) {}

Proxy::array_proxy(Proxy &&other) noexcept : impl(std::exchange(other.impl, nullptr)) {}
Proxy::~array_proxy() { delete impl; }

Proxy::operator array() const { return impl->read(impl->parent.get()); }
Proxy::operator array() { return impl->read(impl->parent.get()); }

#define DEFINE_PARTS(Class, qualifier)                                                                       \
    qualifier Proxy Class::operator()(const index &s0) qualifier { return {*this, Selection(s0)}; }          \
    qualifier Proxy Class::operator()(const index &s0, const index &s1, const index &s2, const index &s3)    \
        qualifier {                                                                                          \
        return {*this, Selection(s0, s1, s2, s3)};                                                           \
    }                                                                                                        \
    qualifier Proxy Class::row(int index) qualifier { return {*this, Selection(index, span)}; }              \
    qualifier Proxy Class::col(int index) qualifier { return {*this, Selection(span, index)}; }              \
    qualifier Proxy Class::slice(int index) qualifier { return {*this, Selection(span, span, index)}; }      \
    qualifier Proxy Class::rows(int first, int last) qualifier {                                             \
        return {*this, Selection(seq(first, last, 1), span)};                                                \
    }                                                                                                        \
    qualifier Proxy Class::cols(int first, int last) qualifier {                                             \
        return {*this, Selection(span, seq(first, last, 1))};                                                \
    }                                                                                                        \
    qualifier Proxy Class::slices(int first, int last) qualifier {                                           \
        return {*this, Selection(span, span, seq(first, last, 1))};                                          \
    }
DEFINE_PARTS(array, )
DEFINE_PARTS(array, const)
DEFINE_PARTS(Proxy, )
DEFINE_PARTS(Proxy, const)
#undef DEFINE_PARTS

// `As` is the type that the value is converted to.
#define DEFINE_ASSIGN(Type, As)                                                                              \
    Proxy &Proxy::operator=(const Type &value) { return impl->assign(As(value)), *this; }
#define DEFINE_UPDATE(Type, As, op, function)                                                                \
    Proxy &Proxy::operator op(const Type &value) { return impl->update(function, As(value)), *this; }
#define DEFINE(op, function)                                                                                 \
    DEFINE_UPDATE(Proxy, array, op, function)                                                                \
    DEFINE_UPDATE(array, array, op, function)                                                                \
    AFX_SCALAR_TYPES(DEFINE_UPDATE, Scalar, op, function)
DEFINE_ASSIGN(Proxy, array) // NOLINT(bugprone-unhandled-self-assignment): it reads before it writes
DEFINE_ASSIGN(array, array)
AFX_SCALAR_TYPES(DEFINE_ASSIGN, Scalar)
AFX_COMPOUND_OPERATORS(DEFINE)
#undef DEFINE
#undef DEFINE_UPDATE
#undef DEFINE_ASSIGN

// NOLINTNEXTLINE(performance-noexcept-move-constructor): it copies values, like the other assignments
Proxy &Proxy::operator=(Proxy &&other) { return *this = static_cast<const Proxy &>(other); }

#define DEFINE(Type, name, unused)                                                                           \
    Type Proxy::name() const { return array(*this).name(); }
AFX_QUERIES(DEFINE)
DEFINE(dim4, dims, none)
DEFINE(size_t, bytes, none)
DEFINE(array, copy, none)
DEFINE(array, T, none)
DEFINE(array, H, none)
DEFINE(array, operator-, none)
DEFINE(array, operator!, none)
DEFINE(array, operator~, none)
DEFINE(void, eval, none)
#undef DEFINE

dim_t Proxy::dims(unsigned dim) const { return array(*this).dims(dim); }
array Proxy::as(dtype type) const { return array(*this).as(type); }
void Proxy::host(void *ptr) const { array(*this).host(ptr); }
af_array Proxy::get() const { return (impl->lent = array(*this)).get(); }
af_array Proxy::get() { return static_cast<const Proxy *>(this)->get(); }
void Proxy::lock() const { impl->parent.get().lock(); }
void Proxy::unlock() const { impl->parent.get().unlock(); }
bool Proxy::isLocked() const { return impl->parent.get().isLocked(); }

void *Proxy::address() const {
    const array &parent = impl->parent.get();
    const array positions = flat(impl->read(iota(parent.dims(), dim4(1), s64)));
    const long long first = positions.scalar<long long>();
    if (anyTrue<bool>(positions - range(positions.dims(), 0, s64) != first))
        fail(AF_ERR_ARG, "the part is not contiguous; copy it to an array, and take that one's pointer");
    if (first && getBackendId(parent) == AF_BACKEND_OPENCL)
        fail(AF_ERR_NOT_SUPPORTED, "a cl_mem cannot point into a buffer; copy the part to an array first");
    return parent.device<char>() + first * getSizeOf(parent.type());
}

} // namespace af
