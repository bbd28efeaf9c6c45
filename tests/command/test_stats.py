"""src/stats against SciPy, through tests/probes/stats_probe.c."""

import json
import subprocess

import numpy as np
import pytest
from conftest import BUILD
from pytest import approx
from scipy import fft, optimize, stats


def probe(**ask):
    text = json.dumps(ask, default=list)
    return json.loads(subprocess.check_output(BUILD / "tests/stats_probe", input=text, text=True))


def series(seed, count, level=100.0):
    return level + np.random.default_rng(seed).normal(0, 3, count)


def variance_of_mean(values, paired=None):
    """With its degrees of freedom, from SciPy's cosine transform and an AR(1) covariance matrix."""
    n = len(values)
    terms = min(max(int(0.9 * n ** (2 / 3)), 4), 60, n - 1)
    judged = values - values.mean() if paired is None else paired
    seen = judged[1:] @ judged[:-1] / (judged @ judged)
    r = np.clip(seen + 3 / n**0.5, 0.3, np.clip(seen, 0.55, 0.65))
    lags = np.abs(np.subtract.outer(np.arange(n), np.arange(n)))
    of_mean = (r**lags).mean() / (1 - r**2)
    of_terms = 1 / np.abs(1 - r * np.exp(1j * np.pi * np.arange(1, terms + 1) / n)) ** 2
    variance = np.mean(fft.dct(values, norm="ortho")[1 : terms + 1] ** 2 * of_mean / of_terms)
    if paired is not None:
        return 1.1**2 * variance, terms
    return 1.15**2 * max(variance, stats.sem(values) ** 2 * min(4 / terms, 1)), terms


def margin(values, paired=None):
    variance, freedom = variance_of_mean(values, paired)
    return stats.t.ppf(0.975, freedom) * variance**0.5


@pytest.mark.parametrize("freedom", [1, 2, 2.7, 4, 9, 60, 1000, 1e9])
def test_the_t_distribution(freedom):
    for t in (0, 0.01, -0.8, 2.2, 7, 30):
        answer = probe(t=t, freedom=freedom)
        assert answer["tails"] == approx(2 * stats.t.sf(abs(t), freedom), rel=1e-6, abs=1e-100)
    assert answer["critical"] == approx(stats.t.ppf(0.975, freedom), rel=1e-8)


@pytest.mark.parametrize("count", [2, 3, 5, 12, 50, 900])
def test_the_interval_of_a_mean(count):
    a = series(count, count)
    answer = probe(a=a)
    assert answer["mean"] == approx(a.mean())
    assert answer["margin"] == approx(margin(a))
    assert answer["variation"] == approx(stats.variation(a, ddof=1))


def test_a_series_that_shows_more_correlation_is_allowed_more():
    a = series(0, 40) + np.linspace(0, 60, 40)
    assert probe(a=a)["margin"] == approx(margin(a))


@pytest.mark.parametrize(("count", "of_textbook"), [(10, 1.41), (40, 0.80), (400, 0.34)])
def test_a_series_that_cancels_is_believed_only_as_it_grows(count, of_textbook):
    a = 100.0 + np.resize([-1, 1], count)
    textbook = stats.t.ppf(0.975, count - 1) * stats.sem(a)
    assert probe(a=a)["margin"] == approx(of_textbook * textbook, rel=0.01)


def test_one_value_has_no_interval():
    answer = probe(a=[3.0], b=[6.0])
    assert (answer["mean"], answer["margin"], answer["variation"]) == (3, None, None)
    assert answer["paired"]["ratio"] == answer["apart"]["ratio"] == [2, None, None]


def test_equal_values_have_an_interval_of_no_width():
    answer = probe(a=[2.0] * 6, b=[3.0] * 6)
    assert answer["paired"] == answer["apart"] == {"ratio": [1.5] * 3, "difference": [1] * 3}


@pytest.mark.parametrize("resolution", [0, 1.5])
def test_rounds_are_paired(resolution):
    drift = np.linspace(0, 20, 30)
    a, b = series(1, 30) + drift, series(2, 30, 110) + drift
    answer = probe(a=a, b=b, resolution=resolution)["paired"]

    def reach(ratio):
        contrasts = b - a * b.mean() / a.mean()
        return np.hypot(margin(b - ratio * a, contrasts), resolution * np.hypot(1, ratio))

    def excess(ratio):
        return abs((b - ratio * a).mean()) - reach(ratio)

    gap, ratio = (b - a).mean(), b.mean() / a.mean()
    assert answer["difference"] == approx([gap, gap - reach(1), gap + reach(1)])
    ends = [optimize.brentq(excess, 0.5, ratio), optimize.brentq(excess, ratio, 2)]
    assert answer["ratio"] == approx([ratio, *ends])


def test_separate_series_get_welchs_interval():
    a, b = series(3, 8), 2 * series(4, 40)
    (va, fa), (vb, fb) = variance_of_mean(a), variance_of_mean(b)
    answer = probe(a=a, b=b)["apart"]

    def p_value(gap=0.0, ratio=1.0):
        first = (ratio * a.mean() + gap, ratio * (va * (fa + 1)) ** 0.5, fa + 1)
        second = (b.mean(), (vb * (fb + 1)) ** 0.5, fb + 1)
        return stats.ttest_ind_from_stats(*first, *second, equal_var=False).pvalue

    assert [p_value(gap=end) for end in answer["difference"]] == approx([1, 0.05, 0.05])
    # The degrees of freedom are taken once, at the ratio itself.
    assert [p_value(ratio=end) for end in answer["ratio"]] == approx([1, 0.05, 0.05], rel=0.05)


def test_a_ratio_to_what_may_be_zero_is_unbounded():
    assert probe(a=series(5, 8, 0.1), b=series(6, 8))["apart"]["ratio"][1:] == [None, None]


def test_outliers_lie_five_robust_deviations_out():
    a = np.concatenate([series(7, 40), [113, 125, 60]])
    far = np.abs(a - np.median(a)) > 5 * stats.median_abs_deviation(a, scale="normal")
    assert probe(a=a)["outliers"] == far.tolist()
    assert far[-2:].all() and not far[:40].any()
