// What each function should give, and how far an uncertain operand can move it.
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "program/program.h"

namespace {

__extension__ using Wide = __int128;
using F = Function;
constexpr Real unknown = INFINITY;

struct Range {
    Real epsilon, least, most;
};

Range range_of(af_dtype type) {
    if (type == f16) return {0x1p-10L, 0x1p-14L, 65504};
    if (type == f32 || type == c32) return {0x1p-23L, 0x1p-126L, 0x1p127L};
    return {0x1p-52L, 0x1p-1022L, 0x1p1023L};
}

bool finite(Value x) { return std::isfinite(x.real()) && std::isfinite(x.imag()); }
Real size(Value x) { return std::abs(x.real()) + std::abs(x.imag()); }
Wide wide(Value x) { return Wide(x.real()); }
Value wrapped(Wide x) { return Real(uint64_t(x)); }
// Doubles round as f64 does, and are so much wider than f32 that rounding twice does no harm.
double re(Value x) { return double(x.real()); }
double im(Value x) { return double(x.imag()); }

Value add(af_dtype type, Value a, Value b) {
    return is_floating(type) ? Value(re(a) + re(b), im(a) + im(b)) : wrapped(wide(a) + wide(b));
}
Value sub(af_dtype type, Value a, Value b) {
    return is_floating(type) ? Value(re(a) - re(b), im(a) - im(b)) : wrapped(wide(a) - wide(b));
}
Value mul(af_dtype type, Value a, Value b) {
    if (is_complex(type)) return a * b;
    return is_floating(type) ? Value(re(a) * re(b)) : Value(Real(uint64_t(wide(a)) * uint64_t(wide(b))));
}
Value divide(af_dtype type, Value a, Value b) {
    return is_floating(type) ? Value(re(a) / re(b)) : wrapped(wide(b) ? wide(a) / wide(b) : 0);
}

Value power(af_dtype /*type*/, Value a, Value b) { return std::pow(a.real(), b.real()); }

#define OF(expression)                                                                                       \
    [](af_dtype, [[maybe_unused]] Value a, [[maybe_unused]] Value b) -> Value { return expression; }

// The centre, and the corners of the box around it.
std::vector<Value> corners(af_dtype type, Ball x) {
    if (x.radius == 0) return {x.value};
    Real r = x.radius, i = is_complex(type) ? r : 0;
    return {x.value, x.value + Value(r, i), x.value + Value(r, -i), x.value - Value(r, i),
            x.value - Value(r, -i)};
}

void cover(Ball &x, Value other) {
    Value off = other - x.value;
    x.radius = finite(off) ? std::max({x.radius, std::abs(off.real()), std::abs(off.imag())}) : unknown;
}

bool may_be_zero(Ball x) { return x.radius > 0 && size(x.value) <= 2 * x.radius; }

Value convert(af_dtype from, af_dtype to, Value x) {
    if (!is_floating(from) || is_floating(to) || to == b8) return round_to(to, x);
    if (std::isnan(x.real())) return 0;
    Real span = std::ldexp(1.0L, 8 * int(size_of(to))), least = is_signed(to) ? -span / 2 : 0;
    return round_to(to, std::clamp(std::trunc(x.real()), least, least + span - 1));
}

Ball float_sum(af_dtype type, const std::vector<Ball> &line) {
    Ball sum;
    Real bulk = 0;
    for (const Ball &x : line) {
        sum.value += x.value;
        sum.radius += x.radius;
        bulk += size(x.value) + x.radius;
    }
    // Sums go in blocks or pairs, so no element meets more than some hundred roundings.
    Range range = range_of(type);
    Real roundings = Real(std::min<size_t>(line.size(), 128) + 1);
    sum.radius += roundings * range.epsilon * (bulk + range.least * Real(line.size()));
    if (!(bulk < range.most)) sum.radius = unknown;
    return sum;
}

Ball float_product(af_dtype type, const std::vector<Ball> &line) {
    Range range = range_of(type);
    Real product = 1, large = 1, small = 1;
    for (const Ball &x : line) {
        if (x.radius > 0 || !finite(x.value)) return {0, unknown};
        product *= x.value.real();
        (size(x.value) > 1 ? large : small) *= x.value == Value(0) ? 1 : size(x.value);
    }
    // In some order of the factors, a partial product may leave the type's range.
    if (!(large < range.most && small > range.least)) return {0, unknown};
    return {product, Real(line.size() + 1) * range.epsilon * std::abs(product)};
}

std::array<Ball, 2> extreme(bool least, af_dtype type, const std::vector<Ball> &line) {
    Ball best{least ? unknown : -unknown}, place{0, unknown};
    std::array<bool, 2> zeros{};
    for (size_t i = 0; i < line.size(); i++) {
        Real x = line[i].value.real();
        best.radius = std::max(best.radius, line[i].radius);
        if (x == 0) zeros.at(std::signbit(x)) = true;
        if (least ? x <= best.value.real() : x > best.value.real() || (x == -unknown && place.radius > 0)) {
            best.value = x;
            place = {Real(i)};
        }
    }
    if (place.radius > 0) best.value = NAN;
    if (best.radius > 0) place.radius = unknown;
    // Either zero may win.
    if (best.value == Value(0) && zeros[0] && zeros[1]) best.radius += range_of(type).least;
    return {best, place};
}

} // namespace

const std::vector<Function> &functions() {
    static const std::vector<Function> table = {
        {"add", nullptr, af_add, F::any, F::same, F::always, 0, add},
        {"sub", nullptr, af_sub, F::any, F::same, F::always, 0, sub},
        {"mul", nullptr, af_mul, F::any, F::same, F::always, 0, mul},
        {"div", nullptr, af_div, F::ordered, F::same, F::away_from_zero, 0, divide},
        {"minof", nullptr, af_minof, F::ordered, F::same, F::always, 0, OF(std::fmin(a.real(), b.real()))},
        {"maxof", nullptr, af_maxof, F::ordered, F::same, F::always, 0, OF(std::fmax(a.real(), b.real()))},
        {"hypot", nullptr, af_hypot, F::real, F::same, F::away_from_zero, 4, OF(std::hypot(re(a), re(b)))},
        {"bitxor", nullptr, af_bitxor, F::integer, F::same, F::never, 0, OF(wrapped(wide(a) ^ wide(b)))},
        {"lt", nullptr, af_lt, F::ordered, F::truth, F::always, 0, OF(a.real() < b.real())},
        {"ge", nullptr, af_ge, F::ordered, F::truth, F::always, 0, OF(a.real() >= b.real())},
        {"eq", nullptr, af_eq, F::any, F::truth, F::never, 0, OF(a == b)},
        {"or", nullptr, af_or, F::ordered, F::truth, F::away_from_zero, 0, OF(re(a) != 0 || re(b) != 0)},
        {"not", af_not, nullptr, F::any, F::truth, F::away_from_zero, 0, OF(a == Value(0))},
        {"bitnot", af_bitnot, nullptr, F::integer, F::same, F::never, 0, OF(wrapped(~wide(a)))},
        {"abs", af_abs, nullptr, F::real, F::same, F::always, 0, OF(std::abs(re(a)))},
        {"floor", af_floor, nullptr, F::real, F::same, F::away_from_zero, 0, OF(std::floor(re(a)))},
        {"sqrt", af_sqrt, nullptr, F::real, F::same, F::away_from_zero, 0, OF(std::sqrt(re(a)))},
        {"exp", af_exp, nullptr, F::real, F::same, F::always, 4, OF(std::exp(a.real()))},
        {"tanh", af_tanh, nullptr, F::real, F::same, F::always, 6, OF(std::tanh(a.real()))},
        {"conjg", af_conjg, nullptr, F::complex, F::same, F::always, 0, OF(std::conj(a))},
        {"real", af_real, nullptr, F::complex, F::part, F::always, 0, OF(a.real())},
        {"imag", af_imag, nullptr, F::complex, F::part, F::always, 0, OF(a.imag())},
        // The generator gives this one the exponents that the planner rewrites.
        {"pow", nullptr, af_pow, F::real, F::same, F::away_from_zero, 16, power},
    };
    return table;
}

const Function &function_named(const std::string &name) {
    return *std::find_if(functions().begin(), functions().end(), [&](const F &f) { return f.name == name; });
}

bool Function::accepts(af_dtype type) const {
    // The references for arithmetic are those of integers, and ~1 is not 0.
    if (type == b8 && gives == same) return false;
    if (takes == complex || is_complex(type)) return is_complex(type) && (takes == complex || takes == any);
    return takes != (is_floating(type) ? integer : real);
}

af_dtype Function::result(af_dtype type) const {
    return gives == truth ? b8 : gives == same ? type : type == c32 ? f32 : f64;
}

Ball Function::apply(af_dtype type, Ball a, Ball b) const {
    af_dtype to = result(type);
    Ball x{round_to(to, of(type, a.value, b.value))};
    if (a.radius > 0 || b.radius > 0) {
        if (monotone == never || !is_floating(type) || std::isinf(a.radius + b.radius) ||
            (monotone == away_from_zero && (may_be_zero(a) || may_be_zero(b))))
            return {x.value, unknown};
        for (Value p : corners(type, a))
            for (Value q : corners(type, b)) cover(x, round_to(to, of(type, p, q)));
        // A zero may have either sign.
        if (is_floating(to)) x.radius += range_of(to).least;
    }
    bool product = is_complex(type) && of == mul;
    if (epsilons == 0 && !product) return x;
    Range range = range_of(type);
    Real scale = product ? (size(a.value) + a.radius) * (size(b.value) + b.radius) : size(x.value) + x.radius;
    if (!product && !finite(x.value)) return x;
    if (!(scale < range.most)) return {x.value, unknown};
    x.radius += (product ? 4 : epsilons) * range.epsilon * (scale + range.least);
    return x;
}

Ball Function::apply(af_dtype first, Ball a, af_dtype second, Ball b) const {
    af_dtype type = promote(first, second);
    if (gives == truth) return apply(type, a, b);
    if (type == f16 && first != second)
        return cast(f32, f16, apply(f32, cast(first, f32, a), cast(second, f32, b)));
    if ((binary == af_minof || binary == af_maxof) && !is_floating(type) && !is_signed(type))
        for (Ball *x : {&a, &b}) x->value = std::max(x->value.real(), 0.0L);
    return apply(type, cast(first, type, a), cast(second, type, b));
}

af_dtype promote(af_dtype a, af_dtype b) {
    static const Types order = {b8, s8, u8, s16, u16, s32, u32, s64, u64, f16, f32, f64, c32, c64};
    if ((a == c32 && b == f64) || (a == f64 && b == c32)) return c64;
    return *std::max(std::find(order.begin(), order.end(), a), std::find(order.begin(), order.end(), b));
}

Ball cast(af_dtype from, af_dtype to, Ball x) {
    if (from == to) return x;
    Ball y{convert(from, to, x.value)};
    if (x.radius == 0) return y;
    if (std::isinf(x.radius) || (to == b8 && may_be_zero(x))) return {y.value, unknown};
    for (Value corner : corners(from, x)) cover(y, convert(from, to, corner));
    // Integers wrap, so equal ends say nothing of what lies between distant ones.
    if (!is_floating(to)) return {y.value, y.radius > 0 || x.radius >= 1 ? unknown : 0};
    return {y.value, y.radius + range_of(to).least};
}

std::array<Ball, 2> reduce(Reduction kind, af_dtype type, const std::vector<Ball> &line) {
    using R = Reduction;
    if (kind == R::min || kind == R::imin || kind == R::max || kind == R::imax)
        return extreme(kind == R::min || kind == R::imin, type, line);
    if (is_floating(type)) return {kind == R::sum ? float_sum(type, line) : float_product(type, line)};
    bool multiplies = kind == R::product || kind == R::all_true, tests = kind != R::sum && kind != R::product;
    Ball total{Real(multiplies)};
    for (const Ball &x : line) {
        total.value = (multiplies ? mul : add)(u64, total.value, tests ? Real(x.value != Value(0)) : x.value);
        if (tests ? may_be_zero(x) : x.radius > 0) total.radius = unknown;
    }
    return {total};
}
