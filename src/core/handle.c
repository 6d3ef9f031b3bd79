#include "core/handle.h"

#include "core/spin.h"

_Static_assert(sizeof(void *) == 8, "a handle holds two 32-bit numbers");

// Threads take free lists in turn, so that they seldom meet. A slot returns to the list that it came from.
enum { BATCH = 32, PAGE = 4096, PAGES = 1 << 16, LISTS = 64 };

typedef struct {
    atomic_flag lock;
    unsigned char list;
    uint32_t generation; // odd while it is live
    uint32_t next;       // a free slot's successor, plus one
    ga_object *object;
    ga_role role;
} slot;

typedef struct {
    _Alignas(128) atomic_flag lock;
    uint32_t first; // plus one
} free_list;

static slot *pages[PAGES];
static atomic_size_t slots;
static atomic_flag growing;
static free_list lists[LISTS];

static slot *slot_at(size_t index) { return &pages[index / PAGE][index % PAGE]; }

static void grow(free_list *list) {
    ga_lock(&growing);
    size_t start = slots;
    bool room = ga_check(start / PAGE < PAGES, AF_ERR_NO_MEM, "%zu handles are live, the limit", start);
    if (room && !pages[start / PAGE]) pages[start / PAGE] = ga_alloc(PAGE * sizeof(slot));
    if (room && pages[start / PAGE]) {
        for (size_t i = start + BATCH; i-- > start; list->first = (uint32_t)i + 1)
            *slot_at(i) = (slot){.list = (unsigned char)(list - lists), .next = list->first};
        slots = start + BATCH;
    }
    ga_unlock(&growing);
}

static void *handle_of(size_t index, uint32_t generation) {
    return (void *)((size_t)generation << 32 | index);
}

static ga_object *hold(ga_object *object) {
    atomic_fetch_add_explicit(&object->handles, 1, memory_order_relaxed);
    return ga_retain(object);
}

static void drop(ga_object *object) {
    atomic_fetch_sub_explicit(&object->handles, 1, memory_order_relaxed);
    ga_release(object);
}

void *ga_handle_new(void *object) {
    static atomic_uint threads;
    static _Thread_local free_list *list;
    if (ga_failed()) return NULL;
    if (!list) list = &lists[threads++ % LISTS];
    ga_lock(&list->lock);
    if (!list->first) grow(list);
    size_t number = list->first;
    if (number) list->first = slot_at(number - 1)->next;
    ga_unlock(&list->lock);
    if (!number) return NULL;

    slot *place = slot_at(number - 1);
    ga_lock(&place->lock);
    place->object = hold(object);
    void *handle = handle_of(number - 1, ++place->generation);
    place->role = (ga_role){.family = handle};
    ga_unlock(&place->lock);
    return handle;
}

// Returns the slot locked, if the handle is live and of that kind. A null `destroy` stands for any.
static slot *open_slot(const void *handle, void (*destroy)(ga_object *)) {
    size_t index = (uint32_t)(size_t)handle;
    if (index >= slots) return NULL;
    slot *place = slot_at(index);
    ga_lock(&place->lock);
    if (place->object && place->generation == (size_t)handle >> 32 &&
        (!destroy || place->object->destroy == destroy))
        return place;
    ga_unlock(&place->lock);
    return NULL;
}

void *ga_handle_get(const void *handle, void (*destroy)(ga_object *)) {
    slot *place = open_slot(handle, destroy);
    if (!place) return NULL;
    ga_object *object = ga_retain(place->object);
    ga_unlock(&place->lock);
    return ga_defer(object);
}

void ga_handle_set(const void *handle, void *object) {
    slot *place = open_slot(handle, ((ga_object *)object)->destroy);
    if (!place) return;
    ga_object *old = place->object;
    place->object = hold(object);
    ga_unlock(&place->lock);
    drop(old);
}

bool ga_handle_free(const void *handle, void (*destroy)(ga_object *)) {
    slot *place = open_slot(handle, destroy);
    if (!place) return false;
    ga_object *old = place->object;
    place->object = NULL;
    place->generation++;
    ga_unlock(&place->lock);

    free_list *list = &lists[place->list];
    ga_lock(&list->lock);
    place->next = list->first;
    list->first = (uint32_t)(size_t)handle + 1;
    ga_unlock(&list->lock);
    drop(old);
    return true;
}

ga_role ga_handle_role(const void *handle) {
    slot *place = open_slot(handle, NULL);
    if (!place) return (ga_role){.family = handle};
    ga_role role = place->role;
    ga_unlock(&place->lock);
    return role;
}

void ga_handle_set_role(const void *handle, ga_role role) {
    slot *place = open_slot(handle, NULL);
    if (!place) return;
    place->role = role;
    ga_unlock(&place->lock);
}

size_t ga_handle_slots(void) { return slots; }

void *ga_handle_at(size_t index) {
    slot *place = slot_at(index);
    ga_lock(&place->lock);
    void *handle = place->object ? handle_of(index, place->generation) : NULL;
    ga_unlock(&place->lock);
    return handle;
}

size_t ga_handle_count(void (*destroy)(ga_object *)) {
    size_t count = 0;
    for (size_t index = 0; index < slots; index++) {
        slot *place = slot_at(index);
        ga_lock(&place->lock);
        count += place->object && place->object->destroy == destroy;
        ga_unlock(&place->lock);
    }
    return count;
}
