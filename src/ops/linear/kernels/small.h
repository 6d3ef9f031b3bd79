// Square matrices up to this order go to one thread each, and not to a library.
#ifndef GA_SMALL_ORDER
#define GA_SMALL_ORDER 8
// A matrix is a suspect, which may be singular, unless it is this many times further from that than rounding
// errors could have taken it. See ops/linear/singular.h.
#define GA_SUSPECT_MARGIN 1024

// Counts from `from` to below n. A GPU keeps an array in registers only if every index is a constant.
#if defined(GA_GPU) && GA_GPU
#define GA_UP_TO_N(i, from) GA_UNROLL for (int i = 0; i < GA_SMALL_ORDER; i++) if (i >= (from) && i < n)
#else
#define GA_UP_TO_N(i, from) for (int i = from; i < n; i++)
#endif
#endif
