// Whether a 3 x 3 matrix takes the plane to a line: its rows span next to no volume, for their lengths.
GA_FN int OP(flattens)(const T *h) {
    T volume = 0, box = 1;
    for (int k = 0; k < 3; k++) {
        int next = (k + 1) % 3, last = (k + 2) % 3;
        volume += h[k] * (h[3 + next] * h[6 + last] - h[3 + last] * h[6 + next]);
        box *= OP(abs)(h[3 * k]) + OP(abs)(h[3 * k + 1]) + OP(abs)(h[3 * k + 2]);
    }
    return !(OP(abs)(volume) > box * 1e-6f);
}

// Solves each system of eight equations, as homography_equations writes them, and takes the result out of
// their frame. A singular system or result gives zeros.
GA_FN void OP(homography_solve)(ga_s64 i, GA_GLOBAL T *models, GA_GLOBAL const T *systems,
                                GA_GLOBAL const T *frame) {
    T a[8][9], h[9], largest = 0;
    for (int k = 0; k < 9; k++) models[9 * i + k] = 0;
    for (int k = 0; k < 72; k++) {
        a[k / 9][k % 9] = systems[72 * i + k];
        largest = OP(max)(largest, OP(abs)(a[k / 9][k % 9]));
    }
    for (int k = 0; k < 8; k++) {
        int pivot = k;
        for (int r = k + 1; r < 8; r++)
            if (OP(abs)(a[r][k]) > OP(abs)(a[pivot][k])) pivot = r;
        // Coordinates are good to the precision of f32, whatever T is.
        if (!(OP(abs)(a[pivot][k]) > largest * 1e-6f)) return;
        for (int c = k; c < 9; c++) {
            T held = a[k][c];
            a[k][c] = a[pivot][c];
            a[pivot][c] = held;
        }
        for (int r = 0; r < 8; r++) {
            T factor = r == k ? 0 : a[r][k] / a[k][k];
            for (int c = k; c < 9; c++) a[r][c] -= factor * a[k][c];
        }
    }
    for (int k = 0; k < 9; k++) h[k] = k < 8 ? a[k][8] / a[k][k] : 1;
    if (OP(flattens)(h)) return;
    for (int r = 0; r < 9; r += 3) {
        h[r] /= frame[4];
        h[r + 1] /= frame[5];
        h[r + 2] -= h[r] * frame[0] + h[r + 1] * frame[1];
    }
    for (int k = 0; k < 6; k++) h[k] = h[k] * frame[6 + k / 3] + h[6 + k % 3] * frame[2 + k / 3];
    for (int k = 0; k < 9; k++) models[9 * i + k] = h[8] == 0 ? h[k] : h[k] / h[8];
}
