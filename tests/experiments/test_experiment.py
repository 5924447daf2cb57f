import numpy as np
import pytest
from scipy import stats

from tdtui import Run, TdtuiError, experiment, load_world, solve
from tdtui.experiments.experiment import Experiment


def test_results_are_the_means_of_the_very_runs_that_a_seed_gives():
    (result,) = experiment("random-walk", runs=40, episodes=30, seed=5)
    runs = [Run("random-walk", seed=seed).learn(episodes=30) for seed in range(5, 45)]
    lengths = np.array([run.curve.lengths for run in runs])
    np.testing.assert_allclose(result.lengths.mean, lengths.mean(axis=0))
    np.testing.assert_allclose(result.lengths.ci95, stats.sem(lengths) * stats.t.ppf(0.975, 39))
    assert result.late["length"].mean == pytest.approx(lengths[:, 24:].mean())
    errors = [np.sqrt(np.mean((run.V[0, 1:6] - np.arange(1, 6) / 6) ** 2)) for run in runs]
    assert result.errors.mean[-1] == pytest.approx(np.mean(errors))


def test_results_do_not_depend_on_the_threads():
    one, three = (
        experiment("cliff", ["sarsa", "double-q"], alpha=[0.1, 0.5], runs=37, episodes=20, threads=n)
        for n in (1, 3)
    )
    assert [result.label for result in one] == [
        "SARSA α 0.1",
        "SARSA α 0.5",
        "Double Q α 0.1",
        "Double Q α 0.5",
    ]
    assert [r.returns.ci95.tobytes() for r in one] == [r.returns.ci95.tobytes() for r in three]


@pytest.mark.slow
def test_the_cliff_matches_both_references():
    references = [[(-26.90, 0.07), (-27.6, 0.75)], [(-50.06, 0.07), (-49.4, 0.55)]]
    for result, figures in zip(
        experiment("cliff", ["sarsa", "q-learning"], runs=3000), references, strict=True
    ):
        late = result.late["return"]
        assert all(
            abs(late.mean - mean) < 4 * np.hypot(late.standard_error, error) for mean, error in figures
        )


def test_maximization_bias_matches_its_reference():
    plain, double = experiment("maximization-bias", ["q-learning", "double-q"], runs=2000, episodes=300)
    # Going left makes an episode two steps long. The references come from 500 runs.
    for episode, share in [(20, 0.95), (300, 0.12)]:
        error = np.hypot(plain.lengths.standard_error[episode - 1], np.sqrt(share * (1 - share) / 500))
        assert abs(plain.lengths.mean[episode - 1] - 1 - share) < 4 * error
    assert 0.05 < double.late["length"].mean - 1 < plain.late["length"].mean - 1


def test_exact_values_of_the_new_worlds():
    np.testing.assert_allclose(
        solve("random-walk-19", policy="random").V[0, 1:-1], np.linspace(-0.9, 0.9, 19), atol=1e-12
    )
    assert solve("maximization-bias").Q[0, 1, :2].tolist() == [0, -0.1]


def test_long_experiments_keep_a_bounded_number_of_points():
    (result,) = experiment("cliff", runs=1, episodes=25_001)
    assert (len(result.episodes), result.episodes[-1]) == (8334, 25_001)
    run = Run("cliff").learn(episodes=25_001)
    assert result.overall["length"].mean == pytest.approx(run.steps / 25_001)


def test_an_interrupted_experiment_keeps_its_finished_runs():
    world = load_world("cliff")
    trial = Experiment(world, [world.settings], 10**7, 50)
    job = trial.running()
    while not trial.progress:
        next(job)
    job.close()
    assert 0 < trial.results()[0].runs < 10**7


def test_learners_with_too_many_exact_values_between_them_are_refused(monkeypatch):
    monkeypatch.setattr("tdtui.experiments.experiment.MOST_EXACT_VALUES", 2 * 48)
    assert len(experiment("cliff", epsilon=[0.1, 0.2, 0.3], runs=1, episodes=1)) == 3  # All aim at Q*.
    with pytest.raises(TdtuiError, match="3 different tables of 48 exact values"):
        experiment("cliff", "sarsa", epsilon=[0.1, 0.2, 0.3], runs=1, episodes=1)
