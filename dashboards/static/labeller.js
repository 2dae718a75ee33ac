// Grade faces by key or by touch. The next faces are already here, so each shows at once, and an
// answer always names the face that was on screen when it was given.

import { PageElement, address, make, newId, post, sleep } from "./element.js";
import { outboxOf } from "./outbox.js";

const LOOK_MS = 200; // nobody judges a face faster, so an earlier key was meant for the last one
const FEWEST_IN_HAND = 6;
const ASK_AGAIN_MS = 4000;
const UNJUDGED = "cannot be judged";

customElements.define("smilereel-labeller", class extends PageElement {
  faces = []; // the first is on screen
  answered = [];
  more = 0;
  seenFrom = Infinity;

  build() {
    this.innerHTML = `
      <div class="work" hidden>
        <figure><div class="face"></div><figcaption class="note left"></figcaption></figure>
        <div class="choices"><b>How big is this smile?</b></div>
      </div>
      <p class="empty note" hidden></p>
      <div class="row"><button class="undo" disabled><kbd>U</kbd> Undo</button>
        <span class="status note" role="status"></span></div>`;
    const choices = [
      ...this.props.stages.map(([name, meaning], grade) => [`${grade}`, grade, name, meaning]),
      ["X", UNJUDGED, "Cannot be judged", "Covered, turned away, blurred, or not a face."],
      ["S", "skip", "Skip", ""],
    ];
    for (const [key, choice, name, meaning] of choices) {
      const onclick = (event) => this.answer(choice, event);
      const parts = [make("kbd", {}, key), ` ${name} `, make("small", {}, meaning)];
      this.part("choices").append(make("button", { onclick }, ...parts));
    }
    this.part("undo").onclick = () => this.undo();
    this.onKeys((event) => {
      const key = event.key.toUpperCase();
      const chosen = choices.find(([own]) => own === key);
      if (!event.repeat && chosen) this.answer(chosen[1], event);
      if (!event.repeat && key === "U") this.undo();
      return chosen || key === "U";
    });
    this.outbox = outboxOf(this.who);
    this.outbox.onChange = (error, isFinal) => this.report(error, isFinal);
    this.keepSupplied();
  }

  answer(choice, event) {
    if (!this.faces.length) return;
    if (event.timeStamp < this.seenFrom) {
      this.say("That came before this face could be seen, so it was not counted.");
      return;
    }
    const face = this.faces.shift();
    const id = newId();
    this.answered.push({ face, id });
    this.show();
    this.outbox.add("labelling/answer", { id, task: face.task, choice });
    if (this.faces.length < FEWEST_IN_HAND) this.wake?.();
  }

  undo() {
    const last = this.answered.pop();
    if (!last) return;
    this.faces.unshift(last.face);
    this.show();
    this.outbox.add("labelling/undo", { id: last.id });
  }

  show() {
    const [face] = this.faces;
    this.seenFrom = Infinity;
    this.part("work").hidden = !face;
    this.part("undo").disabled = !this.answered.length;
    this.dataset.face = face?.key ?? "";
    this.count();
    if (!face) return;
    this.part("face").replaceChildren(face.image, face.frame);
    const shown = performance.now();
    requestAnimationFrame(() => {
      if (this.faces[0] === face) this.seenFrom = Math.max(shown + LOOK_MS, performance.now());
    });
  }

  count() {
    const [face] = this.faces;
    const left = this.faces.length + this.more;
    this.part("empty").hidden = Boolean(face);
    this.part("empty").textContent = left
      ? "Fetching more faces…"
      : "No faces are waiting for you. The queue fills when new footage is scored.";
    this.part("left").textContent = face ? `${left} waiting for ${this.who}. From ${face.task.name}.` : "";
  }

  report(error, isFinal) {
    const unsent = this.outbox.keys.length;
    if (isFinal) this.refused = error.message;
    if (error && !isFinal) {
      const why = error.status ? error.message : "The server is not answering.";
      this.say(`${why} Answers kept in this browser until they can be sent: ${unsent}.`, true);
    } else if (this.refused) this.say(this.refused, true);
    else this.say(unsent ? "Saving…" : "Saved.");
  }

  async keepSupplied() {
    await this.outbox.flush();
    while (this.isConnected) {
      if (this.faces.length < FEWEST_IN_HAND) {
        await this.fetchFaces().catch((error) => this.say(error.message, true));
      }
      await Promise.race([sleep(ASK_AGAIN_MS), new Promise((wake) => (this.wake = wake))]);
    }
  }

  async fetchFaces() {
    const known = [...this.faces, ...this.answered.slice(-2000).map(({ face }) => face)];
    const have = known.map((face) => face.key);
    const reply = await (await post(address("labelling/faces"), { have }, this.who)).json();
    await Promise.all(reply.faces.map(prepare));
    const wasEmpty = !this.faces.length;
    this.faces.push(...reply.faces);
    this.more = reply.more;
    if (wasEmpty) this.show();
    else this.count();
  }
});

/** Decode a face's picture ahead of time, and frame the face, as others may be in it. */
async function prepare(face) {
  face.image = make("img", { src: face.picture, alt: "The face to grade" });
  await face.image.decode();
  const { naturalWidth: across, naturalHeight: down } = face.image;
  const [left, top, width, height] = face.box.map((v, n) => `${(100 * v) / (n % 2 ? down : across)}%`);
  face.frame = make("div", { className: "frame" });
  Object.assign(face.frame.style, { left, top, width, height });
}
