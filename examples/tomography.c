// Takes X-ray projections of a phantom from many angles, and reconstructs it by filtered back-projection. The
// picture has the phantom, its projections and the reconstruction side by side.

#include <gpuarray.h>

#include <math.h>
#include <stdio.h>

enum { SIDE = 256, ANGLES = 256 };

// Ellipses: the density that each adds, its half-axes and its centre.
static const double ELLIPSES[][5] = {{1, 0.7, 0.9, 0, 0},
                                     {-0.75, 0.65, 0.84, 0, 0.01},
                                     {-0.2, 0.12, 0.3, 0.24, 0},
                                     {-0.2, 0.15, 0.38, -0.24, 0},
                                     {0.25, 0.2, 0.18, 0, -0.52},
                                     {0.5, 0.04, 0.04, 0, 0.1},
                                     {0.35, 0.06, 0.02, -0.1, 0.62},
                                     {0.35, 0.02, 0.05, 0.08, 0.62}};

int main(int argc, char **argv) {
    if (argc > 2 || (argc > 1 && argv[1][0] == '-'))
        return fprintf(stderr, "usage: %s [PICTURE]\n", argv[0]), 2;
    const char *output = argc > 1 ? argv[1] : "tomography.png";

    afx_begin();
    af_array y = afx_linspace(-1, 1, SIDE, f32), x = afx_get(y, AFX_NEW),
             phantom = afx_constant(0, afx_dims(SIDE, SIDE), f32);
    for (size_t i = 0; i < sizeof ELLIPSES / sizeof *ELLIPSES; i++) {
        const double *e = ELLIPSES[i];
        af_array inside =
            afx_lt(afx_hypot(afx_div(afx_sub(x, e[3]), e[1]), afx_div(afx_sub(y, e[4]), e[2])), 1);
        phantom = afx_add(phantom, afx_select(inside, (float)e[0], 0.0f));
    }

    // At each angle, along axis 2, a pixel lies between two of a row of detectors, which share its density.
    af_array angle = afx_get(afx_linspace(0, M_PI - M_PI / ANGLES, ANGLES, f32), AFX_NEW, AFX_NEW);
    af_array across = afx_add(afx_mul(x, afx_cos(angle)), afx_mul(y, afx_sin(angle)));
    af_array place = afx_clamp(afx_mul(afx_add(across, 1), (SIDE - 1) / 2.0), 0, SIDE - 2);
    af_array view = afx_range(afx_dims(1, 1, ANGLES), 2, s32), near = afx_cast(place, s32),
             share = afx_sub(place, near);
    af_array bin = afx_add(near, afx_mul(view, SIDE));
    af_array sums = afx_add(afx_bincount(bin, afx_mul(phantom, afx_sub(1, share)), (dim_t)SIDE * ANGLES),
                            afx_bincount(afx_add(bin, 1), afx_mul(phantom, share), (dim_t)SIDE * ANGLES));
    af_array projections = afx_moddims(sums, afx_dims(SIDE, ANGLES));

    // A ramp filter, tapered against noise, undoes the blur of smearing each projection back.
    const dim_t padded = (dim_t)8 * SIDE;
    af_array f = afx_rfftfreq(padded, 1, f32), ramp = afx_mul(f, afx_pow(afx_cos(afx_mul(M_PI, f)), 2));
    af_array filtered = afx_irfft(afx_mul(afx_rfft(projections, padded, 0), ramp), padded, 0);
    af_array low = afx_get(filtered, near, view), high = afx_get(filtered, afx_add(near, 1), view);
    af_array image = afx_mul(M_PI, afx_mean(afx_add(low, afx_mul(share, afx_sub(high, low))), 2));
    afx_set(image, 0, afx_gt(afx_hypot(x, y), 1));

    af_array panels =
        afx_concatenate(afx_arrays(phantom, afx_div(projections, afx_max_all(projections)), image), 1);
    afx_save_image(output, afx_mul(255, afx_clamp(panels, 0, 1)));
    double error = afx_mean_all(afx_abs(afx_sub(image, phantom)));
    if (afx_end()) return fprintf(stderr, "tomography: %s\n", afx_error_message()), 1;
    printf("the mean error is %.3f of the greatest density; wrote %s\n", error, output);
    return 0;
}
