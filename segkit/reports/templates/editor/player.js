// The current frame, and the video that shows it. Without a video, time runs by the browser's clock.

import { Clock, clamp } from "segkit/clock";

const RATE_WITHOUT_CLOCK = 25;

export class Player {
  frame = 0;
  playing = false;

  constructor(video, onFrame, onProblem) {
    Object.assign(this, { video, onFrame, onProblem });
    video.onerror = () => this.about && onProblem("This browser cannot play the video, or it has moved.");
    video.onloadeddata = () => this.#check();
    video.onseeked = () => this.#checkSeek();
    this.#watchPictures();
  }

  /** A pause may leave one more frame on the screen than was asked for. Seeking again puts that right. */
  #watchPictures() {
    this.video.requestVideoFrameCallback?.((_, { mediaTime }) => {
      const isStill = this.isLoaded && !this.playing && !this.video.seeking;
      if (isStill && this.times.frame(mediaTime + 0.002) !== this.frame && this.retries++ < 2) this.video.currentTime += 0.001;
      this.#watchPictures();
    });
  }

  /** `about` is the recording's video, if it has one: its address, its own clock, its length and its size. */
  load(frames, clock, about) {
    this.pause();
    Object.assign(this, { frames, about, frame: 0, rate: clock?.fps ?? RATE_WITHOUT_CLOCK, times: about && new Clock(about.clock) });
    this.#use(about?.address);
  }

  choose(file) {
    this.#use(URL.createObjectURL(file));
    this.isOtherFile = Boolean(this.about.bytes) && file.size !== this.about.bytes;
  }

  #use(address) {
    Object.assign(this, { isLoaded: false, isOtherFile: false, sought: null });
    this.onProblem(null);
    if (address) this.video.src = address;
    else this.video.removeAttribute("src");
    this.video.load();
  }

  #check() {
    if (this.isLoaded) return;
    const { video, about } = this;
    this.isLoaded = true;
    const hasShape = Math.abs(video.videoWidth / video.videoHeight / about.shape - 1) < 0.03;
    if (this.isOtherFile || !hasShape || Math.abs(video.duration - about.duration) > 0.25) {
      this.onProblem("This is not the video that the page was made for, so its frames may not be the labelled ones.");
    }
    this.seek(this.frame);
  }

  #checkSeek() {
    if (this.sought !== null && !this.video.seeking && Math.abs(this.video.currentTime - this.sought) > 0.3) {
      this.onProblem("This video cannot seek, so it shows another frame. Open the page from disk, or use segkit edit.");
    }
    this.sought = null;
  }

  seek(frame) {
    this.frame = clamp(Math.floor(frame), 0, this.frames - 1);
    this.retries = 0;
    this.started = { frame: this.frame, at: performance.now() };
    if (this.isLoaded) {
      this.sought = (this.times.seconds(this.frame) + this.times.seconds(this.frame + 1)) / 2;
      this.video.currentTime = this.sought;
      if (!this.video.seeking) this.#checkSeek();
    }
    this.onFrame();
  }

  /** Plays up to frame `end`, and stops on the one before it. */
  play(end = this.frames) {
    this.end = end;
    this.seek(this.frame < end - 1 ? this.frame : 0);
    if (this.isLoaded) this.video.play().catch(() => {}); // a pause may come before it starts
    if (!this.playing) requestAnimationFrame(() => this.#follow());
    this.playing = true;
  }

  pause() {
    if (!this.playing) return;
    this.playing = false;
    this.video.pause();
    this.seek(this.frame);
  }

  #follow() {
    if (!this.playing) return;
    const { started, video } = this;
    const byTimer = started.frame + ((performance.now() - started.at) / 1000) * this.rate;
    const frame = this.isLoaded ? this.times.frame(video.currentTime) : Math.floor(byTimer);
    this.frame = clamp(video.ended ? this.end : frame, 0, this.end - 1);
    if (this.frame === this.end - 1) return this.pause();
    this.onFrame();
    requestAnimationFrame(() => this.#follow());
  }
}
