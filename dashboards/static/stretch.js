// The scores of one stretch of a video: about half a minute of frames, and the faces in them.

import { address, checked } from "./element.js";

const MOST_KEPT = 12;

export class Stretches {
  #asked = new Map();

  constructor(result, seconds) {
    Object.assign(this, { result, seconds });
  }

  startOf(time) {
    return Math.floor(time / this.seconds) * this.seconds;
  }

  around(time) {
    const start = this.startOf(time);
    if (!this.#asked.has(start)) {
      if (this.#asked.size >= MOST_KEPT) this.#asked.delete(this.#asked.keys().next().value);
      this.#asked.set(start, this.#fetch(start));
    }
    return this.#asked.get(start);
  }

  async #fetch(start) {
    try {
      const response = await checked(await fetch(address("stretch", { ...this.result, start })));
      return new Stretch(start, await response.json());
    } catch (error) {
      setTimeout(() => this.#asked.delete(start), 2000);
      throw error;
    }
  }
}

class Stretch {
  constructor(start, { frames, faces }) {
    this.start = start;
    this.frames = records(frames).map((frame) => ({ ...frame, faces: [] }));
    this.people = new Map();
    for (const face of records(faces)) {
      this.frames[face.row].faces.push(face);
      if (!this.people.has(face.person)) this.people.set(face.person, []);
      this.people.get(face.person).push(face);
    }
  }

  /** Find the scored frame that is nearest a time, if any is within `reach` seconds. */
  frameAt(time, reach) {
    const later = this.frames.findIndex((frame) => frame.time >= time);
    const near = later < 0 ? this.frames.slice(-1) : this.frames.slice(Math.max(later - 1, 0), later + 1);
    const [nearest] = near.sort((a, b) => Math.abs(a.time - time) - Math.abs(b.time - time));
    return nearest && Math.abs(nearest.time - time) <= reach ? nearest : null;
  }
}

function records(columns) {
  const filled = Object.entries(columns).filter(([, values]) => values);
  return filled[0][1].map((_, row) => Object.fromEntries(filled.map(([k, v]) => [k, v[row]])));
}
