import numpy as np
from stats import assert_rejected, assert_within_error, z_score

from caronfox.inference.collapsed import proposal, walker


def log_banana(x):
    """A normalised density: a thin curved ridge whose width changes along it."""
    width = 0.02 * np.exp(0.2 * x[:, 0])
    noise = np.column_stack([x[:, 0], (x[:, 1] - 0.1 * x[:, 0] ** 2) / width, x[:, 2] / 0.3])
    return -(noise**2).sum(axis=1) / 2 - np.log(0.3 * width) - 1.5 * np.log(2 * np.pi)


def test_the_proposal_follows_a_ridge_and_knows_its_density():
    rng = np.random.default_rng(1)
    start = proposal.around(np.zeros(3), np.diag([1, 0.02, 0.3]) ** 2)
    fitted, _ = proposal.explore(log_banana, start, rng)
    noise = fitted.draw_noise(rng, 100_000)
    points = fitted.place(noise)
    assert np.allclose(fitted.noise_of(points.x), noise)

    constant = np.linalg.slogdet(fitted.axes)[1] + 1.5 * np.log(2 * np.pi)
    weights = np.exp(log_banana(points.x) - points.log_density + constant)
    assert weights.mean() ** 2 / np.mean(weights**2) > 0.5
    assert_within_error(z_score(weights[:, None] * points.x[:, :2] ** [0, 1], [1, 0.1]))
    assert_rejected(z_score(weights * np.exp(-points.log_jacobian), 1))


def test_only_a_path_of_every_try_changes_the_number_of_tries():
    path = np.random.default_rng(1).normal(size=(200, 2))
    start = proposal.around(np.zeros(2), np.eye(2))
    tuning = walker.first_tuning(start, proposal.Sample(path, np.ones(200))) | {"tries": 48}
    assert walker.retuned(tuning, path)["tries"] == 4
    assert walker.retuned(tuning, path, every_try=False)["tries"] == 48
