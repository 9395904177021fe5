// float16, vectors and structs.
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <lazy_array/kernel.hpp>

#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

namespace {

using lazy::any_array, lazy::float16, lazy::float3, lazy::float4, lazy::lazy_array, lazy::none, lazy::shape,
    lazy::slice;
using lazy::test::stats_change;
using floats = std::vector<float>;

struct padded {
    std::int8_t tag;
    double weight;
    std::int16_t count;

    friend bool operator==(const padded&, const padded&) = default;
};
LAZY_ARRAY_STRUCT(padded, tag, weight, count);

struct body {
    std::uint8_t kind;
    float3 position;
    padded load;
    float mass;

    friend bool operator==(const body&, const body&) = default;
};
LAZY_ARRAY_STRUCT(body, kind, position, load, mass);

std::vector<body> some_bodies() {
    std::vector<body> bodies;
    for (std::int8_t i = 0; i < 37; ++i) {
        const float x = i;
        bodies.push_back(
            {static_cast<std::uint8_t>(i % 3), {x, 2 * x, -x}, {i, i / 4.0, static_cast<std::int16_t>(-i)}, x + 1});
    }
    return bodies;
}

/// The value of a finite half-precision number, from the definition of the format.
float half_value(int bits) {
    const int exponent = bits >> 10 & 31;
    const float size =
        std::ldexp(static_cast<float>((bits & 1023) + (exponent > 0 ? 1024 : 0)), std::max(exponent, 1) - 25);
    return bits >> 15 != 0 ? -size : size;
}

}  // namespace

TEST_SUITE("elements") {
    TEST_CASE("every float16 converts exactly, and ties round to even") {
        std::vector<float16> halves;
        floats exact;
        floats ties;
        floats rounded;
        for (int bits = 0; bits < 0x10000; ++bits) {
            if ((bits & 0x7fff) >= 0x7bff) continue;
            halves.push_back(std::bit_cast<float16>(static_cast<std::uint16_t>(bits)));
            exact.push_back(half_value(bits));
            ties.push_back((half_value(bits) + half_value(bits + 1)) / 2);
            rounded.push_back(half_value(bits + bits % 2));
        }
        CHECK(lazy::from_host(halves).to_vector<float>() == exact);
        const std::vector<float16> narrowed = lazy::from_host(ties).to_vector<float16>();
        CHECK(floats(narrowed.begin(), narrowed.end()) == rounded);
    }

    TEST_CASE("float16 rounds after each op but sums in float") {
        const lazy_array<float16> h{2048, 65504, 0.5};
        const lazy_array<float16> stepped = (h + 1) + 1;
        CHECK(stepped.to_vector<float>() == floats{2048, 65504, 2.5});
        CHECK((h * 2).to_vector<float>() == floats{4096, INFINITY, 1});
        CHECK(sum(lazy::ones<float16>(10000)).item() == 10000);
        CHECK(norm(lazy_array<float16>{300, 400}).item() == 500);
    }

    TEST_CASE("vectors are built, computed with and taken apart") {
        auto v = lazy::from_host(std::vector<float4>{{1, 2, 3, 4}, {2, 4, 4, 0}});
        const auto moved = v * 2 + float4{1, 0, 0, 0} - lazy::full({2}, float4{0, 0, 0, 1});
        const auto scaled = v / v[&float4::x];
        const auto chosen = where(v > 2, v, 0);
        const auto packed = lazy::pack<float4>(component(v, -1), v["x"], 7, length(v(1)));
        const auto products = dot(v, v + 1);
        lazy::eval(moved, scaled, chosen, packed, products);
        CHECK(moved.to_vector() == std::vector<float4>{{3, 4, 6, 7}, {5, 8, 8, -1}});
        CHECK(scaled.to_vector() == std::vector<float4>{{1, 2, 3, 4}, {1, 2, 2, 0}});
        CHECK(chosen.to_vector() == std::vector<float4>{{0, 0, 3, 4}, {0, 4, 4, 0}});
        CHECK(packed.to_vector() == std::vector<float4>{{4, 1, 7, 6}, {0, 2, 7, 6}});
        CHECK(products.to_vector() == floats{40, 46});
        v[&float4::w] += v[&float4::y];
        CHECK(v.to_vector() == std::vector<float4>{{1, 2, 3, 6}, {2, 4, 4, 4}});
        CHECK_THROWS_AS(component(v, 4), lazy::index_error);
        CHECK_THROWS_AS(any_array(v) + any_array(lazy::zeros<float3>(2)), lazy::type_error);
        CHECK_THROWS_AS(lazy::pack<float4>(products, 1), lazy::type_error);
    }

    TEST_CASE("vectors reduce component by component") {
        std::vector<lazy::int2> values;
        for (int i = 0; i < 1000; ++i) values.push_back({i, -2 * i});
        const auto v = lazy::from_host(values);
        const auto total = sum(v);
        const auto least = min(v);
        const auto centre = mean(v);
        lazy::eval(total, least, centre);
        CHECK(total.item() == lazy::long2{499500, -999000});
        CHECK(least.item() == lazy::int2{0, -1998});
        CHECK(centre.item() == lazy::double2{499.5, -999});
    }

    TEST_CASE("rows of four are vectors in the same memory") {
        const auto rows = lazy::from_host(floats{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, {3, 4});
        const stats_change change;
        const lazy_array<float4> vectors = lazy::to_vectors<4>(rows);
        CHECK(vectors.to_vector()[2] == float4{8, 9, 10, 11});
        CHECK(from_vectors(vectors).to_vector() == rows.to_vector());
        CHECK(change.launches() == 0);
        CHECK(lazy::to_vectors<4>(flip(rows, 1)).to_vector()[1] == float4{7, 6, 5, 4});
        CHECK(lazy::to_vectors<2>(rows(slice(), slice(1, 3))).to_vector()[2] == lazy::float2{9, 10});
        CHECK_THROWS_AS(lazy::to_vectors<3>(rows), lazy::shape_error);
        CHECK_THROWS_AS(from_vectors(any_array(rows)), lazy::type_error);
    }

    TEST_CASE("rows of three take 12 bytes and float3 takes 16") {
        const floats values{0, 1, 2, 3, 4, 5, 6, 7, 8};
        const auto vectors = lazy::to_vectors<3>(lazy::from_host(values, {3, 3}));
        CHECK(from_vectors(vectors).to_vector() == values);
        CHECK(vectors.to_vector() == std::vector<float3>{{0, 1, 2}, {3, 4, 5}, {6, 7, 8}});
        CHECK(vectors.nbytes() == 48);
        const auto rows = from_vectors(vectors);
        CHECK(rows.strides() == shape{16, 4});
        CHECK(rows.nbytes() == 36);
        CHECK(rows.to_vector() == values);
        CHECK(ravel(rows)(slice(2, 5)).to_vector() == floats{2, 3, 4});
    }

    TEST_CASE("fields of nested, padded structs are read and written") {
        std::vector<body> expected = some_bodies();
        auto bodies = lazy::from_host(expected);
        const auto before = bodies;
        CHECK(bodies[&body::load][&padded::weight].item(6) == 1.5);
        CHECK(bodies["position"]["z"].item<float>(5) == -5);
        bodies[&body::position] += bodies[&body::mass];
        bodies(slice(1, none, 2))[&body::load][&padded::count] = 7;
        bodies(0) = expected[0] = body{9, {1, 2, 3}, {4, 5, 6}, 8};
        for (std::size_t i = 1; i < expected.size(); ++i) {
            for (std::size_t axis = 0; axis < 3; ++axis) expected[i].position[axis] += expected[i].mass;
            if (i % 2 == 1) expected[i].load.count = 7;
        }
        CHECK(bodies.to_vector() == expected);
        CHECK(before.to_vector() == some_bodies());
        CHECK_THROWS_AS(bodies["speed"], lazy::type_error);
        CHECK_THROWS_AS(any_array(bodies) + 1, lazy::type_error);
        CHECK_THROWS_AS(sum(any_array(bodies)), lazy::type_error);
    }

    TEST_CASE("structs are built from fields, chosen between and rearranged") {
        const std::vector<body> values = some_bodies();
        const auto bodies = lazy::from_host(values);
        const auto i = lazy::arange<int>(37);
        const auto built =
            lazy::pack<body>(i % 3, lazy::pack<float3>(i, 2 * i, -i), lazy::pack<padded>(i, i / 4, -i), i + 1);
        CHECK(built.to_vector() == values);
        CHECK(array_equal(built, bodies));
        CHECK_FALSE(array_equal(built, lazy::from_host(std::vector(37, values[0]))));

        const padded spare{1, 2, 3};
        const auto loads = where(bodies[&body::kind] == 1, bodies[&body::load], spare);
        CHECK(pad(roll(loads, 2), {1, 0})(slice(5)).to_vector() ==
              std::vector<padded>{{}, spare, spare, spare, values[1].load});
    }

    TEST_CASE("the device lays structs and vectors out as the host does") {
        const lazy::kernel inspect(R"(
            typedef struct { char tag; double weight; short count; } padded;
            typedef struct { uchar kind; float3 position; padded load; float mass; } body;
            kernel void inspect(global body* bodies, global long* sizes) {
                global body* own = bodies + get_global_id(0);
                own->mass = own->kind + own->position.y + own->load.tag + own->load.weight + own->load.count;
                if (own != bodies) return;
                sizes[0] = sizeof(padded), sizes[1] = sizeof(body), sizes[2] = sizeof(float3), sizes[3] = sizeof(short8);
            })",
                                   "inspect");
        std::vector<body> expected = some_bodies();
        auto bodies = lazy::from_host(expected);
        auto sizes = lazy::from_host(std::vector<std::uint64_t>(4));
        inspect({37}, bodies, sizes);
        for (body& each : expected) each.mass = static_cast<float>(each.kind + each.load.weight) + each.position.y;
        CHECK(bodies.to_vector() == expected);
        using lazy::dtype;
        CHECK(sizes.to_vector() ==
              std::vector<std::uint64_t>{dtype::of<padded>().itemsize(), dtype::of<body>().itemsize(),
                                         dtype::of<float3>().itemsize(), dtype::of<lazy::short8>().itemsize()});
    }

    TEST_CASE("a packed layout is refused, since devices cannot address it") {
        const std::vector<lazy::field_info> fields{{"tag", lazy::type_id::int8, 0},
                                                   {"weight", lazy::type_id::float64, 1}};
        CHECK_THROWS_AS(lazy::dtype::record(fields, 9), lazy::type_error);
    }
}
