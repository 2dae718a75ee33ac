// The player that is the review: the picture, its grades and the curve all follow one clock.
// For a video that clock is the <video>'s own. An album counts one photo a second.

import { PageElement, address, clamp, make, newId, post } from "./element.js";
import * as drawing from "./drawing.js";
import { Stream } from "./stream.js";
import { Stretches } from "./stretch.js";

const { GUTTER, MARK_STYLES, clock } = drawing;
const HELD_SECONDS = 0.5; // for which a scored frame's faces stand for those around it
const LAYOUT = `
  <div class="top">
    <div class="screen"><div class="picture"><canvas class="grades"></canvas></div></div>
    <div class="side">
      <h3 class="where"></h3>
      <ul class="people"></ul>
      <details class="heat"><summary>Heat maps</summary><div class="row"></div></details>
    </div>
  </div>
  <div class="row controls">
    <button class="play" title="Space">Play</button>
    <button class="earlier" title="Left arrow; with Shift, 5 seconds" aria-label="Earlier">◂</button>
    <button class="later" title="Right arrow; with Shift, 5 seconds" aria-label="Later">▸</button>
    <button class="back" title="P">Previous mark</button>
    <button class="on" title="N">Next mark</button>
    <button class="best" title="B">Best moment</button>
    <button class="cover">Use as thumbnail</button>
    <form class="row remark">
      <input name="text" type="text" maxlength="5000" required autocomplete="off"
        placeholder="Comment on this moment" aria-label="Comment on this moment">
      <button>Add</button>
    </form>
  </div>
  <div class="track detail"><canvas class="curve"></canvas>
    <div class="lanes"><canvas></canvas></div><div class="playhead"></div></div>
  <div class="track whole"><canvas></canvas><div class="playhead"></div></div>
  <div class="row note"><span class="legend"></span><span class="status" role="status"></span></div>`;

customElements.define("smilereel-player", class extends PageElement {
  time = 0;

  build() {
    const { result, length, rate, stretch_seconds, size, start } = this.props;
    this.innerHTML = LAYOUT;
    this.isAlbum = !rate;
    this.stretches = new Stretches(result, stretch_seconds);
    this.part("whole").hidden = length <= stretch_seconds;
    this.part("lanes").hidden = this.part("play").hidden = this.isAlbum;
    this.part("heat").hidden = !this.props.is_smile;
    this.part("best").hidden = this.props.apex === null;
    for (const [kind, [symbol, color]] of Object.entries(MARK_STYLES)) {
      this.part("legend").append(make("b", { style: `color: ${color}` }, symbol), `\u00a0${kind} `);
    }
    if (this.isAlbum) {
      this.media = make("img", { alt: "This photo", onload: () => this.photoLoaded() });
    } else {
      this.media = make("video", { playsInline: true });
      this.part("picture").style.setProperty("--shape", size[0] / size[1]);
      this.followVideo();
    }
    this.part("picture").prepend(this.media);
    this.listen();
    this.seek(start);
    const resizing = new ResizeObserver(() => this.update());
    resizing.observe(this.part("picture"));
    resizing.observe(this.part("detail"));
  }

  followVideo() {
    const video = this.media;
    const onError = (error) => this.say(`No video. ${error.message}`, true);
    this.stream = new Stream(video, this.props, this.leaving.signal, onError);
    const onFrame = (_, { mediaTime }) => {
      if (!video.seeking && !video.paused) this.moveTo(mediaTime);
      video.requestVideoFrameCallback(onFrame);
    };
    video.requestVideoFrameCallback(onFrame);
    video.onplay = () => {
      this.part("play").textContent = "Pause";
      this.drawFrame();
    };
    video.onpause = () => {
      this.part("play").textContent = "Play";
      this.seek(this.time); // the picture may have run on past the last frame that was drawn
    };
    video.onseeking = () => this.classList.add("seeking");
    video.onseeked = () => {
      this.classList.remove("seeking");
      this.moveTo(Math.floor(video.currentTime * this.props.rate) / this.props.rate);
    };
    this.leaving.signal.addEventListener("abort", () => video.pause());
  }

  listen() {
    const actions = {
      play: () => this.playOrPause(),
      earlier: (event) => this.step(-1, event.shiftKey),
      later: (event) => this.step(1, event.shiftKey),
      back: () => this.jump(-1),
      on: () => this.jump(1),
      best: () => this.seek(this.props.apex ?? 0),
      cover: () => this.send("thumbnail", {}, "This is now the thumbnail."),
    };
    for (const [name, action] of Object.entries(actions)) this.part(name).onclick = action;
    this.part("picture").onclick = actions.play;
    const keys = {
      " ": actions.play,
      ArrowLeft: actions.earlier,
      ArrowRight: actions.later,
      p: actions.back,
      n: actions.on,
      b: actions.best,
      c: () => this.part("remark").text.focus(),
    };
    this.onKeys((event, target) => {
      const isForAnother = !this.contains(target) && target.closest?.("button, a, [role=slider]");
      const action = !isForAnother && (keys[event.key] ?? keys[event.key.toLowerCase()]);
      if (action) action(event);
      return action;
    });
    const remark = this.part("remark");
    remark.text.onfocus = () => this.media.pause?.();
    remark.onsubmit = async (event) => {
      event.preventDefault();
      const text = remark.text.value;
      remark.reset();
      remark.text.blur();
      const isSaved = await this.send("comment", { text }, "Comment added.");
      if (!isSaved) remark.text.value = text;
    };
    this.querySelector("details").ontoggle = () => this.drawFrame();
    this.scrubbable(this.part("detail"), () => this.span);
    this.scrubbable(this.part("whole"), () => this.whole);
  }

  /** Seek by clicking or dragging. A click near a mark, in the marks' row, goes to that mark. */
  scrubbable(track, spanOf) {
    const pointed = (event, span) => {
      const { left, top, width } = track.getBoundingClientRect();
      const perPixel = (span.to - span.from) / (width - GUTTER);
      const time = clamp(span.from + (event.clientX - left - GUTTER) * perPixel, span.from, span.to - 0.02);
      const gap = (mark) => Math.abs(mark.time + (this.isAlbum ? 0.5 : 0) - time);
      const near = this.props.marks.filter((mark) => gap(mark) < 8 * perPixel);
      const marks = event.clientY - top < 20 ? near.sort((a, b) => gap(a) - gap(b)) : [];
      return { time: marks[0]?.time ?? (this.isAlbum ? Math.floor(time) : time), marks };
    };
    track.onpointerdown = (event) => {
      track.setPointerCapture(event.pointerId);
      this.seek(pointed(event, spanOf()).time);
    };
    track.onpointermove = (event) => {
      const { time, marks } = pointed(event, spanOf());
      track.title = marks.map((mark) => mark.text).join("\n");
      if (track.hasPointerCapture(event.pointerId)) this.seek(time);
    };
  }

  get whole() {
    return { from: 0, to: this.props.length };
  }

  get span() {
    const from = this.stretches.startOf(this.time);
    return { from, to: Math.min(from + this.stretches.seconds, this.props.length) };
  }

  get tick() {
    return 1 / (this.props.rate ?? 1);
  }

  playOrPause() {
    if (this.isAlbum) return;
    if (!this.media.paused) return this.media.pause();
    if (this.time > this.props.length - 2 * this.tick) this.seek(0);
    this.media.play().catch(() => {}); // a pause may overtake it
  }

  step(direction, isLong) {
    this.media.pause?.();
    this.seek(this.time + direction * (isLong ? 5 : this.tick));
  }

  jump(direction) {
    const ahead = this.props.marks.filter((mark) => direction * (mark.time - this.time) > 0.6 * this.tick);
    const mark = ahead.at(direction > 0 ? 0 : -1);
    if (!mark) return;
    this.media.pause?.();
    this.seek(mark.time);
    this.say(mark.text);
  }

  seek(wanted) {
    const time = Math.round(clamp(wanted, 0, this.props.length - this.tick) / this.tick) * this.tick;
    if (this.isAlbum) {
      const src = address("picture", { ...this.props.result, time, kind: "frame" });
      if (this.media.getAttribute("src") !== src) this.classList.add("seeking");
      this.media.src = src;
    } else {
      this.classList.add("seeking");
      this.media.currentTime = time + this.tick / 2; // the middle of the frame
      this.stream.fill();
    }
    this.moveTo(time);
  }

  photoLoaded() {
    this.part("picture").style.setProperty("--shape", this.media.naturalWidth / this.media.naturalHeight);
    this.classList.remove("seeking");
    this.drawFrame();
  }

  async moveTo(time) {
    this.time = time + 1e-6;
    const { from, to } = this.span;
    if (this.stretch?.start !== from) {
      const stretch = await this.stretches.around(from).catch((error) => this.say(error.message, true));
      if (stretch?.start !== this.span.from) return;
      this.stretch = stretch;
      this.update();
    }
    const isNearEnd = this.media.paused === false && to - time < 5 && to < this.props.length;
    if (isNearEnd) this.stretches.around(to).catch(() => {});
    this.drawFrame();
  }

  update() {
    const { overview } = this.props;
    if (!this.part("whole").hidden) {
      const frames = overview.time.map((time, row) => ({ time, group: overview.group[row] }));
      drawing.drawCurve(this.part("whole").firstChild, this.whole, frames, this.props, this.isAlbum);
    }
    if (this.stretch?.start !== this.span.from) return;
    drawing.drawCurve(this.part("curve"), this.span, this.stretch.frames, this.props, this.isAlbum);
    if (!this.isAlbum) drawing.drawLanes(this.part("lanes").firstChild, this.span, this.stretch);
    this.drawFrame();
  }

  drawFrame() {
    if (this.stretch?.start !== this.span.from) return;
    const frame = (this.frame = this.stretch.frameAt(this.time, HELD_SECONDS));
    const faces = frame?.faces ?? [];
    const middle = this.time + (this.isAlbum ? 0.5 : 0);
    for (const [track, { from, to }] of [["detail", this.span], ["whole", this.whole]]) {
      const share = (middle - from) / (to - from);
      this.part(track).lastChild.style.left = `calc(${GUTTER}px + (100% - ${GUTTER}px) * ${share})`;
    }
    const score = (frame?.group ?? null) === null ? "no face scored" : `${this.inWords(frame.group)} of 5`;
    this.part("where").textContent = `${frame?.photo ?? clock(this.time)} · ${score}`;
    this.dataset.time = frame?.time ?? "";
    this.sourceWidth = frame?.width ?? this.props.size?.[0];
    drawing.drawFaces(this.part("grades"), faces, this.sourceWidth, (face) => this.describe(face));
    this.listPeople(frame, faces);
  }

  inWords(grade) {
    return `${this.props.stages[clamp(Math.floor(grade + 0.5), 0, 5)]} ${grade.toFixed(1)}`.trim();
  }

  describe(face) {
    return face.smile === null ? "Not scored" : this.inWords(face.smile);
  }

  /** While it plays the list is only text. When it stops, each face can be corrected. */
  listPeople(frame, faces) {
    const isStill = this.media.paused !== false && !this.classList.contains("seeking");
    const state = JSON.stringify([frame?.time, isStill, this.props.marks.length, this.part("heat").open]);
    if (state === this.listed) return; // or an open menu would close whenever the page is redrawn
    this.listed = state;
    const inOrder = faces.toSorted((a, b) => a.person.localeCompare(b.person));
    this.part("people").replaceChildren(...inOrder.map((face) => this.person(frame, face, isStill)));
    if (isStill && this.part("heat").open) this.showHeat(frame);
  }

  person(frame, face, isStill) {
    const detail = face.smile === null ? face.unscored : `± ${face.reach.toFixed(1)}`;
    const words = make("span", {}, `${this.describe(face)} `, make("small", { className: "note" }, detail));
    const isOnIt = ({ kind, time, box }) =>
      kind === "correction" && Math.abs(time - frame.time) < 1e-3 && holds(box, face.box);
    for (const { text } of this.props.marks.filter(isOnIt)) words.append(make("div", { className: "note" }, `✎ ${text}`));
    const portrait = make("canvas", { width: 80, height: 80 });
    const zoom = (this.media.videoWidth ?? this.media.naturalWidth) / this.sourceWidth;
    const [x, y, width, height] = face.box.map((value) => value * zoom);
    if (zoom && !this.classList.contains("seeking")) {
      portrait.getContext("2d").drawImage(this.media, x + (width - height) / 2, y, height, height, 0, 0, 80, 80);
    }
    const row = make("li", {}, portrait, make("b", { className: "letter" }, face.person), words);
    if (isStill && this.props.may_correct) row.append(this.corrector(frame, face));
    return row;
  }

  corrector(frame, face) {
    const choices = ["Correct…", ...this.props.stages, "Cannot be judged"];
    const menu = make("select", { ariaLabel: `Correct person ${face.person}` });
    menu.append(...choices.map((choice) => make("option", {}, choice)));
    menu.onchange = () => {
      const grade = menu.selectedIndex <= this.props.stages.length ? menu.selectedIndex - 1 : null;
      menu.selectedIndex = 0;
      menu.blur();
      this.listed = null;
      const saved = "Saved. The next retrain will learn from it.";
      if (grade !== -1) this.send("correct", { time: frame.time, box: face.box, grade }, saved);
    };
    return menu;
  }

  showHeat(frame) {
    const ways = { maem: "Everyone equal (MAEM)", maem_w: "Weighted by size and place (MAEMw)" };
    const figures = Object.entries(ways).map(([kind, title]) => {
      const src = address("picture", { ...this.props.result, time: frame?.time, kind });
      const caption = make("figcaption", { className: "note" }, `${title}: ${frame?.[kind]}`);
      return make("figure", {}, make("img", { src, alt: title }), caption);
    });
    this.part("heat").lastChild.replaceChildren(...((frame?.group ?? null) === null ? [] : figures));
  }

  /** Save something about the frame that is on screen now, even if a name must be asked first. */
  async send(path, details, confirmation) {
    const body = { id: newId(), time: this.frame?.time ?? this.time, ...details };
    await this.named();
    try {
      await post(address(path, this.props.result), body, this.who);
    } catch (error) {
      this.say(error.message, true);
      return false;
    }
    this.say(confirmation);
    this.tellPage("changed");
    return true;
  }
});

/** Whether the middle of one box is inside another, as models draw a face's box differently. */
function holds([x, y, width, height], [left, top, across, down]) {
  return Math.abs(x + width / 2 - left - across / 2) < across / 2 &&
    Math.abs(y + height / 2 - top - down / 2) < down / 2;
}
