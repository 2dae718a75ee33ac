// Feed a <video> with the seconds around its playhead, which the server encodes on demand.
// The element's own clock is then the footage's, however long that is.

import { address, checked } from "./element.js";

const CODECS = 'video/mp4; codecs="avc1.42E01F, mp4a.40.2"';
const SECONDS_AT_ONCE = { paused: 2, playing: 8 };
const SECONDS_AHEAD = { paused: 1, playing: 12 };

export class Stream {
  #request = null; // {start, end, stop}
  #failedAt = null;

  constructor(video, { result, length }, signal, onError) {
    Object.assign(this, { video, result, length, signal, onError });
    const Source = window.MediaSource ?? window.ManagedMediaSource;
    if (!Source?.isTypeSupported(CODECS)) {
      onError(new Error("This browser cannot play H.264 video."));
      return;
    }
    this.source = new Source();
    this.source.addEventListener("sourceopen", () => this.#open(), { once: true });
    video.disableRemotePlayback = true; // an iPhone asks for this
    video.src = URL.createObjectURL(this.source);
    signal.addEventListener("abort", () => this.#request?.stop.abort());
  }

  #open() {
    URL.revokeObjectURL(this.video.src);
    this.source.duration = this.length;
    this.buffer = this.source.addSourceBuffer(CODECS);
    for (const event of ["seeking", "timeupdate", "play", "waiting"]) {
      this.video.addEventListener(event, () => this.fill());
    }
    this.fill();
  }

  /** Fetch the first whole second that is missing ahead of the playhead, and those after it. */
  fill() {
    if (!this.buffer || this.signal.aborted) return;
    const state = this.video.paused ? "paused" : "playing";
    const now = Math.min(Math.floor(this.video.currentTime), Math.ceil(this.length) - 1);
    let start = now;
    while (start < this.length && this.#has(start)) start += 1;
    if (this.#request) {
      const isUseful = this.#request.start <= start && start <= this.#request.reached + 1;
      if (!isUseful && start <= now + 1 && start < this.length) this.#request.stop.abort();
      return;
    }
    if (start >= this.length && this.source.readyState === "open") this.source.endOfStream();
    const isNeeded = start < this.length && start <= now + SECONDS_AHEAD[state];
    if (!isNeeded || start === this.#failedAt) return;
    let end = start + 1;
    while (end < Math.min(start + SECONDS_AT_ONCE[state], this.length) && !this.#has(end)) end += 1;
    this.#load(start, end);
  }

  #has(second) {
    const { buffered } = this.buffer;
    const end = Math.min(second + 1, this.length);
    for (let n = 0; n < buffered.length; n++) {
      if (buffered.start(n) <= second + 0.005 && buffered.end(n) >= end - 0.005) return true;
    }
    return false;
  }

  async #load(start, end) {
    const request = (this.#request = { start, reached: start, stop: new AbortController() });
    try {
      const url = address("video", { ...this.result, start, seconds: end - start });
      const response = await checked(await fetch(url, { signal: request.stop.signal }));
      if (this.source.readyState === "open") this.buffer.abort(); // forget any half fragment
      this.buffer.timestampOffset = start;
      const reader = response.body.getReader();
      for (let piece; !(piece = await reader.read()).done; ) {
        this.buffer.appendBuffer(piece.value);
        await new Promise((done) => this.buffer.addEventListener("updateend", done, { once: true }));
        while (request.reached < end && this.#has(request.reached)) request.reached += 1;
      }
      this.#failedAt = this.#has(start) ? null : start;
    } catch (error) {
      if (!request.stop.signal.aborted) {
        this.#failedAt = start;
        setTimeout(() => (this.#failedAt = null), 2000);
        this.onError(error);
      }
    }
    this.#request = null;
    this.fill();
  }
}
