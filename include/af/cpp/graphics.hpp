/** @file Graphics are unsupported. The class exists so that programs which mention it build. */
#pragma once

#include <af/array.h>

namespace af {

/** Opening a window throws AF_ERR_NO_GFX, as does every call that would use one. */
class AFAPI Window {
    af_window wnd;
    int row_ = -1, col_ = -1;
    ColorMap cmap_ = AF_COLORMAP_DEFAULT;
    af_cell cell(const char *title = nullptr) const;

  public:
    Window();
    Window(const char *title);
    Window(int width, int height, const char *title = "ArrayFire");
    Window(af_window window);
    Window(const Window &) = delete;
    Window &operator=(const Window &) = delete;
    ~Window();

    af_window get() const { return wnd; }
    /** Chooses the cell of the grid to draw in. */
    Window &operator()(int r, int c) {
        row_ = r;
        col_ = c;
        return *this;
    }

    void setPos(unsigned x, unsigned y);
    void setTitle(const char *title);
    void setSize(unsigned w, unsigned h);
    void setColorMap(ColorMap cmap);
    void image(const array &in, const char *title = NULL);
    AF_DEPRECATED("Use plot")
    void plot3(const array &in, const char *title = NULL);
    void plot(const array &in, const char *title = NULL);
    void plot(const array &X, const array &Y, const array &Z, const char *title = NULL);
    void plot(const array &X, const array &Y, const char *title = NULL);
    void scatter(const array &in, markerType marker = AF_MARKER_POINT, const char *title = NULL);
    void scatter(const array &X, const array &Y, const array &Z, markerType marker = AF_MARKER_POINT,
                 const char *title = NULL);
    void scatter(const array &X, const array &Y, markerType marker = AF_MARKER_POINT,
                 const char *title = NULL);
    AF_DEPRECATED("Use scatter")
    void scatter3(const array &P, markerType marker = AF_MARKER_POINT, const char *title = NULL);
    void hist(const array &X, double minval, double maxval, const char *title = NULL);
    void surface(const array &S, const char *title = NULL);
    void surface(const array &xVals, const array &yVals, const array &S, const char *title = NULL);
    void vectorField(const array &points, const array &directions, const char *title = NULL);
    void vectorField(const array &xPoints, const array &yPoints, const array &zPoints, const array &xDirs,
                     const array &yDirs, const array &zDirs, const char *title = NULL);
    void vectorField(const array &xPoints, const array &yPoints, const array &xDirs, const array &yDirs,
                     const char *title = NULL);
    void setAxesLimits(const array &x, const array &y, bool exact = false);
    void setAxesLimits(const array &x, const array &y, const array &z, bool exact = false);
    void setAxesLimits(float xmin, float xmax, float ymin, float ymax, bool exact = false);
    void setAxesLimits(float xmin, float xmax, float ymin, float ymax, float zmin, float zmax,
                       bool exact = false);
    void setAxesTitles(const char *xtitle = "X-Axis", const char *ytitle = "Y-Axis",
                       const char *ztitle = NULL);
    void setAxesLabelFormat(const char *xformat = "4.1%f", const char *yformat = "4.1%f",
                            const char *zformat = NULL);
    void grid(int rows, int cols);
    void show();
    bool close();
    void setVisibility(bool isVisible);
};

} // namespace af
