/* Fits a line to noisy points through the C interface, and checks it against plain loops. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <lazy_array/lazy_array.h>

enum { count = 1000 };

static void check(lazy_status status) {
    if (status == LAZY_OK) return;
    fprintf(stderr, "%s\n", lazy_message());
    exit(EXIT_FAILURE);
}

static lazy_value* vector_of(const double* elements) {
    const int64_t extent = count;
    lazy_value* vector;
    check(lazy_from_host(elements, "float64", 1, &extent, &vector));
    return vector;
}

/* Gives the slope and the intercept. */
static void fit_by_arrays(const double* x, const double* y, double line[2]) {
    const char* const names[] = {"x", "y"};
    lazy_value* points[] = {vector_of(x), vector_of(y)};
    lazy_value *fitted, *joined;

    check(lazy_expression("d = x - mean(x); slope = sum(d * y) / sum(d * d); (slope, mean(y - slope * x))", names,
                          points, 2, &fitted));
    check(lazy_call("stack", &fitted, NULL, 1, &joined));
    check(lazy_to_host(joined, "float64", line, 2 * sizeof *line));

    lazy_free(joined);
    lazy_free(fitted);
    lazy_free(points[0]);
    lazy_free(points[1]);
}

static void fit_by_loops(const double* x, const double* y, double line[2]) {
    double sum_x = 0, sum_y = 0, sum_xx = 0, sum_xy = 0;
    for (int i = 0; i < count; ++i) {
        sum_x += x[i];
        sum_y += y[i];
        sum_xx += x[i] * x[i];
        sum_xy += x[i] * y[i];
    }
    line[0] = (count * sum_xy - sum_x * sum_y) / (count * sum_xx - sum_x * sum_x);
    line[1] = (sum_y - line[0] * sum_x) / count;
}

int main(void) {
    double x[count], y[count], found[2], expected[2];
    for (int i = 0; i < count; ++i) {
        x[i] = i / 100.0;
        y[i] = 3 * x[i] - 2 + (i * 37 % 101 - 50) / 100.0;
    }
    fit_by_arrays(x, y, found);
    fit_by_loops(x, y, expected);
    printf("slope %.2f, intercept %.2f\n", found[0], found[1]);
    return fabs(found[0] - expected[0]) < 1e-9 && fabs(found[1] - expected[1]) < 1e-9 ? EXIT_SUCCESS : EXIT_FAILURE;
}
