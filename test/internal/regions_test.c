// Regions against lists of their elements, and the index of views against a scan of them all.
#include <math.h>
#include <stdlib.h>

#include "core/boundary.h"
#include "core/buffer.h"
#include "core/view.h"
#include "support/c_test.h"

// Every random region lies in a buffer of BYTES, and has at most MOST_ELEMENTS.
enum { AXES = 4, LONGEST = 4, MOST_ELEMENTS = 256, BYTES = 8192, TRIALS = 20000 };

static uint64_t seed;

static dim_t between(dim_t least, dim_t most) {
    seed = seed * 6364136223846793005 + 1442695040888963407;
    return least + (dim_t)(seed >> 33) % (most - least + 1);
}

// Strides may be negative or zero, and elements may repeat.
static ga_region any_region(int size, dim_t longest_stride) {
    ga_region region = {.size = size, .shape = GA_SHAPE(1), .offset = between(0, 2 * longest_stride)};
    for (int d = (int)between(1, AXES); d--;) {
        region.dims[d] = between(1, LONGEST);
        region.strides[d] = between(-longest_stride, longest_stride);
        region.offset += ga_max(-region.strides[d], 0) * (region.dims[d] - 1);
    }
    region.rank = ga_rank(region.shape);
    return region;
}

typedef struct {
    dim_t begin, step, length;
} sequence;

static ga_region any_slice(ga_shape shape, dim_t longest_step, sequence along[AXES]) {
    ga_region region = ga_packed_region(f32, shape);
    for (int d = 0; d < AXES; d++) {
        dim_t begin = between(0, shape.dims[d] - 1), step = between(1, longest_step);
        bool backwards = !between(0, 2);
        dim_t room = (backwards ? begin : shape.dims[d] - 1 - begin) / step + 1;
        along[d] = (sequence){begin, backwards ? -step : step, between(0, 1) ? room : between(1, room)};
        region.offset += begin * region.strides[d];
        region.strides[d] *= along[d].step;
        region.dims[d] = along[d].length;
    }
    region.rank = ga_rank(region.shape);
    return region;
}

static bool sequences_meet(sequence a, sequence b) {
    for (dim_t i = 0; i < a.length; i++) {
        dim_t distance = a.begin + i * a.step - b.begin;
        if (distance % b.step == 0 && distance / b.step >= 0 && distance / b.step < b.length) return true;
    }
    return false;
}

typedef struct {
    int count;
    dim_t at[MOST_ELEMENTS];
} places;

static places places_of(const ga_region *region) {
    places list = {.count = (int)ga_count(region->shape)};
    for (int i = 0; i < list.count; i++) {
        list.at[i] = region->offset;
        for (dim_t d = 0, rest = i; d < AXES; rest /= region->dims[d++])
            list.at[i] += rest % region->dims[d] * region->strides[d];
    }
    return list;
}

static bool share_a_byte(const ga_region *a, const ga_region *b) {
    bool taken[BYTES] = {false};
    places in_a = places_of(a), in_b = places_of(b);
    for (int i = 0; i < in_a.count; i++) memset(taken + in_a.at[i] * a->size, true, a->size);
    for (int i = 0; i < in_b.count; i++)
        if (memchr(taken + in_b.at[i] * b->size, true, b->size)) return true;
    return false;
}

static bool intervals_meet(const ga_region *a, const ga_region *b) {
    ga_interval in_a = ga_interval_of(a), in_b = ga_interval_of(b);
    return in_a.begin < in_b.end && in_b.begin < in_a.end;
}

TEST(Regions, SmallOnesMeetExactlyIfTheyShareAnElement) {
    int met = 0, interleaved = 0;
    seed = 1;
    for (int trial = 0; trial < TRIALS && !test_failed(); trial++) {
        ga_region a = any_region(4, 24), b = any_region(4, 24);
        bool expected = share_a_byte(&a, &b);
        CHECK_THAT(ga_regions_meet(&a, &b) == expected && ga_regions_meet(&b, &a) == expected, "trial %d",
                   trial);
        met += expected;
        interleaved += !expected && intervals_meet(&a, &b);
    }
    CHECK(met > TRIALS / 10 && interleaved > TRIALS / 10);
}

TEST(Regions, OfDifferentSizesNeverMissASharedByte) {
    int met = 0;
    seed = 2;
    for (int trial = 0; trial < TRIALS && !test_failed(); trial++) {
        ga_region a = any_region(1 << between(0, 4), 12), b = any_region(1 << between(0, 4), 12);
        bool shared = share_a_byte(&a, &b);
        CHECK_THAT(ga_regions_meet(&a, &b) ? intervals_meet(&a, &b) : !shared, "trial %d", trial);
        met += shared && a.size != b.size;
    }
    CHECK(met > TRIALS / 20);
}

// Two slices meet if their sequences do along every axis, so large ones need no list of elements. Returns how
// many pairs are taken to meet though they do not.
static int false_meetings(dim_t longest_axis, dim_t longest_step) {
    int met = 0, wrong = 0;
    seed = 3;
    for (int trial = 0; trial < TRIALS && !test_failed(); trial++) {
        ga_shape shape = GA_SHAPE(1);
        for (int d = (int)between(1, AXES); d--;)
            shape.dims[d] = between(1, between(0, 1) ? longest_axis : LONGEST);
        sequence in_a[AXES], in_b[AXES];
        ga_region a = any_slice(shape, longest_step, in_a), b = any_slice(shape, longest_step, in_b);
        bool expected = true, actual = ga_regions_meet(&a, &b);
        for (int d = 0; d < AXES; d++) expected = expected && sequences_meet(in_a[d], in_b[d]);
        CHECK_THAT(actual || !expected, "trial %d, of %s", trial, GA_TEXT_OF(shape));
        met += expected;
        wrong += actual && !expected;
    }
    CHECK(met > TRIALS / 20);
    return wrong;
}

TEST(Regions, SlicesMeetExactlyIfTheArrayIsSmallOrTheyHaveNoGaps) {
    CHECK(!false_meetings(16, 7));
    CHECK(!false_meetings(3000, 1));
}

// Where their steps differ along a long axis, the search may give up.
TEST(Regions, LargeSteppedSlicesSeldomMeetFalsely) { CHECK(false_meetings(3000, 7) < TRIALS / 50); }

TEST(Regions, ThatShareAByteHaveStripesThatMeet) {
    int ruled_out = 0;
    seed = 7;
    for (int trial = 0; trial < TRIALS && !test_failed(); trial++) {
        ga_region a = any_region(1 << between(0, 3), 24), b = any_region(1 << between(0, 3), 24),
                  c = any_region(4, 24);
        ga_stripes of_a = ga_stripes_of(&a), of_b = ga_stripes_of(&b);
        bool meet =
            ga_stripes_meet(of_a, of_b) && ga_stripes_meet(ga_joined_stripes(of_a, ga_stripes_of(&c)), of_b);
        CHECK_THAT(meet || !share_a_byte(&a, &b), "trial %d", trial);
        ruled_out += !meet && intervals_meet(&a, &b);
    }
    CHECK(ruled_out > TRIALS / 200);
}

TEST(Regions, AnswerAsTheListsOfTheirElementsDo) {
    int packed = 0, in_columns = 0;
    seed = 4;
    for (int trial = 0; trial < TRIALS && !test_failed(); trial++) {
        ga_region region = any_region(1 << between(0, 4), 5);
        places list = places_of(&region);
        dim_t least = list.at[0], most = list.at[0];
        bool consecutive = true, columns = true;
        for (int i = 1; i < list.count; i++) {
            dim_t step = list.at[i] - list.at[i - 1];
            least = ga_min(least, list.at[i]);
            most = ga_max(most, list.at[i]);
            consecutive &= step == 1;
            columns &= i % region.dims[0] ? step == 1 : step >= 1;
        }
        ga_interval interval = ga_interval_of(&region);
        CHECK_THAT(interval.begin == least * region.size && interval.end == (most + 1) * region.size,
                   "trial %d", trial);
        CHECK_THAT(ga_is_packed(&region) == consecutive, "trial %d", trial);
        CHECK_THAT(ga_lies_in_columns(&region) == columns, "trial %d", trial);
        packed += consecutive && list.count > 1;
        in_columns += columns && !consecutive;
    }
    CHECK(packed > TRIALS / 100 && in_columns > TRIALS / 100);
}

TEST(Regions, AreTheSameIfTheirElementsAndShapesAre) {
    int same = 0;
    seed = 5;
    for (int trial = 0; trial < TRIALS && !test_failed(); trial++) {
        ga_region a = any_region(4, 3), b = a;
        dim_t axis = between(0, AXES - 1), change = between(0, 3);
        if (change == 0) b.strides[axis] += between(-1, 1);
        if (change == 1) b.dims[axis] = between(1, LONGEST);
        if (change == 2) b.offset += between(0, 1);
        if (change == 3) b.size <<= between(0, 1);
        b.rank = ga_rank(b.shape);
        places in_a = places_of(&a), in_b = places_of(&b);
        bool expected = a.size == b.size && ga_same_shape(a.shape, b.shape) &&
                        !memcmp(in_a.at, in_b.at, in_a.count * sizeof(dim_t));
        CHECK_THAT(ga_same_region(&a, &b) == expected && ga_same_region(&b, &a) == expected, "trial %d",
                   trial);
        same += expected;
    }
    CHECK(same > TRIALS / 10 && same < TRIALS * 9 / 10);
}

// The index of views.

enum { VIEWS = 200, UNPINNED = 1 };

static ga_object owners[VIEWS];
static ga_view *views[VIEWS];

static ga_buffer *begin_with_buffer(void) {
    ga_begin("views");
    ga_choose_backend(AF_BACKEND_CPU);
    return ga_defer(ga_buffer_new(GA_ARRAYS, BYTES, 1));
}

static void add_view(int i, ga_buffer *buffer, ga_region region) {
    owners[i] = (ga_object)GA_OBJECT(NULL);
    views[i] = ga_view_new(buffer, &region, true);
    if (views[i]) ga_view_list(views[i], &owners[i]);
}

static void drop_view(int i) {
    if (views[i]) ga_view_disown(views[i]);
    views[i] = NULL;
}

static void end_with(const ga_buffer *buffer) {
    for (int i = 0; i < VIEWS; i++) drop_view(i);
    CHECK(!buffer->views && buffer->object.refs == 1);
    CHECK_THAT(!ga_end(), "%s", ga_last_error());
}

static ga_region somewhere(void) {
    ga_region region = any_region(between(0, 7) ? 4 : 8, 12);
    region.offset += between(0, 40) * 16;
    return region;
}

// Returns how many views the region meets.
static int compare_with_scan(ga_buffer *buffer, const ga_region *region) {
    size_t mark = ga_scope();
    ga_owners found = {0};
    int count = 0;
    CHECK(ga_owners_meeting(&found, buffer, region, VIEWS, UNPINNED));
    for (int i = 0; i < VIEWS; i++) {
        bool may_meet = views[i] && ga_regions_meet(&views[i]->region, region);
        bool meets = may_meet && share_a_byte(&views[i]->region, region);
        int times = 0;
        for (int k = 0; k < found.count; k++) times += found.at[k] == &owners[i];
        CHECK_THAT(times >= meets && times <= may_meet && (!views[i] || owners[i].refs == 1 + times),
                   "view %d", i);
        count += times;
    }
    CHECK(ga_owners_meeting(&found, buffer, region, count, UNPINNED));
    CHECK(!count || !ga_owners_meeting(&found, buffer, region, count - 1, UNPINNED));
    free(found.at);
    ga_scope_end(mark, NULL);
    return count;
}

TEST(Views, AreFoundAsAScanFindsThem) {
    enum { CHANGES = 2000 };
    ga_buffer *buffer = begin_with_buffer();
    int met = 0;
    seed = 6;
    for (int change = 0; change < CHANGES && buffer && !test_failed(); change++) {
        int i = (int)between(0, VIEWS - 1);
        if (views[i])
            drop_view(i);
        else
            add_view(i, buffer, somewhere());
        ga_region region = somewhere();
        met += compare_with_scan(buffer, &region);
    }
    CHECK(met > CHANGES);
    REQUIRE(buffer);
    end_with(buffer);
}

// What a search cannot rule out by a subtree's cover.
static int views_in_the_way(const ga_view *root, ga_stripes stripes) {
    if (!root || !ga_stripes_meet(root->cover, stripes)) return 0;
    return 1 + views_in_the_way(root->children[0], stripes) + views_in_the_way(root->children[1], stripes);
}

TEST(Views, OfOtherRowsAreHardlyLookedAt) {
    ga_buffer *buffer = begin_with_buffer();
    REQUIRE(buffer);
    ga_region row = {.size = 4, .rank = 2, .shape = GA_SHAPE(1, 8), .strides = {1, VIEWS}};
    for (row.offset = 0; row.offset < VIEWS; row.offset++) add_view((int)row.offset, buffer, row);
    for (row.offset = 0; row.offset < VIEWS; row.offset++) {
        CHECK(compare_with_scan(buffer, &row) == 1);
        CHECK(views_in_the_way(buffer->views, ga_stripes_of(&row)) < 5 * log2(VIEWS));
    }
    end_with(buffer);
}

static int depth_of(const ga_view *root) {
    return root ? 1 + (int)ga_max(depth_of(root->children[0]), depth_of(root->children[1])) : 0;
}

// Priorities come from addresses. A random tree is about 2 log2(n) deep, and hardly ever 5 log2(n).
TEST(Views, AddedInOrderOrAtOnePlaceMakeAShallowTree) {
    for (int apart = 0; apart < 2; apart++) {
        ga_buffer *buffer = begin_with_buffer();
        REQUIRE(buffer);
        ga_region region = ga_packed_region(f32, GA_SHAPE(1));
        for (int i = 0; i < VIEWS; i++, region.offset += apart) add_view(i, buffer, region);
        CHECK(depth_of(buffer->views) < 5 * log2(VIEWS));
        end_with(buffer);
    }
}

TEST(Views, ThatArePinnedOrHaveNoOwnerBlockASearch) {
    ga_buffer *buffer = begin_with_buffer();
    REQUIRE(buffer);
    ga_region first = ga_packed_region(f32, GA_SHAPE(4)), second = first;
    second.offset = 4;
    add_view(0, buffer, first);
    ga_view *pin = ga_retain(views[0]);
    ga_owners found = {0};
    size_t mark = ga_scope();
    CHECK(!ga_owners_meeting(&found, buffer, &first, VIEWS, UNPINNED));
    CHECK(ga_owners_meeting(&found, buffer, &first, VIEWS, GA_PINNED_ONCE) && found.count == 1);
    ga_scope_end(mark, NULL);
    drop_view(0);
    CHECK(!ga_owners_meeting(&found, buffer, &first, VIEWS, GA_PINNED_ONCE));
    CHECK(ga_owners_meeting(&found, buffer, &second, VIEWS, UNPINNED) && !found.count);
    ga_release(pin);
    CHECK(ga_owners_meeting(&found, buffer, &first, VIEWS, UNPINNED) && !found.count);
    free(found.at);
    end_with(buffer);
}
