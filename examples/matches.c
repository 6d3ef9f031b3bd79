// Matches ORB features between two images and fits a homography to them. It draws the two side by side, with
// some of the matches in green if they obey it and else in red, and the first image's outline in the second.
// Given no images, it paints a pair.

#include <gpuarray.h>

#include <math.h>
#include <stdio.h>

enum { SIDE = 480, BOXES = 150, FEATURES = 1000, MOST_BITS = 48, MOST_LINES = 60, PIXELS_OFF = 3 };

typedef struct {
    af_array x, y;
} points;

static dim_t length(af_array a, int axis) {
    dim_t dims[4] = {0};
    afx_get_dims(&dims[0], &dims[1], &dims[2], &dims[3], a);
    return dims[axis];
}

static points pick(points p, af_array which) { return (points){afx_get(p.x, which), afx_get(p.y, which)}; }

static points apply(af_array h, points p) {
    af_array e[9], rows[3];
    for (int k = 0; k < 9; k++) e[k] = afx_get(afx_flat(h), k);
    for (int r = 0; r < 3; r++)
        rows[r] = afx_add(afx_add(afx_mul(e[3 * r], p.x), afx_mul(e[3 * r + 1], p.y)), e[3 * r + 2]);
    return (points){afx_div(rows[0], rows[2]), afx_div(rows[1], rows[2])};
}

// Boxes on a spiral, seen through a homography.
static af_array paint(const float view[9]) {
    afx_begin();
    points pixels = {afx_range(afx_dims(SIDE, SIDE), 1, f32), afx_range(afx_dims(SIDE, SIDE), 0, f32)};
    points p = apply(afx_create_array(view, afx_dims(9), f32), pixels);
    af_array image = afx_constant(110, afx_dims(SIDE, SIDE), f32);
    for (int k = 0; k < BOXES; k++) {
        af_array x = afx_abs(afx_sub(p.x, SIDE / 2.0 + 17 * sqrt(k) * cos(2.4 * k)));
        af_array y = afx_abs(afx_sub(p.y, SIDE / 2.0 + 17 * sqrt(k) * sin(2.4 * k)));
        af_array cover = afx_clamp(afx_minof(afx_sub(7 + k * 7 % 19, x), afx_sub(7 + k * 11 % 17, y)), 0, 1);
        image = afx_eval(afx_add(image, afx_mul(cover, afx_sub(k * k * 37 % 251, image))));
        afx_carry(image, p.x, p.y);
    }
    return afx_return(image);
}

static points describe(af_array image, af_array *descriptors) {
    af_features features = NULL;
    af_array x = NULL, y = NULL;
    *descriptors = afx_take(af_orb(&features, descriptors, image, 20, FEATURES, 1.2f, 8, true), descriptors);
    afx_check(af_get_features_xpos(&x, features));
    afx_check(af_get_features_ypos(&y, features));
    // The features only lend their arrays.
    points p = {afx_retain_array(x), afx_retain_array(y)};
    af_release_features(features);
    return p;
}

// Draws what the picture holds of each line, as a row of dots.
static void draw(af_array picture, points from, points to, const float colour[3]) {
    dim_t rows = length(picture, 0), columns = length(picture, 1), dots = 2 * (rows + columns);
    af_array t = afx_div(afx_range(afx_dims(1, dots), 1, f32), dots - 1);
    af_array x = afx_flat(afx_round(afx_add(from.x, afx_mul(t, afx_sub(to.x, from.x)))));
    af_array y = afx_flat(afx_round(afx_add(from.y, afx_mul(t, afx_sub(to.y, from.y)))));
    af_array inside =
        afx_where(afx_and(afx_eq(x, afx_clamp(x, 0, columns - 1)), afx_eq(y, afx_clamp(y, 0, rows - 1))));
    if (!afx_get_elements(inside)) return;
    points seen = pick((points){afx_cast(x, s64), afx_cast(y, s64)}, inside);
    for (int c = 0; c < 3; c++) {
        af_index_t places = {.idx.arr = afx_add(seen.y, afx_mul(afx_add(seen.x, c * columns), rows))};
        afx_assign_gen(picture, 1, &places, afx_constant(colour[c], afx_dims(1), f32));
    }
}

static af_array illustrate(const af_array images[2], points from, points to, af_array h) {
    static const float colours[3][3] = {{255, 40, 40}, {40, 255, 40}, {255, 220, 0}};
    dim_t rows = length(images[0], 0), columns = length(images[0], 1), taller = length(images[1], 0) - rows;
    af_array left = afx_pad(images[0], afx_dims(0), afx_dims(taller > 0 ? taller : 0), AF_PAD_ZERO);
    af_array right = afx_pad(images[1], afx_dims(0), afx_dims(taller < 0 ? -taller : 0), AF_PAD_ZERO);

    const float x[] = {0, 0, (float)columns, (float)columns}, y[] = {0, (float)rows, (float)rows, 0};
    points corners =
        apply(h, (points){afx_create_array(x, afx_dims(4), f32), afx_create_array(y, afx_dims(4), f32)});
    right = afx_tile(right, 1, 1, 3, 1);
    draw(right, corners, (points){afx_shift(corners.x, 1, 0, 0, 0), afx_shift(corners.y, 1, 0, 0, 0)},
         colours[2]);
    af_array picture = afx_join(1, afx_tile(left, 1, 1, 3, 1), right);

    points expected = apply(h, from);
    af_array obeys = afx_lt(afx_hypot(afx_sub(expected.x, to.x), afx_sub(expected.y, to.y)), PIXELS_OFF);
    dim_t count = length(obeys, 0);
    af_array skipped = afx_mod(afx_range(afx_dims(count), 0, s32), count / MOST_LINES + 1);
    to.x = afx_add(to.x, columns);
    for (int good = 0; good < 2; good++) {
        af_array which = afx_where(afx_and(afx_eq(obeys, good), afx_not(skipped)));
        if (afx_get_elements(which)) draw(picture, pick(from, which), pick(to, which), colours[good]);
    }
    return picture;
}

int main(int argc, char **argv) {
    if ((argc != 1 && argc != 2 && argc != 4) || (argc > 1 && argv[1][0] == '-')) {
        fprintf(stderr, "usage: %s [PICTURE [FIRST SECOND]]\n", argv[0]);
        return 2;
    }
    const char *output = argc > 1 ? argv[1] : "matches.png";
    static const float views[2][9] = {{1, 0, 0, 0, 1, 0, 0, 0, 1},
                                      {1.5f, 0.6f, -240, -0.45f, 1.45f, 25, 4e-4f, 0, 1}};

    afx_begin();
    af_array images[2], descriptors[2] = {NULL, NULL};
    points found[2];
    for (int i = 0; i < 2; i++) {
        images[i] = argc == 4 ? afx_load_image(argv[2 + i], false) : paint(views[i]);
        found[i] = describe(images[i], &descriptors[i]);
    }
    long long matches = 0;
    int inliers = 0;
    if (afx_get_elements(descriptors[0]) && afx_get_elements(descriptors[1])) {
        afx_pair nearest = afx_hamming_matcher(descriptors[0], descriptors[1], 0, 1);
        af_array close = afx_where(afx_lt(nearest.second, MOST_BITS));
        matches = afx_get_elements(close);
        if (matches) {
            points from = pick(found[0], close),
                   to = pick(found[1], afx_lookup(afx_flat(nearest.first), close, 0));
            af_array h = afx_homography(&inliers, from.x, from.y, to.x, to.y, AF_HOMOGRAPHY_RANSAC,
                                        PIXELS_OFF, 2000, f32);
            if (inliers) afx_save_image(output, illustrate(images, from, to, h));
        }
    }
    if (afx_end() || !inliers) {
        fprintf(stderr, "matches: %s\n",
                afx_error() ? afx_error_message() : "the images have too little in common");
        return 1;
    }
    printf("%d of %lld matches obey one homography; wrote %s\n", inliers, matches, output);
    return 0;
}
