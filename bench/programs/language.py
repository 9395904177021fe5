"""A transformer that generates tokens: products of a vector and a matrix, and a cache that grows in each round."""

from collections.abc import Callable
from types import ModuleType

from .table import Array, Results, program, single

LAYERS, HEADS, WORDS, PROMPT, TOKENS = 4, 8, 2000, 8, 48


def weights(random: Callable[..., Array], n: int) -> list[Array]:
    shapes = [(n, 3 * n), (n, n), (n, 4 * n), (4 * n, n)] * LAYERS
    return single(
        random(WORDS, n) - 0.5,
        random(PROMPT + TOKENS, n) - 0.5,
        *(3 * (random(*s) - 0.5) / s[0] ** 0.5 for s in shapes),
    )


@program((64, 768, 2048), weights)
def transformer(np: ModuleType, words: Array, places: Array, *matrices: Array) -> Results:
    def normalised(x: Array) -> Array:
        return (x - x.mean(axis=-1, keepdims=True)) / np.sqrt(x.var(axis=-1, keepdims=True) + 1e-5)

    def attend(x: Array, mixing: Array, cache: list[Array]) -> Array:
        q, k, v = (each.reshape(len(x), HEADS, -1).transpose(1, 0, 2) for each in np.split(x @ mixing, 3, axis=-1))
        cache[:] = (
            (np.concatenate([old, new], axis=1) for old, new in zip(cache, (k, v), strict=True)) if cache else (k, v)
        )
        seen = cache[0].shape[1]
        scores = q @ cache[0].transpose(0, 2, 1) / q.shape[-1] ** 0.5
        scores = np.where(np.arange(seen - len(x), seen)[:, None] >= np.arange(seen), scores, -1e10)
        weight = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return (weight / weight.sum(axis=-1, keepdims=True) @ cache[1]).transpose(1, 0, 2).reshape(x.shape)

    caches: list[list[Array]] = [[] for _ in range(LAYERS)]
    tokens, done = list(range(PROMPT)), 0
    for _ in range(TOKENS):
        x = words[np.asarray(tokens[done:])] + places[done : len(tokens)]
        for layer, cache in enumerate(caches):
            mixing, joining, widening, narrowing = matrices[4 * layer : 4 * layer + 4]
            x = x + attend(normalised(x), mixing, cache) @ joining
            wide = normalised(x) @ widening
            x = x + 0.5 * wide * (1 + np.tanh(0.79788456 * (wide + 0.044715 * wide * wide * wide))) @ narrowing
        done = len(tokens)
        tokens.append(int(np.argmax(normalised(x[-1]) @ words.T)))
    return np.asarray(tokens), x
