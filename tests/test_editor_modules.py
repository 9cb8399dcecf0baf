"""The editor's logic, without its page. A browser only runs the JavaScript."""

import json

import pytest

from segkit.reports.editor import import_map

MODULES = """
const [s, {History}, {Palette}, {View, Clock, stamp}] = await Promise.all(
  ["segments", "history", "colours", "clock"].map(name => import(`segkit/${name}`)));
"""


@pytest.fixture
def run(page):
    page.set_content(f'<script type="importmap">{json.dumps(import_map())}</script>')
    return lambda code: page.evaluate(f"async () => {{ {MODULES} {code} }}")


def test_random_edits_agree_with_an_array_of_frames_and_can_be_replayed(run):
    assert run("""
        let seed = 1, refused = 0;
        const random = n => (seed = (seed * 48271) % 2147483647) % n;
        const spread = segments => segments.flatMap(one => Array(one.end - one.start).fill(one.label));
        let segments = [{start: 0, end: 60, label: "a"}], frames = spread(segments);
        for (let step = 0; step < 3000; step++) {
          const [i, frame, label, before] = [random(segments.length), random(60), "abc"[random(3)], segments];
          const {start, end} = before[i], frozen = JSON.stringify(before);
          try {
            switch (random(6)) {
              case 0: case 1: segments = s.split(before, frame); break;
              case 2: segments = s.join(before, i, 1); frames.fill(before[i].label, end, before[i + 1].end); break;
              case 3: segments = s.move(before, i, frame);
                      frames.fill(before[i].label, frame, start).fill(before[i - 1].label, start, frame); break;
              case 4: segments = s.relabel(before, i, label); frames.fill(label, start, end); break;
              case 5: segments = s.rename(before, "c", label); frames = frames.map(x => x === "c" ? label : x);
            }
          } catch (error) { if (error instanceof s.Refusal) refused++; else throw error; }
          const {index, removed, inserted} = s.difference(before, segments);
          if (`${spread(s.fromRecord({segments}, 60))}` !== `${frames}`) return step;
          if (JSON.stringify(before) !== frozen) return step;
          if (JSON.stringify(before.toSpliced(index, removed, ...inserted)) !== JSON.stringify(segments)) return step;
        }
        return refused > 100 && "right";
    """) == "right"  # fmt: skip


def test_a_correction_confirms_what_it_touches(run):
    assert run("""
        const three = [0, 1, 2].map(i => ({start: 9 * i, end: 9 * i + 9, label: `${i}`, probability: 0.75}));
        return [s.move(three, 1, 5), s.relabel(three, 2, "x"), s.split(three, 3), s.rename(three, "0", "x")]
          .map(segments => segments.map((_, i) => s.uncertainty(segments, i)));
    """) == [[0, 0, 0.25], [0.25, 0.25, 0], [0.25] * 4, [0.25] * 3]  # fmt: skip


def test_a_new_edit_ends_what_can_be_redone(run):
    assert run("""
        const history = new History(0);
        history.push(1, "one"); history.push(2, "two");
        const seen = [history.undo(), history.state];
        history.push(3, "three");
        return [...seen, history.redo(), history.undo(), history.undo(), history.undo(), history.state];
    """) == ["two", 1, None, "three", "one", None, 0]  # fmt: skip


def test_twenty_actions_have_twenty_colours_which_stay(run):
    before, after = run("""
        const palette = new Palette(), labels = Array.from({length: 20}, (_, i) => `${i}`);
        palette.use(labels);
        const before = labels.map(label => palette.fill(label));
        palette.rename("3", "walk"); labels[3] = "walk"; labels[7] = "new";
        palette.use(labels.toReversed());
        return [before, labels.map(label => palette.fill(label))];
    """)
    assert len(set(before)) == 20 and after == before


def test_zooming_keeps_the_frame_under_the_pointer(run):
    assert run("""
        const view = new View(1000), clock = new Clock({fps: 25, start: 1});
        view.zoom(4, 600);
        return [view.first, view.span, clock.frame(1.41), stamp(59.999), stamp(3725.5)];
    """) == [450, 250, 10, "1:00.00", "1:02:05.50"]  # fmt: skip
