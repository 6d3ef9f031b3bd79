// Window, over the C API's graphics functions, which all give AF_ERR_NO_GFX.
#include "cpp/support.hpp"

namespace af {
using namespace detail;

Window::Window() : Window("ArrayFire") {}
Window::Window(const char *title) : Window(1280, 720, title) {}
Window::Window(int width, int height, const char *title) : wnd(ask(af_create_window, width, height, title)) {}
Window::Window(af_window window) : wnd(window) {}

Window::~Window() {
    if (wnd) af_destroy_window(wnd);
}

af_cell Window::cell(const char *title) const { return {row_, col_, title, cmap_}; }

template <typename Function, typename... Arguments>
static void inCell(const af_cell &cell, Function function, Arguments... arguments) {
    check(function(arguments..., &cell));
}

void Window::setPos(unsigned x, unsigned y) { check(af_set_position(wnd, x, y)); }
void Window::setTitle(const char *title) { check(af_set_title(wnd, title)); }
void Window::setSize(unsigned w, unsigned h) { check(af_set_size(wnd, w, h)); }
void Window::setColorMap(ColorMap cmap) { cmap_ = cmap; }
void Window::grid(int rows, int cols) { check(af_grid(wnd, rows, cols)); }
void Window::show() { check(af_show(wnd)); }
bool Window::close() { return ask(af_is_window_closed, wnd); }
void Window::setVisibility(bool isVisible) { check(af_set_visibility(wnd, isVisible)); }
void Window::image(const array &in, const char *title) { inCell(cell(title), af_draw_image, wnd, in.get()); }
void Window::plot3(const array &in, const char *title) { plot(in, title); }
void Window::plot(const array &in, const char *title) { inCell(cell(title), af_draw_plot_nd, wnd, in.get()); }

void Window::plot(const array &X, const array &Y, const char *title) {
    inCell(cell(title), af_draw_plot_2d, wnd, X.get(), Y.get());
}

void Window::plot(const array &X, const array &Y, const array &Z, const char *title) {
    inCell(cell(title), af_draw_plot_3d, wnd, X.get(), Y.get(), Z.get());
}

void Window::scatter3(const array &P, markerType marker, const char *title) { scatter(P, marker, title); }

void Window::scatter(const array &in, markerType marker, const char *title) {
    inCell(cell(title), af_draw_scatter_nd, wnd, in.get(), marker);
}

void Window::scatter(const array &X, const array &Y, markerType marker, const char *title) {
    inCell(cell(title), af_draw_scatter_2d, wnd, X.get(), Y.get(), marker);
}

void Window::scatter(const array &X, const array &Y, const array &Z, markerType marker, const char *title) {
    inCell(cell(title), af_draw_scatter_3d, wnd, X.get(), Y.get(), Z.get(), marker);
}

void Window::hist(const array &X, double minval, double maxval, const char *title) {
    inCell(cell(title), af_draw_hist, wnd, X.get(), minval, maxval);
}

void Window::surface(const array &S, const char *title) {
    surface(range(S.dims(0)), range(S.dims(1)), S, title);
}

void Window::surface(const array &xVals, const array &yVals, const array &S, const char *title) {
    inCell(cell(title), af_draw_surface, wnd, xVals.get(), yVals.get(), S.get());
}

void Window::vectorField(const array &points, const array &directions, const char *title) {
    inCell(cell(title), af_draw_vector_field_nd, wnd, points.get(), directions.get());
}

void Window::vectorField(const array &xPoints, const array &yPoints, const array &xDirs, const array &yDirs,
                         const char *title) {
    inCell(cell(title), af_draw_vector_field_2d, wnd, xPoints.get(), yPoints.get(), xDirs.get(), yDirs.get());
}

void Window::vectorField(const array &xPoints, const array &yPoints, const array &zPoints, const array &xDirs,
                         const array &yDirs, const array &zDirs, const char *title) {
    inCell(cell(title), af_draw_vector_field_3d, wnd, xPoints.get(), yPoints.get(), zPoints.get(),
           xDirs.get(), yDirs.get(), zDirs.get());
}

void Window::setAxesLimits(const array &x, const array &y, bool exact) {
    inCell(cell(), af_set_axes_limits_compute, wnd, x.get(), y.get(), nullptr, exact);
}

void Window::setAxesLimits(const array &x, const array &y, const array &z, bool exact) {
    inCell(cell(), af_set_axes_limits_compute, wnd, x.get(), y.get(), z.get(), exact);
}

void Window::setAxesLimits(float xmin, float xmax, float ymin, float ymax, bool exact) {
    inCell(cell(), af_set_axes_limits_2d, wnd, xmin, xmax, ymin, ymax, exact);
}

void Window::setAxesLimits(float xmin, float xmax, float ymin, float ymax, float zmin, float zmax,
                           bool exact) {
    inCell(cell(), af_set_axes_limits_3d, wnd, xmin, xmax, ymin, ymax, zmin, zmax, exact);
}

void Window::setAxesTitles(const char *xtitle, const char *ytitle, const char *ztitle) {
    inCell(cell(), af_set_axes_titles, wnd, xtitle, ytitle, ztitle);
}

void Window::setAxesLabelFormat(const char *xformat, const char *yformat, const char *zformat) {
    inCell(cell(), af_set_axes_label_format, wnd, xformat, yformat, zformat);
}

} // namespace af
