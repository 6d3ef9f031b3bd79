#include "io/saved_index.h"

#include <stdlib.h>

#include "core/clock.h"
#include "core/hash.h"
#include "core/list.h"
#include "core/spin.h"

enum {
    LEAST_ARRAYS = 32, // fewer take about as long to pass as the file does to open
    MOST_FILES = 256,  // after which the oldest index goes
    // Linux's clock for files ticks at least every 10 ms. Where they keep no fractions, FAT's has the longest
    // tick.
    SETTLING_MS = 30,
    COARSE_SETTLING_MS = 2000 + SETTLING_MS,
    NANOSECONDS_IN_MS = 1000000,
};

struct ga_saved_index {
    ga_object object; // its lock guards the two tables
    struct stat status;
    int count;
    int64_t settles;
    atomic_bool appended;
    GA_LIST(ga_saved_place) places;
    int *by_hash; // the number, from 1, of the first array with each hash; at most half full
    size_t slots;
};

static ga_saved_index *indexes[MOST_FILES];
static int oldest;
static atomic_flag indexes_lock;

static void destroy(ga_object *object) {
    ga_saved_index *index = (ga_saved_index *)object;
    free(index->places.at);
    free(index->by_hash);
    free(index);
}

static bool is_same_time(struct timespec a, struct timespec b) {
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static bool is_of_state(const ga_saved_index *index, const struct stat *status, int count) {
    return index && index->count == count && index->status.st_size == status->st_size &&
           is_same_time(index->status.st_ctim, status->st_ctim) &&
           is_same_time(index->status.st_mtim, status->st_mtim);
}

// That of the file's index, whatever its state, or NULL.
static ga_saved_index **entry_for(const struct stat *status) {
    for (int i = 0; i < MOST_FILES && indexes[i]; i++)
        if (indexes[i]->status.st_dev == status->st_dev && indexes[i]->status.st_ino == status->st_ino)
            return &indexes[i];
    return NULL;
}

static ga_saved_index *index_of(const struct stat *status, int count) {
    ga_saved_index *fresh = count < LEAST_ARRAYS ? NULL : ga_object_new(sizeof *fresh, destroy);
    if (!fresh) return NULL;
    fresh->status = *status;
    fresh->count = count;
    int64_t settling = status->st_ctim.tv_nsec ? SETTLING_MS : COARSE_SETTLING_MS;
    fresh->settles = ga_nanoseconds() + settling * NANOSECONDS_IN_MS;

    ga_lock(&indexes_lock);
    ga_saved_index **entry = entry_for(status);
    bool known = entry && is_of_state(*entry, status, count);
    if (!entry) entry = &indexes[oldest], oldest = (oldest + 1) % MOST_FILES;
    ga_saved_index *earlier = known ? ga_retain(*entry) : *entry;
    if (!known) *entry = ga_retain(fresh);
    ga_unlock(&indexes_lock);
    if (known) return ga_defer(earlier);
    ga_release(earlier);
    return fresh;
}

ga_saved_index *ga_settled_index(const struct stat *status, int count, int64_t opened) {
    ga_saved_index *index = index_of(status, count);
    return index && index->settles <= opened ? index : NULL;
}

// The slot that has this hash, or else the free one for it.
static int *slot_for(const ga_saved_index *index, uint64_t hash) {
    size_t at = hash % index->slots;
    while (index->by_hash[at] && index->places.at[index->by_hash[at] - 1].key_hash != hash)
        at = (at + 1) % index->slots;
    return &index->by_hash[at];
}

static void enter(ga_saved_index *index, ga_saved_place place) {
    int *slot = slot_for(index, place.key_hash);
    if (!*slot) *slot = place.number + 1;
}

static bool make_room(ga_saved_index *index) {
    if (!ga_reserve(index->places, 1)) return false;
    size_t slots = 2 * (size_t)index->places.room;
    if (slots == index->slots) return true;
    int *by_hash = ga_alloc(slots * sizeof *by_hash);
    if (!by_hash) return false;
    free(index->by_hash);
    index->by_hash = by_hash;
    index->slots = slots;
    for (int i = 0; i < index->places.count; i++) enter(index, index->places.at[i]);
    return true;
}

void ga_note_place(ga_saved_index *index, ga_saved_place place) {
    ga_lock(&index->object.lock);
    if (place.number == index->places.count && make_room(index)) {
        index->places.at[index->places.count++] = place;
        enter(index, place);
    }
    ga_unlock(&index->object.lock);
}

bool ga_nearest_place(ga_saved_index *index, const char *key, int64_t number, ga_saved_place *place) {
    uint64_t hash = key ? ga_hash(key, strlen(key)) : 0;
    ga_lock(&index->object.lock);
    int noted = index->places.count;
    if (noted) {
        if (key) number = *slot_for(index, hash) - 1;
        *place = index->places.at[number >= 0 && number < noted ? number : noted - 1];
    }
    ga_unlock(&index->object.lock);
    return noted;
}

void ga_forget_places(ga_saved_index *index) {
    ga_lock(&index->object.lock);
    index->places.count = 0;
    if (index->by_hash) memset(index->by_hash, 0, index->slots * sizeof *index->by_hash);
    ga_unlock(&index->object.lock);
}

bool ga_was_appended(const struct stat *status, int count) {
    const ga_saved_index *index = index_of(status, count);
    return index && index->appended;
}

void ga_note_append(const struct stat *status, int count) {
    ga_saved_index *index = index_of(status, count);
    if (index) index->appended = true;
    ga_recover_from(AF_ERR_NO_MEM);
}
