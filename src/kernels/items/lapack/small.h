// Square matrices up to this order go to one thread each, and not to a library.
#ifndef GA_SMALL_ORDER
#define GA_SMALL_ORDER 8

// Counts from `from` to below n. A GPU keeps an array in registers only if every index is a constant.
#if defined(GA_GPU) && GA_GPU
#define GA_UP_TO_N(i, from) GA_UNROLL for (int i = 0; i < GA_SMALL_ORDER; i++) if (i >= (from) && i < n)
#else
#define GA_UP_TO_N(i, from) for (int i = from; i < n; i++)
#endif
#endif
