// Random bits for an item that cannot tell how many it will need. Each has a stream of its own, from one
// seed.
#ifndef GA_STREAM
#define GA_STREAM

#include "kernels/split_mix.h"

typedef struct {
    ga_u64 key, used;
} ga_stream;

GA_FN ga_stream ga_stream_of(ga_u64 seed, ga_s64 item) {
    ga_stream stream = {ga_split_mix(seed, (ga_u64)item), 0};
    return stream;
}

GA_FN ga_u64 ga_next_bits(ga_stream *stream) { return ga_split_mix(stream->key, stream->used++); }

#endif
