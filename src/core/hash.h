// A quick hash, for the caches in memory.
#pragma once

#include <stdint.h>
#include <string.h>

static inline uint64_t ga_hash(const void *data, size_t length) {
    const char *bytes = data;
    uint64_t hash = length, word = 0;
    for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = ((hash << 23 | hash >> 41) ^ word) * 0x9e3779b97f4a7c15;
    }
    while (length--) hash = (hash ^ (unsigned char)bytes[length]) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}
