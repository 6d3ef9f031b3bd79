// Draws the spectrogram of a rising tone, a warbling one and a click, in noise. Time runs to the right, and
// frequency upwards.

#include <gpuarray.h>

#include <math.h>
#include <stdio.h>

enum { RATE = 16000, SECONDS = 3, SAMPLES = RATE * SECONDS, SEGMENT = 512, HOP = 32, DECIBELS = 55 };

int main(int argc, char **argv) {
    if (argc > 2 || (argc > 1 && argv[1][0] == '-'))
        return fprintf(stderr, "usage: %s [PICTURE]\n", argv[0]), 2;
    const char *output = argc > 1 ? argv[1] : "spectrogram.png";

    afx_begin();
    af_array t = afx_linspace(0, SECONDS, SAMPLES, f32);
    af_array rising = afx_sin(afx_mul(2 * M_PI * 130, afx_pow(t, 3)));
    af_array warbling =
        afx_sin(afx_add(afx_mul(2 * M_PI * 2500, t), afx_mul(200, afx_sin(afx_mul(4 * M_PI, t)))));
    af_array x =
        afx_add(afx_add(rising, afx_mul(0.3, warbling)), afx_mul(0.05, afx_randn(afx_dims(SAMPLES), f32)));
    afx_set(x, 20, RATE);

    af_array window = afx_get_window(AFX_WINDOW_HANN, 0, SEGMENT / 2, true, f32);
    af_array strength = afx_abs(afx_stft(afx_resample_poly(x, 1, 2, 0), window, SEGMENT / 2 - HOP, SEGMENT));
    af_array level = afx_mul(20, afx_log10(afx_div(strength, afx_max_all(strength))));

    // From black through purple and orange to pale yellow.
    af_array stops = afx_linspace(-DECIBELS, 0, 4, f32), channels[3];
    af_array colours =
        afx_create_array((float[]){0, 120, 240, 252, 0, 30, 105, 255, 5, 110, 35, 165}, afx_dims(4, 3), f32);
    for (int c = 0; c < 3; c++) channels[c] = afx_interp(level, stops, afx_get(colours, AFX_ALL, c));
    afx_save_image(output, afx_get(afx_concatenate(3, channels, 2), afx_slice(-1, AFX_END, -1)));

    af_array loudest = afx_imax(afx_get(strength, AFX_ALL, 2 * (RATE / 2) / HOP), 0).second;
    double hertz = afx_value(afx_get(afx_rfftfreq(SEGMENT, 2.0 / RATE, f32), loudest));
    if (afx_end()) return fprintf(stderr, "spectrogram: %s\n", afx_error_message()), 1;
    printf("after 2 s the rising tone is at %.0f Hz; wrote %s\n", hertz, output);
    return 0;
}
