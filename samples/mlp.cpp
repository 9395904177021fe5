// A network with one hidden layer learns ten classes, by descent with momentum on shuffled batches.
// `size` is the number of examples, `scalar` the temperature of the softmax, and `rounds` the number of epochs.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <lazy_array/lazy_array.hpp>

#include "named_arguments.hpp"

namespace {

using lazy::newaxis, lazy::slice;
using array = lazy::lazy_array<float>;
using list = std::vector<float>;

constexpr int inputs = 196, hidden = 64, classes = 10;
constexpr float rate = 0.005F, momentum = 0.9F;

/// Examples scattered round a centre for each class, the first weights, and each epoch's order.
struct problem {
    explicit problem(const arguments& given) : orders(given.rounds, std::vector<int>(given.size)) {
        const list centres = noise(classes * inputs, 0.2F);
        examples = noise(given.size * inputs, 1);
        for (int i = 0; i < given.size; ++i) labels.push_back(i % classes);
        for (int i = 0; i < given.size * inputs; ++i) examples[i] += centres[i % (classes * inputs)];
        for (std::vector<int>& order : orders) {
            std::iota(order.begin(), order.end(), 0);
            std::shuffle(order.begin(), order.end(), engine);
        }
    }

    list noise(int count, float spread) {
        list values(count);
        std::generate(values.begin(), values.end(), [&] { return spread * normal(engine); });
        return values;
    }

    std::mt19937 engine{1};
    std::normal_distribution<float> normal;
    list first = noise(inputs * hidden, 0.07F), second = noise(hidden * classes, 0.12F), examples;
    std::vector<int> labels;
    std::vector<std::vector<int>> orders;
};

/// The mean loss in each epoch.
list train(const problem& task, const arguments& given) {
    const array examples = lazy::from_host(task.examples, {given.size, inputs});
    const auto labels = lazy::from_host(task.labels);
    array w1 = lazy::from_host(task.first, {inputs, hidden}), b1 = lazy::zeros<float>(hidden);
    array w2 = lazy::from_host(task.second, {hidden, classes}), b2 = lazy::zeros<float>(classes);
    array v1 = zeros_like(w1), u1 = zeros_like(b1), v2 = zeros_like(w2), u2 = zeros_like(b2);
    const auto descend = [](array& weights, array& velocity, const array& gradient) {
        velocity = momentum * velocity - rate * gradient;
        weights += velocity;
    };
    list losses;
    for (const std::vector<int>& epoch : task.orders) {
        const auto order = lazy::from_host(epoch);
        array loss = lazy::zeros<float>({});
        for (int start = 0; start < given.size; start += given.batch) {
            const auto rows = order(slice(start, start + given.batch));
            const array x = examples(rows);
            const auto y = labels(rows)(slice(), newaxis);
            const array a = maximum(matmul(x, w1) + b1, 0);
            const array z = (matmul(a, w2) + b2) / given.scalar;
            const array e = exp(z - max(z, {.axis = 1, .keepdims = true}));
            const array p = e / sum(e, {.axis = 1, .keepdims = true});
            loss -= sum(log(take_along_axis(p, y, 1)));
            const array dz = (p - (y == lazy::arange<int>(classes))) / rows.size();
            const array da = where(a > 0, matmul(dz, w2.transpose()), 0);
            descend(w1, v1, matmul(x.transpose(), da));
            descend(b1, u1, sum(da, 0));
            descend(w2, v2, matmul(a.transpose(), dz));
            descend(b2, u2, sum(dz, 0));
            if (given.eval != 0) lazy::eval(w1, v1, b1, u1, w2, v2, b2, u2, loss);
        }
        losses.push_back(loss.item() / float(given.size));
    }
    return losses;
}

/// A layer for plain loops. Its biases are a last row of weights.
struct layer {
    layer(list initial, int outputs) : width(outputs), weights(std::move(initial)) {
        weights.resize(weights.size() + width);
        velocity = gradient = list(weights.size());
    }

    list forward(const list& in) const {
        list out(weights.end() - width, weights.end());
        for (std::size_t i = 0; i < in.size() * width; ++i) out[i % width] += in[i / width] * weights[i];
        return out;
    }

    /// Adds one example to the gradient, and gives the slope at the layer's inputs.
    list backward(list in, const list& slope) {
        in.push_back(1);
        list earlier(in.size());
        for (std::size_t i = 0; i < weights.size(); ++i) {
            gradient[i] += in[i / width] * slope[i % width];
            earlier[i / width] += weights[i] * slope[i % width];
        }
        return earlier;
    }

    void descend() {
        for (std::size_t i = 0; i < weights.size(); ++i)
            weights[i] += velocity[i] = momentum * velocity[i] - rate * std::exchange(gradient[i], 0);
    }

    int width;
    list weights, velocity, gradient;
};

list train_with_loops(const problem& task, const arguments& given) {
    layer first(task.first, hidden), second(task.second, classes);
    list losses;
    for (const std::vector<int>& order : task.orders) {
        double loss = 0;
        for (int i = 0; i < given.size; ++i) {
            const int start = i - i % given.batch, count = std::min(given.batch, given.size - start);
            const auto example = task.examples.begin() + std::ptrdiff_t{inputs} * order[i];
            const list x(example, example + inputs);
            list a = first.forward(x);
            for (float& each : a) each = std::max(each, 0.F);
            list z = second.forward(a);
            float total = 0;
            for (float& each : z) total += each = std::exp(each / given.scalar);
            loss -= std::log(z[task.labels[order[i]]] / total);
            for (int c = 0; c < classes; ++c) z[c] = (z[c] / total - float(c == task.labels[order[i]])) / float(count);
            list da = second.backward(a, z);
            for (int j = 0; j < hidden; ++j) da[j] = a[j] > 0 ? da[j] : 0;
            first.backward(x, da);
            if (i + 1 < start + count) continue;
            first.descend();
            second.descend();
        }
        losses.push_back(static_cast<float>(loss / given.size));
    }
    return losses;
}

bool compare(const arguments& given) {
    const problem task(given);
    const list losses = train(task, given);
    keep_result({{"losses", lazy::from_host(losses)}});
    const double error = largest_difference(losses, train_with_loops(task, given));
    fmt::print("{} examples in batches of {}: the loss goes from {:.3f} to {:.3f}, within {:.1e} of plain loops\n",
               given.size, given.batch, losses.front(), losses.back(), error);
    return error < 2e-3;
}

}  // namespace

int main(int count, char** words) {
    return run_with_arguments(count, words, {.size = 2048, .batch = 64, .scalar = 1.5F, .rounds = 3}, compare);
}
