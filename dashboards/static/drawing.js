// The player's drawings: the curve, a lane for each person, the marks, and grades on faces.

export const TOP_GRADE = 5;
export const GUTTER = 30; // pixels left of the curve, for the scale and the lanes' names
const ORANGE = "#d95f0e";
const GREY = "#888";
const MARKS = 18;
const LANE = 16;
const MOST_NAMED = 2; // in a larger group the stages' names would cover each other
export const MARK_STYLES = {
  highlight: ["★", ORANGE],
  approved: ["✓", "#2f9e57"],
  rejected: ["✕", "#d64545"],
  correction: ["✎", "#4b86e0"],
  comment: ["●", "#9a6ae0"],
};

export function clock(seconds, decimals = 1) {
  const rounded = Number(seconds.toFixed(decimals));
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  const minutes = Math.floor(rounded / 60);
  if (minutes < 60) return `${minutes}:${rest}`;
  return `${Math.floor(minutes / 60)}:${`${minutes % 60}`.padStart(2, "0")}:${rest}`;
}

/** Clear a canvas, and size it for the screen's own pixels. */
function begin(canvas, height = canvas.clientHeight) {
  const width = canvas.clientWidth;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `12px ${getComputedStyle(canvas).fontFamily}`;
  pen.textBaseline = "middle";
  return { pen, width, height };
}

const placer = ({ from, to }, width) => (time) =>
  GUTTER + ((time - from) / (to - from)) * (width - GUTTER);

/** Draw the group score with its 90% band and the cuts. Grey is where few frames were read. */
export function drawCurve(canvas, span, frames, { marks, skimmed }, isAlbum) {
  const { pen, width, height } = begin(canvas);
  const x = placer(span, width);
  const bottom = height - 18;
  const y = (score) => bottom - (Math.min(Math.max(score, 0), TOP_GRADE) / TOP_GRADE) * (bottom - MARKS);
  const isTall = height > 100;
  pen.fillStyle = `${GREY}2`;
  for (const [from, to] of skimmed) {
    const left = Math.max(x(from), GUTTER);
    pen.fillRect(left, MARKS, Math.max(x(to) - left, 0), bottom - MARKS);
  }
  for (let grade = 0; grade <= TOP_GRADE; grade += isTall ? 1 : TOP_GRADE) {
    pen.fillStyle = `${GREY}3`;
    pen.fillRect(GUTTER, y(grade), width, 1);
    pen.fillStyle = GREY;
    pen.fillText(grade, 12, y(grade));
  }
  for (const time of ticks(span, width, isAlbum)) {
    pen.fillText(isAlbum ? `#${time + 1}` : clock(time, time % 1 ? 1 : 0), x(time), height - 7);
  }
  frames.forEach((frame, row) => {
    const isCut = !isAlbum && row > 0 && frame.shot !== frames[row - 1].shot;
    for (let top = MARKS; isCut && top < bottom; top += 6) pen.fillRect(x(frame.time), top, 1, 3);
  });

  Object.assign(pen, { strokeStyle: ORANGE, fillStyle: `${ORANGE}2a`, lineCap: "round" });
  const middle = (frame) => x(frame.time + (isAlbum ? 0.5 : 0));
  for (const run of runs(frames, isAlbum && isTall)) {
    const edge = (sign) => run.map((f) => [middle(f), y(f.group + sign * (f.reach ?? 0))]);
    if (run.length === 1) {
      const [[[across, high]], [[, low]], [dot]] = [edge(1), edge(-1), edge(0)];
      const radius = isAlbum && isTall ? 4 : 1;
      pen.fillRect(across - radius, high, 2 * radius, low - high);
      pen.lineWidth = radius;
      pen.beginPath();
      pen.arc(...dot, radius / 2, 0, 2 * Math.PI);
    } else {
      trace(pen, [...edge(1), ...edge(-1).reverse()]);
      pen.fill();
      pen.lineWidth = isTall ? 2 : 1;
      trace(pen, edge(0));
    }
    pen.stroke();
  }
  pen.textAlign = "center";
  for (const mark of marks.filter(({ time }) => span.from <= time && time < span.to)) {
    const [symbol, colour] = MARK_STYLES[mark.kind];
    pen.fillStyle = colour;
    pen.fillText(symbol, Math.min(middle(mark), width - 6), MARKS / 2);
  }
}

/** Draw a strip for each person, which is stronger where they smile more and grey where unscored. */
export function drawLanes(canvas, span, stretch) {
  const lanes = packed(stretch.people);
  canvas.style.height = `${LANE * lanes.length}px`;
  const { pen, width } = begin(canvas, LANE * lanes.length);
  const x = placer(span, width);
  const edge = (row) => Math.round(x(stretch.frames[row]?.time ?? span.to));
  lanes.forEach((people, lane) => {
    for (const faces of people) {
      for (const { row, smile } of faces) {
        pen.fillStyle = smile === null ? GREY : ORANGE;
        pen.globalAlpha = smile === null ? 0.3 : 0.12 + (0.88 * smile) / TOP_GRADE;
        pen.fillRect(edge(row), lane * LANE + 1, edge(row + 1) - edge(row), LANE - 2);
      }
      pen.globalAlpha = 1;
      const { person, row } = faces[0];
      const length = pen.measureText(person).width + 6;
      const left = row ? edge(row) : GUTTER - length;
      pen.fillStyle = "#222";
      pen.fillRect(left, lane * LANE + 1, length, LANE - 2);
      pen.fillStyle = "white";
      pen.fillText(person, left + 3, (lane + 0.5) * LANE + 1);
    }
  });
}

/** Give each person the first lane that is free when they appear, as after a cut all are. */
function packed(people) {
  const lanes = [];
  for (const faces of people.values()) {
    const free = lanes.find((lane) => lane.at(-1).at(-1).row < faces[0].row);
    if (free) free.push(faces);
    else lanes.push([faces]);
  }
  return lanes;
}

/** Box each face, with its person's letter and, apart from that, its grade. */
export function drawFaces(canvas, faces, sourceWidth, describe) {
  const { pen, width, height } = begin(canvas);
  pen.font = `600 13px ${getComputedStyle(canvas).fontFamily}`;
  const hasRoom = faces.length <= MOST_NAMED;
  for (const face of faces) {
    const [x, y, across, down] = face.box.map((value) => (value * width) / sourceWidth);
    const colour = face.smile === null ? GREY : ORANGE;
    Object.assign(pen, { strokeStyle: colour, lineWidth: 2 });
    pen.strokeRect(x, y, across, down);
    const grade = hasRoom ? describe(face) : (face.smile?.toFixed(1) ?? "");
    const top = Math.min(y + down, height - 18); // under the chin, where it hides no face
    let left = Math.max(x - 1, 0);
    for (const [text, fill] of [[face.person, "#222"], [grade, colour]].filter(([text]) => text)) {
      const length = pen.measureText(text).width + 8;
      pen.fillStyle = fill;
      pen.fillRect(left, top, length, 18);
      pen.fillStyle = "white";
      pen.fillText(text, left + 4, top + 10);
      left += length;
    }
  }
}

function trace(pen, points) {
  pen.beginPath();
  pen.moveTo(...points[0]);
  for (const point of points) pen.lineTo(...point);
}

/** Split frames into unbroken runs of scored ones; with `apart`, each is a run of its own. */
function runs(frames, apart) {
  const found = [[]];
  for (const frame of frames) {
    if (frame.group === null || apart) found.push([]);
    if (frame.group !== null) found.at(-1).push(frame);
  }
  return found.filter((run) => run.length);
}

function ticks({ from, to }, width, isAlbum) {
  const steps = [0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200].slice(isAlbum ? 1 : 0);
  const step = steps.find((seconds) => (seconds / (to - from)) * width > 70) ?? to - from;
  const first = Math.ceil(from / step);
  const times = Array.from({ length: Math.ceil(to / step) - first }, (_, n) => (first + n) * step);
  return times.filter((time) => ((to - time) / (to - from)) * width > 40);
}
