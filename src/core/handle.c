#include "core/handle.h"

#include "core/spin.h"

_Static_assert(sizeof(void *) == 8, "a handle holds two 32-bit numbers");

// Threads take free lists in turn, so that they seldom meet. A slot returns to the list that it came from.
enum { BATCH = 32, PAGE = 4096, PAGES = 1 << 16, LISTS = 64 };

typedef void destructor(ga_object *);

// Slots name each other by their index plus one. A slot's lock is taken before its object's.
typedef struct {
    atomic_flag lock;
    unsigned char list;
    atomic_bool scoped;
    _Atomic uint32_t generation; // odd while it is live
    uint32_t next, previous;     // among the free ones, or under its object's lock among that one's
    destructor *_Atomic kind;
    ga_object *object;
    ga_role role;
    _Atomic uint64_t body; // that made it
} slot;

typedef struct {
    _Alignas(128) atomic_flag lock;
    uint32_t first;
} free_list;

_Thread_local uint64_t ga_this_body;

static slot *pages[PAGES];
static atomic_size_t slots;
static atomic_flag growing;
static free_list lists[LISTS];

#define SET(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)

static slot *slot_at(size_t index) { return &pages[index / PAGE][index % PAGE]; }
static uint32_t number_of(const void *handle) { return (uint32_t)(size_t)handle + 1; }
static void *handle_of(uint32_t number) {
    return (void *)((size_t)slot_at(number - 1)->generation << 32 | (number - 1));
}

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

static void attach(uint32_t number, ga_object *object) {
    slot *place = slot_at(number - 1);
    place->object = ga_retain(object);
    ga_lock(&object->lock);
    place->previous = 0;
    place->next = object->first_handle;
    if (place->next) slot_at(place->next - 1)->previous = number;
    SET(object->first_handle, number);
    SET(object->handles, object->handles + 1);
    ga_unlock(&object->lock);
}

// Gives the caller the reference.
static ga_object *detach(slot *place) {
    ga_object *object = place->object;
    ga_lock(&object->lock);
    if (place->next) slot_at(place->next - 1)->previous = place->previous;
    if (place->previous)
        slot_at(place->previous - 1)->next = place->next;
    else
        SET(object->first_handle, place->next);
    SET(object->handles, object->handles - 1);
    ga_unlock(&object->lock);
    return object;
}

void *ga_handle_with_role(void *object, ga_role role) {
    static atomic_uint threads;
    static _Thread_local free_list *own;
    if (ga_failed()) return NULL;
    free_list *list = own ? own : (own = &lists[threads++ % LISTS]);
    ga_lock(&list->lock);
    if (!list->first) grow(list);
    uint32_t number = list->first;
    if (number) list->first = slot_at(number - 1)->next;
    ga_unlock(&list->lock);
    if (!number) return NULL;

    // Nobody else looks further than the generation until that is live.
    slot *place = slot_at(number - 1);
    place->role = role;
    SET(place->scoped, false);
    SET(place->body, ga_this_body);
    SET(place->kind, ((ga_object *)object)->destroy);
    attach(number, object);
    atomic_store_explicit(&place->generation, place->generation + 1, memory_order_release);
    return handle_of(number);
}

static slot *live_slot(const void *handle) {
    size_t index = (uint32_t)(size_t)handle, generation = (size_t)handle >> 32;
    return index < slots && generation % 2 && slot_at(index)->generation == generation ? slot_at(index)
                                                                                       : NULL;
}

bool ga_is_live(const void *handle) { return live_slot(handle) != NULL; }

bool ga_handle_is(const void *handle, destructor *destroy) {
    const slot *place = live_slot(handle);
    return place && place->kind == destroy;
}

// Returns the slot locked, if the handle is live and of that kind. A null `destroy` stands for any.
static slot *open_slot(const void *handle, destructor *destroy) {
    slot *place = live_slot(handle);
    if (!place) return NULL;
    ga_lock(&place->lock);
    if (place->generation == (size_t)handle >> 32 && (!destroy || place->kind == destroy)) return place;
    ga_unlock(&place->lock);
    return NULL;
}

void *ga_handle_get(const void *handle, destructor *destroy) {
    slot *place = open_slot(handle, destroy);
    if (!place) return NULL;
    ga_object *object = ga_retain(place->object);
    ga_unlock(&place->lock);
    return ga_defer(object);
}

void ga_handle_set(const void *handle, void *object) {
    slot *place = open_slot(handle, ((ga_object *)object)->destroy);
    if (!place) return;
    ga_object *old = detach(place);
    attach(number_of(handle), object);
    ga_unlock(&place->lock);
    ga_release(old);
}

void *ga_handle_take(const void *handle, destructor *destroy) {
    slot *place = open_slot(handle, destroy);
    if (!place) return NULL;
    ga_object *old = detach(place);
    SET(place->generation, place->generation + 1);
    ga_unlock(&place->lock);

    free_list *list = &lists[place->list];
    ga_lock(&list->lock);
    place->next = list->first;
    list->first = number_of(handle);
    ga_unlock(&list->lock);
    return old;
}

ga_role ga_handle_role(const void *handle, ga_role_change *change) {
    slot *place = open_slot(handle, NULL);
    if (!place) return (ga_role){0};
    if (change) change(&place->role, place->object);
    ga_role role = place->role;
    ga_unlock(&place->lock);
    return role;
}

uint64_t ga_new_family(void) {
    static _Atomic uint64_t families;
    return ++families;
}

void ga_set_scoped(const void *handle, bool scoped) {
    slot *place = live_slot(handle);
    if (place) SET(place->scoped, scoped);
}

bool ga_is_scoped(const void *handle) {
    const slot *place = live_slot(handle);
    return place && place->scoped;
}

bool ga_is_captured(const void *handle) {
    const slot *place = live_slot(handle);
    return place && ga_predates_body(place->body);
}

// A second handle is all but always the user's own.
bool ga_is_kept(const ga_object *object) {
    uint32_t first = object->first_handle;
    return first && (object->handles > 1 || !slot_at(first - 1)->scoped);
}

void ga_handles_of(ga_handles *handles, ga_object *object) {
    handles->count = 0;
    ga_lock(&object->lock);
    for (uint32_t number = object->first_handle; number && ga_push(*handles, handle_of(number));)
        number = slot_at(number - 1)->next;
    ga_unlock(&object->lock);
}

size_t ga_handle_count(destructor *destroy) {
    size_t count = 0;
    for (size_t index = 0; index < slots; index++)
        count += slot_at(index)->generation % 2 && slot_at(index)->kind == destroy;
    return count;
}
