/** @file The array class, its proxies and its operators. */
#pragma once

#include <initializer_list>
#include <type_traits>

#include <af/cpp/forms.hpp>
#include <af/device.h>
#include <af/dim4.hpp>
#include <af/exception.h>
#include <af/index.h>
#include <af/seq.h>
#include <af/traits.hpp>
#include <af/util.h>

struct _cl_mem; // OpenCL's cl_mem is a pointer to it

namespace af {
namespace detail {
template <typename T> constexpr dtype typeOf() { return static_cast<dtype>(dtype_traits<T>::af_type); }
template <typename T> using IfFundamental = typename std::enable_if<std::is_fundamental<T>::value>::type;
AFAPI af_array create(const dim4 &dims, const void *data, dtype type, source src);
AFAPI af_array createFromList(const dim4 &dims, const void *data, size_t count, dtype type);
AFAPI void evalAll(std::initializer_list<af_array> handles);
/** These two throw unless the array has that type. */
AFAPI void *copyToHost(const array &in, dtype type);
AFAPI void copyFirst(void *out, const array &in, dtype type);
template <typename T> T *devicePointer(void *address) { return static_cast<T *>(address); }
template <> inline _cl_mem **devicePointer<_cl_mem *>(void *address) {
    return new _cl_mem *(static_cast<_cl_mem *>(address));
}
} // namespace detail

#define AFX_DECLARE_QUERY(Type, name, function) Type name() const;
#define AFX_DECLARE_ASSIGNMENT(Type, Class, op) Class &operator op(const Type &value);

/** The ways to select a part. A range includes both ends, and one key alone counts through the whole array.
 */
#define AFX_DECLARE_PARTS(qualifier)                                                                         \
    qualifier array_proxy operator()(const index &s0) qualifier;                                             \
    qualifier array_proxy operator()(const index &s0, const index &s1, const index &s2 = span,               \
                                     const index &s3 = span) qualifier;                                      \
    qualifier array_proxy row(int index) qualifier;                                                          \
    qualifier array_proxy col(int index) qualifier;                                                          \
    qualifier array_proxy slice(int index) qualifier;                                                        \
    qualifier array_proxy rows(int first, int last) qualifier;                                               \
    qualifier array_proxy cols(int first, int last) qualifier;                                               \
    qualifier array_proxy slices(int first, int last) qualifier;

/** Elements of one type, in any shape. A copy is cheap, and a write to it leaves the original. */
class AFAPI array {
    af_array arr;

  public:
    /**
     * A part of an array, to read or to assign to. It reads the array's values as they are at each use. If it
     * outlives the array, it keeps the last of them.
     */
    class AFAPI array_proxy {
        struct array_proxy_impl;
        array_proxy_impl *impl;
        friend class array;
        array_proxy(const array &parent, detail::Selection &&selection);
        array_proxy(const array_proxy &outer, detail::Selection &&selection);

      public:
        /** Copies four keys. With `linear`, the first counts through the whole array. */
        array_proxy(array &parent, af_index_t *keys, bool linear = false);
        array_proxy(const array_proxy &other);
        array_proxy(array_proxy &&other) noexcept;
        ~array_proxy();

        operator array() const;
        operator array();

        /** Assignments write values into the array, which keeps its type. */
        array_proxy &operator=(array_proxy &&other); // NOLINT(performance-noexcept-move-constructor)
#define AFX_DECLARE(op, function)                                                                            \
    AFX_DECLARE_ASSIGNMENT(array_proxy, array_proxy, op)                                                     \
    AFX_DECLARE_ASSIGNMENT(array, array_proxy, op)                                                           \
    AFX_SCALAR_TYPES(AFX_DECLARE_ASSIGNMENT, array_proxy, op)
        AFX_DECLARE(=, none)
        AFX_COMPOUND_OPERATORS(AFX_DECLARE)
#undef AFX_DECLARE

        AFX_DECLARE_PARTS()
        AFX_DECLARE_PARTS(const)

        /** As the array's methods, on the part's values. */
        AFX_QUERIES(AFX_DECLARE_QUERY)
        bool isreal() const { return !iscomplex(); }
        dim4 dims() const;
        dim_t dims(unsigned dim) const;
        size_t bytes() const;
        array copy() const;
        array as(dtype type) const;
        array T() const;
        array H() const;
        array operator-() const;
        array operator!() const;
        array operator~() const;
        void eval() const;
        void host(void *ptr) const;
        template <typename T> T *host() const { return array(*this).host<T>(); }
        template <typename T> T scalar() const { return array(*this).scalar<T>(); }

        /** Lends a handle to the part's values, until the proxy ends or lends another. */
        af_array get();
        af_array get() const;

        /** The part's place in the array's memory, which it locks. It throws unless the part is contiguous.
         */
        template <typename T> T *device() const { return detail::devicePointer<T>(address()); }
        /** These apply to the whole array. */
        void lock() const;
        void unlock() const;
        bool isLocked() const;

      private:
        void *address() const;
    };

    /** An empty f32 array. */
    array();
    /** Takes over the handle. */
    explicit array(af_array handle);
    array(const array &in);
    array(array &&other) noexcept;
    ~array();

    /** The values are undefined. */
    explicit array(const dim4 &dims, dtype ty = f32);
    explicit array(dim_t dim0, dtype ty = f32);
    explicit array(dim_t dim0, dim_t dim1, dtype ty = f32);
    explicit array(dim_t dim0, dim_t dim1, dim_t dim2, dtype ty = f32);
    explicit array(dim_t dim0, dim_t dim1, dim_t dim2, dim_t dim3, dtype ty = f32);

    /** Copies host memory, or takes over device memory. */
    template <typename T>
    explicit array(const dim4 &dims, const T *pointer, source src = afHost)
        : arr(detail::create(dims, pointer, detail::typeOf<T>(), src)) {}
    template <typename T>
    explicit array(dim_t dim0, const T *pointer, source src = afHost) : array(dim4(dim0), pointer, src) {}
    template <typename T>
    explicit array(dim_t dim0, dim_t dim1, const T *pointer, source src = afHost)
        : array(dim4(dim0, dim1), pointer, src) {}
    template <typename T>
    explicit array(dim_t dim0, dim_t dim1, dim_t dim2, const T *pointer, source src = afHost)
        : array(dim4(dim0, dim1, dim2), pointer, src) {}
    template <typename T>
    explicit array(dim_t dim0, dim_t dim1, dim_t dim2, dim_t dim3, const T *pointer, source src = afHost)
        : array(dim4(dim0, dim1, dim2, dim3), pointer, src) {}

    /** From a list, whose type it keeps. It throws if the list is too short for the shape. */
    template <typename T, typename = detail::IfFundamental<T>>
    array(const dim4 &dims, std::initializer_list<T> list)
        : arr(detail::createFromList(dims, list.begin(), list.size(), detail::typeOf<T>())) {}
    template <typename T, typename = detail::IfFundamental<T>>
    array(std::initializer_list<T> list) : array(dim4(static_cast<dim_t>(list.size())), list) {}

    /** The same elements in another shape. */
    array(const array &input, const dim4 &dims);
    array(const array &input, dim_t dim0, dim_t dim1 = 1, dim_t dim2 = 1, dim_t dim3 = 1);

    /** Assigning a number fills the array, which keeps its shape and type. */
    array &operator=(array &&other) noexcept;
#define AFX_DECLARE(op, function)                                                                            \
    AFX_DECLARE_ASSIGNMENT(array, array, op)                                                                 \
    AFX_SCALAR_TYPES(AFX_DECLARE_ASSIGNMENT, array, op)
    AFX_DECLARE(=, none)
    AFX_COMPOUND_OPERATORS(AFX_DECLARE)
#undef AFX_DECLARE

    AFX_DECLARE_PARTS()
    AFX_DECLARE_PARTS(const)

    /** Lends the handle. */
    af_array get();
    af_array get() const;
    /** Releases the handle, and takes over another. */
    void set(af_array handle);

    AFX_QUERIES(AFX_DECLARE_QUERY)
    bool isreal() const { return !iscomplex(); }
    dim4 dims() const;
    dim_t dims(unsigned dim) const;
    size_t bytes() const;
    int nonzeros() const;

    /** A copy that shares no memory. */
    array copy() const;
    /** The values in another type. */
    const array as(dtype type) const;
    /** The transpose, and the conjugate transpose. */
    array T() const;
    array H() const;
    array operator-() const;
    array operator!() const;
    array operator~() const;

    /** Starts computing the values. Reading them does this by itself. */
    void eval() const;
    /** Copies the elements to host memory. */
    void host(void *ptr) const;
    /** A copy of the elements, to free with freeHost(). T must be the elements' type, and is char for b8. */
    template <typename T> T *host() const {
        return static_cast<T *>(detail::copyToHost(*this, detail::typeOf<T>()));
    }
    /** The first element. T is as for host(). */
    template <typename T> T scalar() const {
        T value = T();
        detail::copyFirst(&value, *this, detail::typeOf<T>());
        return value;
    }
    /** Overwrites the leading bytes. T is not checked. */
    template <typename T> void write(const T *ptr, size_t bytes, source src = afHost) {
        detail::check(af_write_array(arr, ptr, bytes, src));
    }

    /**
     * The array's memory on its device, which stays locked until unlock(). T is not checked. On OpenCL the
     * pointer is a cl_mem, but device<cl_mem>() gives a new pointer to that, for you to delete.
     */
    template <typename T> T *device() const {
        return detail::devicePointer<T>(detail::ask(af_get_device_ptr, arr));
    }
    void lock() const;
    void unlock() const;
    bool isLocked() const;
};

#undef AFX_DECLARE_QUERY
#undef AFX_DECLARE_ASSIGNMENT
#undef AFX_DECLARE_PARTS

// The operators work by element. They are not templates, so that proxies and seqs convert to their operands.
#define AFX_DECLARE_MIXED(Type, op)                                                                          \
    AFAPI array operator op(const array &lhs, const Type &rhs);                                              \
    AFAPI array operator op(const Type &lhs, const array &rhs);
#define AFX_DECLARE(op, function)                                                                            \
    AFAPI array operator op(const array &lhs, const array &rhs);                                             \
    AFX_SCALAR_TYPES(AFX_DECLARE_MIXED, op)
AFX_BINARY_OPERATORS(AFX_DECLARE)
#undef AFX_DECLARE
#undef AFX_DECLARE_MIXED

/** Evaluates arrays of any shapes and types together, so that work which they share is done once. */
AFAPI void eval(int num, array **arrays);
template <typename... More> void eval(const array &first, const array &second, const More &...more) {
    detail::evalAll({first.get(), second.get(), static_cast<const array &>(more).get()...});
}

/** Evaluates one array, and returns it. */
inline array &eval(array &a) {
    a.eval();
    return a;
}
inline const array &eval(const array &a) {
    a.eval();
    return a;
}

/** As af_set_manual_eval_flag(). */
AFAPI void setManualEvalFlag(bool flag);

/** As af_get_manual_eval_flag(). */
AFAPI bool getManualEvalFlag();

} // namespace af
