// What the two scan kernels share. They are the passes of core/primitives.h, with COMBINE the operation,
// ITEMS the elements that a thread takes, and HEADS whether there are any. An array that is not needed is
// null. EXPONENTS is set for a product of floats, and OF_TOTALS if it scans its own totals.

#include "kernels/warp.h"

enum { EXCLUSIVE, INCLUSIVE, TOTALS };

// A running result, or a total. An element is one too unless it lacks an exponent.
#if EXPONENTS
typedef OP(found) Total;
#define TOTAL_OF_NUMBER(number) OP(find)(number, 0)
#else
typedef T Total;
#define TOTAL_OF_NUMBER(number) (number)
#endif
#if EXPONENTS && !OF_TOTALS
typedef T Element;
#define AS_TOTAL TOTAL_OF_NUMBER
#define AS_ELEMENT OP(rounded_product)
#else
typedef Total Element;
#define AS_TOTAL(element) (element)
#define AS_ELEMENT(total) (total)
#endif

// Where a pass of totals writes them.
#define TOTALS_OUT ((GA_GLOBAL Total *)GA_FIRST(out))

// clang-format off
#define SCAN_PARAMETERS \
    GA_BUFFER(Element, out), GA_BUFFER(ga_b8, out_heads), GA_BUFFER(ga_u64, board), \
    GA_BUFFER(const Element, in), GA_BUFFER(const ga_b8, heads), GA_BUFFER(const Total, carries), \
    ga_s64 width, ga_s64 length, ga_s64 count, ga_s64 period, ga_s64 output, \
    ga_s64 identity_low, ga_s64 identity_high
// clang-format on

GA_FN Total from_words(ga_s64 low, ga_s64 high) {
    union {
        ga_s64 words[2];
        T value;
    } both;
    both.words[0] = low;
    both.words[1] = high;
    return TOTAL_OF_NUMBER(both.value);
}

// What came before the chunk is kept apart in `carry`, so that small elements are not lost against it. A
// product loses none, and takes it in at the start.
GA_FN Total start_from(Total carry, Total running) { return EXPONENTS ? COMBINE(carry, running) : running; }

// Takes in one element and gives its result.
GA_FN Element advance(Total *carry, Total *running, Element element, bool head, bool inclusive,
                      Total identity) {
    if (head) *carry = *running = identity;
    Total before = *running;
    *running = COMBINE(before, AS_TOTAL(element));
    Total result = inclusive ? *running : before;
    return AS_ELEMENT(EXPONENTS ? result : COMBINE(*carry, result));
}
