// out[places[i]] = values[i], for the places inside out. Of several values for one place, any may stay.
#ifndef GA_PUT
#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)
#define GA_PUT(to, from) (*(to) = *(from))
#else
// To C, two plain stores in one place are a race even if either will do. An atomic of 16 bytes is a call.
#define GA_PUT(to, from)                                                                                     \
    _Generic(*(to), ga_u128 : *(to) = *(from), default : __atomic_store(to, (T *)(from), __ATOMIC_RELAXED))
#endif
#endif

GA_FN void OP(scatter)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL const T *values, GA_GLOBAL const ga_s64 *places,
                       ga_s64 length) {
    ga_s64 place = places[i];
    if (place >= 0 && place < length) GA_PUT(out + place, values + i);
}
