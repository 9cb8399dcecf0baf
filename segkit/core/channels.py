"""Recordings that are used together must hold each channel in the same column, whatever order their files have."""

from collections.abc import Sequence
from dataclasses import replace

from segkit.core.errors import InputError
from segkit.core.recording import Recording, Series


def first_channels(recordings: Sequence[Recording]) -> tuple[str, ...] | None:
    """The names in the first recording that has any."""
    return next((one.channels for one in recordings if one.channels), None)


def in_one_order(recordings: Sequence[Recording]) -> list[Recording]:
    channels = first_channels(recordings)
    return [in_order(one, channels) for one in recordings]


def in_order(recording: Recording, channels: tuple[str, ...] | None) -> Recording:
    """The recording with its columns in the order of `channels`. Without names to go by, they stay as they are."""
    own, series = recording.channels, recording.series
    if own is None or channels is None or own == channels:
        return recording
    places = {name: i for i, name in enumerate(own)}
    if len(places) == len(own) == len(channels) and places.keys() == set(channels):
        features = series.features.take([places[name] for name in channels], axis=1)
        return replace(recording, series=Series(features, series.frames), channels=channels)
    if len(own) != len(channels) or places.keys() != set(channels):
        problem = f"only one of them has {', '.join(map(repr, sorted(places.keys() ^ set(channels))[:6]))}"
    else:
        problem = "they repeat a name, in another order"
    raise InputError(
        f"{recording.name}: its columns differ from those of the first file or the model: {problem}. "
        "Give them the same names, or match them by position with --columns 1,2,..."
    )
