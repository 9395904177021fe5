// Arrays to and from OpenCV's Mat.
#include "tests/support/harness.hpp"

#ifdef HAS_OPENCV
#include <lazy_array/elementwise.hpp>
#include <lazy_array/opencv.hpp>

#include "tests/support/known_values.hpp"
#include "tests/support/tiers.hpp"

namespace {

using lazy::mat_view, lazy::shape, lazy::test::expect, std::uint8_t;

/// Three rows of four pixels, whose channels hold the row, the column and 9.
struct colour_image {
    colour_image() {
        for (int i = 0; i < 12; ++i) image.at<cv::Vec3b>(i / 4, i % 4) = cv::Vec3b(i / 4, i % 4, 9);
    }
    lazy::test::tier_scope tier{lazy::host_use::automatic};
    cv::Mat image = cv::Mat(3, 4, CV_8UC3);
};

}  // namespace

TEST_SUITE("OpenCV") {
    TEST_CASE_FIXTURE(colour_image, "from_host copies a Mat or a region, with the channels as a last axis") {
        const auto region = lazy::from_host<uint8_t>(image(cv::Rect(2, 1, 1, 2)));
        CHECK(lazy::from_host(image).shape() == shape{3, 4, 3});
        image = 0;
        expect<uint8_t>(region, {1, 2, 9, 2, 2, 9});
        CHECK(lazy::from_host(cv::Mat()).shape() == shape{0, 0});
        CHECK(lazy::from_host(cv::Mat(std::vector{2, 3, 4}, CV_32F, 0.0)).shape() == shape{2, 3, 4});
        CHECK_THROWS_WITH_AS(lazy::from_host<float>(image), doctest::Contains("uint8"), lazy::type_error);
    }

    TEST_CASE_FIXTURE(colour_image, "each depth keeps its type and value both ways") {
        const auto check = [&]<class T>(int depth, T /*model*/) {
            const auto a = lazy::from_host<T>(cv::Mat(1, 2, depth, 5.0));
            expect<T>(a, {5, 5});
            CHECK(mat_view(a).type() == depth);
        };
        check(CV_8U, uint8_t{});
        check(CV_8S, std::int8_t{});
        check(CV_16U, std::uint16_t{});
        check(CV_16S, std::int16_t{});
        check(CV_32S, 0);
        check(CV_32F, 0.0F);
        check(CV_64F, 0.0);
        check(CV_16F, lazy::float16{});
    }

    TEST_CASE_FIXTURE(colour_image, "a Mat goes in and comes out at the same address") {
        auto a = lazy::borrow<uint8_t>(image);
        a += 1;
        const mat_view view(std::as_const(a));
        CHECK((view.data == image.data || lazy::current_device().is_gpu()));
        CHECK(view.type() == CV_8UC3);
        CHECK(view.at<cv::Vec3b>(2, 1) == cv::Vec3b(3, 2, 10));
    }

    TEST_CASE_FIXTURE(colour_image, "a write to a borrowed region reaches its pixels and no others") {
        cv::Mat region = image(cv::Rect(1, 1, 2, 2));
        if (lazy::current_device().is_gpu()) {
            CHECK_THROWS_WITH_AS(lazy::borrow(region), doctest::Contains("gaps"), lazy::value_error);
            return;
        }
        auto shared = lazy::borrow(region);
        shared(lazy::ellipsis, 2) = 0;
        lazy::synchronize();
        CHECK(cv::sum(image) == cv::Scalar(12, 18, 72));
        CHECK(image.at<cv::Vec3b>(1, 2) == cv::Vec3b(1, 2, 0));
    }

    TEST_CASE_FIXTURE(colour_image, "OpenCV reads an expression and writes to an array") {
        const lazy::lazy_array<float> a{{1, 2}, {3, 4}};
        auto flipped = lazy::empty<float>({2, 2});
        {
            mat_view target(flipped);
            cv::flip(mat_view(a * 2), target, 1);
        }
        expect<float>(flipped, {4, 2, 8, 6});
    }

    TEST_CASE_FIXTURE(colour_image, "an array that no Mat can show is refused") {
        CHECK_THROWS_WITH_AS(mat_view{lazy::ones<float>(3)}, doctest::Contains("2 to 3 axes"), lazy::shape_error);
        CHECK_THROWS_WITH_AS(mat_view{lazy::ones<float>({1, 1, 600})}, doctest::Contains("(1, 1, 600)"),
                             lazy::shape_error);
        CHECK_THROWS_WITH_AS(mat_view{lazy::ones<std::int64_t>({1, 1})}, doctest::Contains("cannot hold int64"),
                             lazy::type_error);
    }
}
#else
TEST_CASE("OpenCV's Mat") { lazy::test::skip("OpenCV is not installed"); }
#endif
