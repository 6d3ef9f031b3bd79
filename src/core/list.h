// Arrays that grow. Start from {0}, and free() `at`.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define GA_LIST(...)                                                                                         \
    struct {                                                                                                 \
        __VA_ARGS__ *at;                                                                                     \
        int count, room;                                                                                     \
    }

// Whether the list has room for `more` elements. Lack of memory fails the call, and changes nothing.
#define ga_reserve(list, more)                                                                               \
    ((list).count + (more) <= (list).room ||                                                                 \
     ga_grow(&(list).at, &(list).room, (list).count + (more), sizeof(__typeof__(*(list).at))))
#define ga_push(list, ...) (ga_reserve(list, 1) && ((list).at[(list).count] = (__VA_ARGS__), ++(list).count))
#define ga_last(list) ((list).at[(list).count - 1])
#define ga_bytes_of(list) ((size_t)(list).room * sizeof(__typeof__(*(list).at)))

bool ga_grow(void *elements, int *room, int needed, size_t size);
