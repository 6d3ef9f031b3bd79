/** @file Ranges of numbers. */
#pragma once

#include <type_traits>

#include <af/defines.h>

namespace af {

/** Evenly spaced numbers, with both bounds. As a key, a negative bound counts from the end. */
class AFAPI seq {
    // With a plain double, seq * 2 would be ambiguous with array * int.
    template <typename T>
    using IfNumber =
        typename std::enable_if<std::is_arithmetic<T>::value || std::is_enum<T>::value, seq>::type;

  public:
    af_seq s;
    size_t size; /**< How many numbers, with the bounds taken as they stand. */
    bool m_gfor; /**< Whether it is the variable of a gfor loop. */

    /** 0 to length - 1. A negative length is the last bound, so seq(end) selects everything. */
    seq(double length = 0);
    /** Throws if the step cannot lead from `begin` to `end`. */
    seq(double begin, double end, double step = 1);
    seq(seq other, bool is_gfor);
    seq(const af_seq &bounds);
    seq(const seq &) = default;
    ~seq(); // NOLINT(performance-trivially-destructible): that would change how a seq is passed
    seq &operator=(const seq &) = default;
    seq &operator=(const af_seq &bounds);

    /** Arithmetic applies to each number. It throws for span, which has none. */
    seq operator-() const { return mapped(-1, 0); }
    template <typename T> IfNumber<T> operator+(T x) const { return mapped(1, x); }
    template <typename T> IfNumber<T> operator-(T x) const { return mapped(1, -static_cast<double>(x)); }
    template <typename T> IfNumber<T> operator*(T x) const { return mapped(x, 0); }
    template <typename T> friend IfNumber<T> operator+(T x, const seq &y) { return y + x; }
    template <typename T> friend IfNumber<T> operator-(T x, const seq &y) { return y.mapped(-1, x); }
    template <typename T> friend IfNumber<T> operator*(T x, const seq &y) { return y * x; }

    /** The numbers as an f32 column, or along dimension 3 for the variable of a gfor loop. */
    operator array() const;

  private:
    seq mapped(double factor, double offset) const;
};

/** The last position, which is -1. So end - 1 is the one before it, but end / 2 is 0. */
extern AFAPI int end;

/** A whole dimension. */
extern AFAPI seq span;

} // namespace af
