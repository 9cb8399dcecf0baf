// Each command, by the id of its button. The button shows the key, and the key presses the button.

import { join, split, toggleConfirmed } from "segkit/segments";

export function commandsOf(editor, list) {
  const { player } = editor;
  const segment = () => editor.segments[editor.current];
  const step = frames => () => editor.goTo(player.frame + frames);
  const zoom = factor => () => {
    editor.view.reveal(player.frame);
    editor.view.zoom(factor, player.frame + 0.5);
  };
  const turn = places => () => editor.recordings[editor.wanted + places] && editor.open(editor.wanted + places);
  return {
    play: () => (player.playing ? player.pause() : player.play()),
    "play-segment": () => {
      editor.goTo(segment().start);
      if (segment().end - segment().start > 1) player.play(segment().end);
    },
    back: step(-1),
    forward: step(1),
    "far-back": step(-10),
    "far-forward": step(10),
    previous: () => editor.goToSegment(list.neighbour(-1)),
    next: () => editor.goToSegment(list.neighbour(1)),
    "zoom-in": zoom(2),
    "zoom-out": zoom(0.5),
    "zoom-all": zoom(0),
    split: () => editor.edit("split", segments => split(segments, player.frame)),
    join: () => editor.edit("join", segments => join(segments, editor.current, 1)),
    "join-back": () => editor.edit("join", segments => join(segments, editor.current, -1)),
    "start-here": () => editor.moveEdge(0, player.frame),
    "end-here": () => editor.moveEdge(1, player.frame + 1),
    confirm: () => editor.edit("confirm", segments => toggleConfirmed(segments, editor.current)),
    rename: () => editor.rename(segment().label),
    undo: () => editor.step("undo"),
    redo: () => editor.step("redo"),
    "by-uncertainty": () => list.sort(list.by === "uncertainty" ? "start" : "uncertainty"),
    "previous-recording": turn(-1),
    "next-recording": turn(1),
  };
}

/** A key as the buttons' `data-keys` spell it, such as "s", "Shift+ArrowLeft" or "Control+z". */
export function keyOf(event) {
  const isTyped = event.key.length === 1;
  const isControl = (event.ctrlKey && !event.altKey) || event.metaKey; // Control with Alt is AltGr
  const isShifted = event.shiftKey && (!isTyped || /[a-z]/i.test(event.key));
  const name = event.key === " " ? "Space" : isTyped ? event.key.toLowerCase() : event.key;
  return `${isControl ? "Control+" : ""}${event.altKey && !isTyped ? "Alt+" : ""}${isShifted ? "Shift+" : ""}${name}`;
}
