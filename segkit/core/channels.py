"""Recordings that are used together must hold each channel in the same column, whatever order their files have."""

from collections.abc import Sequence
from dataclasses import replace

from segkit.core.errors import InputError
from segkit.core.notes import note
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
    if own is None or channels is None or own == channels or len(own) != len(channels):
        return recording
    places = {name: i for i, name in enumerate(own)}
    if len(places) == len(own) and places.keys() == set(channels):
        features = series.features.take([places[name] for name in channels], axis=1)
        return replace(recording, series=Series(features, series.frames), channels=channels)
    differing = [
        (i, name, wanted) for i, (name, wanted) in enumerate(zip(own, channels, strict=True)) if name != wanted
    ]
    for i, name, wanted in differing:
        if wanted in places:
            raise InputError(
                f"{recording.name}: feature {i + 1} is '{name}' where '{wanted}' is expected, and the headers do not "
                "hold the same names, each once. Give the files the same columns"
            )
    _, name, wanted = differing[0]
    note(f"{recording.name}: columns are matched by position, so '{name}' is taken for '{wanted}'")
    return recording
