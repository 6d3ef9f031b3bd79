#include "io/numbers.h"

#include <endian.h>
#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

// The quick way multiplies the digits by a power of ten, as 64-bit integers. The product is a few units off
// in its last place, of which a double drops 11, so the rounding is certain unless that is near a tie.
enum {
    MOST_DIGITS = 19, // that fit 64 bits
    MOST_POWER = 280, // keeps them clear of overflow and of subnormal numbers
    DROPPED_BITS = 64 - DBL_MANT_DIG,
    MOST_ERROR = 4, // a unit from the power and one from cutting the product, which may then be doubled
};

// significand * 2^exponent, with the top bit set.
typedef struct {
    uint64_t significand;
    int exponent;
} binary;

static binary powers_of_ten[2 * MOST_POWER + 1];
static atomic_bool has_powers;

// glibc gives its one static object for "C", so this neither allocates nor fails.
static locale_t plain_locale(void) { return newlocale(LC_ALL_MASK, "C", NULL); }

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold 64-bit integers");
static void compute_powers(void) {
    for (int power = -MOST_POWER; power <= MOST_POWER; power++) {
        char text[sizeof "1e-2147483648"];
        snprintf(text, sizeof text, "1e%d", power);
        int exponent;
        long double fraction = frexpl(strtold_l(text, NULL, plain_locale()), &exponent);
        powers_of_ten[MOST_POWER + power] = (binary){(uint64_t)ldexpl(fraction, 64), exponent - 64};
    }
    has_powers = true;
}

// digits * 10^power, for digits above 0. False if it is too close to call.
static bool round_product(uint64_t digits, int power, double *value) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!has_powers) pthread_once(&once, compute_powers);
    binary ten = powers_of_ten[MOST_POWER + power];
    int zeros = __builtin_clzll(digits);
    uint64_t product = (uint64_t)((unsigned __int128)(digits << zeros) * ten.significand >> 64);
    int short_by = !(product >> 63);
    product <<= short_by;

    uint64_t tie = 1 << (DROPPED_BITS - 1), dropped = product & (2 * tie - 1);
    if (dropped - (tie - MOST_ERROR) <= 2 * MOST_ERROR) return false;
    // The significand's top bit, and any carry from rounding it, add to the exponent's field.
    uint64_t field = (uint64_t)(ten.exponent + 64 - zeros - short_by + 63 + DBL_MAX_EXP - 2);
    uint64_t bits = (field << (DBL_MANT_DIG - 1)) + (product >> DROPPED_BITS) + (dropped > tie);
    memcpy(value, &bits, sizeof bits);
    return true;
}

static bool is_digit(char c) { return (unsigned)(c - '0') < 10; }

static const char *scan_digits(const char *at, uint64_t *digits) {
    for (; is_digit(*at); at++) *digits = 10 * *digits + (uint64_t)(*at - '0');
    return at;
}

// Takes the digits that start eight bytes, or none unless `wanted`, and returns how many. It does not branch,
// as their number cannot be foreseen: neighbours are joined into pairs, fours and then all eight.
static inline int take_digits(const char *at, bool wanted, uint64_t *digits) {
    static const uint64_t scales[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    const uint64_t each = 0x0101010101010101;
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word = le64toh(word) ^ '0' * each;
    uint64_t over_nine = ((word | (word + 6 * each)) & 0xf0 * each) >> 4 | !wanted;
    int count = (__builtin_ctzll(over_nine | (uint64_t)1 << 63) + 1) / 8, half_shift = 4 * (8 - count);
    word = word << half_shift << half_shift;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    *digits = *digits * scales[count] + (uint32_t)(word * 10000 + (word >> 32));
    return count;
}

// A file's fractions tend to be all short, or all around the 16 digits of a double.
static const char *scan_fraction(const char *at, uint64_t *digits) {
    int count = take_digits(at, true, digits);
    if (count < 8) return at + count;
    count += take_digits(at + 8, true, digits);
    count += take_digits(at + 16, count == 16, digits);
    return scan_digits(at + count, digits);
}

static bool are_too_many(const char *first, const char *end, char mark) {
    while (first < end && (*first == '0' || *first == mark)) first++;
    return end - first - (memchr(first, mark, (size_t)(end - first)) != NULL) > MOST_DIGITS;
}

const char *ga_scan_decimal(const char *text, char mark, double *value) {
    enum { LONGEST_EXPONENT = 4 };
    bool negative = *text == '-';
    const char *first = text + (negative | (*text == '+'));
    uint64_t digits = 0;
    const char *at = scan_digits(first, &digits);
    dim_t power = 0, count = at - first;
    if (*at == mark && is_digit(at[1])) {
        const char *fraction = at + 1;
        at = scan_fraction(fraction, &digits);
        power = fraction - at;
        count -= power;
    }
    if (!count || (count > MOST_DIGITS && are_too_many(first, at, mark))) return NULL;
    if ((*at | 0x20) == 'e') {
        uint64_t exponent = 0;
        const char *sign = at + 1, *start = sign + ((*sign == '-') | (*sign == '+'));
        at = scan_digits(start, &exponent);
        if (at == start || at - start > LONGEST_EXPONENT) return NULL;
        power += *sign == '-' ? -(dim_t)exponent : (dim_t)exponent;
    }
    if (!digits || (!power && digits >> DBL_MANT_DIG == 0))
        *value = (double)(int64_t)digits;
    else if (llabs(power) > MOST_POWER || !round_product(digits, (int)power, value))
        return NULL;
    *value = copysign(*value, 0.5 - negative);
    return at;
}

bool ga_type_holds(af_dtype type, long double value) {
    if (type == b8) return value == 0 || value == 1;
    if (ga_is_floating(type)) {
        double parts[2];
        ga_value_parts(type, ga_value_from(type, (double)value, 0), parts);
        return !isinf(parts[0]) || isinf(value);
    }
    long double half = (long double)((uint64_t)1 << (8 * ga_types[type].size - 1));
    if (ga_types[type].family == GA_SIGNED) return value >= -half && value < half && value == (int64_t)value;
    return value >= 0 && value < 2 * half && value == (uint64_t)value;
}

// Going through long double would round a float twice.
static long double convert(const char *text, char **end, af_dtype type) {
    return ga_is_floating(type) ? strtod_l(text, end, plain_locale()) : strtold_l(text, end, plain_locale());
}

ga_parsed ga_parse_number(char *text, af_dtype type, long double *value) {
    char *end;
    errno = 0;
    *value = convert(text, &end, type);
    if (end != text && (*end == 'D' || *end == 'd')) {
        char letter = *end, *at = end;
        *at = 'e';
        *value = convert(text, &end, type);
        *at = letter;
    }
    if (*end || end == text) return GA_NOT_NUMBER;
    return (errno == ERANGE && isinf(*value)) || !ga_type_holds(type, *value) ? GA_NOT_HELD : GA_IS_NUMBER;
}

void ga_keep_number(ga_text *list, af_dtype type, long double real, long double imag) {
    ga_value value = type == s64   ? (ga_value){.s64 = (int64_t)real}
                     : type == u64 ? (ga_value){.u64 = (uint64_t)real}
                                   : ga_value_from(type, (double)real, (double)imag);
    ga_keep_bytes(list, &value, ga_host_size(type));
}

void ga_print_element(ga_text *text, af_dtype type, const void *element) {
    ga_value value = ga_value_load(type, element);
    double parts[2];
    ga_value_parts(type, value, parts);
    // The greater also spells out any 32-bit integer.
    int digits = ga_types[type].part == f32 || ga_is_half(type) ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    if (type == s64)
        ga_printf(text, "%lld", (long long)value.s64);
    else if (type == u64)
        ga_printf(text, "%llu", (unsigned long long)value.u64);
    else if (ga_is_complex(type))
        ga_printf(text, "%.*g %.*g", digits, parts[0], digits, parts[1]);
    else
        ga_printf(text, "%.*g", digits, type == b8 ? parts[0] != 0 : parts[0]);
}
