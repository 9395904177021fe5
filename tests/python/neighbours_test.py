"""Ordinary use of the libraries around NumPy. Each program gives the same with our arrays as with NumPy's."""

# The programs are texts, which use the imports.
# ruff: noqa: E501, F401

import io
import os

import einops.array_api
import h5py
import lazy_array as xp
import matplotlib.figure
import numpy as np
import pandas
import pytest
import scipy.cluster.vq
import scipy.fft
import scipy.integrate
import scipy.interpolate
import scipy.linalg
import scipy.ndimage
import scipy.optimize
import scipy.signal
import scipy.sparse
import scipy.spatial
import scipy.special
import scipy.stats
import sklearn.cluster
import sklearn.decomposition
import sklearn.linear_model
import sklearn.metrics
import sklearn.model_selection
import sklearn.neighbors
import sklearn.preprocessing
import xarray
from PIL import Image

# SciPy reads this once, and it is scikit-learn's condition for dispatch. The suite runs with it and without.
DISPATCHES = os.environ.get("SCIPY_ARRAY_API") == "1"
RNG = np.random.default_rng(0)
HOST = {
    "t": np.linspace(0, 4, 40),
    "y": RNG.normal(size=40),
    "table": RNG.normal(size=(40, 3)),
    "labels": np.arange(40) % 2,
    "m": RNG.normal(size=(4, 4)) + 4 * np.eye(4),
    "image": RNG.integers(0, 256, (6, 8, 3), np.uint8),
}


def pixels(draw, projection=None):
    figure = matplotlib.figure.Figure((2, 2), 50)
    draw(figure.add_subplot(projection=projection))
    figure.savefig(stream := io.BytesIO(), format="raw")
    return np.frombuffer(stream.getvalue(), np.uint8)


def through_hdf5(values):
    with h5py.File(io.BytesIO(), "w") as file:
        file["whole"] = values
        file.create_dataset("packed", data=values, compression="gzip")[1:3] = values[:2] * 2
        file.attrs["scale"] = values.max()
        return file["whole"][:], file["packed"][:], file.attrs["scale"]


SCIPY = [
    "scipy.linalg.solve(m, m[0]), scipy.linalg.expm(m / 9), scipy.linalg.lu(m), scipy.linalg.eigh(m @ m.T)[0]",
    "scipy.fft.rfft(y), scipy.fft.dct(table, axis=0)",
    "scipy.special.jv(1, t), scipy.special.softmax(table, axis=1), scipy.special.logsumexp(table, axis=0)",
    "scipy.stats.norm.cdf(y), scipy.stats.zscore(table), scipy.stats.ttest_ind(y, t)[:2]",
    "scipy.stats.linregress(t, y).slope, scipy.stats.rankdata(y), scipy.stats.gaussian_kde(y)(t)",
    "scipy.optimize.curve_fit(lambda x, a, b: a * np.exp(-b * x), t, 3 * np.exp(-t))[0]",
    "scipy.optimize.minimize(lambda x: np.sum((np.asarray(x) - m[0]) ** 2), np.zeros(4)).x.round(4)",
    "scipy.optimize.brentq(lambda x: np.cos(x) - x, 0, 1)",
    "scipy.integrate.solve_ivp(lambda _, x: -m @ x, (0, 1), m[0], t_eval=t[:9]).y",
    "scipy.integrate.simpson(y, x=t), scipy.integrate.cumulative_trapezoid(y, t), scipy.integrate.quad(np.exp, 0, 1)[0]",
    "scipy.interpolate.CubicSpline(t, y)(t / 2), scipy.interpolate.interp1d(t, y)(t / 2)",
    "scipy.signal.filtfilt(*map(np.asarray, scipy.signal.butter(2, 0.2)), y), scipy.signal.find_peaks(y)[0], scipy.signal.welch(y, nperseg=16)",
    "scipy.signal.convolve2d(m, m), scipy.signal.fftconvolve(y, t), scipy.signal.savgol_filter(y, 7, 2)",
    "scipy.ndimage.gaussian_filter(table, 1), scipy.ndimage.label(table > 0)[0], scipy.ndimage.zoom(m, 2)",
    "scipy.sparse.csr_array(m) @ m[0], scipy.sparse.coo_array((y, (labels, labels))).toarray()",
    "scipy.spatial.KDTree(table).query(table[:4] + 1), scipy.spatial.distance.cdist(table, table)",
    "scipy.cluster.vq.whiten(table)",
]
SCIKIT_LEARN = [
    "sklearn.linear_model.Ridge(solver='svd').fit(table, y).predict(table)",
    "sklearn.linear_model.LogisticRegression().fit(table, labels).predict_proba(table).round(3)",
    "sklearn.decomposition.PCA(2, svd_solver='full').fit_transform(table)",
    "sklearn.preprocessing.StandardScaler().fit_transform(table), sklearn.preprocessing.MinMaxScaler().fit_transform(table)",
    "sklearn.model_selection.train_test_split(table, y, random_state=0)",
    "sklearn.model_selection.cross_val_score(sklearn.linear_model.Ridge(solver='svd'), table, y, cv=3)",
    "sklearn.metrics.accuracy_score(labels, y > 0), sklearn.metrics.r2_score(t, y), sklearn.metrics.confusion_matrix(labels, labels)",
]
# With dispatch on, these raise: the estimators do not support it, and `pearsonr` writes to a scalar.
WITHOUT_DISPATCH = [
    "sklearn.cluster.KMeans(2, random_state=0).fit(table).labels_",
    "sklearn.neighbors.KNeighborsClassifier(3).fit(table, labels).score(table, labels)",
    "scipy.stats.pearsonr(t, y)[0]",
]
OTHERS = [
    "pandas.DataFrame({'t': t, 'y': y, 'k': labels}).groupby('k').mean().to_numpy()",
    "pandas.DataFrame(np.asarray(table).tolist()).describe().to_numpy(), pandas.Series(y, t).rolling(3).mean().to_numpy()",
    "pandas.DataFrame(table, columns=list('abc')).assign(d=y).corr().to_numpy()",
    "pandas.Series(y)[np.asnumpy(y > 0) if np is xp else y > 0].to_numpy(), (pandas.Series(y) * t).to_numpy(), pandas.cut(y, 3).codes",
    "np.asarray(pandas.Series(y).abs()).sum(), np.mean(pandas.Series(y)), np.where(pandas.Series(y) > 0, t, 0)",
    "pandas.isna(np.sqrt(y[:5] ** 2)), pandas.Series([1.0, None]).fillna(y.mean().item()).to_numpy()",
    "(pandas.Series(y) > y.mean()).to_numpy(), pandas.DataFrame({'y': y}).assign(m=y.max().item()).to_numpy(), pandas.Series(y).iloc[y.argmax().item()]",
    "xarray.DataArray(table, dims=('t', 'k'), coords={'t': t}).sel(t=slice(1, 3)).mean('t').values",
    "(xarray.DataArray(table, dims=('t', 'k')) * xarray.DataArray(y, dims='t')).std('k').values",
    "xarray.DataArray(y, dims='t').rolling(t=3).mean().values, xarray.DataArray(table).quantile(0.3, 'dim_0').values",
    "xarray.Dataset({'y': ('t', y)}, {'k': ('t', labels)}).groupby('k').max()['y'].values",
    "pixels(lambda axes: axes.plot(t, table)), pixels(lambda axes: axes.scatter(t, y, c=y, s=t * 9))",
    "pixels(lambda axes: axes.imshow(image)), pixels(lambda axes: axes.imshow(table.T)), pixels(lambda axes: axes.hist(y))",
    "pixels(lambda axes: axes.contourf(m)), pixels(lambda axes: axes.pcolormesh(m)), pixels(lambda axes: axes.quiver(m, m.T))",
    "pixels(lambda axes: axes.boxplot(table)), pixels(lambda axes: axes.bar(t, y)), pixels(lambda axes: axes.errorbar(t, y, t / 9))",
    "pixels(lambda axes: axes.fill_between(t, y, y.mean(), where=y > 0)), pixels(lambda axes: axes.axhline(y.max()))",
    "pixels(lambda axes: axes.plot_surface(*np.meshgrid(t[:4], t[:4]), m), '3d')",
    "np.asarray(Image.fromarray(image).rotate(90)), np.asarray(Image.fromarray(image[::2, :, 1] // 2))",
    "einops.array_api.rearrange(image, 'h (w v) c -> c (v h) w', v=2), einops.array_api.reduce(table, '(a b) k -> a', 'max', b=4)",
    "through_hdf5(table.T)",
]


def flattened(result):
    return [leaf for each in result for leaf in flattened(each)] if isinstance(result, (tuple, list)) else [result]


@pytest.mark.parametrize("program", SCIPY + SCIKIT_LEARN + (WITHOUT_DISPATCH + OTHERS) * (not DISPATCHES))
def test_a_program_gives_what_it_gives_with_numpy(program):
    def results(module):
        arrays = {name: module.array(values) for name, values in HOST.items()}
        with sklearn.config_context(array_api_dispatch=DISPATCHES):
            return flattened(eval(program, {**globals(), **arrays, "np": module}))

    for ours, theirs in zip(results(xp), results(np), strict=True):
        np.testing.assert_allclose(np.asarray(ours), theirs, 1e-6, 1e-9, strict=True)
