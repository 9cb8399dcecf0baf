"""From parameters to recorded runs: settings, the runner, sweeps, studies and comparisons."""
